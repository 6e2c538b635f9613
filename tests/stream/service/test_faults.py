"""One fault at a time, on Apache Kafka. `test_chaos` mixes them."""

import signal
import time

import pytest
from confluent_kafka.admin import AdminClient, NewTopic

from tests.kafka import Kafka, wait_until

from . import altered
from .outside import SENTENCES, Outside, expected_events

pytestmark = pytest.mark.usefixtures("needs_kafka")

QUICK = ("--partitions", 2, "--session-timeout", 3)
MOST = len(SENTENCES) - 8


def test_documents_and_closed_runs_outlive_a_killed_worker(start_worker, broker, prefix, model):
    first = start_worker(*QUICK)
    book = SENTENCES * 40
    with Outside(broker, prefix) as client:
        client.send_range("closed", run="r")
        client.send_range("book", stop=len(book) - 8, size=64, sentences=book, run="r")
        client.send_range("gap", start=8)
        client.report("closed")
        client.wait_for_commit()
        client.send_range("uncommitted")
        client.flush()
        first.kill()

        start_worker(*QUICK)
        client.send_range("book", start=len(book) - 8, sentences=book, run="r")
        client.send_range("gap", stop=8)
        assert client.events_of("book") == expected_events(model, "book", "r", book)
        for name in ("gap", "uncommitted"):
            run = client.report(name)["run"]
            assert client.events_of(name) == expected_events(model, name, run)
        client.send_range("closed", stop=8, run="r")
        assert "already closed" in client.wait_for("dead_letter", doc_id="closed")[0]["reason"]


def test_after_sigterm_another_model_rescores_open_documents(start_worker, broker, prefix, model):
    first = start_worker(*QUICK)
    with Outside(broker, prefix) as client:
        client.send_range("a", stop=MOST, run="r")
        client.wait_for("division", model=model.name)
        first.process.send_signal(signal.SIGTERM)
        assert first.process.wait(10) == 0

        second = start_worker(*QUICK, command=altered.COMMAND)
        client.send_range("a", start=MOST, run="r")
        expected = expected_events(altered.Altered(model), "a", "r")
        assert client.events_of("a", model=altered.Altered.name) == expected
        assert client.repeats == 0

        # This model raises on one sentence, which must neither stop the worker nor be logged.
        client.send_range("b", sentences=[*SENTENCES, altered.POISON])
        client.send_range("c")
        assert "ValueError" in client.wait_for("dead_letter", doc_id="b")[0]["reason"]
        assert (client.report("b")["verdict"], client.report("c")["complete"]) == (
            "incomplete",
            True,
        )
        assert "ValueError" in second.log
        assert altered.POISON.strip() not in second.log


def test_an_error_in_one_document_changes_no_event_of_the_others(
    start_worker, broker, prefix, model
):
    start_worker("--partitions", 1, command=altered.COMMAND)
    poisoned = [*SENTENCES[:20], altered.LIVE_POISON, *SENTENCES[21:]]
    texts = {"before": SENTENCES, "bad": poisoned, "after": SENTENCES}
    with Outside(broker, prefix, **{"linger.ms": 500}) as client:
        for start, stop in ((0, 16), (16, 32), (32, None)):
            for name, sentences in texts.items():
                client.send_range(name, start, stop, sentences=sentences, run="r")
            client.wait_for_commit()
        for name in ("before", "after"):
            assert client.events_of(name) == expected_events(altered.Altered(model), name, "r")
        assert client.report("bad")["verdict"] == "incomplete"
        assert [event["doc_id"] for event in client.matching(type="dead_letter")] == ["bad"]
        assert client.repeats == 0


def test_workers_share_the_load_and_a_frozen_one_does_no_harm(start_worker, broker, prefix, model):
    """With three partitions for two workers, this also needs correction 4."""
    options = ("--partitions", 3, "--session-timeout", 3)
    workers = [start_worker(*options, wait=False) for _ in range(2)]

    def shared():
        return sorted(worker.metric("textseam_partitions") for worker in workers) == [1, 2]

    wait_until(shared, "the partitions to be shared")
    with Outside(broker, prefix) as client:

        def send(start, stop):
            for number in range(3):
                client.send_range(f"d{number}", start, stop, run="r", options={"partition": number})

        send(0, 24)
        client.wait_for_commit()
        send(24, 40)
        client.flush()
        workers[0].process.send_signal(signal.SIGSTOP)
        send(40, MOST)
        client.wait_for_commit()
        workers[0].process.send_signal(signal.SIGCONT)
        wait_until(shared, "the frozen worker to come back")
        send(MOST, None)
        for name in ("d0", "d1", "d2"):
            assert client.events_of(name) == expected_events(model, name, "r")
        wait_until(lambda: all("text" not in entry for entry in client.journal()), "deletion")
        assert all(worker.running for worker in workers)


def test_idle_documents_time_out_but_not_during_an_outage(start_worker, prefix, model, tmp_path):
    with Kafka(tmp_path / "kafka") as kafka:
        worker = start_worker(*QUICK, "--idle-timeout", 8, address=kafka.address)
        with Outside(kafka.address, prefix) as client:
            client.send_range("patient", stop=MOST, run="r")
            client.send_range("idle", stop=24)
            client.send_range("gap", stop=8)
            client.send_range("gap", start=16)
            client.send_range("headless", start=8)
            client.wait_for_commit()
            kafka.kill()
            wait_until(lambda: worker.get("/readyz")[0] == 503, "the worker to miss the broker")
            assert worker.get("/healthz")[0] == 200
            kafka.start()
            client.send_range("patient", start=MOST, run="r")
            assert client.events_of("patient") == expected_events(model, "patient", "r")
            for name, sentences in {"idle": 24, "gap": 8, "headless": 0}.items():
                report = client.report(name)
                assert (report["complete"], report["sentences"]) == (False, sentences)
                assert report["verdict"] in ("incomplete", "anomalous")

        kafka.kill()
        started = time.monotonic()
        assert worker.stop() == 0
        assert time.monotonic() - started < 10


def test_a_refused_send_stops_the_worker_and_loses_nothing(start_worker, broker, prefix, model):
    admin = AdminClient({"bootstrap.servers": broker})
    reports = NewTopic(f"{prefix}.reports", 1, config={"max.message.bytes": "100"})
    admin.create_topics([reports])[reports.topic].result(60)
    first = start_worker(*QUICK)
    with Outside(broker, prefix) as client:
        client.send_range("a", run="r")
        client.flush()
        assert first.process.wait(120) == 1
    assert f"refused a record for {reports.topic}" in first.log.splitlines()[-1]

    admin.delete_topics([reports.topic])[reports.topic].result(60)
    start_worker(*QUICK)
    with Outside(broker, prefix) as client:
        assert client.events_of("a") == expected_events(model, "a", "r")


def test_evicted_documents_are_rebuilt_on_demand(start_worker, broker, prefix, model):
    worker = start_worker(*QUICK, "--memory-budget", 1)
    operator = model.open()
    operator.feed(SENTENCES[:MOST])
    names = [f"d{number}" for number in range(3 + 2_000_000 // operator.nbytes)]
    with Outside(broker, prefix) as client:
        for name in names:
            client.send_range(name, stop=MOST, run="r")
        client.wait_for_commit()
        wait_until(lambda: worker.metric("textseam_evictions_total"), "an eviction")
        for name in names:
            client.send_range(name, start=MOST, run="r")
        for name in names:
            assert client.events_of(name) == expected_events(model, name, "r")
        assert client.repeats == 0
    assert worker.metric("textseam_rebuilds_total") > 0
