import secrets
from contextlib import suppress
from typing import Annotated

import typer

import relrl
from relrl.cli.arguments import Plies, Think
from relrl.cli.console import say


def play(
    model: Annotated[
        str, typer.Argument(metavar="MODEL", help="A model file, a player such as search-3, or file.py:Class.")
    ],
    world: Annotated[str, typer.Argument(metavar="WORLD", help="backgammon, connect-four, or file.py:Class.")],
    plies: Plies = 1,
    think: Think = 0,
    seed: Annotated[
        int | None, typer.Option(metavar="N", help="Decides the dice and who begins. [default: new]")
    ] = None,
) -> None:
    """Play a game against a model in the terminal."""
    from relrl.base.seeds import stream
    from relrl.running.duels import player_for
    from relrl.running.terminal_play import Table
    from relrl.worlds.checker import check_users_world
    from relrl.worlds.games import require_game

    with suppress(ImportError):  # Importing it gives `input` line editing. Windows has that without it.
        import readline  # noqa: F401

    game = require_game(relrl.make(world))
    check_users_world(game)
    opponent = player_for(game, model, plies, think)
    seed = secrets.randbelow(10**6) if seed is None else seed
    rng = stream(seed, "play")
    say(f"Seed {seed}.")
    Table(game.new_match(rng.getrandbits(63)), rng.randrange(2), opponent, rng, input, say).play()
