"""The one stage between the text as sent and its tokens."""

from collections.abc import Sequence

from .folding import fold
from .tokens import CAPITAL, LOWER, NUMBER, PUNCTUATION, UPPER, Tokens, encode, tokenise

__all__ = ["CAPITAL", "LOWER", "NUMBER", "PUNCTUATION", "UPPER", "Normaliser", "Tokens"]


class Normaliser:
    """Folds Unicode and white space, and tokenises."""

    nbytes = 0

    def feed(self, sentences: Sequence[str]) -> Tokens:
        return tokenise(*encode([fold(sentence) for sentence in sentences]))
