import json
import socket
import subprocess
import sys

import pytest
from confluent_kafka.admin import AdminClient, NewTopic

from tests.kafka import free_port, wait_until

from .outside import SENTENCES, Outside

SECRET = "Zqxjv is a word that only this document has. "


def test_metrics_count_the_work_and_logs_are_json_without_text(worker, client, doc_id):
    names = ["records_total", "sentences_total", "reports_total", "dead_letters_total"]
    before = [worker.metric(f"textseam_{name}") for name in names]
    client.send(doc_id, seq=0, sentences=[SECRET, *SENTENCES], last=True)
    client.send(doc_id, SECRET.encode())
    client.report(doc_id)
    after = [worker.metric(f"textseam_{name}") for name in names]
    assert [b - a for a, b in zip(before, after, strict=True)] == [2, len(SENTENCES) + 1, 1, 1]
    assert worker.metric("textseam_report_latency_seconds_count") >= 1
    assert worker.metric("textseam_lag_records") == 0
    assert (worker.get("/healthz")[0], worker.get("/readyz")[0]) == (200, 200)
    for line in worker.log.splitlines():
        assert {"time", "level", "message"} <= json.loads(line).keys()
    assert "Zqxjv" not in worker.log + worker.get("/metrics")[1]


def test_closed_text_leaves_the_brokers_files_on_an_idle_partition(kafka, start_worker, prefix):
    worker = start_worker("--partitions", 1, "--text-retention", 1)
    empty = worker.metric("textseam_state_bytes")
    with Outside(kafka.address, prefix) as client:
        client.send("a", seq=0, sentences=[SECRET] * 500)
        client.wait_for_commit()
        assert kafka.holds(b"Zqxjv", f"{prefix}.state")
        assert worker.metric("textseam_open_documents") == 1
        client.send("a", seq=500, sentences=[], last=True)
        client.report("a")
    wait_until(lambda: not kafka.holds(b"Zqxjv", f"{prefix}.state"), "the text to go", pause=0.5)
    assert not kafka.holds(b"Zqxjv", f"{prefix}.closed")
    assert worker.metric("textseam_state_bytes") == empty
    assert worker.metric("textseam_open_documents") == 0
    assert not list(worker.state.iterdir())


def refusal(broker, prefix, *options):
    command = [sys.executable, "-m", "textseam.stream", "worker", "--http", "127.0.0.1:0"]
    command += ["--broker", broker, "--prefix", prefix, *options]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert done.returncode == 1
    (line,) = done.stderr.splitlines()
    return line


def test_an_unreachable_broker_is_named_in_one_line(prefix):
    address = f"127.0.0.1:{free_port()}"
    assert address in refusal(address, prefix)


def test_a_taken_port_is_named_in_one_line(broker, prefix):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        address = f"127.0.0.1:{taken.getsockname()[1]}"
        assert f"cannot listen on {address}" in refusal(broker, prefix, "--http", address)


def test_a_worker_that_the_group_refuses_says_so_and_exits(kafka, start_worker):
    """Correction 8. Brokers allow a session of half an hour at most."""
    worker = start_worker("--partitions", 1, "--session-timeout", 3600, wait=False)
    assert worker.process.wait(60) == 1
    assert "InvalidSessionTimeout" in worker.log.splitlines()[-1]


def create(broker, *topics):
    admin = AdminClient({"bootstrap.servers": broker})
    for created in admin.create_topics(list(topics)).values():
        created.result(60)
    return admin


@pytest.mark.parametrize(
    ("partitions", "policy", "cause"),
    [(3, "compact", "the same number"), (2, "delete", "cleanup.policy=compact")],
)
def test_a_state_topic_that_would_lose_data_is_refused(kafka, prefix, partitions, policy, cause):
    create(
        kafka.address, NewTopic(f"{prefix}.state", partitions, config={"cleanup.policy": policy})
    )
    assert cause in refusal(kafka.address, prefix, "--partitions", "2")


def test_internal_topics_follow_the_inputs_partitions(kafka, start_worker, prefix):
    """`BROKER_URL` is set for correction 6."""
    admin = create(
        kafka.address, NewTopic(f"{prefix}.sentences", 3), NewTopic(f"{prefix}.closed", 1)
    )
    start_worker(env={"BROKER_URL": f"kafka://127.0.0.1:{free_port()}"})
    topics = admin.list_topics(timeout=30).topics
    assert [len(topics[f"{prefix}.{name}"].partitions) for name in ("closed", "state")] == [3, 3]
