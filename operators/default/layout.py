"""What each column of the networks' inputs means, for the open and the closed document."""

import numpy as np

from ..signals import SIGNAL_NAMES
from .lift import CLASSES, FAR, LAGS, LEFT, MEASURES, RIGHT, SUMS, UNSEEN
from .meaning import HALVES, Comparisons
from .surface import COUNTS
from .terms import CLASS_NAMES, TRIPLE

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
        columns += [(at + lag, CLASSES, "cohesion: lags") for lag in range(LAGS * (1 + closed))]
        names = [f"meaning: {half}" for _ in self.comparisons for half in HALVES]
        names += [f"signal: {name}" for name in SIGNAL_NAMES] + ["surface"] * COUNTS
        columns += [(SUMS + i, CLASSES, name) for i, name in enumerate(names)]
        sources, classes, families = zip(*columns, strict=True)
        self.sources, self.classes = np.array(sources, np.uint16), np.array(classes, np.uint16)
        """Each measure's raw column, and its class of terms: `CLASSES` if it has none."""
        lifts = [i for i, s in enumerate(sources) if s < at and s % MEASURES in (FAR + 1, LEFT + 1)]
        meaning = families.index("meaning: topic")
        cosines = [meaning + 2 * k + half for k in (0, 3, _DISTANT) for half in (0, 1)]
        self.means = np.array(lifts + cosines, np.uint16)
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
