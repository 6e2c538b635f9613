"""The possible readings of each unit of a passage, and the choice of one reading of them all.

A reading's weight is P(word) P(string | word, cause) P(cause). The last factor is learnt from the
document as it goes, so the same string is left alone in a clean text and mended in a damaged one.
"""

import math

import numpy as np

from ..compiled import kernel
from .candidates import (
    CANDIDATE,
    INSERTED,
    KNOWN,
    LEVEL_PRIOR,
    LEVELS,
    UNKNOWN,
    explain,
    search,
    spelling_chance,
)
from .characters import Codes, Records, extend_key, lower, slot_of
from .dictionary import MAX_WORD, Tables, find_bigram
from .memory import CAUSES, MIN_REMEMBERED, Memory, suspicion, times_used
from .units import CAPITAL, LOWER, MIXED, NO_LETTERS, UPPER

_CANDIDATES = 12
WIDTH = _CANDIDATES + 6
READING = np.dtype(
    [
        ("word", "i4"),  # as in CANDIDATE
        ("cause", "i2"),
        ("shape", "i1"),
        ("span", "i1"),  # the units that it covers: an inserted space or dash splits a word
        ("weight", "f8"),
        ("share", "f8"),  # its probability among the unit's readings
        ("score", "f8"),  # of the best path that ends with it
        ("before", "i8"),  # on that path, as WIDTH * unit + reading
    ]
)
SEARCHED = np.dtype([("key", "u8"), ("spelling", "f8"), ("count", "i8")])

_OWN_WORDS = 0.15
"""The share of a word's probability that comes from the document rather than the dictionary."""
_REPEATED = 1e-3
"""Each repetition of an unknown word multiplies the odds of its being damaged by this."""
_BACKGROUND = 1e-4
"""The share of damaged words that is assumed of a text that has shown none."""
_CAUSE_MEMORY = 600
_BEAM = 1e-3


def new_cache(size: int) -> tuple[Records, Records]:
    """Room for the searches of this many strings. It changes the speed and never a result."""
    return np.zeros(size, SEARCHED), np.zeros((size, _CANDIDATES), CANDIDATE)


@kernel
def list_readings(
    codes: Codes,
    units: Records,
    damaged: bool,
    tables: Tables,
    memory: Memory,
    searched: Records,
    candidates: Records,
    readings: Records,
    counts: Records,
) -> None:
    """Each unit's readings, the intact one first. Unless `damaged`, only odd words get others."""
    entries, uses, names, classes = tables.entries, memory.uses, memory.names, memory.name_classes
    own = _OWN_WORDS / (memory.tally[0]["words"] + 100)
    name_count = min(memory.tally[0]["names"], len(names))
    ways = np.empty(MAX_WORD + 2)
    for u in range(len(units)):
        unit, intact = units[u], readings[u, 0]
        counts[u] = 1
        intact["word"], intact["shape"], intact["span"] = unit["word"], unit["shape"], 1
        intact["cause"], intact["weight"] = KNOWN, 1e-3
        if unit["shape"] == NO_LETTERS:
            intact["weight"] = 0.03 ** min(unit["end"] - unit["start"], MAX_WORD)
            continue
        seen, used = codes[unit["first"] : unit["last"]], times_used(unit["key"], uses)
        if len(seen) > MAX_WORD:
            continue
        floor = 0.0
        if unit["word"] >= 0:
            entry = entries[unit["word"]]
            usual = entry["upper"] if unit["shape"] == UPPER else 0.003
            usual = entry["capital"] if unit["shape"] == CAPITAL else usual
            usual = 1 - entry["capital"] if unit["shape"] == LOWER else usual
            # Three times the odds, as spoiling a sound word is worse than missing a damaged one.
            intact["weight"] = 3 * usual * (entry["prior"] + own * max(used - 1, 0))
            floor = 0.02 * usual * entry["prior"]
            if not damaged and suspicion(unit, entries) <= 0:
                continue

        key, present = np.uint64(0), 0
        for code in seen:
            key = extend_key(key, code)
            present |= 1 << (lower(code) & 31)
        slot = slot_of(key, len(searched))
        entry_searched = searched[slot]
        if entry_searched["key"] != key:
            searches = 2
            if unit["word"] < 0:
                entry_searched["spelling"] = spelling_chance(seen, tables)
                floor, searches = 0.01 * entry_searched["spelling"], 4 if len(seen) > 3 else 2
            entry_searched["count"] = search(seen, floor, searches, tables, candidates[slot])
            entry_searched["key"] = key
        if unit["word"] < 0:
            intact["cause"], intact["weight"] = UNKNOWN, entry_searched["spelling"]

        for i in range(entry_searched["count"]):
            candidate, reading = candidates[slot, i], readings[u, counts[u]]
            entry = entries[candidate["word"]]
            rival = times_used(entry["key"], uses)
            reading["word"], reading["cause"] = candidate["word"], candidate["cause"]
            reading["shape"], reading["span"] = candidate["shape"], 1
            reading["weight"] = candidate["chance"] * (entry["prior"] + own * rival)
            if unit["word"] < 0 and rival < used and used > 1 and entry["length"] >= MIN_REMEMBERED:
                reading["weight"] *= _REPEATED ** min(used - 1, 4)
            counts[u] += 1

        for n in range(name_count if unit["word"] < 0 and len(seen) >= MIN_REMEMBERED else 0):
            if (classes[n] & ~present and present & ~classes[n]) or counts[u] >= WIDTH - 2:
                continue
            rival = times_used(names[n]["key"], uses)
            # Of two plain spellings, either may be the damaged one: the commoner is believed.
            if unit["shape"] < MIXED and rival <= max(used, 1):
                continue
            chance, cause, shape = explain(seen, memory.name_letters, names[n], ways)
            if chance > 0 and rival:
                reading = readings[u, counts[u]]
                reading["word"], reading["cause"] = -1 - n, cause
                reading["shape"], reading["span"] = shape, 1
                reading["weight"] = chance * own * rival * _REPEATED ** min(max(used - 1, 0), 4)
                counts[u] += 1


