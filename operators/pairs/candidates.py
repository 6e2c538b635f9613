"""Finding the dictionary words that a damaged string may have been.

Insertion and blurring keep all of a word's CP pairs, and deletion adds none. So the word's pairs
lie within the string's or the string's within the word's. The index tests 64 words at a time, a
hashed CP set tests each survivor, and only what is left is aligned with the string.
"""

from typing import NamedTuple

import numpy as np

from ..compiled import inner_kernel, wide
from .channel import CHOOSE, JUNK, LEVEL_PRIOR, LEVELS, MAX_CHANGES, explain
from .characters import APOSTROPHE, DIGIT, Codes, Records, lower, symbol
from .dictionary import LENGTH_ROWS, LETTER_ROWS, MAX_WORD, TILE, Tables, pair_bit

CANDIDATES = 12
CANDIDATE = np.dtype(
    [
        ("word", "i4"),
        ("cause", "i2"),
        ("shape", "i2"),
        ("chance", "f8"),  # of the string, given the word and the cause
        ("rank", "f8"),
    ]
)
SEARCHED = np.dtype([("key", "u8"), ("spelling", "f8"), ("count", "i4"), ("fresh", "i4")])
INSERTION, BLUR, DELETION, SAME_START, SAME_END = range(5)
"""The ways to search. The last two find one mistyped letter, which spares half of the word."""

_BEAM = 2e-3
_COMMON_TILES = 12
"""A mistyped word, or one split in pieces, is looked for only in these first tiles."""
_DE_BRUIJN = np.uint64(0x03F79D71B4CB0A89)
_BIT_NUMBER = np.argsort([(int(_DE_BRUIJN) << bit) % 2**64 >> 58 for bit in range(64)])


def _ceilings() -> Records:
    """For each way, string length and word length: about the most that rank / prior can be."""
    size, length = np.indices((MAX_WORD + 1, MAX_WORD + 1))
    changes = np.minimum(abs(size - length), MAX_CHANGES)
    level = LEVEL_PRIOR[changes]
    one_alignment = level / np.maximum(CHOOSE[np.maximum(size, length), changes], 1)
    slip = 0.1 / np.maximum(size, 1)
    return np.stack([2 * one_alignment * JUNK[changes], level, 2 * one_alignment, slip, slip])


_CEILING = _ceilings()


class Workspace(NamedTuple):
    """Recent searches, which change the speed and never a result, and room to work in."""

    searched: Records
    candidates: Records
    classes: Records
    rows: Records
    mask: Records
    sums: Records


def new_workspace(searches: int) -> Workspace:
    """The last row of `candidates` is for a search that is not kept."""
    return Workspace(
        np.zeros(searches, SEARCHED),
        np.zeros((searches + 1, CANDIDATES), CANDIDATE),
        np.zeros(MAX_WORD, np.int64),
        np.zeros(64, np.int64),
        np.zeros(TILE, np.uint64),
        np.zeros(MAX_WORD + 2),
    )


@inner_kernel
def search(
    seen: Codes,
    floor: float,
    last_way: int,
    most: int,
    tables: Tables,
    work: Workspace,
    found: Records,
) -> int:
    """Put the likeliest words that rank above `floor` in `found`, best first; return how many.

    The ways up to `last_way` are tried, for words that differ by at `most` so many characters.
    """
    entries, pairs, letters = tables.entries, tables.pairs, tables.letters
    classes, rows, mask, size = work.classes, work.rows, work.mask, len(seen)
    count = present = held = signs = repeats = wide(0)
    every = np.uint64(0)
    accented = False
    for code in seen:
        if symbol(code) < DIGIT:
            current = classes[held] = lower(code) & 31
            repeats += present >> current & 1
            present |= 1 << current
            for prior in range(held):
                every |= pair_bit(classes[prior], current)
            held += 1
            accented |= code > 127
        else:
            signs += symbol(code) != APOSTROPHE
    for turn in range(last_way + 1):
        # A blur outranks most insertions, so it goes first and raises the floor.
        way = turn if last_way == INSERTION or turn > BLUR else BLUR - turn
        if signs > (way >= SAME_START) + size * (way == INSERTION) or (way == BLUR and not repeats):
            continue
        used = wide(0)
        low = held // 2 + 1 if way == SAME_END else 0
        for at in range(low, held // 2 if way == SAME_START else held if way >= BLUR else 0):
            paired = at > low and way != BLUR
            rows[used] = classes[at] + (32 * classes[at - 1] if paired else LETTER_ROWS)
            used += 1
        wanted = used
        for letter in range(32 if way <= BLUR else 0):
            if not present >> letter & 1:
                rows[used] = LETTER_ROWS + letter
                used += 1
        shortest = size + 1 if way == DELETION else size - most * (way <= BLUR)
        longest = size + most if way == DELETION else size - (way <= BLUR) * max(signs, 1)
        shortest, longest = max(shortest, 1), min(longest, MAX_WORD)
        unlikely = way >= SAME_START or last_way == INSERTION
        for tile in range(min(len(pairs), _COMMON_TILES) if unlikely else len(pairs)):
            top = entries[tile * 64 * TILE]["prior"]
            while shortest <= longest and top * _CEILING[way, size, shortest] < floor:
                shortest += 1
            while shortest <= longest and top * _CEILING[way, size, longest] < floor:
                longest -= 1
            if shortest > longest:
                break
            index = pairs[tile]
            for block in range(TILE):
                mask[block] = index[LENGTH_ROWS + longest, block]
                mask[block] ^= index[LENGTH_ROWS + shortest - 1, block]
            for i in range(used):
                row, flip = index[rows[i]], np.uint64(0) - np.uint64(i >= wanted)
                left = np.uint64(0)
                for block in range(len(mask)):
                    mask[block] &= row[block] ^ flip
                    left |= mask[block]
                if not left:
                    break
            for block in range(TILE):
                bits = mask[block]
                while bits:
                    bit = bits & (~bits + np.uint64(1))
                    bits ^= bit
                    word = (tile * TILE + block) * 64
                    word += _BIT_NUMBER[bit * _DE_BRUIJN >> np.uint64(58)]
                    foreign = tables.signatures[word] & ~every
                    if way >= SAME_START:
                        foreign &= foreign - np.uint64(1)
                        foreign &= foreign - np.uint64(1)
                    if foreign and way != DELETION:
                        continue
                    entry = entries[word]
                    if entry["prior"] * _CEILING[way, size, entry["length"]] < floor:
                        continue
                    chance, cause, shape = explain(seen, letters, entry, work.sums)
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
    return int(count)
