"""The temporal memory: it learns which columns follow which, and scores what it did not expect."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..compiled import inner_kernel, kernel, wide
from .connections import (
    CELL,
    ONE,
    SEGMENT,
    STATE,
    SYNAPSE,
    Indexes,
    Records,
    adapt,
    create,
    gather,
    grow,
    link_all,
)
from .settings import MemorySettings

Columns = NDArray[np.int32]
"""One row of distinct active columns for each step, padded at its end with -1."""

_FIRST_CAPACITY, _FIRST_BUCKETS = 1024, 8192
_LONGEST_CHAINS = 3  # On average, before the hash table is rebuilt.


class Predictions(NamedTuple):
    """How well each step was foreseen."""

    raw_scores: NDArray[np.float32]
    """Equation 1: the share of active columns that were not predicted. NaN for an empty step."""
    ages: Indexes
    """How many steps ago the oldest segment that predicted the step was grown; 0 if none did."""


class TemporalMemory:
    """Learns sequences of sparse inputs as they arrive, the same way however they are batched.

    At the cap on synapses, a new segment replaces one that has not been used for a long time.

    >>> memory = TemporalMemory(MemorySettings(
    ...     columns=8, active_columns=1, cells_per_column=1, activation_threshold=1,
    ...     matching_threshold=1, new_synapses=1, synapses_per_segment=1, initial_permanence=0.5))
    >>> memory.compute(np.array([[1], [2], [1], [2], [3]], np.int32)).raw_scores.tolist()
    [1.0, 1.0, 1.0, 0.0, 1.0]
    """

    def __init__(self, settings: MemorySettings) -> None:
        self._settings = s = settings
        self._limit = s.max_synapses // s.synapses_per_segment
        shifts = s.cells_per_column.bit_length() - 1, s.synapses_per_segment.bit_length() - 1
        counts = s.cells_per_column, *shifts, s.activation_threshold, s.matching_threshold
        shares = s.initial_permanence, s.connected_permanence, s.increment, s.decrement
        fixed = [round(share * ONE) for share in (*shares, s.predicted_decrement)]
        counters = self._limit, 0, 0, 0, s.seed & 0x7FFFFFFF, 0
        self._state = np.array([(*counts, s.new_synapses, *fixed, *counters)], STATE)
        self._cells = np.zeros(s.columns * s.cells_per_column, CELL)
        self._previous = np.full(s.active_columns, -1, np.int32)
        self._winners = np.zeros(s.active_columns * s.cells_per_column, np.int32)
        self._segments, self._synapses = np.zeros(0, SEGMENT), np.zeros(0, SYNAPSE)
        self._buckets = np.zeros(0, np.int32)
        self._reserve(max(_FIRST_CAPACITY, s.active_columns))

    def compute(self, columns: Columns, learn: bool = True) -> Predictions:
        """Take the next steps."""
        if columns.shape[1] != len(self._previous):
            raise ValueError(f"each step must be padded to {len(self._previous)} columns")
        scores, ages = np.empty(len(columns), np.float32), np.empty(len(columns), np.int32)
        done = 0
        while True:
            done = _run(
                self._state, self._cells, self._segments, self._synapses, self._buckets,
                self._touched, self._previous, self._winners, columns, done, learn, scores, ages,
            )  # fmt: skip
            if done == len(columns):
                return Predictions(scores, ages)
            if done < 0:
                raise ValueError(f"columns must be below {self._settings.columns}")
            self._reserve(len(self._segments) * 5 // 4 + len(self._previous))

    def reset(self) -> None:
        """Start a new sequence, and keep what has been learnt."""
        self.compute(np.full((1, len(self._previous)), -1, np.int32))

    @property
    def synapse_count(self) -> int:
        return int(np.count_nonzero(self._synapses["permanence"]))

    @property
    def nbytes(self) -> int:
        return sum(value.nbytes for value in vars(self).values() if isinstance(value, np.ndarray))

    def _reserve(self, capacity: int) -> None:
        capacity = min(capacity, self._limit)
        slots = capacity * self._settings.synapses_per_segment
        self._segments = _extended(self._segments, capacity)
        self._synapses = _extended(self._synapses, slots)
        self._touched = np.empty(capacity, np.int32)
        if slots > _LONGEST_CHAINS * len(self._buckets):
            self._buckets = np.full(max(slots * 2 // 3, _FIRST_BUCKETS), -1, np.int32)
            link_all(self._state, self._segments, self._synapses, self._buckets)


def _extended(records: Records, length: int) -> Records:
    longer = np.zeros(length, records.dtype)
    longer.view(np.uint8)[: records.nbytes] = records.view(np.uint8)
    return longer


@inner_kernel
def _new_winner(s: Any, cells: Records, winners: Indexes, column: int) -> int:
    """The least used cell. A column that stays active keeps its winner, and so learns to repeat."""
    best = column * s.depth
    for n in range(s.winners):
        if winners[n] >> s.depth_shift == column:
            return wide(winners[n])
    for cell in range(best + 1, best + s.depth):
        if cells[cell].segments < cells[best].segments:
            best = cell
    return int(best)


@kernel
def _run(
    state: Records, cells: Records, segments: Records, synapses: Records, buckets: Indexes,
    touched: Indexes, previous: Indexes, winners: Indexes, columns: Columns, first: int,
    learn: bool, scores: NDArray[np.float32], ages: Indexes,
) -> int:  # fmt: skip
    """Step from `first` until the input ends or the arrays must grow, and return where."""
    s, width = state[0], len(previous)
    chosen, best = np.empty(len(winners), np.int32), np.empty(width, np.int32)
    overlaps, predicted = np.empty(width, np.int32), np.empty(width, np.int32)
    for step in range(first, len(columns)):
        if len(segments) < s.limit and s.segments + width > len(segments):
            return step
        active = count = won = age = 0
        while active < width and columns[step, active] >= 0:
            if (columns[step, active] + 1) * s.depth > len(cells):
                return -1
            best[active], overlaps[active], predicted[active] = -1, 0, 0
            active += 1

        # 1. The overlap of each segment with the cells that were active.
        for i in range(width):
            if previous[i] >= 0:
                for j in range(1 if s.punishment else active):
                    source, column = wide(previous[i]), wide(columns[step, j])
                    count = gather(
                        s, cells, segments, synapses, buckets, touched, source, column, count
                    )

        # 2. Active segments make their cells win, and learn. Matching ones compete, or are wrong.
        for i in range(count):
            index = wide(touched[i])
            segment = segments[index]
            cell, overlap = wide(segment.cell), wide(segment.potential)
            fired = segment.connected >= s.activation
            segment.potential = segment.connected = 0
            if overlap < s.matching:
                continue
            j = 0
            while j < active and cell >> s.depth_shift != columns[step, j]:
                j += 1
            if j == active:
                if learn:
                    adapt(s, cells, synapses, buckets, index, cell, -s.punishment, wide(0))
            elif fired:
                predicted[j], age = 1, max(age, s.clock - segment.born)
                n = 0
                while n < won and chosen[n] != cell:
                    n += 1
                if n == won:
                    chosen[won] = cell
                    won += 1
                if learn:
                    segment.used = 1
                    adapt(s, cells, synapses, buckets, index, cell, s.increment, -s.decrement)
                    grow(s, cells, synapses, buckets, winners, index, cell, s.new - overlap)
            elif overlap > overlaps[j] or (overlap == overlaps[j] and index < best[j]):
                best[j], overlaps[j] = index, overlap

        # 3. The other columns burst. Their best matching segments learn before any is replaced.
        bursting = 0
        for j in range(active):
            if not predicted[j] and best[j] >= 0:
                index, cell = wide(best[j]), wide(segments[best[j]].cell)
                chosen[won + bursting] = cell
                bursting += 1
                if learn:
                    segments[index].used = 1
                    adapt(s, cells, synapses, buckets, index, cell, s.increment, -s.decrement)
                    grow(s, cells, synapses, buckets, winners, index, cell, s.new - overlaps[j])
        for j in range(active):
            if not predicted[j] and best[j] < 0:
                cell = _new_winner(s, cells, winners, wide(columns[step, j]))
                chosen[won + bursting] = cell
                bursting += 1
                if learn and s.winners:
                    create(s, cells, segments, synapses, buckets, winners, cell)

        # 4. This step becomes the context of the next.
        for j in range(width):
            if previous[j] >= 0:
                for cell in range(previous[j] * s.depth, (previous[j] + 1) * s.depth):
                    cells[cell].active = 0
            previous[j] = columns[step, j] if j < active else -1
        for j in range(active):
            for cell in range(previous[j] * s.depth, (previous[j] + 1) * s.depth):
                cells[cell].active = 1 - predicted[j]
        s.winners = won + bursting
        for n in range(s.winners):
            winners[n] = chosen[n]
            cells[chosen[n]].active = 1
        scores[step], ages[step] = bursting / active if active else np.nan, age
        s.clock += 1
    return len(columns)
