"""The words that a damaged string may have been, and how likely each is to have given it.

Insertion and blurring keep all of a word's CP pairs, and deletion adds none. So the word's pairs
lie within the string's or the string's within the word's, which the index tests for 64 words at
a time. Only the survivors are aligned with the string.
"""

import math

import numpy as np

from ..compiled import kernel
from .characters import (
    DIGIT,
    OTHER_LETTER,
    SPACE,
    Codes,
    Records,
    extend_key,
    lower,
    symbol,
    upper,
)
from .dictionary import LENGTH_ROWS, LETTER_ROWS, MAX_WORD, TILE, Tables
from .units import CAPITAL, LOWER, UPPER, look_up

INTACT, BLURRED, DELETED, INSERTED, MISTYPED = range(5)
"""Kinds of damage. A cause is `LEVELS * kind + the number of characters affected`."""
LEVELS = 16
KNOWN, UNKNOWN = 0, 1
"""The causes of an intact word: it is in the dictionary, or it is not."""
MAX_CHANGES = 12
LEVEL_PRIOR = np.array([0, 0.4, 0.2, 0.15, 0.06, 0.04, 0.03, 0.03, 0.03, 0.03, 0.01, 0.01, 0.01])

CANDIDATE = np.dtype(
    [
        ("word", "i4"),  # index in the dictionary, or -1 - i for the document's i-th name
        ("cause", "i2"),
        ("shape", "i2"),
        ("chance", "f8"),  # of the string, given the word and the cause
        ("rank", "f8"),
    ]
)
_CHOOSE = np.array([[math.comb(n, k) for k in range(MAX_CHANGES + 1)] for n in range(48)], float)
_JUNK = 95.0 ** -np.arange(MAX_CHANGES + 1)
_BEAM = 1e-4
_SEPARATOR = 1e-3
_DE_BRUIJN = np.uint64(0x03F79D71B4CB0A89)
_BIT_NUMBER = np.argsort([(int(_DE_BRUIJN) << bit) % 2**64 >> 58 for bit in range(64)])
_WITHIN, _AROUND, _SAME_START, _SAME_END = range(4)


@kernel
def spelling_chance(seen: Codes, tables: Tables) -> float:
    """The chance of a string as an unknown word, or as known words joined by signs (and/or)."""
    cost, pieces, key, start = 0.0, 1.0, np.uint64(0), 0
    older = old = SPACE
    for at in range(len(seen) + 1):
        new = symbol(seen[at]) if at < len(seen) else SPACE
        # A symbol that stands for many characters leaves the choice among them to be paid for.
        cost += tables.spelling[older, old, new] / 8 + 2.5 * (OTHER_LETTER <= new <= DIGIT)
        older, old = old, new
        if new < DIGIT:
            key = extend_key(key, lower(seen[at]))
            continue
        if at > start:
            word = look_up(key, tables.slots, tables.entries)
            pieces *= tables.entries[word]["prior"] if word >= 0 else 0.0
        pieces *= _SEPARATOR if at < len(seen) else 1.0
        key, start = np.uint64(0), at + 1
    return math.exp(-cost) + pieces


@kernel
def in_shape(code: int, at: int, shape: int) -> int:
    return int(upper(code) if shape == UPPER or (shape == CAPITAL and at == 0) else code)


@kernel
def explain(seen: Codes, letters: Codes, entry: Records, ways: Records) -> tuple[float, int, int]:
    """The chance that damage turned this entry's word into `seen`, its cause, and the shape."""
    start, length, size = entry["start"], entry["length"], len(seen)
    changes = abs(size - length)
    if changes == 0:
        wrong = place = 0
        for at in range(size):
            if lower(seen[at]) != letters[start + at]:
                wrong, place = wrong + 1, at
        chance = 1 / (30 * size) if wrong == 1 else 0.0
        if wrong == 2 and lower(seen[place]) == letters[start + place - 1]:
            chance = 0.3 / size * (lower(seen[place - 1]) == letters[start + place])
        shape = LOWER if lower(seen[0]) == seen[0] else CAPITAL
        shape = UPPER if shape == CAPITAL and lower(seen[size - 1]) != seen[size - 1] else shape
        usual = 1 - entry["capital"] if shape == LOWER else entry["capital"]
        return chance * usual, LEVELS * MISTYPED + 1, shape

    short, long = min(size, length), max(size, length)
    matched = 0
    for at in range(long):
        i, j = (at, matched) if size > length else (matched, at)
        matched += matched < short and lower(seen[min(i, size - 1)]) == letters[start + j]
    if matched < short or changes > MAX_CHANGES:
        return 0.0, 0, 0

    best, best_shape = 0.0, LOWER
    for shape in range(UPPER + 1):
        # The number of ways in which the shorter string lies within the longer.
        ways[0] = 1.0
        for step in range(short):
            ways[step + 1] = 0.0
        for at in range(long):
            for step in range(min(at, short - 1), max(at - changes, 0) - 1, -1):
                i, j = (at, step) if size > length else (step, at)
                if seen[i] == in_shape(letters[start + j], j, shape):
                    ways[step + 1] += ways[step]
        usual = entry["upper"] if shape == UPPER else entry["capital"]
        usual = max(1 - usual - entry["upper"], 0.02) if shape == LOWER else usual
        if ways[short] * usual > best:
            best, best_shape = ways[short] * usual, shape
    best /= _CHOOSE[long, changes]
    if size < length:
        return best, LEVELS * DELETED + changes, best_shape

    for at in range(size):
        own = False
        for j in range(length):
            own |= seen[at] == in_shape(letters[start + j], j, best_shape)
        if not own:
            return best * _JUNK[changes], LEVELS * INSERTED + changes, best_shape
    runs = 0
    for at in range(1, size):
        runs += seen[at] != seen[at - 1]
    for j in range(1, length):
        runs -= letters[start + j] != letters[start + j - 1]
    # Copies that do not stand beside their originals are possible, but less usual.
    scatter = 1.0 if runs <= 0 else 0.1 * math.pow(length, -changes)
    return best * scatter, LEVELS * BLURRED + changes, best_shape


