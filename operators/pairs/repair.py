"""Restoring damaged words, in a document that is still arriving or in whole texts."""

from collections.abc import Sequence

import numpy as np

from ..compiled import kernel
from .candidates import LEVELS
from .characters import SPACE, STOP, Codes, Offsets, Records, join, split, symbol
from .dictionary import MAX_WORD, Dictionary, Tables, english, table_size
from .memory import Memory, new_memory, remember, skim, weigh_evidence
from .mending import write_reading
from .readings import (
    READING,
    WIDTH,
    choose_path,
    join_pieces,
    learn_causes,
    list_readings,
    new_cache,
)
from .units import UNIT, cut_units

_RUNNING_EVIDENCE = 12.0
_RUNNING_SHARE = 0.04
"""An open document is mended only where this share of its recent words seem damaged."""
_WHOLE_EVIDENCE = 6.0
_PASSAGE = 1500
"""A whole text is read in passages of about this many characters."""


class RunningRepair:
    """Repairs one document's sentences as they arrive, from each sentence and those before it.

    Text passes unchanged until its words give evidence of damage, so a lone slip is not mended
    and neither are the first few damaged words.
    """

    def __init__(self, dictionary: Dictionary) -> None:
        self._tables = dictionary.tables
        self._memory = new_memory(4096, 256)
        self._cache = new_cache(64)

    @property
    def nbytes(self) -> int:
        return sum(array.nbytes for array in (*self._memory, *self._cache))

    def feed(self, codes: Codes, bounds: Offsets) -> tuple[Codes, Offsets]:
        """The next sentences, as code points and their n + 1 bounds, repaired."""
        tables, memory, count = self._tables, self._memory, len(bounds) - 1
        sentence, units = skim(codes, bounds, 0, _RUNNING_EVIDENCE, tables, memory)
        if sentence == count:
            return codes, bounds
        pieces, lengths, copied = [], np.diff(bounds, prepend=bounds[0]), bounds[0]
        while sentence < count:
            start, end = bounds[sentence : sentence + 2].tolist()
            readings = np.empty((len(units), WIDTH), READING)
            counts, chosen = np.empty((2, len(units)), np.int64)
            list_readings(codes, units, True, tables, memory, *self._cache, readings, counts)
            learn_causes(readings, counts, memory.causes)
            if memory.causes[LEVELS:].sum() > _RUNNING_SHARE * memory.causes.sum() + 2:
                join_pieces(codes, units, tables, memory.causes, readings, counts)
                choose_path(units, tables, readings, counts, chosen)
                mended = np.empty(end - start + MAX_WORD * len(units), np.uint32)
                size = write_reading(
                    codes, start, end, units, tables, memory, readings, chosen, mended
                )
                pieces += [codes[copied:start], mended[:size]]
                lengths[sentence + 1], copied = size, end
            remember(codes, units, memory)
            sentence, units = skim(codes, bounds, sentence + 1, _RUNNING_EVIDENCE, tables, memory)
        return np.concatenate([*pieces, codes[copied : bounds[-1]]]), np.cumsum(lengths)


class Repair:
    """Repairs whole texts, each on its own evidence. Not to be shared between threads.

    >>> Repair().text("The gov#ernment annnounced a new policcy.")
    'The government announced a new policy.'
    """

    def __init__(self, dictionary: Dictionary | None = None, cache_size: int = 1 << 15) -> None:
        self._tables = (dictionary or english()).tables
        self._cache = new_cache(table_size(cache_size - 1))

    def text(self, text: str) -> str:
        return self.texts([text])[0]

    def texts(self, texts: Sequence[str]) -> list[str]:
        return split(*self.documents(*join(texts)))

    def documents(self, codes: Codes, bounds: Offsets) -> tuple[Codes, Offsets]:
        """`texts`, for documents laid end to end as code points."""
        longest = int(np.diff(bounds).max(initial=0))
        memory = new_memory(table_size(longest + 64), min(longest // 4 + 1, 2048))
        return _repair_documents(codes, bounds, self._tables, memory, *self._cache)


@kernel
def _passage_end(codes: Codes, start: int, end: int) -> int:
    """After a sentence if one ends soon enough, and otherwise after a word."""
    for at in range(start + _PASSAGE, end):
        late = at > start + 2 * _PASSAGE
        if symbol(codes[at]) == SPACE and (late or symbol(codes[at - 1]) == STOP):
            return at
    return end


@kernel
def _repair_documents(
    codes: Codes,
    bounds: Offsets,
    tables: Tables,
    room: Memory,
    searched: Records,
    candidates: Records,
) -> tuple[Codes, Offsets]:
    mended, mended_bounds = np.empty(len(codes), np.uint32), np.zeros(len(bounds), np.int64)
    all_units, readings = np.empty(0, UNIT), np.empty((0, WIDTH), READING)
    size = 0
    for document in range(len(bounds) - 1):
        first, last = bounds[document], bounds[document + 1]
        # The table's size decides which words collide, so it must depend on this document alone.
        slots = 64
        while slots < last - first:
            slots *= 2
        memory = Memory(room[0][:slots], room[1], room[2], room[3], room[4], room[5])
        for use in memory.uses:
            use["check"] = use["count"] = 0
        for cause in range(len(memory.causes)):
            memory.causes[cause] = 0
        tally = memory.tally[0]
        tally["words"] = tally["names"] = tally["evidence"] = 0
        count = 0
        # The text is read twice: for the words that it uses, then to mend it.
        for mending in range(2):
            start = first
            while start < last:
                end = _passage_end(codes, start, last)
                if len(all_units) <= (end - start) // 2:
                    all_units = np.empty(end - start, UNIT)
                if not mending or end - start < last - first:
                    count = cut_units(codes, start, end, tables.slots, tables.entries, all_units)
                units = all_units[:count]
                if not mending:
                    remember(codes, units, memory)
                    start = end
                    continue
                if len(readings) < count:
                    readings = np.empty((2 * count, WIDTH), READING)
                if len(mended) < size + end - start + MAX_WORD * count:
                    larger = np.empty(2 * size + end - start + MAX_WORD * count, np.uint32)
                    for at in range(size):
                        larger[at] = mended[at]
                    mended = larger
                counts, chosen = np.empty(count, np.int64), np.empty(count, np.int64)
                damaged = weigh_evidence(units, tables.entries, memory.tally) > _WHOLE_EVIDENCE
                list_readings(
                    codes, units, damaged, tables, memory, searched, candidates, readings, counts
                )
                learn_causes(readings, counts, memory.causes)
                join_pieces(codes, units, tables, memory.causes, readings, counts)
                choose_path(units, tables, readings, counts, chosen)
                size += write_reading(
                    codes, start, end, units, tables, memory, readings, chosen, mended[size:]
                )
                start = end
        mended_bounds[document + 1] = size
    return mended[:size], mended_bounds
