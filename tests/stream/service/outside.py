"""The service as another client sees it: plain confluent-kafka, and JSON."""

import json
import time
import uuid
from contextlib import closing, suppress

import confluent_kafka
import orjson

from tests.kafka import wait_until
from textseam.operators.sentences import split_sentences
from textseam.stream.runner import Run
from textseam.stream.samples import ESSAY
from textseam.stream.topics import Topics

SENTENCES = split_sentences(ESSAY.read_text("utf-8"))
QUIET = {"log_level": 0, "error_cb": lambda error: None, "reconnect.backoff.max.ms": 500}


def expected_events(model, doc_id, run, sentences=SENTENCES, kinds=None):
    """The events of an undisturbed run in this process, by `event_id`."""
    reference = Run(model, doc_id, run)
    early = reference.feed(sentences, kinds)
    late, report, _ = reference.close()
    return {event.event_id: orjson.loads(orjson.dumps(event)) for event in [*early, *late, report]}


class Outside:
    """Writes records and collects events. A repeated event must be the same as the first."""

    def __init__(self, broker, prefix, **producer_settings):
        self.topics = Topics(prefix)
        self.events = {}
        self.repeats = 0
        self.reports = []
        self._failures = []
        self._common = common = {"bootstrap.servers": broker, **QUIET}
        self.producer = confluent_kafka.Producer(
            common
            | {"enable.idempotence": True, "message.max.bytes": 10**7, "linger.ms": 2}
            | {"on_delivery": lambda error, _: error and self._failures.append(error)}
            | {"delivery.report.only.error": True}
            | producer_settings
        )
        self.consumer, self._asker = self._new_consumer(), self._new_consumer()
        self._partitions = [
            confluent_kafka.TopicPartition(topic, number, confluent_kafka.OFFSET_BEGINNING)
            for topic in self.topics.outputs
            for number in self.consumer.list_topics(topic, 30).topics[topic].partitions
        ]
        self.consumer.assign(self._partitions)

    def send(self, key, value=None, *, options=None, **fields):
        """Send raw bytes, or else `fields` as JSON."""
        value = json.dumps(fields).encode() if fields else value
        self.producer.produce(self.topics.sentences, value, key, **(options or {}))

    def send_range(self, doc_id, start=0, stop=None, size=8, sentences=SENTENCES, **fields):
        """Send some of a document. It is closed when `stop` is None."""
        end = len(sentences) if stop is None else stop
        for seq in range(start, end, size):
            part = sentences[seq : min(seq + size, end)]
            last = stop is None and seq + size >= end
            self.send(doc_id, seq=seq, sentences=part, last=last, **fields)

    def flush(self):
        assert self.producer.flush(120) == 0
        assert not self._failures

    def poll(self, seconds=0.05):
        """Collect what has arrived, and return the events that are new."""
        self.producer.poll(0)
        first = self.consumer.poll(seconds)
        new = []
        for message in [first, *self.consumer.consume(10_000, 0)] if first is not None else []:
            if message.error():
                continue
            event = json.loads(message.value())
            if event["event_id"] in self.events:
                assert self.events[event["event_id"]] == event
                self.repeats += 1
            else:
                self.events[event["event_id"]] = event
                new.append(event)
        self.reports += [event for event in new if event["type"] == "report"]
        return new

    def wait_for(self, kind, count=1, timeout=120, **fields):
        """The events of a type that have these fields, once there are enough."""
        self.flush()
        deadline = time.monotonic() + timeout
        while len(found := self.matching(type=kind, **fields)) < count:
            assert time.monotonic() < deadline, f"got {len(found)} of {count} {kind} for {fields}"
            self.poll()
        return found

    def report(self, doc_id, **fields):
        return self.wait_for("report", doc_id=doc_id, **fields)[0]

    def matching(self, **fields):
        return [event for event in self.events.values() if fields.items() <= event.items()]

    def span(self, tp):
        """A partition's first and next offsets. A new one has no leader for a moment."""

        def ask():
            with suppress(confluent_kafka.KafkaException):
                return self._asker.get_watermark_offsets(tp, 30)

        return wait_until(ask, "a partition's leader")

    def catch_up(self):
        """Read the output topics to their present ends."""
        for tp in self._partitions:
            low, end = self.span(tp)
            while low < end and self.consumer.position([tp])[0].offset < end:
                self.poll()

    def events_of(self, doc_id, **fields):
        """All of a document's events by `event_id`, once it has its report."""
        self.report(doc_id, **fields)
        self.catch_up()
        return {event["event_id"]: event for event in self.matching(doc_id=doc_id, **fields)}

    def fetch(self, topic, partition, offset):
        """The value of one record."""
        with closing(self._new_consumer()) as consumer:
            consumer.assign([confluent_kafka.TopicPartition(topic, partition, offset)])
            return consumer.poll(60).value()

    def journal(self):
        """The entries of the state topic that have not been deleted."""
        topic, entries = f"{self.topics.prefix}.state", {}
        with closing(self._new_consumer({"enable.partition.eof": True})) as consumer:
            unread = set(consumer.list_topics(topic, 30).topics[topic].partitions)
            start = confluent_kafka.OFFSET_BEGINNING
            consumer.assign([confluent_kafka.TopicPartition(topic, n, start) for n in unread])
            while unread:
                message = consumer.poll(60)
                if message.error():
                    unread.discard(message.partition())
                else:
                    entries[message.key()] = message.value()
        return [json.loads(value) for value in entries.values() if value]

    def wait_for_commit(self):
        """Return once the workers have committed all the input so far."""
        self.flush()
        topic = self.topics.sentences
        with closing(self._new_consumer({"group.id": f"{self.topics.prefix}.workers"})) as group:
            numbers = group.list_topics(topic, 30).topics[topic].partitions
            inputs = [confluent_kafka.TopicPartition(topic, number) for number in numbers]
            ends = [self.span(tp)[1] for tp in inputs]

            def committed():
                offsets = group.committed(inputs, 30)
                return all(max(0, tp.offset) >= end for tp, end in zip(offsets, ends, strict=True))

            wait_until(committed, "a commit")

    def _new_consumer(self, settings=None):
        return confluent_kafka.Consumer(
            self._common
            | {"group.id": uuid.uuid4().hex, "enable.auto.commit": False, "fetch.wait.max.ms": 50}
            | {"auto.offset.reset": "earliest"}
            | (settings or {})
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.consumer.close()
        self._asker.close()
        self.producer.purge()
