"""How well each HTM signal, by itself, tells a case's sentences from the host's.

    python -m tests.benchmarks.signal_auc CORPUS

Only documents with a case count. `pooled` ranks all their sentences together, and `within` is the
mean of each document's own AUC. A sentence belongs to a case if its middle does.
"""

import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
from sklearn.metrics import roc_auc_score

from textseam.operators.htm.temporal_memory import TemporalMemory
from textseam.operators.model_folder import SHIPPED
from textseam.operators.normaliser import Normaliser
from textseam.operators.paper.features import likelihood, two_passes
from textseam.operators.paper.folding_features import Folder
from textseam.operators.paper.parameters import PARAMETERS_FILE, Parameters
from textseam.operators.paper.preparation import Preparer
from textseam.operators.paper.settings import MEMORY
from textseam.operators.retina import RETINA_FILE, Retina
from textseam.operators.sentences import split_sentences
from textseam.operators.signals import SIGNAL_NAMES, SignalOperator
from textseam.stream import pan


def inside(middles, cases):
    return np.any([(start <= middles) & (middles < end) for start, end in cases], axis=0)


def main(corpus):
    retina = Retina.load(SHIPPED / RETINA_FILE)
    pooler = Parameters.load(SHIPPED / "paper" / PARAMETERS_FILE).pooler
    found = defaultdict(list)
    for document in pan.read_corpus(corpus):
        if not document.cases:
            continue
        sentences = split_sentences(document.text)
        offsets = np.cumsum([0, *map(len, sentences)])
        labels = inside((offsets[:-1] + offsets[1:]) / 2, document.cases)
        signals = SignalOperator(retina).feed(Normaliser().feed(sentences))
        for name, values in zip(SIGNAL_NAMES[:5], signals.T, strict=False):
            found[name].append((labels, values))
        prepared = Preparer().feed(sentences)
        labels = inside(np.array([(s.start + s.end) / 2 for s in prepared.spans]), document.cases)
        folded = Folder(retina).feed(prepared)
        passes = two_passes(TemporalMemory(MEMORY), pooler.compute(folded.bits, folded.bounds))
        for name, scores in zip(("F1, first pass", "F1, second pass"), passes, strict=True):
            found[name].append((labels, likelihood().update(scores)))
    for name, pairs in found.items():
        pooled = roc_auc_score(*map(np.concatenate, zip(*pairs, strict=True)))
        within = np.mean([roc_auc_score(*pair) for pair in pairs if 0 < pair[0].mean() < 1])
        print(f"{name:20} pooled {pooled:.3f}  within {within:.3f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
