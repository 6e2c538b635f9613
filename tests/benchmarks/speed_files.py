"""Speed of `detect` as a command, of each file reader, and of the HTML report."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from tests.benchmarks.row import Row
from tests.stream.readers.forms import FORMS
from textseam.operators.model import load_model
from textseam.schemas.limits import DEFAULT_FALSE_ALARM_RATE
from textseam.stream.pan import list_corpus
from textseam.stream.readers import Document, read_documents, read_text
from textseam.stream.runner import Run
from textseam.stream.writers.html import Result, write_page

READERS = {
    "plain text": "wrapped.txt",
    "JSON Lines": "essay.jsonl",
    "Markdown": "essay.md",
    "HTML": "essay.html",
    "DOCX": "essay.docx",
    "PDF": "spaced.pdf",
}
SPEED = "M characters/s"


def _command_seconds(*arguments, repeats=1):
    def once():
        started = time.perf_counter()
        command = [sys.executable, "-m", "textseam.stream", *arguments]
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
        return time.perf_counter() - started

    return median(once() for _ in range(repeats))


def _cpu_seconds(function, *arguments):
    """The first call, which loads libraries and kernels, is not counted."""
    function(*arguments)
    started = time.process_time()
    function(*arguments)
    return time.process_time() - started


def _start_up(text, scratch):
    essay = scratch / "essay.txt"
    essay.write_text(" ".join(text.split(" ")[:2_000]), encoding="utf-8")
    _command_seconds("detect", essay)
    seconds = _command_seconds("detect", essay, repeats=5)
    yield Row("`detect` on a 2,000-word essay, start to finish", "s", seconds, target="1.5 s")
    yield Row("`textseam --help`", "s", _command_seconds("--help", repeats=5), target="0.3 s")


def _jobs(name, paths, repeats):
    """The two take turns, so that a busy spell on the machine slows both."""
    runs = [_command_seconds("detect", *paths, "--json", "--jobs", n) for n in "12" * repeats]
    one, two = median(runs[::2]), median(runs[1::2])
    count = len(paths)
    yield Row(
        f"`detect --jobs 2`, {name}", "documents/s", count / two, "--jobs 1", count / one, "1.7×"
    )


def _readers(name, texts, scratch):
    size = sum(map(len, texts)) / 1e6
    for reader, form in READERS.items():
        paths = [scratch / f"{name}-{number}-{form}" for number in range(len(texts))]
        for path, text in zip(paths, texts, strict=True):
            path.write_bytes(
                FORMS[form]([" ".join(p.split()) for p in text.split("\n\n") if p.strip()])
            )
        seconds = _cpu_seconds(lambda paths: list(read_documents(paths)), paths)
        yield Row(f"Reading and splitting {reader}, {name}", SPEED, size / seconds)


def _report(name, texts, scratch):
    model, results = load_model("default"), []
    for text in texts:
        document = Document.from_text(name, text)
        run = Run(model, name, "1")
        divisions = run.feed(document.sentences, document.kinds)
        last, report, findings = run.close()
        rate = DEFAULT_FALSE_ALARM_RATE
        results.append(Result(document, report, divisions + last, findings.timeline, rate))
    seconds = _cpu_seconds(lambda: [write_page(scratch, name, each, model) for each in results])
    yield Row(f"HTML report, {name}", SPEED, sum(map(len, texts)) / 1e6 / seconds)


def measure(corpora: Path) -> Iterator[Row]:
    essays, books = (list_corpus(corpora / name) for name in ("essays-dev", "pan-pc-11-dev"))
    book = min(books, key=lambda path: abs(path.stat().st_size - 500_000))
    samples = {"essays": [read_text(path) for path in essays[:20]], "a book": [read_text(book)]}
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        yield from _start_up(max(samples["essays"], key=len), scratch)
        for name, texts in samples.items():
            yield from _readers(name, texts, scratch)
            yield from _report(name, texts, scratch)
    yield from _jobs("essays", essays, repeats=5)
    yield from _jobs("books", books, repeats=1)
