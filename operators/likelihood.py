"""The anomaly likelihood of Ahmad and Purdy, as section 4.2 of the paper gives it."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .compiled import bare_kernel, inner_kernel


class Windows(NamedTuple):
    scores: NDArray[np.float64]
    """The long window, as a ring."""
    totals: NDArray[np.float64]
    """The scores seen, and the window's sum and sum of squares."""
    rules: NDArray[np.float64]
    """The short window's length, and the least deviation."""


class AnomalyLikelihood:
    """How unusual the last few raw scores are, given the many before them (equations 2 to 5).

    It responds to a change in predictability, so it rises at the start of a foreign passage and
    falls at its end. A text that is foreign from its first sentence does not move it. Windows that
    are not yet full use what they have, so there is no warm-up. NaN is no score, and gets 0.5.

    >>> AnomalyLikelihood(4, 1).update(np.array([0, 0, 0, 1], np.float32)).round(2)
    array([0.5 , 0.5 , 0.5 , 0.93], dtype=float32)
    """

    def __init__(
        self, long_window: int, short_window: int = 5, least_deviation: float = 0.01
    ) -> None:
        if not 1 <= short_window <= long_window:
            raise ValueError("the short window must hold from 1 score to as many as the long one")
        rules = np.array([short_window, least_deviation])
        self.state = Windows(np.zeros(long_window), np.zeros(3), rules)

    def update(self, raw_scores: NDArray[np.float32]) -> NDArray[np.float32]:
        """The likelihood after each of the next scores."""
        out = np.empty(len(raw_scores), np.float32)
        _update(self.state, raw_scores, out)
        return out

    @property
    def nbytes(self) -> int:
        return sum(array.nbytes for array in self.state)


@inner_kernel
def likelihood_after(windows: Windows, raw_score: np.float32) -> float:
    """Take in one score."""
    window, totals, rules = windows
    score, short_window, least_deviation = np.float64(raw_score), int(rules[0]), rules[1]
    if math.isnan(score):
        return 0.5
    at = int(totals[0]) % len(window)
    totals[0] += 1
    totals[1] += score - window[at]
    totals[2] += score * score - window[at] * window[at]
    window[at] = score
    count = min(int(totals[0]), len(window))
    mean = totals[1] / count
    variance = (totals[2] - count * mean * mean) / max(count - 1, 1)
    recent = 0.0
    for back in range(min(count, short_window)):
        recent += window[at - back] / min(count, short_window)
    shift = (recent - mean) / math.sqrt(max(variance, least_deviation * least_deviation))
    return 0.5 * math.erfc(-shift / math.sqrt(2.0))


@bare_kernel
def _update(windows: Windows, scores: NDArray[np.float32], out: NDArray[np.float32]) -> None:
    for i in range(len(scores)):
        out[i] = likelihood_after(windows, scores[i])
