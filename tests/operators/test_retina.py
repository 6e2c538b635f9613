from collections import Counter
from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from textseam.operators.fingerprint import MOST_ACTIVE, MergedWindow, compare
from textseam.operators.model_folder import SHIPPED
from textseam.operators.normaliser import Normaliser
from textseam.operators.retina import RETINA_FILE, Retina
from textseam.operators.training.corpus import TrainingText
from textseam.operators.training.retina import RetinaSettings, train_retina
from textseam.schemas.errors import TextseamError

TOPICS = [
    ["ship", "sail", "deck", "captain", "anchor"],
    ["king", "queen", "throne", "crown", "prince"],
    ["piano", "violin", "orchestra", "symphony", "composer"],
    ["butter", "flour", "sugar", "bake", "oven"],
    ["planet", "orbit", "telescope", "comet", "astronomer"],
]
RETINA = Retina.load(SHIPPED / RETINA_FILE)
word_ids = st.lists(st.integers(-1, 2000), max_size=40)


def mean_overlaps(retina):
    """The cells that two words share: in one topic, and in different topics."""
    related = [pair for topic in TOPICS for pair in combinations(topic, 2)]
    unrelated = [pair for a, b in combinations(TOPICS, 2) for pair in product(a, b)]
    return [
        np.mean([len(np.intersect1d(retina.word(a), retina.word(b))) for a, b in pairs])
        for pairs in (related, unrelated)
    ]


def fingerprints(runs):
    ids = np.array([i for run in runs for i in run], np.int32)
    return RETINA.fingerprints(ids, np.cumsum([0, *map(len, runs)]))


def test_related_words_overlap_far_more_than_unrelated_ones():
    related, unrelated = mean_overlaps(RETINA)
    assert related > 15
    assert unrelated < 0.5


def test_sentences_on_one_topic_overlap_without_a_word_in_common():
    sea, boat, music = (
        RETINA.fingerprint(Normaliser().feed([text]))
        for text in (
            "The captain stood on the deck.",
            "A sailor climbed the mast of the schooner.",
            "She wrote a symphony for the orchestra.",
        )
    )
    assert compare(sea, boat).cosine > 0.2 > 10 * compare(sea, music).cosine


@pytest.mark.parametrize("word", ["the", "ox", ",", "1999", "qzxv"])
def test_stop_words_short_words_and_unknown_words_have_no_cells(word):
    assert len(RETINA.word(word)) == 0


@given(word_ids, st.integers(1, 300))
def test_a_passage_keeps_the_cells_that_most_of_its_words_have(ids, repeats):
    ids = ids + ids[:7] * repeats
    votes = Counter(c for i in ids if i >= 0 for c in RETINA.contexts[i].tolist() if c >= 0)
    kept = fingerprints([ids]).at(0).tolist()
    assert len(set(kept)) == len(kept)
    assert sorted(votes[cell] for cell in kept) == sorted(votes.values())[-MOST_ACTIVE:]


@given(st.lists(word_ids, min_size=1, max_size=12))
def test_the_window_is_the_union_of_the_last_five_that_had_cells(runs):
    prints = fingerprints(runs)
    rows, earlier = MergedWindow().feed(prints)[0], []
    for i, row in enumerate(rows):
        merged = np.unique(np.concatenate([np.empty(0, np.int32), *earlier[-5:]]))
        assert row == pytest.approx(compare(prints.at(i), merged))
        earlier += [prints.at(i)] if len(prints.at(i)) else []


def test_comparisons_are_those_of_binary_vectors():
    found = compare(np.arange(0, 9), np.arange(5, 21))
    assert found == pytest.approx(((17 / (2 * MOST_ACTIVE)) ** 0.5, 4 / 12, 4 / 21))


def test_training_groups_words_by_their_contexts_and_repeats_for_a_seed(tmp_path):
    random = np.random.default_rng(0)
    texts = [TrainingText("", "", " ".join(random.choice(t, 600)), None) for t in TOPICS * 4]
    quick = RetinaSettings(snippet_tokens=4, dimensions=8, schedule=((8, 2), (8, 1), (128, 1)))
    first, second = (train_retina(texts, 7, lambda items, _: items, quick) for _ in range(2))
    first.save(tmp_path / RETINA_FILE)
    related, unrelated = mean_overlaps(Retina.load(tmp_path / RETINA_FILE))
    assert related > 10 * unrelated + 10
    assert np.array_equal(first.contexts, second.contexts)


@pytest.mark.parametrize("texts", [[], [TrainingText("a", "", "of the", None)]])
def test_training_on_next_to_nothing_is_refused(texts):
    with pytest.raises(TextseamError, match="text"):
        train_retina(texts, 0, lambda items, _: items)


@pytest.mark.parametrize("content", [None, b"", b"not an archive", b"PK\x03\x04 cut short"])
def test_a_missing_or_damaged_file_is_named(tmp_path, content):
    if content is not None:
        (tmp_path / RETINA_FILE).write_bytes(content)
    with pytest.raises(TextseamError, match=RETINA_FILE):
        Retina.load(tmp_path / RETINA_FILE)
