"""The possible readings of each unit of a passage.

A reading's weight is P(word) P(string | word, cause) P(cause). The last factor is learnt from the
document as it goes, so the same string is left alone in a clean text and mended in a damaged one.
"""

import math

import numpy as np

from ..compiled import inner_kernel, wide
from .candidates import CANDIDATES, DELETION, INSERTION, SAME_END, Workspace, search
from .channel import (
    BLURRED,
    CAUSES,
    INSERTED,
    KNOWN,
    LEVEL_PRIOR,
    LEVELS,
    MAX_CHANGES,
    MISTYPED,
    UNKNOWN,
    derivation_chance,
    explain,
    shape_chance,
    spelling_chance,
)
from .characters import CLOSER, DIGIT, OPENER, Codes, Records, extend_key, lower, slot_of, symbol
from .dictionary import FULL_SIZE, MAX_WORD, Tables
from .memory import MIN_NAME, Memory, suspicion, times_used
from .units import LOWER, MIXED, NO_LETTERS

WIDTH = CANDIDATES + 6
READING = np.dtype(
    [
        ("word", "i4"),  # index in the dictionary, or -1 - i for the document's i-th name
        ("cause", "i1"),
        ("shape", "i1"),
        ("span", "i1"),  # the units that it covers: an inserted space or dash splits a word
        ("repeats", "i1"),  # the other uses of the same string that it calls damaged too
        ("weight", "f8"),
        ("share", "f8"),  # its probability among the unit's readings
        ("score", "f8"),  # of the best path that ends with it
        ("before", "i8"),  # on that path, as WIDTH * unit + reading
    ]
)

_OWN_WORDS = 0.15
"""The share of a word's probability that comes from the document rather than the dictionary."""
_CAUTION = 3.0
"""The odds in favour of leaving a word, as spoiling a sound one is the worse mistake."""
_BACKGROUND = 1e-4
"""The share of damaged words that is assumed of a text that has shown none."""
CAUSE_MEMORY = 600
_SWEEPS = 3


@inner_kernel
def _is_slip(seen: Codes, shape: int, cause: int) -> bool:
    """Whether this damage can be believed of one word in a text that otherwise seems sound."""
    kind, changes = cause // LEVELS, cause % LEVELS
    for code in seen:
        if OPENER <= symbol(code) <= CLOSER:  # [P]roblems
            return False
    if symbol(seen[len(seen) - 1]) == DIGIT:  # a footnote's mark
        return False
    if shape == MIXED and kind != INSERTED:
        return False
    if kind == BLURRED or (kind == INSERTED and shape >= MIXED):
        return changes == 1 or len(seen) - changes >= max(changes, 4)
    return changes == 1


