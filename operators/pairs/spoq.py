"""SPOQ and its two filters, as published (Algorithms 3 to 5).

They weigh only the closest occurrences of each pair and have fixed thresholds. `Finder` is the
search to use; these show what it improves on.
"""

import numpy as np
from numpy.typing import NDArray

from .encoding import CPPP

Weights = NDArray[np.int64]


def spoq(text: CPPP, term: CPPP) -> Weights:
    """For each character of the text, the number of the term's pairs that it helps to match.

    Each of the term's pairs votes for all the text's whose distance is nearest to its own.

    >>> from textseam.operators.pairs.encoding import encode_cppp
    >>> spoq(encode_cppp("tree-trimmer"), encode_cppp("trim")).tolist()
    [1, 1, 0, 0, 0, 3, 3, 3, 3, 0, 0, 0]
    """
    weights = np.zeros(text.length, np.int64)
    _, in_text, in_term = np.intersect1d(text.pairs, term.pairs, True, return_indices=True)
    for text_pair, term_pair in zip(in_text, in_term, strict=True):
        prior, current = text.sector(text_pair)
        term_prior, term_current = term.sector(term_pair)
        distances, repeats = np.unique(term_current - term_prior, return_counts=True)
        for distance, votes in zip(distances, repeats, strict=True):
            proximity = np.abs(current - prior - distance)
            nearest = proximity == proximity.min()
            np.add.at(weights, prior[nearest], votes)
            np.add.at(weights, current[nearest], votes)
    return weights


def frequency_filter(weights: Weights) -> Weights:
    """Algorithm 4: drop the weights of 1, and then those with a zero on both sides."""
    kept = np.where(weights == 1, 0, weights)
    kept[1:-1][(kept[:-2] == 0) & (kept[2:] == 0)] = 0
    return kept


def length_filter(weights: Weights, threshold: int = 2) -> Weights:
    """Algorithm 5: 1 within each run of at least `threshold` weights above zero, and else 0."""
    edges = np.flatnonzero(np.diff(weights > 0, prepend=False, append=False)).reshape(-1, 2)
    kept = np.zeros_like(weights)
    for start, end in edges[edges[:, 1] - edges[:, 0] >= threshold]:
        kept[start:end] = 1
    return kept
