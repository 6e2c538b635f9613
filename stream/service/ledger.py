"""The runs of one partition, as a function of its input log and nothing else."""

import hashlib
from collections import OrderedDict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from ...schemas.records import RecordError, Sentences
from .document import Document, Head, Piece

REMEMBERED_RUNS = 10_000
"""Closed runs that a partition remembers. A count, unlike an age, is the same in every replay."""


@dataclass(slots=True)
class Marker:
    """What is left of a closed run: a digest of its id and name, and where it began and ended."""

    digest: str
    first_offset: int
    closing_offset: int
    keys: list[bytes] = field(default_factory=list)


def _digest(doc_id: str, sent_run: str | None) -> str:
    return hashlib.blake2b(ascii((doc_id, sent_run)).encode(), digest_size=12).hexdigest()


class Ledger:
    """Decides which run each record belongs to, and when a run closes.

    Even a timeout reaches it as a record in the log, so a replay makes the same decisions. It notes
    what has `changed`, been `reported` or been `forgotten`, for the journal to collect.
    """

    def __init__(self, partition: int, load: Callable[[bytes], Piece]) -> None:
        self.partition = partition
        self.documents: dict[int, Document] = {}
        """Runs that have no report yet, by their first offset."""
        self.open: dict[tuple[str, str | None], Document] = {}
        self.markers: OrderedDict[int, Marker] = OrderedDict()
        self.changed: set[Document] = set()
        self.reported: list[Document] = []
        self.forgotten: list[Marker] = []
        self._load = load
        self._newest: dict[str, Marker] = {}
        self._clock = 0.0

    def accept(self, doc_id: str, record: Sentences, offset: int, timestamp: int) -> Document:
        """Add a record to its run, or raise `RecordError` and change nothing."""
        document = self.open.get((doc_id, record.run))
        if document is not None:
            document.add(record)
        else:
            starts_again = record.run is None and record.seq == 0
            if not starts_again and _digest(doc_id, record.run) in self._newest:
                raise RecordError("the record's run has already closed")
            head = Head(
                doc_id=doc_id,
                sent_run=record.run,
                run=record.run or f"{timestamp}-{self.partition}-{offset}",
                first_offset=offset,
                latest_offset=offset,
            )
            document = Document(self.partition, head, self._load)
            document.add(record)
            self.documents[offset] = self.open[doc_id, record.run] = document
        document.head.latest_offset = offset
        document.touched, document.timestamp = self._clock, timestamp / 1000
        self.changed.add(document)
        if document.complete:
            self._close(document, offset)
        return document

    def idle(self, elapsed: float, timeout: float) -> Iterator[Document]:
        """Let time pass, and name each open run once for every `timeout` that it goes unfed."""
        self._clock += elapsed
        for document in self.open.values():
            if self._clock - document.touched > timeout + elapsed:
                document.touched = self._clock
                yield document

    def expire(self, first_offset: int, latest_offset: int, offset: int) -> Document | None:
        """Close a run that `idle` named, unless a record of it reached the log in the meantime."""
        document = self.documents.get(first_offset)
        if document is None or document.closed or document.head.latest_offset != latest_offset:
            return None
        document.timestamp = 0.0
        self._close(document, offset)
        return document

    def release(self, document: Document) -> None:
        """Let go of a run whose report has been sent."""
        del self.documents[document.head.first_offset]
        self.changed.discard(document)
        self.reported.append(document)
        document.unsaved = []

    def recover(self, documents: list[Document], markers: list[Marker]) -> None:
        """Start from the runs and the markers that the journal holds."""
        for document in documents:
            self.documents[document.head.first_offset] = document
            if not document.closed:
                self.open[document.head.doc_id, document.head.sent_run] = document
        unreported = [marker_of(document.head) for document in documents if document.closed]
        for marker in sorted(markers + unreported, key=lambda marker: marker.closing_offset):
            self._remember(marker)

    def _close(self, document: Document, offset: int) -> None:
        head = document.head
        head.closing_offset = offset
        del self.open[head.doc_id, head.sent_run]
        self.changed.add(document)
        self._remember(marker_of(head))

    def _remember(self, marker: Marker) -> None:
        self.markers[marker.first_offset] = self._newest[marker.digest] = marker
        if len(self.markers) > REMEMBERED_RUNS:
            _, oldest = self.markers.popitem(last=False)
            if self._newest[oldest.digest] is oldest:
                del self._newest[oldest.digest]
            self.forgotten.append(oldest)


def marker_of(head: Head) -> Marker:
    assert head.closing_offset is not None
    return Marker(_digest(head.doc_id, head.sent_run), head.first_offset, head.closing_offset)
