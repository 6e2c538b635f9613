import subprocess
import sys
import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from textseam.operators.sentences import MAX_SENTENCE_WORDS, SentenceSplitter, split_sentences
from textseam.schemas.limits import MAX_SENTENCE_CHARACTERS
from textseam.stream.samples import ESSAY

PIECES = [
    *["Mr.", "etc.", "J.", "The", "the", "cat", "1999.", "end.", "Why?", "no!", "e.g.", "U.S."],
    *["“Go.”", '"', ".", "...", "…", ")", "[1]", "é", "\u200b", " ", " ", " ", " ", "\n", "\r\n"],
]
TEXTS = st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=80).map("".join)


@pytest.mark.parametrize(
    "sentences",
    [
        ["It began in May. ", "Nobody noticed.\n\n"],
        ["Mr. Hale met Dr. Roy at St. Paul's. ", "They talked."],
        ["J. R. Hale wrote it in 1985. ", "It sold."],
        ["Bring fruit, e.g. apples, pears etc. and bread. ", "Then rest."],
        ["She said, “Go home.” ", "“Why?” asked the boy. ", "‘Because.’ ", "He went."],
        ['"Where?" thundered the captain. ', '"There!"'],
        ["It costs 3.50 in the U.S. today. ", "See Fig. 2 for more."],
        ["It is known.[12] ", "Others doubt it (for now). ", "We wait . . . and wait."],
        ["\n\nA heading\r\n\r\n", "A wrapped\r\nline."],
        ["all in lower case. ", "still two sentences."],
    ],
)
def test_sentences_end_where_a_reader_would_end_them(sentences):
    assert split_sentences("".join(sentences)) == sentences


@given(TEXTS)
def test_no_character_is_lost(text):
    sentences = split_sentences(text)
    assert "".join(sentences) == text
    assert all(sentences)


@given(TEXTS, st.integers(1, 9))
def test_text_that_arrives_in_pieces_is_split_alike(text, size):
    splitter = SentenceSplitter()
    sentences = [s for i in range(0, len(text), size) for s in splitter.feed(text[i : i + size])]
    assert sentences + splitter.finish() == split_sentences(text)


def test_a_sentence_is_given_once_the_next_word_has_come():
    splitter = SentenceSplitter()
    assert splitter.feed("It rained. Th") == []
    assert splitter.feed("en ") == ["It rained. "]


@given(st.integers(20, 120), st.sampled_from(["\n", "\r\n", " \n", "\r"]))
def test_rewrapping_moves_no_boundary(width, line_end):
    text = ESSAY.read_text(encoding="utf-8")
    lines = [textwrap.fill(p, width, break_on_hyphens=False) for p in text.split("\n\n")]
    wrapped = "\n\n".join(lines).replace("\n", line_end).replace(". ", ".  ")
    assert [s.split() for s in split_sentences(wrapped)] == [
        s.split() for s in split_sentences(text)
    ]


@pytest.mark.parametrize("unit", ["word ", "x", ".", " ", "a.\u200b"])
def test_a_megabyte_without_an_ending_is_cut_to_the_limits(unit):
    text = unit * (1_000_000 // len(unit))
    sentences = split_sentences(text)
    assert "".join(sentences) == text
    assert max(map(len, sentences)) <= MAX_SENTENCE_CHARACTERS
    assert max(len(s.split()) for s in sentences) <= MAX_SENTENCE_WORDS


def test_the_rest_of_nltk_still_imports_after_splitting():
    program = (
        "import sys; from textseam.operators.sentences import split_sentences as split;"
        "assert len(split('J. Hale came.')) == 1 and 'sklearn' not in sys.modules;"
        "import nltk; assert nltk.edit_distance('a', 'ab') == 1"
    )
    subprocess.run([sys.executable, "-c", program], check=True)
