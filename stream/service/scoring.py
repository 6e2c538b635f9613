"""Step 1 for all open documents: in short turns, within a memory budget."""

import asyncio
from collections import OrderedDict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ...operators.model import DivisionOperator, Model, Point, Signals
from .announcer import Announcer
from .document import Document, Piece
from .metrics import Metrics

TURN_SENTENCES = 256
"""What one document may feed before the others get their turn."""
ROUND_SENTENCES = 192
"""What is scored at once. Its division points are sent when all of it is done."""
CALL_SENTENCES = 4
"""The fixed cost of a turn, counted in sentences."""
BRIEF_CHARACTERS = 30_000
"""A round with less runs on the event loop: many small calls on a thread each wait for the GIL."""
BREATH_SECONDS = 0.004
"""After such a round, the time in which the loop takes input and sends events."""


@dataclass(slots=True)
class Reading:
    """What the model has made of a document so far. It can always be made again from the text."""

    operator: DivisionOperator | None = None
    signals: bytearray = field(default_factory=bytearray)
    sentences: int = 0
    points: int = 0
    nbytes: int = 0
    error: Exception | None = None


class Turn(NamedTuple):
    document: Document
    reading: Reading
    text: Piece
    final: bool
    timestamp: float


class Scoring:
    """Feeds each document whatever has arrived since its last turn.

    A busy worker therefore makes fewer and larger calls, and rebuilding a book delays the other
    documents by one turn at a time. `finished` gets each closed document with its signals, or with
    the error that the model raised.
    """

    def __init__(
        self,
        model: Model,
        budget: int,
        announcer: Announcer,
        metrics: Metrics,
        finished: Callable[[Document, Signals | Exception], None],
    ) -> None:
        self.pending: OrderedDict[Document, None] = OrderedDict()
        self.nbytes = 0
        self._model, self._budget = model, budget
        self._announcer, self._metrics, self._finished = announcer, metrics, finished
        self._readings: OrderedDict[Document, Reading] = OrderedDict()
        self._work = asyncio.Event()

    def wake(self, document: Document) -> None:
        """Give a document a turn if it has sentences to score, or has closed."""
        head = document.head
        if head.model != self._model.name:
            head.model, head.scored, head.announced = self._model.name, 0, 0
        if head.scored < document.ready or document.closed:
            self.pending[document] = None
            self._work.set()

    def forget(self, document: Document) -> None:
        self.pending.pop(document, None)
        if reading := self._readings.pop(document, None):
            self.nbytes -= reading.nbytes

    async def run(self) -> None:
        loop = asyncio.get_running_loop()
        thread = ThreadPoolExecutor(1, "scoring")
        while True:
            await self._work.wait()
            self._work.clear()
            while self.pending:
                await self._round(loop, thread)

    async def _round(self, loop: asyncio.AbstractEventLoop, thread: ThreadPoolExecutor) -> None:
        turns = self._next_turns()
        brief = sum(len(s) for turn in turns for s in turn.text.sentences) < BRIEF_CHARACTERS
        if brief:
            results = [self._feed(turn) for turn in turns]
        else:
            results = await loop.run_in_executor(thread, lambda: [self._feed(t) for t in turns])
        for turn, points in zip(turns, results, strict=True):
            if self._readings.get(turn.document) is turn.reading:
                self._settle(turn, points)
        self._evict()
        if brief:
            await asyncio.sleep(BREATH_SECONDS)

    def _next_turns(self) -> list[Turn]:
        candidates = list(self.pending) if self.nbytes > self._budget else []
        # With no memory to spare, documents that hold some go first, and can then be evicted.
        resident = [document for document in candidates if document in self._readings]
        turns, cost = [], 0
        for document in resident or self.pending:
            reading = self._readings.get(document)
            if reading is None:
                reading = self._readings[document] = Reading()
                if document.head.scored:
                    self._metrics.rebuilds.inc()
            stop = min(document.ready, reading.sentences + TURN_SENTENCES)
            text = document.read(reading.sentences, stop)
            final = document.closed and stop == document.ready
            turns.append(Turn(document, reading, text, final, document.timestamp))
            cost += len(text.sentences) + CALL_SENTENCES
            if cost >= ROUND_SENTENCES:
                break
        return turns

    def _feed(self, turn: Turn) -> list[Point]:
        reading, points = turn.reading, []
        if reading.error is None:
            try:
                if reading.operator is None:
                    reading.operator = self._model.open()
                if turn.text.sentences:
                    step = reading.operator.feed(turn.text.sentences, turn.text.kinds)
                    reading.signals += step.signals.astype(np.float32, copy=False).tobytes()
                    points += step.points
                if turn.final:
                    points += reading.operator.finish()
            except MemoryError:
                raise
            except Exception as error:
                reading.error, reading.operator = error, None
        return points

    def _settle(self, turn: Turn, points: list[Point]) -> None:
        document, reading, head = turn.document, turn.reading, turn.document.head
        for point in points[max(0, head.announced - reading.points) :]:
            self._announcer.division(document, point, turn.timestamp)
        reading.points += len(points)
        reading.sentences = turn.text.stop
        self._metrics.sentences.inc(max(0, reading.sentences - head.scored))
        head.scored = max(head.scored, reading.sentences)
        head.announced = max(head.announced, reading.points)
        if turn.final:
            self.forget(document)
            signals = np.frombuffer(reading.signals, np.float32)
            self._finished(document, reading.error or signals.reshape(-1, self._model.signal_count))
            return
        self.nbytes -= reading.nbytes
        reading.nbytes = len(reading.signals) + (reading.operator.nbytes if reading.operator else 0)
        self.nbytes += reading.nbytes
        self._readings.move_to_end(document)
        if reading.sentences < document.ready or document.closed:
            self.pending.move_to_end(document)
        else:
            del self.pending[document]

    def _evict(self) -> None:
        excess, victims = self.nbytes - self._budget, []
        for document, reading in self._readings.items():
            if excess <= 0:
                break
            # The latest document stays, or one larger than the budget would be rebuilt for ever.
            if document not in self.pending and document is not next(reversed(self._readings)):
                victims.append(document)
                excess -= reading.nbytes
        for document in victims:
            self.forget(document)
        self._metrics.evictions.inc(len(victims))