@kernel
def search(seen: Codes, floor: float, searches: int, tables: Tables, found: Records) -> int:
    """Put the likeliest dictionary words in `found`, best first, and return how many.

    Words that rank below `floor` are left out. `searches` is 1 for words within the string, 2 for
    those around it too, and 4 for one mistyped letter too.
    """
    entries, pairs, letters, size = tables.entries, tables.pairs, tables.letters, len(seen)
    classes, rows = np.empty(size, np.int64), np.empty(size + 32, np.int64)
    mask, ways = np.empty(TILE, np.uint64), np.empty(MAX_WORD + 2)
    count = present = held = 0
    accented = False
    for code in seen:
        if symbol(code) < DIGIT:
            classes[held] = lower(code) & 31
            present |= 1 << classes[held]
            held += 1
            accented |= code > 127
    for way in range(searches):
        used, shortest, longest = 0, size, size
        if way == _WITHIN:
            shortest, longest = max(size - MAX_CHANGES, 1), min(size - 1, held)
            for letter in range(32):
                if not present >> letter & 1:
                    rows[used] = LETTER_ROWS + letter
                    used += 1
        else:
            # One slip spares the letters before the middle one, or those after it.
            low = held // 2 + 1 if way == _SAME_END else 0
            high = held // 2 if way == _SAME_START else held
            if way == _AROUND:
                shortest, longest = size + 1, min(size + MAX_CHANGES, MAX_WORD)
            for at in range(low, high):
                rows[used] = classes[at] + (32 * classes[at - 1] if at > low else LETTER_ROWS)
                used += 1
        ceiling = 0.4 if way <= _AROUND else 0.1 / size
        flip = ~np.uint64(0) if way == _WITHIN else np.uint64(0)
        for tile in range(len(pairs)):
            if entries[tile * 64 * TILE]["prior"] * ceiling < floor:
                break
            for block in range(TILE):
                mask[block] = 0
            for row in range(LENGTH_ROWS + shortest, LENGTH_ROWS + min(longest, MAX_WORD) + 1):
                for block in range(TILE):
                    mask[block] |= pairs[tile, row, block]
            for i in range(used):
                row = rows[i]
                for block in range(TILE):
                    mask[block] &= pairs[tile, row, block] ^ flip
            for block in range(TILE):
                bits = mask[block]
                while bits:
                    bit = bits & (~bits + np.uint64(1))
                    bits ^= bit
                    word = (tile * TILE + block) * 64 + _BIT_NUMBER[
                        bit * _DE_BRUIJN >> np.uint64(58)
                    ]
                    entry = entries[word]
                    if entry["prior"] * ceiling < floor:
                        break
                    chance, cause, shape = explain(seen, letters, entry, ways)
                    rank = entry["prior"] * chance * LEVEL_PRIOR[cause % LEVELS]
                    if rank <= floor:
                        continue
                    # Accents are not damage: café does not become cafe.
                    refused = accented
                    for at in range(entry["start"], entry["start"] + entry["length"]):
                        refused &= letters[at] < 128
                    for i in range(count):
                        refused |= found[i]["word"] == word
                    if refused:
                        continue
                    count = min(count + 1, len(found))
                    place = count - 1
                    while place and found[place - 1]["rank"] < rank:
                        found[place] = found[place - 1]
                        place -= 1
                    new = found[place]
                    new["word"], new["cause"], new["shape"] = word, cause, shape
                    new["chance"], new["rank"] = chance, rank
                    floor = max(floor, _BEAM * rank)
                    if count == len(found):
                        floor = max(floor, found[count - 1]["rank"])
    while count and found[count - 1]["rank"] < _BEAM * found[0]["rank"]:
        count -= 1
    return count
