import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import confusion_matrix, f1_score, matthews_corrcoef

from textseam.operators.pairs.benchmark import Grid, Result, draw_subset, prepare, run_subset
from textseam.operators.pairs.characters import join, split
from textseam.operators.pairs.corruption import damage, damage_documents
from textseam.operators.pairs.features import ChunkFeatures, paper_vectoriser
from textseam.operators.sentences import split_sentences
from textseam.stream.samples import CLEAN, ESSAY

FIRST, SECOND = (split_sentences(path.read_text("utf-8")) for path in (ESSAY, CLEAN))
TEXTS, LABELS = FIRST + SECOND, [True] * len(FIRST) + [False] * len(SECOND)


def test_the_papers_grid_has_3810_data_sets():
    grid = Grid()
    assert grid.data_sets == 3810 == len(set(grid.seeds())) * len(set(grid.damages()))


def test_preparation_removes_punctuation_and_replaces_numbers():
    assert prepare("It's 1,999 (or 2nd).") == "Its <NUMBER> or 2nd"


def test_a_subset_has_every_positive_and_a_seeded_sample_of_the_rest():
    subset, again, other = (draw_subset(TEXTS, LABELS, Grid(negatives=20), s) for s in (1, 1, 2))
    labels = np.concatenate([subset.train_labels, subset.test_labels])
    assert (labels.sum(), (~labels).sum()) == (len(FIRST), 20)
    assert subset.test == again.test != other.test


def test_measures_agree_with_scikit_learn():
    truth, predicted = [1] * 7 + [0] * 13, [1] * 5 + [0] * 12 + [1] * 3
    result = Result("plain", "___", 0, 0, 1, tp=5, tn=10, fp=3, fn=2)
    assert result.f1 == pytest.approx(f1_score(truth, predicted))
    assert result.mcc == pytest.approx(matthews_corrcoef(truth, predicted))


@pytest.mark.parametrize(
    "changes", [{}, {"analyzer": "char_wb", "ngram_range": (2, 4), "stop_words": None}]
)
def test_chunk_features_are_those_of_the_vectoriser(changes):
    vectoriser = paper_vectoriser(**changes).fit(FIRST)
    features = ChunkFeatures(vectoriser)
    for texts in (["one"], [damage(text, "BDI", 3, 0.5, 1).text for text in TEXTS], ["", *TEXTS]):
        assert abs(features.transform(*join(texts)) - vectoriser.transform(texts)).max() < 1e-6


def test_results_are_those_of_the_papers_pipeline_run_plainly():
    grid = Grid(kinds=["BDI"], characters=[3], percents=[50])
    subset = draw_subset(TEXTS, LABELS, grid, 7)
    _, (result,) = run_subset(subset, grid, 7, ["plain"])

    vectoriser = paper_vectoriser()
    forest = RandomForestClassifier(random_state=7)
    forest.fit(vectoriser.fit_transform(subset.train), subset.train_labels)
    codes, bounds = join(subset.test)
    damaged, offsets = damage_documents(codes, bounds, "BDI", 3, 0.5, 7)
    predicted = forest.predict(vectoriser.transform(split(damaged, offsets[bounds])))
    expected = confusion_matrix(subset.test_labels, predicted).ravel().tolist()
    assert [result.tn, result.fp, result.fn, result.tp] == expected
