"""The networks' inputs: one row for each judged sentence, for the open and the closed document."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..compiled import bare_kernel
from ..model import Signals
from ..signals import SIGNAL_NAMES
from ..tokens import Tokens
from .background import Background
from .lift import CLASSES, ECHO, FAR, LAGS, LEFT, MEASURES, RIGHT, UNSEEN, EchoCounter, lift
from .meaning import HALVES, Comparisons, Meaning
from .surface import COUNTS, surface
from .terms import CLASS_NAMES, TRIPLE, TermIndex

_LEFTWARD = [
    *[(0, 1, -width, 0, 0) for width in (1, 2, 5, 20)],
    *[(0, 1, -far, -near, 0) for near, far in ((1, 2), (2, 4), (4, 8), (8, 16), (16, 48))],
    *[(1 - width, 1, 1 - width - 8, 1 - width, 0) for width in (2, 3, 4, 6)],
    (0, 1, -8, 9, 1),
    (0, 1, -40, 41, 1),
    (-3, 1, -12, 9, 1),
]
_RIGHTWARD = [
    *[(0, 1, 1, 1 + width, 0) for width in (2, 5, 20)],
    *[(0, 1, 1 + near, 1 + far, 0) for near, far in ((2, 4), (4, 8), (8, 16), (16, 48))],
    *[(-width, 0, 0, width, 0) for width in (2, 4, 10, 30)],
    *[(-4, 0, gap, gap + 4, 0) for gap in (3, 6, 12)],
    *[(-gap - 4, -gap, 0, 4, 0) for gap in (3, 6, 12)],
]
_DISTANT = _LEFTWARD.index((0, 1, -8, 9, 1))
_NOTHING = np.zeros(0, ECHO)


class Layout:
    """The columns of one network's input, and the family that each belongs to.

    First come the centred measures, then the document's means of a few of them, the sizes of
    the sentence's classes, and its distance from each end of the document.
    """

    def __init__(self, closed: bool) -> None:
        self.closed = closed
        self.comparisons: Comparisons = np.array(_LEFTWARD + closed * _RIGHTWARD, np.int64)
        columns: list[tuple[int, int, str]] = []
        for c in range(CLASSES if closed else TRIPLE):
            for measure in range(MEASURES if closed else RIGHT):
                near = LEFT <= measure < LEFT + 4 or RIGHT <= measure < RIGHT + 4
                family = f"{'cohesion' if near else 'lift'}: {CLASS_NAMES[c]}"
                columns.append((c * MEASURES + measure, c, family))
        at = CLASSES * MEASURES
        columns += [(at + lag, -1, "cohesion: lags") for lag in range(LAGS * (1 + closed))]
        names = [f"meaning: {half}" for _ in self.comparisons for half in HALVES]
        names += [f"signal: {name}" for name in SIGNAL_NAMES] + ["surface"] * COUNTS
        columns += [(at + 2 * LAGS + i, -1, name) for i, name in enumerate(names)]
        sources, classes, families = zip(*columns, strict=True)
        self.sources, self.classes = np.array(sources, np.int64), np.array(classes, np.int64)
        lifts = [i for i, s in enumerate(sources) if s < at and s % MEASURES in (FAR + 1, LEFT + 1)]
        meaning = families.index("meaning: topic")
        cosines = [meaning + 2 * k + half for k in (0, 3, _DISTANT) for half in (0, 1)]
        self.means = np.array(lifts + cosines, np.int64)
        self.families = [*families, *(families[i] for i in self.means), *["size"] * (CLASSES + 2)]
        self.width = len(self.families)
        self.sizes = len(sources) + len(self.means)
        unseen = [i for i, s in enumerate(sources) if s < at and s % MEASURES == UNSEEN]
        signals = [i for i, family in enumerate(families) if family.startswith("signal")]
        self.summarised = np.array(
            [*self.means, *unseen, *signals, *range(len(sources), self.width - 2)]
        )
        """The columns whose means over a passage go to the scorer."""

    def far_lift(self, term_class: int) -> int:
        """The column of a class's lift beyond 8 sentences."""
        return int(np.flatnonzero(self.sources == term_class * MEASURES + FAR + 1)[0])

    def far_likeness(self, half: str) -> int:
        """The column of a sentence's cosine with the text beyond 8 sentences."""
        return self.families.index(f"meaning: {half}") + 2 * _DISTANT


OPEN, CLOSED = Layout(closed=False), Layout(closed=True)


class Features(NamedTuple):
    values: NDArray[np.float32]
    cues: NDArray[np.int64]


class FeatureOperator:
    """Turns a document's sentences into rows.

    With `OPEN`, a row depends on no later sentence. With `CLOSED`, feed the whole document at once.
    """

    def __init__(self, background: Background, layout: Layout) -> None:
        self._vocabulary = background.vocabulary
        self._layout = layout
        self.index = TermIndex(background.levels, triples=layout.closed)
        self.meaning = Meaning(background.vectors)
        self._left = EchoCounter()
        self._moments = np.zeros((3, len(layout.sources)))

    @property
    def nbytes(self) -> int:
        return self.index.nbytes + self.meaning.nbytes + self._left.nbytes + self._moments.nbytes

    def feed(self, tokens: Tokens, signals: Signals) -> Features:
        layout, first = self._layout, self.index.sentences
        words = self._vocabulary.lookup(tokens.keys)
        self.index.add(tokens, words)
        self.meaning.add(words, tokens.bounds)
        terms, stop = self.index.terms, self.index.sentences
        left = self._left.walk(terms, first, stop, 1)
        right = EchoCounter().walk(terms, first, stop, -1) if layout.closed else _NOTHING
        sums, sizes = lift(terms, first, stop, left, right)
        cosines = self.meaning.compare(layout.comparisons, first, stop, layout.closed)
        counts, cues = surface(tokens, words)
        values = np.empty((stop - first, layout.width), np.float32)
        _centre(
            np.concatenate((sums, cosines, signals, counts), axis=1), sizes, first, layout.closed,
            layout.sources, layout.classes, layout.means, self._moments, values,
        )  # fmt: skip
        return Features(values, cues)


@bare_kernel
def _centre(
    raw: NDArray[np.float32],
    sizes: NDArray[np.float32],
    first: int,
    closed: bool,
    sources: NDArray[np.int64],
    classes: NDArray[np.int64],
    means: NDArray[np.int64],
    moments: NDArray[np.float64],
    values: NDArray[np.float32],
) -> None:
    """Take from each sum what as many of the document's terms would give on average.

    A closed document's mean is over all of it, and an open one's over what has come.
    """
    measures = len(sources)
    for visit in range(-len(raw) if closed else 0, len(raw)):
        row = visit % len(raw)
        if visit < 0 or not closed:
            for i in range(measures):
                moments[0, i] += raw[row, sources[i]]
                moments[1, i] += sizes[row, classes[i]] if classes[i] >= 0 else 1.0
            for i in range(measures):
                moments[2, i] = moments[0, i] / (moments[1, i] + 1.0)
        if visit < 0:
            continue
        for i in range(measures):
            size = sizes[row, classes[i]] if classes[i] >= 0 else 1.0
            values[row, i] = (raw[row, sources[i]] - size * moments[2, i]) / math.sqrt(size + 3.0)
        for i in range(len(means)):
            values[row, measures + i] = moments[2, means[i]]
        for c in range(CLASSES):
            values[row, measures + len(means) + c] = math.sqrt(sizes[row, c])
        values[row, -2] = 1.0 / math.sqrt(first + row + 1.0)
        values[row, -1] = 1.0 / math.sqrt(len(raw) - row) if closed else 0.0
