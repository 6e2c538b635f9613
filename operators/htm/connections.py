"""How the temporal memory keeps its segments and synapses.

Each segment owns a fixed run of slots in one flat array of synapses. The synapses are also chained
in a hash table, by the column that they listen to and the column that they sit on, so a step
visits only those that lead from the last input to this one, however much has been learnt. Where
wrong predictions are punished, all of them are needed, and the key is the first column alone.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..compiled import bare_kernel, inner_kernel, wide
from ..lanes import prefetch

Indexes = NDArray[np.int32]
Records = NDArray[Any]

ONE = 1 << 15  # Permanences are fixed-point, and a slot whose permanence is 0 is free.
CELL = np.dtype([("segments", "u2"), ("active", "u1")])
SYNAPSE = np.dtype([("next", "i4"), ("source", "u2"), ("permanence", "u2")])
SEGMENT = np.dtype(
    [("born", "i4"), ("cell", "u2"), ("potential", "u1"), ("connected", "u1"), ("used", "u1")]
)
# A STATE record, `s` below, has the cells in a column (depth), the base-2 logarithms of that and
# of the slots in a segment (shift), the learning rules, and the counters.
_SHAPE = "depth depth_shift shift"
_RULES = "activation matching new initial connected increment decrement punishment"
_COUNTERS = "limit segments hand clock random winners"
STATE = np.dtype([(name, "i8") for name in f"{_SHAPE} {_RULES} {_COUNTERS}".split()])


@inner_kernel
def _draw(s: Any, winners: Indexes, n: int) -> Any:
    """Step `n` of a Fisher-Yates shuffle of the last winners."""
    s.random = (s.random * 1103515245 + 12345) & 0x7FFFFFFF
    pick = n + (s.random * (s.winners - n) >> 31)
    winners[n], winners[pick] = winners[pick], winners[n]
    return winners[n]


@inner_kernel
def _bucket(s: Any, source_column: int, column: int, size: int) -> np.uint64:
    key = source_column << 16 if s.punishment else source_column << 16 | column
    return np.uint64((key * 0x1E3779B97F4A7C15 >> 24 & 0xFFFFFFFF) * size >> 32)


@inner_kernel
def _home(s: Any, source: int, cell: int, size: int) -> np.uint64:
    return _bucket(s, source >> s.depth_shift, cell >> s.depth_shift, size)


@bare_kernel
def link_all(state: Records, segments: Records, synapses: Records, buckets: Indexes) -> None:
    s = state[0]
    for i in range(s.segments << s.shift):
        if synapses[i].permanence:
            source, cell = wide(synapses[i].source), wide(segments[i >> s.shift].cell)
            home = _home(s, source, cell, len(buckets))
            synapses[i].next, buckets[home] = buckets[home], i


@inner_kernel
def _connect(
    s: Any, synapses: Records, buckets: Indexes, slot: int, source: int, cell: int
) -> None:
    home = _home(s, source, cell, len(buckets))
    synapses[slot].source, synapses[slot].permanence = source, s.initial
    synapses[slot].next, buckets[home] = buckets[home], slot


@inner_kernel
def _destroy(s: Any, synapses: Records, buckets: Indexes, cell: int, synapse: int) -> None:
    home = _home(s, wide(synapses[synapse].source), cell, len(buckets))
    before = buckets[home]
    if before == synapse:
        buckets[home] = synapses[synapse].next
    else:
        while synapses[before].next != synapse:
            before = synapses[before].next
        synapses[before].next = synapses[synapse].next
    synapses[synapse].permanence = 0


@inner_kernel
def foresee(s: Any, cells: Records, synapses: Records, buckets: Indexes, columns: Indexes) -> None:
    """Fetch what steps of one column each will read: a document's memory is seldom in the cache."""
    for step in range(len(columns)):
        prefetch(cells, columns[step, 0] * s.depth)
        pair = wide(columns[step - 1, 0]), wide(columns[step, 0])
        prefetch(synapses, buckets[_bucket(s, pair[0], pair[1], len(buckets))])


@inner_kernel
def gather(
    s: Any, cells: Records, segments: Records, synapses: Records, buckets: Indexes,
    touched: Indexes, source_column: int, column: int, count: int,
) -> int:  # fmt: skip
    """Add the active synapses from one column to another to their segments' overlaps."""
    i = buckets[_bucket(s, source_column, column, len(buckets))]
    while i >= 0:
        synapse = synapses[i]
        if wide(synapse.source) >> s.depth_shift == source_column and cells[synapse.source].active:
            segment = segments[i >> s.shift]
            if s.punishment or wide(segment.cell) >> s.depth_shift == column:
                if not segment.potential:
                    touched[count] = i >> s.shift
                    count += 1
                segment.potential += 1
                segment.connected += synapse.permanence >= s.connected
        i = synapse.next
    return count


@inner_kernel
def adapt(
    s: Any, cells: Records, synapses: Records, buckets: Indexes,
    segment: int, cell: int, if_active: int, otherwise: int,
) -> None:  # fmt: skip
    """Hebb's rule: change each permanence by whether its source was active."""
    for i in range(segment << s.shift, (segment + 1) << s.shift):
        if synapses[i].permanence:
            change = if_active if cells[synapses[i].source].active else otherwise
            if synapses[i].permanence + change > 0:
                synapses[i].permanence = min(synapses[i].permanence + change, ONE)
            else:
                _destroy(s, synapses, buckets, cell, i)


@inner_kernel
def grow(
    s: Any, cells: Records, synapses: Records, buckets: Indexes, winners: Indexes,
    segment: int, cell: int, wanted: int,
) -> None:  # fmt: skip
    """Connect to a random sample of the last winners, in place of the weakest idle synapses."""
    for n in range(s.winners):
        if wanted <= 0:
            break
        source, slot, weakest = wide(_draw(s, winners, n)), wide(-1), ONE + 1
        for i in range(segment << s.shift, (segment + 1) << s.shift):
            permanence = synapses[i].permanence
            if permanence and synapses[i].source == source:
                slot = -1
                break
            if permanence < weakest and not (permanence and cells[synapses[i].source].active):
                slot, weakest = i, permanence
        if slot >= 0:
            if weakest:
                _destroy(s, synapses, buckets, cell, slot)
            _connect(s, synapses, buckets, slot, source, cell)
            wanted -= 1


@inner_kernel
def create(
    s: Any, cells: Records, segments: Records, synapses: Records, buckets: Indexes,
    winners: Indexes, cell: int,
) -> None:  # fmt: skip
    """Grow a segment. At the cap, a clock hand takes the next one unused since it last passed."""
    index = s.segments
    if index < s.limit:
        s.segments += 1
    else:
        while True:
            index, s.hand = s.hand, s.hand + 1 if s.hand + 1 < s.limit else 0
            if not segments[index].used:
                break
            segments[index].used = 0
        old = wide(segments[index].cell)
        adapt(s, cells, synapses, buckets, index, old, -ONE, -ONE)
        cells[old].segments -= 1
    segments[index].cell, segments[index].born = cell, s.clock
    cells[cell].segments += 1
    size = min(s.new, s.winners, 1 << s.shift)
    for n in range(size):
        source = _draw(s, winners, n) if size < s.winners else winners[n]
        _connect(s, synapses, buckets, (index << s.shift) + n, wide(source), cell)
