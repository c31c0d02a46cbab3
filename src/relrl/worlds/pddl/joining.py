"""A larger problem made of several, which share only the domain's constants."""

from collections.abc import Sequence
from dataclasses import replace

from relrl.logic.atoms import Atom
from relrl.logic.formulas import substituted
from relrl.logic.queries import Literal
from relrl.worlds.pddl.problem_world import ProblemWorld


def joined(parts: Sequence[tuple[ProblemWorld, Sequence[Atom]]]) -> ProblemWorld | None:
    """Each problem comes with a plan. None unless those, one after another, prove the whole solvable."""
    first = parts[0][0]
    whole, plan = replace(first.problem, objects={}, init=frozenset(), values={}, goal=()), list[Atom]()
    for number, (world, steps) in enumerate(parts):
        part = world.problem
        if part.domain != whole.domain:
            return None
        names = {name: f"{name} {number}" for name in part.objects if name not in world.constants}
        plan += (_renamed(action, names) for action in steps)
        whole = replace(
            whole,
            objects=whole.objects | {names.get(name, name): types for name, types in part.objects.items()},
            init=whole.init | {_renamed(atom, names) for atom in part.init},
            values=whole.values | {_renamed(term, names): value for term, value in part.values.items()},
            goal=whole.goal + substituted(part.goal, names),
        )
    world = ProblemWorld(whole, first.scale, first.vocabulary)
    return world if world.check(plan).valid else None


def _renamed(atom: Atom, names: dict[str, str]) -> Atom:
    return Literal(atom).ground(names).atom
