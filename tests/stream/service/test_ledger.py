import pytest
from hypothesis import given
from hypothesis import strategies as st

from textseam.schemas import limits
from textseam.schemas.records import RecordError, Sentences
from textseam.stream.service import ledger as ledger_module
from textseam.stream.service.ledger import Ledger


class Log:
    def __init__(self):
        self.ledger, self.offset = Ledger(0, load=None), 0

    def send(self, seq, sentences, doc_id="a", **fields):
        self.offset += 1
        record = Sentences(seq=seq, sentences=list(sentences), **fields)
        return self.ledger.accept(doc_id, record, self.offset, 0)


@given(st.data())
def test_any_order_grouping_and_repetition_gives_the_same_text(data):
    text = [f"{n}. " for n in range(12)]
    spans = data.draw(st.lists(st.tuples(st.integers(0, 11), st.integers(1, 5)), max_size=10))
    log = Log()
    for seq, size in data.draw(st.permutations(spans + [(seq, 1) for seq in range(12)])):
        log.send(seq, text[seq : seq + size])
    document = log.send(12, [], last=True)
    assert document.closed
    assert document.read(0, 12).sentences == text


def test_a_document_closes_only_when_its_gap_is_filled():
    log = Log()
    assert not log.send(2, "c", last=True).closed
    assert not log.send(0, "a").closed
    assert log.send(1, "b").closed


@pytest.mark.parametrize(
    ("seq", "sentences", "last", "cause"),
    [
        (0, "xb", False, "seq 0 was already sent with other text"),
        (2, "cx", False, "seq 3 was already sent with other text"),
        (1, "b", True, "goes on"),
        (4, "ef", False, "past the document's end"),
    ],
)
def test_a_refused_record_changes_nothing(seq, sentences, last, cause):
    log = Log()
    log.send(0, "a")
    document = log.send(3, "de", last=True)
    with pytest.raises(RecordError, match=cause):
        log.send(seq, sentences, last=last)
    assert document.ready == 1
    assert log.send(1, "bc").read(0, 5).sentences == list("abcde")


def test_runs_of_one_id_can_be_open_together():
    log = Log()
    first, second = log.send(0, "a", run="1"), log.send(0, "b", run="2")
    assert log.send(1, [], run="1", last=True) is first
    assert (first.closed, second.closed) == (True, False)


def test_the_buffer_for_early_sentences_is_bounded_and_the_gap_can_still_be_filled():
    log = Log()
    log.send(1, "x" * limits.MAX_WAITING_SENTENCES)
    with pytest.raises(RecordError, match="wait for seq 0"):
        log.send(limits.MAX_WAITING_SENTENCES + 1, "x")
    assert log.send(0, "x").ready == limits.MAX_WAITING_SENTENCES + 1


def test_a_document_cannot_grow_past_its_limit():
    log = Log()
    log.send(0, ["x" * 50_000] * 200)
    with pytest.raises(RecordError, match="10,000,000 characters"):
        log.send(200, "x")


def test_a_record_that_beats_the_timeout_into_the_log_cancels_it():
    log = Log()
    head = log.send(0, "a").head
    assert not list(log.ledger.idle(1, timeout=5))
    (idle,) = [document for _ in range(7) for document in log.ledger.idle(1, timeout=5)]
    stale = idle.head.latest_offset
    log.send(1, "b")
    assert log.ledger.expire(head.first_offset, stale, 10) is None
    assert log.ledger.expire(head.first_offset, head.latest_offset, 11).closed


def test_only_the_latest_closed_runs_are_remembered(monkeypatch):
    monkeypatch.setattr(ledger_module, "REMEMBERED_RUNS", 2)
    log = Log()
    for run in "123":
        log.send(0, "a", run=run, last=True)
    with pytest.raises(RecordError, match="already closed"):
        log.send(0, "a", run="2")
    assert not log.send(0, "a", run="1").closed
