"""The Faust app: its agents, its partitions as they come and go, and its once-a-second duties."""

import asyncio
import functools
import itertools
import logging
import time
from collections.abc import Awaitable, Callable, Coroutine, Iterator
from typing import Any

from faust.types import TP

from ...operators.model import Model, Signals
from ...schemas.errors import TextseamError
from ..connection import Connection
from .announcer import Announcer
from .checkpoint import checkpoint
from .closing import Closing
from .corrections import App, Batch
from .document import Document
from .metrics import Metrics
from .outbox import Outbox, Outgoing, partition_by_key
from .partition import Partition
from .scoring import Scoring
from .settings import ServiceTopics, Settings
from .store import Store

log = logging.getLogger(__name__)

CHECKPOINT_SECONDS = 1.0
BEACON_SECONDS = 10
"""Kafka compacts a segment only once a later write has rolled it, so idle partitions get one."""
UNREADY_SECONDS = 10
"""A worker that has committed nothing for this long has lost the broker, and reads no more."""
BACKLOG_SENTENCES = 40_000
"""Input waits in Kafka while the backlog is over this."""
DOCUMENT_WEIGHT = (40, 2_000)
"""The least and most that a document adds to the backlog: one book must not stop the input."""


class Service:
    """The first agent scores open documents, and names those that close on a topic. The second
    reads that topic and reports on them. A third follows the journal, as Faust's tables would.
    """

    def __init__(
        self,
        connection: Connection,
        settings: Settings,
        model: Model,
        store: Store,
        metrics: Metrics,
        spawn: Callable[[Coroutine[Any, Any, object]], asyncio.Task[None]],
    ) -> None:
        self._settings, self._store, self._metrics, self._spawn = settings, store, metrics, spawn
        self._topics = topics = ServiceTopics(connection.prefix)
        self._outbox = Outbox(self._produce, metrics)
        self._announcer = announcer = Announcer(topics, model.name, self._outbox, metrics)
        budget, rate = settings.memory_budget * 10**6, settings.false_alarm_rate
        self._scoring = Scoring(model, budget, announcer, metrics, self._hand_over)
        self._closing = Closing(
            model, rate, announcer, self._outbox, self._scoring.idle, self._release
        )
        self._partitions: dict[int, Partition] = {}
        self._recoveries: dict[int, asyncio.Task[None]] = {}
        self._generation: int | None = None
        self._checkpointing = asyncio.Lock()
        self._committed_at = time.monotonic()
        self._draining = False

        self._app = app = App(
            topics.group,
            connection,
            self._positions,
            loop=asyncio.get_running_loop(),
            broker_client_id="textseam",
            broker_session_timeout=settings.session_timeout,
            producer_max_batch_size=256 * 1024,
            producer_max_request_size=1024 * 1024,
            producer_request_timeout=15,
            producer_partitioner=partition_by_key,
            topic_allow_declare=False,
            topic_disable_leader=True,
            web_enabled=False,
        )
        app.batch_agent("divide", topics.sentences, self._divide)
        app.batch_agent("section", topics.closed, self._section)
        app.batch_agent("follow", topics.state, self._follow)
        app.on_partitions_revoked.connect(self._on_revoked)
        app.on_partitions_assigned.connect(self._on_assigned)

    def start(self) -> None:
        app = self._app
        for work in (app.start(), app.wait_for_crash(), self._outbox.run(), self._scoring.run()):
            self._spawn(work)
        self._spawn(self._tick())

    async def drain(self) -> None:
        """Stop reading, finish what can be finished in a few seconds, commit and leave."""
        self._draining = True
        if self._generation is not None:
            deadline = time.monotonic() + 4
            while any(self._backlog()) and time.monotonic() < deadline:
                await asyncio.sleep(0.05)
            await self._within(2, self._checkpoint())
            await self._within(1, self._outbox.flush())
            self._generation = None
            await self._within(1, self._app.consumer.leave())

    @property
    def ready(self) -> bool:
        busy = self._draining or self._app.rebalancing or self._recoveries
        return self._generation is not None and not (busy or self._cut_off)

    @property
    def _cut_off(self) -> bool:
        return time.monotonic() - self._committed_at > UNREADY_SECONDS

    def measure(self) -> None:
        """Bring the gauges up to date."""
        metrics, partitions, ends = self._metrics, self._partitions.values(), self._app.ends
        lags = (ends.get(p.input, 0) - p.positions[p.input] for p in partitions if p.recovered)
        metrics.lag.set(sum(max(0, lag) for lag in lags))
        metrics.backlog.set(sum(size for _, size in self._backlog()))
        metrics.open_documents.set(sum(len(p.ledger.documents) for p in partitions))
        metrics.partitions.set(len(partitions))
        metrics.state.labels("memory").set(self._scoring.nbytes)
        metrics.state.labels("disk").set(self._store.nbytes)
        metrics.ready.set(self.ready)

    async def _divide(self, batch: Batch) -> None:
        if partition := self._partitions.get(batch.tp.partition):
            self._metrics.records.inc(await partition.take_input(batch, self._scoring.wake))

    def _hand_over(self, document: Document, signals: Signals | Exception) -> None:
        self._closing.pending[document] = signals
        self._outbox.send(self._partitions[document.partition].notice(document))

    async def _section(self, batch: Batch) -> None:
        if partition := self._partitions.get(batch.tp.partition):
            for document in partition.take_closed(batch):
                self._spawn(self._closing.close(document))

    def _release(self, document: Document) -> None:
        self._partitions[document.partition].ledger.release(document)

    async def _follow(self, batch: Batch) -> None:
        if partition := self._partitions.get(batch.tp.partition):
            partition.take_state(batch)

    def _positions(self) -> dict[TP, int]:
        least, most = DOCUMENT_WEIGHT
        backlog = sum(min(least + size, most) for _, size in self._backlog()) + len(self._outbox)
        paused = self._draining or self._cut_off or backlog > BACKLOG_SENTENCES
        return {
            tp: position
            for partition in self._partitions.values()
            for tp, position in partition.positions.items()
            if not (paused and tp == partition.input)
        }

    def _backlog(self) -> Iterator[tuple[Document, int]]:
        for document in self._scoring.pending:
            yield document, document.ready - document.head.scored
        for document in self._closing.pending:
            yield document, document.ready

    async def _on_revoked(self, *_: object, **__: object) -> None:
        await self._within(3, self._checkpoint())

    async def _on_assigned(self, *_: object, **__: object) -> None:
        assigned = self._app.consumer.assignment()
        numbers = {tp.partition for tp in assigned}
        if len(assigned) != len(numbers) * len(self._topics.consumed):
            raise TextseamError("a topic's partitions have changed: start the worker again")
        generation = self._app.consumer_generation_id
        # After a missed generation another worker may have moved on, and deleted entries.
        kept = numbers if self._generation in (generation - 1, generation) else set()
        for number in self._partitions.keys() - kept:
            self._drop(self._partitions.pop(number))
        self._generation, self._committed_at = generation, time.monotonic()
        for number in numbers - self._partitions.keys():
            partition = Partition(number, self._topics, self._store, self._announcer)
            self._partitions[number] = partition
            self._recoveries[number] = self._spawn(self._recover(partition))
        self._metrics.rebalances.inc()
        fields = {"partitions": sorted(numbers), "generation": generation}
        log.info("partitions assigned", extra={"fields": fields})

    def _drop(self, partition: Partition) -> None:
        partition.owned = False
        if recovery := self._recoveries.pop(partition.number, None):
            recovery.cancel()
        for document in partition.ledger.documents.values():
            self._scoring.forget(document)
            self._closing.forget(document)
        partition.journal.close()

    async def _recover(self, partition: Partition) -> None:
        consumer, started = self._app.consumer, time.monotonic()
        offsets = {tp: await consumer.committed(tp) for tp in (partition.input, partition.closed)}
        # The committed entries were all written before that commit, and so before this beacon.
        self._outbox.send(partition.beacon())
        await partition.recover(offsets[partition.input])
        # Had we lost the partition while reading, its new owner might have deleted entries.
        while not (self._generation and await consumer.commit_in(self._generation, offsets)):
            await asyncio.sleep(0.2)
        partition.positions |= offsets
        partition.recovered = True
        del self._recoveries[partition.number]
        documents = partition.ledger.documents.values()
        for document in documents:
            self._scoring.wake(document)
        seconds = round(time.monotonic() - started, 2)
        fields = {"partition": partition.number, "documents": len(documents), "seconds": seconds}
        log.info("partition recovered", extra={"fields": fields})

    async def _tick(self) -> None:
        for tick in itertools.count(1):
            await asyncio.sleep(CHECKPOINT_SECONDS)
            # Documents age only while commits succeed, so an outage times nothing out.
            if await self._checkpoint() and not self._draining:
                for partition in self._partitions.values():
                    if partition.recovered:
                        self._tend(partition, tick)

    def _tend(self, partition: Partition, tick: int) -> None:
        for document in partition.ledger.idle(CHECKPOINT_SECONDS, self._settings.idle_timeout):
            self._outbox.send(partition.expiry(document))
        if tick % round(BEACON_SECONDS / CHECKPOINT_SECONDS) == 0:
            self._outbox.send(partition.beacon())

    async def _checkpoint(self) -> bool:
        async with self._checkpointing:
            if self._generation is None:
                return False
            partitions = [p for p in self._partitions.values() if p.recovered]
            commit = functools.partial(self._app.consumer.commit_in, self._generation)
            committed = await checkpoint(partitions, self._outbox, commit)
            if committed:
                self._committed_at = time.monotonic()
            return committed

    async def _within(self, seconds: float, work: Coroutine[Any, Any, object]) -> None:
        """Wait for a while, and leave the work running if it takes longer."""
        await asyncio.wait([self._spawn(work)], timeout=seconds)

    async def _produce(self, record: Outgoing) -> Awaitable[Any]:
        topic, key, value, partition, headers = record
        return await self._app.producer.send(topic, key, value, partition, None, headers)
