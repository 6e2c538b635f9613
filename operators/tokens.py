"""Tokens: the words, numbers and punctuation of some sentences, held as arrays of hashes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .compiled import bare_kernel, inner_kernel
from .pairs.characters import join

PUNCTUATION, NUMBER, LOWER, CAPITAL, UPPER = range(5)
STEM_LENGTH = 5

Codes = NDArray[np.uint32]
Bounds = NDArray[np.int64]
Keys = NDArray[np.uint64]

_SPACE, _APOSTROPHE = 32, 39
_FNV_BASIS, _FNV_PRIME = np.uint64(0xCBF29CE484222325), np.uint64(0x100000001B3)
_MIXER = np.uint64(0x9E3779B97F4A7C15)


class Tokens(NamedTuple):
    """Sentence `i` has the tokens `bounds[i]` to `bounds[i + 1]`."""

    keys: Keys
    """A hash of each token in lower case."""
    stems: Keys
    shapes: NDArray[np.uint8]
    starts: NDArray[np.int32]
    ends: NDArray[np.int32]
    codes: Codes
    bounds: Bounds

    def word(self, token: int) -> str:
        """A token as it stands in the normalised text."""
        return self.codes[self.starts[token] : self.ends[token]].tobytes().decode("utf-32-le")


def tokenise(codes: Codes, bounds: Bounds) -> Tokens:
    """Cut folded sentences into tokens. A possessive `'s` and a run of one mark are each one."""
    keys, stems = np.empty(len(codes), np.uint64), np.empty(len(codes), np.uint64)
    starts, ends = np.empty(len(codes), np.int32), np.empty(len(codes), np.int32)
    shapes, firsts = np.empty(len(codes), np.uint8), np.empty(len(bounds), np.int64)
    n = _scan(codes, bounds, keys, stems, shapes, starts, ends, firsts)
    return Tokens(keys[:n], stems[:n], shapes[:n], starts[:n], ends[:n], codes, firsts)


def word_keys(words: Sequence[str]) -> Keys:
    """The key that each word has when it is one token."""
    keys = np.empty(len(words), np.uint64)
    _hash_all(*join(words), keys)
    return keys


@bare_kernel
def mix(key: np.uint64) -> np.uint64:
    """Spread a hash over all 64 bits, so that any part of it can index a table."""
    key = (key ^ (key >> np.uint64(32))) * _MIXER
    return key ^ (key >> np.uint64(29))


@inner_kernel
def _hash(codes: Codes, start: int, end: int) -> tuple[np.uint64, np.uint64]:
    """The keys of a token and of its stem."""
    key = stem = _FNV_BASIS
    for i in range(start, end):
        code = codes[np.uint64(i)]
        key = (key ^ np.uint64(code + 32 * ((code >= 65) & (code <= 90)))) * _FNV_PRIME
        stem = key if i < start + STEM_LENGTH else stem
    return mix(key), mix(stem)


@bare_kernel
def _hash_all(codes: Codes, bounds: Bounds, keys: Keys) -> None:
    for i in range(len(keys)):
        keys[i] = _hash(codes, bounds[i], bounds[i + 1])[0]


@inner_kernel
def _in_word(code: int) -> bool:
    if code < 128:
        return 97 <= (code | 32) <= 122 or 48 <= code <= 57
    return code >= 0xC0 and not 0x2000 <= code < 0x3040 and code < 0x1F000


@bare_kernel
def _scan(
    codes: Codes,
    bounds: Bounds,
    keys: Keys,
    stems: Keys,
    shapes: NDArray[np.uint8],
    starts: NDArray[np.int32],
    ends: NDArray[np.int32],
    firsts: Bounds,
) -> int:
    count = 0
    for sentence in range(len(bounds) - 1):
        firsts[sentence] = count
        at, stop = bounds[sentence], bounds[sentence + 1]
        while at < stop:
            start, first = at, codes[at]
            at += 1
            if first <= _SPACE:
                continue
            if _in_word(first):
                while at < stop and _in_word(codes[np.uint64(at)]):
                    at += 1
                if at + 1 < stop and codes[at] == _APOSTROPHE and codes[at + 1] | 32 != ord("s"):
                    while at + 1 < stop and _in_word(codes[at + 1]):
                        at += 1
                    at += codes[at] != _APOSTROPHE
                shape = NUMBER if first <= ord("9") else LOWER
                if 65 <= first <= 90:
                    shape = UPPER if at - start > 1 and 65 <= codes[at - 1] <= 90 else CAPITAL
            else:
                shape = PUNCTUATION
                while at < stop and codes[at] == first:
                    at += 1
                joined = start > bounds[sentence] and _in_word(codes[start - 1])
                if first == _APOSTROPHE and joined and at < stop and codes[at] | 32 == ord("s"):
                    at += at + 1 == stop or not _in_word(codes[at + 1])
            keys[count], stems[count] = _hash(codes, start, at)
            shapes[count], starts[count], ends[count] = shape, start, at
            count += 1
    firsts[-1] = count
    return count
