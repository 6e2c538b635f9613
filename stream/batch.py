"""Judges many documents, in this process or in several, and gives the results in order."""

import hashlib
import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from ..operators.model import Model, load_model
from ..schemas.errors import TextseamError
from ..schemas.events import Division, Report
from .readers import Document, Failure, Source
from .runner import Run
from .writers.names import OutputNames

if TYPE_CHECKING:
    from rich.text import Text

    from .writers.html import IndexRow

# Enough that the other processes stay busy while one of them works through a long book.
_BATCHES_AHEAD = 32
# Short documents are handed over several at a time, since each hand-over wakes three threads.
_BATCH_BYTES = 100_000
_BATCH_DOCUMENTS = 8

_Task = tuple[Source | Failure, str]


@dataclass(frozen=True)
class Outcome:
    """All that the command shows of one document, without its text."""

    divisions: list[Division]
    report: Report
    lines: "list[Text]"
    index_row: "IndexRow | None"


@dataclass(frozen=True)
class Judge:
    """Reads one document, runs both operators, and writes the files that were asked for."""

    model: str
    false_alarm_rate: float
    describe: bool
    pan_folder: Path | None = None
    html_folder: Path | None = None

    def __call__(self, source: Source | Failure, name: str) -> Outcome | Failure:
        document = source if isinstance(source, Failure) else source.read()
        if isinstance(document, Failure):
            return document
        model = _model(self.model)
        run = Run(model, document.doc_id, self._run_id(document), self.false_alarm_rate)
        divisions = run.feed(document.sentences, document.kinds)
        last_divisions, report, findings = run.close()
        divisions += last_divisions
        lines, index_row = [], None
        if self.describe:
            from .writers.terminal import describe

            lines = describe(report, document)
        if self.pan_folder:
            from .pan import write_detections

            spans = [(section.start, section.end) for section in report.sections]
            write_detections(self.pan_folder, name, spans, [point.offset for point in divisions])
        if self.html_folder:
            from .writers.html import Result, write_page

            result = Result(document, report, divisions, findings.timeline, self.false_alarm_rate)
            index_row = write_page(self.html_folder, name, result, model)
        return Outcome(divisions, report, lines, index_row)

    def _run_id(self, document: Document) -> str:
        """The same input and setting make the same events again, so they share a run."""
        content = f"{self.false_alarm_rate} {''.join(document.kinds)} {document.text}"
        return hashlib.blake2b(content.encode(errors="replace"), digest_size=8).hexdigest()


@contextmanager
def judge_all(
    judge: Judge, sources: Iterable[Source | Failure], jobs: int
) -> Iterator[Iterator[Outcome | Failure]]:
    """Start the processes, and give an iterator over the outcomes in the order of `sources`."""
    _model(judge.model)
    names = OutputNames()
    tasks = ((s, names.take(s.doc_id, s.path) if isinstance(s, Source) else "") for s in sources)
    if jobs == 1:
        yield (judge(*task) for task in tasks)
        return
    # Forked processes share the model that is already loaded. Only Linux forks safely, and only
    # before any thread has started, which is why the pool is made to start here.
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    pool = ProcessPoolExecutor(jobs, context, _end_with_parent)
    try:
        pool.submit(int)
        futures = (pool.submit(_judge_batch, judge, batch) for batch in _batches(tasks, jobs))
        yield _in_order(futures, jobs * _BATCHES_AHEAD)
    except BrokenProcessPool as error:
        raise TextseamError("a process died, perhaps out of memory: try fewer --jobs") from error
    finally:
        pool.shutdown(cancel_futures=True)


def _batches(tasks: Iterable[_Task], jobs: int) -> Iterator[list[_Task]]:
    """The first few go alone, so that a handful of documents still uses every process."""
    batch: list[_Task] = []
    size = 0
    for count, (source, name) in enumerate(tasks):
        batch.append((source, name))
        size += source.size() if isinstance(source, Source) else 0
        if count < jobs * _BATCH_DOCUMENTS or size > _BATCH_BYTES or len(batch) == _BATCH_DOCUMENTS:
            yield batch
            batch, size = [], 0
    yield batch


def _judge_batch(judge: Judge, batch: list[_Task]) -> list[Outcome | Failure]:
    return [judge(*task) for task in batch]


def _in_order(
    futures: Iterable[Future[list[Outcome | Failure]]], ahead: int
) -> Iterator[Outcome | Failure]:
    waiting: deque[Future[list[Outcome | Failure]]] = deque()
    for future in futures:
        waiting.append(future)
        while waiting and (len(waiting) >= ahead or waiting[0].done()):
            yield from waiting.popleft().result()
    while waiting:
        yield from waiting.popleft().result()


def _end_with_parent() -> None:
    """Left alone, a pool's processes wait for ever once their parent has been killed."""

    def wait() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=wait, daemon=True).start()


@cache
def _model(name: str) -> Model:
    return load_model(name)
