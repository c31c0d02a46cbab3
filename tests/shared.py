"""Where the public benchmarks are: `RELRL_DATA`, or the folder `shared` beside the checkout."""

import os
from importlib.util import find_spec
from pathlib import Path

import pytest

DATA = Path(os.environ.get("RELRL_DATA", Path(__file__).parents[2] / "shared"))
BACKGAMMON = DATA / "backgammon"
IPC = DATA / "ipc2023"
IPC_DOMAINS = (
    "blocksworld",
    "childsnack",
    "ferry",
    "floortile",
    "miconic",
    "rovers",
    "satellite",
    "sokoban",
    "spanner",
    "transport",
)
PPDDL = DATA / "ppddl"
IPPC_DOMAINS = (
    "blocksworld",
    "boxworld",
    "ex-blocksworld",
    "rectangle-tireworld",
    "schedule",
    "search-and-rescue",
    "sysAdmin-SLP",
    "triangle-tireworld",
    "zenotravel",
)

needs_ppddl = pytest.mark.skipif(not PPDDL.is_dir(), reason=f"the PPDDL benchmarks are not at {PPDDL}; set RELRL_DATA")
needs_ipc = pytest.mark.skipif(not IPC.is_dir(), reason=f"the IPC 2023 benchmark is not at {IPC}; set RELRL_DATA")
needs_backgammon = pytest.mark.skipif(
    not BACKGAMMON.is_dir(), reason=f"the backgammon reference data is not at {BACKGAMMON}; set RELRL_DATA"
)
needs_open_spiel = pytest.mark.skipif(not find_spec("pyspiel"), reason="OpenSpiel is not installed")


def ppddl_files(folder):
    """The domain and the problems. Where each problem holds its own domain, the first stands for it."""
    domain = PPDDL / folder / "domain.pddl"
    problems = sorted(set((PPDDL / folder).glob("*.pddl")) - {domain})
    return domain if domain.exists() else problems[0], problems
