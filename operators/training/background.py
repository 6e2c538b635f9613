"""Counting English: the vocabulary, and the background level of every term."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from ..default.background import EVERYDAY_WORDS, LEVELS_PER_NAT, UNSEEN_LEVEL
from ..default.terms import TermIndex
from ..tokens import Keys, Tokens
from ..vocabulary import Vocabulary

VOCABULARY_SIZE = 40_000
TABLE_BITS = 22
BURST_CAP = 4
"""A rare term counts at most this often for each document, so one book's names stay rare."""
_FREQUENT = 1e-4
_BATCH_TERMS = 8_000_000


class Counts:
    """For each key, its total and the number of documents that have it."""

    def __init__(self) -> None:
        self._parts: list[tuple[Keys, NDArray[np.int32], NDArray[np.int32]]] = []
        self._waiting = 0

    def add(self, keys: Keys, totals: NDArray[np.int32], documents: NDArray[np.int32]) -> None:
        self._parts.append((keys, totals, documents))
        self._waiting += len(keys)
        if self._waiting > max(_BATCH_TERMS, len(self._parts[0][0])):
            self.merged()

    def merged(self) -> tuple[Keys, NDArray[np.int32], NDArray[np.int32]]:
        keys, totals, documents = (np.concatenate(c) for c in zip(*self._parts, strict=True))
        order = np.argsort(keys)
        keys = keys[order]
        firsts = np.flatnonzero(np.concatenate(([True], keys[1:] != keys[:-1])))
        sums = [np.add.reduceat(c[order], firsts, dtype=np.int32) for c in (totals, documents)]
        self._parts, self._waiting = [(keys[firsts], sums[0], sums[1])], 0
        return self._parts[0]


def choose_vocabulary(documents: Iterable[Tokens]) -> Vocabulary:
    """The words that most documents have. The commonest come first, by a damped count."""
    counts = Counts()
    for tokens in documents:
        keys, times = np.unique(tokens.keys, return_counts=True)
        damped = times * min(1.0, 5000 / max(len(tokens.keys), 1))
        counts.add(keys, np.ceil(10 * damped).astype(np.int32), np.ones(len(keys), np.int32))
    keys, totals, spread = counts.merged()
    widest = np.argsort(-spread, kind="stable")[:VOCABULARY_SIZE]
    head = widest[: 2 * EVERYDAY_WORDS]
    head[:] = head[np.argsort(-totals[head], kind="stable")]
    return Vocabulary(keys[widest])


def count_terms(documents: Iterable[Tokens], vocabulary: Vocabulary) -> tuple[Counts, int]:
    """The sentences that each term is in, and the number of tokens."""
    counts, size = Counts(), 0
    for tokens in documents:
        index = TermIndex(np.zeros(1, np.uint16), triples=True)
        index.add(tokens, vocabulary.lookup(tokens.keys))
        totals = np.bincount(index.terms.ids[: index.terms.bounds[index.sentences]])
        counts.add(index.keys.copy(), totals.astype(np.int32), np.ones(len(totals), np.int32))
        size += len(tokens.keys)
    return counts, size


def level_table(counts: Counts, size: int) -> NDArray[np.uint16]:
    """The table that `level_of` reads. Where two terms want one entry, the commoner has it."""
    keys, totals, documents = counts.merged()
    shared = documents >= 2
    keys, totals, documents = keys[shared], totals[shared], documents[shared]
    frequent = (totals > _FREQUENT * size) & (documents > 0.1 * documents.max(initial=0))
    capped = np.where(frequent, totals, np.minimum(totals, BURST_CAP * documents))
    levels = np.rint(-LEVELS_PER_NAT * np.log(capped / size)).clip(1, 255).astype(np.uint16)
    order = np.argsort(levels, kind="stable")
    order = order[levels[order] < UNSEEN_LEVEL]
    slots, firsts = np.unique(keys[order] & np.uint64((1 << TABLE_BITS) - 1), return_index=True)
    table = np.zeros(1 << TABLE_BITS, np.uint16)
    table[slots] = (keys[order[firsts]] >> np.uint64(56)).astype(np.uint16) << 8
    table[slots] |= levels[order[firsts]]
    return table
