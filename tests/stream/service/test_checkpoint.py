"""Owners of one partition die, or are replaced and write on, at every step of a checkpoint."""

import asyncio
import contextlib
from types import SimpleNamespace

import orjson
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from textseam.schemas import limits
from textseam.schemas.errors import TextseamError
from textseam.schemas.records import Sentences, encode_record
from textseam.stream.service.checkpoint import checkpoint
from textseam.stream.service.corrections import Batch
from textseam.stream.service.journal import Journal
from textseam.stream.service.partition import Partition
from textseam.stream.service.settings import ServiceTopics
from textseam.stream.service.store import Store


class Killed(Exception):
    pass


class Broker:
    def __init__(self, records):
        self.input = [record(at, key, value) for at, (key, value) in enumerate(records)]
        self.state, self.committed, self.owner, self.events = [], 0, None, set()


def record(offset, key, value):
    return SimpleNamespace(offset=offset, key=key, value=value, headers=(), timestamp=0)


class Owner:
    """A partition, with the outbox, announcer and commit of a broker that is held in lists."""

    def __init__(self, broker):
        self.broker, self.steps_left, broker.owner = broker, None, self
        self.store = Store()
        self.partition = Partition(0, ServiceTopics(), self.store, self)

    async def recover(self):
        self.send(self.partition.beacon())
        self.follow()
        await self.partition.recover(self.broker.committed)
        self.partition.positions[self.partition.input] = self.broker.committed
        return self

    def follow(self):
        state = self.broker.state
        self.partition.take_state(Batch(self.partition.state, 0, len(state), state))

    async def read(self, count):
        start = self.partition.positions[self.partition.input]
        records = self.broker.input[start : start + count]
        batch = Batch(self.partition.input, start, start + len(records), records)
        await self.partition.take_input(batch, lambda document: None)

    def report(self):
        for document in list(self.partition.ledger.documents.values()):
            if document.closed:
                text = "".join(document.read(0, document.ready).sentences)
                self.broker.events.add((document.head.doc_id, document.head.run, text))
                self.partition.ledger.release(document)

    async def checkpoint(self, steps=None):
        self.steps_left = steps
        self.follow()
        await checkpoint([self.partition], self, self.commit)

    def dead_letter(self, *fields):
        self.broker.events.add(fields)

    def send(self, outgoing):
        self._step()
        self.broker.state.append(record(len(self.broker.state), outgoing.key, outgoing.value))

    async def flush(self):
        self._step()

    async def commit(self, offsets):
        self._step()
        if self.broker.owner is self:
            self.broker.committed = offsets[self.partition.input]
        return self.broker.owner is self

    def _step(self):
        if self.steps_left is not None:
            self.steps_left -= 1
            if self.steps_left < 0:
                raise Killed


async def finish(owner):
    await owner.read(len(owner.broker.input))
    owner.report()
    await owner.checkpoint()
    await owner.checkpoint()
    return owner.partition.ledger


RECORDS = st.lists(
    st.builds(
        lambda key, seq, size, last, run: (
            key,
            encode_record(
                Sentences(seq=seq, sentences=list("pqrstu"[seq : seq + size]), last=last, run=run)
            ),
        ),
        *(st.sampled_from([b"a", b"b"]), st.integers(0, 2), st.integers(0, 3), st.booleans()),
        st.sampled_from([None, None, "r"]),
    ),
    min_size=10,
    max_size=30,
)
ACTIONS = st.lists(
    st.tuples(
        st.sampled_from(["read", "read", "report", "checkpoint", "checkpoint", "kill", "replace"]),
        st.sampled_from([-1, -1, -1, 0]),
        st.integers(0, 6),
    ),
    min_size=15,
    max_size=50,
)


@settings(max_examples=150)
@given(RECORDS, ACTIONS)
def test_faults_change_no_event_and_leave_no_closed_text(records, actions):
    async def compare():
        calm, broker = Broker(records), Broker(records)
        reference = await Owner(calm).recover()
        expected = await finish(reference)
        owners = [await Owner(broker).recover()]
        stores = [reference.store, owners[0].store]
        for action, which, number in actions:
            owner = owners[which]
            if action == "read":
                await owner.read(number)
            elif action == "report":
                owner.report()
            elif action == "checkpoint":
                await owner.checkpoint()
            else:
                if action == "kill":
                    with contextlib.suppress(Killed):
                        await owner.checkpoint(steps=number)
                    owners.remove(owner)
                owners.append(await Owner(broker).recover())
                stores.append(owners[-1].store)
        ledger = await finish(owners[-1])

        assert broker.events == calm.events
        assert list(ledger.markers) == list(expected.markers)
        assert {at: (d.head, d.read(0, d.ready)) for at, d in ledger.documents.items()} == {
            at: (d.head, d.read(0, d.ready)) for at, d in expected.documents.items()
        }
        compacted = {entry.key: entry.value for entry in broker.state}
        live = [orjson.loads(value) for value in compacted.values() if value]
        with_text = {entry["head"]["first_offset"] for entry in live if "text" in entry}
        assert with_text == expected.documents.keys()
        for store in stores:
            store.close()

    asyncio.run(compare())


def test_state_in_an_unknown_format_is_refused_and_left_alone():
    store = Store()
    journal = Journal(0, store)
    journal.read([(b"key", b'{"version": 2}')])
    with pytest.raises(TextseamError, match="not in format 1"):
        list(journal.recover(0))
    store.close()


def test_no_entry_outgrows_the_brokers_limit():
    store = Store()
    journal = Journal(0, store)
    metadata = {"note": "x" * (limits.MAX_METADATA_BYTES - 20)}
    for seq in range(0, 30, 3):
        longest = ["\x01" * limits.MAX_SENTENCE_CHARACTERS] * 3
        part = Sentences(seq=seq, sentences=longest, metadata=metadata)
        document = journal.ledger.accept("\x01" * limits.MAX_ID_BYTES, part, seq, 0)
    assert max(len(value) for _, value in journal.cut(30).entries) < 1_000_000
    assert document.read(0, 30).sentences == longest * 10
    store.close()
