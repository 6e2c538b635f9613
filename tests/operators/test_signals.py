from itertools import pairwise

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

from textseam.operators.model_folder import SHIPPED
from textseam.operators.normaliser import Normaliser
from textseam.operators.retina import RETINA_FILE, Retina
from textseam.operators.sentences import split_sentences
from textseam.operators.signals import SIGNAL_NAMES, SignalOperator
from textseam.stream.samples import ESSAY, PASTED

RETINA = Retina.load(SHIPPED / RETINA_FILE)
SENTENCES = split_sentences(ESSAY.read_text(encoding="utf-8"))


def signals(*batches, operator=None):
    operator = operator or SignalOperator(RETINA)
    return np.concatenate([operator.feed(Normaliser().feed(batch)) for batch in batches])


def random_sentences(count, seed):
    words = np.random.default_rng(seed).choice(np.array(RETINA.words[:5000]), (count, 22))
    return [" ".join(sentence) for sentence in words]


@given(st.lists(st.integers(0, len(SENTENCES)), max_size=8))
def test_neither_batching_nor_later_text_changes_a_bit(cuts):
    edges = [0, *sorted(cuts), len(SENTENCES)]
    found = signals(*(SENTENCES[start:end] for start, end in pairwise(edges)))
    assert found.tobytes() == signals(SENTENCES).tobytes()


@given(st.lists(st.text(max_size=30), max_size=8))
def test_any_text_gives_finite_signals(sentences):
    found = signals(sentences)
    assert found.shape == (len(sentences), len(SIGNAL_NAMES))
    assert np.isfinite(found).all()


def test_empty_sentences_leave_the_others_as_they_were():
    spaced = [text for sentence in SENTENCES for text in (sentence, " ")]
    assert np.array_equal(signals(spaced)[::2], signals(SENTENCES))


def test_the_raw_score_is_the_share_of_transitions_that_are_new():
    assert signals(["red fox runs .", "red fox sleeps ."])[:, 0].tolist() == [1, 0.75]


def test_a_pasted_passage_surprises_the_memory():
    starts = np.cumsum([0, *map(len, SENTENCES[:-1])])
    pasted = (PASTED[0] <= starts) & (starts < PASTED[1])
    found = dict(zip(SIGNAL_NAMES, signals(SENTENCES).T, strict=True))
    assert roc_auc_score(pasted, found["relative_surprise"]) > 0.7
    assert roc_auc_score(pasted, found["likelihood"]) > 0.7


def test_state_is_small_for_an_essay_and_bounded_for_a_book():
    operator, sizes = SignalOperator(RETINA), []
    for seed, count in enumerate((200, 4000, 4000)):
        signals(random_sentences(count, seed), operator=operator)
        sizes.append(operator.nbytes)
    assert sizes[0] < 500_000
    assert sizes[1] == sizes[2] < 2_000_000
