"""The broker inside librdkafka, for the demo and for tests on a machine without Kafka."""

import logging
from collections.abc import Iterable
from typing import Self

import confluent_kafka


class EmbeddedBroker:
    """A broker on loopback that lives in this process and keeps nothing on disk.

    It serves one worker at most, makes each topic with four partitions when it is first asked
    about, and drops a partition's oldest records beyond 5 MB, so it is no place for a corpus.
    """

    def __init__(self, topics: Iterable[str] = ()) -> None:
        quiet = logging.Logger("librdkafka", logging.CRITICAL)
        self._owner = confluent_kafka.Producer({"test.mock.num.brokers": 1, "logger": quiet})
        (broker,) = self._owner.list_topics(timeout=30).brokers.values()
        self.address = f"{broker.host}:{broker.port}"
        self.create(topics)

    def create(self, topics: Iterable[str]) -> None:
        for topic in topics:
            self._owner.list_topics(topic, timeout=30)

    def close(self) -> None:
        self._owner.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
