"""What each family of features adds: the closing network is trained briefly without it.

python -m tests.benchmarks.ablation --train CORPUS... --dev CORPUS... [--cache DIR]

It needs PyTorch, and reuses the stages of `textseam train`. The scorer is left out, so sections
are the closing network's candidates above the threshold that suits each corpus best.
"""

import tempfile
from pathlib import Path

import click
import numpy as np

from tests.benchmarks.accuracy import table
from textseam.operators.default.chain import INSIDE, marginals
from textseam.operators.default.features import FeatureOperator
from textseam.operators.default.layout import CLOSED
from textseam.operators.default.network import Network
from textseam.operators.default.passages import likely_spans
from textseam.operators.measures import scores, tally
from textseam.operators.training import sequences
from textseam.operators.training.examples import example
from textseam.operators.training.networks import export
from textseam.operators.training.pipeline import WHOLE
from textseam.stream.commands.train import DEFAULT_CACHE, start_training
from textseam.stream.pan import read_corpus
from textseam.stream.readers import split_text

MEMORY = "signal: (raw_score|.*surprise|likelihood)"
FAMILIES = {
    "All features": "$^",
    "Without lift": "lift",
    "Without cohesion": "cohesion",
    "Without meaning": "meaning",
    "Without surface": "surface",
    "Without the temporal memory": MEMORY,
    "Without the fingerprints": "signal: (euclidean|cosine|jaccard)",
    "The temporal memory and sentence sizes alone": f"(?!{MEMORY}|size)",
}


def best_plagdet(network, documents):
    found = []
    for cases, offsets, features in documents:
        outputs = network.run(*features)
        inside = marginals(np.ascontiguousarray(outputs[:, :3]))[:, INSIDE]
        spans = [
            (offsets[a, 0], offsets[b - 1, 1], inside[a:b].max()) for a, b in likely_spans(inside)
        ]
        found.append((cases, spans))
    return max(
        scores(
            tally("", cases, [(a, b) for a, b, peak in spans if peak > least])
            for cases, spans in found
        ).plagdet
        for least in np.arange(0.3, 1, 0.05)
    )


def ablate(rows, corpora, steps):
    with tempfile.TemporaryDirectory() as folder:
        for name, without in FAMILIES.items():
            file = Path(folder) / "network.npz"
            export(sequences.fit(rows, CLOSED, steps, 0, lambda items, _: items, without), file)
            yield [name, *(f"{best_plagdet(Network(file), corpus):.3f}" for corpus in corpora)]


@click.command(help=__doc__)
@click.option("--train", type=Path, multiple=True, required=True)
@click.option("--dev", type=Path, multiple=True, required=True)
@click.option("--cache", type=Path, default=DEFAULT_CACHE)
@click.option("--steps", default=500)
def main(train, dev, cache, steps):
    training = start_training(train, cache, seed=0, effort=1.0)
    background = training.backgrounds[WHOLE]
    corpora = [
        [
            (e.cases, e.spans, FeatureOperator(background, CLOSED).feed(e.tokens, e.signals))
            for d in read_corpus(corpus)
            for e in [example(None, d.cases, *split_text(d.text), training.read)]
        ]
        for corpus in dev
    ]
    table(["Features", *(c.name for c in dev)], ablate(training.rows(CLOSED), corpora, steps))


if __name__ == "__main__":
    main()
