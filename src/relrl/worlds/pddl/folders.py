"""Finding the problem files among the files and folders that a user names."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from relrl.base.errors import FileError, PddlError
from relrl.base.files import PathLike
from relrl.base.sources import files_under
from relrl.worlds.pddl.problem import kinds_defined


def problem_files(domain: PathLike, given: Iterable[PathLike]) -> Iterator[Path]:
    """The files given and the `.pddl` files under the folders given, or the domain file if it has a problem."""
    paths = list(map(Path, given))
    if not paths and "problem" in kinds_defined(domain):
        yield Path(domain)
    for path in paths:
        found = [path]
        if path.is_dir():
            found = files_under(path, ".pddl")
        # A folder or a shell pattern often takes in the domain file as well.
        if path.is_dir() or len(paths) > 1:
            found = [
                file
                for file in found
                if not (file.exists() and file.samefile(domain)) or "problem" in kinds_defined(file)
            ]
        if path.is_dir() and not found:
            raise FileError(f"{path}: this folder has no problem files (*.pddl).")
        yield from found


def require_problems(domain: PathLike, given: Iterable[PathLike]) -> list[Path]:
    """The problem files, each once. There must be some."""
    if not (paths := list(dict.fromkeys(problem_files(domain, given)))):
        raise PddlError(f"{domain}: a domain needs problems. Give problem files or folders after it.")
    return paths
