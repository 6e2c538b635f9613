"""Training the recipe: the spatial pooler, the two classifiers, then the section regressor."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import GradientBoostingClassifier, GradientBoostingRegressor
from sklearn.metrics import precision_recall_curve

from ...schemas.errors import TextseamError
from ..htm.engine import BUILT_IN, load_engine
from ..htm.spatial_pooler import SpatialPooler, train_pooler
from ..model_folder import write_manifest
from ..retina import RETINA_FILE, Retina
from ..sentences import split_sentences
from ..training.corpus import Progress, TrainingText
from . import settings
from .features import DocumentFeatures, Network
from .folding_features import Folder
from .model import sections_to_score
from .parameters import PARAMETERS_FILE, Classifier, Parameters
from .preparation import Prepared, Preparer
from .trees import Trees

MOST_CHARACTERS = 45_000_000
"""Texts are drawn at random until they have this many."""
_POOLER_INPUTS = 30_000
_PLAIN_SENTENCES = 40_000
_SECTIONS = 40_000


class Example(NamedTuple):
    features: DocumentFeatures
    inside: NDArray[np.bool_]
    """Whether each merged sentence belongs to a case."""


def train_paper(
    texts: Sequence[TrainingText], retina: Retina, folder: Path, seed: int, progress: Progress
) -> None:
    """Write the model to `folder`, from the labelled texts. The retina belongs in the one above."""
    random = np.random.default_rng(seed)
    documents = _draw(texts, random, progress)
    if len(documents) < 2:
        raise TextseamError("The paper's recipe needs two or more labelled texts to train on")
    pooler = _train_pooler([prepared for prepared, _ in documents], retina, seed, progress)
    network = Network(retina, pooler, load_engine(BUILT_IN))
    examples = [
        Example(DocumentFeatures(network, prepared, seed), inside)
        for prepared, inside in progress(documents, "Computing F1 to F9")
    ]
    parameters, importances = fit(examples, pooler, seed, progress)
    folder.mkdir(parents=True, exist_ok=True)
    parameters.save(folder / PARAMETERS_FILE)
    if not (folder.parent / RETINA_FILE).exists():
        retina.save(folder.parent / RETINA_FILE)
    files = [folder / PARAMETERS_FILE, folder.parent / RETINA_FILE]
    write_manifest(folder, "paper", files, seed=seed, importances=importances)


def fit(
    examples: Sequence[Example], pooler: SpatialPooler, seed: int, progress: Progress
) -> tuple[Parameters, dict[str, float]]:
    """The trees, and the importance of F1 to F9 to the closing classifier."""
    stages = iter(progress(range(3), "Fitting the paper's trees"))
    next(stages)
    is_point = np.concatenate([np.diff(example.inside) for example in examples])
    rows = np.concatenate([example.features.live[1:] for example in examples])
    trees, _ = _fit_classifier(rows, is_point, seed)
    precision, recall, thresholds = precision_recall_curve(is_point, trees.predict(rows))
    harmonic = (precision * recall / (precision + recall + 1e-9))[:-1]
    live = Classifier(trees, float(thresholds[harmonic.argmax()]))

    next(stages)
    rows = np.concatenate([example.features.sentences[1:] for example in examples])
    trees, importances = _fit_classifier(rows, is_point, seed)
    closing = Classifier(trees, float(np.quantile(trees.predict(rows), 1 - settings.POINT_SHARE)))

    next(stages)
    regressor = _fit_regressor(examples, closing, seed)
    next(stages, None)
    named = {f"F{i + 1}": round(share, 3) for i, share in enumerate(importances)}
    return Parameters(pooler, live, closing, regressor), named


def _draw(
    texts: Sequence[TrainingText], random: np.random.Generator, progress: Progress
) -> list[tuple[Prepared, NDArray[np.bool_]]]:
    shuffled = (texts[i] for i in random.permutation(len(texts)).tolist())
    labelled = [text for text in shuffled if text.cases is not None]
    enough = np.searchsorted(np.cumsum([len(text.text) for text in labelled]), MOST_CHARACTERS)
    documents = []
    for text in progress(labelled[: enough + 1], "Preparing the paper's texts"):
        prepared = Preparer().feed(split_sentences(text.text))
        middles = np.array([(span.start + span.end) / 2 for span in prepared.spans])
        inside = np.zeros(len(middles), np.bool_)
        for start, end in text.cases or ():
            inside |= (start <= middles) & (middles < end)
        if len(inside) >= settings.FEWEST_SENTENCES:
            documents.append((prepared, inside))
    return documents


def _train_pooler(
    documents: Sequence[Prepared], retina: Retina, seed: int, progress: Progress
) -> SpatialPooler:
    random, inputs = np.random.default_rng(seed), []
    for prepared in documents:
        folded = Folder(retina).feed(prepared)
        spans = [(start, end) for start, end in pairwise(folded.bounds.tolist()) if start < end]
        for i in random.permutation(len(spans))[: _POOLER_INPUTS // len(documents) + 1]:
            inputs.append(folded.bits[slice(*spans[i])].copy())
    shuffled = [inputs[i] for i in random.permutation(len(inputs))]
    shape = replace(settings.POOLER, seed=seed)
    return train_pooler(shape, progress(shuffled, "Training the spatial pooler"))


def _boosting(seed: int) -> dict[str, Any]:
    shape = {"n_estimators": settings.ESTIMATORS, "max_depth": settings.TREE_DEPTH}
    return {**shape, "init": "zero", "min_samples_leaf": 20, "random_state": seed}


def _fit_classifier(
    rows: NDArray[np.float32], is_point: NDArray[np.bool_], seed: int
) -> tuple[Trees, list[float]]:
    """Fit to every point and a sample of the other sentences, then restore the true odds."""
    if not is_point.any():
        raise TextseamError("The paper's recipe needs texts with labelled cases to train on")
    share = min(_PLAIN_SENTENCES / len(rows), 1)
    kept = is_point | (np.random.default_rng(seed).random(len(rows)) < share)
    fitted = GradientBoostingClassifier(**_boosting(seed)).fit(rows[kept], is_point[kept])
    trees = Trees.export(fitted)
    trees.nodes["value"][0] += np.log(share)
    return trees, fitted.feature_importances_.tolist()


def _fit_regressor(examples: Sequence[Example], classifier: Classifier, seed: int) -> Trees:
    """The target is the share of a potential section's sentences that belong to cases."""
    blocks, shares = [], []
    for features, inside in examples:
        sections = sections_to_score(classifier, features)
        blocks.append(features.sections(sections))
        shares += [inside[first:end].mean() for first, end in sections]
    if len(shares) < 2:
        raise TextseamError("There is too little labelled text to train the paper's recipe on")
    kept = np.random.default_rng(seed).permutation(len(shares))[:_SECTIONS]
    rows, targets = np.concatenate(blocks)[kept], np.array(shares)[kept]
    return Trees.export(GradientBoostingRegressor(**_boosting(seed)).fit(rows, targets))
