"""From an open document's sentences to their tokens and HTM signals."""

from collections.abc import Sequence

from ..model import Signals
from ..normaliser import Normaliser
from ..pairs.dictionary import Dictionary
from ..pinned import Firsts, alone
from ..retina import Retina
from ..signals import SignalOperator
from ..tokens import Tokens


class Reader:
    """Normalises a document's judged sentences, and shows them to its temporal memory."""

    def __init__(self, dictionary: Dictionary, retina: Retina) -> None:
        self._normaliser = Normaliser(dictionary)
        self._signals = SignalOperator(retina)

    @property
    def nbytes(self) -> int:
        return self._normaliser.nbytes + self._signals.nbytes

    def feed(self, sentences: Sequence[str]) -> tuple[Tokens, Signals]:
        return self.feed_each([self], sentences, alone(len(sentences)))[:2]

    @staticmethod
    def feed_each(
        readers: "Sequence[Reader]", sentences: Sequence[str], firsts: Firsts
    ) -> tuple[Tokens, Signals, list[int]]:
        """`feed`, for several documents of one model, and which sentences were repaired."""
        tokens, repaired = Normaliser.feed_each([r._normaliser for r in readers], sentences, firsts)
        signals = SignalOperator.feed_each([r._signals for r in readers], tokens, firsts)
        return tokens, signals, repaired
