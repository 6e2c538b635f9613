"""Step 2: the sections of documents that have closed. Long ones are worked out on threads."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from ...operators.model import Findings, Model, Signals
from .announcer import Announcer
from .document import Document
from .outbox import Outbox
from .scoring import BRIEF_CHARACTERS, breathe

THREADS = 2
"""So that a book does not hold up the essays behind it."""


class Closing:
    """Keeps a document's signals from the end of step 1 until its report has been sent."""

    def __init__(
        self,
        model: Model,
        false_alarm_rate: float,
        announcer: Announcer,
        outbox: Outbox,
        reported: Callable[[Document], None],
    ) -> None:
        self.pending: dict[Document, Signals | Exception] = {}
        self._model, self._false_alarm_rate = model, false_alarm_rate
        self._announcer, self._outbox, self._reported = announcer, outbox, reported
        self._started: set[Document] = set()
        self._threads = ThreadPoolExecutor(THREADS, "closing")
        self._free = asyncio.Semaphore(THREADS)

    def forget(self, document: Document) -> None:
        self.pending.pop(document, None)
        self._started.discard(document)

    async def close(self, document: Document) -> None:
        """Report on a pending document. For any other, or a second time, this does nothing."""
        if document not in self.pending or document in self._started:
            return
        self._started.add(document)
        async with self._free:
            if document not in self.pending:
                return
            outcome = await self._find(document, self.pending[document])
        # Clients rely on a run's division points being in Kafka before its report is.
        await self._outbox.flush()
        if document not in self.pending:
            return
        if isinstance(outcome, Exception):
            self._announcer.failure(document, outcome)
        self._announcer.report(document, None if isinstance(outcome, Exception) else outcome)
        self.forget(document)
        self._reported(document)

    async def _find(self, document: Document, signals: Signals | Exception) -> Findings | Exception:
        if isinstance(signals, Exception):
            return signals
        text = document.read(0, document.ready)
        arguments = (text.sentences, text.kinds, signals, self._false_alarm_rate)
        try:
            if sum(map(len, text.sentences)) < BRIEF_CHARACTERS:
                # The loop gets a turn first, however many documents close together.
                await breathe()
                return self._model.close(*arguments)
            loop = asyncio.get_running_loop()
            return await loop.run_in_executor(self._threads, self._model.close, *arguments)
        except MemoryError:
            raise
        except Exception as error:
            return error
