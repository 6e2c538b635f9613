"""Meaning: how alike stretches of a document are, as sums of trained word vectors.

A vector has two halves. The *topic* half was trained to tell a passage's neighbour from other
text, and the *source* half to tell any part of its document from other documents.
"""

import math

import numpy as np
from numpy.typing import NDArray

from ..compiled import inner_kernel, summing_kernel, wide
from ..lanes import load, prefetch, store
from ..tokens import Bounds

HALF = 48
HALVES = ("topic", "source")
WIDTH = 2 * HALF
PAIRED_WORDS = 64
"""Each ordered pair of the commonest tokens has a vector too, in the table's last rows."""

Comparisons = NDArray[np.int64]
"""Rows of (from, to, from, to, outside): two stretches of sentences, relative to one sentence.
With `outside`, the second is the whole document but for that stretch."""
Sums = NDArray[np.int32]
"""The sum of a document's vectors before each sentence. Integers, so any stretch's sum is exact."""


def likeness(sums: Sums, comparisons: Comparisons) -> NDArray[np.float32]:
    """In each half, the cosines of stretches that are counted from the start of the document."""
    cosines = np.empty((1, 2 * len(comparisons)), np.float32)
    compare(sums, comparisons, 0, len(sums) - 1, cosines, 0)
    return cosines


@inner_kernel
def pair_row(previous: int, word: int, rows: int) -> int:
    """The row of the vector for two adjacent tokens, or -1."""
    paired = 0 <= previous < PAIRED_WORDS and 0 <= word < PAIRED_WORDS
    return rows - 1 - previous * PAIRED_WORDS - word if paired else -1


@inner_kernel
def accumulate(
    vectors: NDArray[np.int8], words: NDArray[np.int32], bounds: Bounds, sums: Sums, first: int
) -> None:
    """Append sentences from `first` on, given as their tokens' places in the vocabulary."""
    total = load(sums[first], 0, WIDTH)
    for sentence in range(len(bounds) - 1):
        previous = -1
        for token in range(bounds[sentence], bounds[sentence + 1]):
            prefetch(vectors, words[token] * WIDTH)
            prefetch(vectors, words[token] * WIDTH + WIDTH - 1)
        for token in range(bounds[sentence], bounds[sentence + 1]):
            word = wide(words[token])
            for row in (word, pair_row(previous, word, len(vectors))):
                if row >= 0:
                    total = total + load(vectors, row * WIDTH, WIDTH)
            previous = word
        store(sums[first + sentence + 1], 0, total)


@summing_kernel
def compare(
    sums: Sums,
    comparisons: Comparisons,
    first: int,
    closed_length: int,
    cosines: NDArray[np.float32],
    column: int,
) -> None:
    """For each sentence from `first` on, the cosine of each comparison in each half."""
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
                cosines[row, column + 2 * k + half] = dot / (math.sqrt(norm_x) * math.sqrt(norm_y))
