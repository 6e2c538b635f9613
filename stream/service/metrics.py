"""What a worker tells Prometheus. No name or label holds a document's id or text."""

from typing import get_args

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from ...schemas.events import Verdict

LATENCY_BUCKETS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 15, 60, 300)


class Metrics:
    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)

        def counter(name: str, meaning: str, *labels: str) -> Counter:
            return Counter(name, meaning, labels, "textseam", registry=registry)

        def gauge(name: str, meaning: str, *labels: str) -> Gauge:
            return Gauge(name, meaning, labels, "textseam", registry=registry)

        def latency(name: str, meaning: str) -> Histogram:
            name = f"textseam_{name}_latency_seconds"
            return Histogram(name, meaning, registry=registry, buckets=LATENCY_BUCKETS)

        self.records = counter("records", "Input records read.")
        self.sentences = counter("sentences", "Sentences scored.")
        self.divisions = counter("divisions", "Division points sent.")
        self.reports = counter("reports", "Reports sent.", "verdict")
        self.dead_letters = counter("dead_letters", "Records refused.")
        self.evictions = counter("evictions", "Documents dropped from memory to keep the budget.")
        self.rebuilds = counter("rebuilds", "Documents scored again from their text.")
        self.rebalances = counter("rebalances", "Assignments of partitions to this worker.")
        self.send_retries = counter("send_retries", "Sends that failed and were repeated.")
        self.detector_failures = counter("detector_failures", "Documents that the model raised on.")
        self.division_latency = latency("division", "From a record's timestamp to its division.")
        self.report_latency = latency("report", "From a last record's timestamp to its report.")
        self.lag = gauge("lag_records", "Input records in this worker's partitions not yet read.")
        self.backlog = gauge("backlog_sentences", "Sentences read that wait for the model.")
        self.open_documents = gauge("open_documents", "Documents that have no report yet.")
        self.state = gauge("state_bytes", "Open documents' model state and text.", "place")
        self.partitions = gauge("partitions", "Input partitions that this worker owns.")
        self.ready = gauge("ready", "1 while /readyz answers 200.")
        for verdict in get_args(Verdict):
            self.reports.labels(verdict)
