import re
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

from textseam.operators.folding import fold
from textseam.operators.pairs.characters import join, split
from textseam.operators.pairs.corruption import damage
from textseam.operators.pairs.dictionary import Dictionary, english
from textseam.operators.pairs.repair import Repair, RunningRepair
from textseam.operators.pairs.training import train_dictionary
from textseam.operators.pairs.transformer import RepairTransformer
from textseam.operators.sentences import split_sentences
from textseam.operators.training.corpus import TrainingText
from textseam.schemas.errors import TextseamError
from textseam.stream.samples import ESSAY

TEXT = ESSAY.read_text("utf-8")
SENTENCES = [fold(sentence) for sentence in split_sentences(TEXT)]
DAMAGED = [damage(sentence, "BDI", 3, 0.3, i).text for i, sentence in enumerate(SENTENCES)]
anything = st.lists(
    st.sampled_from([*"ae's- \n.\"(#Zя😀1", "the ", "wo#rd ", "qzx ", "x" * 30]), max_size=80
).map("".join)


def share_lost(original, text):
    return (Counter(original.split()) - Counter(text.split())).total() / len(original.split())


def running(sentences, cuts=()):
    repair, repaired = RunningRepair(english()), []
    for start, end in pairwise([0, *sorted(cuts), len(sentences)]):
        repaired += split(*repair.feed(*join(sentences[start:end]))[:2])
    return repaired


@pytest.mark.parametrize(
    ("damaged", "original"),
    [
        ("The gov#ernment annnounced a new policcy.", "The government announced a new policy."),
        ("Ths is a smple tst of the sytem.", "This is a simple test of the system."),
        ("The comittee recieved the reprot.", "The committee received the report."),
        ("(Lonnndon's\r\n\tMUSSEUM,  fi%rst)", "(London's\r\n\tMUSEUM,  first)"),
    ],
)
def test_damaged_words_are_restored_among_their_punctuation(damaged, original):
    assert Repair().text(damaged) == original


@pytest.mark.parametrize(
    "text",
    [
        TEXT,
        "",
        "The cat sat on a mat. A red fox ran by. Let x be the sum of m and n, in kg.",
        "See *this* and `foo_bar()` at https://example.org/a?x=1, e.g. the claim(s) of 20th May.",
        "McDonald's naïve café isn’t in Szczecin, said Kowalczyk. 日本語のテキスト",
        "Le gouvernement a annoncé hier une nouvelle politique pour les écoles. Les enseignants "
        "sont mécontents parce que leurs salaires restent trop bas, et ils demandent que le "
        "ministre vienne les voir avant la rentrée des classes.",
    ],
    ids=["essay", "empty", "short words", "signs", "names", "French"],
)
def test_sound_text_is_left_alone(text):
    assert Repair().text(text) == text


def test_a_rare_word_is_left_alone_when_the_text_repeats_it():
    assert "lantern" in Repair().text("She lit the lantrn and went out.")
    repeated = "She lit the lantrn. A lantrn is a lamp, and this lantrn was old."
    assert Repair().text(repeated) == repeated


def test_a_short_text_of_scraps_is_read_as_deletions():
    assert "of the" in Repair().text("Ths s  f th mst mprtnt prts f th wrld")


def test_a_name_is_restored_from_the_text_itself():
    text = "Vrandelwick came. Vrandelwick spoke. Then Vran#delwick left."
    assert Repair().text(text) == text.replace("#", "")


def test_a_word_split_by_an_inserted_space_is_joined():
    damaged = damage(TEXT, "I", 1, 0.3, 1).text
    assert Repair().text(f"{damaged} The gove rnment fell.").endswith("The government fell.")


@pytest.mark.parametrize(("kinds", "level"), [("I", 3), ("I", 9), ("B", 9), ("D", 1), ("BDI", 3)])
def test_most_damage_is_undone(kinds, level):
    damaged = damage(TEXT, kinds, level, 0.5, 1).text
    assert share_lost(TEXT, Repair().text(damaged)) < share_lost(TEXT, damaged) / 3


@given(st.lists(anything, max_size=4))
def test_a_repair_depends_on_no_other_text_and_not_on_the_cache(texts):
    together = Repair().texts([*DAMAGED[:3], *texts])[3:]
    assert together == [Repair(cache_size=2).text(text) for text in texts]
    assert [text.count("\n") for text in together] == [text.count("\n") for text in texts]


def test_running_repair_passes_sound_text_and_mends_damaged_text():
    assert running(SENTENCES) == SENTENCES
    original, damaged, repaired = map(" ".join, (SENTENCES, DAMAGED, running(DAMAGED)))
    assert share_lost(original, repaired) < share_lost(original, damaged) / 2


@settings(max_examples=15)
@given(st.lists(st.integers(0, 30), max_size=6), st.lists(anything, max_size=5))
def test_running_repair_depends_on_neither_batching_nor_later_text(cuts, later):
    assert running(DAMAGED[:30] + later, cuts)[:30] == running(DAMAGED[:30])


def test_running_repair_holds_a_fixed_small_state():
    repair = RunningRepair(english())
    before = repair.nbytes
    repair.feed(*join(DAMAGED))
    assert repair.nbytes == before < 100_000


def test_a_short_dictionary_in_any_script_mends_only_its_own_words():
    repair = Repair(Dictionary.from_counts({"quokka": 5, "песни": 1}))
    assert repair.text("A quoka is at work; Пе#сни") == "A quokka is at work; Песни"


def test_a_trained_dictionary_survives_saving(tmp_path):
    texts = [TrainingText("a", "", TEXT + " The vrandelwick is here.", None)]
    trained = train_dictionary(texts, lambda items, _: items)
    assert trained.words.split()[0] == "the"
    assert trained.counts[0] == len(re.findall(r"\bthe\b", texts[0].text, re.IGNORECASE))
    trained.save(tmp_path / "words.npz")
    loaded = Dictionary.load(tmp_path / "words.npz")
    assert np.array_equal(loaded.bigrams, trained.bigrams)
    assert Repair(loaded).text("The vrandelwwick") == "The vrandelwick"


def test_a_dictionary_of_another_version_is_refused(tmp_path):
    np.savez(tmp_path / "words.npz", version=0)
    with pytest.raises(TextseamError, match="version"):
        Dictionary.load(tmp_path / "words.npz")


def test_the_transformer_learns_words_for_a_pipeline():
    pipeline = make_pipeline(RepairTransformer(), CountVectorizer(), MultinomialNB())
    fitted = clone(pipeline).fit(["a vrandelwick here", "a government here"], ["name", "word"])
    assert fitted.predict(["a gov#ernment", "a vrandel#wick"]).tolist() == ["word", "name"]


@pytest.mark.parametrize("texts", ["one text", [None], np.array([["a"], ["b"]])])
def test_the_transformer_refuses_what_is_not_a_column_of_texts(texts):
    with pytest.raises(ValueError, match="text"):
        RepairTransformer().transform(texts)
