"""Kill workers and the broker while documents stream, and compare with `textseam detect`.

    KAFKA_HOME=... python -m tests.chaos PAN_FOLDER --runs 5

The seed fixes the records and the order of the faults. Where each fault lands is up to the clock.
"""

import json
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import click

from tests.kafka import PROMPT_CLEANING, Kafka, Worker, kafka_libraries, wait_until
from tests.stream.service.outside import Outside
from textseam.stream.readers import read_documents
from textseam.stream.samples import CLEAN, ESSAY

PREFIX = "chaos"
SESSION_SECONDS = 3
BAD_RECORD = b'{"seq": "one"}'


def shuffled_samples(folder, count):
    """Files made of the samples' paragraphs, for a machine without a corpus."""
    folder.mkdir(parents=True)
    paragraphs = (ESSAY.read_text("utf-8") + "\n\n" + CLEAN.read_text("utf-8")).split("\n\n")
    paths = [folder / f"{number}.txt" for number in range(count)]
    for number, path in enumerate(paths):
        path.write_text("\n\n".join(random.Random(number).choices(paragraphs, k=16)), "utf-8")
    return paths


def content(events):
    """What a streamed document and `detect` must agree on."""
    names = ("doc_id", "run", "event_id")
    bare = ({key: value for key, value in event.items() if key not in names} for event in events)
    return sorted(json.dumps(event, sort_keys=True) for event in bare)


class Corpus:
    def __init__(self, paths):
        self.documents = list(read_documents(paths))
        command = [sys.executable, "-m", "textseam.stream", "detect", "--json", *paths]
        self.events = defaultdict(list)
        for line in subprocess.run(command, check=True, capture_output=True).stdout.splitlines():
            event = json.loads(line)
            self.events[event["doc_id"]].append(event)

    def records(self, rng):
        """All documents interleaved, in records of mixed sizes, some repeated, late or bad."""
        timed = []
        for document in self.documents:
            count, run = len(document.sentences), rng.choice([None, "chaos"])
            start, stop = rng.uniform(0, 0.2), rng.uniform(0.3, 1)
            own, seq = [], 0
            while seq < count:
                end = seq + rng.choice([1, 1, 2, 5, 20])
                fields = {"seq": seq, "last": end >= count, "run": run}
                fields |= {"sentences": document.sentences[seq:end]}
                fields |= {"kinds": document.kinds[seq:end]}
                delay = rng.uniform(0, 0.1) if rng.random() < 0.05 else 0
                own.append((start + (stop - start) * seq / count + delay, json.dumps(fields)))
                seq = end
            *early, (closing, _) = own = sorted(own)
            own += [(rng.uniform(at, closing), v) for at, v in early if rng.random() < 0.05]
            own.append((rng.uniform(start, stop), BAD_RECORD))
            timed += [(at, document.doc_id, value) for at, value in own]
        return [(doc_id, value) for _, doc_id, value in sorted(timed, key=lambda item: item[0])]


