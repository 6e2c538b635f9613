"""`textseam watch`: show the service's events as they come."""

from contextlib import suppress

import click

from ..connection import Connection, connection_options
from ..options import json_option, option


@click.command()
@json_option
@option("--from-beginning", is_flag=True, help="Start with the events that the topics still hold.")
@option(
    "--table/--no-table",
    default=True,
    help="On a terminal, list the open documents. This reads the input topic too.",
)
@connection_options()
def watch(as_json: bool, from_beginning: bool, table: bool, connection: Connection) -> None:
    """Show the service's events, each once, until Ctrl-C."""
    import signal

    from ..client.event_loop import run
    from ..client.watching import show_events

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        run(show_events(connection, from_beginning, as_json, table))
