"""Writes input records in order, and knows whether the broker has them."""

import asyncio
import time
from collections import OrderedDict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from aiokafka import AIOKafkaProducer
from aiokafka.errors import KafkaTimeoutError

from ...schemas.errors import TextseamError
from ..connection import Connection
from .listener import find_partitions, kafka_errors

DELIVERY_SECONDS = 60
"""How long a record may go unacknowledged. An idempotent producer would retry for ever."""


class Publisher:
    """An idempotent producer, so that retries neither repeat nor reorder records."""

    def __init__(self, connection: Connection, producer: AIOKafkaProducer) -> None:
        self._connection = connection
        self._producer = producer
        self._topic = connection.topics.sentences
        self._sent_at: OrderedDict[asyncio.Future[object], float] = OrderedDict()
        self._failure: BaseException | None = None

    async def send(self, key: bytes, value: bytes) -> None:
        """Queue a record, waiting while the broker is behind. Raises for any earlier failure."""
        delivery = None
        while delivery is None:
            await self.check()
            # This timeout says only that the queue is still full, so the record is not in it.
            with kafka_errors(self._connection), suppress(KafkaTimeoutError):
                delivery = await self._producer.send(self._topic, value, key)
        self._sent_at[delivery] = time.monotonic()
        delivery.add_done_callback(self._settle)

    async def flush(self) -> None:
        """Return once the broker has acknowledged every record so far, or raise."""
        pending = set(self._sent_at)
        while pending:
            _, pending = await asyncio.wait(pending, timeout=1)
            await self.check()
        await self.check()

    async def check(self) -> None:
        """Raise if the broker has refused a record, or has left one unanswered for too long."""
        if self._failure:
            with kafka_errors(self._connection):
                raise self._failure
        now = time.monotonic()
        if now - next(iter(self._sent_at.values()), now) > DELIVERY_SECONDS:
            # The caller may have held up the event loop, so that the record never had its chance.
            oldest = next(iter(self._sent_at))
            if (await asyncio.wait([oldest], timeout=DELIVERY_SECONDS / 10))[1]:
                await self._connection.check()
                raise TextseamError(f"{self._connection.broker} is not taking records")

    def _settle(self, delivery: asyncio.Future[object]) -> None:
        del self._sent_at[delivery]
        if not delivery.cancelled():
            self._failure = delivery.exception() or self._failure


@asynccontextmanager
async def publishing(connection: Connection) -> AsyncIterator[Publisher]:
    """A publisher whose records are all on the broker if the block ends without an error."""
    await find_partitions(connection, [connection.topics.sentences])
    producer = AIOKafkaProducer(
        **connection.aiokafka(),
        client_id="textseam",
        enable_idempotence=True,
        max_batch_size=512 * 1024,
        request_timeout_ms=20_000,
    )
    try:
        with kafka_errors(connection):
            await producer.start()
        publisher = Publisher(connection, producer)
        yield publisher
        await publisher.flush()
    finally:
        with suppress(TimeoutError):
            await asyncio.wait_for(producer.stop(), 2)
        # Without a broker, `stop` waits for its sender, and aiokafka has no public way to end that.
        sender = producer._sender.sender_task
        while sender and not sender.done():
            sender.cancel()
            await asyncio.wait([sender], timeout=0.1)
        await producer.client.close()
