"""Everything that a worker sends, in order, until the broker has acknowledged it."""

import asyncio
import logging
import zlib
from collections.abc import Awaitable, Callable, Sequence
from typing import Any, NamedTuple

from aiokafka import errors
from faust.exceptions import ProducerSendError

from ...schemas.errors import TextseamError
from .metrics import Metrics

log = logging.getLogger(__name__)

RETRY_SECONDS = 0.5


class Outgoing(NamedTuple):
    """A record to send. Without a partition it goes where its key hashes to."""

    topic: str
    key: bytes | None
    value: bytes | None
    partition: int | None = None
    headers: list[tuple[str, bytes]] | None = None


class Outbox:
    """Sends again for as long as the broker is away, and raises if it refuses a record.

    Nothing is ever skipped, so `flush` returning means that all earlier records are in Kafka.
    Every record that we send may be written twice without harm.
    """

    def __init__(
        self, produce: Callable[[Outgoing], Awaitable[Awaitable[Any]]], metrics: Metrics
    ) -> None:
        self._produce = produce
        self._metrics = metrics
        self._queue: list[Outgoing] = []
        self._queued = self._acknowledged = 0
        self._work = asyncio.Event()
        self._progress = asyncio.Condition()

    def __len__(self) -> int:
        return self._queued - self._acknowledged

    def send(self, record: Outgoing) -> None:
        self._queue.append(record)
        self._queued += 1
        self._work.set()

    async def flush(self) -> None:
        queued = self._queued
        async with self._progress:
            await self._progress.wait_for(lambda: self._acknowledged >= queued)

    async def run(self) -> None:
        while True:
            await self._work.wait()
            self._work.clear()
            records, self._queue = self._queue, []
            while not await self._deliver(records):
                self._metrics.send_retries.inc()
                await asyncio.sleep(RETRY_SECONDS)
            self._acknowledged += len(records)
            async with self._progress:
                self._progress.notify_all()

    async def _deliver(self, records: list[Outgoing]) -> bool:
        receipts = []
        failures: list[tuple[Outgoing, BaseException]] = []
        for record in records:
            try:
                receipts.append(await self._produce(record))
            except ProducerSendError as error:
                failures.append((record, error.__cause__ or error))
                break
        for record, receipt in zip(records, receipts, strict=False):
            try:
                await receipt
            except errors.KafkaError as error:
                failures.append((record, error))
        for record, failure in failures:
            if not _is_passing(failure):
                cause = type(failure).__name__
                raise TextseamError(f"the broker refused a record for {record.topic}: {cause}")
        if failures:
            log.warning("a send failed and will be repeated: %s", type(failures[0][1]).__name__)
        return not failures


def partition_by_key(key: bytes | None, partitions: Sequence[int], _: Sequence[int]) -> int:
    """librdkafka's rule. aiokafka's own hash is written in Python, and costs more than a send."""
    return zlib.crc32(key or b"") % len(partitions)


def _is_passing(error: BaseException) -> bool:
    """Whether an error is of the kind that a broker's restart causes."""
    passing = (errors.KafkaTimeoutError, errors.UnknownTopicOrPartitionError)
    return isinstance(error, passing) or bool(getattr(error, "retriable", False))
