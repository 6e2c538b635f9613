"""What the default detector judges, and what it declines."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ...schemas.events import Kind
from ..compiled import bare_kernel
from .layout import Layout
from .terms import COMMON, NAME

LEAST_WORDS = 200
"""Below this the detector finds under half of the pasted passages (see the results page)."""
LEAST_COMMON_SHARE = 0.2
"""About half the words of English prose are among its 200 commonest; in Dutch, about a tenth."""

_has_word = re.compile(r"[^\W_]").search


def judged(sentences: Sequence[str], kinds: Sequence[Kind] | None) -> list[int]:
    """The indexes of the sentences that are prose and have a letter or a digit."""
    return [
        i
        for i, sentence in enumerate(sentences)
        if (kinds is None or kinds[i] == "prose") and _has_word(sentence)
    ]


def englishness(values: NDArray[np.float32], layout: Layout) -> NDArray[np.int64]:
    """For each sentence, a whole number. Over English prose, their sum is positive."""
    out = np.empty(len(values), np.int64)
    _weigh_classes(values, layout.sizes, out)
    return out


@bare_kernel
def _weigh_classes(values: NDArray[np.float32], roots: int, out: NDArray[np.int64]) -> None:
    for row in range(len(out)):
        balance = values[row, roots + COMMON] ** 2 / LEAST_COMMON_SHARE
        for word_class in range(COMMON, NAME + 1):
            balance -= values[row, roots + word_class] ** 2
        out[row] = round(balance)
