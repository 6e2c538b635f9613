"""Restoring damaged words, in a document that is still arriving or in whole texts."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..compiled import inner_kernel, kernel, wide
from ..pinned import Firsts, Pinned, alone, group
from .candidates import Workspace, new_workspace
from .characters import SPACE, STOP, Codes, Offsets, Records, join, split, symbol
from .dictionary import FULL_SIZE, MAX_WORD, Dictionary, Tables, english, table_size
from .memory import Memory, expect_deletions, new_memory, remember, skim, weigh_evidence
from .mending import mend
from .readings import READING, WIDTH
from .units import UNIT, cut_units

_RUNNING_EVIDENCE = 20.0
_RUNNING_SHARE = 0.04
"""An open document is mended only where this share of its recent words seem damaged."""
_WHOLE_EVIDENCE = 6.0
_MAX_USES = 1 << 20
_PASSAGE = 1500
"""A whole text is read in passages of about this many characters."""


class Repaired(NamedTuple):
    codes: Codes
    bounds: Offsets
    changed: list[int]
    """The indexes of the sentences that are not as they came."""


class RunningRepair:
    """Repairs one document's sentences as they arrive, from each sentence and those before it.

    Text passes unchanged until its words give evidence of damage, so a lone slip is not mended
    and neither are the first few damaged words.
    """

    def __init__(self, dictionary: Dictionary) -> None:
        self._tables = dictionary.tables
        self._memory = Pinned(new_memory(4096, 256))
        self._work = new_workspace(64)
        self.nbytes = self._memory.nbytes + sum(array.nbytes for array in self._work)

    def feed(self, codes: Codes, bounds: Offsets) -> Repaired:
        """The next sentences, as code points and their n + 1 bounds from 0, repaired."""
        return self.feed_each([self], codes, bounds, alone(len(bounds) - 1))

    @staticmethod
    def feed_each(
        repairs: "Sequence[RunningRepair]", codes: Codes, bounds: Offsets, firsts: Firsts
    ) -> Repaired:
        """`feed`, for several documents with one dictionary."""
        tables, lengths = repairs[0]._tables, bounds[1:] - bounds[:-1]
        room = np.empty(lengths.max(initial=0) // 2 + 1, UNIT)
        text = group([repair._memory for repair in repairs]), firsts, codes, bounds
        gate = _RUNNING_EVIDENCE, tables.slots, tables.entries, room
        pieces, changed, copied = [], [], 0
        document, sentence, found = skim(*text, 0, *gate)
        while document < len(repairs):
            start, end = bounds[sentence : sentence + 2].tolist()
            mended = repairs[document]._mend(codes[start:end], room[:found])
            if mended.tobytes() != codes[start:end].tobytes():
                pieces += [codes[copied:start], mended.copy()]
                changed.append(sentence)
                lengths[sentence], copied = len(mended), end
            document, sentence, found = skim(*text, sentence + 1, *gate)
        if changed:
            codes = np.concatenate([*pieces, codes[copied:]])
            bounds = np.concatenate(([0], np.cumsum(lengths)))
        return Repaired(codes, bounds, changed)

    def _mend(self, passage: Codes, units: Records) -> Codes:
        state = self._tables, self._memory.arrays, self._work
        readings = np.empty((len(units), WIDTH), READING)
        mended = np.empty(len(passage) + MAX_WORD * len(units) + 1, np.uint32)
        size = mend(passage, units, True, _RUNNING_SHARE, *state, readings, mended)
        remember(passage, units, self._memory.arrays)
        return mended[:size]


class Repair:
    """Repairs whole texts, each on its own evidence. Not to be shared between threads.

    >>> Repair().text("The gov#ernment annnounced a new policcy.")
    'The government announced a new policy.'
    """

    def __init__(self, dictionary: Dictionary | None = None, cache_size: int = 1 << 15) -> None:
        self._tables = (dictionary or english()).tables
        self._work = new_workspace(table_size(max(cache_size - 1, 1)))

    def text(self, text: str) -> str:
        return self.texts([text])[0]

    def texts(self, texts: Sequence[str]) -> list[str]:
        return split(*self.documents(*join(texts)))

    def documents(self, codes: Codes, bounds: Offsets) -> tuple[Codes, Offsets]:
        """`texts`, for documents laid end to end as code points."""
        longest = int(np.diff(bounds).max(initial=0))
        memory = new_memory(table_size(min(longest + 64, _MAX_USES)), min(longest // 4 + 1, 2048))
        return _repair_documents(codes, bounds, self._tables, memory, self._work)


@inner_kernel
def _passage_end(codes: Codes, start: int, end: int) -> int:
    """After a sentence if one ends soon enough, and otherwise after a word."""
    for at in range(start + _PASSAGE, end):
        late = at > start + 2 * _PASSAGE
        if symbol(codes[at]) == SPACE and (late or symbol(codes[at - 1]) == STOP):
            return at
    return end


@kernel
def _repair_documents(
    codes: Codes, bounds: Offsets, tables: Tables, room: Memory, work: Workspace
) -> tuple[Codes, Offsets]:
    mended, mended_bounds = np.empty(0, np.uint32), np.empty(len(bounds), np.int64)
    all_units, readings = np.empty(0, UNIT), np.empty((0, WIDTH), READING)
    size = count = mended_bounds[0] = wide(0)
    for document in range(len(bounds) - 1):
        first, last = bounds[document], bounds[document + 1]
        # The table's size decides which words collide, so it must depend on this document alone.
        slots = 64
        while slots < min(last - first, _MAX_USES):
            slots *= 2
        memory = Memory(room[0][:slots], room[1], room[2], room[3], room[4], room[5])
        for use in memory.uses:
            use["check"] = use["count"] = 0
        for cause in range(len(memory.causes)):
            memory.causes[cause] = 0
        tally = memory.tally[0]
        tally["words"] = tally["names"] = tally["evidence"] = tally["foreign"] = 0
        tally["ahead"] = 1
        # The text is read twice: for the words that it uses, then to mend it.
        for mending in range(2):
            end = first
            while end < last:
                start, end = end, _passage_end(codes, end, last)
                passage = codes[start:end]
                if len(all_units) <= len(passage) // 2:
                    all_units = np.empty(len(passage) + 1, UNIT)
                if not mending or len(passage) < last - first:
                    count = cut_units(passage, tables.slots, tables.entries, all_units)
                units = all_units[:count]
                if not mending:
                    remember(passage, units, memory)
                    continue
                if len(readings) < count:
                    readings = np.empty((2 * count, WIDTH), READING)
                needed = size + len(passage) + MAX_WORD * count + 1
                if len(mended) < needed:
                    larger = np.empty(size + needed + len(codes) - end, np.uint32)
                    for at in range(size):
                        larger[at] = mended[at]
                    mended = larger
                damaged = weigh_evidence(passage, units, tables.entries, memory) > _WHOLE_EVIDENCE
                if len(tables.entries) >= FULL_SIZE:
                    damaged |= expect_deletions(passage, units, memory.causes)
                out = mended[size:]
                size += mend(passage, units, damaged, 0.0, tables, memory, work, readings, out)
        mended_bounds[document + 1] = size
    return mended[:size], mended_bounds
