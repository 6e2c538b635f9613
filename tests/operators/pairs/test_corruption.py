from itertools import groupby

import pytest
from hypothesis import given
from hypothesis import strategies as st

from textseam.operators.pairs.corruption import damage
from textseam.schemas.errors import TextseamError

words = st.text("abcdeя.", min_size=2, max_size=12)
levels, seeds = st.integers(1, 9), st.integers(0, 10**6)


def within(short, long):
    rest = iter(long)
    return all(character in rest for character in short)


@given(words, levels, seeds)
def test_insertion_adds_so_many_printable_characters(word, level, seed):
    text, offsets = damage(word, "I", level, 1, seed)
    assert len(text) == len(word) + level == offsets[-1]
    assert within(word, text)
    assert all(" " <= character <= "~" or character in word for character in text)


@given(words, levels, seeds)
def test_blurring_only_repeats_characters(word, level, seed):
    text = damage(word, "B", level, 1, seed).text
    assert len(text) == len(word) + level
    assert [key for key, _ in groupby(text)] == [key for key, _ in groupby(word)]


@given(words, levels, seeds)
def test_deletion_removes_at_most_so_many_characters(word, level, seed):
    text = damage(word, "D", level, 1, seed).text
    assert 1 <= len(word) - len(text) <= level
    assert within(text, word)


@given(st.text("ab \n\t", max_size=40), levels, st.floats(0, 1), seeds)
def test_offsets_lead_to_the_same_white_space(text, level, share, seed):
    damaged, offsets = damage(text, "BDI", level, share, seed)
    assert offsets.tolist() == sorted(offsets)
    assert offsets[-1] == len(damaged)
    assert all(damaged[offsets[i]] == c for i, c in enumerate(text) if c.isspace())


def test_the_asked_share_of_words_is_damaged_and_each_alike():
    damaged = damage("word " * 200, "D", 1, 0.2, 5).text.split()
    assert damaged.count("word") == 160
    assert len(set(damaged)) == 2


def test_a_mixture_uses_each_of_its_kinds():
    assert {len(word) for word in damage("word " * 50, "BD_", 1, 1, 5).text.split()} == {3, 5}


@pytest.mark.parametrize("settings", [("X", 1, 0.5), ("B", 1, 20), ("B", -1, 0.5)])
def test_impossible_settings_are_refused(settings):
    with pytest.raises(TextseamError):
        damage("a word", *settings, 1)
