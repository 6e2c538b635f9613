import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.ensemble import GradientBoostingClassifier, GradientBoostingRegressor

from textseam.operators.model import MAX_DELAY
from textseam.operators.paper.preparation import Preparer
from textseam.operators.paper.relational_frequency import RelationalFrequency
from textseam.operators.paper.sections import Scored, merge_sections, potential_sections
from textseam.operators.paper.trees import Trees
from textseam.operators.tokens import word_keys

mixed = st.lists(
    st.tuples(
        st.sampled_from(["Yes. ", "Oh, the ox! ", "Ships sail far. ", "12. ", "", "Rain. "]),
        st.sampled_from(["prose", "prose", "other", "quotation"]),
    ),
    max_size=25,
)


def test_stop_words_short_words_and_marks_are_removed():
    prepared = Preparer().feed(["The 2 ships, at last, saw an ox."])
    assert len(prepared.words) == 7
    assert np.array_equal(prepared.words[prepared.content], word_keys(["ships", "last", "saw"]))


def test_a_one_word_sentence_joins_the_next():
    prepared = Preparer().feed(["Ships sail. ", "The rain! ", "Storms gather. "])
    assert prepared.spans == [(0, 1, 0, 12), (1, 3, 12, 37)]


@given(mixed)
def test_merged_sentences_are_prose_at_both_ends_and_never_late(document):
    sentences, kinds = [s for s, _ in document], [k for _, k in document]
    whole, preparer, one_by_one = Preparer().feed(sentences, kinds), Preparer(), []
    for seq, (sentence, kind) in enumerate(document):
        for span in preparer.feed([sentence], [kind]).spans:
            assert seq - span.start_seq <= MAX_DELAY
            assert kinds[span.start_seq] == kinds[span.end_seq - 1] == "prose"
            assert span.start == len("".join(sentences[: span.start_seq]))
            one_by_one.append(span)
    assert one_by_one == whole.spans
    assert (np.diff(whole.bounds) > 0).all()


def test_a_word_found_nowhere_else_has_the_lowest_relational_frequency():
    frequency = RelationalFrequency(np.array([1, 1, 1, 2, 1, 3], np.uint64))
    mean, lowest, highest, against = frequency.describe(np.array([2]), np.array([5]))[0]
    assert (lowest, highest) == pytest.approx((math.log2(1 / 4), math.log2(3 / 4)))
    assert mean == pytest.approx((2 * highest + lowest) / 3)
    assert against == pytest.approx(mean + 4 / 6)


def test_points_within_fifty_sentences_are_paired():
    assert potential_sections([100, 150, 300, 310], 1000) == [(100, 150), (300, 310)]


def test_an_isolated_point_gets_nine_sections_on_each_side():
    expected = {(200 - 5 * j, 200) for j in range(1, 10)} | {
        (200, 200 + 5 * j) for j in range(1, 10)
    }
    assert set(potential_sections([200], 1000)) == expected


def test_sections_stay_inside_the_document():
    assert potential_sections([3], 10) == [(0, 3), (3, 8), (3, 10)]


@given(st.lists(st.tuples(st.integers(0, 60), st.integers(1, 12))))
def test_merging_covers_the_same_sentences_with_no_overlap(shapes):
    sections = [Scored(first, first + length, 0.8) for first, length in shapes]
    merged = merge_sections(sections)
    covered = [i for first, end, _ in merged for i in range(first, end)]
    assert covered == sorted({i for first, end, _ in sections for i in range(first, end)})


@pytest.mark.parametrize("kind", [GradientBoostingClassifier, GradientBoostingRegressor])
def test_exported_trees_predict_as_scikit_learn_does(kind):
    rows = np.random.default_rng(0).normal(size=(300, 4)).astype(np.float32)
    fitted = kind(n_estimators=20, max_depth=4, init="zero", min_samples_leaf=30)
    fitted.fit(rows, rows[:, 1] * rows[:, 3] > 0.2)
    expected = getattr(fitted, "decision_function", fitted.predict)(rows)
    assert Trees.export(fitted).predict(rows) == pytest.approx(expected)
