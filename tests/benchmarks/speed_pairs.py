"""The speed of `find` and `repair` beside their peers."""

import time
from collections.abc import Iterator
from pathlib import Path

from tests.benchmarks.damaged_text import (
    ERRORS,
    read_texts,
    search_task,
    with_find,
    with_fuzzysearch,
    with_regex,
)
from tests.benchmarks.row import Row
from textseam.operators.pairs.benchmark import symspell
from textseam.operators.pairs.corruption import damage
from textseam.operators.pairs.dictionary import english
from textseam.operators.pairs.repair import Repair

PEER_STEP = 4
"""The peers search term by term, so they are timed on one term in this many, and scaled."""


def seconds(work, *arguments):
    began = time.process_time()
    work(*arguments)
    return time.process_time() - began


def measure(corpora: Path) -> Iterator[Row]:
    correct = symspell(english())
    with_find("warm up", ["warm"])
    Repair().text("wa#rm up")
    for name, folder in (("essays", "essays-dev"), ("books", "pan-pc-11-dev")):
        texts = read_texts(corpora / folder, 1_000_000, skip=200)
        text, truth = search_task(texts, 1_000_000, 100)
        terms = list(truth)
        # One error is the cheapest setting at which the peers are fuzzy at all.
        setting = (ERRORS["1"], "any", True)
        peers = {
            "fuzzysearch": seconds(with_fuzzysearch, text, terms[::PEER_STEP], *setting),
            "regex": seconds(with_regex, text, terms[::PEER_STEP], *setting),
        }
        peer = min(peers, key=peers.get)
        ours = seconds(with_find, text, terms)
        path = f"find, 100 terms in 1 MB, {name}"
        yield Row(
            path,
            "terms/s",
            100 / ours,
            f"{peer}, 1 error",
            100 / PEER_STEP / peers[peer],
            "2×, goal 10×",
        )

        # Every word is damaged, and the peer too looks each distinct one up only once.
        text = damage("\n\n".join(texts)[:60_000], "BDI", 3, 1, 1).text
        words = text.split()
        ours = seconds(Repair().text, text)
        peer = seconds(list, map(correct, set(words)))
        rates = (len(words) / ours, "symspellpy, distance 3", len(words) / peer)
        yield Row(f"repair, {name}", "damaged words/s", *rates, "2×, goal 5×")
