import os
import uuid
from contextlib import ExitStack

import pytest

from tests.kafka import PROMPT_CLEANING, Kafka, Worker, kafka_libraries


def new_prefix():
    return f"test-{uuid.uuid4().hex[:8]}"


@pytest.fixture(scope="session")
def needs_kafka():
    """Skip without Apache Kafka's libraries. In CI that is a failure."""
    if kafka_libraries() is None:
        reason = "KAFKA_HOME does not name a download of Apache Kafka"
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)


@pytest.fixture(scope="session")
def kafka(needs_kafka, tmp_path_factory):
    """An Apache Kafka node that all tests share. It applies retention within a second."""
    with Kafka(tmp_path_factory.mktemp("kafka"), PROMPT_CLEANING) as node:
        yield node


@pytest.fixture(scope="session")
def broker(request):
    """The address of Apache Kafka if there is one, and otherwise of the embedded broker."""
    if kafka_libraries() is not None or os.environ.get("CI") == "true":
        yield request.getfixturevalue("kafka").address
    else:
        from textseam.stream.embedded import EmbeddedBroker

        with EmbeddedBroker() as embedded:
            yield embedded.address


@pytest.fixture
def prefix():
    """A topic prefix that no other test uses."""
    return new_prefix()


@pytest.fixture(scope="session")
def worker(broker, tmp_path_factory):
    """A ready worker with default settings, shared by all tests: use document ids of your own."""
    with Worker(broker, new_prefix(), tmp_path_factory.mktemp("worker")) as running:
        yield running


@pytest.fixture
def start_worker(broker, prefix, tmp_path):
    """Starts workers on this test's `prefix`, given options, and kills them afterwards."""
    with ExitStack() as stack:

        def start(*options, wait=True, address=broker, **settings):
            folder = tmp_path / f"worker-{uuid.uuid4().hex[:6]}"
            started = Worker(address, prefix, folder, *options, **settings)
            stack.callback(started.kill)
            return started.start(wait)

        yield start
