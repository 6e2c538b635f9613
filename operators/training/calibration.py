"""Fitting probabilities and false-alarm thresholds, on hosts that no network has seen."""

import math
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from sklearn.linear_model import LogisticRegression

from ...schemas.errors import TextseamError
from ..default.background import Background
from ..default.calibration import RATES, Calibration, Floats, in_context
from ..default.features import FeatureOperator
from ..default.layout import OPEN
from ..default.network import Network
from ..default.picker import Guesses, PointPicker, PointScale
from ..measures import DIVISION_TOLERANCE
from .examples import Example
from .scorer import Trial

MARGIN = 0.85
"""Thresholds aim at this share of the rate that is asked for, so that the rate is a bound."""
LENGTHS = [250.0 * 2**i for i in range(10)]
LENGTH_RATIO = 3.0
LONG_WORDS, LONG_MARGIN = 8000, 0.25
"""Long clean texts are few, so past this length the log odds rise for each factor of e."""
LEAST_NEIGHBOURS = 200
_NO_CANDIDATE = -8.0


def _regression(rows: Floats, right: Floats) -> list[float]:
    if len(set(right.tolist())) < 2:
        raise TextseamError("too few documents to calibrate on: train on larger corpora")
    fitted = LogisticRegression(fit_intercept=False, max_iter=1000).fit(rows, right)
    return [round(weight, 4) for weight in fitted.coef_[0].tolist()]


def calibrate_sections(trials: Sequence[Trial], scorer: Network) -> Calibration:
    """The threshold for a length is the higher of those that books and other prose need."""
    scores = [t.candidates.scores(scorer) for t in trials]
    rows = np.concatenate([in_context(s, t.words) for s, t in zip(scores, trials, strict=True)])
    odds = Calibration(_regression(rows, np.concatenate([t.right for t in trials])), [], [])
    clean = np.array(
        [
            (t.is_book, math.log(t.words), odds.log_odds(s, t.words).max(initial=_NO_CANDIDATE))
            for s, t in zip(scores, trials, strict=True)
            if t.clean
        ]
    )
    thresholds = []
    for length in LENGTHS:
        distance = np.abs(clean[:, 1] - math.log(length))
        genres = [(clean[:, 0] == g) & (distance < math.log(LENGTH_RATIO)) for g in (0, 1)]
        groups = [clean[genre, 2] for genre in genres if genre.sum() >= LEAST_NEIGHBOURS]
        groups = groups or [clean[np.argsort(distance)[:LEAST_NEIGHBOURS], 2]]
        levels = [np.quantile(group, 1 - MARGIN * np.array(RATES)) for group in groups]
        caution = LONG_MARGIN * max(math.log(length / LONG_WORDS), 0)
        thresholds.append((np.max(levels, axis=0) + caution).round(3).tolist())
    return odds._replace(lengths=LENGTHS, thresholds=thresholds)


def calibrate_points(
    examples: Iterable[Example], backgrounds: Mapping[int, Background], live: Network
) -> PointScale:
    """A point is right if it is near an edge of a case that no likelier point is near."""
    rows, right = [], []
    for example in examples:
        features = FeatureOperator(backgrounds[1 - example.host.half], OPEN)
        odds = live.run(*features.feed(example.tokens, example.signals))
        ones = np.ones(len(odds), np.int64)
        guesses = Guesses(ones, np.arange(len(odds)), odds, ones)
        points = PointPicker(PointScale(), threshold=0.1).feed(guesses)
        edges = {edge for case in example.cases for edge in case}
        for seq, _, score in sorted(points, key=lambda point: -point.score):
            offset = example.spans[seq, 0]
            near = sorted(edge for edge in edges if abs(edge - offset) <= DIVISION_TOLERANCE)
            edges.difference_update(near[:1])
            rows.append((math.log(score / (1.0005 - score)), math.log1p(seq), 1.0))
            right.append(bool(near))
    if len(set(right)) < 2:  # A briefly trained network may name no point at all.
        return PointScale()
    return PointScale(*_regression(np.array(rows), np.array(right)))
