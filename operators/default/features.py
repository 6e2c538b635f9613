"""The networks' inputs: one row for each judged sentence."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..compiled import bare_kernel, inner_kernel, wide
from ..growing import with_room
from ..model import Signals
from ..pinned import Firsts, Group, Pinned, alone, group, member
from ..signals import SIGNAL_NAMES
from ..tokens import Bounds, Tokens
from .background import Background
from .layout import Layout
from .lift import CLASSES, MEASURES, SUMS, WORK_ROWS, Echoes, lift, walk
from .meaning import WIDTH, Comparisons, Sums, accumulate, compare
from .surface import COUNTS, surface
from .terms import SENTENCES, Index, TermIndex


class Features(NamedTuple):
    values: NDArray[np.float32]
    cues: NDArray[np.int64]


class _State(NamedTuple):
    indexed: Index
    echoes: Echoes
    meaning: Sums
    totals: NDArray[np.float64]
    """Of each class's size, of the sentences, and then of each measure."""


class FeatureOperator:
    """Turns a document's sentences into rows.

    With `OPEN`, a row depends on no later sentence. With `CLOSED`, feed the whole document at once.
    """

    def __init__(self, background: Background, layout: Layout) -> None:
        self._background = background
        self._layout = layout
        self.index = TermIndex(background.levels, triples=layout.closed)
        empty = np.zeros(0, np.int64), np.zeros((1, WIDTH), np.int32)
        totals = np.zeros(CLASSES + 1 + len(layout.sources))
        self._state = Pinned(_State(self.index.state.arrays, *empty, totals))

    @property
    def nbytes(self) -> int:
        return self._state.nbytes

    @property
    def meaning(self) -> Sums:
        return self._state.arrays.meaning[: self.index.sentences + 1]

    def feed(self, tokens: Tokens, signals: Signals) -> Features:
        return self.feed_each([self], tokens, signals, alone(len(signals)))

    @staticmethod
    def feed_each(
        operators: "Sequence[FeatureOperator]", tokens: Tokens, signals: Signals, firsts: Firsts
    ) -> Features:
        """`feed`, for several documents with one background and layout."""
        background, layout, count = operators[0]._background, operators[0]._layout, len(signals)
        words = background.vocabulary.lookup(tokens.keys)
        TermIndex.add_each([operator.index for operator in operators], tokens, words, firsts)
        states = [operator._with_room() for operator in operators]
        at = SUMS + 2 * len(layout.comparisons)
        raw = np.zeros((count, at + len(SIGNAL_NAMES) + COUNTS), np.float32)
        raw[:, at:-COUNTS] = signals
        cues = surface(tokens, words, raw)
        values = np.empty((count, layout.width), np.float32)
        echoes = np.empty((1 + layout.closed, 4 * len(words)), np.int64)
        _describe(
            group(states), firsts, words, tokens.bounds, background.vectors,
            layout.closed, layout.comparisons, layout.sources, layout.classes, layout.means,
            echoes, np.empty((WORK_ROWS, MEASURES + 1)), np.zeros((count, CLASSES), np.float32),
            raw, values,
        )  # fmt: skip
        return Features(values, cues)

    def _with_room(self) -> Pinned[_State]:
        index = self.index.state.arrays
        if index is not self._state.arrays.indexed:
            _, echoes, meaning, totals = self._state.arrays
            echoes = with_room(echoes, len(index.keys))
            meaning = with_room(meaning, len(index.terms.bounds))
            self._state = Pinned(_State(index, echoes, meaning, totals))
        return self._state


@bare_kernel
def _describe(
    states: Group[_State],
    firsts: Firsts,
    words: NDArray[np.int32],
    bounds: Bounds,
    vectors: NDArray[np.int8],
    closed: bool,
    comparisons: Comparisons,
    sources: NDArray[np.uint16],
    classes: NDArray[np.uint16],
    means: NDArray[np.uint16],
    echoes: Echoes,
    work: NDArray[np.float64],
    all_sizes: NDArray[np.float32],
    all_raw: NDArray[np.float32],
    values: NDArray[np.float32],
) -> None:
    for document in range(len(firsts) - 1):
        index, counts, meaning, totals = member(states, document)
        a, b, stop = firsts[document], firsts[document + 1], index.tally[SENTENCES]
        first, raw, sizes = stop - (b - a), all_raw[a:b], all_sizes[a:b]
        walk(index.terms, first, stop, wide(1), counts, echoes[0])
        if closed:
            for term in range(len(counts)):
                counts[term] = 0
            walk(index.terms, first, stop, wide(-1), counts, echoes[1])
        lift(index.terms, first, stop, closed, echoes[0], echoes[-1], work, raw, sizes)
        accumulate(vectors, words, bounds[a : b + 1], meaning, first)
        compare(meaning, comparisons, first, stop * closed, raw, wide(SUMS))
        _centre(raw, sizes, first, closed, sources, classes, means, totals, work, values[a:b])


@inner_kernel
def _centre(
    raw: NDArray[np.float32],
    sizes: NDArray[np.float32],
    first: int,
    closed: bool,
    sources: NDArray[np.uint16],
    classes: NDArray[np.uint16],
    means: NDArray[np.uint16],
    all_totals: NDArray[np.float64],
    work: NDArray[np.float64],
    values: NDArray[np.float32],
) -> None:
    """Take from each sum what as many of the document's terms would give on average.

    A closed document's mean is over all of it, and an open one's over what has come.
    """
    measures, totals, shares, scales = len(sources), all_totals[CLASSES + 1 :], work[0], work[1]
    for visit in range(-len(raw) if closed else 0, len(raw)):
        row, counting = visit + len(raw) * (visit < 0), visit < 0 or not closed
        for c in range(CLASSES + 1):
            size = sizes[row, c] if c < CLASSES else 1.0
            all_totals[c] += size * counting
            shares[c], scales[c] = size / (all_totals[c] + 1.0), 1.0 / math.sqrt(size + 3.0)
        sums, out = raw[row], values[row]
        for i in range(measures * counting):
            totals[i] += sums[sources[i]]
        if visit < 0:
            continue
        for i in range(measures):
            out[i] = (sums[sources[i]] - shares[classes[i]] * totals[i]) * scales[classes[i]]
        for i in range(len(means)):
            out[measures + i] = totals[means[i]] / (all_totals[classes[means[i]]] + 1.0)
        for c in range(CLASSES):
            out[measures + len(means) + c] = math.sqrt(sizes[row, c])
        out[-2] = 1.0 / math.sqrt(first + row + 1.0)
        out[-1] = 1.0 / math.sqrt(len(raw) - row) if closed else 0.0
