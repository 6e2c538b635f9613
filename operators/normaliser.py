"""The one stage between the text as sent and its tokens."""

from collections.abc import Sequence

from .compiled import bare_kernel
from .folding import fold_characters
from .pairs.dictionary import Dictionary
from .pairs.repair import RunningRepair
from .tokens import Bounds, Codes, Tokens, encode, tokenise


class Normaliser:
    """Folds Unicode and white space, repairs damaged words if given a dictionary, and tokenises.

    One serves one document, as repair learns from its earlier text. No step moves a character into
    another sentence, so a token's sentence is its way back to offsets in the text as sent.
    """

    def __init__(self, dictionary: Dictionary | None = None) -> None:
        self._repair = None if dictionary is None else RunningRepair(dictionary)

    @property
    def nbytes(self) -> int:
        return self._repair.nbytes if self._repair else 0

    def feed(self, sentences: Sequence[str]) -> Tokens:
        codes, bounds = encode([fold_characters(sentence) for sentence in sentences])
        _squeeze(codes, bounds)
        codes = codes[: bounds[-1]]
        if self._repair:
            codes, bounds = self._repair.feed(codes, bounds)
        return tokenise(codes, bounds)


@bare_kernel
def _squeeze(codes: Codes, bounds: Bounds) -> None:
    """In place, leave one space between a sentence's words. Control characters count as space."""
    size = start = 0
    for sentence in range(len(bounds) - 1):
        spaced = True
        for at in range(start, bounds[sentence + 1]):
            codes[size] = max(codes[at], 32)
            blank = codes[at] <= 32
            size += not (blank and spaced)
            spaced = blank
        size -= spaced and size > bounds[sentence]
        start, bounds[sentence + 1] = bounds[sentence + 1], size
