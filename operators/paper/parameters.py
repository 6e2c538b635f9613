"""What the recipe learns, and its file."""

from pathlib import Path
from typing import NamedTuple
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from ...schemas.errors import TextseamError
from ..htm.spatial_pooler import SpatialPooler
from .settings import POOLER
from .trees import Trees

PARAMETERS_FILE = "parameters.npz"


class Classifier(NamedTuple):
    """Finds division points. `threshold` is in log-odds."""

    trees: Trees
    threshold: float

    def points(self, rows: NDArray[np.float32]) -> list[tuple[int, float]]:
        """The rows that are points, each with its probability."""
        odds = self.trees.predict(rows)
        found = np.flatnonzero(odds >= self.threshold)
        return list(zip(found.tolist(), (1 / (1 + np.exp(-odds[found]))).tolist(), strict=True))


class Parameters(NamedTuple):
    """The folder's manifest carries the format's version."""

    pooler: SpatialPooler
    live: Classifier
    closing: Classifier
    regressor: Trees

    def save(self, path: Path) -> None:
        np.savez_compressed(
            path,
            connected=self.pooler.connected,
            boosts=self.pooler.boosts,
            live=self.live.trees.nodes,
            closing=self.closing.trees.nodes,
            thresholds=[self.live.threshold, self.closing.threshold],
            regressor=self.regressor.nodes,
        )

    @classmethod
    def load(cls, path: Path) -> "Parameters":
        try:
            with np.load(path) as file:
                live, closing = file["thresholds"].tolist()
                return cls(
                    SpatialPooler(POOLER, file["connected"], file["boosts"]),
                    Classifier(Trees(file["live"]), live),
                    Classifier(Trees(file["closing"]), closing),
                    Trees(file["regressor"]),
                )
        except (OSError, ValueError, KeyError, EOFError, BadZipFile) as error:
            raise TextseamError(f"{path} is missing or damaged") from error
