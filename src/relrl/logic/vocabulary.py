"""The predicates and actions that a world speaks of."""

from collections.abc import Iterable
from dataclasses import dataclass

from relrl.logic.atoms import Atom


@dataclass(frozen=True)
class Vocabulary:
    """Symbols are written `name/arity`. An incomplete vocabulary is a sample of what a world showed."""

    predicates: frozenset[str]
    actions: frozenset[str]
    complete: bool = True

    def mismatch(self, world: "Vocabulary") -> str | None:
        """Why a model with this vocabulary cannot run on `world`, if it cannot."""
        for kind, ours, theirs in (
            ("action", self.actions, world.actions),
            ("predicate", self.predicates, world.predicates),
        ):
            if world.complete and ours - theirs:
                return f"it uses the {kind} {min(ours - theirs)}, which this world does not have"
            if self.complete and theirs - ours:
                return f"it does not know this world's {kind} {min(theirs - ours)}"
            # Samples may differ by what is rare, or what only a larger world has, but not in both directions.
            if ours - theirs and theirs - ours and len(ours & theirs) < len(ours ^ theirs):
                return f"it uses the {kind} {min(ours - theirs)}, where this world has {min(theirs - ours)}"
        return None


def symbols(atoms: Iterable[Atom]) -> frozenset[str]:
    return frozenset(f"{atom[0]}/{len(atom) - 1}" for atom in atoms)
