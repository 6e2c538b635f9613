"""A worker on Apache Kafka: its throughput, its latency and its memory."""

import itertools
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import confluent_kafka
import numpy as np
import psutil
from confluent_kafka.admin import AdminClient, NewTopic

from tests.kafka import Kafka, Worker, kafka_libraries, wait_until
from tests.stream.service.outside import Outside
from textseam.operators.model import load_model
from textseam.schemas.records import encode_record, pack
from textseam.stream.readers import read_documents
from textseam.stream.runner import Run

from .row import Row

PREFIX = "speed"
INTERLEAVED = 200
OPEN_ESSAYS = 2_000
LATENCY_RUNS = 3


def measure(corpora: Path) -> Iterator[Row]:
    if kafka_libraries() is None:
        print("The worker is not measured: KAFKA_HOME is not set", file=sys.stderr)
        return
    essays = list(read_documents(sorted((corpora / "essays-dev").rglob("*.txt"))[-400:]))
    paths = sorted((corpora / "pan-pc-11-dev").rglob("*.txt"), key=lambda p: p.stat().st_size)
    books, longest = list(read_documents(paths[-60:-50])), list(read_documents(paths[-4:]))
    model = load_model("default")
    with (
        tempfile.TemporaryDirectory() as folder,
        Kafka(Path(folder, "kafka")) as kafka,
        Worker(kafka.address, PREFIX, Path(folder, "worker")) as worker,
        Outside(kafka.address, PREFIX) as client,
    ):
        in_process(model, essays[:20])
        through(worker, client, records(essays[:50], "warm", 1))
        unit = "sentences a CPU second"
        for name, documents in (("essays", essays), ("books", books)):
            ours, _ = through(worker, client, records(documents, name, 64))
            peer = in_process(model, documents)
            path = f"Worker, 64 sentences a record, {name}"
            yield Row(path, unit, ours, "the in-process runner", peer, "0.6×")

        single = records(essays, "single", 1)
        ours, top_load = through(worker, client, single)
        peer = forwarded(kafka, client, single[:16_000], folder)
        path = "Worker, one sentence a record, 200 essays interleaved"
        yield Row(path, unit, ours, "a Faust agent that only forwards", peer, "0.25×")

        settling = settling_records(model, essays)
        for name, closing in (("", []), (", while a book closes", longest)):
            delays = []
            for run in range(LATENCY_RUNS):
                load = essays, f"{len(closing)}-{run}", top_load / 2
                delays += latencies(worker, client, *load, settling, closing)
            path = f"Record to division point at {top_load / 2:,.0f} records a second{name}"
            median, tail = np.percentile(delays, [50, 99]) * 1000
            yield Row(path, f"ms, median of {len(delays):,}", median)
            yield Row(path, "ms, 99th percentile", tail, target="100")

        memory = open_essays(worker, client, essays) / 1e6
        yield Row("Worker with 2,000 open essays", "MB resident", memory, target="2,500")


def records(documents, run, per_record, last=True):
    """(id, seq, value, whether it closes), taking turns among up to 200 documents."""

    def of(document):
        for r in pack(
            document.sentences, document.kinds, last=last, run=run, per_record=per_record
        ):
            yield document.doc_id, r.seq, encode_record(r), r.last

    lanes = [itertools.chain(*map(of, documents[n::INTERLEAVED])) for n in range(INTERLEAVED)]
    return [record for turn in itertools.zip_longest(*lanes) for record in turn if record]


def cpu_seconds(process):
    return sum(psutil.Process(process.pid).cpu_times()[:2])


def in_process(model, documents):
    started = time.process_time()
    for document in documents:
        run = Run(model, document.doc_id, "peer")
        for seq in range(0, len(document.sentences), 64):
            run.feed(document.sentences[seq : seq + 64], document.kinds[seq : seq + 64])
        run.close()
    return sum(len(document.sentences) for document in documents) / (time.process_time() - started)


