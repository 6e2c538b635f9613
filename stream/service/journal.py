"""A partition's ledger as entries of the compacted state topic.

An entry is written once, under a key that no other writer uses, and says what was true at a
position in the input. Two things follow. A reader that leaves out the entries past the committed
position has exactly the committed state. And a worker that writes on after losing its partition
can add only true, redundant entries, which the owner deletes when it sees them.
"""

import itertools
import secrets
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import orjson

from ...schemas.errors import TextseamError
from ...schemas.records import pack
from .document import Document, Head, Piece, Saved
from .ledger import Ledger, Marker, marker_of
from .store import Store

VERSION = 1
SENTENCES_PER_ENTRY = 256


class Cut(NamedTuple):
    """Entries to write before a position is committed, and keys to delete once it has been."""

    entries: list[tuple[bytes, bytes]]
    garbage: set[bytes]


class Journal:
    """Turns the changes in a ledger into entries, and entries back into a ledger."""

    def __init__(self, partition: int, store: Store) -> None:
        self.ledger = Ledger(partition, self._load)
        self._store = store
        self._writer = secrets.token_hex(8).encode()
        self._serials = itertools.count()
        self._keys: set[bytes] = set()
        self._garbage: set[bytes] = set()
        self._recovered = False

    def read(self, entries: Iterable[tuple[bytes, bytes | None]]) -> None:
        """Take the next records of the state topic: all of them until `recover`, then strays."""
        latest = dict(entries)
        live = {key: value for key, value in latest.items() if value is not None}
        if self._recovered:
            self._garbage |= live.keys() - self._keys
        else:
            deleted = (latest.keys() - live.keys()) & self._keys
            self._store.delete(deleted)
            self._store.put(live.items())
            self._keys -= deleted
            self._keys |= live.keys()

    def recover(self, position: int) -> Iterator[None]:
        """Fill the ledger as it was at a committed position. It yields between entries."""
        self._recovered = True
        documents: dict[int, Document] = {}
        written_at: dict[int, int] = {}
        markers: dict[int, Marker] = {}
        unused, textless = [], []
        for key in list(self._keys):
            entry = self._entry(key)
            if entry["position"] > position:
                unused.append(key)
            elif "marker" in entry:
                marker = Marker(*entry["marker"])
                markers.setdefault(marker.first_offset, marker).keys.append(key)
                textless.append(key)
            else:
                head = Head(**entry["head"])
                first = head.first_offset
                if first not in documents:
                    documents[first] = Document(self.ledger.partition, head, self._load)
                if entry["position"] >= written_at.get(first, 0):
                    documents[first].head, written_at[first] = head, entry["position"]
                documents[first].recover(key, _piece(entry))
            yield
        for first in documents.keys() & markers.keys():
            unused += [saved.key for saved in documents.pop(first).saved]
        self._store.delete(textless)
        self._discard(unused)
        self.ledger.recover(list(documents.values()), list(markers.values()))

    def cut(self, position: int) -> Cut:
        """What has changed since the last cut. The caller must write all of its entries."""
        ledger = self.ledger
        entries = [entry for changed in ledger.changed for entry in self._save(changed, position)]
        self._store.put(entries)
        unused = []
        for document in ledger.reported:
            marker = ledger.markers.get(document.head.first_offset)
            if marker is None:
                ledger.forgotten.append(marker := marker_of(document.head))
            fields = (marker.digest, marker.first_offset, marker.closing_offset)
            key, value = self._new_entry(position, marker=fields)
            entries.append((key, value))
            marker.keys.append(key)
            unused += [saved.key for saved in document.saved]
        self._discard(unused + [key for marker in ledger.forgotten for key in marker.keys])
        ledger.changed, ledger.reported, ledger.forgotten = set(), [], []
        return Cut(entries, set(self._garbage))

    def deleted(self, keys: set[bytes]) -> None:
        """Note that a cut's garbage has been deleted from the topic."""
        self._garbage -= keys

    def close(self) -> None:
        """Drop the local copy, when the partition has gone to another worker."""
        self._store.delete(self._keys)

    def _save(self, document: Document, position: int) -> Iterator[tuple[bytes, bytes]]:
        for piece in document.unsaved or [Piece(0)]:
            for part in pack(
                piece.sentences, piece.kinds, seq=piece.seq, per_record=SENTENCES_PER_ENTRY
            ):
                text = (part.seq, part.sentences, part.kinds)
                key, value = self._new_entry(position, head=document.head, text=text)
                document.saved.append(Saved(part.seq, part.seq + len(part.sentences), key))
                yield key, value
        document.unsaved = []

    def _new_entry(self, position: int, **fields: object) -> tuple[bytes, bytes]:
        key = b"%s-%d" % (self._writer, next(self._serials))
        self._keys.add(key)
        return key, orjson.dumps({"version": VERSION, "position": position, **fields})

    def _discard(self, keys: list[bytes]) -> None:
        self._store.delete(keys)
        self._keys.difference_update(keys)
        self._garbage.update(keys)

    def _entry(self, key: bytes) -> dict[str, Any]:
        try:
            entry = orjson.loads(self._store.get(key))
        except orjson.JSONDecodeError:
            entry = None
        if not isinstance(entry, dict) or entry.get("version") != VERSION:
            raise TextseamError(
                f"partition {self.ledger.partition} of the state topic holds an entry that is not "
                f"in format {VERSION}: run the version of textseam that wrote it"
            )
        return entry

    def _load(self, key: bytes) -> Piece:
        return _piece(self._entry(key))


def _piece(entry: dict[str, Any]) -> Piece:
    seq, sentences, kinds = entry["text"]
    return Piece(seq, sentences, kinds or ["prose"] * len(sentences))
