"""Writing out a passage in its chosen reading."""

import numpy as np

from ..compiled import kernel
from .candidates import BLURRED, DELETED, INSERTED, LEVELS, in_shape
from .characters import (
    APOSTROPHE,
    CLOSER,
    COMMA,
    DASH,
    OPENER,
    QUOTE,
    STOP,
    Codes,
    Records,
    lower,
    symbol,
)
from .dictionary import Tables
from .memory import Memory
from .units import CAPITAL, LOWER, NO_LETTERS

_OPENING = 1 << (APOSTROPHE - 32) | 1 << (QUOTE - 32) | 1 << (OPENER - 32)
_CLOSING = sum(1 << (mark - 32) for mark in (APOSTROPHE, STOP, COMMA, QUOTE, CLOSER, DASH))
_COMMON = 0.02
"""Punctuation is tidied where at least this share of the words have insertions, or blurs."""


@kernel
def write_reading(
    codes: Codes,
    start: int,
    end: int,
    units: Records,
    tables: Tables,
    memory: Memory,
    readings: Records,
    chosen: Records,
    mended: Codes,
) -> int:
    """Write the passage to `mended` and return its length. Changed units lose their letters."""
    total = inserted = blurred = 0.0
    for cause, count in enumerate(memory.causes):
        total += count
        inserted += count * (cause // LEVELS == INSERTED)
        blurred += count * (cause // LEVELS == BLURRED)
    drop_junk, drop_copies = inserted > _COMMON * total + 1, blurred > _COMMON * total + 1
    size, at = 0, start
    for u in range(len(units)):
        if chosen[u] < 0:
            units[u]["shape"] = NO_LETTERS
            continue
        unit, reading = units[u], readings[u, chosen[u]]
        final = units[u + reading["span"] - 1]
        worded = unit["shape"] != NO_LETTERS
        opening, closing = unit["start"], final["tail"]
        if drop_junk and worded:
            for i in range(unit["start"], unit["first"]):
                if not np.int64(_OPENING) >> (symbol(codes[i]) - 32) & 1:
                    opening = unit["first"]
            for i in range(final["tail"], final["end"]):
                if not np.int64(_CLOSING) >> (symbol(codes[i]) - 32) & 1:
                    closing = i + 1
        while at < final["end"]:
            if at == unit["first"] and reading["cause"] >= LEVELS:
                word, shape = reading["word"], reading["shape"]
                entry = tables.entries[word] if word >= 0 else memory.names[-1 - word]
                letters = tables.letters if word >= 0 else memory.name_letters
                beheaded = lower(codes[at]) != letters[entry["start"]]
                if shape == LOWER and beheaded and reading["cause"] // LEVELS == DELETED:
                    if u == 0 or symbol(codes[units[u - 1]["end"] - 1]) == STOP:
                        shape = CAPITAL
                for j in range(entry["length"]):
                    mended[size] = in_shape(letters[entry["start"] + j], j, shape)
                    size += 1
                at = final["last"]
                unit["shape"] = NO_LETTERS
                continue
            junk = unit["start"] <= at < opening or final["tail"] <= at < closing
            if drop_copies and worded and (unit["start"] < at < unit["first"] or at > closing):
                ellipsis = codes[at] == 46 and final["end"] - closing == 3
                junk |= codes[at] == codes[at - 1] and not ellipsis and symbol(codes[at]) != DASH
            if not junk:
                mended[size] = codes[at]
                size += 1
            at += 1
    for i in range(at, end):
        mended[size + i - at] = codes[i]
    return size + end - at