def through(worker, client, batch):
    """Sentences for each second of the worker's CPU, and for each second on the clock."""
    wanted = len(client.reports) + sum(last for *_, last in batch)
    scored = worker.metric("textseam_sentences_total")
    started, cpu = time.monotonic(), cpu_seconds(worker.process)
    for doc_id, _, value, _ in batch:
        client.send(doc_id, value)
    while len(client.reports) < wanted:
        assert worker.running, worker.log
        time.sleep(0.05)
        client.poll(0)
    elapsed = time.monotonic() - started
    client.wait_for_commit()
    cpu = cpu_seconds(worker.process) - cpu
    sentences = worker.metric("textseam_sentences_total") - scored
    return sentences / cpu, sentences / elapsed


def forwarded(kafka, client, batch, folder):
    admin = AdminClient({"bootstrap.servers": kafka.address})
    for created in admin.create_topics([NewTopic("source", 8), NewTopic("target", 8)]).values():
        created.result(60)
    targets = [confluent_kafka.TopicPartition("target", number) for number in range(8)]

    def forward(records, total):
        for doc_id, _, value, _ in records:
            client.producer.produce("source", value, doc_id)
        wait_until(lambda: sum(client.span(tp)[1] for tp in targets) >= total, "the forwarder")

    script = Path(__file__).with_name("forwarder.py")
    command = [sys.executable, script, kafka.address, "source", "target"]
    with subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL) as process:
        try:
            forward(batch[:1000], 1000)
            cpu = cpu_seconds(process)
            forward(batch[1000:], len(batch))
            return (len(batch) - 1000) / (cpu_seconds(process) - cpu)
        finally:
            process.kill()


def settling_records(model, essays):
    """For each division point, the `seq` of the record that settles it."""
    settling = {}
    for essay in essays:
        run = Run(model, essay.doc_id, "peer")
        for seq, (sentence, kind) in enumerate(zip(essay.sentences, essay.kinds, strict=True)):
            settling |= {(essay.doc_id, point.seq): seq for point in run.feed([sentence], [kind])}
    return settling


def latencies(worker, client, essays, run, rate, settling, books):
    """Seconds from sending a record to receiving its division point, as a client sees them.

    With books, which are scored beforehand, they are those of the records sent while one closes.
    """
    batch = records(essays, run, 1)
    wanted = len(client.reports) + len(essays) + len(books)
    for doc_id, _, value, _ in records(books, run, 64, last=False):
        client.send(doc_id, value)
    client.wait_for_commit()
    wait_until(lambda: not worker.metric("textseam_backlog_sentences"), "the books")
    waiting, asked, closings = list(books), {}, [] if books else [(0, float("inf"))]
    sent, delays, count = {}, [], 0
    started = time.monotonic()
    while len(client.reports) < wanted:
        assert worker.running, worker.log
        now = time.monotonic()
        due = min(len(batch), int((now - started) * rate))
        for doc_id, seq, value, _ in batch[count:due]:
            client.send(doc_id, value)
            sent[doc_id, seq] = now
        count = due
        if waiting and count / len(batch) > 1 - len(waiting) / (len(books) + 1):
            book = waiting.pop()
            client.send(book.doc_id, seq=len(book.sentences), sentences=[], last=True, run=run)
            asked[book.doc_id] = now
        for event in client.poll(0.002):
            if event["type"] == "report" and event["doc_id"] in asked:
                closings.append((asked[event["doc_id"]], time.monotonic()))
            elif (seq := settling.get((event["doc_id"], event.get("seq")))) is not None:
                delays.append((sent[event["doc_id"], seq], time.monotonic()))
    return [end - start for start, end in delays if any(a <= start <= b for a, b in closings)]


def open_essays(worker, client, essays):
    for number in range(OPEN_ESSAYS // len(essays)):
        through(worker, client, records(essays, f"open-{number}", 64, last=False))
    wait_until(lambda: not worker.metric("textseam_backlog_sentences"), "the essays")
    assert worker.metric("textseam_open_documents") == OPEN_ESSAYS
    assert worker.metric("textseam_evictions_total") == 0
    return psutil.Process(worker.process.pid).memory_info().rss
