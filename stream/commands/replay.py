"""`textseam replay`: stream a PAN corpus, wait for its reports and print the scores."""

import os
import sys
import time
from pathlib import Path

import click

from ..connection import Connection, connection_options
from ..options import false_alarm_rate_option, model_option, option
from .evaluate import FOLDER, per_document_option, scores_json_option
from .publish import timeout_option


@click.command()
@click.argument("corpus", metavar="DIR", type=FOLDER)
@option(
    "--rate",
    type=click.FloatRange(0, min_open=True),
    metavar="N",
    help="Sentences a second, over all documents. By default, as fast as they are taken.",
)
@option("--interleave", type=click.IntRange(1), default=8, metavar="N", help="Open documents.")
@option(
    "--batch",
    type=click.IntRange(1, 256),
    show_default="64 with --broker, 256 without",
    metavar="N",
    help="Sentences to take from a document at each turn.",
)
@option(
    "--pan-out",
    metavar="DIR",
    type=click.Path(file_okay=False, path_type=Path),
    help="Write detections as PAN's XML.",
)
@model_option
@false_alarm_rate_option
@scores_json_option
@per_document_option
@timeout_option
@connection_options(required=False)
def replay(
    corpus: Path,
    rate: float | None,
    interleave: int,
    batch: int | None,
    pan_out: Path | None,
    model: str,
    false_alarm_rate: float,
    as_json: bool,
    per_document: bool,
    timeout: float,
    connection: Connection | None,
) -> None:
    """Stream a labelled corpus and print its scores.

    DIR has NAME.txt beside NAME.xml, as PAN's corpora do. Without --broker the operators run in
    this process. With it, the workers' own model and false-alarm rate apply.
    """
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from ..client.event_loop import run
    from ..client.replaying import Replay
    from ..writers.scores import print_scores
    from ..writers.terminal import Terminal
    from ..writers.wording import counted

    terminal = Terminal()
    batch = batch or (64 if connection else 256)
    job = Replay(corpus, terminal, interleave, batch, rate, pan_out)
    if connection is None:
        from ...operators.model import load_model

        work = job.in_process(load_model(model), false_alarm_rate)
    else:
        source = click.get_current_context().get_parameter_source
        if {source("model"), source("false_alarm_rate")} != {click.core.ParameterSource.DEFAULT}:
            terminal.note("With --broker, the workers' own --model and --false-alarm-rate apply.")
        work = job.through(connection, timeout)
    started = time.monotonic()
    with job.bar:
        run(work)
    if job.tallies:
        terminal.note(
            f"Replayed {counted(job.sentences, 'sentence')} in {time.monotonic() - started:.1f} s, "
            f"judged by {' and '.join(sorted(job.models))}"
        )
        print_scores(job.tallies, as_json, per_document)
    if terminal.failures:
        terminal.note(f"The scores leave out {counted(terminal.failures, 'document')}.")
        sys.exit(1)
