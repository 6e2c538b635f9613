"""Step 2: the sections of documents that have closed. Long ones are worked out in spare time."""

import asyncio
import contextlib
import time
from collections.abc import Callable
from functools import partial

from ...operators.model import Findings, Model, Signals
from .announcer import Announcer
from .document import Document
from .outbox import Outbox
from .scoring import BRIEF_CHARACTERS, breathe
from .spare_time import SpareTime

THREADS = 2
"""For long documents. Brief ones close on the event loop, and so never wait behind a book."""
GIVE_WAY_SECONDS = 0.05
"""The next brief closing waits this long for step 1 to pause: division points are more urgent."""
PATIENCE_SECONDS = 3.0
"""One that has stood in line for this long gives way no more."""


class Closing:
    """Keeps a document's signals from the end of step 1 until its report has been sent."""

    def __init__(
        self,
        model: Model,
        false_alarm_rate: float,
        announcer: Announcer,
        outbox: Outbox,
        idle: asyncio.Event,
        reported: Callable[[Document], None],
    ) -> None:
        self.pending: dict[Document, Signals | Exception] = {}
        self._model, self._false_alarm_rate = model, false_alarm_rate
        self._announcer, self._outbox, self._reported = announcer, outbox, reported
        self._started: set[Document] = set()
        self._threads = SpareTime(THREADS)
        self._free, self._loop_free = asyncio.Semaphore(THREADS), asyncio.Semaphore()
        self._idle = idle

    def forget(self, document: Document) -> None:
        self.pending.pop(document, None)
        self._started.discard(document)

    async def close(self, document: Document) -> None:
        """Report on a pending document. For any other, or a second time, this does nothing."""
        if document not in self.pending or document in self._started:
            return
        self._started.add(document)
        brief = document.characters < BRIEF_CHARACTERS
        deadline = time.monotonic() + PATIENCE_SECONDS
        async with self._loop_free if brief else self._free:
            if brief:
                await self._give_way(deadline)
            if document not in self.pending:
                return
            outcome = await self._find(document, brief)
        # Clients rely on a run's division points being in Kafka before its report is.
        await self._outbox.flush()
        if document not in self.pending:
            return
        if isinstance(outcome, Exception):
            self._announcer.failure(document, outcome)
        self._announcer.report(document, None if isinstance(outcome, Exception) else outcome)
        self.forget(document)
        self._reported(document)

    async def _give_way(self, deadline: float) -> None:
        await breathe()
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(min(GIVE_WAY_SECONDS, deadline - time.monotonic())):
                await self._idle.wait()

    async def _find(self, document: Document, brief: bool) -> Findings | Exception:
        signals = self.pending[document]
        if isinstance(signals, Exception):
            return signals
        text = document.read(0, document.ready)
        rate = self._false_alarm_rate
        find = partial(self._model.close, text.sentences, text.kinds, signals, rate)
        try:
            return find() if brief else await self._threads.run(find)
        except MemoryError:
            raise
        except Exception as error:
            return error
