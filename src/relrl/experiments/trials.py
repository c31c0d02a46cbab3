"""Running many trials in parallel, keeping each result so that a killed run can carry on."""

import hashlib
import json
from collections.abc import Callable, Hashable, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from relrl.base.errors import FileError
from relrl.base.files import write_text
from relrl.experiments.inputs import Contents
from relrl.experiments.release import release
from relrl.experiments.workers import Workers

Trial = TypeVar("Trial", bound=Hashable)


@dataclass(frozen=True)
class TrialRunner:
    folder: Path
    workers: Workers = field(default_factory=Workers)
    progress: Callable[[int, int], None] | None = None
    shared: Contents = field(default_factory=dict)
    """The files that every trial reads."""

    def run(
        self,
        function: Callable[[Trial], Any],
        trials: Sequence[Trial],
        own: Callable[[Trial], Iterable[str]] = lambda trial: (),
    ) -> dict[Trial, Any]:
        """The result of each trial. Its `repr` must say all that decides the result, which must suit JSON.

        `own` names a trial's further files. Workers only compute: this process alone keeps the results.
        """
        try:
            (self.folder / "trials").mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise FileError(f"{self.folder}: cannot be used as a folder: {error.strerror}.") from None
        results = {trial: result for trial in trials if (result := _stored(self._path(trial), trial)) is not None}
        missing = [trial for trial in trials if trial not in results]
        with closing(self.workers.run(function, missing, self.shared, own)) as finished:
            for trial, result in finished:
                write_text(self._path(trial), json.dumps({"trial": repr(trial), "result": result}))
                results[trial] = result
                if self.progress:
                    self.progress(len(results), len(trials))
        return {trial: results[trial] for trial in trials}

    def _path(self, trial: Hashable) -> Path:
        """A result is filed under the code that made it."""
        return self.folder / "trials" / f"{hashlib.sha256(f'{release()} {trial!r}'.encode()).hexdigest()[:20]}.json"


def _stored(path: Path, trial: Hashable) -> Any:
    """The stored result, or None if it is absent or damaged."""
    try:
        content = json.loads(path.read_bytes())
        return content["result"] if content["trial"] == repr(trial) else None
    except (OSError, ValueError, LookupError, TypeError):
        return None
