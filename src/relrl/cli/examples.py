import shutil
from pathlib import Path
from typing import Annotated

import typer

from relrl.base.errors import FileError
from relrl.cli.console import say

EXAMPLES = Path(__file__).parents[1] / "examples"


def examples(
    folder: Annotated[str, typer.Argument(metavar="DIR", help="A new folder.")] = "examples",
) -> None:
    """Copy the example PDDL domains into a folder."""
    try:
        shutil.copytree(EXAMPLES, folder)
    except FileExistsError:
        raise FileError(f"{folder}: this exists already. Name a new folder for the examples.") from None
    except OSError as error:
        raise FileError(f"{folder}: cannot be written: {error.strerror}.") from None
    for domain in sorted(Path(folder).glob("*/domain.pddl")):
        say(f"{domain}, with problems in {domain.parent / 'small'} and {domain.parent / 'large'}")
