"""Lift and cohesion as in `lift`, for whole stretches, with suspect sentences discounted."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..compiled import bare_kernel
from .background import RARITY
from .lift import BACKGROUND_SHARE, CLASSES, PRIOR_TOKENS
from .meaning import Comparisons
from .terms import Terms

_SMOOTHING = 400.0
_COUNT = np.dtype(
    [
        ("whole", "f8"),  # A term's weight in the document.
        ("both", "f8"),  # Its weight in a comparison's two stretches.
        ("second", "i4"),  # Its sentences in the second.
        ("kind", "u4"),  # Its class where it first comes in either.
        ("due", "i8"),  # That comparison's number, from 1, until it has counted the term.
    ]
)


def affinities(terms: Terms, own: NDArray[np.float64], plan: Comparisons) -> NDArray[np.float64]:
    """For each comparison and class, a damped mean over the first stretch's distinct terms.

    `own` is the chance that each sentence is the host's.
    """
    out = np.zeros((len(plan), 3, CLASSES))
    out[:, 2] = 1
    _multiply(terms, own, plan, np.zeros(len(terms.levels), _COUNT), out)
    return np.asarray((out[:, 0] + np.log(out[:, 2])) / (out[:, 1] + 5) ** 0.75)


@bare_kernel
def _multiply(
    terms: Terms,
    own: NDArray[np.float64],
    plan: Comparisons,
    counts: NDArray[Any],
    out: NDArray[np.float64],
) -> None:
    """`out` gets a sum of logarithms, the number of terms, and the factors not yet in the sum."""
    ids, classes, bounds, token_bounds, levels = terms
    total = PRIOR_TOKENS
    for sentence in range(len(own)):
        weight = own[sentence]
        total += weight * (token_bounds[sentence + 1] - token_bounds[sentence])
        for at in range(bounds[sentence], bounds[sentence + 1]):
            counts[ids[np.uint64(at)]].whole += weight
    for k in range(len(plan)):
        a, b, c, d = plan[k, 0], plan[k, 1], plan[k, 2], plan[k, 3]
        rest, second = total, token_bounds[d] - token_bounds[c] + _SMOOTHING
        for sentence in range(min(a, c), max(b, d)):
            weight, in_second = own[sentence], c <= sentence < d
            if in_second or a <= sentence < b:
                rest -= weight * (token_bounds[sentence + 1] - token_bounds[sentence])
                for at in range(bounds[sentence], bounds[sentence + 1]):
                    count = counts[ids[np.uint64(at)]]
                    met = count.due == k + 1
                    count.both = count.both * met + weight
                    count.second = count.second * met + in_second
                    count.kind = count.kind * met + classes[np.uint64(at)] * (1 - met)
                    count.due = k + 1
        sums, sizes, products = out[k, 0], out[k, 1], out[k, 2]
        for at in range(bounds[a], bounds[b]):
            term = ids[np.uint64(at)]
            count, rarity = counts[term], RARITY[levels[term]]
            if count.due:
                count.due, kind = 0, count.kind
                ratio = (max(count.whole - count.both, 0.0) * rarity + PRIOR_TOKENS) / rest
                if plan[k, 4]:
                    products[kind] *= BACKGROUND_SHARE + (1 - BACKGROUND_SHARE) * ratio
                else:
                    products[kind] *= (count.second * rarity / ratio + _SMOOTHING) / second
                sizes[kind] += 1
                if not 1e-200 < products[kind] < 1e200:
                    sums[kind] += math.log(products[kind])
                    products[kind] = 1.0
