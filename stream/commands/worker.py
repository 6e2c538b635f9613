"""`textseam worker`: run the service."""

import os
import signal
from pathlib import Path
from typing import Any

import click

from ..connection import Connection, connection_options
from ..options import false_alarm_rate_option, model_option, option
from ..service.settings import DEFAULT_HTTP, Settings

POSITIVE = click.IntRange(min=1)


def _address(_: click.Context, __: click.Parameter, value: str | None) -> tuple[str, int] | None:
    if value is None:
        return None
    host, _colon, port = value.rpartition(":")
    if not (port.isdecimal() and int(port) < 65536):
        raise click.BadParameter("must be HOST:PORT")
    return host.strip("[]") or DEFAULT_HTTP[0], int(port)


@click.command()
@connection_options()
@model_option
@false_alarm_rate_option
@option(
    "--state-dir",
    type=click.Path(file_okay=False, path_type=Path),
    show_default="the system's temporary folder",
    help="Scratch space for open documents' text. Losing it loses nothing.",
)
@option(
    "--http",
    metavar="HOST:PORT",
    callback=_address,
    show_default="{}:{}, or a free port if that is taken".format(*DEFAULT_HTTP),
    help="Where to serve /healthz, /readyz and /metrics.",
)
@option(
    "--idle-timeout",
    type=click.FloatRange(min=0, min_open=True),
    default=Settings.idle_timeout,
    metavar="SECONDS",
    help="Close a document as incomplete after this long without a record.",
)
@option(
    "--memory-budget",
    type=POSITIVE,
    default=Settings.memory_budget,
    metavar="MB",
    help="Past this much model state, evict idle documents and rebuild them on demand.",
)
@option(
    "--partitions",
    type=POSITIVE,
    default=Settings.partitions,
    metavar="N",
    help="For new topics. It is the most workers that can share the load.",
)
@option(
    "--replication-factor",
    type=click.IntRange(1, 100),
    metavar="N",
    show_default="the broker's",
    help="For new topics.",
)
@option(
    "--text-retention",
    type=POSITIVE,
    default=Settings.text_retention,
    metavar="SECONDS",
    help="For a new state topic: how soon the broker removes closed documents' text.",
)
@option(
    "--topic-retention",
    type=POSITIVE,
    default=Settings.topic_retention,
    metavar="SECONDS",
    help="For new input and output topics. It must be longer than any outage.",
)
@option(
    "--session-timeout",
    type=POSITIVE,
    default=Settings.session_timeout,
    metavar="SECONDS",
    help="How long the group waits for a silent worker.",
)
@option(
    "--log-level",
    type=click.Choice(["info", "warning", "error", "critical"], case_sensitive=False),
    default="info",
    help="Logs are JSON lines on standard error.",
)
def worker(connection: Connection, log_level: str, **settings: Any) -> None:
    """Run the service, and create its topics if they are missing.

    Start more workers with the same prefix to share the load. SIGTERM stops one within ten seconds.
    """
    import asyncio

    # Until it serves there is nothing to drain, and a container's first process has no default.
    signal.signal(signal.SIGTERM, lambda *_: os._exit(0))
    asyncio.run(connection.check())

    from ..service import logs
    from ..service.process import serve

    logs.configure(log_level)
    asyncio.run(serve(connection, Settings(**settings)))
