"""Measures every path beside its peer, in one run, and prints the table of docs/performance.md.

python -m tests.benchmarks.speed CORPORA [TOPIC]...

CORPORA holds essays-dev and pan-pc-11-dev. The worker's rows need KAFKA_HOME.
"""

import importlib
import multiprocessing
import os
from pathlib import Path

import click

TOPICS = ("htm", "detector", "pairs", "files", "clients", "worker")


def number(value):
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def show(topic, corpora):
    for row in importlib.import_module(f"tests.benchmarks.speed_{topic}").measure(corpora):
        peer = ["", ""]
        if row.peer is not None:
            peer = [f"{number(row.peer)} ({row.peer_name})", f"{number(row.ours / row.peer)}×"]
        ours = f"{number(row.ours)} {row.unit}"
        print("|", " | ".join([row.path, ours, *peer, row.target]), "|", flush=True)


@click.command(help=__doc__)
@click.argument("corpora", type=click.Path(exists=True, path_type=Path))
@click.argument("topics", nargs=-1, type=click.Choice(TOPICS))
def main(corpora, topics):
    os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"
    print("| Path | Ours | Peer | Ratio | Target |\n|---|---|---|---|---|", flush=True)
    for topic in topics or TOPICS:
        process = multiprocessing.get_context("spawn").Process(target=show, args=(topic, corpora))
        process.start()
        process.join()
        if process.exitcode:
            raise click.ClickException(f"the {topic} benchmark failed")


if __name__ == "__main__":
    main()
