"""Where Faust 0.15.3 and aiokafka 0.14 have to be corrected. Only this module reaches inside them.

1. Faust drops fetched records around a rebalance, so we read from where the agent has got to.
2. aiokafka repeats a failed commit in whatever generation is current by then, and Faust crashes
   if it fails for good. Ours is tried once, in the generation that its state belongs to.
3. aiokafka reads a coordinator that is still loading as "nothing committed".
4. Without tables, Faust gives one partition number of two topics to different workers.
5. Faust reads the records of aborted transactions.
6. Faust lets `BROKER_URL` and other variables override the settings that it is given.
7. When an agent raises, Faust restarts it past the record.
8. Faust never asks aiokafka why the group refused it, and waits for ever.
9. aiokafka fetches again the moment that it is read, and each fetch is costly. We space the
   requests, since reading less often would only let the fetched records grow stale.
"""

import asyncio
import contextlib
import time
from collections.abc import Callable, Coroutine, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

import faust
from aiokafka import AIOKafkaConsumer, ConsumerRecord, TopicPartition, errors
from aiokafka.protocol.commit import OffsetFetchRequest
from aiokafka.structs import OffsetAndMetadata
from faust.transport.drivers import aiokafka as driver
from faust.types import TP
from faust.types.tuples import Message

from ..connection import Connection

Result = TypeVar("Result")

POLL_MILLISECONDS = 100
"""A partition that was held back waits for the fetch in flight, so fetches are short."""
PACE_SECONDS = 0.018
"""The least time between fetches from one broker."""
RETRY_SECONDS = 0.25


@dataclass(slots=True)
class Batch:
    """All the records of a partition from `start` up to `end`.

    An agent may be given a batch twice or not at all. It skips what is before its position and a
    batch that starts after it.
    """

    tp: TP
    start: int
    end: int
    records: list[ConsumerRecord]
    taken: asyncio.Event = field(default_factory=asyncio.Event)


class Delivery(Message):
    """One fetch's batches from one topic, as one event: Faust is slow to carry each."""

    __slots__ = ("batches",)

    def __init__(self, batches: list[Batch], generation: int) -> None:
        tp, start = batches[0].tp, batches[0].start
        super().__init__(tp.topic, tp.partition, start, 0.0, 0, None, None, b"", None, tp=tp)
        self.batches, self.generation_id = batches, generation


