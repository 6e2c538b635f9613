import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from textseam.operators.pairs.encoding import cp_similarity, encode_cp, encode_cppp, spell
from textseam.operators.pairs.spoq import frequency_filter, length_filter, spoq
from textseam.schemas.errors import TextseamError

windows = st.integers(1, 25)


def algorithm_2(text, window):
    points = {}
    for prior in range(len(text)):
        for current in range(prior + 1, min(prior + window + 1, len(text))):
            points.setdefault(text[prior] + text[current], []).append((prior, current))
    return points


def algorithm_3(text, term, window):
    weights = [0] * len(text)
    in_text, in_term = algorithm_2(text, window), algorithm_2(term, window)
    for pair in in_text.keys() & in_term.keys():
        for term_prior, term_current in in_term[pair]:
            proximity = [abs(c - p - (term_current - term_prior)) for p, c in in_text[pair]]
            for (prior, current), distance in zip(in_text[pair], proximity, strict=True):
                if distance == min(proximity):
                    weights[prior] += 1
                    weights[current] += 1
    return weights


def test_edge_has_the_thirteen_pairs_of_figure_1():
    pairs = [" e", " d", " g", "  ", "ed", "eg", "ee", "e ", "dg", "de", "d ", "ge", "g "]
    assert spell(encode_cp("edge")) == sorted(pairs)


def test_trim_in_tree_trimmer_has_the_weights_of_table_1():
    weights = spoq(encode_cppp("tree-trimmer"), encode_cppp("trim"))
    assert weights.tolist() == [1, 1, 0, 0, 0, 3, 3, 3, 3, 0, 0, 0]
    assert length_filter(frequency_filter(weights)).tolist() == [0] * 5 + [1] * 4 + [0] * 3


@given(st.text(st.characters(), max_size=60), windows)
def test_cppp_decodes_to_its_text(text, window):
    assert encode_cppp(text, window).decode() == text


@given(st.text("abпе 😀", max_size=40), windows)
def test_encodings_hold_the_points_of_algorithm_2(text, window):
    encoded = encode_cppp(text, window)
    assert {p: encoded.positions(p) for p in spell(encoded.pairs)} == algorithm_2(text, window)
    assert encoded.positions("xy") == []
    assert set(spell(encode_cp(text, window))) == set(algorithm_2(f" {text} ", window))


@given(st.text("abcя ", max_size=50), st.text("abcя", max_size=7), windows)
def test_spoq_agrees_with_a_transcription_of_algorithm_3(text, term, window):
    weights = spoq(encode_cppp(text, window), encode_cppp(term, window))
    assert weights.tolist() == algorithm_3(text, term, window)


def test_similarity_is_the_share_of_common_pairs():
    # Both have "  ", " a", " b", "a " and "b "; each has one of "ab" and "ba".
    assert cp_similarity(encode_cp("ab"), encode_cp("ba")) == pytest.approx(5 / 7)
    assert cp_similarity(encode_cp(""), encode_cp("")) == 1


def test_the_frequency_filter_drops_ones_and_then_lone_weights():
    weights = np.array([2, 0, 1, 3, 1, 2, 2, 0, 4])
    assert frequency_filter(weights).tolist() == [2, 0, 0, 0, 0, 2, 2, 0, 4]


def test_the_length_filter_keeps_a_last_run_of_exactly_the_threshold():
    assert length_filter(np.array([2, 2, 0, 5, 5, 5]), 3).tolist() == [0, 0, 0, 1, 1, 1]


@pytest.mark.parametrize(("length", "window"), [(3, 0), (100_000, 100_000)])
def test_an_impossible_window_is_refused(length, window):
    with pytest.raises(TextseamError, match="window"):
        encode_cppp("a" * length, window)
