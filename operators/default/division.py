"""Step 1: division points in an open document, from the text so far."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

import numpy as np

from ...schemas.events import Kind
from ..model import Point, Step, Text
from ..signals import SIGNAL_NAMES
from .background import Background
from .features import FeatureOperator
from .judged import englishness, judged
from .layout import OPEN
from .network import Network
from .picker import Guesses, PointPicker, PointScale
from .reader import Reader

JUDGED, REPAIRED, SIGNAL_COUNT = range(len(SIGNAL_NAMES), len(SIGNAL_NAMES) + 3)
"""After the HTM's signals, whether a sentence was judged and whether repair changed it."""

_BATCH = 512


class LiveDivisions:
    """The default model's `DivisionOperator`."""

    def __init__(
        self, reader: Reader, background: Background, network: Network, scale: PointScale
    ) -> None:
        self._reader = reader
        self._features = FeatureOperator(background, OPEN)
        self._network = network
        self._state = network.new_state()
        self._picker = PointPicker(scale)

    @property
    def nbytes(self) -> int:
        return self._reader.nbytes + self._features.nbytes + self._state.nbytes

    def feed(self, sentences: Sequence[str], kinds: Sequence[Kind] | None = None) -> Step:
        if len(sentences) <= _BATCH:
            return self.feed_each([self], [(sentences, kinds)])[0]
        parts = (slice(at, at + _BATCH) for at in range(0, len(sentences), _BATCH))
        steps = [self.feed(sentences[part], kinds[part] if kinds else None) for part in parts]
        points = [point for step in steps for point in step.points]
        return Step(points, np.concatenate([step.signals for step in steps]), steps[-1].lull)

    def finish(self) -> list[Point]:
        return self._picker.finish()

    @staticmethod
    def feed_each(operators: "Sequence[LiveDivisions]", texts: Sequence[Text]) -> list[Step]:
        """`feed`, for several documents of one model."""
        sentences = [sentence for text, _ in texts for sentence in text]
        kinds: list[Kind] = []
        for text, marks in texts:
            kinds += marks or ["prose"] * len(text)
        edges = [0, *accumulate([len(text) for text, _ in texts])]
        indexes = judged(sentences, kinds)
        sent, kept = np.array(edges, np.int64), np.array(indexes, np.int64)
        firsts = kept.searchsorted(sent)

        readers, prose = [o._reader for o in operators], [sentences[i] for i in indexes]
        tokens, measured, repaired = Reader.feed_each(readers, prose, firsts)
        rows = FeatureOperator.feed_each([o._features for o in operators], tokens, measured, firsts)
        odds = operators[0]._network.run_each([o._state for o in operators], *rows, firsts)
        lengths = np.fromiter(map(len, sentences), np.int64, len(sentences))
        guesses = Guesses(lengths, kept, odds, englishness(rows.values, OPEN))
        points, lulls = PointPicker.feed_each([o._picker for o in operators], guesses, sent)

        signals = np.zeros((len(sentences), SIGNAL_COUNT), np.float32)
        signals[kept, :JUDGED], signals[kept, JUDGED] = measured, 1
        for row in repaired:
            signals[indexes[row], REPAIRED] = 1
        own = [signals[first:stop] for first, stop in pairwise(edges)]
        return list(map(Step, points, own, lulls))
