"""Which of the live network's guesses become division points."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..compiled import bare_kernel, inner_kernel
from ..model import MAX_DELAY, Point
from ..pinned import Firsts, Group, Pinned, alone, group, member
from .panels import Matrix

THRESHOLD = 0.4
"""F1 is highest when points are named from about half the F1 that is reached."""

LONGEST_LULL = 3
_HINT_MARGIN = 3.5
"""A sentence whose log odds are this far short, two sentences on, very seldom becomes a point."""

_WAITING = MAX_DELAY + 1
_COUNTERS = "sent offset english seen settled barred"
_STATE = np.dtype(
    [
        *((name, "i8") for name in _COUNTERS.split()),
        ("seqs", "i8", _WAITING),  # A ring of the judged sentences that are not yet settled.
        ("offsets", "i8", _WAITING),
        ("odds", "f8", _WAITING),  # The latest row of the network's.
    ]
)


class PointScale(NamedTuple):
    """Turns the network's log odds into a point's. Changes are sparser in long documents."""

    slope: float = 1.0
    by_position: float = 0.0
    intercept: float = 0.0


class Guesses(NamedTuple):
    """Sentences as sent, and what is known of those that were judged."""

    lengths: NDArray[np.int64]
    judged: NDArray[np.int64]
    """The index of each judged sentence, which has a row in the arrays below."""
    odds: Matrix
    """Column d is for a change at the judged sentence d before this one."""
    englishness: NDArray[np.int64]


_NONE = np.zeros(0, np.int64)
_END = Guesses(np.zeros(MAX_DELAY, np.int64), _NONE, np.zeros((0, _WAITING), np.float32), _NONE)


class PointPicker:
    """Decides on each sentence when `MAX_DELAY` more have been sent, judged or not.

    It is silent while the text so far is not English.
    """

    def __init__(self, scale: PointScale, threshold: float = THRESHOLD) -> None:
        self._rule = np.array([*scale, math.log(threshold / (1 - threshold))])
        self._state = Pinned(np.zeros(1, _STATE))

    def feed(self, guesses: Guesses) -> list[Point]:
        """The points that the next sentences settle."""
        return self.feed_each([self], guesses, alone(len(guesses.lengths)))[0][0]

    def finish(self) -> list[Point]:
        """Those among the last sentences, once no more will come."""
        return self.feed(_END)

    @staticmethod
    def feed_each(
        pickers: "Sequence[PointPicker]", guesses: Guesses, firsts: Firsts
    ) -> tuple[list[list[Point]], list[int]]:
        """`feed`, for several documents with one scale and threshold, and each one's lull."""
        states = group([picker._state for picker in pickers])
        found, lulls = np.empty((len(guesses.lengths), 4)), np.empty(len(pickers), np.int64)
        count = _pick(states, firsts, *guesses, pickers[0]._rule, found, lulls)
        points: list[list[Point]] = [[] for _ in pickers]
        for document, seq, offset, score in found[:count].tolist():
            points[int(document)].append(Point(int(seq), int(offset), round(score, 3)))
        return points, lulls.tolist()


@inner_kernel
def _scaled(s: Any, position: int, rule: NDArray[np.float64]) -> float:
    """The log odds of a point at a judged sentence, as the latest row has them."""
    slope, by_position, intercept = rule[0], rule[1], rule[2]
    odds = s.odds[s.seen - 1 - position]
    return float(slope * odds + by_position * math.log1p(position) + intercept)


@bare_kernel
def _pick(
    states: Group[NDArray[Any]],
    firsts: Firsts,
    lengths: NDArray[np.int64],
    judged: NDArray[np.int64],
    all_odds: Matrix,
    englishness: NDArray[np.int64],
    rule: NDArray[np.float64],
    found: NDArray[np.float64],
    lulls: NDArray[np.int64],
) -> int:
    least = rule[-1]
    row = count = 0
    for document in range(len(firsts) - 1):
        s = member(states, document)[0]
        for sentence in range(firsts[document], firsts[document + 1]):
            if row < len(judged) and judged[row] == sentence:
                s.seqs[s.seen % _WAITING], s.offsets[s.seen % _WAITING] = s.sent, s.offset
                for delay in range(_WAITING):
                    s.odds[delay] = all_odds[row, delay]
                s.seen += 1
                s.english += englishness[row]
                row += 1
            position, at = s.settled, s.settled % _WAITING
            if position < s.seen and s.seqs[at] + MAX_DELAY == s.sent:
                s.settled += 1
                delay = s.seen - s.settled
                odds = _scaled(s, position, rule)
                peak = delay == 0 or s.odds[delay] >= s.odds[delay - 1]
                # A point is never at the first sentence, nor next to the last point.
                if peak and odds >= least and position > s.barred:
                    s.barred = position + 1
                    found[count, 0], found[count, 1] = document, s.seqs[at]
                    found[count, 2], found[count, 3] = s.offsets[at], 1 / (1 + math.exp(-odds))
                    count += s.english > 0
            s.sent += 1
            s.offset += lengths[sentence]
        lulls[document] = LONGEST_LULL
        for position in range(s.settled, s.seen):
            if _scaled(s, position, rule) > least - _HINT_MARGIN:
                due = s.seqs[position % _WAITING] + MAX_DELAY - s.sent
                lulls[document] = min(lulls[document], due)
    return count
