"""The work of `textseam publish`: send each input, and follow its events if asked to."""

import asyncio
from collections.abc import Iterator
from dataclasses import dataclass, field

from ...schemas.errors import TextseamError
from ...schemas.events import DeadLetter, Report
from ...schemas.records import RecordError
from ..connection import Connection
from ..readers import Document, Failure
from ..writers.json_lines import print_json
from ..writers.terminal import Terminal
from ..writers.wording import counted
from .arrivals import Piece
from .event_loop import alongside, from_thread, noting_outages
from .submissions import Client, Submission

AWAITED_DOCUMENTS = 64
"""With `--wait`, how many documents may be ahead of their reports, and so held in memory."""
HINT_SECONDS = 20


@dataclass
class Publication:
    """One use of the command. Failures are shown and counted by `terminal`."""

    connection: Connection
    terminal: Terminal
    doc_id: str | None
    wait: bool
    as_json: bool
    timeout: float
    _heard: bool = field(default=False, init=False)
    _hint: asyncio.TimerHandle | None = field(default=None, init=False)

    async def publish(self, inputs: Iterator[Document | Piece | Failure]) -> None:
        room = asyncio.Semaphore(AWAITED_DOCUMENTS)
        documents = sentences = sent = 0
        async with (
            Client(self.connection, timeout=self.timeout, listen=self.wait) as client,
            alongside(noting_outages(self.connection, self.terminal)),
            asyncio.TaskGroup() as followers,
        ):
            submission: Submission | None = None
            follower: asyncio.Task[None] | None = None
            async for item in from_thread(inputs):
                document = item if isinstance(item, Document) else None
                doc_id = self.doc_id or ("-" if isinstance(item, Piece) else item.doc_id)
                last = not isinstance(item, Piece) or item.last
                try:
                    if isinstance(item, Failure):
                        raise RecordError(item.reason)
                    if submission is None:
                        submission, sent = client.open(doc_id), 0
                        if self.wait:
                            await room.acquire()
                            follower = followers.create_task(self._follow(submission, document))
                            follower.add_done_callback(lambda _: room.release())
                    await submission.send(item.sentences, item.kinds, last=last)
                except RecordError as error:
                    # Closing would have part of a document judged as if it were the whole.
                    self.terminal.failure(doc_id, str(error))
                    if submission and follower:
                        follower.cancel()
                    submission = None
                    if last:
                        continue
                    break
                sent += len(item.sentences)
                if last:
                    submission, documents, sentences = None, documents + 1, sentences + sent
                    self._expect_events()
        if documents and not self.wait:
            what = f"{counted(documents, 'document')} ({counted(sentences, 'sentence')})"
            self.terminal.note(f"Published {what} to {self.connection.topics.sentences}")

    async def _follow(self, submission: Submission, document: Document | None) -> None:
        async for event in submission.events():
            self._heard = True
            if self.as_json:
                print_json(event)
            else:
                self.terminal.show(event, document)
            if isinstance(event, DeadLetter):
                self.terminal.failure(submission.doc_id, f"the service refused it: {event.reason}")
            elif isinstance(event, Report) and not event.complete:
                raise TextseamError(f"the service closed {submission.doc_id!r} before its end came")

    def _expect_events(self) -> None:
        def hint() -> None:
            if not self._heard:
                prefix = self.connection.prefix
                self.terminal.note(f"Still waiting. Is a worker running with the prefix {prefix}?")

        if self.wait and self._hint is None:
            self._hint = asyncio.get_running_loop().call_later(HINT_SECONDS, hint)
