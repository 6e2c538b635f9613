"""What repair remembers of one document: its words, its names, and how damaged it seems."""

from typing import Any, NamedTuple

import numpy as np

from ..compiled import bare_kernel, inner_kernel
from ..lanes import prefetch
from ..pinned import Firsts, Group, member
from .channel import CAUSES, DELETED, LEVEL_PRIOR, LEVELS
from .characters import DIGIT, Codes, Offsets, Records, lower, slot_of, symbol
from .dictionary import ENTRY
from .units import CAPITAL, LOWER, MIXED, NO_LETTERS, UPPER, cut_units

MIN_NAME = 4
"""Shorter words gain nothing by use: they are as often the remains of a longer one."""
_NAME_ROOM = 20
_MAX_EVIDENCE = 32.0
_RARE = 1e-5
_VOWELS = sum(1 << (ord(vowel) & 31) for vowel in "aeiouy")
_SCRAP_SHARE = 0.04
_SCRAP_WEIGHT = 12
_COMMON_WORDS, _COMMON_SHARE = 40, 0.22
"""Sound English has well over this share of its words among so many of the commonest."""

USE = np.dtype([("check", "u4"), ("count", "i4")])
TALLY = np.dtype(
    [("words", "i8"), ("names", "i8"), ("evidence", "f8"), ("foreign", "f8"), ("ahead", "i8")]
)
"""`foreign` counts the recent words that are neither usual nor explained by damage. `ahead` is 1
if the words being mended have been remembered already, as in a whole text."""


class Memory(NamedTuple):
    """Of fixed size: rare words give way to new ones, and the oldest name to the newest."""

    uses: Records
    names: Records
    name_letters: Codes
    name_classes: Records
    causes: Records
    """How many recent words had each cause: intact, or one kind and level of damage."""
    tally: Records


def new_memory(words: int, names: int) -> Memory:
    return Memory(
        np.zeros(words, USE),
        np.zeros(names, ENTRY),
        np.zeros(names * _NAME_ROOM, np.uint32),
        np.zeros(names, np.int64),
        np.zeros(CAUSES),
        np.zeros(1, TALLY),
    )


@inner_kernel
def times_used(key: Any, uses: Records) -> int:
    slot = slot_of(key, len(uses))
    if uses[slot]["check"] != np.uint32(key):
        slot ^= 1
    return int(uses[slot]["count"] * (uses[slot]["check"] == np.uint32(key)))


@bare_kernel
def remember(codes: Codes, units: Records, memory: Memory) -> None:
    """Count these words, and keep the spelling of those that the dictionary lacks."""
    uses, names, letters, classes, _, tallies = memory
    tally = tallies[0]
    tally["words"] += len(units)
    for unit in units:
        length = unit["last"] - unit["first"]
        if unit["shape"] == NO_LETTERS:
            continue
        slot, check = slot_of(unit["key"], len(uses)), np.uint32(unit["key"])
        if uses[slot]["check"] != check and (
            uses[slot ^ 1]["check"] == check or uses[slot ^ 1]["count"] < uses[slot]["count"]
        ):
            slot ^= 1
        use = uses[slot]
        if use["check"] == check:
            use["count"] += 1
            continue
        use["check"], use["count"] = check, 1
        if unit["word"] < 0 and MIN_NAME <= length < _NAME_ROOM and unit["shape"] < MIXED:
            place = tally["names"] % len(names)
            tally["names"] += 1
            name = names[place]
            name["key"], name["start"], name["length"] = unit["key"], place * _NAME_ROOM, length
            name["capital"] = 0.95 if unit["shape"] == CAPITAL else 0.04
            name["upper"] = 0.95 if unit["shape"] == UPPER else 0.004
            classes[place] = 0
            for at in range(length):
                letters[name["start"] + at] = small = lower(codes[unit["first"] + at])
                classes[place] |= 1 << (small & 31)


@inner_kernel
def suspicion(unit: Any, entries: Records) -> float:
    """The log odds that one word gives for its text being damaged."""
    length = unit["last"] - unit["first"]
    if unit["shape"] == NO_LETTERS:
        return 0.0
    if unit["word"] >= 0:
        remnant = length <= 4 and unit["shape"] == LOWER
        return 1.2 if remnant and entries[unit["word"]]["prior"] < _RARE else -0.15
    return 0.0 if unit["shape"] == UPPER else 0.2 if unit["shape"] == CAPITAL else 1.8


@inner_kernel
def weigh_evidence(codes: Codes, units: Records, entries: Records, memory: Memory) -> float:
    """Page's cumulative sum of the words' suspicion. Returns its highest value among them."""
    tally = memory.tally[0]
    evidence = highest = tally["evidence"]
    for unit in units:
        odds = suspicion(unit, entries)
        # A term that the text has used before, or a number such as 20th, is no new evidence.
        if odds > 0 and (
            times_used(unit["key"], memory.uses) > tally["ahead"]
            or symbol(codes[unit["first"]]) == DIGIT
        ):
            continue
        evidence = min(max(evidence + odds, 0.0), _MAX_EVIDENCE)
        highest = max(highest, evidence)
    tally["evidence"] = evidence
    return float(highest)


@inner_kernel
def expect_deletions(codes: Codes, units: Records, causes: Records) -> bool:
    """If a passage has many scraps such as m and ng, and few common words, expect deletions.

    Most scraps are in the dictionary, so a short text would never learn this word by word.
    """
    scraps = gaps = common = 0
    for u, unit in enumerate(units):
        length = unit["last"] - unit["first"]
        common += 0 <= unit["word"] < _COMMON_WORDS and length > 1
        scrap = unit["shape"] == LOWER and length <= 4
        for code in codes[unit["first"] : unit["last"]]:
            scrap = scrap and code < 128 and not _VOWELS >> (code & 31) & 1
        scraps += scrap
        if u and units[u - 1]["tail"] + 1 < unit["start"]:
            gaps += codes[units[u - 1]["tail"]] == codes[unit["start"] - 1] == 32
    # Beside scraps, two spaces between words are where a whole word was lost.
    gaps = min(gaps, 3 * scraps)
    if scraps + gaps < _SCRAP_SHARE * len(units) + 1.5 or common > _COMMON_SHARE * len(units):
        return False
    for level in range(1, 9):
        causes[LEVELS * DELETED + level] += _SCRAP_WEIGHT * (LEVEL_PRIOR[level] * scraps + gaps / 8)
    return True


@bare_kernel
def skim(
    memories: Group[Memory],
    firsts: Firsts,
    codes: Codes,
    bounds: Offsets,
    resume: int,
    limit: float,
    slots: Records,
    entries: Records,
    units: Records,
) -> tuple[int, int, int]:
    """Remember sentences until one's evidence passes `limit`.

    Returns its document, its index and the number of its units.
    """
    for document in range(len(firsts) - 1):
        memory = member(memories, document)
        for sentence in range(max(resume, firsts[document]), firsts[document + 1]):
            passage = codes[bounds[sentence] : bounds[sentence + 1]]
            count = cut_units(passage, slots, entries, units)
            for u in range(count):
                prefetch(memory.uses, slot_of(units[u]["key"], len(memory.uses)))
            if weigh_evidence(passage, units[:count], entries, memory) > limit:
                return document, sentence, count
            remember(passage, units[:count], memory)
    return len(firsts) - 1, firsts[-1], 0
