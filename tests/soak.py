"""Stream many documents through one worker, and check that its memory and its disk stay flat.

KAFKA_HOME=... python -m tests.soak --documents 20000
"""

import random
import statistics
import tempfile
import time
from pathlib import Path

import click

from tests.kafka import PROMPT_CLEANING, Kafka, Worker, kafka_libraries, wait_until
from tests.stream.service.outside import SENTENCES, Outside

PREFIX = "soak"
MARK = "Zqxjv"
OPEN_DOCUMENTS = 200
ALLOWED_GROWTH = 1.1


def stream(client, worker, count, sentences):
    """Keep some documents half sent, and yield (reports, memory, disk) as the others close."""
    rng, sampled = random.Random(0), 0
    texts = {}
    for number in range(count + OPEN_DOCUMENTS):
        if number < count:
            texts[number] = [f"{MARK} {number}. ", *rng.choices(SENTENCES, k=sentences - 1)]
            client.send_range(str(number), 0, sentences // 2, 64, texts[number])
        if text := texts.pop(number - OPEN_DOCUMENTS, None):
            client.send_range(str(number - OPEN_DOCUMENTS), sentences // 2, None, 64, text)
        while len(client.reports) < number - 2 * OPEN_DOCUMENTS:
            assert worker.running, worker.log
            client.poll()
        if len(client.reports) >= sampled + count // 100:
            sampled = len(client.reports)
            memory = worker.metric("process_resident_memory_bytes")
            files = sum(path.stat().st_size for path in worker.state.iterdir())
            yield sampled, memory, files + worker.metric('textseam_state_bytes{place="disk"}')
    client.wait_for("report", count, complete=True)


@click.command(help=__doc__)
@click.option("--documents", default=20_000, type=click.IntRange(min=2_000), show_default=True)
@click.option("--sentences", default=60, show_default=True, help="In each document.")
def main(documents, sentences):
    if kafka_libraries() is None:
        raise click.ClickException("KAFKA_HOME must name a download of Apache Kafka")
    with (
        tempfile.TemporaryDirectory(prefix="textseam-soak-") as folder,
        Kafka(Path(folder, "kafka"), PROMPT_CLEANING) as kafka,
        Worker(kafka.address, PREFIX, Path(folder, "worker"), "--text-retention", 5) as worker,
        Outside(kafka.address, PREFIX) as client,
    ):
        samples = list(stream(client, worker, documents, sentences))
        closed = time.monotonic()
        was_there = kafka.holds(MARK.encode(), f"{PREFIX}.state")
        wait_until(lambda: not kafka.holds(MARK.encode(), f"{PREFIX}.state"), "deletion", pause=1)
        gone = time.monotonic() - closed

    fifths = []
    for number in range(5):
        part = samples[len(samples) * number // 5 : len(samples) * (number + 1) // 5]
        memory, disk = (statistics.median(sample[n] for sample in part) / 1e6 for n in (1, 2))
        click.echo(f"Up to {part[-1][0]:6} reports: memory {memory:.0f} MB, disk {disk:.1f} MB")
        fifths.append((memory, disk))
    click.echo(
        f"The text was gone from the broker's state files {gone:.0f} s after the last report"
    )
    (memory, disk), (last_memory, last_disk) = fifths[1], fifths[-1]
    if last_memory > memory * ALLOWED_GROWTH or last_disk > disk * ALLOWED_GROWTH + 2:
        raise click.ClickException("the worker's state grew")
    if not was_there:
        raise click.ClickException("the text was never found, so its removal was not seen")


if __name__ == "__main__":
    main()
