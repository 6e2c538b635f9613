"""Repair as a step of a scikit-learn pipeline."""

from collections.abc import Iterable, Mapping
from typing import Any, Self

from sklearn.base import BaseEstimator, TransformerMixin

from .dictionary import Dictionary, english
from .repair import Repair
from .training import count_words


class RepairTransformer(TransformerMixin, BaseEstimator):
    """Restores the damaged words of each text, on that text's evidence alone.

    `dictionary` maps words to their counts; by default it is the shipped English one. `fit` adds
    the words of the training texts, once repaired, with `training_share` of the weight.
    Without `fit`, or with a share of 0, the dictionary is used as it is.

    >>> RepairTransformer().transform(["a fi#lm dirrected by her"])
    ['a film directed by her']
    """

    def __init__(
        self, dictionary: Mapping[str, float] | None = None, training_share: float = 0.5
    ) -> None:
        self.dictionary = dictionary
        self.training_share = training_share

    def fit(self, X: Iterable[str], y: object = None) -> Self:
        if not 0 <= self.training_share < 1:
            raise ValueError(f"training_share must be in [0, 1), not {self.training_share}")
        texts, self.dictionary_ = _texts(X), self._base()
        # Damaged texts would teach their damage as words, so the dictionary mends them first.
        learnt = (
            count_words(Repair(self.dictionary_).texts(texts), 1) if self.training_share else None
        )
        if learnt and learnt.words:
            # A few texts say little about which words are common.
            words = float(learnt.counts.sum())
            share = self.training_share * words / (words + 10_000)
            self.dictionary_ = self.dictionary_.blend(learnt, share)
        return self

    def transform(self, X: Iterable[str]) -> list[str]:
        return Repair(getattr(self, "dictionary_", None) or self._base()).texts(_texts(X))

    def _base(self) -> Dictionary:
        return english() if self.dictionary is None else Dictionary.from_counts(self.dictionary)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags


def _texts(given: Iterable[str]) -> list[str]:
    if isinstance(given, str) or getattr(given, "ndim", 1) != 1:
        raise ValueError("expected a sequence of texts, such as a list or one column")
    texts = list(given)
    for row, text in enumerate(texts):
        if not isinstance(text, str):
            raise ValueError(f"text {row} is a {type(text).__name__}, not a string")
    return texts
