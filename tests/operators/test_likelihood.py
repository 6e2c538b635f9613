from statistics import NormalDist

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from textseam.operators.likelihood import AnomalyLikelihood


@given(st.lists(st.floats(0, 1, width=32), min_size=2, max_size=60), st.integers(5, 30))
def test_it_follows_equations_2_to_5(scores, long_window):
    window = np.array(scores[-long_window:])
    shift = (window[-5:].mean() - window.mean()) / max(window.std(ddof=1), 0.01)
    found = AnomalyLikelihood(long_window).update(np.array(scores, np.float32))
    assert found[-1] == pytest.approx(NormalDist().cdf(shift), abs=1e-5)


def test_it_rises_with_a_change_within_twenty_sentences_and_falls_after_it():
    scores = np.array([0.2, 0.3] * 7 + [0.9] * 5 + [0.2] * 5, np.float32)
    found = AnomalyLikelihood(1000).update(scores)
    assert found[18] > 0.9
    assert max(found[13], found[23]) < 0.65


def test_a_missing_score_changes_nothing():
    scores = np.array([0.1, 0.9, np.nan, 0.4], np.float32)
    found = AnomalyLikelihood(10, 1).update(scores)
    assert found[2] == 0.5
    assert found[3] == AnomalyLikelihood(10, 1).update(scores[[0, 1, 3]])[2]
