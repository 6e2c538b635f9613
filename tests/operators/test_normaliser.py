import pytest
from hypothesis import given
from hypothesis import strategies as st

from textseam.operators.normaliser import Normaliser
from textseam.operators.vocabulary import Vocabulary


def words(*sentences):
    tokens = Normaliser().feed(sentences)
    return [
        [tokens.word(i) for i in range(start, stop)]
        for start, stop in zip(tokens.bounds, tokens.bounds[1:], strict=False)
    ]


def test_words_keep_contractions_and_lose_possessives():
    assert words("Ann's dogs don't--ever... 'run'", "", "12,5") == [
        ["Ann", "'s", "dogs", "don't", "--", "ever", "...", "'", "run", "'"],
        [],
        ["12", ",", "5"],
    ]


@pytest.mark.parametrize(
    ("saved", "plain"),
    [
        ("“It’s ﬁne”—yes…", '"It\'s fine"--yes...'),
        ("co\u00adoper\u200bate\u00a0now", "cooperate now"),
        ("cafe\u0301", "café"),
        ("\u0422h\u0435 \u0441\u0430t \u03bfn", "The cat on"),
        ("𝐛𝐨𝐥𝐝 ｗｉｄｅ", "bold wide"),
    ],
)
def test_how_a_character_was_saved_does_not_matter(saved, plain):
    assert words(saved) == words(plain)


@given(st.lists(st.text(st.characters(), max_size=30), max_size=6))
def test_any_sentences_give_the_same_tokens_together_as_apart(sentences):
    assert words(*sentences) == [words(sentence)[0] for sentence in sentences]


def test_a_vocabulary_ignores_case_and_marks_the_unknown():
    keys = Normaliser().feed(["SEA and Ship"]).keys
    assert Vocabulary(["ship", "sea"]).lookup(keys).tolist() == [1, -1, 0]
