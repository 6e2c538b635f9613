"""How likely a string is: as an intact word that the dictionary lacks, or as a damaged one."""

import math
from typing import Any

import numpy as np

from ..compiled import inner_kernel, wide
from .characters import DIGIT, OTHER_LETTER, SPACE, Codes, Records, extend_key, lower, symbol, upper
from .dictionary import MAX_WORD, Tables
from .units import CAPITAL, LOWER, UPPER, look_up

INTACT, BLURRED, DELETED, INSERTED, MISTYPED = range(5)
"""Kinds of damage. A cause is `LEVELS * kind + the number of characters affected`."""
LEVELS = 16
CAUSES = LEVELS * (MISTYPED + 1)
KNOWN, UNKNOWN = 0, 1
"""The causes of an intact word: it is in the dictionary, or it is not."""
MAX_CHANGES = 12
LEVEL_PRIOR = np.array([0, 0.4, 0.2, 0.15, 0.06, 0.04, 0.03, 0.03, 0.03, 0.03, 0.01, 0.01, 0.01])
JUNK = 95.0 ** -np.arange(MAX_CHANGES + 1)
"""The chance of so many given characters, drawn from printable ASCII."""

CHOOSE = np.array(
    [[math.comb(n, k) for k in range(MAX_CHANGES + 1)] for n in range(MAX_WORD + 1)], float
)
_SEPARATOR = 1e-3


@inner_kernel
def spelling_chance(seen: Codes, tables: Tables) -> float:
    """The chance of a string as an unknown word, or as words joined by signs (and/or)."""
    whole, piece, pieces, key, start = 0.0, 0.0, 1.0, np.uint64(0), wide(0)
    older = old = wide(SPACE)
    for at in range(len(seen) + 1):
        new = symbol(seen[at]) if at < len(seen) else SPACE
        # A symbol that stands for many characters leaves the choice among them to be paid for.
        choice = 2.5 * (OTHER_LETTER <= new <= DIGIT)
        whole += tables.spelling[older, old, new] / 8 + choice
        context = (older if at > start + 1 else SPACE, old if at > start else SPACE)
        piece += tables.spelling[context[0], context[1], new if new < DIGIT else SPACE] / 8 + choice
        older, old = old, new
        if new < DIGIT:
            key = extend_key(key, lower(seen[at]))
            continue
        if at > start:
            word = look_up(key, tables.slots, tables.entries)
            pieces *= tables.entries[word]["prior"] if word >= 0 else 0.02 * math.exp(-piece)
        pieces *= _SEPARATOR if at < len(seen) else 1.0
        piece, key, start = 0.0, np.uint64(0), at + 1
    return math.exp(-whole) + pieces


@inner_kernel
def in_shape(code: Any, at: int, shape: int) -> Any:
    return upper(code) if shape == UPPER or (shape == CAPITAL and at == 0) else code


@inner_kernel
def shape_chance(entry: Any, shape: int) -> float:
    if shape == LOWER:
        return float(max(1 - entry["capital"] - entry["upper"], 0.02))
    return float(
        entry["capital"] if shape == CAPITAL else entry["upper"] if shape == UPPER else 3e-3
    )


@inner_kernel
def explain(seen: Codes, letters: Codes, entry: Any, ways: Records) -> tuple[float, int, int]:
    """The chance that damage turned this entry's word into `seen`, its cause, and the shape."""
    word = letters[entry["start"] : entry["start"] + entry["length"]]
    size, length, none = len(seen), len(word), wide(0)
    changes, short, long = abs(size - length), min(size, length), max(size, length)
    if changes == 0:
        wrong = place = none
        for at in range(size):
            if lower(seen[at]) != word[at]:
                wrong, place = wrong + 1, at
        chance = 1 / (30 * size) if wrong == 1 else 0.0
        if wrong == 2 and lower(seen[place]) == word[place - 1]:
            chance = 0.3 / size * (lower(seen[place - 1]) == word[place])
        shape = none + (lower(seen[0]) != seen[0])
        shape += shape and lower(seen[size - 1]) != seen[size - 1]
        return chance * shape_chance(entry, shape), none + LEVELS * MISTYPED + 1, shape

    matched, capitals = none, none
    for at in range(long):
        code = seen[at if size > length else min(matched, size - 1)]
        capitals += lower(code) != code
        matched += matched < short and lower(code) == word[matched if size > length else at]
    if matched < short or changes > MAX_CHANGES:
        return 0.0, none, none

    best, shape = 0.0, none
    for tried in range(UPPER + 1 if capitals >= short else 2 if capitals or size < length else 1):
        # The number of ways in which the shorter string lies within the longer.
        for step in range(short + 1):
            ways[step] = step == 0
        for at in range(long):
            for step in range(min(at, short - 1), max(at - changes, 0) - 1, -1):
                i, j = (at, step) if size > length else (step, at)
                if seen[i] == in_shape(word[j], j, tried):
                    ways[step + 1] += ways[step]
        chance = ways[short] * shape_chance(entry, tried) / CHOOSE[long, changes]
        if chance > best:
            best, shape = chance, tried
    if size < length:
        return best, LEVELS * DELETED + changes, shape

    runs = none
    for at in range(size):
        own = False
        for j in range(length):
            own |= seen[at] == in_shape(word[j], j, shape)
        if not own:
            return best * JUNK[changes], LEVELS * INSERTED + changes, shape
        runs += at > 0 and seen[at] != seen[at - 1]
        runs -= 0 < at < length and word[at] != word[at - 1]
    # Copies that do not stand beside their originals are possible, but less usual.
    scatter = 1.0 if runs <= 0 else 0.1 * math.exp(-changes * math.log(length))
    return best * scatter, LEVELS * BLURRED + changes, shape


@inner_kernel
def derivation_chance(seen: Codes, letters: Codes, entry: Any) -> float:
    """The chance of `seen` as a word made from the entry's, by another ending or by a prefix."""
    word = letters[entry["start"] : entry["start"] + entry["length"]]
    short = min(len(seen), len(word))
    start = end = wide(0)
    while start < short and lower(seen[start]) == word[start]:
        start += 1
    while end < short and lower(seen[len(seen) - 1 - end]) == word[len(word) - 1 - end]:
        end += 1
    if start >= max(short - 1, 5):
        # English doubles no final letter to make a new word.
        doubled = len(seen) > len(word) and seen[len(seen) - 1] == seen[len(seen) - 2]
        plural = start == short and max(len(seen), len(word)) == short + 1
        plural = plural and (word[short] if len(word) > short else seen[short]) == 115
        return 0.0 if doubled else 0.3 if plural else 3e-4
    return 1e-4 if end == len(word) >= 5 and len(seen) > end + 1 else 0.0
