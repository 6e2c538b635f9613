"""The words that repair may restore, how often they and their neighbours occur, and their index."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...schemas.errors import TextseamError
from ..compiled import bare_kernel, inner_kernel, wide
from .characters import DIGIT, Codes, Records, extend_key, lower, slot_of, symbol, to_codes

FORMAT_VERSION = 1
SHIPPED = Path(__file__).parent.parent / "trained" / "dictionary.npz"
FULL_SIZE = 5000
"""A dictionary with fewer words is taken to lack many of a text's ordinary ones."""
MAX_WORD = 31
"""Longer words are neither repaired nor restored."""

# Rows of the index. A letter's class is its code point modulo 32, which keeps apart the letters
# of the Latin and the Cyrillic alphabet alike; row 32 a + b holds the words with the CP pair ab.
# Then come the words with each letter, and the words of at most each length.
LETTER_ROWS = 32 * 32
LENGTH_ROWS = LETTER_ROWS + 32
TILE = 32
"""The index is searched in tiles of this many 64-word blocks, commonest words first."""

ENTRY = np.dtype(
    [
        ("key", "u8"),
        ("start", "i4"),
        ("length", "i4"),
        ("prior", "f4"),
        ("capital", "f4"),
        ("upper", "f4"),
        ("backoff", "f4"),  # the share of this word's successors that no bigram lists
    ]
)
BIGRAM = np.dtype([("check", "u4"), ("lift", "f4")])


class Tables(NamedTuple):
    """A dictionary as kernels read it."""

    letters: Codes
    entries: Records
    slots: Records
    pairs: Records
    signatures: Records
    """The pairs of adjacent letters in each word, hashed to 64 bits."""
    bigrams: Records
    spelling: Records


