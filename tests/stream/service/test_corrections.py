"""Corrections 1, 2, 3, 7 and 9, on a running app. The tests of the others name their number."""

import asyncio
import contextlib
import time
from types import SimpleNamespace

import faust
import pytest
from aiokafka import errors
from aiokafka.protocol.commit import OffsetFetchRequest
from faust.types import TP

from textseam.stream.connection import Connection
from textseam.stream.service.corrections import PACE_SECONDS, App
from textseam.stream.service.provision import provision
from textseam.stream.service.settings import ServiceTopics, Settings


class Reader:
    """An app whose one agent lists the values of one partition."""

    def __init__(self, connection):
        topics = ServiceTopics(connection.prefix)
        self.tp, self.position, self.values = TP(topics.sentences, 0), 0, []
        self.batches = 0
        self.app = App(
            topics.group,
            connection,
            lambda: {self.tp: self.position},
            loop=asyncio.get_running_loop(),
            topic_allow_declare=False,
            topic_disable_leader=True,
            web_enabled=False,
        )
        self.app.batch_agent("read", topics.sentences, self.take)

    async def take(self, batch):
        self.batches += 1
        if batch.start <= self.position:
            self.values += [int(r.value) for r in batch.records if r.offset >= self.position]
            self.position = batch.end

    async def send(self, *values):
        for value in values:
            await self.app.producer.send_and_wait(self.tp.topic, None, value, 0, None, None)

    async def wait_for(self, value):
        async with asyncio.timeout(30):
            while value not in self.values:
                await asyncio.sleep(0.05)

    @property
    def coordinator(self):
        return self.app.consumer._thread._consumer._coordinator


@pytest.fixture
async def reader(kafka, prefix):
    connection = Connection(kafka.address, prefix)
    await provision(connection, Settings(partitions=1))
    reader = Reader(connection)
    await reader.app.start()
    yield reader
    with contextlib.suppress(TimeoutError):
        await asyncio.wait_for(reader.app.stop(), 20)


def test_faust_is_the_version_that_the_corrections_were_written_for():
    assert faust.__version__ == "0.15.3"


async def test_records_that_faust_drops_are_read_again(reader):
    """Correction 1. Faust empties its queues in just this way when it resumes after a rebalance."""
    deliver, dropped = reader.app.consumer.callback, []

    async def deliver_and_clear(batch):
        await deliver(batch)
        if not dropped:
            dropped.append(batch)
            reader.app.flow_control.clear()

    reader.app.consumer.callback = deliver_and_clear
    await reader.send(b"0", b"1", b"2")
    await reader.wait_for(2)
    assert dropped
    assert reader.values == [0, 1, 2]


async def test_a_commit_counts_only_in_its_own_generation(reader):
    """Correction 2."""
    consumer, first = reader.app.consumer, reader.app.consumer_generation_id
    assert await consumer.commit_in(first, {reader.tp: 5})
    consumer._thread.thread_loop.call_soon_threadsafe(reader.coordinator.request_rejoin)
    async with asyncio.timeout(60):
        while reader.app.consumer_generation_id == first or reader.app.rebalancing:
            await asyncio.sleep(0.05)
    assert not await consumer.commit_in(first, {reader.tp: 9})
    assert await consumer.committed(reader.tp) == 5


async def test_a_loading_coordinator_is_asked_again(reader):
    """Correction 3. A broker that has just restarted gives this answer."""
    assert await reader.app.consumer.commit_in(reader.app.consumer_generation_id, {reader.tp: 5})
    send = reader.coordinator._send_req
    answers = [SimpleNamespace(topics=[], error_code=errors.GroupLoadInProgressError.errno)]

    async def load_first(request):
        loading = isinstance(request, OffsetFetchRequest) and answers
        return answers.pop() if loading else await send(request)

    reader.coordinator._send_req = load_first
    assert await reader.app.consumer.committed(reader.tp) == 5
    assert not answers


async def test_a_trickle_of_records_is_fetched_in_batches(reader):
    """Correction 9. A slow machine only makes the bound easier to keep."""
    started = time.monotonic()
    await reader.send(*(b"%d" % number for number in range(300)))
    await reader.wait_for(299)
    assert reader.values == list(range(300))
    assert reader.batches <= (time.monotonic() - started) / PACE_SECONDS + 2


async def test_an_error_in_an_agent_ends_the_app(reader):
    """Correction 7."""
    await reader.send(b"not a number")
    with pytest.raises(ValueError, match="invalid literal"):
        await asyncio.wait_for(reader.app.wait_for_crash(), 30)
