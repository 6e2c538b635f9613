"""Semantic fingerprints: sparse sets of the retina's cells, and how they merge and compare."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .compiled import bare_kernel, inner_kernel, wide
from .lanes import prefetch
from .tokens import Bounds

SIDE = 128
CELLS = SIDE * SIDE
MOST_ACTIVE = 328
"""2% of the retina: the most cells that a sentence or a passage keeps."""
WINDOW = 5

Fingerprint = NDArray[np.int32]
"""Active cells in rising order. Cell `c` is in row `c // SIDE` and column `c % SIDE`."""
Cells = NDArray[np.int16]


class Fingerprints(NamedTuple):
    """Fingerprint `i` has `cells[bounds[i] : bounds[i + 1]]`, in no order."""

    cells: Cells
    bounds: Bounds

    def at(self, i: int) -> Fingerprint:
        return np.sort(self.cells[self.bounds[i] : self.bounds[i + 1]]).astype(np.int32)


class Comparison(NamedTuple):
    """F3 to F5. The distance is divided by that of two full fingerprints with nothing in common."""

    euclidean: float
    cosine: float
    jaccard: float


def compare(first: Fingerprint, second: Fingerprint) -> Comparison:
    """Compare two fingerprints as binary vectors. An empty one is similar to nothing.

    >>> compare(np.array([1, 2, 3, 4]), np.array([3, 4, 5, 6]))[1:]
    (0.5, 0.3333333333333333)
    """
    shared = len(np.intersect1d(first, second, assume_unique=True))
    return Comparison(*_measures(len(first), len(second), shared))


def merge_words(contexts: Cells, ids: NDArray[np.int32], bounds: Bounds) -> Fingerprints:
    """For each run of words, the cells that most of them have. An id of -1 is skipped."""
    room = min(len(ids) * contexts.shape[1], (len(bounds) - 1) * MOST_ACTIVE)
    cells, ends = np.empty(room + 1, np.int16), np.empty(len(bounds), np.int64)
    votes, touched = np.zeros(CELLS, np.uint32), np.empty((2, CELLS + 1), np.uint32)
    size = _merge(contexts, ids, bounds, votes, touched, np.empty(len(ids), np.uint32), cells, ends)
    return Fingerprints(cells[:size], ends)


class Window(NamedTuple):
    votes: NDArray[np.uint8]
    ring: Cells
    sizes: Bounds
    """The size of each fingerprint in the ring, then of the merged one, then the oldest's row."""


class MergedWindow:
    """The merged fingerprint of the last five sentences: the cells that any of them has."""

    def __init__(self) -> None:
        ring = np.zeros((WINDOW, MOST_ACTIVE), np.int16)
        self.state = Window(np.zeros(CELLS, np.uint8), ring, np.zeros(WINDOW + 2, np.int64))

    def feed(self, prints: Fingerprints) -> tuple[NDArray[np.float32], NDArray[np.bool_]]:
        """Compare each fingerprint with the window, then take it in, unless it is empty.

        Returns a `Comparison` for each as a row, and which of `prints.cells` the window had.
        """
        rows = np.empty((len(prints.bounds) - 1, 3), np.float32)
        shared = np.empty(len(prints.cells), np.bool_)
        _slide_all(self.state, *prints, rows, shared)
        return rows, shared

    @property
    def nbytes(self) -> int:
        return sum(array.nbytes for array in self.state)


@bare_kernel
def _measures(first: int, second: int, shared: int) -> tuple[float, float, float]:
    return (
        math.sqrt((first + second - 2 * shared) / (2 * MOST_ACTIVE)),
        shared / math.sqrt(max(first * second, 1)),
        shared / max(first + second - shared, 1),
    )


@inner_kernel
def _threshold(votes: NDArray[np.uint32], count: int) -> tuple[int, int]:
    """The vote of the last cell that fits, and how many cells with just that vote do."""
    low, high, above = 1, 2, 0
    climbing = True
    while low < high:
        middle = (low + high) // 2
        more = 0
        for i in range(count):
            more += votes[i] > middle
        if more < MOST_ACTIVE:
            high, above, climbing = middle, more, False
        else:
            low, high = middle + 1, 4 * high if climbing else high
    return low, MOST_ACTIVE - above


@bare_kernel
def _merge(
    contexts: Cells,
    ids: NDArray[np.int32],
    bounds: Bounds,
    votes: NDArray[np.uint32],
    touched: NDArray[np.uint32],
    words: NDArray[np.uint32],
    out: Cells,
    ends: Bounds,
) -> int:
    cells, tallies = touched[0], touched[1]
    size = ends[0] = 0
    for run in range(len(bounds) - 1):
        length = count = wide(0)
        for i in range(bounds[run], bounds[run + 1]):
            prefetch(contexts, (ids[i] + 1) * contexts.shape[1] - 1)
            words[length] = ids[i]
            length += (ids[i] >= 0) & (contexts[ids[i], 0] >= 0)
        # Best contexts first, so that a tie goes to the cell that matters more to its word.
        for rank in range(contexts.shape[1]):
            for i in range(length):
                cell = contexts[words[i], rank]
                if cell >= 0:
                    vote = votes[np.uint16(cell)]
                    cells[np.uint64(count)], votes[np.uint16(cell)] = cell, vote + 1
                    count += vote == 0
        for i in range(count):
            tallies[i], votes[cells[i]] = votes[cells[i]], 0
        least, ties = _threshold(tallies, count) if count > MOST_ACTIVE else (0, 0)
        for i in range(count):
            vote = tallies[i]
            out[np.uint64(size)] = cells[i]
            size += (vote > least) | ((vote == least) & (ties > 0))
            ties -= vote == least
        ends[run + 1] = size
    return size


@inner_kernel
def slide(window: Window, cells: Cells, shared: NDArray[np.bool_]) -> tuple[float, float, float]:
    """Compare one fingerprint with the window, mark the cells that both have, and take it in."""
    votes, ring, sizes = window
    merged, oldest, overlap, lost = sizes[WINDOW], sizes[WINDOW + 1], wide(0), 0
    for i in range(len(cells)):
        cell = np.uint16(cells[i])
        vote = votes[cell]
        shared[i], votes[cell] = vote > 0, vote + 1
        overlap += vote > 0
    if len(cells):
        for i in range(sizes[oldest]):
            cell = np.uint16(ring[oldest, i])
            votes[cell] -= 1
            lost += votes[cell] == 0
        for i in range(len(cells)):
            ring[oldest, i] = cells[i]
        sizes[oldest], sizes[WINDOW] = len(cells), merged + len(cells) - overlap - lost
        sizes[WINDOW + 1] = (oldest + 1) % WINDOW
    return _measures(len(cells), merged, overlap)


@bare_kernel
def _slide_all(
    window: Window,
    cells: Cells,
    bounds: Bounds,
    rows: NDArray[np.float32],
    shared: NDArray[np.bool_],
) -> None:
    for run in range(len(rows)):
        own = cells[bounds[run] : bounds[run + 1]]
        rows[run, 0], rows[run, 1], rows[run, 2] = slide(window, own, shared[bounds[run] :])
