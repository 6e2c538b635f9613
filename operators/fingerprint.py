"""Semantic fingerprints: sparse sets of the retina's cells, and how they merge and compare."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .compiled import kernel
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
    return Fingerprints(cells[: _merge(contexts, ids, bounds, cells, ends)], ends)


class MergedWindow:
    """The merged fingerprint of the last five sentences: the cells that any of them has."""

    def __init__(self) -> None:
        self._votes = np.zeros(CELLS, np.uint8)
        self._ring = np.zeros((WINDOW, MOST_ACTIVE), np.int16)
        # The size of each fingerprint in the ring, then of the merged one, then the oldest's row.
        self._sizes = np.zeros(WINDOW + 2, np.int64)

    def feed(self, prints: Fingerprints) -> tuple[NDArray[np.float32], NDArray[np.bool_]]:
        """Compare each fingerprint with the window, then take it in, unless it is empty.

        Returns a `Comparison` for each as a row, and which of `prints.cells` the window had.
        """
        rows = np.empty((len(prints.bounds) - 1, 3), np.float32)
        shared = np.empty(len(prints.cells), np.bool_)
        _slide(self._votes, self._ring, self._sizes, prints.cells, prints.bounds, rows, shared)
        return rows, shared

    @property
    def nbytes(self) -> int:
        return self._votes.nbytes + self._ring.nbytes + self._sizes.nbytes


@kernel
def _measures(first: int, second: int, shared: int) -> tuple[float, float, float]:
    return (
        math.sqrt((first + second - 2 * shared) / (2 * MOST_ACTIVE)),
        shared / math.sqrt(max(first * second, 1)),
        shared / max(first + second - shared, 1),
    )


@kernel
def _threshold(votes: NDArray[np.uint32], touched: Cells, count: int) -> tuple[int, int]:
    """The vote of the last cell that fits, and how many cells with just that vote do."""
    low, high, above = 1, 2, 0
    climbing = True
    while low < high:
        middle = (low + high) // 2
        more = 0
        for i in range(count):
            more += votes[np.uint16(touched[i])] > middle
        if more < MOST_ACTIVE:
            high, above, climbing = middle, more, False
        else:
            low, high = middle + 1, 4 * high if climbing else high
    return low, MOST_ACTIVE - above


@kernel
def _merge(
    contexts: Cells, ids: NDArray[np.int32], bounds: Bounds, out: Cells, ends: Bounds
) -> int:
    votes, touched = np.zeros(CELLS, np.uint32), np.empty(CELLS + 1, np.int16)
    words = np.empty(len(ids), np.int32)
    size = ends[0] = 0
    for run in range(len(bounds) - 1):
        length = count = 0
        for i in range(bounds[run], bounds[run + 1]):
            if ids[i] >= 0 and contexts[ids[i], 0] >= 0:
                words[length] = ids[i]
                length += 1
        # Best contexts first, so that a tie goes to the cell that matters more to its word.
        for rank in range(contexts.shape[1]):
            for i in range(length):
                cell = contexts[np.uint32(words[i]), rank]
                if cell >= 0:
                    touched[np.uint32(count)] = cell
                    count += votes[np.uint16(cell)] == 0
                    votes[np.uint16(cell)] += 1
        least, ties = _threshold(votes, touched, count) if count > MOST_ACTIVE else (0, 0)
        for i in range(count):
            vote = votes[np.uint16(touched[i])]
            votes[np.uint16(touched[i])] = 0
            out[np.uint64(size)] = touched[i]
            size += (vote > least) | ((vote == least) & (ties > 0))
            ties -= vote == least
        ends[run + 1] = size
    return size


@kernel
def _slide(
    votes: NDArray[np.uint8],
    ring: Cells,
    sizes: Bounds,
    cells: Cells,
    bounds: Bounds,
    rows: NDArray[np.float32],
    shared: NDArray[np.bool_],
) -> None:
    for run in range(len(rows)):
        first, size = bounds[run], bounds[run + 1] - bounds[run]
        merged, oldest, overlap, lost = sizes[WINDOW], sizes[WINDOW + 1], 0, 0
        for i in range(size):
            at = np.uint64(first + i)
            cell = np.uint16(cells[at])
            had = votes[cell] > 0
            shared[at] = had
            overlap += had
            votes[cell] += 1
        rows[run, 0], rows[run, 1], rows[run, 2] = _measures(size, merged, overlap)
        if size:
            for i in range(sizes[oldest]):
                cell = np.uint16(ring[oldest, i])
                votes[cell] -= 1
                lost += votes[cell] == 0
            for i in range(size):
                ring[oldest, i] = cells[np.uint64(first + i)]
            sizes[oldest], sizes[WINDOW] = size, merged + size - overlap - lost
            sizes[WINDOW + 1] = (oldest + 1) % WINDOW