@inner_kernel
def list_readings(
    codes: Codes,
    units: Records,
    damaged: bool,
    tables: Tables,
    memory: Memory,
    work: Workspace,
    readings: Records,
) -> None:
    """Each unit's readings, the intact one first. Unless `damaged`, only odd words get others."""
    entries, uses, names, classes = tables.entries, memory.uses, memory.names, memory.name_classes
    most = wide(MAX_CHANGES)
    own = _OWN_WORDS / (memory.tally[0]["words"] + 100)
    for u in range(len(units)):
        unit, intact = units[u], readings[u, 0]
        unit["count"] = 1
        intact["word"], intact["shape"], intact["span"] = unit["word"], unit["shape"], 1
        intact["cause"], intact["repeats"] = KNOWN, 0
        seen = codes[unit["first"] : unit["last"]]
        if unit["shape"] == NO_LETTERS or len(seen) > MAX_WORD:
            intact["weight"] = math.exp(-3.5 * min(unit["end"] - unit["start"], MAX_WORD))
            continue
        known, floor = unit["word"] >= 0, 0.0
        others = max(times_used(unit["key"], uses) - memory.tally[0]["ahead"], 0)
        if known:
            entry = entries[unit["word"]]
            usual = shape_chance(entry, wide(unit["shape"]))
            habit = own * others * (len(seen) >= MIN_NAME)
            intact["weight"] = _CAUTION * usual * (entry["prior"] + habit)
            floor = (0.001 if len(seen) <= 3 else 0.02) * usual * entry["prior"]
            if not damaged and suspicion(unit, entries) <= 0:
                continue

        key, present = np.uint64(0), wide(0)
        for code in seen:
            key = extend_key(key, code)
            present |= 1 << (lower(code) & 31)
        slot = slot_of(key, len(work.searched))
        # A string has two places in the cache, and takes the one that was used less recently.
        other = work.searched[slot ^ 1]
        if other["key"] == key or (work.searched[slot]["key"] != key and not other["fresh"]):
            slot ^= 1
        work.searched[slot]["fresh"], work.searched[slot ^ 1]["fresh"] = 1, 0
        searched, candidates = work.searched[slot], work.candidates[slot]
        if searched["key"] != key:
            if not known:
                searched["spelling"] = spelling_chance(seen, tables)
                floor = 0.02 * searched["spelling"]
            last_way = DELETION if known or len(seen) < 3 else SAME_END
            searched["count"] = search(seen, floor, last_way, most, tables, work, candidates)
            searched["key"] = key
        if not known:
            intact["cause"], intact["weight"] = UNKNOWN, searched["spelling"]

        # An optional ending, as in claim(s), is not junk.
        bracketed = unit["last"] < unit["end"] and symbol(codes[unit["last"]]) == CLOSER
        if bracketed and len(seen) > 2 and symbol(seen[len(seen) - 2]) == OPENER:
            continue

        named = 0 if known or len(seen) < MIN_NAME else min(memory.tally[0]["names"], len(names))
        for i in range(searched["count"] + named):
            if i < searched["count"]:
                found = candidates[i]
                word, letters, entry = found["word"], tables.letters, entries[found["word"]]
                chance, cause, shape = found["chance"], found["cause"], found["shape"]
                rival = times_used(entry["key"], uses)
            else:
                n = i - searched["count"]
                if (classes[n] & ~present and present & ~classes[n]) or unit["count"] >= WIDTH - 2:
                    continue
                word, letters, entry = -1 - n, memory.name_letters, names[n]
                rival = times_used(entry["key"], uses)
                # Of two plain spellings, either may be the damaged one: the commoner is believed.
                if rival <= (others + 1 if unit["shape"] < MIXED else 0):
                    continue
                chance, cause, shape = explain(seen, letters, entry, work.sums)
            prior = entry["prior"] + own * rival * (entry["length"] >= MIN_NAME)
            if not known and unit["shape"] < MIXED:
                intact["weight"] += prior * derivation_chance(seen, letters, entry)
            # A short list of words cannot claim every short string as the remains of one.
            if len(entries) < FULL_SIZE and unit["shape"] < MIXED and cause // LEVELS != BLURRED:
                chance *= 2 * (cause % LEVELS) < len(seen)
            if chance > 0 and (damaged or _is_slip(seen, wide(unit["shape"]), wide(cause))):
                reading = readings[u, unit["count"]]
                reading["word"], reading["cause"], reading["shape"] = word, cause, shape
                reading["span"], reading["weight"] = 1, chance * prior
                own_word = not damaged or (unit["shape"] < MIXED and rival <= 3 * others)
                reading["repeats"] = min(others, 4) * (own_word and not known)
                if not damaged and unit["shape"] != LOWER and cause // LEVELS != BLURRED:
                    reading["weight"] *= 0.1
                unit["count"] += 1


