"""The default detector's first run, its state, and its cost for a sentence as documents grow."""

import os
import subprocess
import sys
import tempfile
import time
import tracemalloc

from tests.benchmarks.row import Row
from textseam.operators.model import load_model
from textseam.stream.pan import read_corpus
from textseam.stream.readers import split_text
from textseam.stream.runner import Run
from textseam.stream.samples import ESSAY


def detect(model, text):
    run = Run(model, "a", "1")
    run.feed(*split_text(text))
    return run.close()[1].sentences


def cost(model, texts):
    """Microseconds and peak bytes for each sentence."""
    start = time.process_time()
    sentences = sum(detect(model, text) for text in texts)
    seconds, peaks = time.process_time() - start, 0
    for text in texts:
        tracemalloc.start()
        detect(model, text)
        peaks += tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    return 1e6 * seconds / sentences, peaks / sentences


def measure(corpora):
    with tempfile.TemporaryDirectory() as empty:
        start = time.perf_counter()
        command = [sys.executable, "-m", "textseam.stream", "detect", str(ESSAY)]
        environment = os.environ | {"NUMBA_CACHE_DIR": empty}
        subprocess.run(command, env=environment, check=True, capture_output=True)
        yield Row("First `detect`, which compiles", "s", time.perf_counter() - start, target="30 s")

    model, sizes = load_model(), []
    for document in read_corpus(corpora / "essays-dev"):
        sentences = split_text(document.text)[0]
        for size in (1, 64, len(sentences)):
            operator = model.open()
            for at in range(0, len(sentences), size):
                operator.feed(sentences[at : at + size])
            sizes.append(operator.nbytes / 1e3)
    yield Row("An open essay, mean", "kB", sum(sizes) / len(sizes))
    yield Row("An open essay, largest", "kB", max(sizes), target="1,000 kB")

    books = sorted((d.text for d in read_corpus(corpora / "pan-pc-11-dev")), key=len, reverse=True)
    long = "\n\n".join(books[:5])[:2_000_000]
    parts = [long[at : at + 200_000] for at in range(0, len(long), 200_000)]
    cost(model, parts[:2])
    units = ["µs a sentence", "bytes a sentence"]
    for unit, ours, peer in zip(units, cost(model, [long]), cost(model, parts), strict=True):
        yield Row(
            "A 2 M-character document", unit, ours, "in 200,000-character parts", peer, "≤ 1.5×"
        )
