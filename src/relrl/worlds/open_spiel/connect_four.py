"""Connect Four, as an example of the adapter. A mask has bit `7 * column + row`, with row 0 at the bottom."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from relrl.logic.atoms import Atom
from relrl.worlds.games import View
from relrl.worlds.open_spiel.adapter import OpenSpielGame
from relrl.worlds.open_spiel.connect_four_view import BOARD, COLUMNS, ROWS, SquaresView
from relrl.worlds.views import Attribute

_CELL = {(column, row): 1 << (7 * column + row) for column in range(COLUMNS) for row in range(ROWS)}
_DIRECTIONS = {"vertical": 1, "horizontal": 7, "rising": 8, "falling": 6}
_RELATIONS = {
    "disc": ("side", "from_centre", "row"),
    "open_twos": ("side", "direction", "count"),
    "threat": ("side", "row", "gap_below", "moved_first"),
    "wins_next": ("side", "ways"),
}


class ConnectFour(OpenSpielGame):
    def __init__(self) -> None:
        super().__init__("connect_four", describe, {name: [*map(Attribute, row)] for name, row in _RELATIONS.items()})
        self.name = "connect-four"

    def views(self) -> Mapping[str, Callable[[], View]]:
        return {"squares": SquaresView, **super().views()}

    def move_name(self, state: Any, action: int) -> str:
        return str(action + 1)

    def picture(self, state: Any, player: int) -> str:
        rows = [*str(state).upper().split(), "1234567"]
        return "\n".join(" ".join(row) for row in rows) + f"\nYou are {'XO'[player]}."


def describe(state: Any, player: int) -> Iterator[Atom]:
    """Each side's discs, its lines with two discs and two spaces, and the spaces that would give it four."""
    discs, heights = [0, 0], [0] * COLUMNS
    for turn, column in enumerate(state.history()):
        discs[turn % 2] |= _CELL[column, heights[column]]
        yield "disc", "own" if turn % 2 == player else "opponent", str(abs(column - 3)), str(heights[column] + 1)
        heights[column] += 1
    empty = BOARD & ~(discs[0] | discs[1])
    for seat, mine in enumerate(discs):
        side, threats, ways = "own" if seat == player else "opponent", 0, 0
        for direction, step in _DIRECTIONS.items():
            twos, spaces = _lines(mine, empty, step)
            threats |= spaces
            yield "open_twos", side, direction, str(min(twos, 6))
        while threats:
            column, row = divmod(threats.bit_length() - 1, 7)
            threats ^= _CELL[column, row]
            ways += row == heights[column]
            yield "threat", side, str(row + 1), str(min(row - heights[column], 2)), "no" if seat else "yes"
        if ways:
            yield "wins_next", side, str(min(ways, 2))


def _lines(mine: int, empty: int, step: int) -> tuple[int, int]:
    """In one direction: the number of lines with two of `mine` and two spaces, and the spaces that complete one."""
    usable = mine | empty
    free = usable & usable >> step & usable >> 2 * step & usable >> 3 * step
    a, b, c, d = mine, mine >> step, mine >> 2 * step, mine >> 3 * step  # A line's cells, at its first.
    odd, at_least_two = a ^ b ^ c ^ d, (a | b) & (c | d) | a & b | c & d
    threes, twos = free & odd & at_least_two, free & ~odd & at_least_two & ~(a & b & c & d)
    return twos.bit_count(), (threes | threes << step | threes << 2 * step | threes << 3 * step) & empty
