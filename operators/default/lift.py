"""Lift: a host sentence uses its document's terms more than English does; a pasted one does not.

For a term with background probability p, and each radius R in sentences:

- far lift is `log(0.15 + 0.85 f / p)`, where `f = (count outside ±R + 8000 p) / (tokens outside
  ±R + 8000)`;
- cohesion with one side is `log((count within R there / f + m) / (tokens there + m))`, with
  `m = 600 + 10 R`.

While a document is open nothing lies to the right, and the same sums serve.
"""

import math

import numpy as np
from numpy.typing import NDArray

from ..compiled import bare_kernel, inner_kernel
from ..growing import with_room
from ..tokens import Bounds
from .background import RARITY
from .terms import CLASS_NAMES, COMMON, COMMON_PAIR, Terms

RADII = (2, 8, 30, 150)
LAGS = 8
PRIOR_TOKENS = 8000.0
BACKGROUND_SHARE = 0.15
CLASSES = len(CLASS_NAMES)

# The measures of one class of terms: where each begins, and how many there are in all.
FAR, LEFT, UNSEEN_LEFT, RIGHT, UNSEEN_RIGHT, UNSEEN, MEASURES = 0, 4, 8, 9, 13, 14, 15

ECHO = np.dtype(
    [("near", np.uint8, len(RADII)), ("total", np.uint16), ("lags", np.uint8)], align=True
)
"""A term's sentences on one side: within each radius, in all, and as one bit for each lag."""
Echoes = NDArray[np.void]

_MOST_FACTORS = 32


class EchoCounter:
    """Walks through a document in one direction, and tells where each term has been before."""

    def __init__(self) -> None:
        self._counts = np.zeros(0, ECHO)
        self._latest = np.zeros(0, np.int32)

    @property
    def nbytes(self) -> int:
        return self._counts.nbytes + self._latest.nbytes

    def walk(self, terms: Terms, first: int, stop: int, step: int) -> Echoes:
        """The echoes of the terms of sentences `first` to `stop`. Walk backwards in one call."""
        self._counts = with_room(self._counts, len(terms.levels))
        self._latest = with_room(self._latest, len(terms.levels))
        echoes = np.empty(terms.bounds[stop] - terms.bounds[first], ECHO)
        _walk(terms.ids, terms.bounds, first, stop, step, self._counts, self._latest, echoes)
        return echoes


@bare_kernel
def _walk(
    ids: NDArray[np.int32],
    bounds: Bounds,
    first: int,
    stop: int,
    step: int,
    counts: Echoes,
    latest: NDArray[np.int32],
    echoes: Echoes,
) -> None:
    for walked in range(stop - first):
        sentence = first + walked if step > 0 else stop - 1 - walked
        for r in range(len(RADII)):
            leaving = sentence - step * (RADII[r] + 1)
            if 0 <= leaving < stop:
                for at in range(bounds[leaving], bounds[leaving + 1]):
                    counts[ids[at]]["near"][r] -= 1
        for at in range(bounds[sentence], bounds[sentence + 1]):
            count = counts[ids[at]]
            lag = min(abs(sentence - latest[ids[at]]), LAGS + 1)
            if count["total"] > 0:
                count["lags"] = ((2 * np.int64(count["lags"]) + 1) << (lag - 1)) & 255
            echoes[at - bounds[first]] = count
            latest[ids[at]] = sentence
            count["total"] += count["total"] < 65535
            for r in range(len(RADII)):
                count["near"][r] += 1


