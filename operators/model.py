"""The two operators that every model offers, and the way to open a model by name."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, Protocol
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from ..schemas.errors import TextseamError
from ..schemas.events import Kind, Section, Verdict
from .model_folder import SHIPPED, read_manifest

MAX_DELAY = 5
"""A division point is named at most this many sentences, as sent, after it."""

Signals = NDArray[np.float32]
"""One row for each sentence as sent, and `Model.signal_count` columns."""
Text = tuple[Sequence[str], Sequence[Kind] | None]
"""A document's next sentences, and their kinds unless all are prose."""


class Point(NamedTuple):
    """A division point: the first sentence after a change."""

    seq: int
    offset: int
    score: float


class Step(NamedTuple):
    """What some sentences settled, and their signals, which the closing operator needs."""

    points: list[Point]
    signals: Signals
    lull: int = 0
    """This many more sentences are unlikely to settle a point. It is a hint, for scheduling."""


@dataclass(frozen=True)
class Findings:
    """The closing operator's result.

    `timeline` maps "score" and "likelihood" to one value in [0, 1] for each sentence as sent, NaN
    where the sentence was not judged. It is empty when the model declined the document.
    """

    verdict: Verdict
    sections: list[Section]
    timeline: dict[str, NDArray[np.float32]] = field(default_factory=dict)


class DivisionOperator(Protocol):
    """Step 1, one for each open document. Deterministic, and indifferent to batching."""

    def feed(self, sentences: Sequence[str], kinds: Sequence[Kind] | None = None) -> Step:
        """Take the next sentences."""

    def finish(self) -> list[Point]:
        """Settle the last sentences, once no more will come."""

    @property
    def nbytes(self) -> int:
        """The memory that this document's state holds."""


class Model(Protocol):
    """Trained parameters, shared by all documents and safe to use from several threads."""

    name: str
    """The recipe and a digest of its files, such as `default-3fa2c19b`."""
    signal_count: int

    def open(self) -> DivisionOperator:
        """Start step 1 for a new document."""

    def feed_each(self, operators: Sequence[Any], texts: Sequence[Text]) -> list[Step]:
        """Feed distinct operators that `open` gave, in one call. An error spoils them all."""

    def close(
        self,
        sentences: Sequence[str],
        kinds: Sequence[Kind] | None,
        signals: Signals,
        false_alarm_rate: float,
    ) -> Findings:
        """Step 2: build, score and merge the sections of a whole document."""

    def fingerprint(self, sentences: Sequence[str]) -> NDArray[np.int32]:
        """The active cells, on the 128 × 128 retina, of these sentences taken together."""


def load_model(model: str = "default") -> Model:
    """Open `default`, `paper`, or a folder that `textseam train` wrote."""
    folder = {"default": SHIPPED, "paper": SHIPPED / "paper"}.get(model, Path(model))
    recipe = read_manifest(folder).get("recipe")
    try:
        if recipe == "paper":
            from .paper.model import PaperModel

            return PaperModel(folder)
        from .default.model import DefaultModel

        return DefaultModel(folder)
    except (OSError, EOFError, ValueError, KeyError, BadZipFile) as error:
        raise TextseamError(f"the model in {folder} cannot be read: {error}") from error
