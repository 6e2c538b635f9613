import asyncio
from contextlib import aclosing
from dataclasses import asdict

import confluent_kafka
import orjson
import pytest

from tests.stream.corpus import events, findings, invoke
from textseam.schemas.events import DeadLetter, Division, Report
from textseam.stream.api import Client, Connection, TextseamError, split_text
from textseam.stream.client import listener, publisher
from textseam.stream.embedded import EmbeddedBroker
from textseam.stream.samples import ESSAY
from textseam.stream.topics import Topics

TEXT = ESSAY.read_text("utf-8")
TOPICS = Topics()


@pytest.fixture
def idle():
    """A broker with the topics and no worker, so that a test can play the service."""
    with EmbeddedBroker(TOPICS.public) as broker:
        yield broker


def write(broker, topic, *values):
    producer = confluent_kafka.Producer({"bootstrap.servers": broker.address})
    for value in values:
        producer.produce(topic, value if isinstance(value, bytes) else orjson.dumps(value), "a")
    assert producer.flush(30) == 0


def division(seq, run="r"):
    name = {"event_id": f"{run}-{seq}", "doc_id": "a", "run": run, "model": "m"}
    return Division(**name, seq=seq, offset=seq, score=0.5)


def report(run="r"):
    name = {"event_id": run, "doc_id": "a", "run": run, "model": "m"}
    return Report(**name, verdict="clean", complete=True, sentences=0, sections=[])


async def test_two_runs_of_one_id_each_get_the_events_of_detect(worker):
    expected = findings(events(invoke("detect", ESSAY, "--json").stdout))
    async with Client(Connection(worker.broker, worker.prefix)) as client:
        whole = await client.publish("twice", TEXT)
        piecemeal = client.open("twice", {"class": "7b"})
        for sentence, kind in zip(*split_text(TEXT), strict=True):
            await piecemeal.send(sentence, kind)
        await piecemeal.close()

        assert findings([asdict(event) async for event in whole.events()]) == expected
        expected[-1]["metadata"] = {"class": "7b"}
        assert findings([asdict(event) async for event in piecemeal.events()]) == expected
        assert (await whole.report()).run == whole.run != piecemeal.run


async def test_each_event_comes_once_and_divisions_before_their_report(idle, caplog):
    divisions = [division(seq) for seq in range(5000)]
    write(idle, TOPICS.reports, b"not JSON", b"\xff", b"{}", report(), report())
    write(idle, TOPICS.divisions, *divisions, *divisions[:10])
    write(idle, TOPICS.reports, asdict(report("new")) | {"schema_version": 2}, report("end"))
    seen = []
    async with aclosing(Client(idle.address).watch(from_beginning=True)) as watched:
        while report("end") not in seen[-1:]:
            seen.append(await anext(watched))
    assert seen == [*divisions, report(), report("end")]
    assert caplog.text.count("is not an event of schema version 1") == 4


async def test_only_the_latest_events_are_remembered(idle, monkeypatch):
    monkeypatch.setattr(listener, "REMEMBERED_EVENTS", 2)
    write(idle, TOPICS.divisions, *map(division, [0, 1, 0, 2, 0]))
    async with aclosing(Client(idle.address).watch(from_beginning=True)) as watched:
        assert [(await anext(watched)).seq for _ in range(4)] == [0, 1, 2, 0]


async def test_a_dead_letter_ends_the_wait_for_its_run_alone(idle):
    async with Client(idle.address) as client:
        refused, judged = await client.publish("a", "One."), await client.publish("a", "Two.")
        place = {"topic": TOPICS.sentences, "partition": 0, "offset": 0}
        letter = DeadLetter(event_id="d", doc_id="a", run=refused.run, reason="no", **place)
        write(idle, TOPICS.dead_letters, letter)
        write(idle, TOPICS.reports, report("someone else's"), report(judged.run))
        with pytest.raises(TextseamError, match="refused 'a': no"):
            await refused.report()
        assert await judged.report() == report(judged.run)


async def test_with_no_worker_the_wait_ends_and_says_so(idle):
    async with Client(idle.address, timeout=0.1) as client:
        with pytest.raises(TextseamError, match="is a worker running"):
            await (await client.publish("a", "One.")).report()


async def test_a_missing_topic_is_named_and_not_created(idle, monkeypatch):
    monkeypatch.setattr(listener, "TOPIC_WAIT_SECONDS", 1)
    with pytest.raises(TextseamError, match=r"no topic typo\.sentences"):
        await Client(Connection(idle.address, "typo")).__aenter__()


async def test_records_that_a_lost_broker_never_took_are_an_error(idle, monkeypatch):
    monkeypatch.setattr(publisher, "DELIVERY_SECONDS", 2)
    with pytest.raises(TextseamError, match="cannot reach"):
        async with Client(idle.address) as client:
            await client.publish("a", "One.")
            idle.close()
            await client.open("b").send("Lost.", last=True)
    await asyncio.sleep(0.2)
    assert not [task for task in asyncio.all_tasks() if "Sender" in repr(task)]