def lift(
    terms: Terms, first: int, stop: int, left: Echoes, right: Echoes
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """For each sentence, its sums and the number of its terms in each class.

    The sums are `MEASURES` for each class, then the terms shared with each of the `LAGS` sentences
    on the left and on the right. `right` is empty while the document is open.
    """
    sums = np.zeros((stop - first, CLASSES * MEASURES + 2 * LAGS), np.float32)
    sizes = np.zeros((stop - first, CLASSES), np.float32)
    _lift(*terms, first, stop, left, right, np.empty((CLASSES + 3, MEASURES)), sums, sizes)
    return sums, sizes


@bare_kernel
def _lift(
    ids: NDArray[np.int32],
    classes: NDArray[np.uint8],
    bounds: Bounds,
    token_bounds: Bounds,
    levels: NDArray[np.uint8],
    first: int,
    stop: int,
    left: Echoes,
    right: Echoes,
    work: NDArray[np.float64],
    sums: NDArray[np.float32],
    sizes: NDArray[np.float32],
) -> None:
    """Factors are multiplied, and their logarithm is taken seldom, as it is the costly part."""
    closed, shares, smoothing, outside = len(right) > 0, CLASSES, CLASSES + 1, CLASSES + 2
    for sentence in range(first, stop):
        row, known = sentence - first, stop if closed else sentence + 1
        for r in range(len(RADII)):
            m = work[smoothing, r] = 600.0 + 10.0 * RADII[r]
            lower = token_bounds[max(sentence - RADII[r], 0)]
            upper = token_bounds[min(sentence + RADII[r] + 1, known)]
            work[outside, r] = 1.0 / (token_bounds[known] - upper + lower + PRIOR_TOKENS)
            work[shares, LEFT + r] = math.log(m / (token_bounds[sentence] - lower + m))
            work[shares, RIGHT + r] = math.log(m / (upper - token_bounds[sentence + 1] + m))
        for c in range(CLASSES):
            for measure in range(MEASURES):
                work[c, measure] = 1.0
        for at in range(bounds[sentence], bounds[sentence + 1]):
            c, rarity = classes[at], RARITY[levels[ids[at]]]
            before = left[at - bounds[first]]
            after = right[at] if closed else before
            total = np.int64(before["total"]) + closed * np.int64(after["total"])
            weight = 0.0
            for r in range(len(RADII)):
                near_left, near_right = before["near"][r], closed * after["near"][r]
                ratio = ((total - near_left - near_right) * rarity + PRIOR_TOKENS) * work[
                    outside, r
                ]
                surprise = rarity / (ratio * work[smoothing, r])
                work[c, FAR + r] *= BACKGROUND_SHARE + (1 - BACKGROUND_SHARE) * ratio
                work[c, LEFT + r] *= 1.0 + near_left * surprise
                work[c, RIGHT + r] *= 1.0 + near_right * surprise
                weight = surprise if r == 1 else weight
            sums[row, c * MEASURES + UNSEEN_LEFT] += before["total"] == 0
            sums[row, c * MEASURES + UNSEEN_RIGHT] += after["total"] == 0
            sums[row, c * MEASURES + UNSEEN] += total == 0
            lags = np.int64(before["lags"]) | (closed * np.int64(after["lags"])) << LAGS
            if c > COMMON and c != COMMON_PAIR and lags:
                weight = math.log(1.0 + 4.0 * weight)
                for lag in range(2 * LAGS):
                    sums[row, CLASSES * MEASURES + lag] += weight * ((lags >> lag) & 1)
            sizes[row, c] += 1
            if int(sizes[row, c]) % _MOST_FACTORS == 0:
                _take_logs(work, c, sums, row)
        for c in range(CLASSES):
            _take_logs(work, c, sums, row)
            for r in range(len(RADII)):
                sums[row, c * MEASURES + LEFT + r] += sizes[row, c] * work[shares, LEFT + r]
                sums[row, c * MEASURES + RIGHT + r] += sizes[row, c] * work[shares, RIGHT + r]


@inner_kernel
def _take_logs(products: NDArray[np.float64], c: int, sums: NDArray[np.float32], row: int) -> None:
    for measure in range(MEASURES):
        if products[c, measure] != 1.0:
            sums[row, c * MEASURES + measure] += math.log(products[c, measure])
            products[c, measure] = 1.0
