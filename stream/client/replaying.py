"""The work of `textseam replay`: a corpus as interleaved streams, and the scores of its events."""

import asyncio
import time
from collections import deque
from collections.abc import AsyncIterator, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from rich import progress

from ...operators.measures import Tally, tally
from ...schemas.errors import TextseamError
from ...schemas.events import DeadLetter, Division, Event, Kind
from .. import pan
from ..connection import Connection
from ..readers import Document
from ..writers.terminal import Terminal
from .event_loop import alongside, noting_outages
from .submissions import Client, Submission

if TYPE_CHECKING:
    from ...operators.model import Model

AWAITED_DOCUMENTS = 64
"""How many closed documents may be ahead of their reports."""


@dataclass(eq=False)
class _Stream:
    labelled: pan.PanDocument
    document: Document
    size: int
    sent: int = 0
    divisions: list[int] = field(default_factory=list)


class Replay:
    """Keeps `interleave` documents open, and takes `batch` sentences from each in turn.

    A document that cannot be read or is not judged whole is a failure, and is left out of
    `tallies`: counting it as one with no detections would flatter the false-alarm rate.
    """

    def __init__(
        self,
        corpus: Path,
        terminal: Terminal,
        interleave: int,
        batch: int,
        rate: float | None,
        pan_out: Path | None,
    ) -> None:
        self._sizes = {path: _size(path) for path in pan.list_corpus(corpus)}
        self._terminal = terminal
        self._interleave = interleave
        # A slow stream would otherwise come in bursts.
        self._batch = int(min(batch, max(1, rate / 10))) if rate else batch
        self._rate = rate
        self._pan_out = pan_out
        self.tallies: dict[str, Tally] = {}
        self.models: set[str] = set()
        self.sentences = 0
        self.bar = progress.Progress(
            progress.BarColumn(),
            progress.TaskProgressColumn(),
            f"{{task.fields[reports]:,}} of {len(self._sizes):,} reports",
            progress.TimeElapsedColumn(),
            progress.TimeRemainingColumn(),
            console=terminal.errors,
            transient=True,
            disable=not terminal.errors.is_terminal,
            refresh_per_second=4,
        )
        # Sending a document is half of its share of the bar, and its report the other half.
        self._task = self.bar.add_task("", total=2 * sum(self._sizes.values()), reports=0)

    async def in_process(self, model: "Model", false_alarm_rate: float) -> None:
        from ..runner import Run

        runs: dict[_Stream, Run] = {}
        async for stream, sentences, kinds, last in self._turns():
            if stream not in runs:
                runs[stream] = Run(model, stream.document.doc_id, "replay", false_alarm_rate)
            events: list[Event] = [*runs[stream].feed(sentences, kinds)]
            if last:
                divisions, report, _ = runs.pop(stream).close()
                events += [*divisions, report]
            for event in events:
                self._take(stream, event)

    async def through(self, connection: Connection, timeout: float) -> None:
        room = asyncio.Semaphore(self._interleave + AWAITED_DOCUMENTS)
        submissions: dict[_Stream, Submission] = {}

        async def follow(stream: _Stream, submission: Submission) -> None:
            async for event in submission.events():
                self._take(stream, event)
            room.release()

        async with (
            Client(connection, timeout=timeout) as client,
            alongside(noting_outages(connection, self._terminal)),
            asyncio.TaskGroup() as followers,
        ):
            async for stream, sentences, kinds, last in self._turns():
                if stream not in submissions:
                    await room.acquire()
                    submissions[stream] = client.open(stream.document.doc_id)
                    followers.create_task(follow(stream, submissions[stream]))
                await submissions[stream].send(sentences, kinds, last=last)
                if last:
                    del submissions[stream]

    async def _turns(self) -> AsyncIterator[tuple[_Stream, list[str], list[Kind], bool]]:
        waiting = self._streams()
        streams: deque[_Stream] = deque()
        due = time.monotonic()
        while True:
            if len(streams) < self._interleave and (opened := next(waiting, None)):
                streams.appendleft(opened)
            if not streams:
                return
            stream = streams.popleft()
            document, part = stream.document, slice(stream.sent, stream.sent + self._batch)
            sentences = document.sentences[part]
            stream.sent += len(sentences)
            last = stream.sent == len(document.sentences)
            if not last:
                streams.append(stream)
            if self._rate:
                # After a stall, at most a second's worth is made up.
                due = max(due, time.monotonic() - 1) + len(sentences) / self._rate
            await asyncio.sleep(due - time.monotonic())
            yield stream, sentences, document.kinds[part], last
            self.sentences += len(sentences)
            share = len(sentences) / max(len(document.sentences), 1)
            self.bar.advance(self._task, share * stream.size)

    def _streams(self) -> Iterator[_Stream]:
        for path, size in self._sizes.items():
            try:
                labelled = pan.read_document(path)
                yield _Stream(labelled, Document.from_text(str(path), labelled.text), size)
            except TextseamError as error:
                self._terminal.failure(path.stem, str(error))

    def _take(self, stream: _Stream, event: Event) -> None:
        labelled = stream.labelled
        if isinstance(event, Division):
            stream.divisions.append(event.offset)
        elif isinstance(event, DeadLetter):
            self._terminal.failure(labelled.name, f"the service refused it: {event.reason}")
        elif not event.complete:
            self._terminal.failure(labelled.name, "the service closed it before its end came")
        else:
            spans = [(section.start, section.end) for section in event.sections]
            divisions = sorted(stream.divisions)
            self.tallies[labelled.name] = tally(labelled.text, labelled.cases, spans, divisions)
            self.models.add(event.model)
            if self._pan_out:
                pan.write_detections(self._pan_out, labelled.name, spans, divisions)
            self.bar.update(self._task, advance=stream.size, reports=len(self.tallies))


def _size(path: Path) -> int:
    return path.stat().st_size if path.is_file() else 0
