"""Choosing one reading of a passage, and writing it out."""

import math

import numpy as np

from ..compiled import bare_kernel, inner_kernel, wide
from .candidates import Workspace
from .channel import BLURRED, DELETED, INSERTED, INTACT, LEVELS, in_shape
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
    extend_key,
    lower,
    symbol,
)
from .dictionary import FULL_SIZE, Tables, find_bigram
from .memory import Memory
from .readings import CAUSE_MEMORY, WIDTH, join_pieces, learn_causes, list_readings
from .units import CAPITAL, LOWER, NO_LETTERS

_CLOSING = sum(1 << (mark - 32) for mark in (APOSTROPHE, STOP, COMMA, QUOTE, CLOSER, DASH))
_COMMON = 0.02
"""Punctuation is tidied where at least this share of the words have insertions, or blurs."""
_RARE = 2e-6
_FOREIGN = 0.15
"""A text with this share of rare words that are not damaged ones is in another language."""
_BEAM = 1e-3
_LONGEST_QUOTATION = 40


@bare_kernel
def mend(
    codes: Codes,
    units: Records,
    damaged: bool,
    least_share: float,
    tables: Tables,
    memory: Memory,
    work: Workspace,
    readings: Records,
    mended: Codes,
) -> int:
    """Write the repair of a passage to `mended`, and return its length.

    It is written as it is if less than `least_share` of the recent words seem damaged, or if
    they seem to be in another language.
    Units that were changed get the shape NO_LETTERS, so that they are not remembered.
    """
    list_readings(codes, units, damaged, tables, memory, work, readings)
    total = learn_causes(units, readings, memory.causes, work.sums)
    intact, blurred, inserted = work.sums[INTACT], work.sums[BLURRED], work.sums[INSERTED]
    tally = memory.tally[0]
    tally["foreign"] *= math.exp(-len(units) / CAUSE_MEMORY)
    for u in range(len(units) if len(tables.entries) >= FULL_SIZE else 0):
        unit = units[u]
        rare = unit["word"] < 0 or tables.entries[unit["word"]]["prior"] < _RARE
        tally["foreign"] += readings[u, 0]["share"] * (rare and unit["shape"] == LOWER)
    sound = least_share > 0 and total - intact < least_share * total + 2
    if sound or tally["foreign"] > _FOREIGN * total + 2:
        for at in range(len(codes)):
            mended[at] = codes[at]
        return len(codes)
    if damaged and inserted > _COMMON / 2 * total:
        join_pieces(codes, units, total, inserted, tables, memory.causes, work, readings)
    _choose_path(units, tables, readings)
    common = _COMMON * total + 1 if damaged else math.inf
    return _write(
        codes, units, inserted > common, blurred > common, tables, memory, readings, mended
    )


@inner_kernel
def _choose_path(units: Records, tables: Tables, readings: Records) -> None:
    """Viterbi's algorithm over word bigrams. `chosen` is -1 inside a reading of several units."""
    entries, bigrams = tables.entries, tables.bigrams
    for u in range(len(units) + 1):
        # One step past the end, a single empty reading collects the best path.
        kept, linked = wide(1), False
        if u < len(units):
            best, kept = 0.0, wide(0)
            for i in range(units[u]["count"]):
                best = max(best, readings[u, i]["weight"] * (readings[u, i]["span"] == 1))
            for i in range(units[u]["count"]):
                if readings[u, i]["span"] > 1 or readings[u, i]["weight"] >= _BEAM * best:
                    readings[u, kept] = readings[u, i]
                    kept += 1
            units[u]["count"], units[u]["chosen"] = kept, -1
            linked = u > 0 and units[u - 1]["tail"] == units[u - 1]["end"]
            linked = linked and kept + units[u - 1]["count"] > 2
        for i in range(kept):
            word = readings[u, i]["word"] if linked else -1
            score, before = -math.inf if u else 0.0, wide(-1)
            for v in range(max(u - 3, 0), u):
                for j in range(units[v]["count"]):
                    earlier = readings[v, j]
                    if v + earlier["span"] != u:
                        continue
                    through = earlier["score"]
                    if word >= 0 and earlier["word"] >= 0:
                        entry = entries[earlier["word"]]
                        slot = find_bigram(bigrams, extend_key(entry["key"], np.uint32(word)))
                        through += math.log(max(entry["backoff"], 0.1) + bigrams[slot]["lift"])
                    if through > score:
                        score, before = through, WIDTH * v + j
            if u < len(units):
                readings[u, i]["score"] = score + math.log(readings[u, i]["weight"] + 1e-300)
                readings[u, i]["before"] = before
            while u == len(units) and before >= 0:
                units[before // WIDTH]["chosen"] = before % WIDTH
                before = readings[before // WIDTH, before % WIDTH]["before"]


@inner_kernel
def _write(
    codes: Codes,
    units: Records,
    drop_junk: bool,
    drop_copies: bool,
    tables: Tables,
    memory: Memory,
    readings: Records,
    mended: Codes,
) -> int:
    size = at = wide(0)
    for u in range(len(units)):
        unit = units[u]
        if unit["chosen"] < 0:
            unit["shape"] = NO_LETTERS
            continue
        reading = readings[u, unit["chosen"]]
        final = units[u + reading["span"] - 1]
        worded = unit["shape"] != NO_LETTERS
        opening, closing = unit["start"], final["tail"]
        for i in range(unit["start"], unit["first"] if drop_junk and worded else 0):
            # A bracket or quotation mark is real if it opens the passage or is soon closed.
            mark = symbol(codes[i])
            real = u == 0 and mark == QUOTE
            for later in units[u : u + _LONGEST_QUOTATION]:
                for j in range(
                    later["tail"], later["end"] if mark in (APOSTROPHE, QUOTE, OPENER) else 0
                ):
                    real |= symbol(codes[j]) == (CLOSER if mark == OPENER else mark)
            opening = opening if real else i + 1
        for i in range(final["tail"], final["end"] if drop_junk and worded else 0):
            closing = closing if _CLOSING >> (symbol(codes[i]) - 32) & 1 else i + 1
        while at < final["end"]:
            if at == unit["first"] and reading["cause"] >= LEVELS:
                word, shape = reading["word"], wide(reading["shape"])
                entry = tables.entries[word] if word >= 0 else memory.names[-1 - word]
                letters = tables.letters if word >= 0 else memory.name_letters
                beheaded = lower(codes[at]) != letters[entry["start"]]
                opens = u == 0 or symbol(codes[units[u - 1]["end"] - 1]) == STOP
                if opens and beheaded and shape == LOWER and reading["cause"] // LEVELS == DELETED:
                    shape = CAPITAL
                for j in range(entry["length"]):
                    mended[size] = in_shape(letters[entry["start"] + j], j, shape)
                    size += 1
                at, unit["shape"] = final["last"], NO_LETTERS
                continue
            junk = unit["start"] <= at < opening or final["tail"] <= at < closing
            if drop_copies and worded and (opening < at < unit["first"] or at > closing):
                ellipsis = codes[at] == 46 and final["end"] - closing == 3
                junk |= codes[at] == codes[at - 1] and not ellipsis and symbol(codes[at]) != DASH
            mended[size] = codes[at]
            size += not junk
            at += 1
    for i in range(at, len(codes)):
        mended[size + i - at] = codes[i]
    return int(size + len(codes) - at)
