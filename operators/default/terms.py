"""Terms: the words, stems, pairs and triples of each sentence, numbered within their document."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..compiled import bare_kernel, inner_kernel, wide
from ..growing import with_room
from ..tokens import LOWER, PUNCTUATION, Bounds, Keys, Tokens, mix
from ..vocabulary import find_slot, look_up, slot_table
from .background import COMMON_WORDS, EVERYDAY_WORDS, level_of

CLASS_NAMES = (
    "punctuation",
    "function words",
    "everyday words",
    "rare words",
    "names and numbers",
    "word stems",
    "pairs of function words",
    "word pairs",
    "word triples",
)
MARK, COMMON, EVERYDAY, RARE, NAME, STEM, COMMON_PAIR, PAIR, TRIPLE = range(len(CLASS_NAMES))

_STEM_SALT, _EDGE = np.uint64(0x5851F42D4C957F2D), np.uint64(0x14057B7EF767814F)


class Terms(NamedTuple):
    """The distinct terms of each sentence, end to end."""

    ids: NDArray[np.int32]
    classes: NDArray[np.uint8]
    bounds: Bounds
    token_bounds: Bounds
    """The number of tokens before each sentence."""
    levels: NDArray[np.uint8]
    """The background level of each id."""


class TermIndex:
    """Collects a document's terms. A term counts once in a sentence, however often it is there."""

    def __init__(self, levels: NDArray[np.uint16], triples: bool) -> None:
        self._background = levels
        self._triples = triples
        self._slots = np.full(1024, -1, np.int32)
        self._latest = np.zeros(0, np.int32)
        self.keys = np.zeros(0, np.uint64)
        self.terms = Terms(
            np.zeros(0, np.int32),
            np.zeros(0, np.uint8),
            np.zeros(1, np.int64),
            np.zeros(1, np.int64),
            np.zeros(0, np.uint8),
        )
        self.sentences = 0
        self.distinct = 0

    @property
    def nbytes(self) -> int:
        return sum(array.nbytes for array in (self._slots, self._latest, self.keys, *self.terms))

    def add(self, tokens: Tokens, words: NDArray[np.int32]) -> None:
        """Append sentences. `words` has each token's place in the background's vocabulary."""
        first, stop = self.sentences, self.sentences + len(tokens.bounds) - 1
        while True:
            self.sentences, self.distinct = _add(
                tokens.keys, tokens.stems, tokens.shapes, words, tokens.bounds,
                first, self.sentences, self.distinct, self._triples, self._background,
                self._slots, self.keys, self._latest, *self.terms,
            )  # fmt: skip
            if self.sentences == stop:
                return
            at = self.sentences - first
            self._grow(
                stop, tokens.bounds[at + 1] - tokens.bounds[at], len(words) - tokens.bounds[at]
            )

    def ids_of(self, keys: Keys) -> NDArray[np.int32]:
        """The id of each token's word."""
        return look_up(self._slots, self.keys, keys)

    def _grow(self, sentences: int, next_tokens: int, all_tokens: int) -> None:
        ids, classes, bounds, token_bounds, levels = self.terms
        occurrences = bounds[self.sentences] + max(4 * next_tokens, 3 * all_tokens)
        distinct = self.distinct + max(4 * next_tokens, all_tokens // 2)
        self.keys, self._latest = with_room(self.keys, distinct), with_room(self._latest, distinct)
        self.terms = Terms(
            with_room(ids, occurrences),
            with_room(classes, occurrences),
            with_room(bounds, sentences + 1),
            with_room(token_bounds, sentences + 1),
            with_room(levels, distinct),
        )
        if 3 * len(self.keys) > 2 * len(self._slots):
            self._slots = slot_table(self.keys[: self.distinct], 3 * len(self.keys) // 2)


@inner_kernel
def _word_class(word: int, shape: int, opens_sentence: bool) -> int:
    if shape == PUNCTUATION:
        return MARK
    if 0 <= word < COMMON_WORDS:
        return COMMON
    everyday = 0 <= word < EVERYDAY_WORDS
    if shape != LOWER and not (opens_sentence and everyday):
        return NAME
    return EVERYDAY if everyday else RARE


@bare_kernel
def _add(
    token_keys: Keys,
    stems: Keys,
    shapes: NDArray[np.uint8],
    words: NDArray[np.int32],
    firsts: Bounds,
    first: int,
    sentence: int,
    distinct: int,
    triples: bool,
    background: NDArray[np.uint16],
    slots: NDArray[np.int32],
    keys: Keys,
    latest: NDArray[np.int32],
    ids: NDArray[np.int32],
    classes: NDArray[np.uint8],
    bounds: Bounds,
    token_bounds: Bounds,
    levels: NDArray[np.uint8],
) -> tuple[int, int]:
    """Add sentences until they run out, or until the next one might not fit."""
    known = distinct
    while sentence - first < len(firsts) - 1:
        start, stop = firsts[sentence - first], firsts[sentence - first + 1]
        at, most = bounds[sentence], 4 * (stop - start)
        if at + most > len(ids) or distinct + most > len(keys) or sentence + 2 > len(bounds):
            break
        previous, pair, previous_class = _EDGE, _EDGE, wide(MARK)
        for token in range(start, stop):
            word_class = _word_class(words[token], shapes[token], token == start)
            pair_before, pair = pair, mix(previous * np.uint64(3) + token_keys[token])
            for part in range(3 + triples):
                if part == 0:
                    key, term_class = token_keys[token], word_class
                elif part == 1:
                    if word_class <= COMMON:
                        continue
                    key, term_class = stems[token] ^ _STEM_SALT, STEM
                elif part == 2:
                    both_common = max(word_class, previous_class) <= COMMON
                    key, term_class = pair, COMMON_PAIR if both_common else PAIR
                else:
                    key, term_class = mix(pair_before * np.uint64(5) + token_keys[token]), TRIPLE
                slot = find_slot(slots, keys, key)
                if slots[slot] < 0:
                    slots[slot], keys[distinct] = distinct, key
                    distinct += 1
                elif latest[slots[slot]] == sentence:
                    continue
                latest[slots[slot]] = sentence
                ids[at], classes[at] = slots[slot], term_class
                at += 1
            previous, previous_class = token_keys[token], word_class
        bounds[sentence + 1] = at
        token_bounds[sentence + 1] = token_bounds[sentence] + stop - start
        sentence += 1
    # In a loop of their own, the waits for the large table overlap.
    for term in range(known, distinct):
        levels[term] = level_of(background, keys[term])
    return sentence, distinct
