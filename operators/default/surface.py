"""What a sentence looks like: its first and last tokens, its commonest words, its quotation marks.

These let a network follow tense, person and open quotations from one sentence to the next.
"""

import math

import numpy as np
from numpy.typing import NDArray

from ..compiled import bare_kernel, wide
from ..tokens import CAPITAL, NUMBER, UPPER, Bounds, Codes, Tokens

CUE_WORDS = 507
CUE_VALUES = CUE_WORDS + UPPER + 1
CUES = 4
"""A sentence's first two and last two tokens: the word if it is common, or else its shape."""

COUNTED_WORDS = 80
_DOUBLE, _SINGLE, _SHAPES = COUNTED_WORDS, COUNTED_WORDS + 2, COUNTED_WORDS + 4
COUNTS = _SHAPES + 3
"""The commonest tokens; quotation marks that open and close; numbers and capitals."""


def surface(
    tokens: Tokens, words: NDArray[np.int32], rows: NDArray[np.float32]
) -> NDArray[np.int64]:
    """Each sentence's cues. The square roots of its counts go in the last columns of `rows`."""
    cues = np.zeros((len(rows), CUES), np.int64)
    places = tokens.starts, tokens.ends
    _describe(words, tokens.shapes, *places, tokens.codes, tokens.bounds, rows, cues)
    return cues


@bare_kernel
def _describe(
    words: NDArray[np.int32],
    shapes: NDArray[np.uint8],
    starts: NDArray[np.int32],
    ends: NDArray[np.int32],
    codes: Codes,
    bounds: Bounds,
    rows: NDArray[np.float32],
    cues: NDArray[np.int64],
) -> None:
    for sentence in range(len(cues)):
        start, stop = bounds[sentence], bounds[sentence + 1]
        counts = rows[sentence, -COUNTS:]
        for token in range(start, stop):
            if 0 <= words[token] < COUNTED_WORDS:
                counts[words[token]] += 1
            if shapes[token] == NUMBER or (shapes[token] >= CAPITAL and token > start):
                counts[_SHAPES + max(wide(shapes[token]) - CAPITAL + 1, 0)] += 1
            mark = codes[starts[token]]
            if ends[token] - starts[token] == 1 and (mark == ord('"') or mark == ord("'")):
                opens = token == start or starts[token] > ends[token - 1]
                counts[(_DOUBLE if mark == ord('"') else _SINGLE) + opens] += 1
        for i in range(COUNTS):
            counts[i] = math.sqrt(counts[i])
        for cue in range(CUES if stop > start else 0):
            token = min(start + cue, stop - 1) if cue < 2 else max(stop + cue - CUES, start)
            common = 0 <= words[token] < CUE_WORDS
            cues[sentence, cue] = words[token] if common else CUE_WORDS + shapes[token]
