"""`textseam detect`: run the operators in process on files, folders or standard input."""

from __future__ import annotations

import atexit
import gc
import os
import sys
from typing import TYPE_CHECKING

import click

from ..options import false_alarm_rate_option, json_option, model_option, option

if TYPE_CHECKING:
    from collections.abc import Iterable

    from ..readers import Failure, Source
    from ..writers.terminal import Terminal

format_option = option(
    "--format",
    "file_format",
    type=click.Choice(["text", "markdown", "html", "docx", "pdf", "jsonl"]),
    help="Read every input as this, whatever its name. Standard input is otherwise text.",
)
_FOLDER = click.Path(file_okay=False)


@click.command()
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
@json_option
@option("--html", metavar="DIR", type=_FOLDER, help="Write a page for each document, and an index.")
@option("--pan-out", metavar="DIR", type=_FOLDER, help="Write detections as PAN's XML.")
@model_option
@false_alarm_rate_option
@option("--jobs", type=click.IntRange(1, 256), default=1, help="Documents to judge at once.")
@format_option
@option("--print-text", is_flag=True, help="Only print the text that offsets count into.")
def detect(
    paths: tuple[str, ...],
    as_json: bool,
    html: str | None,
    pan_out: str | None,
    model: str,
    false_alarm_rate: float,
    jobs: int,
    file_format: str | None,
    print_text: bool,
) -> None:
    """Find pasted passages in files, folders or standard input (-).

    Reads plain text, Markdown, HTML, DOCX, PDF and JSON Lines. The exit status is 0 whatever is
    found, and 1 if an input could not be read; the other inputs are still judged.
    """
    _tune_process()
    from pathlib import Path

    from ..readers import find_sources
    from ..writers.terminal import Terminal

    terminal = Terminal()
    skipped: list[str] = []
    sources = find_sources(paths, file_format, skipped.append)
    if print_text:
        _print_texts(sources, terminal, as_json)
    else:
        from ..batch import Judge, judge_all
        from ..readers import Failure
        from ..writers.json_lines import print_json
        from ..writers.progress import with_progress

        pan_folder, html_folder = (Path(folder) if folder else None for folder in (pan_out, html))
        judge = Judge(model, false_alarm_rate, not as_json, pan_folder, html_folder)
        rows = []
        with judge_all(judge, sources, jobs) as outcomes:
            for outcome in with_progress(outcomes, lambda: _count(paths, file_format)):
                if isinstance(outcome, Failure):
                    terminal.failure(*outcome)
                elif as_json:
                    for division in outcome.divisions:
                        print_json(division)
                    print_json(outcome.report)
                else:
                    terminal.show_lines(outcome.report, outcome.lines)
                if html_folder:
                    rows.append(outcome if isinstance(outcome, Failure) else outcome.index_row)
        if not as_json:
            terminal.summary()
        if html_folder:
            from ..writers.html import write_index

            terminal.note(f"Report: {write_index(html_folder, [row for row in rows if row])}")
    terminal.skipped(skipped)
    if terminal.failures:
        sys.exit(1)


def _tune_process() -> None:
    # The matrices are small, so BLAS threads only cost time, and they would fight with --jobs.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Collecting among Numba's modules, as they load and again at exit, is a fifth of a short run.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)


def _count(paths: tuple[str, ...], file_format: str | None) -> int | None:
    """The number of documents, unless an input can be read only once."""
    from pathlib import Path

    from ..readers import find_sources

    if all(path != "-" and (Path(path).is_file() or Path(path).is_dir()) for path in paths):
        return sum(1 for _ in find_sources(paths, file_format))
    return None


def _print_texts(sources: Iterable[Source | Failure], terminal: Terminal, as_json: bool) -> None:
    import orjson

    from ..readers import Failure
    from ..writers.wording import printable_lines

    for source in sources:
        document = source if isinstance(source, Failure) else source.read()
        if isinstance(document, Failure):
            terminal.failure(*document)
        elif as_json:
            record = {"id": document.doc_id, "text": document.text}
            split = {"sentences": document.sentences, "kinds": document.kinds}
            click.echo(orjson.dumps(record | split))
        else:
            text = printable_lines(document.text) if sys.stdout.isatty() else document.text
            click.echo(text.encode(), nl=False)
