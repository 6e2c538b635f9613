import re
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.benchmarks import damaged_text
from textseam.operators.pairs.find import Finder
from textseam.schemas.errors import TextseamError
from textseam.stream.samples import CLEAN, ESSAY


def found(text, *terms, **settings):
    return [text[m.start : m.end] for m in Finder(text).find(terms, **settings)]


def test_every_occurrence_is_found_and_no_other_word():
    text = "Film: a fi#lm, a firm, a flm, films, a fiiilmm, a film-maker's film."
    assert found(text, "film") == ["Film", "fi#lm", "flm", "fiiilmm", "film", "film"]
    assert found(text, "film", threshold=1) == ["Film", "film", "film"]


def test_accents_are_ignored():
    assert found("a CAFÉ, a cafe", "cafe") == found("a CAFÉ, a cafe", "café") == ["CAFÉ", "cafe"]


def test_another_number_is_not_a_damaged_one():
    assert found("1998, 1999 and 199", "1999") == ["1999"]


def test_a_longer_term_tolerates_more_damage():
    assert found("the gvrnmnt of the ct and the c", "government", "city") == ["gvrnmnt"]


def test_the_papers_bulgarian_searches():
    text = "Сребристо поточе, бистро поточе, с твоите песни"
    assert found(text, "бистро") == ["бистро"]
    assert found(text, "песен") == found("песни", "песен") == ["песни"]


def test_a_term_inside_a_longer_word_is_found_only_on_request():
    assert found("tree-trimmer", "trim") == []
    assert [m[1:3] for m in Finder("tree-trimmer").find(["trim"], partial=True)] == [(5, 9)]


def test_text_need_not_have_spaces():
    text = "thequickbrownfoxjumpsoverthegovrnmentofthecountry"
    assert found(text, "fox", "government", "over") == ["fox", "over", "govrnment"]
    assert found("今日は日本語のテキストです", "日本語") == ["日本語"]


def test_overlapping_terms_get_one_reading():
    text = "New\r\nYork is not York, nor is Nw Yo#rk new work."
    matches = Finder(text).find(["york", "new york"])
    assert [match.term for match in matches] == ["new york", "york", "new york"]


@given(st.lists(st.text("abcя", min_size=1, max_size=4), min_size=1, max_size=400))
def test_each_exact_word_is_found_wherever_it_lies(words):
    text = " ".join(words)
    expected = [match.span() for match in re.finditer(rf"\b{words[-1]}\b", text)]
    assert [m[1:3] for m in Finder(text).find([words[-1]], threshold=1)] == expected


@given(
    st.text("ab #\n😀", max_size=60),
    st.lists(st.text("ab#", min_size=1), max_size=3),
    st.booleans(),
)
def test_matches_lie_in_the_text_and_never_overlap(text, terms, partial):
    matches = Finder(text).find(terms, 0.01, partial)
    assert all(0 <= m.start < m.end <= len(text) and 0 < m.score <= 1 for m in matches)
    assert all(a.end <= b.start for a, b in pairwise(matches))


@pytest.mark.parametrize("term", ["", " ", "a" * 201])
def test_an_empty_or_huge_term_is_refused(term):
    with pytest.raises(TextseamError, match="term"):
        Finder("text").find([term])


@pytest.mark.parametrize("peer", ["fuzzysearch", "regex"])
def test_find_beats_its_peer_on_damaged_prose(peer):
    pytest.importorskip(peer)
    texts = [ESSAY.read_text("utf-8"), CLEAN.read_text("utf-8")]
    text, truth = damaged_text.search_task(texts, 100_000, 20)
    search = getattr(damaged_text, f"with_{peer}")
    runs = [search(text, truth, damaged_text.ERRORS[n], "added or lost", True) for n in "012"]
    best = max(damaged_text.score(run, truth)[2] for run in runs)
    assert damaged_text.score(damaged_text.with_find(text, truth), truth)[2] > best
