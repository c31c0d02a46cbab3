"""GNU Backgammon as a player. It runs as a process of its own, and is spoken to through pipes."""

import json
import os
import shutil
import subprocess
import tempfile
import weakref
from contextlib import suppress
from pathlib import Path
from random import Random

from relrl.base.errors import OptionError, WorldError
from relrl.worlds.backgammon.board import BAR, OFF, THEIR_BAR, THEIR_BLOT
from relrl.worlds.backgammon.match import BackgammonMatch
from relrl.worlds.games import Match

PLIES = {"gnubg": 0, "gnubg-1": 1, "gnubg-2": 2}
"""As GNU Backgammon counts them: at 0 it looks at its own moves only."""
_ANSWER = "relrl:"
# For its embedded Python. In a match to one point, a gammon is a plain win and the cube is dead. The script ends with
# its input, which ends with relrl, even if that is killed.
_SCRIPT = f"""
import gnubg, json, sys
gnubg.command("set threads 1")
match = gnubg.cubeinfo(1, -1, 1, 1, (0, 0), 0)
print("\\n{_ANSWER}[]", flush=True)
for line in sys.stdin:
    board, dice, plies = json.loads(line)
    search = dict(cubeful=0, plies=plies, deterministic=1, prune=1, noise=0.0)
    print("\\n{_ANSWER}" + json.dumps(gnubg.findbestmove(board, match, search, dice)), flush=True)
"""


def find_gnubg() -> str | None:
    """Debian puts it in a folder that is not on every PATH."""
    return shutil.which("gnubg") or shutil.which("gnubg", path="/usr/games")


class GnubgPlayer:
    def __init__(self, plies: int) -> None:
        if (program := find_gnubg()) is None:
            raise OptionError(
                "this player needs GNU Backgammon, and there is no program gnubg on the PATH. "
                "Install it, as with 'apt install gnubg'."
            )
        self._program, self._plies = str(Path(program).absolute()), plies
        self._process: subprocess.Popen[str] | None = None

    def __reduce__(self) -> tuple[type, tuple[int]]:
        return type(self), (self._plies,)

    def move(self, match: Match, rng: Random) -> int:
        assert isinstance(match, BackgammonMatch)
        if match.moves == 1:
            return 0
        position = match.position.tolist()
        own, theirs = position[1 : BAR + 1], [-count for count in position[BAR - 1 :: -1]]
        steps = self._ask([[[max(count, 0) for count in side] for side in (theirs, own)], match.dice, self._plies])
        for source, target in zip(steps[::2], steps[1::2], strict=True):
            _step(position, source, target)
        for move in range(match.moves):
            if match.after(move).tolist() == position:
                return move
        raise WorldError(
            f"{self._program} chose the steps {steps}, which are not legal here:\n{match.picture(match.mover)}"
        )

    def _ask(self, question: object) -> list[int]:
        process, self._process = self._process or self._start(), None  # If interrupted, its answer would come late.
        assert process.stdin
        with suppress(OSError):  # Reading then tells why it has ended.
            print(json.dumps(question), file=process.stdin, flush=True)
        answer, self._process = self._answer(process), process
        return answer

    def _start(self) -> "subprocess.Popen[str]":
        """It makes folders in its home as it starts, so it gets one that is gone by the first move."""
        with tempfile.TemporaryDirectory(prefix="relrl-gnubg-") as home:
            (script := Path(home, "player.py")).write_text(_SCRIPT)
            process = subprocess.Popen(
                [self._program, "--tty", "--quiet", "--no-rc", f"--prefsdir={home}", f"--python={script}"],
                stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace",
                env={name: value for name, value in os.environ.items() if not name.startswith(("PYTHON", "XDG_"))}
                | {"HOME": home, "LC_ALL": "C", "PATH": os.defpath},
                start_new_session=True,  # Ctrl-C is for relrl to hear. It ends when its input does.
            )  # fmt: skip
            weakref.finalize(self, _stop, process)
            self._answer(process)
        return process

    def _answer(self, process: "subprocess.Popen[str]") -> list[int]:
        last = ""
        for line in process.stdout or ():
            if line.startswith(_ANSWER):
                return list(json.loads(line.removeprefix(_ANSWER)))
            last = line.strip() or last
        raise WorldError(f"{self._program} ended without an answer. Was it built with Python? It said {last!r:.200}")


def _step(position: list[int], source: int, target: int) -> None:
    if not source:  # An unused step.
        return
    position[source] -= 1
    if target > 0 and position[target] == THEIR_BLOT:
        position[target], position[THEIR_BAR] = 0, position[THEIR_BAR] - 1
    position[target if target > 0 else OFF] += 1


def _stop(process: "subprocess.Popen[str]") -> None:
    with suppress(OSError), process:
        process.kill()
