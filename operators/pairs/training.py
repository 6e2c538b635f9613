"""Counting a dictionary from undamaged text."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ...schemas.errors import TextseamError
from ..compiled import kernel
from ..training.corpus import Progress, TrainingText
from .characters import SPACE, SYMBOL_COUNT, Codes, Records, symbol, to_codes
from .dictionary import ENTRY, MAX_WORD, Dictionary
from .units import CAPITAL, MIXED, NO_LETTERS, UNIT, UPPER, cut_units

MAX_WORDS = 80_000
MAX_BIGRAMS = 300_000
CHARACTERS_A_TEXT = 50_000
"""Only this much of each text is counted, so that a few long books do not outweigh the rest."""
_BIGRAM_DISCOUNT = 0.8


def train_dictionary(texts: Sequence[TrainingText], progress: Progress) -> Dictionary:
    """The words that at least three texts use, or all the words of a small corpus."""
    samples = []
    for text in texts:
        start = max(0, (len(text.text) - CHARACTERS_A_TEXT) // 2)
        samples.append(text.text[start : start + CHARACTERS_A_TEXT])
    dictionary = count_words(samples, 3 if len(samples) >= 100 else 1, progress)
    if not dictionary.words:
        raise TextseamError("the corpora have no words to make a dictionary from")
    return dictionary


def count_words(
    texts: Sequence[str], min_texts: int, progress: Progress = lambda items, _: items
) -> Dictionary:
    """A dictionary of the words that occur in at least `min_texts` of the texts."""
    keys = _choose_words(texts, min_texts, progress)
    words = [""] * len(keys)
    tallies = np.zeros((len(keys), NO_LETTERS + 1), np.int64)
    trigrams = np.zeros((SYMBOL_COUNT,) * 3)
    neighbours = [np.empty(0, np.int64)]
    spelled = np.zeros(len(keys), bool)
    for text in progress(texts if len(keys) else [], "Counting words"):
        codes, units = _cut(text)
        ids = np.minimum(np.searchsorted(keys, units["key"]), len(keys) - 1)
        known = keys[ids] == units["key"]
        np.add.at(tallies, (ids[known], units["shape"][known]), 1)
        for at in np.flatnonzero(known & ~spelled[ids]).tolist():
            words[ids[at]] = text[units["first"][at] : units["last"][at]].lower().replace("’", "'")
        spelled[ids[known]] = True
        joined = (units["last"] == units["end"])[:-1] & (units["first"] == units["start"])[1:]
        neighbours.append((ids[:-1] * len(keys) + ids[1:])[joined & known[:-1] & known[1:]])
        strange = units[~known & (units["shape"] != NO_LETTERS)]
        _count_trigrams(codes, strange[np.unique(strange["key"], return_index=True)[1]], trigrams)

    counts = tallies.sum(axis=1)
    order = np.argsort(-counts, kind="stable")
    pairs, together = np.unique(np.concatenate(neighbours), return_counts=True)
    kept = np.argsort(-together, kind="stable")[:MAX_BIGRAMS]
    bigrams = np.argsort(order)[np.stack(np.divmod(pairs[kept], max(len(keys), 1)))]
    by_word = np.lexsort(bigrams[::-1])
    return Dictionary(
        "".join(words[i] + "\n" for i in order.tolist()),
        counts[order].astype(np.float32),
        (255 * tallies[order][:, [CAPITAL, UPPER]] / counts[order, None]).astype(np.uint8),
        np.ascontiguousarray(bigrams[:, by_word], np.int32),
        (together[kept][by_word] - _BIGRAM_DISCOUNT).astype(np.float32),
        _spelling_costs(trigrams),
    )


def _choose_words(texts: Sequence[str], min_texts: int, progress: Progress) -> NDArray[np.uint64]:
    used = [np.empty(0, np.uint64)]
    for text in progress(texts, "Choosing words"):
        units = _cut(text)[1]
        plain = (units["shape"] <= MIXED) & (units["last"] - units["first"] <= MAX_WORD)
        used.append(np.unique(units["key"][plain], return_counts=True)[0])
    keys, spread = np.unique(np.concatenate(used), return_counts=True)
    widest = np.argsort(-spread, kind="stable")[:MAX_WORDS]
    return np.sort(keys[widest[spread[widest] >= min_texts]])


def _cut(text: str) -> tuple[Codes, Records]:
    codes = to_codes(text)
    units = np.empty(len(codes) // 2 + 1, UNIT)
    count = cut_units(codes, np.full(1, -1, np.int32), np.empty(0, ENTRY), units)
    return codes, units[:count]


@kernel
def _count_trigrams(codes: Codes, units: Records, trigrams: Records) -> None:
    for unit in units:
        older = old = SPACE
        for at in range(unit["first"], unit["last"] + 1):
            new = symbol(codes[at]) if at < unit["last"] else SPACE
            trigrams[older, old, new] += 1
            older, old = old, new


def _spelling_costs(trigrams: NDArray[np.float64]) -> NDArray[np.uint8]:
    """Each order is smoothed towards the one below it."""
    chances = np.full(SYMBOL_COUNT, 1 / SYMBOL_COUNT)
    for counts in (trigrams.sum(axis=(0, 1)), trigrams.sum(axis=0), trigrams):
        chances = (counts + 10 * chances) / (counts.sum(axis=-1, keepdims=True) + 10)
    return np.array(np.clip(np.rint(-8 * np.log(chances)), 0, 255), np.uint8)
