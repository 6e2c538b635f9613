"""The live table of `textseam watch`: documents that are still open, and their division points."""

import time
from collections import OrderedDict, deque
from dataclasses import dataclass, field
from itertools import islice

from rich.console import Console, ConsoleOptions, RenderResult
from rich.table import Table
from rich.text import Text

from ...schemas.events import Division, Event, Report
from ...schemas.records import RecordError, Sentences, decode_key, decode_record
from ..writers.wording import counted, printable

MOST_DOCUMENTS = 50_000
SHOWN_POINTS = 8
FORGOTTEN_AFTER_SECONDS = 3600
"""A record that the service ignores or refuses may show a document that never gets a report."""


@dataclass
class _Row:
    sentences: int = 0
    points: deque[int] = field(default_factory=lambda: deque(maxlen=SHOWN_POINTS))
    point_count: int = 0
    seen_at: float = 0.0


class OpenDocuments:
    """Holds counts and no text. The most recently active documents are the ones shown."""

    def __init__(self) -> None:
        self._rows: OrderedDict[str, _Row] = OrderedDict()

    def take_record(self, key: bytes | None, value: bytes | None) -> None:
        try:
            doc_id, record = decode_key(key), decode_record(value)
        except RecordError:
            return
        if isinstance(record, Sentences) and not record.last:
            row = self._touch(doc_id)
            row.sentences = max(row.sentences, record.seq + len(record.sentences))
        else:
            self._rows.pop(doc_id, None)

    def take_event(self, event: Event) -> None:
        if isinstance(event, Division):
            row = self._touch(event.doc_id)
            row.points.append(event.seq + 1)
            row.point_count += 1
            row.sentences = max(row.sentences, event.seq + 1)
        elif isinstance(event, Report):
            self._rows.pop(event.doc_id, None)

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        now = time.monotonic()
        while (
            self._rows and now - next(iter(self._rows.values())).seen_at > FORGOTTEN_AFTER_SECONDS
        ):
            self._rows.popitem(last=False)
        yield Text(f"\n{counted(len(self._rows), 'open document')}. Ctrl-C stops.", "dim")
        if not self._rows:
            return
        table = Table(box=None, pad_edge=False)
        table.add_column("Document", no_wrap=True, max_width=console.width // 3)
        table.add_column("Sentences", justify="right")
        table.add_column("Idle", justify="right", no_wrap=True)
        table.add_column("Divisions before", no_wrap=True, style="yellow")
        latest = islice(reversed(self._rows.items()), max(console.height // 2 - 3, 1))
        for doc_id, row in sorted(latest, key=lambda item: item[0]):
            points = "… " * (row.point_count > SHOWN_POINTS) + " ".join(map(str, row.points))
            idle = f"{now - row.seen_at:.0f} s"
            table.add_row(Text(printable(doc_id)), f"{row.sentences:,}", idle, points)
        yield table

    def _touch(self, doc_id: str) -> _Row:
        row = self._rows.setdefault(doc_id, _Row())
        self._rows.move_to_end(doc_id)
        row.seen_at = time.monotonic()
        if len(self._rows) > MOST_DOCUMENTS:
            self._rows.popitem(last=False)
        return row
