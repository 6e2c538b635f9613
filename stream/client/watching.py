"""The work of `textseam watch`."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from aiokafka import AIOKafkaConsumer
from rich.live import Live

from ..connection import Connection
from ..writers.json_lines import print_json
from ..writers.terminal import Terminal
from .event_loop import alongside, noting_outages
from .listener import Listener, kafka_errors, reading
from .open_documents import OpenDocuments


async def show_events(
    connection: Connection, from_beginning: bool, as_json: bool, table: bool
) -> None:
    """Print events until cancelled, above a table of open documents if this is a terminal."""
    terminal = Terminal()
    async with AsyncExitStack() as stack:
        outputs = reading(connection, connection.topics.outputs, from_beginning)
        listener = Listener(connection, await stack.enter_async_context(outputs))
        documents = None
        if table and not as_json and terminal.console.is_terminal:
            documents = await stack.enter_async_context(_live_table(connection, terminal))
        elif not as_json:
            terminal.note(f"Watching {connection.prefix} on {connection.broker}. Ctrl-C stops.")
        await stack.enter_async_context(alongside(noting_outages(connection, terminal)))
        async for event in listener:
            if documents:
                documents.take_event(event)
            if as_json:
                print_json(event)
            else:
                terminal.show(event)


@asynccontextmanager
async def _live_table(connection: Connection, terminal: Terminal) -> AsyncIterator[OpenDocuments]:
    documents = OpenDocuments()
    if terminal.errors.is_terminal:
        # Notes must go through the table's console, or its next refresh would erase them.
        terminal.errors = terminal.console

    async def count_sentences(consumer: AIOKafkaConsumer) -> None:
        with kafka_errors(connection):
            async for record in consumer:
                documents.take_record(record.key, record.value)

    async def refresh(live: Live) -> None:
        while True:
            live.refresh()
            await asyncio.sleep(0.25)

    async with reading(connection, [connection.topics.sentences]) as consumer:
        with Live(documents, console=terminal.console, auto_refresh=False, transient=True) as live:
            async with alongside(count_sentences(consumer)), alongside(refresh(live)):
                yield documents
