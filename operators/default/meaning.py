"""Meaning: how alike stretches of a document are, as sums of trained word vectors.

A vector has two halves. The *topic* half was trained to tell a passage's neighbour from other
text, and the *source* half to tell any part of its document from other documents.
"""

import math

import numpy as np
from numpy.typing import NDArray

from ..compiled import bare_kernel, inner_kernel, summing_kernel
from ..growing import with_room
from ..tokens import Bounds

HALF = 48
HALVES = ("topic", "source")
PAIRED_WORDS = 64
"""Each ordered pair of the commonest tokens has a vector too, in the table's last rows."""

Comparisons = NDArray[np.int64]
"""Rows of (from, to, from, to, outside): two stretches of sentences, relative to one sentence.
With `outside`, the second is the whole document but for that stretch."""


class Meaning:
    """Running sums of a document's vectors. Integers, so any stretch's sum is exact."""

    def __init__(self, vectors: NDArray[np.int8]) -> None:
        self._vectors = vectors
        self._sums = np.zeros((1, 2 * HALF), np.int32)
        self._sentences = 0

    @property
    def nbytes(self) -> int:
        return self._sums.nbytes

    def add(self, words: NDArray[np.int32], bounds: Bounds) -> None:
        """Append sentences, given as their tokens' places in the vocabulary."""
        first = self._sentences
        self._sentences += len(bounds) - 1
        self._sums = with_room(self._sums, self._sentences + 1)
        _accumulate(self._vectors, words, bounds, self._sums[first:])

    def compare(
        self, comparisons: Comparisons, first: int, stop: int, closed: bool
    ) -> NDArray[np.float32]:
        """For each of these sentences, the cosine of each comparison in each half."""
        cosines = np.empty((stop - first, 2 * len(comparisons)), np.float32)
        _compare(self._sums, comparisons, first, self._sentences if closed else 0, cosines)
        return cosines


@inner_kernel
def pair_row(previous: int, word: int, rows: int) -> int:
    """The row of the vector for two adjacent tokens, or -1."""
    paired = 0 <= previous < PAIRED_WORDS and 0 <= word < PAIRED_WORDS
    return rows - 1 - previous * PAIRED_WORDS - word if paired else -1


@bare_kernel
def _accumulate(
    vectors: NDArray[np.int8], words: NDArray[np.int32], bounds: Bounds, sums: NDArray[np.int32]
) -> None:
    for sentence in range(len(bounds) - 1):
        for d in range(2 * HALF):
            sums[sentence + 1, d] = sums[sentence, d]
        for token in range(bounds[sentence], bounds[sentence + 1]):
            previous = words[token - 1] if token > bounds[sentence] else -1
            for row in (np.int64(words[token]), pair_row(previous, words[token], len(vectors))):
                if row >= 0:
                    for d in range(sums.shape[1]):
                        sums[sentence + 1, d] += vectors[row, d]


@summing_kernel
def _compare(
    sums: NDArray[np.int32],
    comparisons: Comparisons,
    first: int,
    closed_length: int,
    cosines: NDArray[np.float32],
) -> None:
    for row in range(len(cosines)):
        sentence = first + row
        known = max(closed_length, sentence + 1)
        for k in range(len(comparisons)):
            a = min(max(sentence + comparisons[k, 0], 0), known)
            b = min(max(sentence + comparisons[k, 1], 0), known)
            c = min(max(sentence + comparisons[k, 2], 0), known)
            d = min(max(sentence + comparisons[k, 3], 0), known)
            whole, sign = known * comparisons[k, 4], np.float32(1 - 2 * comparisons[k, 4])
            for half in range(2):
                dot, norm_x, norm_y = np.float32(0), np.float32(1), np.float32(1)
                for i in range(half * HALF, (half + 1) * HALF):
                    x = np.float32(np.int32(sums[b, i] - sums[a, i]))
                    y = sign * np.float32(np.int32(sums[d, i] - sums[c, i]))
                    y += np.float32(sums[whole, i])
                    dot += x * y
                    norm_x += x * x
                    norm_y += y * y
                cosines[row, 2 * k + half] = dot / (math.sqrt(norm_x) * math.sqrt(norm_y))
