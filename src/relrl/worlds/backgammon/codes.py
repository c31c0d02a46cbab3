"""Backgammon's atoms as codes: a byte for the relation, then one for each attribute."""

from typing import Any

from relrl.base.arrays import Ints
from relrl.base.kernels import kernel


def fields_of(code: int) -> bytes:
    """The relation's number, and then the values."""
    return code.to_bytes(8, "little")


@kernel
def put(codes: Ints, end: int, relation: int, values: tuple[Any, ...]) -> int:
    """Write an atom at `end`, and return the new end. The values must all be 64-bit integers."""
    code = relation
    for index in range(len(values)):
        code |= values[index] << 8 * (index + 1)
    codes[end] = code
    return end + 1
