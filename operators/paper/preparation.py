"""Section 6.1: the words of each prose sentence, with one-word sentences merged into the next."""

from collections.abc import Sequence
from functools import cache
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...schemas.events import Kind
from ..normaliser import Normaliser
from ..stop_words import SHORTEST_WORD, STOP_WORDS
from ..tokens import LOWER, Bounds, Keys, Tokens
from ..vocabulary import Vocabulary
from .settings import LONGEST_MERGE


class Span(NamedTuple):
    """Where a merged sentence lies, in sentences as sent and in characters. Ends are exclusive."""

    start_seq: int
    end_seq: int
    start: int
    end: int


class Prepared(NamedTuple):
    """Merged sentences. Sentence `i` has the words `bounds[i]` to `bounds[i + 1]`."""

    words: Keys
    """Without numbers and punctuation. F6 to F9 use them all."""
    content: NDArray[np.bool_]
    """Which are neither stop words nor short. The other features use only these."""
    bounds: Bounds
    spans: list[Span]
    settled: list[int]
    """The sentence, as sent, whose arrival completed each."""


@cache
def _stop_words() -> Vocabulary:
    return Vocabulary(sorted(STOP_WORDS))


def content_words(tokens: Tokens) -> NDArray[np.bool_]:
    """Which tokens are words of three letters or more, and not stop words."""
    long_enough = tokens.ends - tokens.starts >= SHORTEST_WORD
    return (tokens.shapes >= LOWER) & long_enough & (_stop_words().lookup(tokens.keys) < 0)


class Preparer:
    """Gives each merged sentence once it has two content words, or has waited as long as it may.

    One-word sentences at the very end of a document have nothing to join, and are not judged.
    """

    def __init__(self) -> None:
        self._normaliser = Normaliser()
        self._seq = self._offset = 0
        self._open: Span | None = None
        self._words, self._content = np.empty(0, np.uint64), np.empty(0, np.bool_)

    def feed(self, sentences: Sequence[str], kinds: Sequence[Kind] | None = None) -> Prepared:
        prose = [kind == "prose" for kind in kinds] if kinds else [True] * len(sentences)
        tokens = self._normaliser.feed(
            [text if keep else "" for text, keep in zip(sentences, prose, strict=True)]
        )
        kept = np.flatnonzero(tokens.shapes >= LOWER)
        words = np.concatenate([self._words, tokens.keys[kept]])
        content = np.concatenate([self._content, content_words(tokens)[kept]])
        ends = (np.searchsorted(kept, tokens.bounds[1:]) + len(self._words)).tolist()
        content_before = [0, *np.cumsum(content).tolist()]
        offsets = list(accumulate(map(len, sentences), initial=self._offset))
        bounds, spans, settled, taken = [0], [], [], len(self._words)
        for i, end in enumerate(ends):
            seq = self._seq + i
            if end > taken:
                first = self._open or Span(seq, seq, offsets[i], offsets[i])
                self._open, taken = Span(first.start_seq, seq + 1, first.start, offsets[i + 1]), end
            if self._open and (
                content_before[end] - content_before[bounds[-1]] > 1
                or seq + 1 - self._open.start_seq >= LONGEST_MERGE
            ):
                bounds.append(end)
                spans.append(self._open)
                settled.append(seq)
                self._open = None
        self._seq, self._offset, last = self._seq + len(sentences), offsets[-1], bounds[-1]
        self._words, self._content = words[last:].copy(), content[last:].copy()
        return Prepared(words[:last], content[:last], np.array(bounds), spans, settled)

    @property
    def nbytes(self) -> int:
        return self._normaliser.nbytes + self._words.nbytes + self._content.nbytes
