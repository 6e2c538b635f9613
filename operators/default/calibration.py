"""From the scorer's outputs to probabilities, and from a false-alarm rate to a threshold."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

RATES = (0.01, 0.02, 0.03, 0.05, 0.07, 0.1, 0.2, 0.35, 0.5, 0.75, 1.0)
_TAIL = 2.0
"""Beyond the measured rates and lengths, the threshold's log odds rise by this for each factor of
e. Calibrated odds would need 1."""


def sigmoid(log_odds: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(0.5 * log_odds)


def in_context(scores: Floats, words: int) -> Floats:
    """For each candidate, its score and its document's: one pasted passage makes more likely."""
    order = np.sort(np.concatenate(([-4.0, -4.0], scores)))
    best_other = np.where(scores >= order[-1], order[-2], order[-1]).clip(-4, 6)
    others = np.log1p(np.maximum(sigmoid(scores).sum() - sigmoid(scores), 0))
    length = np.full(len(scores), math.log(words / 3000))
    return np.stack([scores, best_other, others, length, np.ones(len(scores))], axis=1)


class Calibration(NamedTuple):
    """Fitted on texts that no network was trained on."""

    weights: list[float]
    """A logistic regression over `in_context`."""
    lengths: list[float]
    thresholds: list[list[float]]
    """For each length in words and each of `RATES`, the log odds that few enough clean documents'
    best candidates reach."""

    def log_odds(self, scores: Floats, words: int) -> Floats:
        return np.asarray((in_context(scores, words) * self.weights).sum(axis=1))

    def threshold(self, words: int, rate: float) -> float:
        by_length = [np.interp(math.log(rate), np.log(RATES), row) for row in self.thresholds]
        measured = float(np.interp(math.log(words), np.log(self.lengths), by_length))
        beyond = max(math.log(RATES[0] / rate), 0) + max(math.log(words / self.lengths[-1]), 0) / 4
        return measured + _TAIL * beyond

    def chosen(self, log_odds: Floats, words: int, rate: float) -> NDArray[np.bool_]:
        """None unless the best passes the threshold; then also all that are likelier than not."""
        threshold = self.threshold(words, rate)
        passed = log_odds.max(initial=-np.inf) >= threshold
        return log_odds >= (min(threshold, 0.0) if passed else np.inf)
