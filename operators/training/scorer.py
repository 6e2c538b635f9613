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
    useful = [(t.candidates.evidence, t.right) for t in trained_on if len(t.right)]
    evidence, right = (torch.from_numpy(np.concatenate(c)) for c in zip(*useful, strict=True))
    torch.manual_seed(seed)
    network = Trainable(SCORER, evidence.numpy(), cues=0)
    noise = NOISE / network.scale.clamp(min=1e-3)

    def loss() -> torch.Tensor:
        at = torch.randint(len(right), (BATCH,))
        rows = evidence[at] + noise * torch.randn(BATCH, len(noise))
        return cross_entropy(network(rows, torch.zeros(BATCH, 0))[:, 0], right[at].float())

    steps = EPOCHS * len(right) // BATCH + 1
    optimise(network, loss, progress(range(steps), "scorer"), steps)
    return network
