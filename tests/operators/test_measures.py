import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from textseam.operators.measures import coverage, matched_divisions, scores, tally

TEXT = "x" * 100
spans = st.lists(st.tuples(st.integers(0, 80), st.integers(1, 20)), max_size=5).map(
    lambda pairs: sorted({(start, start + length) for start, length in pairs})
)
corpora = st.lists(st.tuples(spans, spans), min_size=1, max_size=4)


def characters(corpus, side):
    """Each annotation as a set of characters, as Potthast et al. define them."""
    return [
        {(number, at) for at in range(*span)}
        for number, document in enumerate(corpus)
        for span in document[side]
    ]


@given(corpora.filter(lambda c: characters(c, 0) and characters(c, 1)))
def test_measures_follow_their_definitions_over_sets_of_characters(corpus):
    cases, detections = characters(corpus, 0), characters(corpus, 1)
    true, found = set().union(*cases), set().union(*detections)
    overlaps = [n for case in cases if (n := sum(bool(case & d) for d in detections))]

    result = scores(tally(TEXT, *document) for document in corpus)

    assert result.recall == pytest.approx(np.mean([len(c & found) / len(c) for c in cases]))
    assert result.precision == pytest.approx(np.mean([len(d & true) / len(d) for d in detections]))
    assert result.granularity == pytest.approx(np.mean(overlaps or [1]))
    assert result.micro_recall == pytest.approx(len(true & found) / len(true))
    assert result.micro_precision == pytest.approx(len(true & found) / len(found))
    assert result.character_accuracy == pytest.approx(1 - len(true ^ found) / 100 / len(corpus))
    assert result.cases_in_full == sum(case <= found for case in cases)


@given(corpora)
def test_a_sum_of_tallies_scores_as_its_documents_do(corpus):
    tallies = [tally(TEXT, *document, divisions=[5]) for document in corpus]
    assert scores([np.sum(tallies, axis=0)]) == pytest.approx(scores(tallies))


def test_verdicts_are_counted_by_document():
    span = [(0, 10)]
    documents = [([], []), ([], []), ([], span), (span, []), (span, [(50, 60)])]
    result = scores(tally(TEXT, *document) for document in documents)
    assert (result.t1_accuracy, result.false_alarm_rate) == (3 / 5, 1 / 3)


def test_nothing_to_find_and_nothing_found_is_perfect_for_pan_and_undefined_for_the_paper():
    result = scores([tally(TEXT, [], [])])
    assert (result.plagdet, result.micro_plagdet, result.character_accuracy) == (1, 1, 1)
    assert result.character_precision is result.character_recall is result.found_in_full is None


@pytest.mark.parametrize(("cases", "detections"), [([(0, 9)], []), ([], [(0, 9)])])
def test_only_cases_or_only_detections_score_nothing(cases, detections):
    result = scores([tally(TEXT, cases, detections)])
    assert (result.plagdet, result.precision, result.recall) == (0, 0, 0)


def test_a_case_is_found_in_full_without_the_white_space_at_its_ends():
    text = "Host. \n\nPasted. Host."
    assert tally(text, [(5, 16)], [(8, 15)]).cases_in_full == 1
    assert tally(text, [(5, 16)], [(8, 14)]).cases_in_full == 0
    assert coverage([(5, 15)], [(8, 15)]) == [0.7]


@pytest.mark.parametrize(
    ("points", "matched"),
    [([850], 1), ([849], 0), ([1000, 1001], 1), ([1000, 2150], 2), ([1500, 2151], 0)],
)
def test_a_division_point_takes_one_edge_within_150_characters(points, matched):
    assert matched_divisions([(1000, 2000)], points) == matched


def test_division_points_on_clean_text_lower_precision_and_give_a_rate():
    pasted = tally("x" * 5000, [(1000, 2000)], [], [1000])
    clean = tally("x" * 5000, [], [], [10, 20, 30])
    result = scores([pasted, clean])
    assert (result.division_precision, result.division_recall) == (1 / 4, 1 / 2)
    assert result.division_f1 == pytest.approx(1 / 3)
    assert (result.clean_divisions_per_10k_characters, result.clean_with_division) == (6, 1)
