"""A text's CPPP encoding in factored form, and the chains of a term's pairs within it.

The sector of the pair ab at distance d is a's positions, shifted by d, within b's. So one bit
set for each character stands for every sector, in an eighth of a byte for each position.
Position p is bit p // width of word p % width: a shift is then a step along the array.
"""

import unicodedata

import numpy as np
from numpy.typing import NDArray

from ..compiled import inner_kernel, kernel
from .characters import DIGIT, SPACE, Codes, Offsets, lower, symbol

Bits = NDArray[np.uint64]

MAX_GAP = 8
"""The furthest apart that two neighbouring letters of a term may lie. Each row of bits begins
with this many words that repeat its last ones, a bit higher."""
BLANK, BREAK = 0, 1
"""The rows of the characters that no term has, and of all that are not letters or digits."""
_UNACCENTED = np.array([ord(unicodedata.normalize("NFD", chr(code))[0]) for code in range(0x250)])


@inner_kernel
def _wrap(row: Bits) -> None:
    for at in range(MAX_GAP):
        row[at] = row[len(row) - MAX_GAP + at] << np.uint64(1)


@kernel
def fold_codes(codes: Codes) -> Codes:
    """In lower case, without Latin accents, with all white space alike, and padded with spaces."""
    folded = np.empty(len(codes) + 2, np.uint32)
    folded[0] = folded[len(codes) + 1] = 32
    for at in range(len(codes)):
        code = lower(codes[at])
        code = _UNACCENTED[code] if code < len(_UNACCENTED) else code
        folded[at + 1] = 32 if symbol(codes[at]) == SPACE else code
    return folded


@kernel
def position_bits(folded: Codes, row_of: NDArray[np.int32], rows: int) -> Bits:
    """A row of bits for each character that `row_of` numbers."""
    width = max((len(folded) + 63) // 64, MAX_GAP)
    bits = np.zeros((rows, MAX_GAP + width), np.uint64)
    for lane in range(64):
        bit = np.uint64(1) << np.uint64(lane)
        for at in range(min(width, len(folded) - lane * width)):
            code = folded[lane * width + at]
            bits[row_of[min(code, len(row_of) - 1)], MAX_GAP + at] |= bit
            bits[BREAK, MAX_GAP + at] |= bit * np.uint64(symbol(code) > DIGIT)
    for row in bits:
        _wrap(row)
    return bits


@kernel
def chain_ends(bits: Bits, term: Offsets, edits: int, inner_edits: int) -> tuple[Offsets, int]:
    """Where a match may end, and how often the term stands whole and unchanged.

    A chain has all the term's letters at most MAX_GAP apart; or lacks or adds `edits` characters
    and stands between two breaks; or lacks or adds `inner_edits` anywhere.
    """
    width = bits.shape[1] - MAX_GAP
    ends, whole = np.zeros(width, np.uint64), 0
    old = np.empty((edits + 1, MAX_GAP + width), np.uint64)
    new = np.empty((edits + 1, MAX_GAP + width), np.uint64)
    for at in range(MAX_GAP + width):
        old[0, at] = bits[term[0], at]
    for row in term[1:]:
        before, after, letter = old[0], new[0][MAX_GAP:], bits[row][MAX_GAP:]
        for at in range(width):
            near = np.uint64(0)
            for gap in range(MAX_GAP):
                near |= before[at + gap]
            after[at] = near & letter[at]
        _wrap(new[0])
        old, new = new, old
    for at in range(width):
        ends[at] = old[0, MAX_GAP + at]

    # Wu and Manber's automaton, run along the term with the whole text in parallel.
    for bounded in range(inner_edits == 0, 2):
        limit = edits if bounded else inner_edits
        for errors in range(limit + 1):
            for at in range(MAX_GAP + width):
                old[errors, at] = bits[BREAK, at] if bounded else ~np.uint64(0)
        for row in term:
            letter = bits[row][MAX_GAP:]
            for errors in range(limit + 1):
                before, after = old[errors][MAX_GAP - 1 :], new[errors][MAX_GAP:]
                for at in range(width):
                    after[at] = before[at] & letter[at]
                if errors:
                    lacking, adding = old[errors - 1][MAX_GAP:], new[errors - 1][MAX_GAP - 1 :]
                    for at in range(width):
                        after[at] |= lacking[at] | adding[at]
                _wrap(new[errors])
            old, new = new, old
        for at in range(width):
            last = at + 1 == width
            closed = bits[BREAK, MAX_GAP] >> np.uint64(1) if last else bits[BREAK, MAX_GAP + at + 1]
            closed = closed & ~bits[BREAK, MAX_GAP + at] if bounded else ~np.uint64(0)
            ends[at] |= old[limit, MAX_GAP + at] & closed
            exact = old[0, MAX_GAP + at] & closed
            while exact and bounded:
                exact &= exact - np.uint64(1)
                whole += 1

    found = []
    for at in range(width):
        lane, word = 0, ends[at]
        while word:
            if word & np.uint64(1):
                found.append(lane * width + at + 1)
            lane, word = lane + 1, word >> np.uint64(1)
    return np.array(found), whole
