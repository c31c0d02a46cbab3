import copy
import pickle
from dataclasses import dataclass

import numpy as np
import pytest

from relrl.base.bundles import Bundle
from relrl.base.kernels import routine


@dataclass(eq=False)
class Inner(Bundle):
    cube: np.ndarray
    total: float = 0.5


@dataclass(eq=False)
class Outer(Bundle):
    inner: Inner
    flags: np.ndarray
    calls: int = 0


@routine
def add_flagged(outer):
    outer.calls += 1
    for index in range(len(outer.flags)):
        if outer.flags[index]:
            outer.inner.total += outer.inner.cube[index, 1, 2]
            outer.inner.cube[index, 0, 0] = -1


def example():
    return Outer(Inner(np.arange(24, dtype=np.int32).reshape(4, 2, 3)), np.array([False, True]))


def test_python_and_kernels_see_each_others_changes():
    outer = example()
    add_flagged(outer)
    assert (outer.calls, outer.inner.total, outer.inner.cube[1, 0, 0]) == (1, 11.5, -1)
    outer.flags, outer.inner.total = np.array([False, False, True, True]), 0.0
    add_flagged(outer)
    assert (outer.calls, outer.inner.total) == (2, 17 + 23)


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda bundle: pickle.loads(pickle.dumps(bundle))])
def test_a_copy_has_its_own_memory(clone):
    outer = example()
    add_flagged(other := clone(outer))
    assert (other.calls, outer.calls, outer.inner.cube.min()) == (1, 0, 0)


def test_a_field_keeps_its_type():
    with pytest.raises(TypeError, match="flags"):
        example().flags = np.zeros(2)
