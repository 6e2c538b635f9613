"""Training the word vectors, by telling a passage's true partner from the others in a batch."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn import functional

from ..compiled import kernel
from ..default.meaning import HALF, PAIRED_WORDS, pair_row
from ..tokens import Bounds
from .corpus import Progress

BATCH = 512
TEMPERATURE = 0.11
LEARNING_RATE = 0.08
TOKEN_DROPOUT = 0.1
LEAST_SENTENCES = 12


class WordText(NamedTuple):
    """A clean document as places in the vocabulary."""

    words: NDArray[np.int32]
    bounds: Bounds


@kernel
def _rows(words: NDArray[np.int32], rows: int) -> NDArray[np.int32]:
    both = np.full((len(words), 2), -1, np.int32)
    for token in range(len(words)):
        both[token, 0] = words[token]
        both[token, 1] = pair_row(words[token - 1], words[token], rows)
    return both


@kernel
def _exchange(
    table: NDArray[np.float32],
    rows: NDArray[np.int32],
    spans: NDArray[np.int64],
    bags: NDArray[np.float32],
    gather: bool,
    salt: int,
) -> None:
    """Sum each span's vectors into its bag, or add each bag to its span's vectors."""
    for bag in range(len(spans)):
        for token in range(spans[bag, 0], spans[bag, 1]):
            if ((token + salt) * 2654435761 >> 11) % 1000 < 1000 * TOKEN_DROPOUT:
                continue
            for row in rows[token]:
                if row >= 0 and gather:
                    for d in range(bags.shape[1]):
                        bags[bag, d] += table[row, d]
                elif row >= 0:
                    for d in range(bags.shape[1]):
                        table[row, d] += bags[bag, d]


@kernel
def _adagrad(
    table: NDArray[np.float32],
    gradient: NDArray[np.float32],
    history: NDArray[np.float32],
    rate: float,
) -> None:
    """One step size for each row. The floor in `history` keeps rare words' vectors small."""
    for row in range(len(table)):
        if gradient[row, 0] != 0 or gradient[row, -1] != 0:
            for d in range(table.shape[1]):
                history[row] += gradient[row, d] ** 2
            step = np.float32(rate / np.sqrt(history[row] / table.shape[1]))
            for d in range(table.shape[1]):
                table[row, d] -= step * gradient[row, d]
                gradient[row, d] = 0


def _contrast(anchors: torch.Tensor, partners: torch.Tensor, ignored: torch.Tensor) -> torch.Tensor:
    scores = functional.normalize(anchors) @ functional.normalize(partners).T / TEMPERATURE
    return functional.cross_entropy(scores.masked_fill(ignored, -30), torch.arange(len(scores)))


def train_vectors(
    genres: Sequence[Sequence[WordText]], words: int, steps: int, seed: int, progress: Progress
) -> NDArray[np.int8]:
    """A batch comes from one genre, so that telling books from articles earns nothing."""
    random = np.random.default_rng(seed)
    size = words + PAIRED_WORDS**2
    table = random.normal(0, 0.05, (size, 2 * HALF)).astype(np.float32)
    gradient, history = np.zeros_like(table), np.full(size, 2e-5, np.float32)
    pools = []
    for genre in genres:
        if texts := [text for text in genre if len(text.bounds) > LEAST_SENTENCES]:
            offsets = np.cumsum([0] + [len(text.words) for text in texts])
            bounds = [text.bounds + offset for text, offset in zip(texts, offsets, strict=False)]
            lengths = np.array([len(b) - 1 for b in bounds])
            rows = _rows(np.concatenate([text.words for text in texts]), size)
            pools.append(
                (rows, np.concatenate(bounds), np.cumsum(lengths + 1) - lengths - 1, lengths)
            )
    for step in progress(range(steps), "word vectors"):
        rows, edges, firsts, lengths = pools[step % len(pools)]
        weights = lengths**0.6
        chosen = random.choice(len(lengths), BATCH // 2, p=weights / weights.sum()).repeat(2)
        length = lengths[chosen]
        at = random.integers(0, length - 3)
        end = at + random.integers(1, 4, BATCH)
        width, forwards = random.integers(1, 7, BATCH), random.random(BATCH) < 0.5
        near = np.where(forwards | (at < width), end, at - width)
        far = (end + random.integers(0, length - 11)) % (length - 8)
        starts = np.stack([at, near, far])
        stops = np.minimum(np.stack([end, near + width, far + 8]), length)
        spans = edges[np.stack([starts, stops], -1) + firsts[chosen][:, None]].reshape(-1, 2)
        summed = np.zeros((3 * BATCH, 2 * HALF), np.float32)
        salt = int(random.integers(1 << 20))
        _exchange(table, rows, spans, summed, True, salt)
        bags = torch.from_numpy(summed).requires_grad_()
        anchor, neighbour, distant = bags.split(BATCH)
        same = torch.from_numpy(chosen[:, None] == chosen).fill_diagonal_(False)
        loss = _contrast(anchor[:, :HALF], neighbour[:, :HALF], torch.zeros_like(same))
        loss = loss + _contrast(anchor[:, HALF:], distant[:, HALF:], same)
        (bag_gradient,) = torch.autograd.grad(loss, bags)
        _exchange(gradient, rows, spans, bag_gradient.numpy(), False, salt)
        _adagrad(table, gradient, history, LEARNING_RATE * min(1.0, 2 - 2 * step / steps))
    scale = 127 / np.quantile(np.abs(table), 0.9999)
    return np.asarray(np.rint(table * scale).clip(-127, 127), np.int8)
