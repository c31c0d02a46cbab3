from typing import Annotated

import typer

import relrl
from relrl.cli.arguments import ModelFile, Seed
from relrl.cli.console import say


def explain(
    model: ModelFile,
    domain: Annotated[str | None, typer.Argument(metavar="[DOMAIN]", help="A PDDL domain file.")] = None,
    problem: Annotated[str | None, typer.Argument(metavar="[PROBLEM]", help="A PDDL problem file.")] = None,
    seed: Seed = 0,
) -> None:
    """Print a model in the world's own words, or why it takes its first action in a problem.

    For policy-gradient, the lines are all of the model's rules. For RIB, each is a prototype: its value, its action,
    and the atoms of its state. For SVRRL, it lists the joins in the order learned, and the strongest atoms.
    """
    loaded = relrl.load(model)
    if domain is None:
        say(loaded.explain())
    else:
        say(relrl.explain_choice(loaded, relrl.make(domain, *[problem] if problem else ()), seed=seed))
