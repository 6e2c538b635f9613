"""Step 1 for all open documents: in short turns, within a memory budget."""

import asyncio
from collections import OrderedDict
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import chain, islice

import numpy as np

from ...operators.model import MAX_DELAY, DivisionOperator, Model, Point, Signals
from .announcer import Announcer
from .document import Document, Piece
from .metrics import Metrics

TURN_SENTENCES = 256
"""What one document may feed before the others get their turn."""
ROUND_SENTENCES = 256
"""What is scored in one call to the model. Its division points are sent when it returns."""
OPENING_SENTENCES = 16
"""What a document's first turn costs in fresh memory, counted in sentences."""
OLDEST_TURNS = 8
"""The documents that have waited longest open each round, so that urgent ones starve nobody."""
BRIEF_CHARACTERS = 60_000
"""A round with less runs on the event loop: on a thread, each of its kernels waits for the GIL."""
BREATH_TURNS = 12
"""After such a round, the turns that the loop gets: input and events pass through many tasks."""


async def breathe() -> None:
    """Let the event loop finish what it can, without waiting for anything."""
    for _ in range(BREATH_TURNS):
        await asyncio.sleep(0)


@dataclass(slots=True)
class Reading:
    """What the model has made of a document so far. It can always be made again from the text."""

    operator: DivisionOperator | None = None
    signals: bytearray = field(default_factory=bytearray)
    sentences: int = 0
    points: int = 0
    lull: int = 0
    nbytes: int = 0
    suspect: bool = False
    """The model raised in a call that this document shared, so it now gets calls of its own."""
    error: Exception | None = None


@dataclass(slots=True)
class Turn:
    document: Document
    reading: Reading
    text: Piece
    final: bool
    timestamp: float


class Scoring:
    """Feeds each document whatever has arrived since its last turn.

    Many documents' turns make one call to the model, and rebuilding a book delays the others by one
    turn at a time. `finished` gets each closed document with its signals, or with the error that
    the model raised.

    A document is urgent once its new sentences may settle a division point, and then goes first. On
    a busy worker the others gather several sentences for each turn, which is cheaper.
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
        self.idle = asyncio.Event()
        """Set while there is nothing to score."""
        self.nbytes = 0
        self._model, self._budget = model, budget
        self._announcer, self._metrics, self._finished = announcer, metrics, finished
        self._readings: OrderedDict[Document, Reading] = OrderedDict()
        self._urgent: OrderedDict[Document, None] = OrderedDict()
        self._work = asyncio.Event()

    def wake(self, document: Document) -> None:
        """Give a document a turn if it has sentences to score, or has closed."""
        head = document.head
        if head.model != self._model.name:
            head.model, head.scored, head.announced = self._model.name, 0, 0
        if head.scored < document.ready or document.closed:
            self._queue(document)
            self._work.set()

    def _queue(self, document: Document) -> None:
        self.pending[document] = None
        reading = self._readings.get(document)
        calm = reading.sentences + reading.lull if reading else MAX_DELAY
        if document.ready > calm or document.closed:
            self._urgent[document] = None

    def forget(self, document: Document) -> None:
        self.pending.pop(document, None)
        self._urgent.pop(document, None)
        if reading := self._readings.pop(document, None):
            self.nbytes -= reading.nbytes

    async def run(self) -> None:
        loop = asyncio.get_running_loop()
        thread = ThreadPoolExecutor(1, "scoring")
        while True:
            self.idle.set()
            await self._work.wait()
            self._work.clear()
            self.idle.clear()
            while self.pending:
                await self._round(loop, thread)

    async def _round(self, loop: asyncio.AbstractEventLoop, thread: ThreadPoolExecutor) -> None:
        turns = self._next_turns()
        if sum([len(s) for turn in turns for s in turn.text.sentences]) < BRIEF_CHARACTERS:
            found = self._feed(turns)
        else:
            found = await loop.run_in_executor(thread, self._feed, turns)
        scored = 0
        for turn, points in zip(turns, found, strict=True):
            document, reading = turn.document, turn.reading
            if self._readings.get(document) is not reading:
                continue
            if reading.error and not reading.suspect:
                self.nbytes -= reading.nbytes
                self._readings[document] = Reading(suspect=True)
            else:
                scored += self._settle(turn, points)
        self._metrics.sentences.inc(scored)
        self._evict()
        await breathe()

    def _in_line(self) -> Iterable[Document]:
        # With no memory to spare, documents that hold some go first, and can then be evicted.
        candidates = self.pending if self.nbytes > self._budget else ()
        if resident := [document for document in candidates if document in self._readings]:
            return resident
        line = chain(islice(self.pending, OLDEST_TURNS), self._urgent, self.pending)
        return dict.fromkeys(islice(line, ROUND_SENTENCES))

    def _next_turns(self) -> list[Turn]:
        turns: list[Turn] = []
        cost = 0
        for document in self._in_line():
            reading = self._readings.get(document)
            if reading is None:
                reading = self._readings[document] = Reading()
                if document.head.scored:
                    self._metrics.rebuilds.inc()
            if turns and reading.suspect:
                break
            ready = document.ready
            stop = min(ready, reading.sentences + TURN_SENTENCES)
            text, final = document.read(reading.sentences, stop), stop == ready and document.closed
            turns.append(Turn(document, reading, text, final, document.timestamp))
            cost += len(text.sentences) + (1 if reading.operator else OPENING_SENTENCES)
            if cost >= ROUND_SENTENCES or reading.suspect:
                break
        return turns

    def _feed(self, turns: list[Turn]) -> list[list[Point]]:
        """Each turn's points. If the model raises, none of their operators can be trusted."""
        readings = [turn.reading for turn in turns]
        if readings[0].error is None:
            try:
                return self._call_model(turns)
            except MemoryError:
                raise
            except Exception as error:
                for reading in readings:
                    reading.error, reading.operator = error, None
        return [[] for _ in turns]

    def _call_model(self, turns: list[Turn]) -> list[list[Point]]:
        operators = [turn.reading.operator or self._model.open() for turn in turns]
        texts = [(turn.text.sentences, turn.text.kinds) for turn in turns]
        steps, found = self._model.feed_each(operators, texts), []
        for turn, operator, (points, signals, lull) in zip(turns, operators, steps, strict=True):
            turn.reading.operator, turn.reading.lull = operator, lull
            turn.reading.signals += signals.tobytes()
            found.append(points + operator.finish() if turn.final else points)
        return found

    def _settle(self, turn: Turn, points: list[Point]) -> int:
        """Send the points that are new, and count the sentences that are."""
        document, reading, head = turn.document, turn.reading, turn.document.head
        if points:
            for point in points[max(0, head.announced - reading.points) :]:
                self._announcer.division(document, point, turn.timestamp)
            reading.points += len(points)
            head.announced = max(head.announced, reading.points)
        reading.sentences += len(turn.text.sentences)
        new = max(0, reading.sentences - head.scored)
        head.scored += new
        if turn.final:
            self.forget(document)
            signals = np.frombuffer(reading.signals, np.float32)
            self._finished(document, reading.error or signals.reshape(-1, self._model.signal_count))
            return new
        self.nbytes -= reading.nbytes
        reading.nbytes = len(reading.signals) + (reading.operator.nbytes if reading.operator else 0)
        self.nbytes += reading.nbytes
        self._readings.move_to_end(document)
        del self.pending[document]
        self._urgent.pop(document, None)
        if reading.sentences < document.ready or document.closed:
            self._queue(document)
        return new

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
