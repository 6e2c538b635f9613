"""Long work on threads that take a core only while nothing else wants it.

A thread that is merely nice still counts as occupying its core, so Linux crowds the event loop and
its neighbours on to the others. One under `SCHED_IDLE` does not, but a busy machine starves it and
it cannot be promoted, so starved work is started again on an ordinary thread.
"""

import asyncio
import contextlib
import os
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

Result = TypeVar("Result")

WATCH_SECONDS = 1.0
LEAST_SHARE = 0.15
"""Work that has had less of a core than this, over one watch, is starved."""


class SpareTime:
    """Runs up to `threads` pieces of work at once. Each must be safe to run twice."""

    def __init__(self, threads: int) -> None:
        self._spare = ThreadPoolExecutor(threads, "spare")
        self._ordinary = ThreadPoolExecutor(threads, "ordinary")
        self._starved: list[Future[Any]] = []

    async def run(self, work: Callable[[], Result]) -> Result:
        self._starved = [attempt for attempt in self._starved if not attempt.done()]
        if sys.platform == "linux" and not self._starved:
            used: list[Callable[[], float]] = [lambda: 0.0]
            attempt = self._spare.submit(_idly, work, used)
            if await _finishes(attempt, lambda: used[-1]()):
                return attempt.result()
            self._starved.append(attempt)
        return await asyncio.wrap_future(self._ordinary.submit(work))


def _idly(work: Callable[[], Result], used: list[Callable[[], float]]) -> Result:
    """Give `used` a clock of the processor time that the work has had, and do it."""
    if sys.platform == "linux":
        clock, start = time.pthread_getcpuclockid(threading.get_ident()), time.thread_time()
        used.append(lambda: time.clock_gettime(clock) - start)
        with contextlib.suppress(OSError):  # Some sandboxes refuse.
            os.sched_setscheduler(0, os.SCHED_IDLE, os.sched_param(0))
    return work()


async def _finishes(attempt: Future[Any], used: Callable[[], float]) -> bool:
    """Wait for an attempt, for as long as it is not starved."""
    watched, before = asyncio.wrap_future(attempt), 0.0
    watched.add_done_callback(asyncio.Future.exception)  # Or asyncio would log an error's text.
    while not (await asyncio.wait([watched], timeout=WATCH_SECONDS))[0]:
        if used() - before < LEAST_SHARE * WATCH_SECONDS:
            return False
        before = used()
    return True
