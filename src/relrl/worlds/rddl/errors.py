"""pyRDDLGym's failures as relrl's own."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from relrl.base.errors import LimitError, RelrlError, printable

LONGEST_MESSAGE = 600


class RddlError(RelrlError):
    """A mistake in an RDDL file, or a model that relrl does not support."""


@contextmanager
def reporting(place: str) -> Iterator[None]:
    """Wrap calls into pyRDDLGym. Its errors share no base class, and a bad model also trips its own code."""
    try:
        with np.errstate(all="ignore"):  # It computes both branches of an `if`, also one that divides by 0.
            yield
    except RelrlError:
        raise
    except RecursionError:
        raise LimitError(f"{place}: an expression is too long, or nested too deeply, for pyRDDLGym.") from None
    except MemoryError:
        raise LimitError(f"{place}: an expression ranges over more objects than fit in memory.") from None
    except Exception as error:
        cause = str(error)
        if not type(error).__module__.startswith("pyRDDLGym"):
            cause = f"pyRDDLGym cannot run this model ({type(error).__name__}: {cause})."
        cause = re.sub(r"<([\w@?'-]+)>", r"'\1'", cause).replace("\n>>", "\n   ").strip()
        raise RddlError(f"{place}: {printable(cause[:LONGEST_MESSAGE])}") from None