@kernel
def learn_causes(readings: Records, counts: Records, causes: Records) -> None:
    """Add the passage to `causes`, and multiply each weight by the probability of its cause.

    This is expectation maximisation, with each unit judged on the evidence of the others alone.
    """
    kinds = np.zeros(CAUSES // LEVELS)
    total = 0.0
    for cause in range(CAUSES):
        causes[cause] *= math.exp(-len(counts) / _CAUSE_MEMORY)
        kinds[cause // LEVELS] += causes[cause]
        total += causes[cause]
    total += len(counts)
    for sweep in range(4):
        for u in range(len(counts)):
            for i in range(counts[u] if sweep else 0):
                causes[readings[u, i]["cause"]] -= readings[u, i]["share"]
                kinds[readings[u, i]["cause"] // LEVELS] -= readings[u, i]["share"]
            damage = kinds[1] + kinds[2] + kinds[3] + kinds[4]
            # The first sweep knows little of the passage, and so keeps an open mind.
            unseen = 0.02 + _BACKGROUND * total if sweep else 0.5
            everything = 1e-300
            for i in range(counts[u]):
                reading = readings[u, i]
                cause = reading["cause"]
                if cause >= LEVELS:
                    spread = 0.3 * kinds[cause // LEVELS] + 0.01 * damage + unseen
                    belief = 0.65 * causes[cause] + LEVEL_PRIOR[cause % LEVELS] * spread
                elif cause == KNOWN:
                    belief = causes[cause] + 5
                else:
                    belief = causes[cause] + 0.02 * total + 0.2
                reading["share"] = reading["weight"] * belief / (total + 5)
                everything += reading["share"]
            for i in range(counts[u]):
                reading = readings[u, i]
                if sweep == 3:
                    reading["weight"] = reading["share"]
                reading["share"] /= everything
                causes[reading["cause"]] += reading["share"]
                kinds[reading["cause"] // LEVELS] += reading["share"]


@kernel
def join_pieces(
    codes: Codes,
    units: Records,
    tables: Tables,
    causes: Records,
    readings: Records,
    counts: Records,
) -> None:
    """Add the readings in which two or three units are one word with a space or dash inserted."""
    total = inserted = 0.0
    for cause in range(CAUSES):
        total += causes[cause]
        inserted += causes[cause] * (cause // LEVELS == INSERTED)
    if inserted < 0.01 * total:
        return
    best, odd = np.zeros(len(units)), np.zeros(len(units), np.bool_)
    for u in range(len(units)):
        for i in range(counts[u]):
            cause = readings[u, i]["cause"]
            if readings[u, i]["weight"] > best[u]:
                best[u] = readings[u, i]["weight"]
                usual = cause // LEVELS == INSERTED and causes[cause] > 0.25 * inserted
                odd[u] = best[u] < 1e-5 and not usual
    found = np.empty(1, CANDIDATE)
    for u in range(len(units) - 1):
        apart, doubtful = best[u], odd[u]
        for v in range(u + 1, min(u + 3, len(units))):
            seen = codes[units[u]["first"] : units[v]["last"]]
            gap = units[v]["start"] - units[v - 1]["end"]
            if len(seen) > MAX_WORD or gap > 1 or (gap and codes[units[v]["start"] - 1] != 32):
                break
            # The pieces' readings have not paid for the signs between them.
            apart *= best[v] * 0.01 ** (units[v]["first"] - units[v - 1]["last"] - gap)
            doubtful = (doubtful or odd[v]) if v == u + 1 else (doubtful + odd[v] + odd[u + 1] > 2)
            if not doubtful or NO_LETTERS in (units[u]["shape"], units[v]["shape"]):
                continue
            if search(seen, 0.1 * apart, 1 + 0 * gap, tables, found):
                new, reading = found[0], readings[u, counts[u]]
                reading["word"], reading["cause"] = new["word"], new["cause"]
                reading["shape"], reading["span"] = new["shape"], v - u + 1
                reading["weight"] = new["rank"] * inserted / total
                reading["weight"] += (
                    new["chance"] * tables.entries[new["word"]]["prior"] * causes[new["cause"]]
                ) / total
                reading["weight"] /= 0.01 ** (units[v]["first"] - units[v - 1]["last"] - gap)
                counts[u] += 1


@kernel
def choose_path(
    units: Records, tables: Tables, readings: Records, counts: Records, chosen: Records
) -> None:
    """Viterbi's algorithm over word bigrams. `chosen` is -1 inside a reading of several units."""
    entries, bigrams = tables.entries, tables.bigrams
    for u in range(len(units) + 1):
        best = 0.0
        for i in range(counts[u] if u < len(units) else 0):
            if readings[u, i]["span"] == 1:
                best = max(best, readings[u, i]["weight"])
        kept = 0
        for i in range(counts[u] if u < len(units) else 0):
            if readings[u, i]["span"] > 1 or readings[u, i]["weight"] >= _BEAM * best:
                readings[u, kept] = readings[u, i]
                kept += 1
        if u < len(units):
            counts[u], chosen[u] = kept, -1
        linked = 0 < u < len(units) and units[u - 1]["tail"] == units[u - 1]["end"]
        linked = linked and (kept > 1 or counts[u - 1] > 1)
        # One step past the end, a single empty reading collects the best path.
        for i in range(kept if u < len(units) else 1):
            word = readings[u, i]["word"] if u < len(units) else -1
            score, before = -math.inf if u else 0.0, -1
            for v in range(max(u - 3, 0), u):
                for j in range(counts[v]):
                    earlier = readings[v, j]
                    if v + earlier["span"] != u:
                        continue
                    through = earlier["score"]
                    if linked and word >= 0 and earlier["word"] >= 0:
                        entry = entries[earlier["word"]]
                        slot = find_bigram(bigrams, extend_key(entry["key"], np.uint32(word)))
                        through += math.log(max(entry["backoff"], 0.1) + bigrams[slot]["lift"])
                    if through > score:
                        score, before = through, WIDTH * v + j
            if u < len(units):
                readings[u, i]["score"] = score + math.log(readings[u, i]["weight"] + 1e-300)
                readings[u, i]["before"] = before
                continue
            while before >= 0:
                chosen[before // WIDTH] = before % WIDTH
                before = readings[before // WIDTH, before % WIDTH]["before"]
