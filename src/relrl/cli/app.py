"""The `relrl` command."""

import gc
import io
import signal
import sys
from typing import Annotated

import typer

from relrl.base.errors import RelrlError
from relrl.base.scripts import users_mistake
from relrl.cli import check, compare, evaluate, examples, explain, play, reproduce, solve, train
from relrl.cli.console import BAD_INPUT, drop_unwritten, note, say, show_notes

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
app.command()(train.train)
app.command()(evaluate.evaluate)
app.command()(solve.solve)
app.command()(check.check)
app.command()(explain.explain)
app.command()(play.play)
app.command()(compare.compare)
app.command()(reproduce.reproduce)
app.command()(examples.examples)


def _show_version(wanted: bool) -> None:
    if wanted:
        import relrl

        say(f"relrl {relrl.__version__}")
        raise typer.Exit


@app.callback()
def _relrl(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Relational reinforcement learning: learn a readable model on small problems, run it on large ones.

    Exit status: 0 done, 1 no plan, an invalid plan or nothing learned, 2 bad input or a failed write.
    """


def describe_failure(error: Exception) -> str | None:
    """The user's mistakes get a message. relrl's own keep their traceback."""
    if isinstance(error, RelrlError):
        return str(error)
    if isinstance(error, MemoryError):
        return "relrl ran out of memory. Try a smaller problem."
    if mistake := users_mistake(error):
        return mistake
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename or 'reading or writing failed'}: {error.strerror}."
    return None


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    show_notes()
    # Exit by unwinding, so that worker processes stop and no draft of a file stays behind.
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
    # numba brings some 100,000 objects that live to the end. Searching them for cycles, while they are made and
    # again at exit, would take a third of a short command's time.
    gc.set_threshold(100_000)
    try:
        app(prog_name="relrl")
    except Exception as error:
        if (message := describe_failure(error)) is None:
            raise
        note(message)
        sys.exit(BAD_INPUT)
    finally:
        drop_unwritten()
        gc.freeze()
