import shutil
from pathlib import Path
from typing import Annotated

import typer

from relrl.base.errors import FileError
from relrl.cli.console import say

EXAMPLES = Path(__file__).parents[1] / "examples"


def examples(folder: Annotated[str, typer.Argument(metavar="DIR", help="A new folder.")] = "examples") -> None:
    """Copy the example worlds into a folder."""
    try:
        shutil.copytree(EXAMPLES, folder, ignore=shutil.ignore_patterns("__pycache__"))
    except FileExistsError:
        raise FileError(f"{folder}: this exists already. Name a new folder for the examples.") from None
    except OSError as error:
        raise FileError(f"{folder}: cannot be written: {error.strerror}.") from None
    for domain in sorted(Path(folder).glob("*/domain.*")):
        say(f"{domain}, with problems in {domain.parent / 'small'} and {domain.parent / 'large'}")
    say(f"{Path(folder, 'plant.py')}:Plant, a world of rewards in Python")
    say(f"{Path(folder, 'breakthrough.py')}:Breakthrough, a game for two players")
    say(f"{Path(folder, 'taxi.py')}:Taxi, a Gymnasium environment")
