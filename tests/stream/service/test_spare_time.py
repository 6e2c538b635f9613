import itertools
import os
import sys
import threading

import pytest

from textseam.stream.service.spare_time import SpareTime

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux has idle threads")


def policy():
    return os.sched_getscheduler(0)


async def test_work_gives_way_and_its_caller_does_not():
    assert await SpareTime(1).run(policy) == os.SCHED_IDLE != policy()


async def test_an_error_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        await SpareTime(1).run(lambda: 1 / 0)


async def test_starved_work_and_what_follows_it_get_an_ordinary_thread():
    threads, release, calls = SpareTime(2), threading.Event(), itertools.count()

    def starved_at_first():
        if next(calls) == 0:
            release.wait(60)
        return policy()

    try:
        assert await threads.run(starved_at_first) == policy()
        assert await threads.run(policy) == policy()
    finally:
        release.set()
