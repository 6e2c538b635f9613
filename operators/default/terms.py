"""Terms: the words, stems, pairs and triples of each sentence, numbered within their document."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..compiled import bare_kernel, inner_kernel, wide
from ..growing import with_room
from ..lanes import prefetch
from ..pinned import Firsts, Group, Pinned, alone, group, member
from ..tokens import LOWER, PUNCTUATION, Bounds, Keys, Tokens, mix
from ..vocabulary import find_slot, home, look_up, slot_table
from .background import COMMON_WORDS, EVERYDAY_WORDS, entry_of, level_of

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

_LEAST_SENTENCES, _LEAST_TOKENS, _TOKENS_AHEAD = 48, 1200, 20_000
_TERMS_A_TOKEN, _NEW_A_TOKEN, _SPARE = 2.35, 1.45, 200
"""What an essay mostly stays under, triples aside."""
_STEM_SALT, _EDGE = np.uint64(0x5851F42D4C957F2D), np.uint64(0x14057B7EF767814F)


class Terms(NamedTuple):
    """The distinct terms of each sentence, end to end."""

    ids: NDArray[np.uint32]
    classes: NDArray[np.uint8]
    bounds: Bounds
    token_bounds: Bounds
    """The number of tokens before each sentence."""
    levels: NDArray[np.uint8]
    """The background level of each id."""


class Index(NamedTuple):
    """The terms so far, and a hash table of their keys."""

    terms: Terms
    slots: NDArray[np.int32]
    keys: Keys
    latest: NDArray[np.int32]
    """The last sentence that had each id."""
    tally: NDArray[np.int64]


SENTENCES, DISTINCT = range(2)


class TermIndex:
    """Collects a document's terms. A term counts once in a sentence, however often it is there."""

    def __init__(self, levels: NDArray[np.uint16], triples: bool) -> None:
        self._background = levels
        self._triples = triples
        bounds, bytes_ = np.zeros(1, np.int64), np.zeros(0, np.uint8)
        terms = Terms(np.zeros(0, np.uint32), bytes_, bounds, bounds, bytes_)
        empty = np.full(1, -1, np.int32), np.zeros(0, np.uint64), np.zeros(0, np.int32)
        self.state = Pinned(Index(terms, *empty, np.zeros(2, np.int64)))

    @property
    def terms(self) -> Terms:
        return self.state.arrays.terms

    @property
    def sentences(self) -> int:
        return int(self.state.arrays.tally[SENTENCES])

    @property
    def keys(self) -> Keys:
        """The key of each id."""
        return self.state.arrays.keys[: self.state.arrays.tally[DISTINCT]]

    def add(self, tokens: Tokens, words: NDArray[np.int32]) -> None:
        """Append sentences. `words` has each token's place in the background's vocabulary."""
        self.add_each([self], tokens, words, alone(len(tokens.bounds) - 1))

    @staticmethod
    def add_each(
        indexes: "Sequence[TermIndex]", tokens: Tokens, words: NDArray[np.int32], firsts: Firsts
    ) -> None:
        """`add`, for several documents with one background."""
        bounds, background, triples = tokens.bounds, indexes[0]._background, indexes[0]._triples
        states, at = [index.state for index in indexes], 0
        while True:
            document, at = _add(
                group(states), firsts, at,
                tokens.keys, tokens.stems, tokens.shapes, words, bounds, triples, background,
            )  # fmt: skip
            if document == len(indexes):
                return
            stop = int(firsts[document + 1])
            next_tokens, all_tokens = (bounds[[at + 1, stop]] - bounds[at]).tolist()
            indexes[document]._grow(stop - at, next_tokens, all_tokens)
            states[document] = indexes[document].state

    def ids_of(self, keys: Keys) -> NDArray[np.int32]:
        """The id of each token's word."""
        return look_up(self.state.arrays.slots, self.keys, keys)

    def _grow(self, sentences: int, next_tokens: int, all_tokens: int) -> None:
        """Make sure of room for the next sentence, and guess at what the others will need."""
        (ids, classes, bounds, token_bounds, levels), slots, keys, latest, tally = self.state.arrays
        done, known = tally.tolist()
        tokens, spare = max(all_tokens, _LEAST_TOKENS), 4 * next_tokens + _SPARE
        occurrences = int(bounds[done] + tokens * (_TERMS_A_TOKEN + self._triples)) + spare
        distinct = int(known + min(tokens, _TOKENS_AHEAD) * (_NEW_A_TOKEN + self._triples)) + spare
        keys, rows = with_room(keys, distinct), done + max(sentences, _LEAST_SENTENCES) + 1
        if 3 * len(keys) > 2 * len(slots):
            slots = slot_table(keys[:known], 3 * len(keys) // 2)
        terms = Terms(
            with_room(ids, occurrences),
            with_room(classes, occurrences),
            with_room(bounds, rows),
            with_room(token_bounds, rows),
            with_room(levels, distinct),
        )
        self.state = Pinned(Index(terms, slots, keys, with_room(latest, distinct), tally))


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
    indexes: Group[Index],
    firsts: Firsts,
    resume: int,
    token_keys: Keys,
    stems: Keys,
    shapes: NDArray[np.uint8],
    words: NDArray[np.int32],
    edges: Bounds,
    triples: bool,
    background: NDArray[np.uint16],
) -> tuple[int, int]:
    """Add sentences from `resume` on. Return the first that might not fit, after its document."""
    for document in range(len(firsts) - 1):
        terms, slots, keys, latest, tally = member(indexes, document)
        ids, classes, bounds, token_bounds, levels = terms
        for row in range(max(resume, firsts[document]), firsts[document + 1]):
            start, stop, sentence = edges[row], edges[row + 1], tally[SENTENCES]
            at, known, most = bounds[sentence], tally[DISTINCT], 4 * (stop - start)
            if at + most > len(ids) or known + most > len(keys) or sentence + 2 > len(bounds):
                return document, row

            # The sentence's terms are listed in the free ends of the arrays, then looked up.
            listed, kinds, count = keys[known:], classes[at:], 0
            previous, pair, previous_class = _EDGE, _EDGE, wide(MARK)
            for token in range(start, stop):
                key = token_keys[token]
                word_class = _word_class(words[token], shapes[token], token == start)
                listed[count], kinds[count] = key, word_class
                listed[count + 1], kinds[count + 1] = stems[token] ^ _STEM_SALT, STEM
                count += 1 + (word_class > COMMON)
                triple = mix(pair * np.uint64(5) + key)
                listed[count] = pair = mix(previous * np.uint64(3) + key)
                kinds[count] = COMMON_PAIR if max(word_class, previous_class) <= COMMON else PAIR
                listed[count + 1], kinds[count + 1] = triple, TRIPLE
                count += 1 + triples
                previous, previous_class = key, word_class
            for i in range(count):
                likely = slots[home(slots, listed[i])]
                prefetch(keys, likely)
                prefetch(latest, likely)
            distinct = known
            for i in range(count):
                key = listed[i]
                slot = find_slot(slots, keys, key)
                if slots[slot] < 0:
                    slots[slot], keys[distinct], latest[distinct] = distinct, key, -1
                    prefetch(background, entry_of(background, key))
                    distinct += 1
                term = np.uint32(slots[slot])
                ids[at], classes[at] = term, kinds[i]
                at += latest[term] != sentence
                latest[term] = sentence
            for new in range(known, distinct):
                levels[new] = level_of(background, keys[new])
            bounds[sentence + 1] = at
            token_bounds[sentence + 1] = token_bounds[sentence] + stop - start
            tally[SENTENCES], tally[DISTINCT] = sentence + 1, distinct
    return len(firsts) - 1, firsts[-1]
