"""What another client can send, through the broker and a real worker."""

import json
import random
import shutil
import subprocess

import confluent_kafka
import pytest

from tests.kafka import Worker
from textseam.stream.embedded import EmbeddedBroker
from textseam.stream.readers import split_text
from textseam.stream.samples import ESSAY

from .outside import SENTENCES, Outside, expected_events

TEXT = ESSAY.read_text("utf-8")


@pytest.mark.parametrize("size", [1, 7, 1000])
def test_events_are_those_of_the_in_process_runner(client, model, doc_id, size):
    client.send_range(doc_id, size=size, run="r")
    assert client.events_of(doc_id) == expected_events(model, doc_id, "r")


def test_division_points_arrive_while_the_document_is_open(client, model, doc_id):
    client.send_range(doc_id, stop=len(SENTENCES), run="r")
    first = client.wait_for("division", doc_id=doc_id)[0]
    assert first["event_id"] in expected_events(model, doc_id, "r")
    assert not client.matching(type="report", doc_id=doc_id)
    client.send(doc_id, seq=len(SENTENCES), sentences=[], last=True, run="r")
    assert client.report(doc_id)["complete"]


@pytest.mark.parametrize("codec", ["gzip", "snappy", "lz4", "zstd"])
def test_every_codec_is_read(worker, client, model, doc_id, codec):
    with Outside(worker.broker, worker.prefix, **{"compression.type": codec}) as compressing:
        compressing.send_range(doc_id, run="r")
        compressing.flush()
    assert client.events_of(doc_id) == expected_events(model, doc_id, "r")


@pytest.mark.skipif(not shutil.which("kcat"), reason="kcat is not installed")
def test_a_whole_text_from_kcat_gets_the_events_of_detect(worker, client, model, doc_id):
    command = ["kcat", "-P", "-b", worker.broker, "-t", client.topics.sentences, "-k", doc_id]
    subprocess.run(command, input=json.dumps({"text": TEXT}).encode(), check=True, timeout=60)
    run = client.report(doc_id)["run"]
    assert client.events_of(doc_id) == expected_events(model, doc_id, run, *split_text(TEXT))


def test_kinds_reach_the_model_and_metadata_the_report(client, model, doc_id):
    kinds = ["quotation" if 30 <= seq < 50 else "prose" for seq in range(len(SENTENCES))]
    metadata = {"course": "<b>é</b>", "marks": [1, 2.5, None]}
    client.send(doc_id, seq=0, sentences=SENTENCES, kinds=kinds, last=True, metadata=metadata)
    run = client.report(doc_id)["run"]
    *_, report = (expected := expected_events(model, doc_id, run, kinds=kinds)).values()
    report["metadata"] = metadata
    assert client.events_of(doc_id) == expected


def test_thousands_of_shuffled_and_repeated_records_change_nothing(client, model, doc_id):
    sentences = (SENTENCES * 60)[:3000]
    order = [*range(1, 3000), *range(1, 3000, 7)]
    random.Random(1).shuffle(order)
    for seq in [*order, 0]:
        client.send(doc_id, seq=seq, sentences=[sentences[seq]], last=seq == 2999, run="r")
    assert client.events_of(doc_id) == expected_events(model, doc_id, "r", sentences)


def test_an_id_can_be_sent_again_after_it_has_closed(client, model, doc_id):
    client.send_range(doc_id)
    client.send_range(doc_id)
    for report in client.wait_for("report", 2, doc_id=doc_id):
        run = report["run"]
        assert client.events_of(doc_id, run=run) == expected_events(model, doc_id, run)


def test_a_document_may_go_to_any_partition(client, model, doc_id):
    for partition in range(4):
        client.send_range(doc_id, run=f"r{partition}", options={"partition": partition})
    for run in ("r0", "r1", "r2", "r3"):
        assert client.events_of(doc_id, run=run) == expected_events(model, doc_id, run)


def test_empty_and_unpunctuated_documents_get_a_report(client, doc_id):
    client.send(doc_id, seq=0, sentences=[], last=True, run="none")
    client.send(doc_id, text="", run="empty")
    client.send(doc_id, text="x" * 900_000, run="solid")
    reports = client.wait_for("report", 3, doc_id=doc_id)
    assert all(report["complete"] for report in reports)
    assert client.report(doc_id, run="none")["verdict"] == "too_short"


