"""Running many trials in parallel, keeping each result so that a killed run can carry on."""

import hashlib
import json
import os
import threading
import time
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar

from joblib import Parallel, cpu_count, delayed

from relrl.base.errors import FileError
from relrl.base.files import write_atomically

Trial = TypeVar("Trial", bound=Hashable)


@dataclass(frozen=True)
class TrialRunner:
    folder: Path
    jobs: int | None = None
    progress: Callable[[int, int], None] | None = None

    def run(self, function: Callable[[Trial], Any], trials: Sequence[Trial]) -> dict[Trial, Any]:
        """The result of each trial. Its `repr` must say all that decides the result, which must suit JSON.

        Workers only compute: this process alone reads and writes files.
        """
        try:
            (self.folder / "trials").mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise FileError(f"{self.folder}: cannot be used as a folder: {error.strerror}.") from None
        paths = self._paths(trials)
        results = {trial: result for trial in trials if (result := _stored(paths[trial], trial)) is not None}
        if missing := [trial for trial in trials if trial not in results]:
            first = missing[0], function(missing[0])  # Run here, it compiles what all the workers need.
            jobs = max(min(self.jobs or cpu_count(), len(missing) - 1), 1)
            parallel = Parallel(n_jobs=jobs, return_as="generator_unordered", batch_size=1)
            for trial, result in chain(
                [first],
                parallel(delayed(_in_worker)(os.getpid(), Path.cwd(), function, trial) for trial in missing[1:]),
            ):
                write_atomically(paths[trial], json.dumps({"trial": repr(trial), "result": result}).encode())
                results[trial] = result
                if self.progress:
                    self.progress(len(results), len(trials))
        return {trial: results[trial] for trial in trials}

    def _paths(self, trials: Sequence[Trial]) -> dict[Trial, Path]:
        """Other code may compute other numbers, so a result is filed under the code that made it."""
        sources = sorted(Path(__file__).parents[1].rglob("*.py"))
        release = hashlib.sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()
        return {
            trial: self.folder / "trials" / f"{hashlib.sha256(f'{release} {trial!r}'.encode()).hexdigest()[:20]}.json"
            for trial in trials
        }


def _in_worker(parent: int, folder: Path, function: Callable[[Trial], Any], trial: Trial) -> tuple[Trial, Any]:
    if os.getpid() != parent:
        _exit_with(parent)
        os.chdir(folder)  # Workers outlive a run, and a trial may name files from where this one began.
    return trial, function(trial)


@cache
def _exit_with(parent: int) -> None:
    """A parent that is killed cannot stop its workers, so they watch it."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()


def _stored(path: Path, trial: Hashable) -> Any:
    """The stored result, or None if it is absent or damaged."""
    try:
        content = json.loads(path.read_bytes())
        return content["result"] if content["trial"] == repr(trial) else None
    except (OSError, ValueError, LookupError, TypeError):
        return None
