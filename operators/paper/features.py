"""A whole document as the classifier and the regressor see it (sections 5.1, 5.2 and 6.2)."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..fingerprint import Fingerprint, compare
from ..htm.engine import Engine, Memory, Pooler
from ..htm.temporal_memory import Columns
from ..likelihood import AnomalyLikelihood
from ..retina import Retina
from .folding_features import Folder, content_ids, raw_scores
from .preparation import Prepared
from .reconstruction import reconstruction_similarity
from .relational_frequency import RelationalFrequency
from .settings import LONG_WINDOW, MEMORY, SHORT_WINDOW

FEATURE_NAMES = (
    "anomaly likelihood",
    "Doc2Vec reconstruction",
    "fingerprint distance",
    "fingerprint cosine",
    "fingerprint Jaccard index",
    "mean relational frequency",
    "lowest relational frequency",
    "highest relational frequency",
    "relational frequency against the text's",
)
"""F1 to F9."""
SECTION_FEATURE_COUNT = 12
_AVERAGED = [1, 5, 6, 7, 8]


class Network(NamedTuple):
    """What all documents share: the retina, the trained pooler, and the maker of memories."""

    retina: Retina
    pooler: Pooler
    engine: Engine


class DocumentFeatures:
    """`sentences` has F1 to F9 for each merged sentence; `live` has those of an open document."""

    def __init__(self, network: Network, prepared: Prepared, seed: int) -> None:
        self._retina, self._bounds = network.retina, prepared.bounds
        self._ids = content_ids(network.retina, prepared)
        self._frequency = RelationalFrequency(prepared.words)
        folded = Folder(network.retina).feed(prepared)
        columns = network.pooler.compute(folded.bits, folded.bounds)
        first_pass, second_pass = two_passes(network.engine.memory(MEMORY), columns)
        self.live = np.column_stack([likelihood().update(first_pass), folded.comparisons])
        self.sentences = np.column_stack(
            [
                likelihood().update(second_pass),
                reconstruction_similarity(prepared, seed),
                folded.comparisons,
                self._frequency.describe(self._bounds[:-1], self._bounds[1:]),
            ]
        )

    def sections(self, sections: Sequence[tuple[int, int]]) -> NDArray[np.float32]:
        """The regressor's twelve inputs for each potential section."""
        rows = np.empty((len(sections), SECTION_FEATURE_COUNT), np.float32)
        whole = self._fingerprint(0, len(self.sentences))
        for row, (first, end) in zip(rows, sections, strict=True):
            row[:5] = self.sentences[first:end, _AVERAGED].mean(axis=0)
            row[5:8] = compare(self._fingerprint(first, end), whole)
        starts, ends = self._bounds[np.array(sections, np.int64).reshape(-1, 2)].T.copy()
        rows[:, 8:] = self._frequency.describe(starts, ends)
        return rows

    def _fingerprint(self, first: int, end: int) -> Fingerprint:
        ids = self._ids[self._bounds[first] : self._bounds[end]]
        return self._retina.fingerprints(ids, np.array([0, len(ids)])).at(0)


def two_passes(memory: Memory, columns: Columns) -> list[NDArray[np.float32]]:
    """Section 6.2: the raw scores as the memory learns the text, and as it then rereads it."""
    learning = raw_scores(memory, columns, learn=True)
    memory.reset()
    return [learning, raw_scores(memory, columns, learn=False)]


def likelihood() -> AnomalyLikelihood:
    """Empty windows W and W′."""
    return AnomalyLikelihood(LONG_WINDOW, SHORT_WINDOW)
