"""A domain with its problems as a world."""

import copy
import os
from collections.abc import Iterable
from random import Random
from typing import Self

from relrl.base.errors import OptionError, PddlError
from relrl.base.files import PathLike
from relrl.base.options import as_list
from relrl.logic.atoms import Atom
from relrl.logic.vocabulary import Vocabulary
from relrl.worlds.pddl.folders import NEEDS_FILES, ProblemFiles
from relrl.worlds.pddl.problem_world import ProblemWorld, cost_scale
from relrl.worlds.pddl.source import is_text
from relrl.worlds.pddl.texts import read_with_texts
from relrl.worlds.protocol import Episode, World
from relrl.worlds.situations import Situation


class PddlWorld:
    """A domain with its problems: files, folders of them, or texts. Each episode draws one problem."""

    def __init__(self, domain: PathLike, problems: Iterable[PathLike]) -> None:
        self._source: ProblemFiles | None = None
        if any(map(is_text, [domain, *(problems := as_list(problems))])):
            read = read_with_texts(domain, problems)
            self.files = [str(each) for each in (domain, *read) if os.path.isfile(each)]  # noqa: PTH113
        else:
            self._source = source = ProblemFiles(domain, problems)
            read = {str(path): source.read(path) for path in source.problems()}
            source.note_own_domains()
            self.files = list(map(str, source.files))
        scale = cost_scale(read.values())
        self.members = [ProblemWorld(problem, scale) for problem in read.values()]
        self.problems: dict[str, World] = dict(zip(read, self.members, strict=True))
        self.name = self.members[0].name
        self.constants = frozenset[str]().union(*(member.constants for member in self.members))
        self.deterministic = all(member.deterministic for member in self.members)
        self.has_goal = all(member.has_goal for member in self.members)

    @property
    def has_numbers(self) -> bool:
        return any(member.has_numbers for member in self.members)

    @property
    def source(self) -> ProblemFiles:
        if self._source is None:
            raise OptionError(NEEDS_FILES)
        return self._source

    @property
    def vocabulary(self) -> Vocabulary:
        """Only a model needs all problems to have the same."""
        first = self.members[0].vocabulary
        for path, member in zip(self.problems, self.members, strict=True):
            if mismatch := first.mismatch(member.vocabulary):
                raise PddlError(
                    f"{path}: this problem has a domain of its own, where a model of {next(iter(self.problems))} "
                    f"cannot run: {mismatch}. Give only problems with the same predicates and actions."
                )
        return first

    def read_by(self, model: Vocabulary) -> Self:
        """The same problems, with their goals in the forms that the model knows."""
        other = copy.copy(self)
        other.members = [member.read_by(model) for member in self.members]
        other.problems = dict(zip(self.problems, other.members, strict=True))
        return other

    def begin(self, rng: Random) -> Episode:
        return rng.choice(self.members).begin(rng)

    def situation(self, atoms: Iterable[Atom]) -> Situation:
        """What a policy sees where these atoms are true."""
        if len(self.members) > 1:
            raise OptionError(f"a situation belongs to one problem, and this world has {len(self.members):,}.")
        return self.members[0].situation_with(atoms)
