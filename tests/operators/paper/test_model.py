import os
import shutil
import subprocess
import sys
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from textseam.operators.model import MAX_DELAY
from textseam.operators.model_folder import SHIPPED
from textseam.operators.paper.model import PaperModel
from textseam.operators.paper.training import train_paper
from textseam.operators.retina import RETINA_FILE, Retina
from textseam.operators.sentences import split_sentences
from textseam.operators.training.corpus import TrainingText
from textseam.schemas.errors import TextseamError
from textseam.stream.samples import ESSAY

SENTENCES = split_sentences(ESSAY.read_text(encoding="utf-8"))
SEA = "ship sail deck captain anchor mast harbour storm crew voyage wave wind"
RETINA = Retina.load(SHIPPED / RETINA_FILE)


def spliced(seed, with_case=True):
    """Sentences about the sea, with fifteen on anything else among them."""
    random = np.random.default_rng(seed)

    def write(words, count):
        return "".join(" ".join(random.choice(words, 7)).capitalize() + ". " for _ in range(count))

    before, after = (write(SEA.split(), random.integers(40, 80)) for _ in range(2))
    case = write(RETINA.words[3000:9000], 15) if with_case else ""
    cases = [(len(before), len(before + case))] if with_case else []
    return TrainingText(str(seed), "", before + case + after, cases)


def run(model, sentences, kinds=None):
    operator = model.open()
    step = operator.feed(sentences, kinds)
    return step.points + operator.finish(), model.close(sentences, kinds, step.signals, 0.05)


@pytest.fixture(scope="module")
def shipped():
    return PaperModel(SHIPPED / "paper")


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("model") / "paper"
    train_paper([spliced(i, i % 4 > 0) for i in range(40)], RETINA, folder, 0, lambda x, _: x)
    return PaperModel(folder)


def test_a_trained_recipe_finds_a_blatant_passage_and_leaves_a_clean_text_alone(trained):
    text = spliced(100)
    points, findings = run(trained, split_sentences(text.text))
    (section,) = findings.sections
    assert (section.start, section.end) == pytest.approx(text.cases[0], abs=300)
    assert text.cases[0][0] in [point.offset for point in points]
    assert run(trained, split_sentences(spliced(101, False).text))[1].verdict == "clean"


def test_only_prose_is_judged(trained):
    sentences = split_sentences(spliced(100).text)
    (section,) = run(trained, sentences)[1].sections
    quoted = range(section.start_seq - 5, section.end_seq + 5)
    kinds = ["quotation" if i in quoted else "prose" for i in range(len(sentences))]
    findings = run(trained, sentences, kinds)[1]
    assert findings.verdict == "clean"
    assert np.flatnonzero(np.isnan(findings.timeline["score"])).tolist() == list(quoted)


@settings(max_examples=20)
@given(st.lists(st.integers(0, 120), max_size=6))
def test_batching_changes_no_point_and_no_signal(trained, cuts):
    sentences = [text for s in split_sentences(spliced(100).text)[20:80] for text in (s, "Yes. ")]
    whole, operator = trained.open().feed(sentences), trained.open()
    steps = [operator.feed(sentences[a:b]) for a, b in pairwise([0, *sorted(cuts), 120])]
    assert [point for step in steps for point in step.points] == whole.points != []
    assert np.concatenate([step.signals for step in steps]).tobytes() == whole.signals.tobytes()


def test_a_point_is_named_within_the_delay(trained):
    operator, delays = trained.open(), []
    sentences = [text for s in split_sentences(spliced(100).text) for text in (s, "Oh. ", "Ah. ")]
    for seq, sentence in enumerate(sentences):
        delays += [seq - point.seq for point in operator.feed([sentence]).points]
    assert 0 < max(delays) <= MAX_DELAY


def test_f1_varies_and_rises_where_the_text_changes(shipped):
    text = spliced(102)
    sentences = split_sentences(text.text)
    likelihood = shipped.open().feed(sentences).signals[:, 0]
    starts = np.cumsum([0, *map(len, sentences[:-1])])
    inside = (text.cases[0][0] <= starts) & (starts < text.cases[0][1])
    assert likelihood[inside].mean() > likelihood[~inside].mean() + 0.25
    assert shipped.open().feed(SENTENCES).signals.std() > 0.02


def test_another_process_computes_the_same_scores(shipped):
    script = (
        "from tests.operators.paper.test_model import *;"
        "print(run(PaperModel(SHIPPED / 'paper'), SENTENCES)[1].timeline['score'].tolist())"
    )
    environment = {**os.environ, "PYTHONHASHSEED": "7"}
    printed = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
    scores = run(shipped, SENTENCES)[1].timeline["score"]
    assert np.nanmax(scores) > 0
    assert printed.strip() == str(scores.tolist())


@pytest.mark.parametrize("sentences", [[], [""], SENTENCES[:10], ["1. "] * 100])
def test_a_short_document_is_declined(shipped, sentences):
    assert run(shipped, sentences)[1].verdict == "too_short"


def test_a_document_of_stop_words_gets_no_section(shipped):
    assert run(shipped, ["It is as it is. "] * 120)[1].sections == []


@pytest.mark.parametrize(
    "sentence",
    [
        "Les abeilles quittent la ruche le matin et reviennent chargées de pollen avant la nuit. ",
        "Die Bienen verlassen am Morgen den Stock und kehren erst am Abend mit Pollen zurück. ",
    ],
)
def test_another_language_is_declined(shipped, sentence):
    assert run(shipped, [sentence] * 40)[1].verdict == "unsupported_language"


def test_the_environment_selects_htm_core(shipped, monkeypatch):
    pytest.importorskip("htm.bindings.algorithms", reason="htm.core is not installed")
    monkeypatch.setenv("TEXTSEAM_HTM_ENGINE", "htm.core")
    model, sentences = PaperModel(SHIPPED / "paper"), split_sentences(spliced(102).text)
    assert model.name == f"{shipped.name}+htm.core"
    theirs, ours = (run(each, sentences)[1].timeline["likelihood"] for each in (model, shipped))
    assert np.corrcoef(theirs, ours)[0, 1] > 0.9


def test_a_damaged_file_is_named(tmp_path):
    folder = shutil.copytree(SHIPPED / "paper", tmp_path / "paper")
    (folder / "parameters.npz").write_bytes(b"PK")
    with pytest.raises(TextseamError, match=r"parameters\.npz"):
        PaperModel(folder)


@pytest.mark.parametrize("texts", [[], [spliced(0, False), spliced(1, False)]])
def test_training_without_cases_is_refused(tmp_path, texts):
    with pytest.raises(TextseamError, match="labelled"):
        train_paper(texts, RETINA, tmp_path / "paper", 0, lambda items, _: items)
