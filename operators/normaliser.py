"""The one stage between the text as sent and its tokens."""

from collections.abc import Sequence

from .folding import fold
from .pairs.dictionary import Dictionary
from .pairs.repair import RunningRepair
from .tokens import CAPITAL, LOWER, NUMBER, PUNCTUATION, UPPER, Tokens, encode, tokenise

__all__ = ["CAPITAL", "LOWER", "NUMBER", "PUNCTUATION", "UPPER", "Normaliser", "Tokens"]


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
        codes, bounds = encode([fold(sentence) for sentence in sentences])
        if self._repair:
            codes, bounds = self._repair.feed(codes, bounds)
        return tokenise(codes, bounds)
