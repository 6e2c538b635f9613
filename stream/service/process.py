"""A worker's life, from its checks at the start to its exit."""

import asyncio
import gc
import logging
import os
import signal
import sys
import threading
from collections.abc import Coroutine
from typing import Any, NoReturn

from aiokafka.errors import KafkaError

from ...operators.model import Model, load_model
from ...operators.pairs.corruption import damage
from ...schemas.errors import TextseamError
from ..connection import Connection
from ..readers import split_text
from ..runner import Run
from ..samples import ESSAY
from .app import Service
from .health import Health
from .metrics import Metrics
from .provision import provision
from .settings import Settings
from .store import Store

log = logging.getLogger(__name__)

EXIT_SECONDS = 9
COLLECT_OBJECTS = 10_000
"""At Python's own threshold every fetch starts a collection, and a full one takes 10 ms."""
SWITCH_SECONDS = 0.0001
"""How long a thread may keep the GIL from the others. Python's 5 ms would add up to latency."""


async def serve(connection: Connection, settings: Settings) -> NoReturn:
    """Set up the topics, then work until a signal or an error ends the process."""
    metrics, store = Metrics(), Store(settings.state_dir)
    health = Health(metrics)
    address = await health.listen(settings.http)
    model = load_model(settings.model)
    await provision(connection, settings)
    log.info("starting", extra={"fields": {"model": model.name, "http": address}})
    await asyncio.to_thread(_warm_up, model, settings.false_alarm_rate)
    gc.freeze()
    gc.set_threshold(COLLECT_OBJECTS)
    sys.setswitchinterval(SWITCH_SECONDS)

    stopping = asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, stopping.set)
    health.service = service = Service(connection, settings, model, store, metrics, Tasks().spawn)
    service.start()
    await stopping.wait()
    threading.Timer(EXIT_SECONDS, os._exit, [0]).start()
    await service.drain()
    log.info("stopped")
    # Faust's own shutdown waits for the broker without limit, and has nothing left to save.
    os._exit(0)


class Tasks:
    """Background work, in which any error ends the process at once, before another commit."""

    def __init__(self) -> None:
        self._running: set[asyncio.Task[None]] = set()

    def spawn(self, work: Coroutine[Any, Any, object]) -> asyncio.Task[None]:
        task = asyncio.create_task(self._guard(work))
        self._running.add(task)
        task.add_done_callback(self._running.discard)
        return task

    async def _guard(self, work: Coroutine[Any, Any, object]) -> None:
        try:
            await work
        except (TextseamError, KafkaError) as error:
            log.critical(str(error))
            os._exit(1)
        except Exception:
            log.critical("an unexpected error stops the worker", exc_info=True)
            os._exit(1)


def _warm_up(model: Model, false_alarm_rate: float) -> None:
    """Compile the kernels before joining the group, so that no document waits for that."""
    text = ESSAY.read_text("utf-8")
    for sample in (text, damage(text, "BDI", 3, 0.3, seed=0).text):
        run = Run(model, "warm-up", "warm-up", false_alarm_rate)
        run.feed(*split_text(sample))
        run.close()
