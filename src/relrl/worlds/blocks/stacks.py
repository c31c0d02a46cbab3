"""Blocks states as lists of stacks, each from the bottom up."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

from relrl.logic.atoms import State

FLOOR = "floor"


def to_state(stacks: Iterable[Sequence[str]]) -> State:
    atoms: list[tuple[str, ...]] = []
    for stack in stacks:
        atoms += [("on", upper, lower) for lower, upper in pairwise([FLOOR, *stack])]
        atoms.append(("clear", stack[-1]))
    return frozenset(atoms)


def to_stacks(state: State) -> list[list[str]]:
    """The stacks, in no fixed order."""
    stacks, above = [], {}
    for atom in state:
        if atom[0] == "on":
            if atom[2] == FLOOR:
                stacks.append([atom[1]])
            else:
                above[atom[2]] = atom[1]
    for stack in stacks:
        while stack[-1] in above:
            stack.append(above.pop(stack[-1]))
    return stacks
