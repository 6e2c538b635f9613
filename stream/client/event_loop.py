"""What the commands that talk to Kafka need of asyncio."""

import asyncio
import logging
import threading
from collections.abc import AsyncIterator, Coroutine, Iterator
from concurrent.futures import CancelledError
from contextlib import asynccontextmanager, suppress
from typing import Any, TypeVar

from ...schemas.errors import TextseamError
from ..connection import Connection
from ..writers.terminal import Terminal

Item = TypeVar("Item")

CHECK_SECONDS = 15


def run(work: Coroutine[Any, Any, Item]) -> Item:
    """Run a command's work, raising the first error of its tasks as it is."""
    # aiokafka logs every retry. What the user must know is raised, or said by `noting_outages`.
    logging.getLogger("aiokafka").setLevel(logging.CRITICAL)
    try:
        return asyncio.run(work)
    except ExceptionGroup as group:
        error: Exception = group
        while isinstance(error, ExceptionGroup):
            error = error.exceptions[0]
        raise error from error.__cause__


@asynccontextmanager
async def alongside(work: Coroutine[Any, Any, None]) -> AsyncIterator[None]:
    """Run endless work while the block runs. If the work fails, so does the block."""
    async with asyncio.TaskGroup() as group:
        task = group.create_task(work)
        yield
        task.cancel()


async def noting_outages(connection: Connection, terminal: Terminal) -> None:
    """Say when the broker stops answering and when it is back, since clients retry silently."""
    was_down = False
    while True:
        await asyncio.sleep(CHECK_SECONDS)
        try:
            await connection.check()
        except TextseamError as error:
            if not was_down:
                terminal.note(f"Still trying: {error}")
            was_down = True
        else:
            if was_down:
                terminal.note("The broker answers again.")
            was_down = False


async def from_thread(items: Iterator[Item]) -> AsyncIterator[Item]:
    """Draw on an iterator that blocks. Its thread is a daemon, so unread input delays no exit."""
    loop = asyncio.get_running_loop()
    queue: asyncio.Queue[tuple[Item] | Exception | None] = asyncio.Queue(maxsize=2)

    def outcomes() -> Iterator[tuple[Item] | Exception | None]:
        try:
            yield from zip(items)
        except Exception as error:
            yield error
        yield None

    def draw() -> None:
        for outcome in outcomes():
            putting = queue.put(outcome)
            with suppress(RuntimeError, CancelledError):
                asyncio.run_coroutine_threadsafe(putting, loop).result()
                continue
            putting.close()
            return

    threading.Thread(target=draw, daemon=True).start()
    while (outcome := await queue.get()) is not None:
        if isinstance(outcome, Exception):
            raise outcome
        yield outcome[0]
