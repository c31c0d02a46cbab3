"""Finding the problems among the files and folders that a user names, and the domain file of each."""
# ruff: noqa: PTH112, PTH113 (Where a path cannot be looked at, pathlib raises. The reader has the better message.)

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from itertools import chain
from pathlib import Path

from relrl.base.errors import FileError, OptionError, PddlError, RelrlError, warn
from relrl.base.files import PathLike, as_path
from relrl.base.options import as_list
from relrl.base.sources import files_under
from relrl.worlds.pddl.domain import read_domain
from relrl.worlds.pddl.problem import OWN_DOMAIN, read_problem
from relrl.worlds.pddl.source import is_text, kinds_defined
from relrl.worlds.pddl.syntax import Problem

NEEDS_FILES = (
    "this needs PDDL files, but got PDDL text. Write the text to files; "
    "or use relrl.solve, relrl.evaluate or relrl.evaluate_all, which take a world made from text."
)


class ProblemFiles:
    """A domain file followed by files and folders; or only those, if the domain files are among them.

    A problem's domain is the first of: the one inside its file, the one named after it, the one that was `named` by
    coming first, and the nearest one given.
    """

    def __init__(self, first: PathLike, others: Iterable[PathLike] = ()) -> None:
        if any(map(is_text, arguments := [first, *as_list(others)])):
            raise OptionError(NEEDS_FILES)
        head, *given = map(as_path, arguments)
        if head.suffix.lower() in (".relrl", ".rules"):
            raise OptionError(f"{head} is named as a model, where a world is expected. The model comes first.")
        self.read_domain, kinds = cache(read_domain), cache(kinds_defined)
        self.named = None if os.path.isdir(head) or kinds(head) == {"problem"} else head
        if self.named:
            self.read_domain(head)
        if not self.named or (not given and "problem" in kinds(head)):
            given.insert(0, head)
        found = {path: files_under(path, ".pddl") if os.path.isdir(path) else [path] for path in given}
        listed = [*filter(None, [self.named]), *chain(*found.values())]
        self._domains = [file for file in listed if kinds(file) == {"domain"}]
        self._partners = {file: partner for file in listed if (partner := _named_after(file))}
        # Who names a domain and some problems means that domain, whatever lies beside them.
        is_paired = not self.named or not _places(self._partners.values()).isdisjoint(_places(listed))
        partners = self._partners if is_paired else {}
        not_problems = {*self._domains, *partners.values()}

        self.domain_of: dict[Path, Path] = {}
        """For each problem. One that holds its domain, or has none, stands for it itself."""
        for path, files in found.items():
            if files != [path] or len(found) > 1:  # A folder or a shell pattern takes in domain files as well.
                files = [file for file in files if file not in not_problems]
            if not files and os.path.isdir(path):
                raise FileError(f"{path}: this folder has no problem files (*.pddl).")
            for file in files:
                own = file if "domain" in kinds(file) else partners.get(file)
                self.domain_of[file] = own or self.named or self._nearest(file) or file
        self.files = list(dict.fromkeys([*listed, *self.domain_of.values()]))

    def problems(self) -> list[Path]:
        """There must be some."""
        if not self.domain_of:
            raise PddlError(f"{self.named}: a domain needs problems. Give problem files or folders after it.")
        return list(self.domain_of)

    def has_random_start(self, path: Path) -> bool:
        """Few files have the word, so most need not be parsed."""
        with suppress(OSError, RelrlError):
            return b"probabilistic" in path.read_bytes().lower() and bool(self.read(path).chances)
        return False

    def read(self, path: Path, *, own_domain: bool = True) -> Problem:
        """Without `own_domain`, a domain that was named counts, whatever the problem has of its own."""
        file = self.domain_of[path] if own_domain or not self.named else self.named
        domain = None if file == path else self.read_domain(file)
        try:
            return read_problem(path, domain, own_domain=own_domain)
        except PddlError as error:
            if file != path and (partner := self._partners.get(path, file)) != file:
                raise PddlError(f"{error}\nIt was read with {file}, but its domain seems to be {partner}.") from None
            raise

    def note_own_domains(self) -> None:
        """Of the first problem whose domain differs from the plain domain file that was named."""
        for path, file in self.domain_of.items() if self.named in self._domains else ():
            with suppress(RelrlError):  # It is reported when the problem is read.
                if self.named and self.read_domain(file) != self.read_domain(self.named):
                    place = "inside this file" if file == path else f"in {file}"
                    warn(OWN_DOMAIN.format(path=path, place=place, named=self.named))
                    return

    def _nearest(self, problem: Path) -> Path | None:
        """The only domain file, or else `domain.pddl`, beside the problem or above it."""
        for folder in problem.parents:
            if here := {file.stem.lower(): file for file in self._domains if file.parent == folder}:
                return here.popitem()[1] if len(here) == 1 else here.get("domain")
        return None


def _named_after(problem: Path) -> Path | None:
    """As `domain-p01`, `domain_p01` and `p01-domain` are after `p01` and `p01-name`."""
    starts = [problem.stem[: gap.start()] for gap in re.finditer(r"[-_]", problem.stem)]
    for key in (problem.stem, *(start for start in reversed(starts) if re.search(r"\d", start))):
        for name in (f"domain-{key}", f"domain_{key}", f"{key}-domain", f"{key}_domain"):
            file = problem.parent / (name + problem.suffix)
            if file != problem and os.path.isfile(file) and "problem" not in kinds_defined(file):
                return file
    return None


def _places(files: Iterable[Path]) -> set[str]:
    return set(map(os.path.abspath, files))
