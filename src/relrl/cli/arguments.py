"""Arguments that several commands share."""

from typing import Annotated

import typer

ModelFile = Annotated[str, typer.Argument(metavar="MODEL", help="A file written by relrl train, or a .rules file.")]
WorldSpec = Annotated[
    str,
    typer.Argument(
        metavar="WORLD", help="A built-in world (blocks:size=5, backgammon), a PDDL or RDDL domain, or file.py:Class."
    ),
]
Problems = Annotated[
    list[str] | None,
    typer.Argument(metavar="[PROBLEM]...", help="For a domain: problem files or folders."),
]
Json = Annotated[bool, typer.Option("--json", help="Print the result as one JSON object.")]
Seed = Annotated[int, typer.Option(metavar="N", help="Decides all randomness.")]
Plies = Annotated[int, typer.Option(metavar="N", help="In a game: the number of moves to look ahead.")]
Think = Annotated[float, typer.Option(metavar="S", help="Seconds of look-ahead at each choice.")]
Against = Annotated[
    str | None,
    typer.Option(
        metavar="PLAYER",
        help="In a game: the opponent, by name (random, search-3, mcts-1000), model file or file.py:Class.",
    ),
]
Jobs = Annotated[int | None, typer.Option(metavar="N", help="Processes. [default: one for each core]")]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Run on the Dask cluster whose scheduler is at tcp://HOST:PORT.")
]
Gigabytes = Annotated[
    float, typer.Option(metavar="GB", help="The memory that a process may hold while it solves a problem.")
]
MaxSteps = Annotated[int | None, typer.Option(metavar="N", help="An episode's step limit, in place of the world's.")]
