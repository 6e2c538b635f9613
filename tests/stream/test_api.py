from dataclasses import asdict

import pytest

from tests.stream.corpus import events, findings, invoke
from textseam.schemas import limits
from textseam.stream.api import Detector, TextseamError, detect, split_text
from textseam.stream.samples import ESSAY

TEXT = ESSAY.read_text("utf-8")


@pytest.fixture(scope="module")
def expected():
    return findings(events(invoke("detect", ESSAY, "--json").stdout))


def test_detect_gives_the_commands_report(expected):
    assert findings([asdict(detect(TEXT))]) == expected[-1:]


def test_sentences_fed_one_at_a_time_give_the_commands_events(expected):
    detector = Detector("bees")
    live = [point for pair in zip(*split_text(TEXT), strict=True) for point in detector.feed(*pair)]
    report = detector.close()
    assert findings(map(asdict, [*detector.divisions, report])) == expected
    assert live and live == detector.divisions[: len(live)]


@pytest.mark.parametrize(
    ("sentences", "kinds", "cause"),
    [
        ("x" * (limits.MAX_SENTENCE_CHARACTERS + 1), None, "sentence is longer"),
        (["x" * 50_000] * 200, None, "document is longer"),
        (["x"] * limits.MAX_DOCUMENT_SENTENCES, None, "more than 500,000"),
        ([b"bytes"], None, "strings"),
        ("A lone \ud800.", None, "surrogate"),
        (["One. ", "Two. "], ["prose"], "one entry for each"),
        ("One. ", "poetry", "prose, quotation or other"),
    ],
    ids=range(7),
)
def test_a_refused_call_changes_nothing(expected, sentences, kinds, cause):
    good, good_kinds = split_text(TEXT)
    detector = Detector()
    detector.feed(good[:10], good_kinds[:10])
    with pytest.raises(TextseamError, match=cause):
        detector.feed(sentences, kinds)
    detector.feed(iter(good[10:]), iter(good_kinds[10:]))
    assert findings([asdict(detector.close())]) == expected[-1:]


def test_a_closed_document_takes_no_more():
    detector = Detector(metadata={"class": "7b"})
    report = detector.close()
    assert (report.verdict, report.metadata) == ("too_short", {"class": "7b"})
    for call in (detector.close, lambda: detector.feed("More.")):
        with pytest.raises(TextseamError, match="closed"):
            call()


@pytest.mark.parametrize("rate", [0, -1, 5, float("nan")])
def test_a_rate_that_is_no_share_is_refused(rate):
    with pytest.raises(TextseamError, match="false_alarm_rate"):
        detect(TEXT, false_alarm_rate=rate)