class Cluster:
    """Two or three workers, the faults that befall them, and a client that keeps on sending."""

    def __init__(self, kafka, folder, rng, stack):
        self.kafka, self.folder, self.rng, self.stack = kafka, folder, rng, stack
        self.workers, self.quota = [], []
        self.started = self.unplanned_exits = 0
        self.client = None

    def join(self):
        self.started += 1
        options = ["--partitions", 6, "--session-timeout", SESSION_SECONDS, "--text-retention", 5]
        options += ["--memory-budget", self.rng.choice([20, 2048, 2048])]
        worker = Worker(
            self.kafka.address, PREFIX, self.folder / f"worker-{self.started}", *options
        )
        self.stack.callback(worker.kill)
        self.workers.append(worker.start(wait=False))

    def take_worker(self):
        return self.workers.pop(self.rng.randrange(len(self.workers)))

    def kill(self):
        """The replacement has a new state folder, so the disk is lost too."""
        self.take_worker().kill()
        self.join()

    def resize(self):
        if len(self.workers) == 2:
            self.join()
        else:
            self.take_worker().stop(timeout=10)

    def back_to_back(self):
        if len(self.workers) == 2:
            self.join()
        self.settle()
        leaving = [self.take_worker(), self.take_worker()]
        for worker in leaving:
            worker.process.send_signal(signal.SIGTERM)
            self.send(self.rng.uniform(0, 1.2), share=0.2)
        self.join()

    def freeze(self):
        """A worker stops for longer than its session, and wakes believing that it is a member."""
        process = self.rng.choice(self.workers).process
        process.send_signal(signal.SIGSTOP)
        self.send(SESSION_SECONDS + self.rng.uniform(1, 4), share=0.7)
        process.send_signal(signal.SIGCONT)

    def kill_broker(self):
        self.kafka.kill()
        self.send(0.2, share=0.5)
        self.kafka.start()

    def send(self, seconds, share):
        """Spread a share of what is left of this fault's records over some time."""
        steps = 1 + int(seconds / 0.05)
        count = round(len(self.quota) * share)
        records, self.quota = self.quota[:count], self.quota[count:]
        for step in range(steps):
            for doc_id, value in records[count * step // steps : count * (step + 1) // steps]:
                self.client.send(doc_id, value)
            time.sleep(seconds / steps)
            self.client.poll(0)

    def supervise(self):
        for worker in [worker for worker in self.workers if not worker.running]:
            self.unplanned_exits += 1
            print(f"A worker exited by itself: {worker.log.splitlines()[-1:]}", file=sys.stderr)
            self.workers.remove(worker)
            self.join()

    def settle(self):
        def ready():
            self.supervise()
            return all(worker.get("/readyz")[0] == 200 for worker in self.workers)

        wait_until(ready, "the workers to be ready", 240, pause=0.25)


@dataclass
class Outcome:
    events: int
    repeats: int
    unplanned_exits: int
    problems: list[str]


def run(corpus, folder, seed, kills=20, rebalances=10, broker_kills=2):
    rng = random.Random(seed)
    records = corpus.records(rng)
    kinds = [Cluster.freeze, Cluster.back_to_back, Cluster.resize]
    faults = [Cluster.kill] * kills + [Cluster.kill_broker] * broker_kills
    faults += [kinds[number % len(kinds)] for number in range(rebalances)]
    rng.shuffle(faults)
    with ExitStack() as stack:
        kafka = stack.enter_context(Kafka(folder / "kafka", PROMPT_CLEANING))
        cluster = Cluster(kafka, folder, rng, stack)
        cluster.join()
        cluster.join()
        cluster.settle()
        cluster.client = client = stack.enter_context(Outside(kafka.address, PREFIX))
        for number, fault in enumerate(faults):
            start, stop = (len(records) * n // len(faults) for n in (number, number + 1))
            cluster.quota = records[start:stop]
            # Some faults come on the heels of the last, while its recovery is under way.
            if rng.random() < 0.7:
                cluster.settle()
            cluster.send(rng.uniform(0.1, 1.5), share=0.6)
            fault(cluster)
            cluster.send(0.3, share=1)
        cluster.settle()
        client.wait_for_commit()

        def finished():
            cluster.supervise()
            return not any("text" in entry for entry in client.journal())

        wait_until(finished, "all text to leave the journal", 240, pause=1)
        client.catch_up()
        problems = list(differences(corpus, client.events.values()))
        return Outcome(len(client.events), client.repeats, cluster.unplanned_exits, problems)


def differences(corpus, events):
    streamed, refused = defaultdict(list), defaultdict(list)
    for event in events:
        (refused if event["type"] == "dead_letter" else streamed)[event["doc_id"]].append(event)
    for doc_id, expected in corpus.events.items():
        if content(streamed[doc_id]) != content(expected):
            yield f"{doc_id}: {len(streamed[doc_id])} events differ from detect's {len(expected)}"
        if (reasons := [e["reason"] for e in refused[doc_id]]) != ["seq must be an integer"]:
            yield f"{doc_id}: its one bad record gave the dead letters {reasons}"


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--documents", default=200, show_default=True, help="The shortest are taken.")
@click.option("--runs", default=1, show_default=True)
@click.option("--seed", default=1, show_default=True, help="Of the first run.")
@click.option("--kills", default=20, show_default=True)
@click.option("--rebalances", default=10, show_default=True)
@click.option("--broker-kills", default=2, show_default=True)
def main(folder, documents, runs, seed, **faults):
    if kafka_libraries() is None:
        raise click.ClickException("KAFKA_HOME must name a download of Apache Kafka")
    corpus = Corpus(sorted(folder.rglob("*.txt"), key=lambda p: (p.stat().st_size, p))[:documents])
    for number in range(seed, seed + runs):
        scratch, started = Path(tempfile.mkdtemp(prefix="textseam-chaos-")), time.monotonic()
        click.echo(f"Seed {number}: logs are in {scratch} until it passes")
        outcome = run(corpus, scratch, number, **faults)
        click.echo(
            f"Seed {number}: {len(corpus.documents)} documents, {outcome.events} events, "
            f"{outcome.repeats} delivered again, {outcome.unplanned_exits} unplanned exits, "
            f"{len(outcome.problems)} problems, {time.monotonic() - started:.0f} s"
        )
        if outcome.problems:
            raise click.ClickException("\n".join(outcome.problems))
        shutil.rmtree(scratch)


if __name__ == "__main__":
    main()
