"""From an open document's sentences to their tokens and HTM signals."""

from collections.abc import Sequence

from ..model import Signals
from ..normaliser import Normaliser
from ..pairs.dictionary import Dictionary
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
        tokens = self._normaliser.feed(sentences)
        return tokens, self._signals.feed(tokens)
