"""textseam from Python: a whole text, a text as it is written, or a running service.

>>> from textseam.stream.samples import CLEAN
>>> detect(CLEAN.read_text("utf-8")).complete
True
"""

import uuid
from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from typing import Any

from ..operators.model import Model, load_model
from ..schemas.errors import TextseamError
from ..schemas.events import DeadLetter, Division, Event, Kind, Report, Section
from ..schemas.limits import DEFAULT_FALSE_ALARM_RATE
from ..schemas.records import encode_key
from .client import Client, Submission
from .client.sequence import SentenceSequence
from .connection import Connection
from .readers import Document, split_text
from .runner import Run

__all__ = [
    "Client",
    "Connection",
    "DeadLetter",
    "Detector",
    "Division",
    "Event",
    "Report",
    "Section",
    "Submission",
    "TextseamError",
    "detect",
    "load_model",
    "split_text",
]

_shipped = cache(load_model)


class Detector:
    """One document, fed a sentence or several at a time. Use it from one thread at a time.

    `model` is `default`, `paper`, a folder, or what `load_model` gave. The shipped models are
    loaded once; load a folder yourself to share it between documents.
    """

    def __init__(
        self,
        doc_id: str = "-",
        *,
        model: str | Model = "default",
        false_alarm_rate: float = DEFAULT_FALSE_ALARM_RATE,
        metadata: dict[str, Any] | None = None,
    ) -> None:
        if not 0 < false_alarm_rate <= 1:
            raise TextseamError("false_alarm_rate must be above 0 and at most 1")
        encode_key(doc_id)
        if isinstance(model, str):
            model = _shipped(model) if model in ("default", "paper") else load_model(model)
        run = uuid.uuid4().hex
        self._run = Run(model, doc_id, run, false_alarm_rate)
        self._sequence = SentenceSequence(run, metadata)
        self._metadata = metadata
        self.divisions: list[Division] = []
        """Every division point so far. `close` adds those of the last five sentences."""

    def feed(
        self, sentences: str | Iterable[str], kinds: Kind | Iterable[Kind] | None = None
    ) -> list[Division]:
        """Take the next sentence or sentences, and return the division points that they settle."""
        settled = []
        for record in self._sequence.extend(sentences, kinds, per_record=4096):
            settled += self._run.feed(record.sentences, record.kinds)
        self.divisions += settled
        return settled

    def close(self) -> Report:
        """End the document and judge it whole."""
        self._sequence.extend([], last=True)
        divisions, report, _ = self._run.close()
        self.divisions += divisions
        return replace(report, metadata=self._metadata)


def detect(
    text: str,
    doc_id: str = "-",
    *,
    model: str | Model = "default",
    false_alarm_rate: float = DEFAULT_FALSE_ALARM_RATE,
) -> Report:
    """Judge a plain text, as `textseam detect` does. Offsets in the report index `text`."""
    if not isinstance(text, str):
        raise TypeError(f"text must be str, not {type(text).__name__}")
    document = Document.from_text(doc_id, text)
    detector = Detector(doc_id, model=model, false_alarm_rate=false_alarm_rate)
    detector.feed(document.sentences, document.kinds)
    return detector.close()
