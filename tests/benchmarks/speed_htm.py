"""Our HTM beside htm.core, and the default detector beside the paper's recipe run on htm.core."""

import ctypes
import gc
import importlib.util
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from tests.benchmarks.row import Row
from textseam.operators import signals
from textseam.operators.htm.engine import BUILT_IN, HTM_CORE, load_engine
from textseam.operators.model import load_model
from textseam.operators.model_folder import SHIPPED
from textseam.operators.normaliser import Normaliser
from textseam.operators.pairs.corruption import damage
from textseam.operators.paper import settings
from textseam.operators.paper.folding_features import Folder
from textseam.operators.paper.model import PaperModel
from textseam.operators.paper.parameters import PARAMETERS_FILE, Parameters
from textseam.operators.paper.preparation import Preparer
from textseam.operators.retina import RETINA_FILE, Retina
from textseam.operators.sentences import split_sentences
from textseam.stream import pan
from textseam.stream.readers import split_text
from textseam.stream.runner import Run
from textseam.stream.samples import ESSAY

ESSAYS, BOOKS, BOOK_CHARACTERS = 60, 3, 200_000


class Heap(ctypes.Structure):
    _fields_ = (("fields", ctypes.c_size_t * 10),)


def allocated() -> int:
    """The bytes that glibc's malloc has handed out, to NumPy and to C++ alike."""
    report = ctypes.CDLL(None).mallinfo2
    report.restype = Heap
    gc.collect()
    fields = report().fields
    return fields[4] + fields[7]


def samples(corpora: Path) -> dict[str, list[str]]:
    essays = pan.list_corpus(corpora / "essays-dev")[-ESSAYS:]
    books = pan.list_corpus(corpora / "pan-pc-11-dev")
    books = [path for path in books if path.stat().st_size > BOOK_CHARACTERS][-BOOKS:]
    return {
        name: [pan.read_document(path).text[:BOOK_CHARACTERS] for path in paths]
        for name, paths in (("essays", essays), ("books", books))
    }


def learn(make_memory, shape, inputs, to_columns):
    """CPU seconds for all the documents, and the mean kilobytes of a document's memory."""
    make_memory(shape).compute(to_columns(inputs[0])[:10])
    before, start, memories = allocated(), time.process_time(), []
    for document in inputs:
        memories.append(make_memory(shape))
        memories[-1].compute(to_columns(document))
    return time.process_time() - start, (allocated() - before) / len(inputs) / 1000


def detect(model, texts):
    """CPU seconds from text to report, once the kernels have been loaded."""

    def report(text):
        run = Run(model, "document", "1")
        run.feed(*split_text(text))
        run.close()

    for text in (ESSAY.read_text("utf-8"), damage(texts[0][:10_000], "BDI", 3, 0.3, 0).text):
        report(text)
    start = time.process_time()
    for text in texts:
        report(text)
    return time.process_time() - start


def measure(corpora: Path) -> Iterator[Row]:
    has_peer = importlib.util.find_spec("htm") is not None
    engines = [load_engine(name) for name in (BUILT_IN, HTM_CORE)[: 1 + has_peer]]
    retina = Retina.load(SHIPPED / RETINA_FILE)
    trained = Parameters.load(SHIPPED / "paper" / PARAMETERS_FILE).pooler
    poolers = [engine.pooler(trained) for engine in engines]
    models = [load_model("default")]
    models += [PaperModel(SHIPPED / "paper", HTM_CORE)] if has_peer else []

    def row(path, unit, figures, target, peer="htm.core"):
        return Row(path, unit, figures[0], peer, figures[1] if has_peer else None, target)

    for kind, texts in samples(corpora).items():
        documents = [split_sentences(text) for text in texts]
        count = sum(map(len, documents))
        folded = [Folder(retina).feed(Preparer().feed(sentences)) for sentences in documents]
        keys = [Normaliser().feed(sentences).keys for sentences in documents]
        words = [signals.token_columns(retina.vocabulary.lookup(k), k) for k in keys]
        results = {
            "Spatial pooler and temporal memory, the paper's input": [
                learn(e.memory, settings.MEMORY, folded, lambda f, p=p: p.compute(f.bits, f.bounds))
                for e, p in zip(engines, poolers, strict=True)
            ],
            "Temporal memory, the default detector's input": [
                learn(engine.memory, signals.MEMORY, words, np.asarray) for engine in engines
            ],
        }
        for path, pairs in results.items():
            yield row(f"{path}, {kind}", "sentences/s", [count / s for s, _ in pairs], "5×")
            yield row(f"{path}, {kind}: state", "kB", [size for _, size in pairs], "0.25× or less")
        rates = [count / detect(model, texts) for model in models]
        peer = "--model paper on htm.core and gensim"
        yield row(f"Default detector, text to report, {kind}", "sentences/s", rates, "10×", peer)


if __name__ == "__main__":
    for line in measure(Path(sys.argv[1])):
        print(line)
