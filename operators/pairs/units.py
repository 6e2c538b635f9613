"""Cutting possibly damaged text into units: a word, with the punctuation on either side of it."""

from typing import Any

import numpy as np

from ..compiled import bare_kernel, inner_kernel, wide
from ..lanes import prefetch
from .characters import (
    APOSTROPHE,
    DASH,
    DIGIT,
    SPACE,
    Codes,
    Records,
    extend_key,
    lower,
    slot_of,
    symbol,
)

LOWER, CAPITAL, UPPER, MIXED, IRREGULAR, NO_LETTERS = range(6)
"""Shapes. Up to MIXED a word has only letters and apostrophes; IRREGULAR has signs or digits."""

UNIT = np.dtype(
    [
        ("key", "u8"),  # hash of the word in lower case
        ("start", "i8"),  # of the opening punctuation
        ("first", "i8"),  # of the word
        ("last", "i8"),  # just past the word
        ("tail", "i8"),  # of the closing punctuation, which is after any 's
        ("end", "i8"),
        ("word", "i4"),  # index in the dictionary, or -1
        ("shape", "i1"),
        ("count", "i1"),  # of its readings
        ("chosen", "i1"),  # among them
        ("odd", "?"),  # whether even the best explains it poorly
        ("best", "f8"),  # the weight of the best
    ]
)


@inner_kernel
def look_up(key: Any, slots: Records, entries: Records) -> int:
    slot = slot_of(key, len(slots))
    while slots[slot] >= 0 and entries[slots[slot]]["key"] != key:
        slot = (slot + 1) & (len(slots) - 1)
    return int(slots[slot])


@bare_kernel
def cut_units(codes: Codes, slots: Records, entries: Records, units: Records) -> int:
    """Fill `units`, which needs room for half the characters and one more; return how many.

    A unit ends at white space, or at a dash that follows its word.
    """
    count, at, end = wide(0), wide(0), len(codes)
    while at < end:
        if symbol(codes[at]) == SPACE:
            at += 1
            continue
        unit = units[count]
        count += 1
        unit["start"] = at
        while at < end and DIGIT < symbol(codes[at]) < SPACE:
            at += 1
        first = last = at
        key = running = np.uint64(0)
        letters = capitals = apostrophes = 0
        while at < end:
            kind = symbol(codes[at])
            if kind == SPACE:
                break
            small = lower(codes[at])
            running = extend_key(running, small)
            at += 1
            if kind <= DIGIT:
                if at - last == 2 and symbol(codes[last]) == APOSTROPHE:
                    ending = at == end or symbol(codes[at]) > DIGIT
                    if ending and small == 115 and last > first + 1:
                        break
                    apostrophes += 1
                key, last = running, at
                letters += kind < DIGIT
                capitals += small != codes[at - 1]
            elif kind == DASH:
                break
        unit["tail"] = at if at > last and symbol(codes[at - 1]) < DIGIT else last
        while at < end and DIGIT < symbol(codes[at]) < SPACE:
            at += 1
        unit["key"], unit["first"], unit["last"], unit["end"] = key, first, last, at
        if letters == 0:
            unit["shape"] = NO_LETTERS
        elif letters + apostrophes < last - first:
            unit["shape"] = IRREGULAR
        elif capitals == 0:
            unit["shape"] = LOWER
        elif capitals == 1 and lower(codes[first]) != codes[first]:
            unit["shape"] = CAPITAL
        else:
            unit["shape"] = UPPER if capitals == letters else MIXED
        prefetch(slots, slot_of(key, len(slots)))
    for unit in units[:count]:
        prefetch(entries, slots[slot_of(unit["key"], len(slots))])
    for unit in units[:count]:
        unit["word"] = look_up(unit["key"], slots, entries) if unit["shape"] < NO_LETTERS else -1
    return int(count)
