"""`textseam publish`: split files or standard input into sentences and send them to Kafka."""

import sys
from itertools import islice
from pathlib import Path

import click

from ..connection import Connection, connection_options
from ..options import json_option, option
from .detect import format_option

timeout_option = option(
    "--timeout",
    type=click.FloatRange(0, min_open=True),
    default=300,
    metavar="SECONDS",
    help="Give up on reports after this long without an event.",
)


@click.command()
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
@option("--id", "doc_id", help="The id of a single document, in place of its path.")
@option("--wait", is_flag=True, help="Show each document's events, until its report.")
@json_option
@timeout_option
@format_option
@connection_options()
def publish(
    paths: tuple[str, ...],
    doc_id: str | None,
    wait: bool,
    as_json: bool,
    timeout: float,
    file_format: str | None,
    connection: Connection,
) -> None:
    """Send files, folders or standard input (-) to the service.

    Reads what `detect` reads. Plain text from a pipe is sent as it arrives. The exit status is 1
    if an input could not be read or was refused; the other inputs are still sent.
    """
    from ..client.arrivals import arrivals
    from ..client.event_loop import run
    from ..client.publication import Publication
    from ..writers.terminal import Terminal

    if paths.count("-") > 1:
        raise click.UsageError("standard input can be read only once")
    if doc_id is not None and not (doc_id and _is_one_document(paths, file_format)):
        raise click.UsageError("--id takes a name, and one file or standard input to give it to")
    terminal = Terminal()
    skipped: list[str] = []
    publication = Publication(connection, terminal, doc_id, wait, as_json, timeout)
    run(publication.publish(arrivals(paths, file_format, skipped.append)))
    if wait and not as_json:
        terminal.summary()
    terminal.skipped(skipped)
    if terminal.failures:
        sys.exit(1)


def _is_one_document(paths: tuple[str, ...], file_format: str | None) -> bool:
    from ..readers import find_sources

    if paths == ("-",):
        return file_format != "jsonl"
    if len(paths) == 1 and Path(paths[0]).is_fifo():
        return file_format != "jsonl"
    return "-" not in paths and len(list(islice(find_sources(paths, file_format), 2))) == 1
