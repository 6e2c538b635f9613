"""The worker's events, on their way to the output topics."""

import dataclasses
import logging
import time

import orjson

from ...operators.model import Findings, Point
from ...schemas.events import DeadLetter, Reasons, event_id
from ...schemas.limits import MAX_RECORD_BYTES
from ..runner import RunName
from .document import Document
from .logs import frames
from .metrics import Metrics
from .outbox import Outbox, Outgoing
from .settings import ServiceTopics

log = logging.getLogger(__name__)


class Announcer:
    """Names, counts and sends division points, reports and dead letters."""

    def __init__(self, topics: ServiceTopics, model: str, outbox: Outbox, metrics: Metrics) -> None:
        self._topics, self._model, self._outbox, self._metrics = topics, model, outbox, metrics

    def division(self, document: Document, point: Point, timestamp: float) -> None:
        event = self._name(document).division(point)
        self._send(self._topics.divisions, event.doc_id, orjson.dumps(event))
        self._metrics.divisions.inc()
        if timestamp > 0:
            self._metrics.division_latency.observe(max(0.0, time.time() - timestamp))

    def report(self, document: Document, findings: Findings | None) -> None:
        """Report on a closed run. There are no findings if the detector failed."""
        event = self._name(document).report(
            findings or Findings("incomplete", []),
            document.ready,
            document.complete and findings is not None,
            document.head.metadata,
        )
        value = orjson.dumps(event)
        if len(value) > MAX_RECORD_BYTES - 10_000:
            bare = [dataclasses.replace(section, reasons=Reasons()) for section in event.sections]
            value = orjson.dumps(dataclasses.replace(event, sections=bare))
        self._send(self._topics.reports, event.doc_id, value)
        self._metrics.reports.labels(event.verdict).inc()
        if document.timestamp > 0:
            self._metrics.report_latency.observe(max(0.0, time.time() - document.timestamp))

    def dead_letter(
        self, doc_id: str | None, run: str | None, reason: str, partition: int, offset: int
    ) -> None:
        topic = self._topics.sentences
        event = DeadLetter(
            event_id=event_id("dead_letter", topic, partition, offset, doc_id or "", reason),
            doc_id=doc_id,
            run=run,
            reason=reason,
            topic=topic,
            partition=partition,
            offset=offset,
        )
        self._send(self._topics.dead_letters, doc_id, orjson.dumps(event))
        self._metrics.dead_letters.inc()

    def failure(self, document: Document, error: Exception) -> None:
        """Say that the detector raised on one document. The error's message may quote its text."""
        head, reason = document.head, f"the detector failed with {type(error).__name__}"
        place = {"partition": document.partition, "offset": head.first_offset}
        log.error(reason, extra={"fields": place | {"frames": frames(error)}})
        self.dead_letter(head.doc_id, head.run, reason, document.partition, head.first_offset)
        self._metrics.detector_failures.inc()

    def _name(self, document: Document) -> RunName:
        return RunName(document.head.doc_id, document.head.run, self._model)

    def _send(self, topic: str, doc_id: str | None, value: bytes) -> None:
        self._outbox.send(Outgoing(topic, doc_id.encode() if doc_id else None, value))
