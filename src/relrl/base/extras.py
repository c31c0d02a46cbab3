"""Importing the libraries that only an extra installs."""

from importlib import import_module
from types import ModuleType

from relrl.base.errors import WorldError


class MissingExtraError(WorldError, ImportError):
    """A library is not installed. It is a `WorldError` because most extras bring worlds."""


def require_extra(module: str, extra: str, purpose: str) -> ModuleType:
    """Import `module`, or say how to install it. `purpose` begins the message, as in "this game"."""
    try:
        return import_module(module)
    except ImportError as error:
        # relrl is not on PyPI, so `pip install relrl[extra]` could fetch a stranger's package.
        raise MissingExtraError(
            f"{purpose} needs relrl's extra '{extra}' ({error}). "
            f'Install it from relrl\'s source folder with: pip install ".[{extra}]"'
        ) from None