@dataclass(frozen=True, eq=False)
class Dictionary:
    """Words in lower case, commonest first, each followed by a line feed in `words`."""

    words: str
    counts: NDArray[np.float32]
    cases: NDArray[np.uint8]
    """For each word, how often in 255 it has a capital, and how often it is all capitals."""
    bigrams: NDArray[np.int32]
    """Two rows: a word, and the word after it."""
    bigram_counts: NDArray[np.float32]
    spelling: NDArray[np.uint8]
    """For words outside the dictionary: the cost of a symbol after two others, in 1/8 nats."""

    @classmethod
    def load(cls, path: Path) -> "Dictionary":
        with np.load(path) as stored:
            if stored["version"] != FORMAT_VERSION:
                raise TextseamError(f"{path} was written by another version; train it again")
            return cls(
                stored["words"].tobytes().decode(),
                stored["counts"],
                stored["cases"],
                np.cumsum(stored["bigram_steps"], axis=1, dtype=np.int32),
                np.exp(stored["bigram_levels"].astype(np.float32) / 16),
                stored["spelling"],
            )

    def save(self, path: Path) -> None:
        np.savez_compressed(
            path,
            version=FORMAT_VERSION,
            words=np.frombuffer(self.words.encode(), np.uint8),
            counts=self.counts,
            cases=self.cases,
            bigram_steps=np.diff(self.bigrams, axis=1, prepend=0).astype(np.int32),
            bigram_levels=np.clip(16 * np.log(self.bigram_counts), 0, 255).astype(np.uint8),
            spelling=self.spelling,
        )

    @classmethod
    def from_counts(cls, counts: Mapping[str, float]) -> "Dictionary":
        """A user's word list, in any script. A word's own capitals are taken as its usual form."""
        totals: dict[str, list[float]] = {}
        for word, count in counts.items():
            if word.split() != [word] or not 0 < count < 1e30:
                raise TextseamError(f"{word!r} must be one word with a count above 0")
            shouted = len(word) > 1 and word.isupper()
            total = totals.setdefault(word.lower().replace("’", "'"), [0.0, 0.0, 0.0])
            total[0] += count
            total[1] += count * (0.05 if shouted else 0.9 if word[0].isupper() else 0.15)
            total[2] += count * (0.9 if shouted else 0.01)
        if not totals:
            raise TextseamError("the dictionary has no words")
        words = sorted(totals, key=lambda word: -totals[word][0])
        table = np.array([totals[word] for word in words])
        return cls(
            "\n".join(words) + "\n",
            table[:, 0].astype(np.float32),
            (255 * table[:, 1:] / table[:, :1]).astype(np.uint8),
            np.empty((2, 0), np.int32),
            np.empty(0, np.float32),
            english().spelling,
        )

    def blend(self, other: "Dictionary", share: float) -> "Dictionary":
        """Both dictionaries' words, with `other` given this share of all the counts."""
        weight = share / (1 - share) * float(self.counts.sum() / other.counts.sum())
        ids = {word: i for i, word in enumerate(self.words.split())}
        theirs = np.array([ids.setdefault(word, len(ids)) for word in other.words.split()])
        both = np.concatenate([np.arange(len(self.counts)), theirs])
        parts = np.concatenate([self.counts, weight * other.counts])
        counts = np.bincount(both, parts)
        cases = np.concatenate([self.cases, other.cases]).T
        shares = np.stack([np.bincount(both, parts * case) / counts for case in cases], axis=1)
        order = np.argsort(-counts, kind="stable")
        words = list(ids)
        bigrams = np.argsort(order)[np.concatenate([self.bigrams, theirs[other.bigrams]], axis=1)]
        return Dictionary(
            "".join(words[i] + "\n" for i in order.tolist()),
            counts[order].astype(np.float32),
            shares[order].astype(np.uint8),
            np.ascontiguousarray(bigrams, np.int32),
            np.concatenate([self.bigram_counts, weight * other.bigram_counts]),
            self.spelling,
        )

    def __getstate__(self) -> dict[str, Any]:
        """A saved pipeline leaves out the index, which is large and quick to rebuild."""
        return {name: value for name, value in vars(self).items() if name != "tables"}

    @cached_property
    def tables(self) -> Tables:
        letters = to_codes(self.words)
        ends = np.flatnonzero(letters == ord("\n"))
        entries = np.zeros(len(ends), ENTRY)
        entries["length"] = np.diff(ends, prepend=-1) - 1
        entries["start"] = ends - entries["length"]
        entries["prior"] = self.counts / self.counts.sum() * min(len(ends) / FULL_SIZE, 1) ** 0.5
        entries["capital"] = np.clip(self.cases[:, 0] / 255, 0.03, 0.97)
        entries["upper"] = np.clip(self.cases[:, 1] / 255, 0.003, 0.97)
        entries["backoff"] = 1
        slots = np.full(table_size(2 * len(ends)), -1, np.int32)
        pairs = np.zeros((math.ceil(len(ends) / (64 * TILE)), LENGTH_ROWS + 32, TILE), np.uint64)
        signatures = np.zeros(len(ends), np.uint64)
        _index_words(letters, entries, slots, pairs, signatures)
        pairs[:, LENGTH_ROWS:] = np.bitwise_or.accumulate(pairs[:, LENGTH_ROWS:], axis=1)
        bigrams = np.zeros(table_size(3 * len(self.bigram_counts) // 2), BIGRAM)
        _index_bigrams(self.bigrams, self.bigram_counts, self.counts, entries, bigrams)
        return Tables(letters, entries, slots, pairs, signatures, bigrams, self.spelling)


@cache
def english() -> Dictionary:
    """The shipped dictionary."""
    return Dictionary.load(SHIPPED)


def table_size(least: int) -> int:
    """The first power of two above `least`."""
    return 1 << least.bit_length()


@inner_kernel
def pair_bit(prior: int, current: int) -> Any:
    """Where a pair of letter classes falls in a CP set that is hashed to 64 bits."""
    return np.uint64(1) << np.uint64((prior * 11 + current * 5 + (prior * current >> 2)) & 63)


@inner_kernel
def find_bigram(bigrams: Records, key: Any) -> int:
    """The slot that holds this key, or the empty one where it would go."""
    slot = slot_of(key, len(bigrams))
    while bigrams[slot]["lift"] > 0 and bigrams[slot]["check"] != np.uint32(key):
        slot = (slot + 1) & (len(bigrams) - 1)
    return slot


@bare_kernel
def _index_words(
    letters: Codes, entries: Records, slots: Records, pairs: Records, signatures: Records
) -> None:
    for word in range(len(entries)):
        entry = entries[word]
        tile, block, bit = word // (64 * TILE), word // 64 % TILE, np.uint64(1 << (word & 63))
        key, earlier, previous = np.uint64(0), wide(0), wide(0)
        for at in range(entry["start"], entry["start"] + entry["length"]):
            key = extend_key(key, lower(letters[at]))
            if symbol(letters[at]) < DIGIT and entry["length"] <= MAX_WORD:
                current = letters[at] & 31
                pairs[tile, LETTER_ROWS + current, block] |= bit
                for prior in range(entry["start"], at):
                    pairs[tile, 32 * (letters[prior] & 31) + current, block] |= bit
                signatures[word] |= pair_bit(previous, current) * np.uint64(earlier > 0)
                earlier, previous = earlier + 1, current
        if earlier:
            pairs[tile, LENGTH_ROWS + entry["length"], block] |= bit
        entry["key"] = key
        slot = slot_of(key, len(slots))
        while slots[slot] >= 0:
            slot = (slot + 1) & (len(slots) - 1)
        slots[slot] = word


@bare_kernel
def _index_bigrams(
    words: Records, together: Records, counts: Records, entries: Records, bigrams: Records
) -> None:
    """P(b | a) / P(b) is a's `backoff` plus the `lift` of the bigram ab."""
    for i in range(len(together)):
        before, after = entries[words[0, i]], entries[words[1, i]]
        share = 0.9 * together[i] / counts[words[0, i]]
        key = extend_key(before["key"], np.uint32(words[1, i]))
        bigram = bigrams[find_bigram(bigrams, key)]
        bigram["check"] = np.uint32(key)
        bigram["lift"] += share / after["prior"]
        before["backoff"] -= share
