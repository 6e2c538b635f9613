"""CP and CPPP: a text as the ordered pairs of its characters (Algorithms 1 and 2)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...schemas.errors import TextseamError
from .characters import Offsets, to_codes, to_text

WINDOW = 20
"""The paper's winSize: characters further apart than this form no pair."""
MAX_POINTS = 50_000_000
"""Encoding takes about 40 bytes for each pair of positions."""

Pairs = NDArray[np.uint64]
"""Sorted and distinct; the prior character's code point is in the high half of each."""


@dataclass(frozen=True, eq=False)
class CPPP:
    """Every occurrence of every pair. Positions count from 0, where the paper's count from 1.

    Pair i has the points `bounds[i]` to `bounds[i + 1]` of `prior` and `current`.

    >>> encoded = encode_cppp("tree")
    >>> encoded.positions("re")
    [(1, 2), (1, 3)]
    >>> encoded.decode()
    'tree'
    """

    pairs: Pairs
    bounds: Offsets
    prior: NDArray[np.int32]
    current: NDArray[np.int32]
    length: int
    lone: str = ""
    """A text of one character, which forms no pair."""

    def sector(self, index: int) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        """The prior and the current positions of one pair."""
        points = slice(self.bounds[index], self.bounds[index + 1])
        return self.prior[points], self.current[points]

    def positions(self, pair: str) -> list[tuple[int, int]]:
        key = np.uint64(ord(pair[0]) << 32 | ord(pair[1]))
        index = int(np.searchsorted(self.pairs, key))
        if index == len(self.pairs) or self.pairs[index] != key:
            return []
        prior, current = self.sector(index)
        return sorted(zip(prior.tolist(), current.tolist(), strict=True))

    def decode(self) -> str:
        codes = np.zeros(self.length, np.uint32)
        pairs = np.repeat(self.pairs, np.diff(self.bounds))
        codes[self.prior], codes[self.current] = pairs >> np.uint64(32), pairs.astype(np.uint32)
        return self.lone or to_text(codes)


def encode_cppp(text: str, window: int = WINDOW) -> CPPP:
    keys, prior, current = _points(text, window)
    order = np.argsort(keys, kind="stable")
    pairs, counts = np.unique(keys, return_counts=True)
    bounds = np.concatenate([[0], np.cumsum(counts)])
    lone = text if len(text) == 1 else ""
    return CPPP(pairs, bounds, prior[order], current[order], len(text), lone)


def encode_cp(text: str, window: int = WINDOW) -> Pairs:
    """The set of pairs, with a space on each side of the text as in Figure 1.

    >>> spell(encode_cp("at"))
    ['  ', ' a', ' t', 'a ', 'at', 't ']
    """
    return np.unique(_points(f" {text} ", window)[0])


def spell(pairs: Pairs) -> list[str]:
    return [chr(pair >> 32) + chr(pair & 0xFFFFFFFF) for pair in pairs.tolist()]


def cp_similarity(first: Pairs, second: Pairs) -> float:
    """The share of all their pairs that two CP encodings have in common (Jaccard's index)."""
    common = len(np.intersect1d(first, second, assume_unique=True))
    return common / (len(first) + len(second) - common)


def _points(text: str, window: int) -> tuple[Pairs, NDArray[np.int32], NDArray[np.int32]]:
    if window < 1:
        raise TextseamError("the window must be at least 1")
    reach = min(window, len(text))
    if len(text) * reach > MAX_POINTS:
        raise TextseamError(f"the text's length times the window may be at most {MAX_POINTS:,}")
    codes = to_codes(text).astype(np.uint64)
    ends = np.add.outer(np.arange(len(text)), np.arange(1, reach + 1)).astype(np.int32)
    inside = ends < len(text)
    prior, current = np.nonzero(inside)[0].astype(np.int32), ends[inside]
    return codes[prior] << np.uint64(32) | codes[current], prior, current
