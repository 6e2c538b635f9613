"""The order in which a worker that is behind gives documents their turns."""

import asyncio
from types import SimpleNamespace

import numpy as np
import pytest

from textseam.operators.model import Step
from textseam.schemas.records import Sentences
from textseam.stream.service.ledger import Ledger
from textseam.stream.service.metrics import Metrics
from textseam.stream.service.scoring import ROUND_SENTENCES, Scoring

CALM = [f"calm-{number}" for number in range(2 * ROUND_SENTENCES)]


class Desk:
    """A scoring loop, and a model that notes each call. Every sentence is its document's id."""

    name, signal_count = "noting", 1

    def __init__(self):
        self.calls, self.during_call = [], lambda: None
        self.scoring = Scoring(self, 10**9, None, Metrics(), lambda *_: None)
        self._ledger, self._sent, self._offset = Ledger(0, None), {}, 0

    def open(self):
        return SimpleNamespace(nbytes=0)

    def feed_each(self, operators, texts):
        self.calls.append([sentences[0] for sentences, _ in texts])
        asyncio.get_running_loop().call_soon(self.during_call)
        return [Step([], np.zeros((len(s), 1), np.float32), 3 * (s[0] in CALM)) for s, _ in texts]

    def send(self, names, count=1):
        for name in names:
            seq = self._sent.get(name, 0)
            self._sent[name], self._offset = seq + count, self._offset + 1
            record = Sentences(seq=seq, sentences=[name] * count)
            self.scoring.wake(self._ledger.accept(name, record, self._offset, 0))

    async def wait_until(self, condition):
        async with asyncio.timeout(20):
            while not condition():
                await asyncio.sleep(0.01)


@pytest.fixture
async def desk():
    desk = Desk()
    running = asyncio.create_task(desk.scoring.run())
    desk.send([*CALM, "tense"])
    await desk.wait_until(lambda: not desk.scoring.pending)
    desk.calls.clear()
    yield desk
    running.cancel()


async def test_documents_that_may_settle_a_point_go_first(desk):
    desk.send([*CALM, "tense"])
    desk.send(CALM[-1:], count=3)
    await desk.wait_until(lambda: not desk.scoring.pending)
    assert {"tense", CALM[-1]} <= set(desk.calls[0])
    assert CALM[-2] not in desk.calls[0]
    assert sorted(name for call in desk.calls for name in call) == sorted([*CALM, "tense"])


async def test_endless_urgent_work_starves_no_document(desk):
    desk.during_call = lambda: desk.send(["tense"], count=ROUND_SENTENCES)
    desk.send(["tense", *CALM[:50]])
    await desk.wait_until(lambda: set(CALM[:50]) <= {name for call in desk.calls for name in call})
    desk.during_call = lambda: None
    assert sum("tense" in call for call in desk.calls) > 1
