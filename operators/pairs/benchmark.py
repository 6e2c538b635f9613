"""The corruption benchmark of section 6: what damage costs a fixed classifier, and what helps."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import RandomForestClassifier

from ...schemas.errors import TextseamError
from .characters import Codes, Offsets, join
from .corruption import damage_documents
from .dictionary import Dictionary
from .features import ChunkFeatures, paper_vectoriser
from .repair import Repair
from .transformer import RepairTransformer

UNDAMAGED = "___"
Predict = Callable[[Codes, Offsets], NDArray[np.bool_]]


@dataclass(frozen=True)
class Grid:
    """The settings of Algorithms 6 and 7. The defaults are the paper's."""

    subsets: int = 30
    kinds: Sequence[str] = ("__I", "_D_", "_DI", "B__", "B_I", "BD_", "BDI")
    characters: Sequence[int] = (1, 3, 9)
    percents: Sequence[int] = (1, 5, 20, 50, 80, 95)
    negatives: int = 4000
    train_share: float = 0.5
    seed: int = 47

    @property
    def data_sets(self) -> int:
        """Equation 1."""
        return self.subsets * (1 + len(self.kinds) * len(self.characters) * len(self.percents))

    def seeds(self) -> list[int]:
        """One for each subset. A smaller grid has the first seeds of a larger one."""
        shuffled = np.random.RandomState(self.seed).permutation(1_000_000)
        return [int(seed) for seed in shuffled[: self.subsets]]

    def damages(self) -> Iterator[tuple[str, int, int]]:
        yield UNDAMAGED, 0, 0
        for characters in self.characters:
            for kind in self.kinds:
                for percent in self.percents:
                    yield kind, characters, percent


class Subset(NamedTuple):
    train: list[str]
    train_labels: NDArray[np.bool_]
    test: list[str]
    test_labels: NDArray[np.bool_]


class Result(NamedTuple):
    """A row of Table 4, for one method. In a summary the counts are means and the seed is 0."""

    method: str
    kind: str
    characters: int
    percent: int
    seed: int
    tp: float
    tn: float
    fp: float
    fn: float

    @property
    def f1(self) -> float:
        """Equation 4."""
        return 2 * self.tp / (2 * self.tp + self.fp + self.fn) if self.tp else 0.0

    @property
    def mcc(self) -> float:
        """Equation 5, and 0 where a whole row or column of the confusion matrix is empty."""
        tp, tn, fp, fn = self[5:]
        scale = math.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn))
        return (tp * tn - fp * fn) / scale if scale else 0.0


def prepare(text: str) -> str:
    """Section 6.1: no punctuation, and a placeholder for each number."""
    return re.sub(r"\b\d+\b", "<NUMBER>", re.sub(r"[^\w\s]|_", "", text))


def draw_subset(texts: Sequence[str], labels: Sequence[bool], grid: Grid, seed: int) -> Subset:
    """Algorithm 6: every positive text and a sample of the others, split at random."""
    random, positive = np.random.RandomState(seed), np.array(labels, bool)
    negatives = random.permutation(np.flatnonzero(~positive))[: grid.negatives]
    rows = random.permutation(np.concatenate([np.flatnonzero(positive), negatives]))
    train, test = np.split(rows, [int(len(rows) * grid.train_share)])
    if len(set(positive[train])) < 2 or len(set(positive[test])) < 2:
        raise TextseamError(
            f"too few texts: {positive.sum()} positive and {len(negatives)} negative do not give "
            "both classes to training and to testing"
        )
    return Subset(
        [prepare(texts[i]) for i in train],
        positive[train],
        [prepare(texts[i]) for i in test],
        positive[test],
    )


def run_subset(
    subset: Subset, grid: Grid, seed: int, methods: Sequence[str]
) -> Iterator[list[Result]]:
    """Train once, then give each data set's results: one for each method."""
    predictors = _train(subset, seed, methods)
    codes, bounds = join(subset.test)
    for kind, characters, percent in grid.damages():
        damaged, offsets = damage_documents(codes, bounds, kind, characters, percent / 100, seed)
        results = []
        for method in methods:
            predicted = predictors[method](damaged, offsets[bounds])
            tn, fp, fn, tp = np.bincount(2 * subset.test_labels + predicted, minlength=4).tolist()
            results.append(Result(method, kind, characters, percent, seed, tp, tn, fp, fn))
        yield results


def summarise(results: Sequence[Result]) -> list[Result]:
    """Section 6.6: the counts averaged over the subsets."""
    groups: dict[tuple[str, str, int, int], list[tuple[float, ...]]] = {}
    for result in results:
        groups.setdefault(result[:4], []).append(result[5:])
    return [Result(*key, 0, *np.mean(counts, axis=0).tolist()) for key, counts in groups.items()]


def symspell(dictionary: Dictionary) -> Callable[[str], str]:
    """symspellpy's likeliest word within three edits, from the same words and counts as ours."""
    try:
        from symspellpy import SymSpell, Verbosity
        from symspellpy.editdistance import DistanceAlgorithm, EditDistance
    except ImportError as error:
        raise TextseamError("the symspell method needs the symspellpy package") from error
    # Its distance in C++ is a package of its own, and gives the same results several times faster.
    fast = find_spec("editdistpy")
    distance = DistanceAlgorithm.DAMERAU_OSA_FAST if fast else DistanceAlgorithm.DAMERAU_OSA
    speller = SymSpell(max_dictionary_edit_distance=3, distance_comparer=EditDistance(distance))
    for word, count in zip(dictionary.words.split(), dictionary.counts.tolist(), strict=True):
        speller.create_dictionary_entry(word, math.ceil(count))

    def correct(chunk: str) -> str:
        suggestions = speller.lookup(chunk.lower(), Verbosity.TOP, include_unknown=True)
        return str(suggestions[0].term)

    return correct


def _train(subset: Subset, seed: int, methods: Sequence[str]) -> dict[str, Predict]:
    def fit(vectoriser: Any) -> tuple[Any, Any]:
        try:
            features = vectoriser.fit_transform(subset.train)
        except ValueError as error:
            raise TextseamError("the texts have no words but stop words") from error
        return vectoriser, RandomForestClassifier(random_state=seed).fit(
            features, subset.train_labels
        )

    def predictor(features: ChunkFeatures, forest: Any) -> Predict:
        undamaged = features.transform(*join(subset.test))
        usual = forest.predict(undamaged)

        def predict(codes: Codes, bounds: Offsets) -> NDArray[np.bool_]:
            """Only the texts whose features have changed are classified again."""
            rows, predicted = features.transform(codes, bounds), np.array(usual)
            changed = np.flatnonzero((rows - undamaged).getnnz(axis=1))
            if len(changed):
                predicted[changed] = forest.predict(rows[changed])
            return predicted

        return predict

    words, forest = fit(paper_vectoriser())
    predictors = {"plain": predictor(ChunkFeatures(words), forest)}
    if "repair" in methods or "symspell" in methods:
        dictionary = RepairTransformer().fit(subset.train).dictionary_
        repair = Repair(dictionary, cache_size=1 << 18)
        predictors["repair"] = lambda *text: predictors["plain"](*repair.documents(*text))
        if "symspell" in methods:
            predictors["symspell"] = predictor(ChunkFeatures(words, symspell(dictionary)), forest)
    if "ngrams" in methods:
        ngrams, ngram_forest = fit(
            paper_vectoriser(analyzer="char_wb", ngram_range=(2, 4), stop_words=None)
        )
        predictors["ngrams"] = predictor(ChunkFeatures(ngrams), ngram_forest)
    return predictors
