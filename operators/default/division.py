"""Step 1: division points in an open document, from the text so far."""

import math
from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...schemas.events import Kind
from ..model import MAX_DELAY, Point, Step
from ..signals import SIGNAL_NAMES
from .background import Background
from .features import OPEN, FeatureOperator
from .judged import englishness, judged
from .network import Network
from .reader import Reader

THRESHOLD = 0.4
"""F1 is highest when points are named from about half the F1 that is reached."""
_BATCH = 512


class PointScale(NamedTuple):
    """Turns the network's log odds into a point's. Changes are sparser in long documents."""

    slope: float = 1.0
    by_position: float = 0.0
    intercept: float = 0.0


class PointPicker:
    """Decides on each sentence when `MAX_DELAY` more have been sent, judged or not."""

    def __init__(self, scale: PointScale, threshold: float = THRESHOLD) -> None:
        self._scale = scale
        self._least = math.log(threshold / (1 - threshold))
        self._waiting: deque[tuple[int, int]] = deque()
        self._odds: Sequence[float] = ()
        self._settled = 0
        self._last_point = -1

    def see(self, seq: int, offset: int, odds: Sequence[float]) -> None:
        """A judged sentence. `odds[d]` is for a change at the judged sentence d before it."""
        self._waiting.append((seq, offset))
        self._odds = odds

    def settle(self, sent: float, points: list[Point]) -> None:
        """Add the points among the sentences that can wait no longer than sentence `sent`."""
        slope, by_position, intercept = self._scale
        while self._waiting and self._waiting[0][0] + MAX_DELAY <= sent:
            seq, offset = self._waiting.popleft()
            delay, position = len(self._waiting), self._settled
            self._settled += 1
            odds = slope * self._odds[delay] + by_position * math.log1p(position) + intercept
            if odds < self._least or position <= self._last_point + 1:
                continue
            if delay == 0 or self._odds[delay] >= self._odds[delay - 1]:
                self._last_point = position
                points.append(Point(seq, offset, round(1 / (1 + math.exp(-odds)), 3)))


class LiveDivisions:
    """The default model's `DivisionOperator`. It is silent while the text is not English."""

    def __init__(
        self, reader: Reader, background: Background, network: Network, scale: PointScale
    ) -> None:
        self._reader = reader
        self._features = FeatureOperator(background, OPEN)
        self._network = network
        self._state = network.new_state()
        self._picker = PointPicker(scale)
        self._seq = self._offset = self._english = 0

    @property
    def nbytes(self) -> int:
        return self._reader.nbytes + self._features.nbytes + sum(s.nbytes for s in self._state)

    def feed(self, sentences: Sequence[str], kinds: Sequence[Kind] | None = None) -> Step:
        step = Step([], np.zeros((len(sentences), len(SIGNAL_NAMES)), np.float32))
        for at in range(0, len(sentences), _BATCH):
            part = slice(at, at + _BATCH)
            kept = judged(sentences[part], kinds[part] if kinds else None)
            self._take(sentences[part], kept, Step(step.points, step.signals[part]))
        return step

    def _take(self, sentences: Sequence[str], kept: list[int], step: Step) -> None:
        rows: dict[int, tuple[list[float], int]] = {}
        if kept:
            tokens, signals = self._reader.feed([sentences[i] for i in kept])
            step.signals[kept] = signals
            values, cues = self._features.feed(tokens, signals)
            odds = self._network.run(values, cues, self._state)[:, : MAX_DELAY + 1].tolist()
            rows = dict(zip(kept, zip(odds, englishness(values, OPEN), strict=True), strict=True))
        for i, sentence in enumerate(sentences):
            if i in rows:
                self._picker.see(self._seq, self._offset, rows[i][0])
                self._english += rows[i][1]
            self._picker.settle(self._seq, step.points if self._english > 0 else [])
            self._seq += 1
            self._offset += len(sentence)

    def finish(self) -> list[Point]:
        points: list[Point] = []
        self._picker.settle(math.inf, points)
        return points if self._english > 0 else []
