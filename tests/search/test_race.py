import threading

import pytest

from relrl.base.clock import TimeLimit, checkpoint
from relrl.base.errors import LimitError
from relrl.search.race import Rival


def rival(ending, steps=3):
    def search():
        for _ in range(steps):
            yield
        if isinstance(ending, Exception):
            raise ending
        return ending

    return Rival(search(), lambda: None)


def endless():
    while True:
        checkpoint()


def limited():
    raise LimitError("the other's")


def test_the_first_result_ends_both():
    threads = threading.active_count()
    assert rival("plan").race(endless) == rival("plan").race(limited) == rival("plan").run_alone(60) == "plan"
    assert rival("late", 10**12).race(lambda: "early") == "early"
    assert threading.active_count() == threads


def test_one_that_gives_up_leaves_the_other_to_go_on():
    for ending in (None, LimitError("too large")):
        search = rival(ending)
        assert search.race(lambda search=search: search.wait() or "plan") == "plan"
    with pytest.raises(LimitError, match="the other's"):
        rival(None).race(limited)


def test_any_other_error_ends_the_race():
    with pytest.raises(KeyError):
        rival(KeyError()).race(endless)


def test_the_time_limit_stops_both():
    threads, result = threading.active_count(), None
    with TimeLimit(0.02):
        result = rival("late", 10**12).race(endless)
    assert (result, threading.active_count()) == (None, threads)
