from typing import Annotated

import typer

import relrl
from relrl.base.errors import OptionError
from relrl.base.files import check_output, write_text
from relrl.base.kinds import RULES
from relrl.cli.arguments import ModelFile, Problems, Seed
from relrl.cli.console import note, say


def explain(
    model: ModelFile,
    world: Annotated[str | None, typer.Argument(metavar="[WORLD]", help="A domain file, or any other world.")] = None,
    problems: Problems = None,
    output: Annotated[
        str | None, typer.Option("--output", "-o", metavar="POLICY.rules", help="Write the rules there.")
    ] = None,
    step: Annotated[int | None, typer.Option(metavar="N", help="The step to explain. [default: 1]")] = None,
    move: Annotated[
        list[str] | None, typer.Option(metavar="TEXT", help="In a game: a move that is played first. Repeat it.")
    ] = None,
    importance: Annotated[
        bool, typer.Option("--importance", help="Print the rules, with how much each matters in WORLD.")
    ] = False,
    seed: Seed = 0,
) -> None:
    """Print a model in the world's own words; or with a world, why it makes a choice there.

    For policy-gradient, the lines are all of the model's rules, and a file of them works wherever a model does. For
    RIB, each is a prototype: its value, its action, and the atoms of its state. For SVRRL, it lists the patterns and
    atoms that matter most.
    """
    is_choice = world is not None and not importance
    if world is None and (importance or step is not None or move):
        raise OptionError("--step, --move and --importance need a world after the model.")
    if (is_choice and output is not None) or (importance and (step is not None or move)):
        raise OptionError("-o and --importance are for the whole policy, and --step and --move for one choice.")
    loaded = relrl.load(model)
    if output is not None:
        if loaded.recipe.regressor != "rules":
            raise OptionError(f"only policy-gradient learns rules, and this model is of {loaded.recipe.learner}.")
        check_output(output, RULES, [model])
    if world is not None:
        made = relrl.make(world, *problems or ())
        if is_choice:
            say(relrl.explain_choice(loaded, made, step=1 if step is None else step, seed=seed, position=move or None))
            return
        loaded = relrl.weigh_rules(loaded, made, seed=seed)
    if output is None:
        say(loaded.explain())
    else:
        write_text(output, loaded.explain() + "\n")
        note(f"Saved {loaded.size_text} to {output}")
