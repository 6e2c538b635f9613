"""Fitting the scorer, which says whether a candidate passage really was pasted in."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

from ..default.background import Background
from ..default.model import word_count
from ..default.network import Network
from ..default.passages import Candidates, Reading, candidates
from .corpus import Progress
from .examples import Example
from .networks import SCORER, Trainable
from .sequences import optimise

MEMBERS = 5
EPOCHS = 4
BATCH = 256
NOISE = 0.5
"""Added to the standardised inputs, so that the scorer leans on none of them too hard."""


class Trial(NamedTuple):
    """A labelled document's candidates. One is right if most of its characters are in a case."""

    candidates: Candidates
    right: NDArray[np.bool_]
    words: int
    is_book: bool
    clean: bool


def trial(example: Example, background: Background, closing: Network) -> Trial:
    found = candidates(Reading(background, closing, example.tokens, example.signals))
    lengths = example.spans[:, 1] - example.spans[:, 0]
    balance = np.concatenate(([0], np.cumsum(np.where(example.inside, lengths, -lengths))))
    right = balance[found.spans[:, 1]] > balance[found.spans[:, 0]]
    return Trial(found, right, word_count(example.tokens), example.host.is_book, not example.cases)


def trials(
    examples: Iterable[Example], backgrounds: Mapping[int, Background], closing: Network
) -> Iterator[Trial]:
    return (trial(example, backgrounds[1 - example.host.half], closing) for example in examples)


def fit_scorer(trained_on: Iterable[Trial], seed: int, progress: Progress) -> Trainable:
    """Several small networks, laid side by side as one that gives their mean."""
    useful = [(t.candidates.evidence, t.right) for t in trained_on if len(t.right)]
    evidence, right = (torch.from_numpy(np.concatenate(c)) for c in zip(*useful, strict=True))
    torch.manual_seed(seed)
    members = [_fit_member(evidence, right) for _ in progress(range(MEMBERS), "scorer")]
    shape = [*((kind, MEMBERS * units) for kind, units in SCORER[:-1]), SCORER[-1]]
    whole = Trainable(shape, evidence.numpy(), cues=0)
    for i, layer in enumerate(whole.layers):
        parts = [member.layers[i].state_dict() for member in members]
        weights, biases = [p["weight"] for p in parts], torch.cat([p["bias"] for p in parts])
        joined = torch.block_diag(*weights) if i else torch.cat(weights)
        if i == len(SCORER) - 1:
            joined, biases = joined.mean(0, keepdim=True), biases.mean(0, keepdim=True)
        layer.load_state_dict({"weight": joined, "bias": biases})
    return whole


def _fit_member(evidence: torch.Tensor, right: torch.Tensor) -> Trainable:
    network = Trainable(SCORER, evidence.numpy(), cues=0)
    noise = NOISE / network.scale.clamp(min=1e-3)

    def loss() -> torch.Tensor:
        at = torch.randint(len(right), (BATCH,))
        rows = evidence[at] + noise * torch.randn(BATCH, len(noise))
        return cross_entropy(network(rows, torch.zeros(BATCH, 0))[:, 0], right[at].float())

    steps = EPOCHS * len(right) // BATCH + 1
    optimise(network, loss, range(steps), steps)
    return network