BAD_VALUES = {
    "bad JSON": (b'{"seq": 1, "sentences": ["Secret', "not valid JSON"),
    "not UTF-8": (b'{"seq": 1, "sentences": ["\xff"]}', "not valid JSON"),
    "deep JSON": (b"[" * 100_000, "not valid JSON"),
    "not an object": (b"[1]", "JSON object"),
    "null value": (None, "null"),
    "lone surrogate": (b'{"seq": 1, "sentences": ["\\ud800"]}', "surrogate"),
    "missing seq": (b'{"sentences": []}', "seq must be an integer"),
    "seq of a wrong type": (b'{"seq": true, "sentences": []}', "seq must be an integer"),
    "negative seq": (b'{"seq": -1, "sentences": []}', "negative"),
    "huge seq": (b'{"seq": 9999999999, "sentences": []}', "500,000 sentences"),
    "null sentence": (b'{"seq": 1, "sentences": [null]}', "list of strings"),
    "last of a wrong type": (b'{"seq": 1, "sentences": [], "last": 1}', "true or false"),
    "unknown kind": (b'{"seq": 1, "sentences": ["a"], "kinds": ["Secret"]}', "kinds"),
    "text beside seq": (b'{"seq": 0, "text": "Secret"}', "stands alone"),
    "other text": (b'{"seq": 0, "sentences": ["Secret"], "run": "r"}', "other text"),
    "long sentence": (b'{"seq": 1, "sentences": ["%s"]}' % (b"x" * 50_001), "50,000 characters"),
    "oversized record": (b'{"text": "%s"}' % (b"x" * 1_020_000), "1,000,000 bytes"),
}


@pytest.mark.parametrize("name", BAD_VALUES)
def test_a_bad_value_is_a_dead_letter_and_its_document_carries_on(client, model, doc_id, name):
    value, cause = BAD_VALUES[name]
    client.send_range(doc_id, stop=16, run="r")
    client.producer.produce(client.topics.sentences, value, doc_id)
    client.send_range(doc_id, start=16, run="r")
    events = client.events_of(doc_id)
    (letter,) = client.matching(type="dead_letter", doc_id=doc_id)
    assert cause in letter["reason"]
    assert "Secret" not in json.dumps(letter)
    assert client.fetch(letter["topic"], letter["partition"], letter["offset"]) == value
    del events[letter["event_id"]]
    assert events == expected_events(model, doc_id, "r")


@pytest.mark.parametrize(
    ("key", "cause"),
    [
        (None, "the key is missing: it must be the document id"),
        (b"\xff", "the key is not UTF-8"),
        (b"k" * 5000, "the key is longer than 4,096 bytes"),
    ],
    ids=["missing", "binary", "long"],
)
def test_a_bad_key_is_a_dead_letter(client, key, cause):
    client.send(key, seq=0, sentences=["A."], last=True)
    assert client.wait_for("dead_letter", reason=cause)[0]["doc_id"] is None


def test_a_record_that_unpacks_past_the_limit_is_a_dead_letter(worker, client, doc_id):
    with Outside(worker.broker, worker.prefix, **{"compression.type": "zstd"}) as compressing:
        compressing.send(doc_id, text="word " * 1_000_000)
        compressing.flush()
    assert "larger than" in client.wait_for("dead_letter", doc_id=doc_id)[0]["reason"]


@pytest.mark.parametrize(("run", "seq"), [("r", 0), (None, 1)])
def test_a_record_after_the_close_is_a_dead_letter(client, doc_id, run, seq):
    client.send_range(doc_id, run=run)
    client.send(doc_id, seq=seq, sentences=[SENTENCES[seq]], run=run)
    (letter,) = client.wait_for("dead_letter", doc_id=doc_id)
    assert (letter["reason"], letter["run"]) == ("the record's run has already closed", run)


def test_an_aborted_transaction_is_not_read(kafka, worker, client, model, doc_id):
    """Correction 5."""
    settings = {"bootstrap.servers": worker.broker, "transactional.id": doc_id, "log_level": 0}
    producer = confluent_kafka.Producer(settings)
    producer.init_transactions(60)
    for sentences, end in (
        (["No."], producer.abort_transaction),
        (SENTENCES, producer.commit_transaction),
    ):
        producer.begin_transaction()
        value = json.dumps({"seq": 0, "sentences": sentences, "last": True, "run": "r"})
        producer.produce(client.topics.sentences, value, doc_id)
        producer.flush(60)
        end(60)
    assert client.events_of(doc_id) == expected_events(model, doc_id, "r")


def test_the_embedded_broker_serves_a_worker(model, prefix, tmp_path):
    with (
        EmbeddedBroker() as broker,
        Worker(broker.address, prefix, tmp_path),
        Outside(broker.address, prefix) as client,
    ):
        client.send_range("a", run="r")
        assert client.events_of("a") == expected_events(model, "a", "r")
