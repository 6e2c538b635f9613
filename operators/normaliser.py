"""The one stage between the text as sent and its tokens."""

from collections.abc import Sequence

import numpy as np

from .compiled import bare_kernel
from .folding import fold_characters
from .pairs.characters import join
from .pairs.dictionary import Dictionary
from .pairs.repair import RunningRepair
from .pinned import Firsts, alone
from .tokens import Bounds, Codes, Tokens, tokenise


class Normaliser:
    """Folds Unicode and white space, repairs damaged words if given a dictionary, and tokenises.

    One serves one document, as repair learns from its earlier text. No step moves a character into
    another sentence, so a token's sentence is its way back to offsets in the text as sent.
    """

    def __init__(self, dictionary: Dictionary | None = None) -> None:
        self._repair = None if dictionary is None else RunningRepair(dictionary)
        self.nbytes = self._repair.nbytes if self._repair else 0

    def feed(self, sentences: Sequence[str]) -> Tokens:
        return self.feed_each([self], sentences, alone(len(sentences)))[0]

    @staticmethod
    def feed_each(
        normalisers: "Sequence[Normaliser]", sentences: Sequence[str], firsts: Firsts
    ) -> tuple[Tokens, list[int]]:
        """`feed`, for several documents with one dictionary, and which sentences were repaired."""
        codes, bounds = join(list(map(fold_characters, sentences)))
        codes, changed = codes[: _squeeze(codes, bounds)], list[int]()
        if repairs := [normaliser._repair for normaliser in normalisers if normaliser._repair]:
            codes, bounds, changed = RunningRepair.feed_each(repairs, codes, bounds, firsts)
        return tokenise(codes, bounds), changed


@bare_kernel
def _squeeze(codes: Codes, bounds: Bounds) -> int:
    """In place, leave one space between a sentence's words. Control characters count as space."""
    size = start = 0
    for sentence in range(len(bounds) - 1):
        spaced = True
        for at in range(start, bounds[sentence + 1]):
            code = codes[np.uint64(at)]
            codes[np.uint64(size)] = max(code, 32)
            blank = code <= 32
            size += 1 - (blank & spaced)
            spaced = blank
        size -= spaced and size > bounds[sentence]
        start, bounds[sentence + 1] = bounds[sentence + 1], size
    return size
