from concurrent.futures import ThreadPoolExecutor

from relrl.base.clock import TimeLimit, checkpoint, seconds_left, uninterrupted


def test_an_outer_limit_cuts_through_an_inner_one():
    reached = []
    with TimeLimit(1000) as outer:
        with TimeLimit(None):
            reached.append(0 < seconds_left() <= 1000)
            outer.expire()
            checkpoint()
            reached.append("inner")
        reached.append("outer")
    assert reached == [True]


def test_of_two_limits_that_have_run_out_the_inner_is_left_first():
    reached = []
    with TimeLimit(0):
        with TimeLimit(0):
            checkpoint()
            reached.append("inner")
        reached.append("between")
        checkpoint()
        reached.append("outer")
    assert reached == ["between"]


def test_an_uninterrupted_block_runs_to_its_end():
    reached = []
    with TimeLimit(0):
        with uninterrupted():
            checkpoint()
            reached.append("inside")
        checkpoint()
        reached.append("after")
    assert reached == ["inside"]


def test_a_limit_binds_only_its_own_thread():
    with TimeLimit(0), ThreadPoolExecutor(1) as threads:
        assert threads.submit(checkpoint).exception() is None
