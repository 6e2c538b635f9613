"""The benchmark's fixed vectoriser, made fast enough to run on thousands of data sets."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from scipy.sparse import csr_matrix, vstack
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import normalize

from ..compiled import kernel
from .characters import SPACE, Codes, Offsets, Records, extend_key, slot_of, symbol, to_text
from .dictionary import table_size

_CHUNK = np.dtype([("key", "u8"), ("row", "i8")])


def paper_vectoriser(**changes: Any) -> TfidfVectorizer:
    """Section 6.4's settings; the rest of those that it lists are the defaults."""
    settings = {"stop_words": "english", "binary": True, "use_idf": False, "smooth_idf": False}
    return TfidfVectorizer(**(settings | changes), dtype=np.float32)


class ChunkFeatures:
    """Gives what a fitted binary vectoriser gives, analysing each distinct chunk of text once.

    A chunk is what lies between white space. No word, and no `char_wb` n-gram, spans two, so a
    document's features are the union of its chunks'. `correct` rewrites each chunk first.
    """

    def __init__(
        self, vectoriser: TfidfVectorizer, correct: Callable[[str], str] | None = None
    ) -> None:
        self._vectoriser, self._correct = vectoriser, correct
        self._chunks = np.zeros(1, _CHUNK)
        self._features = csr_matrix((0, len(vectoriser.vocabulary_)), dtype=np.float32)

    def transform(self, codes: Codes, bounds: Offsets) -> csr_matrix:
        known = self._features.shape[0]
        most = len(codes) // 2 + len(bounds)
        if len(self._chunks) <= known + most:
            self._chunks = _rehash(self._chunks, np.zeros(table_size(2 * (known + most)), _CHUNK))
        rows, row_bounds, new = _number_chunks(codes, bounds, self._chunks, known, most)
        if len(new):
            text = to_text(codes)
            self._add([text[start:end] for start, end in new.tolist()])
        shape = (len(bounds) - 1, self._features.shape[0])
        features = csr_matrix((np.ones(len(rows), np.float32), rows, row_bounds), shape)
        features = features @ self._features
        features.data[:] = 1
        return normalize(features, copy=False)

    def _add(self, chunks: Sequence[str]) -> None:
        if self._correct:
            chunks = [self._correct(chunk) for chunk in chunks]
        self._features = vstack([self._features, self._vectoriser.transform(chunks)], "csr")


@kernel
def _place(key: Any, chunks: Records) -> Any:
    slot = slot_of(key, len(chunks))
    while chunks[slot]["key"] != 0 and chunks[slot]["key"] != key:
        slot = (slot + 1) & (len(chunks) - 1)
    return chunks[slot]


@kernel
def _rehash(old: Records, new: Records) -> Records:
    for chunk in old:
        if chunk["key"]:
            place = _place(chunk["key"], new)
            place["key"], place["row"] = chunk["key"], chunk["row"]
    return new


@kernel
def _number_chunks(
    codes: Codes, bounds: Offsets, chunks: Records, known: int, most: int
) -> tuple[Records, Records, Records]:
    """Each chunk's row, each document's first chunk, and the spans of the chunks that are new."""
    rows, row_bounds = np.empty(most, np.int32), np.zeros(len(bounds), np.int32)
    new = np.empty((most, 2), np.int64)
    count = added = 0
    for document in range(len(bounds) - 1):
        start, end, key = bounds[document], bounds[document + 1], np.uint64(1)
        for at in range(bounds[document], end + 1):
            if at < end and symbol(codes[at]) != SPACE:
                key = extend_key(key, codes[at])
                continue
            if at > start:
                chunk = _place(key | np.uint64(1), chunks)
                if not chunk["key"]:
                    chunk["key"], chunk["row"] = key | np.uint64(1), known + added
                    new[added, 0], new[added, 1] = start, at
                    added += 1
                rows[count] = chunk["row"]
                count += 1
            start, key = at + 1, np.uint64(1)
        row_bounds[document + 1] = count
    return rows[:count], row_bounds, new[:added]
