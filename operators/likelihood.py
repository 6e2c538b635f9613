"""The anomaly likelihood of Ahmad and Purdy, as section 4.2 of the paper gives it."""

import math

import numpy as np
from numpy.typing import NDArray

from .compiled import kernel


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
        self._short_window = short_window
        self._least_deviation = least_deviation
        self._window = np.zeros(long_window)
        self._totals = np.zeros(3)  # Scores seen, and the window's sum and sum of squares.

    def update(self, raw_scores: NDArray[np.float32]) -> NDArray[np.float32]:
        """The likelihood after each of the next scores."""
        out = np.empty(len(raw_scores), np.float32)
        _update(
            self._window, self._totals, self._short_window, self._least_deviation, raw_scores, out
        )
        return out

    @property
    def nbytes(self) -> int:
        return self._window.nbytes + self._totals.nbytes


@kernel
def _update(
    window: NDArray[np.float64],
    totals: NDArray[np.float64],
    short_window: int,
    least_deviation: float,
    scores: NDArray[np.float32],
    out: NDArray[np.float32],
) -> None:
    for i in range(len(scores)):
        score = np.float64(scores[i])
        if math.isnan(score):
            out[i] = 0.5
            continue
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
        out[i] = 0.5 * math.erfc(-shift / math.sqrt(2.0))