@inner_kernel
def learn_causes(units: Records, readings: Records, causes: Records, kinds: Records) -> float:
    """Add the passage to `causes`, and multiply each weight by the probability of its cause.

    This is expectation maximisation, with each unit judged on the evidence of the others alone.
    Leaves the totals for each kind in `kinds`, and returns the number of recent words.
    """
    total, fade = float(len(units)), math.exp(-len(units) / CAUSE_MEMORY)
    for kind in range(MISTYPED + 1):
        kinds[kind] = 0
    for cause in range(CAUSES):
        causes[cause] *= fade
        kinds[cause // LEVELS] += causes[cause]
        total += causes[cause]
    for sweep in range(_SWEEPS):
        for u in range(len(units)):
            count = units[u]["count"]
            for i in range(count if sweep else 0):
                causes[readings[u, i]["cause"]] -= readings[u, i]["share"]
                kinds[readings[u, i]["cause"] >> 4] -= readings[u, i]["share"]
            damage = kinds[1] + kinds[2] + kinds[3] + kinds[4]
            # The first sweep knows little of the passage, and so keeps an open mind.
            unseen = 0.02 + _BACKGROUND * total if sweep else 0.2
            everything = 1e-300
            for i in range(count):
                reading = readings[u, i]
                cause = reading["cause"]
                if cause >= LEVELS:
                    spread = 0.3 * kinds[cause >> 4] + 0.01 * damage + unseen
                    belief = 0.65 * causes[cause] + LEVEL_PRIOR[cause & 15] * spread
                    # Only where most words are damaged is a repeated one likely to be.
                    for _ in range(reading["repeats"]):
                        rate = damage / (total + 5)
                        belief *= 1e-4 + rate * rate * rate
                elif cause == KNOWN:
                    belief = causes[cause] + 5
                else:
                    belief = causes[cause] + 0.02 * total + 0.2
                reading["share"] = reading["weight"] * belief
                everything += reading["share"]
            scale = 1 / everything
            for i in range(count):
                reading = readings[u, i]
                if sweep == _SWEEPS - 1:
                    reading["weight"] = reading["share"] / (total + 5)
                reading["share"] *= scale
                causes[reading["cause"]] += reading["share"]
                kinds[reading["cause"] >> 4] += reading["share"]
    return total


@inner_kernel
def join_pieces(
    codes: Codes,
    units: Records,
    total: float,
    inserted: float,
    tables: Tables,
    causes: Records,
    work: Workspace,
    readings: Records,
) -> None:
    """Add the readings in which two or three units are one word with a space or dash inserted."""
    for u in range(len(units)):
        unit = units[u]
        unit["best"] = 0
        for i in range(unit["count"]):
            cause = readings[u, i]["cause"]
            if readings[u, i]["weight"] > unit["best"]:
                unit["best"] = readings[u, i]["weight"]
                usual = cause // LEVELS == INSERTED and causes[cause] > 0.15 * inserted
                unit["odd"] = unit["best"] < 1e-5 and not usual
    most = wide(MAX_CHANGES)
    while most > 1 and causes[LEVELS * INSERTED + most] < 0.05 * inserted:
        most -= 1
    found = work.candidates[len(work.searched)][:1]
    for u in range(len(units) - 1):
        apart, odd, signs = units[u]["best"], wide(units[u]["odd"]), 1.0
        for v in range(u + 1, min(u + 3, len(units))):
            seen = codes[units[u]["first"] : units[v]["last"]]
            gap = units[v]["start"] - units[v - 1]["end"]
            if len(seen) > MAX_WORD or gap > 1 or (gap and codes[units[v]["start"] - 1] != 32):
                break
            # The pieces' own readings have not paid for the signs between them.
            signs *= math.exp(-4.0 * (units[v]["first"] - units[v - 1]["last"] - gap))
            apart *= units[v]["best"]
            odd += units[v]["odd"]
            if odd < 2 * (v - u) - 1 or max(units[u]["shape"], units[v]["shape"]) == NO_LETTERS:
                continue
            if search(seen, apart * signs, wide(INSERTION), most, tables, work, found):
                new, reading = found[0], readings[u, units[u]["count"]]
                reading["word"], reading["cause"] = new["word"], new["cause"]
                reading["shape"], reading["span"] = new["shape"], v - u + 1
                belief = 0.65 * causes[new["cause"]] / LEVEL_PRIOR[new["cause"] % LEVELS]
                reading["weight"] = new["rank"] * (belief + 0.3 * inserted) / total / signs
                units[u]["count"] += 1
