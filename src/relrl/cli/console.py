"""Results go to standard output; notes, errors and progress to standard error."""

import logging
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout, suppress

from relrl.base.errors import FileError, printable

NO_RESULT, BAD_INPUT, BROKEN_PIPE = 1, 2, 141


def put(text: str) -> None:
    if sys.stdout is None:
        raise FileError("standard output is closed.")
    try:
        print(text, end="", flush=True)
    except BrokenPipeError:  # The reader has seen enough, as `head` does.
        sys.exit(BROKEN_PIPE)
    except OSError as error:
        raise FileError(f"standard output cannot be written: {error.strerror}.") from None


def say(text: str) -> None:
    put(printable(text) + "\n")


def note(text: str) -> None:
    with suppress(OSError):  # A note that is lost must not cost the work.
        print(printable(text), file=sys.stderr)


def drop_unwritten() -> None:
    """Or Python would try again at exit, and put its own status in place of ours."""
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


class Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        note(record.getMessage())


class Compiling(logging.Handler):
    """On a terminal, one changing line. An empty record ends it. A progress bar shows it as its remark."""

    def emit(self, record: logging.LogRecord) -> None:
        if record.levelno == logging.DEBUG:
            _remarks[-1](record.getMessage())


def _rewrite_line(text: str) -> None:
    with suppress(OSError):
        print(f"\r{text:40}\r", end="", file=sys.stderr, flush=True)


_remarks: list[Callable[[str], None]] = [_rewrite_line]


def show_notes() -> None:
    logging.getLogger("relrl").addHandler(Notes())
    if sys.stderr and sys.stderr.isatty():
        log = logging.getLogger("relrl.compiling")
        log.addHandler(Compiling())
        log.setLevel(logging.DEBUG)
        log.propagate = False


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
        meters = BarColumn(bar_width=20), TaskProgressColumn(), TimeElapsedColumn()
        # While the bar is shown, all that is printed goes through this console.
        console = Console(stderr=True, markup=False, emoji=False, highlight=False)
        with Progress(TextColumn(title, markup=False), *meters, remarks, console=console, transient=True) as bar:
            task = bar.add_task("", total=1)
            _remarks.append(lambda remark: bar.update(task, description=remark))
            try:
                yield lambda done, remark: bar.update(task, completed=done, description=printable(remark))
            finally:
                _remarks.pop()


@contextmanager
def counting_bar(title: str, unit: str = "") -> Iterator[Callable[[int, int], None]]:
    with progress_bar(title) as show:
        yield lambda done, total: show(done / total, f"{done:,} of {total:,} {unit}".rstrip())