class ConsumerThread(driver.AIOKafkaConsumerThread):
    """Owns the aiokafka consumer. These coroutines run on its thread."""

    app: "App"
    _assignment: Any = None
    _returned: dict[TP, int]

    def _create_worker_consumer(self, transport: Any) -> AIOKafkaConsumer:
        session = int(self.app.conf.broker_session_timeout * 1000)
        assignor: Any = self.app.assignor
        assignor.replicas = 0
        return AIOKafkaConsumer(
            **self.app.connection.aiokafka(),
            client_id=self.app.conf.broker_client_id,
            group_id=self.app.conf.id,
            partition_assignment_strategy=[assignor],  # Correction 4.
            isolation_level="read_committed",  # Correction 5.
            enable_auto_commit=False,
            auto_offset_reset="earliest",
            fetch_max_wait_ms=POLL_MILLISECONDS,
            metadata_max_age_ms=60_000,
            session_timeout_ms=session,
            heartbeat_interval_ms=min(1000, session // 4),
            rebalance_timeout_ms=max(session, 15_000),
            request_timeout_ms=max(session, 15_000) + 10_000,
        )

    async def on_start(self) -> None:
        await super().on_start()
        fetcher = self._ensure_consumer()._fetcher
        send, sent_at = fetcher._proc_fetch_request, dict[int, float]()

        async def paced(assignment: Any, broker: int, request: Any) -> bool:  # Correction 9.
            try:
                await asyncio.sleep(sent_at.get(broker, 0) + PACE_SECONDS - time.monotonic())
            except asyncio.CancelledError:  # As in aiokafka's own, which its callers rely on.
                return False
            sent_at[broker] = time.monotonic()
            return bool(await send(assignment, broker, request))

        fetcher._proc_fetch_request = paced

    async def fetch(self, positions: Mapping[TP, int]) -> tuple[list[Batch], dict[TP, int]]:
        """Correction 1: the records at these positions, and where each partition ends."""
        consumer = self._ensure_consumer()
        assignment = consumer._subscription.subscription.assignment
        if assignment is not self._assignment:
            self._assignment, self._returned = assignment, {}
        owned = assignment.tps if assignment and assignment.active else ()
        starts = {TopicPartition(*tp): start for tp, start in positions.items() if tp in owned}
        for tp, start in starts.items():
            if self._returned.get(tp) != start:
                consumer.seek(tp, start)
                self._returned[tp] = start
        # To aiokafka, no partitions means all of them.
        wanted = starts or [TopicPartition("", 0)]
        fetched = await consumer.getmany(*wanted, timeout_ms=POLL_MILLISECONDS)
        batches, ends = [], {}
        for tp, start in starts.items() if starts and assignment.active else ():
            state = assignment.state_value(tp)
            ends[TP(*tp)] = state.highwater or 0
            if state.has_valid_position and (tp in fetched or state.position != start):
                self._returned[tp] = state.position
                batches.append(Batch(TP(*tp), start, state.position, fetched.get(tp, [])))
        return batches, ends

    async def commit_in(self, generation: int, offsets: Mapping[TP, int]) -> bool:
        """Correction 2. Success proves that no other worker has had these partitions since."""
        coordinator = self._ensure_consumer()._coordinator
        if coordinator.generation != generation:
            return False
        commits = {TopicPartition(*tp): OffsetAndMetadata(at, "") for tp, at in offsets.items()}
        try:
            await coordinator._do_commit_offsets(None, commits)
        except (errors.GroupAuthorizationFailedError, errors.TopicAuthorizationFailedError):
            raise
        except errors.KafkaError:
            return False
        return True

    async def committed(self, tp: TP) -> int:
        """Correction 3. A partition that has no commit starts at 0."""
        coordinator = self._ensure_consumer()._coordinator
        request = OffsetFetchRequest(coordinator.group_id, [(tp.topic, [tp.partition])])
        while True:
            with contextlib.suppress(errors.KafkaError):
                answer = await coordinator._send_req(request)
                for _, partitions in answer.topics if not answer.error_code else ():
                    for _, offset, _, error_code in partitions:
                        if not error_code:
                            return max(0, int(offset))
            await asyncio.sleep(RETRY_SECONDS)

    async def check(self) -> None:
        """Correction 8."""
        self._ensure_consumer()._coordinator.check_errors()

    async def leave(self) -> None:
        await self._ensure_consumer()._coordinator.close()


class Consumer(driver.Consumer):
    """Pulls batches for the agents. Their topics have `acks=False`, so Faust commits nothing."""

    app: "App"
    _thread: ConsumerThread

    def _new_consumer_thread(self) -> ConsumerThread:
        return ConsumerThread(self, loop=self.loop, beacon=self.beacon)

    async def perform_seek(self) -> None:
        """Correction 1: only `fetch` moves the consumer."""

    async def _drain_messages(self, fetcher: Any) -> None:
        while not self.should_stop:
            if not self.flow_active:
                await self.can_resume_flow.wait()
            generation = self.app.consumer_generation_id
            batches, ends = await self._call(self._thread.fetch(self.app.positions()))
            self.app.ends.update(ends)
            given = []
            for topic in {batch.tp.topic for batch in batches}:
                if self.flow_active and generation == self.app.consumer_generation_id:
                    own = [batch for batch in batches if batch.tp.topic == topic]
                    await self.callback(Delivery(own, generation))
                    given += own
            # A batch that Faust drops leaves the position as it was, and is fetched again.
            with contextlib.suppress(TimeoutError):
                for batch in given:
                    async with asyncio.timeout(1):
                        await batch.taken.wait()

    async def commit_in(self, generation: int, offsets: Mapping[TP, int]) -> bool:
        return await self._call(self._thread.commit_in(generation, offsets))

    async def committed(self, tp: TP) -> int:
        return await self._call(self._thread.committed(tp))

    async def check(self) -> None:
        await self._call(self._thread.check())

    async def leave(self) -> None:
        """Leave the group, so that the other workers need not wait for the session to end."""
        await self._call(self._thread.leave())

    async def _call(self, work: Coroutine[Any, Any, Result]) -> Result:
        loop = self._thread.thread_loop
        return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(work, loop))


class App(faust.App):
    """A Faust app whose agents get each `Batch` at the positions that they ask for."""

    consumer: Consumer

    def __init__(
        self,
        group: str,
        connection: Connection,
        positions: Callable[[], Mapping[TP, int]],
        **settings: Any,
    ) -> None:
        self.connection, self.positions = connection, positions
        self.ends: dict[TP, int] = {}
        super().__init__(
            group,
            **connection.faust(),
            env_prefix="TEXTSEAM_FAUST_",  # Correction 6.
            broker_commit_interval=1e9,
            **settings,
        )

    def _new_transport(self) -> Any:
        transport: Any = super()._new_transport()
        transport.Consumer = Consumer
        return transport

    def _create_directories(self) -> None:
        """There are no tables to keep."""

    def batch_agent(self, name: str, topic: str, take: Callable[[Batch], Any]) -> None:
        """Run an agent that awaits `take` for each batch of a topic."""

        async def agent(stream: Any) -> None:
            async for event in stream.events():
                for batch in event.message.batches:
                    await take(batch)
                    batch.taken.set()

        channel = self.topic(topic, key_serializer="raw", value_serializer="raw", acks=False)
        self.agent(channel, name=name)(agent)

    async def _on_agent_error(self, agent: Any, exc: BaseException) -> None:
        self._crash(exc)  # Correction 7.

    async def wait_for_crash(self) -> None:
        """Raise what ended an agent, the consumer or the producer, or kept us out of the group."""
        while not self.crashed:
            if self.topics.started:
                await self.consumer.check()
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._crashed.wait(), 1)
        raise self.crash_reason or RuntimeError("Faust stopped")
