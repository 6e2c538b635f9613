"""Candidate passages, and what the scorer knows of each.

A digression and a pasted passage both differ from their surroundings. But take a pasted one out
and the text on its two sides joins up again, and nothing else in the document leads to it. So each
candidate is compared with its sides, its sides with each other, and all with the distant text.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..tokens import Tokens
from .affinity import affinities
from .background import Background
from .chain import ENDS, INSIDE, STARTS, marginals
from .features import FeatureOperator
from .layout import CLOSED
from .meaning import likeness
from .network import Network
from .panels import Matrix

FAINTEST = 0.06
MOST_CANDIDATES = 2000
LONGEST_GAP = 2
_BLOCKS, _BLOCK_SENTENCES = 128, 6

# Each edge is an anchor (the candidate's start, middle or end) and a shift in sentences.
_START, _MIDDLE, _END = range(3)
_WHOLE = (_START, 0), (_END, 0)
_PLAN = np.array(
    [
        *[(*_WHOLE, (_START, -r), (_END, r), (1, 0)) for r in (0, 30)],
        *[(*_WHOLE, (_START, -w), (_START, 0), (0, 0)) for w in (3, 20)],
        *[(*_WHOLE, (_END, 0), (_END, w), (0, 0)) for w in (3, 20)],
        *[((_END, 0), (_END, w), (_START, -w), (_START, 0), (0, 0)) for w in (1, 2, 5, 15)],
        ((_END, 0), (_END, 1), (_START, -8), (_START, 0), (0, 0)),
        ((_START, -1), (_START, 0), (_END, 0), (_END, 8), (0, 0)),
        ((_START, -5), (_START, 0), (_START, -10), (_START, -5), (0, 0)),
        ((_END, 0), (_END, 5), (_END, 5), (_END, 10), (0, 0)),
        ((_MIDDLE, 0), (_END, 0), (_START, 0), (_MIDDLE, 0), (0, 0)),
        ((_START, -8), (_START, 0), (_START, -8), (_END, 0), (1, 0)),
        ((_END, 0), (_END, 8), (_START, 0), (_END, 8), (1, 0)),
    ]
)


class Reading:
    """A closed document's judged sentences, as the closing network sees them."""

    def __init__(
        self, background: Background, network: Network, tokens: Tokens, signals: Matrix
    ) -> None:
        operator = FeatureOperator(background, CLOSED)
        self.values, cues = operator.feed(tokens, signals)
        self.index, self.terms, self.meaning = (
            operator.index,
            operator.index.terms,
            operator.meaning,
        )
        self.outputs = network.run(self.values, cues)
        self.marginals = marginals(np.ascontiguousarray(self.outputs[:, :3]))
        self.inside = np.ascontiguousarray(self.marginals[:, INSIDE])


class Candidates(NamedTuple):
    spans: NDArray[np.int64]
    """Sorted and apart, in judged sentences."""
    evidence: Matrix

    def scores(self, scorer: Network) -> NDArray[np.float64]:
        """The log odds that each was pasted in, before calibration."""
        no_cues = np.zeros((len(self.spans), 0), np.int64)
        return scorer.run(self.evidence, no_cues)[:, 0].astype(np.float64)


def _runs(mask: NDArray[np.bool_]) -> NDArray[np.int64]:
    return np.flatnonzero(np.diff(np.concatenate(([False], mask, [False])))).reshape(-1, 2)


def likely_spans(inside: NDArray[np.float64]) -> NDArray[np.int64]:
    """Around each rise in probability, the sentences that reach half its height."""
    spans = []
    for start, stop in _runs(inside > FAINTEST):
        high = start + np.flatnonzero(2 * inside[start:stop] >= inside[start:stop].max())
        for group in np.split(high, np.flatnonzero(np.diff(high) > LONGEST_GAP + 1) + 1):
            spans.append((-inside[group].max(), group[0], group[-1] + 1))
    likeliest = sorted(span[1:] for span in sorted(spans)[:MOST_CANDIDATES])
    return np.array(likeliest, np.int64).reshape(-1, 2)


def _log_odds(p: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.log((p + 1e-5) / (1 + 1e-5 - p))


def candidates(reading: Reading) -> Candidates:
    """Every passage that the network gives a chance, with a row of evidence for the scorer."""
    spans, count = likely_spans(reading.inside), len(reading.inside)
    if not len(spans):
        return Candidates(spans, np.zeros((0, 0), np.float32))
    starts, stops = spans.T
    anchors = np.stack([starts, (starts + stops) // 2, stops], axis=1)
    edges = (anchors[:, _PLAN[:, :4, 0]] + _PLAN[:, :4, 1]).clip(0, count)
    outside = np.broadcast_to(_PLAN[:, 4:, 0], (len(spans), len(_PLAN), 1))
    plan = np.concatenate([edges, outside], axis=2).reshape(-1, 5)

    tokens = reading.terms.token_bounds
    sizes = np.stack([stops - starts, tokens[stops] - tokens[starts], starts, count - stops], 1)
    peaks = np.array([reading.inside[a:b].max() for a, b in spans])
    chances = reading.marginals[np.minimum(spans, count - 1), [STARTS, ENDS]]
    whole = [math.log(count), math.log(len(spans) / count), math.sqrt(reading.inside.mean())]
    gaps = np.diff(np.concatenate(([-100], spans.ravel(), [count + 100])))[::2].clip(0, 100)
    columns = [
        _log_odds(peaks),
        _log_odds(np.array([reading.inside[a:b].mean() for a, b in spans])),
        _log_odds(chances),
        np.log1p(np.minimum(sizes, [1000, 30_000, 30, 30])),
        np.log1p(np.stack([gaps[:-1], gaps[1:]], axis=1)),
        np.log1p(np.maximum(peaks.sum() - peaks, 0)),
        np.tile(whole, (len(spans), 1)),
        reading.outputs[np.minimum(spans, count - 1)],
        np.array([reading.outputs[a:b].mean(0) for a, b in spans]),
        affinities(reading.terms, 1 - reading.inside, plan),
        likeness(reading.meaning, plan),
        _closest_block(reading, spans),
        np.array([reading.values[a:b, CLOSED.summarised].mean(0) for a, b in spans]),
        np.tile(reading.values[:, CLOSED.means].std(0), (len(spans), 1)),
    ]
    evidence = np.concatenate([c.reshape(len(spans), -1) for c in columns], 1, dtype=np.float32)
    return Candidates(spans, evidence)


def _closest_block(reading: Reading, spans: NDArray[np.int64]) -> Matrix:
    """How near in meaning each candidate comes to the host's blocks of text, at most and mostly."""
    count = len(reading.inside)
    size = max(_BLOCK_SENTENCES, math.ceil(count / _BLOCKS))
    firsts = np.arange(0, count, size)
    plan = np.zeros((len(spans), len(firsts), 5), np.int64)
    plan[..., :2], plan[..., 2], plan[..., 3] = spans[:, None], firsts, firsts + size
    cosines = likeness(reading.meaning, plan.reshape(-1, 5))
    apart = (plan[..., 3] <= plan[..., 0]) | (plan[..., 2] >= plan[..., 1])
    usable = (apart & (np.maximum.reduceat(reading.inside, firsts) < 0.5))[..., None]
    cosines = cosines.reshape(len(spans), len(firsts), 2) * usable
    return np.concatenate([cosines.max(1), cosines.sum(1) / (usable.sum(1) + 0.1)], axis=1)
