"""F6 to F9: how much the rest of the document uses the words of one part."""

import math

import numpy as np
from numpy.typing import NDArray

from ..compiled import kernel
from ..tokens import Bounds, Keys


class RelationalFrequency:
    """A word in a part scores `log2((n_doc(w) - n_part(w) + 1) / n_doc(commonest word))`.

    The paper gives no formula, only that words found nowhere else score low.
    """

    def __init__(self, words: Keys) -> None:
        _, self._ids, self._counts = np.unique(words, return_inverse=True, return_counts=True)
        # Taken alone, each use of a word has n_part = 1.
        self._usual = np.log2(self._counts / self._counts.max()) @ self._counts / len(words)

    def describe(self, starts: Bounds, ends: Bounds) -> NDArray[np.float32]:
        """For each run of words: the mean, lowest and highest, and the mean less the text's."""
        rows = np.empty((len(starts), 4), np.float32)
        _describe(self._ids, self._counts, self._counts.max(), starts, ends, rows)
        rows[:, 3] = rows[:, 0] - self._usual
        return rows


@kernel
def _describe(
    ids: NDArray[np.int64],
    counts: NDArray[np.int64],
    commonest: int,
    starts: Bounds,
    ends: Bounds,
    rows: NDArray[np.float32],
) -> None:
    inside = np.zeros(len(counts), np.int64)
    for part in range(len(starts)):
        words = ids[starts[part] : ends[part]]
        total, lowest, highest = 0.0, math.inf, -math.inf
        for word in words:
            inside[word] += 1
        for word in words:
            score = math.log2((counts[word] - inside[word] + 1) / commonest)
            total, lowest, highest = total + score, min(lowest, score), max(highest, score)
        for word in words:
            inside[word] = 0
        rows[part, 0], rows[part, 1], rows[part, 2] = total / len(words), lowest, highest
