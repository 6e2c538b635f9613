"""`evaluate`, `replay` and `publish`, each beside the work that it must keep up with."""

import shutil
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from click.testing import CliRunner

from tests.benchmarks.row import Row
from textseam.stream.cli import main
from textseam.stream.embedded import EmbeddedBroker
from textseam.stream.pan import list_corpus, read_corpus
from textseam.stream.readers import split_text
from textseam.stream.samples import ESSAY
from textseam.stream.topics import Topics

SAMPLE_BYTES = 4_000_000
UNIT = "sentences per CPU second"


def cpu_seconds(*arguments: object) -> float:
    started = time.process_time()
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return time.process_time() - started


def copy_sample(corpus: Path, folder: Path) -> None:
    folder.mkdir()
    size = 0
    for text in list_corpus(corpus):
        shutil.copy(text, folder)
        shutil.copy(text.with_suffix(".xml"), folder)
        size += text.stat().st_size
        if size > SAMPLE_BYTES:
            return


def measure(corpora: Path) -> Iterator[Row]:
    for kind, name in (("essays", "essays-dev"), ("books", "pan-pc-11-dev")):
        with tempfile.TemporaryDirectory() as scratch, EmbeddedBroker(Topics().public) as broker:
            sample, found = Path(scratch, "sample"), Path(scratch, "found")
            copy_sample(corpora / name, sample)
            sentences = sum(len(split_text(document.text)[0]) for document in read_corpus(sample))
            cpu_seconds("detect", ESSAY, "--json")
            cpu_seconds("publish", ESSAY, "--broker", broker.address)

            detect = sentences / cpu_seconds("detect", sample, "--json", "--pan-out", found)
            commands = {
                "evaluate": ("evaluate", sample, found),
                "replay in process": ("replay", sample),
                # The embedded broker is a thread of this process, so its time counts too.
                "publish": ("publish", sample, "--broker", broker.address),
            }
            for path, command in commands.items():
                ours = sentences / cpu_seconds(*command)
                yield Row(f"{path}, {kind}", UNIT, ours, "detect", detect)
