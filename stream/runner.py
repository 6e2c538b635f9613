"""Drives the two operators in process, and names their results as events."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..operators.model import Findings, Model, Point, Signals
from ..schemas.events import Division, Kind, Report, event_id
from ..schemas.limits import DEFAULT_FALSE_ALARM_RATE


@dataclass(frozen=True)
class RunName:
    """One submission of a document to one model. The worker names its events in the same way."""

    doc_id: str
    run: str
    model: str

    def division(self, point: Point) -> Division:
        return Division(
            event_id=event_id("division", self.doc_id, self.run, self.model, point.seq),
            doc_id=self.doc_id,
            run=self.run,
            model=self.model,
            seq=point.seq,
            offset=point.offset,
            score=point.score,
        )

    def report(
        self,
        findings: Findings,
        sentences: int,
        complete: bool = True,
        metadata: dict[str, Any] | None = None,
    ) -> Report:
        return Report(
            event_id=event_id("report", self.doc_id, self.run, self.model),
            doc_id=self.doc_id,
            run=self.run,
            model=self.model,
            verdict=findings.verdict if complete or findings.sections else "incomplete",
            complete=complete,
            sentences=sentences,
            sections=findings.sections,
            metadata=metadata,
        )


class Run:
    """One document on its way through both operators."""

    def __init__(
        self,
        model: Model,
        doc_id: str,
        run: str,
        false_alarm_rate: float = DEFAULT_FALSE_ALARM_RATE,
    ) -> None:
        self._model = model
        self._name = RunName(doc_id, run, model.name)
        self._false_alarm_rate = false_alarm_rate
        self._operator = model.open()
        self._sentences: list[str] = []
        self._kinds: list[Kind] = []
        self._signals: list[Signals] = [np.empty((0, model.signal_count), np.float32)]

    def feed(self, sentences: Sequence[str], kinds: Sequence[Kind] | None = None) -> list[Division]:
        """Take the next sentences, and return the division points that they settle."""
        step = self._operator.feed(sentences, kinds)
        self._sentences += sentences
        self._kinds += kinds or ["prose"] * len(sentences)
        self._signals.append(step.signals)
        return [self._name.division(point) for point in step.points]

    def close(self) -> tuple[list[Division], Report, Findings]:
        """The last division points, the report, and the findings behind it."""
        divisions = [self._name.division(point) for point in self._operator.finish()]
        findings = self._model.close(
            self._sentences, self._kinds, np.concatenate(self._signals), self._false_alarm_rate
        )
        return divisions, self._name.report(findings, len(self._sentences)), findings
