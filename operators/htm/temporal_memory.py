"""The temporal memory: it learns which columns follow which, and scores what it did not expect."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..compiled import bare_kernel, inner_kernel, wide
from ..pinned import Firsts, Group, Pinned, alone, group, member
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
    foresee,
    gather,
    grow,
    link_all,
)
from .settings import MemorySettings

Columns = NDArray[np.int32]
"""One row of distinct active columns for each step, padded at its end with -1."""

_FIRST_CAPACITY, _FIRST_BUCKETS = 1024, 8192
_AHEAD = 64
_LONGEST_CHAINS = 3  # On average, before the hash table is rebuilt.


class Predictions(NamedTuple):
    """How well each step was foreseen."""

    raw_scores: NDArray[np.float32]
    """Equation 1: the share of active columns that were not predicted. NaN for an empty step."""
    ages: Indexes
    """How many steps ago the oldest segment that predicted the step was grown; 0 if none did."""


class _Memory(NamedTuple):
    state: Records
    cells: Records
    previous: Indexes
    winners: Indexes
    segments: Records
    synapses: Records
    buckets: Indexes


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
        empty = _Memory(
            np.array([(*counts, s.new_synapses, *fixed, *counters)], STATE),
            np.zeros(s.columns * s.cells_per_column, CELL),
            np.full(s.active_columns, -1, np.int32),
            np.zeros(s.active_columns * s.cells_per_column, np.int32),
            np.zeros(0, SEGMENT),
            np.zeros(0, SYNAPSE),
            np.zeros(0, np.int32),
        )
        self._memory = self._grown(empty, max(_FIRST_CAPACITY, s.active_columns))

    def compute(self, columns: Columns, learn: bool = True) -> Predictions:
        """Take the next steps."""
        return self.compute_each([self], columns, alone(len(columns)), learn)

    @staticmethod
    def compute_each(
        memories: "Sequence[TemporalMemory]", columns: Columns, firsts: Firsts, learn: bool = True
    ) -> Predictions:
        """`compute`, for several memories with the same settings."""
        settings, width = memories[0]._settings, columns.shape[1]
        if width != settings.active_columns:
            raise ValueError(f"each step must be padded to {settings.active_columns} columns")
        scores, ages = np.empty(len(columns), np.float32), np.empty(len(columns), np.int32)
        work = np.empty((4, width * settings.cells_per_column), np.int32)
        touched = np.empty(memories[0]._limit, np.int32)
        states, done = [memory._memory for memory in memories], 0
        while True:
            at, done = _run(
                group(states), firsts, columns, done, learn, work, touched, scores, ages
            )
            if done == len(columns):
                return Predictions(scores, ages)
            if done < 0:
                raise ValueError(f"columns must be below {settings.columns}")
            memory, full = memories[at], states[at].arrays
            more = max(len(full.segments) // 8, _FIRST_CAPACITY // 2) + width
            states[at] = memory._memory = memory._grown(full, len(full.segments) + more)

    def reset(self) -> None:
        """Start a new sequence, and keep what has been learnt."""
        self.compute(np.full((1, self._settings.active_columns), -1, np.int32))

    @property
    def synapse_count(self) -> int:
        return int(np.count_nonzero(self._memory.arrays.synapses["permanence"]))

    @property
    def nbytes(self) -> int:
        return self._memory.nbytes

    def _grown(self, memory: _Memory, capacity: int) -> Pinned[_Memory]:
        capacity = min(capacity, self._limit)
        slots, buckets = capacity * self._settings.synapses_per_segment, memory.buckets
        segments, synapses = _extended(memory.segments, capacity), _extended(memory.synapses, slots)
        if slots > _LONGEST_CHAINS * len(buckets):
            buckets = np.full(max(slots * 2 // 3, _FIRST_BUCKETS), -1, np.int32)
            link_all(memory.state, segments, synapses, buckets)
        return Pinned(memory._replace(segments=segments, synapses=synapses, buckets=buckets))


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


@bare_kernel
def _run(
    memories: Group[_Memory], firsts: Firsts, columns: Columns, first: int, learn: bool,
    work: Indexes, touched: Indexes, scores: NDArray[np.float32], ages: Indexes,
) -> tuple[int, int]:  # fmt: skip
    """Step from `first` until the input ends or a memory must grow; return which one, and where."""
    chosen, best, overlaps, predicted = work[0], work[1], work[2], work[3]
    at, width = 0, columns.shape[1]
    for step in range(first, len(columns)):
        while step >= firsts[at + 1]:
            at += 1
        state, cells, previous, winners, segments, synapses, buckets = member(memories, at)
        s = state[0]
        if len(segments) < s.limit and s.segments + width > len(segments):
            return at, step
        if width == 1 and (step - firsts[at]) % _AHEAD == 0:
            foresee(s, cells, synapses, buckets, columns[step : min(step + _AHEAD, firsts[at + 1])])
        active = count = won = age = wide(0)
        while active < width and columns[step, active] >= 0:
            if (columns[step, active] + 1) * s.depth > len(cells):
                return at, -1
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
    return at, len(columns)
