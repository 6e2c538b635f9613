"""The contract that every model's operators keep, and the opening of model folders."""

import json
import random
import shutil

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from textseam.operators.model import MAX_DELAY, load_model
from textseam.operators.model_folder import MANIFEST, SHIPPED
from textseam.operators.pairs.corruption import damage
from textseam.operators.sentences import split_sentences
from textseam.schemas.errors import TextseamError
from textseam.stream.samples import CLEAN, ESSAY

SENTENCES = split_sentences(ESSAY.read_text(encoding="utf-8"))
OTHERS = [*split_sentences(CLEAN.read_text(encoding="utf-8")), "", "  ", "Yes. ", "* * * ", "語 "]
KINDS = st.lists(
    st.sampled_from(["prose"] * 6 + ["other", "quotation"]),
    min_size=len(SENTENCES),
    max_size=len(SENTENCES),
)


@pytest.fixture(scope="module", params=["default", "paper"])
def any_model(request):
    return load_model(request.param)


def stream(model, sentences, kinds, size):
    operator = model.open()
    steps = [
        operator.feed(sentences[i : i + size], kinds and kinds[i : i + size])
        for i in range(0, len(sentences), size)
    ]
    points = [point for step in steps for point in step.points] + operator.finish()
    return points, np.concatenate([step.signals for step in steps])


@settings(max_examples=20)
@given(kinds=KINDS, size=st.integers(1, 30))
def test_batching_changes_no_bit(any_model, kinds, size):
    points, signals = stream(any_model, SENTENCES, kinds, size)
    whole_points, whole_signals = stream(any_model, SENTENCES, kinds, len(SENTENCES))
    assert points == whole_points
    np.testing.assert_array_equal(signals, whole_signals)


@settings(max_examples=15)
@given(seed=st.integers(0, 1000), kinds=KINDS, most=st.integers(1, 40))
def test_documents_fed_in_one_call_do_not_touch_each_other(any_model, seed, kinds, most):
    damaged = split_sentences(damage("".join(SENTENCES), "BDI", 3, 0.2, seed).text)
    texts = [(SENTENCES, kinds), (damaged, None), (OTHERS * 3, None), (SENTENCES[::-1], None)]
    operators, steps = [any_model.open() for _ in texts], [[] for _ in texts]
    chance, done = random.Random(seed), [0] * len(texts)
    while any(at < len(text) for at, (text, _) in zip(done, texts, strict=True)):
        chosen, parts = chance.sample(range(len(texts)), chance.randint(1, len(texts))), []
        for i in chosen:
            part = slice(done[i], done[i] + chance.randint(0, most))
            parts.append([whole and whole[part] for whole in texts[i]])
            done[i] = part.stop
        fed = any_model.feed_each([operators[i] for i in chosen], parts)
        for i, step in zip(chosen, fed, strict=True):
            steps[i].append(step)
    for text, operator, own in zip(texts, operators, steps, strict=True):
        points, signals = stream(any_model, *text, len(text[0]))
        assert [point for step in own for point in step.points] + operator.finish() == points
        np.testing.assert_array_equal(np.concatenate([step.signals for step in own]), signals)


@settings(max_examples=30)
@given(
    kinds=KINDS,
    cut=st.integers(30, 55),
    ending=st.lists(st.sampled_from(OTHERS + SENTENCES), max_size=20),
)
def test_a_point_never_depends_on_text_more_than_five_sentences_later(
    any_model, kinds, cut, ending
):
    """`cut` sentences settle every point up to the sixth from their end, whatever follows."""
    early = any_model.open().feed(SENTENCES[:cut], kinds[:cut]).points
    continued = SENTENCES[:cut] + ending, kinds[:cut] + ["prose"] * len(ending)
    for sentences, their_kinds in (continued, (SENTENCES, kinds)):
        points, _ = stream(any_model, sentences, their_kinds, 7)
        settled = [point for point in points if point.seq + MAX_DELAY < cut]
        assert settled == [point for point in early if point.seq + MAX_DELAY < cut]


@settings(max_examples=20)
@given(sentences=st.lists(st.sampled_from(OTHERS + SENTENCES) | st.text(max_size=20), max_size=90))
def test_any_document_gets_sorted_sections_that_match_its_sentences(any_model, sentences):
    step = any_model.open().feed(sentences)
    findings = any_model.close(sentences, None, step.signals, 0.5)
    offsets = np.cumsum([0, *map(len, sentences)])
    edges = [edge for s in findings.sections for edge in (s.start_seq, s.end_seq)]
    assert edges == sorted(edges)
    assert (findings.verdict == "anomalous") == bool(edges)
    assert [e for s in findings.sections for e in (s.start, s.end)] == offsets[edges].tolist()
    assert all(point.offset == offsets[point.seq] for point in step.points)


def test_a_folder_without_a_model_is_named(tmp_path):
    with pytest.raises(TextseamError, match="is not default, paper, or a folder"):
        load_model(str(tmp_path))


def test_a_later_format_is_refused(tmp_path):
    (tmp_path / MANIFEST).write_text(json.dumps({"format_version": 99}))
    with pytest.raises(TextseamError, match="format 99"):
        load_model(str(tmp_path))


@pytest.mark.parametrize("harm", ["truncated", "pickled"])
def test_a_damaged_model_is_refused(tmp_path, harm):
    folder = shutil.copytree(SHIPPED, tmp_path / "model")
    if harm == "truncated":
        (folder / "live.npz").write_bytes((SHIPPED / "live.npz").read_bytes()[:1000])
    else:
        np.savez(folder / "live.npz", mean=np.array([{}], object))
    with pytest.raises(TextseamError, match="cannot be read"):
        load_model(str(folder))
