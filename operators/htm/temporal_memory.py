"""The temporal memory: it learns which columns follow which, and scores what it did not expect.

Each segment owns a fixed run of slots in one flat array of synapses. The synapses are also chained
in a hash table, by the column that they listen to and the column that they sit on, so a step
visits only those that lead from the last input to this one, however much has been learnt. Where
wrong predictions are punished, all of them are needed, and the key is the first column alone.
"""

from typing import Any, NamedTuple, cast

import numpy as np
from numba.extending import register_jitable
from numpy.typing import NDArray

from ..compiled import Function, kernel
from .settings import MemorySettings

Columns = NDArray[np.int32]
"""One row of distinct active columns for each step, padded at its end with -1."""
Indexes = NDArray[np.int32]
Records = NDArray[Any]

_ONE = 1 << 15  # Permanences are fixed-point, and a slot whose permanence is 0 is free.
_FIRST_CAPACITY = 512
_CELL = np.dtype([("segments", "u2"), ("active", "u1")])
_SYNAPSE = np.dtype([("next", "i4"), ("source", "u2"), ("permanence", "u2")])
_SEGMENT = np.dtype(
    [("born", "i4"), ("cell", "u2"), ("potential", "u1"), ("connected", "u1"), ("used", "u1")]
)
_RULES = "depth shift activation matching new initial connected increment decrement punishment"
_COUNTERS = "limit segments hand clock random winners"
_STATE = np.dtype([(name, "i8") for name in f"{_RULES} {_COUNTERS}".split()])


def _part(function: Function) -> Function:
    """Part of a kernel that allocates nothing. Without reference counts it runs twice as fast."""
    return cast(Function, register_jitable(_nrt=False, error_model="numpy")(function))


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
        shift = s.synapses_per_segment.bit_length() - 1
        counts = s.cells_per_column, shift, s.activation_threshold, s.matching_threshold
        shares = s.initial_permanence, s.connected_permanence, s.increment, s.decrement
        fixed = [round(share * _ONE) for share in (*shares, s.predicted_decrement)]
        counters = self._limit, 0, 0, 0, s.seed & 0x7FFFFFFF, 0
        self._state = np.array([(*counts, s.new_synapses, *fixed, *counters)], _STATE)
        self._cells = np.zeros(s.columns * s.cells_per_column, _CELL)
        self._previous = np.full(s.active_columns, -1, np.int32)
        self._winners = np.zeros(s.active_columns * s.cells_per_column, np.int32)
        self._segments, self._synapses = np.zeros(0, _SEGMENT), np.zeros(0, _SYNAPSE)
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
            self._reserve(2 * len(self._segments))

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
        self._buckets = np.full(1 << (slots - 1).bit_length(), -1, np.int32)
        _link_all(self._state, self._segments, self._synapses, self._buckets)


def _extended(records: Records, length: int) -> Records:
    longer = np.zeros(length, records.dtype)
    longer.view(np.uint8)[: records.nbytes] = records.view(np.uint8)
    return longer


@_part
def _random(s: Any, below: int) -> int:
    s.random = (s.random * 1103515245 + 12345) & 0x7FFFFFFF
    return int((s.random * below) >> 31)


@_part
def _bucket(s: Any, source_column: int, column: int, size: int) -> int:
    key = source_column << 16 if s.punishment else source_column << 16 | column
    return (key * 0x1E3779B97F4A7C15 >> 32) & (size - 1)


