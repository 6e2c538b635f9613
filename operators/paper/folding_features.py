"""F1 and F3 to F5: the features that come from semantic fingerprints (sections 5.1 and 6.1)."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..fingerprint import CELLS, MergedWindow
from ..htm.engine import Memory
from ..htm.spatial_pooler import Bits
from ..htm.temporal_memory import Columns
from ..retina import Retina
from ..tokens import Bounds
from .preparation import Prepared
from .settings import QUARTERS


class Folded(NamedTuple):
    """F3 to F5 for each sentence, and the spatial pooler's four inputs for it."""

    comparisons: NDArray[np.float32]
    bits: Bits
    bounds: Bounds


def content_ids(retina: Retina, prepared: Prepared) -> NDArray[np.int32]:
    """The retina's id of each content word, and -1 for every other word."""
    return np.where(prepared.content, retina.vocabulary.lookup(prepared.words), np.int32(-1))


class Folder:
    """Sets each sentence's fingerprint against the merged five before it.

    The HTM is given the cells that both have, in four quarters. The first sentence goes in whole.
    """

    def __init__(self, retina: Retina) -> None:
        self._retina = retina
        self._window = MergedWindow()
        self._started = False

    def feed(self, prepared: Prepared) -> Folded:
        prints = self._retina.fingerprints(content_ids(self._retina, prepared), prepared.bounds)
        comparisons, shared = self._window.feed(prints)
        owners = np.repeat(np.arange(len(comparisons)), np.diff(prints.bounds))
        if len(owners) and not self._started:
            shared[owners == owners[0]] = self._started = True
        places = np.sort(owners[shared] * CELLS + prints.cells[shared])
        edges = np.arange(QUARTERS * len(comparisons) + 1) * (CELLS // QUARTERS)
        bits = (places % (CELLS // QUARTERS)).astype(np.int32)
        return Folded(comparisons, bits, np.searchsorted(places, edges))

    @property
    def nbytes(self) -> int:
        return self._window.nbytes


def raw_scores(memory: Memory, columns: Columns, learn: bool) -> NDArray[np.float32]:
    """Each sentence's mean over its quarters. An empty quarter gives no score; four give NaN."""
    scores = memory.compute(columns, learn).raw_scores.reshape(-1, QUARTERS)
    with np.errstate(invalid="ignore"):
        return np.asarray(np.nansum(scores, axis=1) / np.isfinite(scores).sum(axis=1), np.float32)
