"""One run of a document, put together from records that may repeat or come out of order."""

from array import array
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ...schemas import limits
from ...schemas.events import Kind
from ...schemas.records import DOCUMENT_TOO_LONG, RecordError, Sentences


@dataclass(kw_only=True)
class Head:
    """All that is kept of a run besides its text. Offsets are those of the input partition."""

    doc_id: str
    sent_run: str | None
    run: str
    """`sent_run`, or a name made from the first record where the client gave none."""
    first_offset: int
    latest_offset: int
    closing_offset: int | None = None
    end: int | None = None
    metadata: dict[str, Any] | None = None
    model: str = ""
    scored: int = 0
    announced: int = 0
    """`model` has read `scored` sentences, and this many of its division points have been sent."""


@dataclass(slots=True)
class Piece:
    """Consecutive sentences."""

    seq: int
    sentences: list[str] = field(default_factory=list)
    kinds: list[Kind] = field(default_factory=list)

    @property
    def stop(self) -> int:
        return self.seq + len(self.sentences)


class Saved(NamedTuple):
    """Where a piece lies in the journal."""

    seq: int
    stop: int
    key: bytes


class Document:
    """Holds a hash of each sentence, and its text only until the journal has taken it."""

    def __init__(self, partition: int, head: Head, load: Callable[[bytes], Piece]) -> None:
        self.partition = partition
        self.head = head
        self.unsaved: list[Piece] = []
        self.saved: list[Saved] = []
        self.touched = 0.0
        """The ledger's clock at the latest record."""
        self.timestamp = 0.0
        """The latest record's own time, or 0 after a recovery."""
        self.characters = 0
        self._load = load
        self._hashes = array("q")
        self._waiting: dict[int, int] = {}
        self._extent = 0

    @property
    def ready(self) -> int:
        """How many sentences there are before the first gap."""
        return len(self._hashes)

    @property
    def complete(self) -> bool:
        return self.ready == self.head.end

    @property
    def closed(self) -> bool:
        return self.head.closing_offset is not None

    def add(self, record: Sentences) -> None:
        """Take what is new in a record, or raise `RecordError` and take none of it."""
        head, stop = self.head, record.seq + len(record.sentences)
        if head.end is not None and stop > head.end:
            raise RecordError(f"the record goes past the document's end at seq {head.end}")
        if record.last and stop < max(self._extent, head.end or 0):
            raise RecordError("last is set, but the document goes on after this record")
        new = self._unknown(record.seq, record.sentences)
        characters = sum(len(sentence) for _, sentence in new)
        if self.characters + characters > limits.MAX_DOCUMENT_CHARACTERS:
            raise RecordError(DOCUMENT_TOO_LONG)
        if record.seq > self.ready and len(self._waiting) + len(new) > limits.MAX_WAITING_SENTENCES:
            raise RecordError(
                f"more than {limits.MAX_WAITING_SENTENCES:,} sentences wait for seq {self.ready}"
            )

        self._learn(new)
        piece = self.unsaved[-1] if self.unsaved else None
        for seq, sentence in new:
            if piece is None or piece.stop != seq:
                self.unsaved.append(piece := Piece(seq))
            piece.sentences.append(sentence)
            piece.kinds.append(record.kinds[seq - record.seq] if record.kinds else "prose")
        if record.last:
            head.end = stop
        if record.metadata is not None and (new or record.last or head.metadata is None):
            head.metadata = record.metadata

    def recover(self, key: bytes, piece: Piece) -> None:
        """Take back a piece from the journal. Pieces may overlap and come in any order."""
        self._learn(self._unknown(piece.seq, piece.sentences))
        self.saved.append(Saved(piece.seq, piece.stop, key))

    def read(self, start: int, stop: int) -> Piece:
        """Sentences from `start` up to `stop`, which is at most `ready`."""
        text = Piece(start)
        for piece in self._pieces(start, stop):
            wanted = slice(text.stop - piece.seq, stop - piece.seq)
            text.sentences += piece.sentences[wanted]
            text.kinds += piece.kinds[wanted]
        if text.stop != stop:
            raise LookupError(f"the journal lacks sentence {text.stop}")
        return text

    def _pieces(self, start: int, stop: int) -> Iterator[Piece]:
        if self.unsaved and self.unsaved[-1].seq <= start and stop <= self.unsaved[-1].stop:
            yield self.unsaved[-1]
            return
        known: list[Piece | Saved] = [*self.saved, *self.unsaved]
        wanted = [piece for piece in known if piece.seq < stop and start < piece.stop]
        for piece in sorted(wanted, key=lambda piece: piece.seq):
            if piece.seq <= start < piece.stop:
                yield self._load(piece.key) if isinstance(piece, Saved) else piece
                start = piece.stop

    def _unknown(self, first: int, sentences: list[str]) -> list[tuple[int, str]]:
        new, ready = [], self.ready
        for seq, sentence in enumerate(sentences, first):
            known = self._hashes[seq] if seq < ready else self._waiting.get(seq)
            if known is None:
                new.append((seq, sentence))
            elif known != hash(sentence):
                raise RecordError(f"seq {seq} was already sent with other text")
        return new

    def _learn(self, new: list[tuple[int, str]]) -> None:
        hashes, waiting = self._hashes, self._waiting
        for seq, sentence in new:
            waiting[seq] = hash(sentence)
            self.characters += len(sentence)
        while len(hashes) in waiting:
            hashes.append(waiting.pop(len(hashes)))
        if not waiting:
            waiting.clear()  # An emptied dictionary otherwise keeps its largest table.
        if new:
            self._extent = max(self._extent, new[-1][0] + 1)
