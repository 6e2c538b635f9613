"""One partition number of the service's topics, while this worker owns it."""

import asyncio
import contextlib
import secrets
import time
from collections.abc import Callable, Iterator

import orjson
from aiokafka import ConsumerRecord
from faust.types import TP

from ...schemas.errors import TextseamError
from ...schemas.records import RecordError, Sentences, WholeText, decode_key, decode_record
from ..readers import split_text
from .announcer import Announcer
from .corrections import Batch
from .document import Document
from .journal import VERSION, Journal
from .outbox import Outgoing
from .settings import ServiceTopics
from .store import Store

EXPIRY = ("textseam-control", b"expire")
"""The header of a record that a worker puts in the input to close an idle run."""

BREATH_SECONDS = 0.005


class Partition:
    """Applies the records of the three topics to a ledger, and knows how far it has got in each."""

    def __init__(
        self, number: int, topics: ServiceTopics, store: Store, announcer: Announcer
    ) -> None:
        self.number = number
        self.input, self.closed, self.state = (TP(topic, number) for topic in topics.consumed)
        self.journal = Journal(number, store)
        self.ledger = self.journal.ledger
        self.positions = {self.state: 0}
        self.recovered = False
        self.owned = True
        self._announcer = announcer
        self._beacon = b"beacon-" + secrets.token_hex(8).encode()
        self._beacon_read = asyncio.Event()

    async def take_input(self, batch: Batch, wake: Callable[[Document], None]) -> int:
        """Hand `wake` each document that a record changes, and count the records."""
        count, breath = 0, Breath()
        for record in self._unread(batch):
            doc_id = content = None
            try:
                doc_id = decode_key(record.key)
                if record.headers and EXPIRY in record.headers:
                    first, latest = _offsets(record.value, "first_offset", "latest_offset")
                    document = self.ledger.expire(first, latest, record.offset)
                else:
                    count += 1
                    content = decode_record(record.value)
                    if isinstance(content, WholeText):
                        content = await asyncio.to_thread(_split, content)
                        if not self.owned:
                            break
                    document = self.ledger.accept(doc_id, content, record.offset, record.timestamp)
                if document is not None:
                    wake(document)
            except RecordError as error:
                run = content.run if content else error.run
                self._announcer.dead_letter(doc_id, run, str(error), self.number, record.offset)
            self.positions[self.input] = record.offset + 1
            if breath.due():
                await breath.take()
        return count

    def take_closed(self, batch: Batch) -> Iterator[Document]:
        """The documents that a batch names. A notice from before a recovery may name none."""
        for record in self._unread(batch):
            with contextlib.suppress(RecordError, KeyError):
                yield self.ledger.documents[_offsets(record.value, "first_offset")[0]]

    def take_state(self, batch: Batch) -> None:
        entries = [(record.key, record.value) for record in self._unread(batch)]
        self.journal.read(entries)
        if (self._beacon, None) in entries:
            self._beacon_read.set()

    async def recover(self, position: int) -> None:
        """Fill the ledger, once the journal has been read as far as a `beacon`."""
        await self._beacon_read.wait()
        breath = Breath()
        for _ in self.journal.recover(position):
            if breath.due():
                await breath.take()

    def notice(self, document: Document) -> Outgoing:
        """The record that hands a document to the second agent."""
        return self._about(self.closed, document, None)

    def expiry(self, document: Document) -> Outgoing:
        return self._about(self.input, document, [EXPIRY])

    def entry(self, key: bytes, value: bytes | None) -> Outgoing:
        return Outgoing(self.state.topic, key, value, self.number)

    def beacon(self) -> Outgoing:
        """A deletion of nothing, under a key that only this owner uses."""
        return self.entry(self._beacon, None)

    def _about(
        self, tp: TP, document: Document, headers: list[tuple[str, bytes]] | None
    ) -> Outgoing:
        head = document.head
        offsets = {"first_offset": head.first_offset, "latest_offset": head.latest_offset}
        value = orjson.dumps({"version": VERSION, **offsets})
        return Outgoing(tp.topic, head.doc_id.encode(), value, self.number, headers)

    def _unread(self, batch: Batch) -> Iterator[ConsumerRecord]:
        position = self.positions.get(batch.tp)
        if position is None or batch.start > position:
            return
        if batch.end < batch.start:
            raise TextseamError(
                f"partition {self.number} of {batch.tp.topic} ends before offset {batch.start}, "
                "which was read earlier: the broker has lost records, so reset the group's offsets"
            )
        for record in batch.records:
            if not self.owned:
                return
            if record.offset >= position:
                yield record
        self.positions[batch.tp] = max(position, batch.end)


class Breath:
    """Lets the event loop run every few milliseconds during a long loop."""

    def __init__(self) -> None:
        self._next = time.monotonic() + BREATH_SECONDS

    def due(self) -> bool:
        return time.monotonic() > self._next

    async def take(self) -> None:
        await asyncio.sleep(0)
        self._next = time.monotonic() + BREATH_SECONDS


def _split(whole: WholeText) -> Sentences:
    sentences, kinds = split_text(whole.text)
    return Sentences(
        seq=0, sentences=sentences, kinds=kinds, last=True, run=whole.run, metadata=whole.metadata
    )


def _offsets(value: bytes | None, *names: str) -> list[int]:
    try:
        fields = orjson.loads(value or b"")
        if fields["version"] == VERSION:
            return [int(fields[name]) for name in names]
    except (ValueError, TypeError, KeyError):
        pass
    raise RecordError(f"the header {EXPIRY[0]} is for the service's own records")