@_part
def _home(s: Any, source: int, cell: int, size: int) -> int:
    depth = np.uint32(s.depth)
    return _bucket(
        s, np.int64(np.uint32(source) // depth), np.int64(np.uint32(cell) // depth), size
    )


@kernel
def _link_all(state: Records, segments: Records, synapses: Records, buckets: Indexes) -> None:
    s = state[0]
    for i in range(s.segments << s.shift):
        if synapses[i].permanence:
            home = _home(s, synapses[i].source, segments[i >> s.shift].cell, len(buckets))
            synapses[i].next, buckets[home] = buckets[home], i


@_part
def _destroy(s: Any, synapses: Records, buckets: Indexes, cell: int, synapse: int) -> None:
    home = _home(s, synapses[synapse].source, cell, len(buckets))
    before = buckets[home]
    if before == synapse:
        buckets[home] = synapses[synapse].next
    else:
        while synapses[before].next != synapse:
            before = synapses[before].next
        synapses[before].next = synapses[synapse].next
    synapses[synapse].permanence = 0


@_part
def _gather(
    s: Any, cells: Records, segments: Records, synapses: Records, buckets: Indexes,
    touched: Indexes, source_column: int, column: int, count: int,
) -> int:  # fmt: skip
    """Add the active synapses from one column to another to their segments' overlaps."""
    i = buckets[_bucket(s, source_column, column, len(buckets))]
    while i >= 0:
        synapse = synapses[i]
        if 0 <= synapse.source - source_column * s.depth < s.depth and cells[synapse.source].active:
            segment = segments[i >> s.shift]
            if s.punishment or 0 <= segment.cell - column * s.depth < s.depth:
                if not segment.potential:
                    touched[count] = i >> s.shift
                    count += 1
                segment.potential += 1
                segment.connected += synapse.permanence >= s.connected
        i = synapse.next
    return count


@_part
def _adapt(
    s: Any, cells: Records, synapses: Records, buckets: Indexes,
    segment: int, cell: int, if_active: int, otherwise: int,
) -> None:  # fmt: skip
    """Hebb's rule: change each permanence by whether its source was active."""
    for i in range(segment << s.shift, (segment + 1) << s.shift):
        if synapses[i].permanence:
            change = if_active if cells[synapses[i].source].active else otherwise
            if synapses[i].permanence + change > 0:
                synapses[i].permanence = min(synapses[i].permanence + change, _ONE)
            else:
                _destroy(s, synapses, buckets, cell, i)


@_part
def _grow(
    s: Any, cells: Records, synapses: Records, buckets: Indexes, winners: Indexes,
    segment: int, cell: int, wanted: int,
) -> None:  # fmt: skip
    """Connect to a random sample of the last winners, in place of the weakest idle synapses."""
    for n in range(s.winners):
        if wanted <= 0:
            break
        pick = n + _random(s, s.winners - n)
        winners[n], winners[pick] = winners[pick], winners[n]
        slot, weakest = -1, _ONE + 1
        for i in range(segment << s.shift, (segment + 1) << s.shift):
            permanence = synapses[i].permanence
            if permanence and synapses[i].source == winners[n]:
                slot = -1
                break
            if permanence < weakest and not (permanence and cells[synapses[i].source].active):
                slot, weakest = i, permanence
        if slot >= 0:
            if weakest:
                _destroy(s, synapses, buckets, cell, slot)
            home = _home(s, winners[n], cell, len(buckets))
            synapses[slot].source, synapses[slot].permanence = winners[n], s.initial
            synapses[slot].next, buckets[home] = buckets[home], slot
            wanted -= 1


@_part
def _create(
    s: Any, cells: Records, segments: Records, synapses: Records, buckets: Indexes, cell: int
) -> int:
    """A new segment. At the cap, a clock hand takes the next one unused since it last passed."""
    index = s.segments
    if index < s.limit:
        s.segments += 1
    else:
        while True:
            index, s.hand = s.hand, s.hand + 1 if s.hand + 1 < s.limit else 0
            if not segments[index].used:
                break
            segments[index].used = 0
        old = np.int64(segments[index].cell)
        _adapt(s, cells, synapses, buckets, index, old, -_ONE, -_ONE)
        cells[old].segments -= 1
    segments[index].cell, segments[index].born = cell, s.clock
    cells[cell].segments += 1
    return int(index)


@_part
def _new_winner(s: Any, cells: Records, winners: Indexes, column: int) -> int:
    """The least used cell. A column that stays active keeps its winner, and so learns to repeat."""
    best = column * s.depth
    for n in range(s.winners):
        if 0 <= winners[n] - best < s.depth:
            return np.int64(winners[n]).item()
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
                    source, column = np.int64(previous[i]), np.int64(columns[step, j])
                    count = _gather(
                        s, cells, segments, synapses, buckets, touched, source, column, count
                    )

        # 2. Active segments make their cells win, and learn. Matching ones compete, or are wrong.
        for i in range(count):
            index = np.int64(touched[i])
            segment = segments[index]
            cell, overlap = np.int64(segment.cell), np.int64(segment.potential)
            fired = segment.connected >= s.activation
            segment.potential = segment.connected = 0
            if overlap < s.matching:
                continue
            j = 0
            while j < active and not 0 <= cell - columns[step, j] * s.depth < s.depth:
                j += 1
            if j == active:
                if learn:
                    _adapt(s, cells, synapses, buckets, index, cell, -s.punishment, np.int64(0))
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
                    _adapt(s, cells, synapses, buckets, index, cell, s.increment, -s.decrement)
                    _grow(s, cells, synapses, buckets, winners, index, cell, s.new - overlap)
            elif overlap > overlaps[j] or (overlap == overlaps[j] and index < best[j]):
                best[j], overlaps[j] = index, overlap

        # 3. The other columns burst. Their best matching segments learn before any is replaced.
        bursting = 0
        for j in range(active):
            if not predicted[j] and best[j] >= 0:
                index, cell = np.int64(best[j]), np.int64(segments[best[j]].cell)
                chosen[won + bursting] = cell
                bursting += 1
                if learn:
                    segments[index].used = 1
                    _adapt(s, cells, synapses, buckets, index, cell, s.increment, -s.decrement)
                    _grow(s, cells, synapses, buckets, winners, index, cell, s.new - overlaps[j])
        for j in range(active):
            if not predicted[j] and best[j] < 0:
                cell = _new_winner(s, cells, winners, np.int64(columns[step, j]))
                chosen[won + bursting] = cell
                bursting += 1
                if learn and s.winners:
                    index = _create(s, cells, segments, synapses, buckets, cell)
                    _grow(s, cells, synapses, buckets, winners, index, cell, s.new)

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
