"""Why a section stands out, read from the counts and the columns that the networks were given."""

import numpy as np

from ...schemas.events import Reasons, Signal
from ..tokens import LOWER, Tokens
from .background import LEVELS_PER_NAT
from .layout import CLOSED
from .passages import Reading
from .terms import COMMON, COMMON_PAIR, EVERYDAY, MARK, NAME, PAIR, RARE, TRIPLE

MOST_WORDS, MOST_HABITS, MOST_SIGNALS = 8, 6, 4
LONGEST_WORD = 30
LEAST_EXPECTED = 1.0
"""A habit is missing only if the rest of the text would lead one to expect it this often."""
LEAST_SHIFT = 0.3
_HABITS = 200

_SIGNALS = {
    "use of the document's words": [CLOSED.far_lift(c) for c in (EVERYDAY, RARE)],
    "use of the document's names": [CLOSED.far_lift(NAME)],
    "use of the document's phrases": [CLOSED.far_lift(c) for c in (PAIR, TRIPLE)],
    "function-word habits": [CLOSED.far_lift(c) for c in (COMMON, COMMON_PAIR)],
    "punctuation habits": [CLOSED.far_lift(MARK)],
    "likeness in topic": [CLOSED.far_likeness("topic")],
    "likeness in manner": [CLOSED.far_likeness("source")],
    "temporal-memory surprise": [CLOSED.families.index("signal: surprise")],
    "anomaly likelihood": [CLOSED.families.index("signal: likelihood")],
}


class Explainer:
    """Gives the reasons for any stretch of one document's judged sentences."""

    def __init__(self, reading: Reading, tokens: Tokens) -> None:
        self._tokens = tokens
        self._ids = reading.index.ids_of(tokens.keys)
        self._totals = np.bincount(self._ids)
        self._examples = np.zeros(len(self._totals), np.int64)
        self._examples[self._ids] = np.arange(len(self._ids))
        self._surprise = reading.terms.levels[: len(self._totals)] / LEVELS_PER_NAT
        repeated = np.flatnonzero(self._totals > 2)
        lift = np.log(self._totals[repeated] / len(self._ids)) + self._surprise[repeated]
        strength = self._totals[repeated] * (lift - 0.4)
        order = np.argsort(-strength, kind="stable")[:_HABITS]
        self._habits = repeated[order[strength[order] > 0]]
        signals = np.stack([reading.values[:, c].sum(1) for c in _SIGNALS.values()], axis=1)
        self._signals = (signals - signals.mean(0)) / (signals.std(0) + 1e-6)

    def reasons(self, first: int, stop: int) -> Reasons:
        start, end = self._tokens.bounds[first], self._tokens.bounds[stop]
        ids, counts = np.unique(self._ids[start:end], return_counts=True)
        only_here = (counts == self._totals[ids]) & (
            self._tokens.shapes[self._examples[ids]] >= LOWER
        )
        weights = (counts * self._surprise[ids])[only_here]
        own = ids[only_here][np.argsort(-weights, kind="stable")]
        nearest = ids[ids.searchsorted(self._habits).clip(max=len(ids) - 1)]
        absent = self._habits[nearest != self._habits]
        expected = self._totals[absent] * (end - start) / max(len(self._ids) - end + start, 1)
        shifts = zip(_SIGNALS, self._signals[first:stop].mean(0).tolist(), strict=True)
        moved = sorted(shifts, key=lambda pair: -abs(pair[1]))[:MOST_SIGNALS]
        return Reasons(
            own_words=self._words(own[:MOST_WORDS].tolist()),
            missing_habits=self._words(absent[expected >= LEAST_EXPECTED][:MOST_HABITS].tolist()),
            signals=[Signal(name=n, shift=round(s, 2)) for n, s in moved if abs(s) >= LEAST_SHIFT],
        )

    def _words(self, ids: list[int]) -> list[str]:
        return [self._tokens.word(self._examples[i])[:LONGEST_WORD] for i in ids]
