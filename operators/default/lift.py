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

from ..compiled import inner_kernel, wide
from ..lanes import load, low_bytes, store
from .background import RARITY
from .terms import CLASS_NAMES, COMMON, COMMON_PAIR, Terms

RADII = (2, 8, 30, 150)
LAGS = 8
PRIOR_TOKENS = 8000.0
BACKGROUND_SHARE = 0.15
CLASSES = len(CLASS_NAMES)

# The measures of one class of terms: where each begins, and how many there are in all.
FAR, LEFT, UNSEEN_LEFT, RIGHT, UNSEEN_RIGHT, UNSEEN, MEASURES = 0, 4, 8, 9, 13, 14, 15
SUMS = CLASSES * MEASURES + 2 * LAGS

Echoes = NDArray[np.int64]
"""A term's sentences on one side. From the lowest byte up: how many are within each radius, how
many in all (two bytes), one bit for each lag, and the last bits of the nearest one's number."""
_TOTAL, _LAGS, _NEAREST = 32, 48, 56
_ONE_IN_EACH_RADIUS = 0x01010101
_WITHIN_LAGS = 255 << 8 * RADII.index(LAGS)
_LAG_BITS = (np.arange(256)[:, None] >> np.arange(LAGS) & 1).astype(np.float32)

# The rows of `lift`'s work space, which come after a row of products for each class.
_SHARES, _SMOOTHING, _OUTSIDE, _SURPRISE, WORK_ROWS = range(CLASSES, CLASSES + 5)
_MOST_FACTORS = 32


@inner_kernel
def walk(terms: Terms, first: int, stop: int, step: int, counts: Echoes, echoes: Echoes) -> None:
    """Give each term of sentences `first` to `stop` its echo, and keep `counts` for each id.

    Forwards, a walk goes on where the last one stopped. Backwards, it takes the whole document.
    """
    ids, bounds = terms.ids, terms.bounds
    for walked in range(stop - first):
        sentence = first + walked if step > 0 else stop - 1 - walked
        for r in range(len(RADII)):
            leaving = sentence - step * (RADII[r] + 1)
            if 0 <= leaving < stop:
                for at in range(bounds[leaving], bounds[leaving + 1]):
                    counts[ids[np.uint64(at)]] -= 1 << 8 * r
        start, base = bounds[sentence], bounds[first]
        for at in range(start, bounds[sentence + 1]):
            term = ids[np.uint64(at)]
            count = counts[term]
            lag = step * (sentence - (count >> _NEAREST))
            lags = (2 * (count >> _LAGS) + 1) << ((lag - 1) & (LAGS - 1)) & 255
            count = count & (1 << _LAGS) - 1 | (lags << _LAGS if count & _WITHIN_LAGS else 0)
            echoes[np.uint64(at - base)] = count
            count += _ONE_IN_EACH_RADIUS + ((count >> _TOTAL & 0xFFFF < 0xFFFF) << _TOTAL)
            counts[term] = count | (sentence & (LAGS - 1)) << _NEAREST


@inner_kernel
def lift(
    terms: Terms,
    first: int,
    stop: int,
    closed: bool,
    left: Echoes,
    right: Echoes,
    work: NDArray[np.float64],
    sums: NDArray[np.float32],
    sizes: NDArray[np.float32],
) -> None:
    """Add up each sentence's `SUMS`, and the number of its terms in each class.

    The sums are `MEASURES` for each class, then the terms shared with each of the `LAGS` sentences
    on the left and on the right. Factors are multiplied, for all four radii at once, and their
    logarithm is taken seldom, as it is the costly part.
    """
    ids, classes, bounds, token_bounds, levels = terms
    base = bounds[first]
    for sentence in range(first, stop):
        row, known = sums[sentence - first], stop if closed else sentence + 1
        size = sizes[sentence - first]
        for r in range(len(RADII)):
            m = work[_SMOOTHING, r] = 600.0 + 10.0 * RADII[r]
            lower = token_bounds[max(sentence - RADII[r], 0)]
            upper = token_bounds[min(sentence + RADII[r] + 1, known)]
            work[_OUTSIDE, r] = 1.0 / (token_bounds[known] - upper + lower + PRIOR_TOKENS)
            work[_SHARES, LEFT + r] = math.log(m / (token_bounds[sentence] - lower + m))
            work[_SHARES, RIGHT + r] = math.log(m / (upper - token_bounds[sentence + 1] + m))
        outside, smoothing = load(work[_OUTSIDE], 0, 4), load(work[_SMOOTHING], 0, 4)
        for c in range(CLASSES):
            for measure in range(MEASURES):
                work[c, measure] = 1.0
        for at in range(bounds[sentence], bounds[sentence + 1]):
            c, rarity = classes[np.uint64(at)], RARITY[levels[ids[np.uint64(at)]]]
            before = left[np.uint64(at - base)]
            after = right[np.uint64(at - base)] if closed else 0
            total_left, total_right = before >> _TOTAL & 0xFFFF, after >> _TOTAL & 0xFFFF
            near_left, near_right = low_bytes(before), low_bytes(after)
            beyond = float(total_left + total_right) - near_left - near_right
            ratio = (beyond * rarity + PRIOR_TOKENS) * outside
            surprise = rarity / (ratio * smoothing)
            products, far = work[c], BACKGROUND_SHARE + (1 - BACKGROUND_SHARE) * ratio
            store(products, FAR, load(products, FAR, 4) * far)
            store(products, LEFT, load(products, LEFT, 4) * (1.0 + near_left * surprise))
            store(products, RIGHT, load(products, RIGHT, 4) * (1.0 + near_right * surprise))
            measures = np.uint64(c * MEASURES)
            row[measures + np.uint64(UNSEEN_LEFT)] += np.float32(total_left == 0)
            row[measures + np.uint64(UNSEEN_RIGHT)] += np.float32(total_right == 0)
            row[measures + np.uint64(UNSEEN)] += np.float32(total_left + total_right == 0)
            if (c > COMMON) & (c != COMMON_PAIR) & ((before | after) >> _LAGS > 0):
                store(work[_SURPRISE], 0, surprise)
                weight = np.float32(math.log(1.0 + 4.0 * work[_SURPRISE, 1]))
                for lags, echo in ((SUMS - 2 * LAGS, before), (SUMS - LAGS, after)):
                    bits = load(_LAG_BITS, (echo >> _LAGS) * LAGS, LAGS)
                    store(row, lags, load(row, lags, LAGS) + weight * bits)
            size[c] += np.float32(1)
            if int(size[c]) % _MOST_FACTORS == 0:
                _take_logs(work, wide(c), row)
        for c in range(CLASSES):
            _take_logs(work, c, row)
            for r in range(len(RADII)):
                row[c * MEASURES + LEFT + r] += size[c] * work[_SHARES, LEFT + r]
                row[c * MEASURES + RIGHT + r] += size[c] * work[_SHARES, RIGHT + r]


@inner_kernel
def _take_logs(products: NDArray[np.float64], c: int, sums: NDArray[np.float32]) -> None:
    for measure in range(MEASURES):
        if products[c, measure] != 1.0:
            sums[c * MEASURES + measure] += math.log(products[c, measure])
            products[c, measure] = 1.0
