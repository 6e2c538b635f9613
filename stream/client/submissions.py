"""The asynchronous client: publishes documents to a running service and yields their events."""

import asyncio
import time
import uuid
from collections.abc import AsyncIterator, Iterable
from contextlib import AsyncExitStack
from typing import Any, Self

from ...schemas.errors import TextseamError
from ...schemas.events import DeadLetter, Division, Event, Kind, Report
from ...schemas.records import encode_key, encode_record
from ..connection import Connection
from ..readers import Document
from .listener import Listener, reading
from .publisher import Publisher, publishing
from .sequence import SentenceSequence


class Submission:
    """One run of one document. `Client.open` and `Client.publish` make it."""

    def __init__(self, client: "Client", doc_id: str, metadata: dict[str, Any] | None) -> None:
        self.doc_id = doc_id
        self.run = uuid.uuid4().hex
        self._client = client
        self._key = encode_key(doc_id)
        self._sequence = SentenceSequence(self.run, metadata)
        self._inbox: asyncio.Queue[Event | Exception] = asyncio.Queue()
        self._ending: Report | DeadLetter | None = None

    async def send(
        self,
        sentences: str | Iterable[str],
        kinds: Kind | Iterable[Kind] | None = None,
        *,
        last: bool = False,
    ) -> None:
        """Queue the next sentence or sentences, each with the white space that follows it."""
        publisher = self._client._started()
        for record in self._sequence.extend(sentences, kinds, last):
            await publisher.send(self._key, encode_record(record))
        self._client._active_at = time.monotonic()

    async def close(self) -> None:
        """End the document, and return once the broker has all of it."""
        if not self._sequence.closed:
            await self.send([], last=True)
        await self._client.flush()

    async def events(self) -> AsyncIterator[Event]:
        """The division points, and then the report or, if a record was refused, a dead letter."""
        if not self._client._listen:
            raise TextseamError("this client was made with listen=False, so it reads no events")
        while self._ending is None:
            self._client._started()
            try:
                async with asyncio.timeout(1):
                    event = await self._inbox.get()
            except TimeoutError:
                if self._sequence.closed:
                    await self._client._check_patience(self.doc_id)
                continue
            if isinstance(event, Exception):
                self._inbox.put_nowait(event)
                raise event
            if not isinstance(event, Division):
                self._ending = event
            yield event

    async def report(self) -> Report:
        """Wait for the report, passing over division points. Raises if a record was refused."""
        async for _ in self.events():
            pass
        if isinstance(self._ending, DeadLetter):
            raise TextseamError(f"the service refused {self.doc_id!r}: {self._ending.reason}")
        assert self._ending is not None
        return self._ending


class Client:
    """Use it with `async with`. Leaving the block waits until the broker has every record.

    `timeout` is how many seconds may pass, with nothing sent and no event for this client, while a
    closed document awaits its report. With `listen=False` the client only publishes.
    """

    def __init__(
        self, connection: Connection | str, *, timeout: float = 300, listen: bool = True
    ) -> None:
        self.connection = Connection(connection) if isinstance(connection, str) else connection
        self._timeout = timeout
        self._listen = listen
        self._stack = AsyncExitStack()
        self._publisher: Publisher | None = None
        self._router: asyncio.Task[None] | None = None
        self._failure: Exception | None = None
        self._waiting: dict[tuple[str | None, str | None], Submission] = {}
        self._active_at = time.monotonic()

    async def __aenter__(self) -> Self:
        async with AsyncExitStack() as stack:
            self._publisher = await stack.enter_async_context(publishing(self.connection))
            if self._listen:
                outputs = reading(self.connection, self.connection.topics.outputs)
                listener = Listener(self.connection, await stack.enter_async_context(outputs))
                self._router = asyncio.create_task(self._route(listener))
            self._stack = stack.pop_all()
        return self

    async def __aexit__(self, *exception: Any) -> None:
        self._publisher = None
        if self._router:
            self._router.cancel()
            await asyncio.wait([self._router])
        await self._stack.__aexit__(*exception)

    def open(self, doc_id: str, metadata: dict[str, Any] | None = None) -> Submission:
        """Begin a new run of a document, to be sent sentence by sentence."""
        self._started()
        if self._failure:
            raise self._failure
        submission = Submission(self, doc_id, metadata)
        if self._listen:
            self._waiting[doc_id, submission.run] = submission
        return submission

    async def publish(
        self, doc_id: str, text: str, metadata: dict[str, Any] | None = None
    ) -> Submission:
        """Split a whole text as `textseam detect` would, and send it."""
        document = await asyncio.to_thread(Document.from_text, doc_id, text)
        submission = self.open(doc_id, metadata)
        await submission.send(document.sentences, document.kinds, last=True)
        await self.flush()
        return submission

    async def flush(self) -> None:
        """Return once the broker has acknowledged everything sent so far."""
        await self._started().flush()

    async def watch(self, from_beginning: bool = False) -> AsyncIterator[Event]:
        """Every document's events, whoever published it, each once and without end."""
        outputs = self.connection.topics.outputs
        async with reading(self.connection, outputs, from_beginning) as consumer:
            async for event in Listener(self.connection, consumer):
                yield event

    def _started(self) -> Publisher:
        if self._publisher is None:
            raise TextseamError("the client is not open: use it inside `async with`")
        return self._publisher

    async def _route(self, listener: Listener) -> None:
        try:
            async for event in listener:
                if submission := self._waiting.get((event.doc_id, event.run)):
                    self._active_at = time.monotonic()
                    submission._inbox.put_nowait(event)
                    if not isinstance(event, Division):
                        del self._waiting[event.doc_id, event.run]
        except Exception as error:
            self._failure = error
            for submission in self._waiting.values():
                submission._inbox.put_nowait(error)

    async def _check_patience(self, doc_id: str) -> None:
        # A record that the broker refused will never be answered.
        await self._started().check()
        if time.monotonic() - self._active_at > self._timeout:
            await self.connection.check()
            raise TextseamError(
                f"no report for {doc_id!r}, and no other event, in {self._timeout:g} seconds: "
                f"is a worker running with the prefix {self.connection.prefix}?"
            )
