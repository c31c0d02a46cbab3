"""Results go to standard output; notes, errors and progress to standard error."""

import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout

from relrl.base.errors import printable

NO_RESULT, BAD_INPUT = 1, 2


def say(text: str) -> None:
    print(printable(text))


def note(text: str) -> None:
    print(printable(text), file=sys.stderr)


class Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        note(record.getMessage())


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[float, str], None]]:
    """Gives a function that takes the share done and a remark. What a user's world prints stays off the results."""
    with redirect_stdout(sys.stderr):
        if not sys.stderr.isatty():
            yield lambda done, remark: None
            return
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

        remarks = TextColumn("{task.description}", markup=False)
        columns = (
            TextColumn(title, markup=False),
            BarColumn(bar_width=20),
            TaskProgressColumn(),
            TimeElapsedColumn(),
            remarks,
        )
        # While the bar is shown, all that is printed goes through this console.
        console = Console(stderr=True, markup=False, emoji=False, highlight=False)
        with Progress(*columns, console=console, transient=True) as bar:
            task = bar.add_task("", total=1)
            yield lambda done, remark: bar.update(task, completed=done, description=printable(remark))
