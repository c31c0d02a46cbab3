"""Many lists of numbers in two arrays: compressed sparse rows.

They may have tens of millions of items. So they are made from blocks of pairs, by generators that pause between those.
"""

from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import dataclass
from typing import TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from relrl.base.arrays import Flags, Ints
from relrl.base.bundles import Bundle
from relrl.base.clock import checkpoint
from relrl.base.kernels import kernel, routine

Naturals: TypeAlias = NDArray[np.uint32]
"""An index that cannot be negative saves numba a test."""
Pairs: TypeAlias = tuple[Ints, Ints]
"""Keys, and an item for each."""
Blocks: TypeAlias = list[Pairs]
KEYS_PER_BLOCK, PAIRS_PER_PAUSE, NODES_PER_CALL = 30_000, 200_000, 200_000
Result = TypeVar("Result")


@dataclass(eq=False)
class Lists(Bundle):
    starts: Naturals  # [key]: its first item. One more entry closes the last.
    items: Naturals

    def lengths(self) -> Ints:
        return (self.starts[1:] - self.starts[:-1]).view(np.int32)

    def blocks(self) -> Iterator[Pairs]:
        for first in range(0, len(self.starts) - 1, KEYS_PER_BLOCK):
            starts = self.starts[first : first + KEYS_PER_BLOCK + 1]
            keys = np.arange(first, first + len(starts) - 1, dtype=np.int32)
            yield np.repeat(keys, starts[1:] - starts[:-1]), self.items[starts[0] : starts[-1]].view(np.int32)

    def select(self, keys: Ints) -> Pairs:
        """The items of these keys, each after the place of its key in `keys`."""
        places, indexes = ranges(self.starts[keys], (self.starts[keys + 1] - self.starts[keys]).view(np.int32))
        return places, self.items[indexes].view(np.int32)


def ranges(starts: Ints | Naturals, lengths: Ints) -> tuple[Ints, Ints]:
    """All numbers of several ranges, each after the place of its range."""
    places = np.repeat(np.arange(len(starts)), lengths)
    return places, (starts - np.cumsum(lengths) + lengths)[places] + np.arange(len(places))


def joined(blocks: Iterable[Pairs]) -> Pairs:
    keys, items = zip((np.zeros(0, np.int32),) * 2, *blocks, strict=True)
    return np.concatenate(keys), np.concatenate(items)


def where(is_kept: Flags, keys: Ints, items: Ints) -> Pairs:
    return (keys, items) if is_kept.all() else (keys[is_kept], items[is_kept])


def finished(steps: Generator[None, None, Result]) -> Result:
    while True:
        try:
            next(steps)
        except StopIteration as end:
            result: Result = end.value
            return result
        checkpoint()


def mapping(blocks: Iterable[Pairs], change: Callable[[Ints, Ints], Result]) -> Generator[None, None, list[Result]]:
    changed, pairs = [], 0
    for keys, items in blocks:
        changed.append(change(keys, items))
        if (pairs := pairs + len(keys)) > PAIRS_PER_PAUSE:
            pairs = 0
            yield
    return changed


def grouping(blocks: Blocks, count: int) -> Generator[None, None, Lists]:
    """For each key below `count`, its items in their order. It is a counting sort."""
    starts = np.zeros(count + 1, np.uint32)
    yield from mapping(blocks, lambda keys, _: _tally(_narrow(keys), starts))
    lists = Lists(np.cumsum(starts, out=starts), np.empty(starts[-1], np.uint32))
    yield from mapping(reversed(blocks), lambda keys, items: _place(_narrow(keys), _narrow(items), lists))
    return lists


def swapped(blocks: Blocks) -> Blocks:
    return [(items, keys) for keys, items in blocks]


def grouped(keys: Ints, items: Ints, count: int) -> Lists:
    return finished(grouping([(keys, items)], count))


def reachable(successors: Lists, start: int) -> Generator[None, None, Flags]:
    """For each node of a graph, whether a path leads there."""
    reached, stack = np.zeros(len(successors.starts) - 1, np.bool_), np.empty(len(successors.starts), np.int32)
    reached[start], stack[0], size = True, start, 1
    while size := _flood(successors, reached, stack, size):
        yield
    return reached


def _narrow(numbers: Ints) -> Ints:
    return np.ascontiguousarray(numbers, np.int32)


@kernel
def row(lists: Lists, key: int) -> Naturals:
    return lists.items[lists.starts[key] : lists.starts[key + 1]]


@routine
def _tally(keys: Ints, counts: Naturals) -> None:
    for key in keys:
        counts[key] += 1


@routine
def _place(keys: Ints, items: Ints, lists: Lists) -> None:
    """Each list is filled from its end, where its start is at first."""
    starts, placed = lists.starts, lists.items
    for index in range(len(keys) - 1, -1, -1):
        starts[keys[index]] -= 1
        placed[starts[keys[index]]] = items[index]


@routine
def _flood(successors: Lists, reached: Flags, stack: Ints, size: int) -> int:
    """Go on for a while. Returns the stack's size."""
    for _ in range(NODES_PER_CALL):
        if not size:
            break
        size -= 1
        for node in row(successors, stack[size]):
            if not reached[node]:
                reached[node], stack[size], size = True, node, size + 1
    return size
