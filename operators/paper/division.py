"""Step 1 while the document is open: division points from the features that need no later text."""

from collections.abc import Sequence

import numpy as np

from ...schemas.events import Kind
from ..model import Point, Step
from .features import Network, likelihood
from .folding_features import Folder, raw_scores
from .parameters import Classifier
from .preparation import Preparer
from .settings import MEMORY


class PaperDivisions:
    """Classifies each merged sentence by F3 to F5, and by F1 from the memory's first pass.

    Its one signal is that likelihood, as it stood when each sentence had arrived.
    """

    def __init__(self, network: Network, classifier: Classifier) -> None:
        self._pooler, self._classifier = network.pooler, classifier
        self._preparer = Preparer()
        self._folder = Folder(network.retina)
        self._memory = network.engine.memory(MEMORY)
        self._likelihood = likelihood()
        self._latest = np.float32(0.5)
        self._sent = self._merged = 0

    def feed(self, sentences: Sequence[str], kinds: Sequence[Kind] | None = None) -> Step:
        prepared = self._preparer.feed(sentences, kinds)
        folded = self._folder.feed(prepared)
        columns = self._pooler.compute(folded.bits, folded.bounds)
        scores = self._likelihood.update(raw_scores(self._memory, columns, learn=True))
        points = [
            Point(prepared.spans[i].start_seq, prepared.spans[i].start, score)
            for i, score in self._classifier.points(np.column_stack([scores, folded.comparisons]))
            if self._merged + i > 0
        ]
        history = np.concatenate([[self._latest], scores])
        seqs = self._sent + np.arange(len(sentences))
        signals = history[np.searchsorted(prepared.settled, seqs, side="right")]
        self._latest = history[-1]
        self._sent += len(sentences)
        self._merged += len(scores)
        return Step(points, signals.reshape(-1, 1))

    def finish(self) -> list[Point]:
        return []

    @property
    def nbytes(self) -> int:
        parts = self._preparer, self._folder, self._memory, self._likelihood
        return sum(part.nbytes for part in parts)
