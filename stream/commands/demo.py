"""`textseam demo`: the whole service on one machine, with no Docker and no Java."""

import click

from ..options import json_option, model_option, option


@click.command()
@model_option
@option(
    "--rate",
    type=click.FloatRange(0, min_open=True),
    default=20,
    metavar="N",
    help="Sentences a second.",
)
@json_option
def demo(model: str, rate: float, as_json: bool) -> None:
    """See the service at work, with no Kafka of your own.

    Starts an embedded broker and a real worker, streams two sample essays through the topics,
    and shows their division points and reports.
    """
    import signal

    from ..client.demonstration import demonstrate
    from ..client.event_loop import run

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    run(demonstrate(model, rate, as_json))
