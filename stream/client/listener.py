"""Reads the service's events: each once, and a run's division points before its report."""

import asyncio
import logging
from collections import OrderedDict
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager

import msgspec
from aiokafka import AIOKafkaConsumer, ConsumerRecord, TopicPartition
from aiokafka.client import AIOKafkaClient
from aiokafka.errors import KafkaError, KafkaTimeoutError

from ...schemas.errors import TextseamError
from ...schemas.events import SCHEMA_VERSION, DeadLetter, Division, Event, Report
from ..connection import Connection

log = logging.getLogger(__name__)

REMEMBERED_EVENTS = 500_000
"""A second delivery is recognised among this many of the latest events, in about 100 MB."""
TOPIC_WAIT_SECONDS = 10
"""Time for a worker that was started a moment ago to create the topics."""


@contextmanager
def kafka_errors(connection: Connection) -> Iterator[None]:
    """Turn what aiokafka raises into one line for the user."""
    try:
        yield
    except KafkaError as error:
        cause = " ".join(str(error).split())
        raise TextseamError(f"Kafka at {connection.broker} failed: {cause}") from error


async def find_partitions(connection: Connection, topics: Sequence[str]) -> list[TopicPartition]:
    """Check the connection, and list the partitions of topics that must exist.

    Asking for them by name would let a broker create them, without the worker's retention.
    """
    await connection.check()
    client = AIOKafkaClient(**connection.aiokafka(), client_id="textseam")
    try:
        with kafka_errors(connection):
            await client.bootstrap()
            for _ in range(2 * TOPIC_WAIT_SECONDS):
                cluster = await client.fetch_all_metadata()
                found = {topic: cluster.partitions_for_topic(topic) for topic in topics}
                if all(found.values()):
                    return [TopicPartition(t, number) for t in topics for number in found[t]]
                await asyncio.sleep(0.5)
    finally:
        await client.close()
    missing = next(topic for topic in topics if not found[topic])
    raise TextseamError(
        f"{connection.broker} has no topic {missing} that you may use: "
        "start `textseam worker`, which creates it, or check --prefix"
    )


@asynccontextmanager
async def reading(
    connection: Connection, topics: Sequence[str], from_beginning: bool = False
) -> AsyncIterator[AIOKafkaConsumer]:
    """A consumer, in no group, that misses nothing written once it has been given."""
    partitions = await find_partitions(connection, topics)
    # A request for end offsets queues behind the fetch on its connection, so fetches are short.
    consumer = AIOKafkaConsumer(
        **connection.aiokafka(),
        client_id="textseam",
        auto_offset_reset="earliest",
        fetch_max_wait_ms=100,
    )
    try:
        with kafka_errors(connection):
            await consumer.start()
            ends = {} if from_beginning else await consumer.end_offsets(partitions)
            consumer.assign(partitions)
            for partition, end in ends.items():
                consumer.seek(partition, end)
        yield consumer
    finally:
        # During an outage `stop` is ended by the cancellation of one of its own fetches. In a
        # task of its own that hides no error of ours, but it leaves the connections to be closed.
        await asyncio.wait([asyncio.create_task(consumer.stop())])
        await consumer._client.close()


class Listener:
    """The events on a consumer of the three output topics. It outlasts an outage of the broker."""

    def __init__(self, connection: Connection, consumer: AIOKafkaConsumer) -> None:
        self._connection = connection
        self._consumer = consumer
        self._topics = connection.topics
        self._types = dict(zip(self._topics.outputs, (Division, Report, DeadLetter), strict=True))
        self._seen: OrderedDict[str, None] = OrderedDict()

    async def __aiter__(self) -> AsyncIterator[Event]:
        with kafka_errors(self._connection):
            while True:
                events = await self._fetch(timeout_ms=1000)
                endings = [event for event in events if not isinstance(event, Division)]
                for event in events:
                    if isinstance(event, Division):
                        yield event
                if endings:
                    async for event in self._remaining_divisions():
                        yield event
                for event in endings:
                    yield event

    async def _remaining_divisions(self) -> AsyncIterator[Event]:
        """Kafka orders nothing across topics, but a report is sent after its divisions are in."""
        partitions = [p for p in self._consumer.assignment() if p.topic == self._topics.divisions]
        ends = None
        while ends is None:
            try:
                ends = await self._consumer.end_offsets(partitions)
            except KafkaError as error:
                if not (error.retriable or isinstance(error, KafkaTimeoutError)):
                    raise
                await asyncio.sleep(1)
        while behind := [p for p in partitions if await self._consumer.position(p) < ends[p]]:
            for event in await self._fetch(*behind, timeout_ms=100):
                yield event

    async def _fetch(self, *partitions: TopicPartition, timeout_ms: int) -> list[Event]:
        batches = await self._consumer.getmany(*partitions, timeout_ms=timeout_ms, max_records=2000)
        events = (self._decode(record) for batch in batches.values() for record in batch)
        return [event for event in events if event and self._is_new(event)]

    def _decode(self, record: ConsumerRecord) -> Event | None:
        try:
            event: Event = msgspec.json.decode(record.value or b"", type=self._types[record.topic])
        except (ValueError, RecursionError):
            pass
        else:
            if event.schema_version == SCHEMA_VERSION:
                return event
        log.warning(
            "Skipped %s, partition %d, offset %d: it is not an event of schema version %d",
            *(record.topic, record.partition, record.offset, SCHEMA_VERSION),
        )
        return None

    def _is_new(self, event: Event) -> bool:
        if event.event_id in self._seen:
            return False
        self._seen[event.event_id] = None
        if len(self._seen) > REMEMBERED_EVENTS:
            self._seen.popitem(last=False)
        return True
