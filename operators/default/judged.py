"""What the default detector judges, and what it declines."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ...schemas.events import Kind
from .layout import Layout
from .terms import COMMON, NAME

LEAST_WORDS = 200
"""Below this the detector finds under half of the pasted passages (see the results page)."""
LEAST_COMMON_SHARE = 0.2
"""About half the words of English prose are among its 200 commonest; in Dutch, about a tenth."""

_ENGLISHNESS = np.array([round(1 / LEAST_COMMON_SHARE) - 1, -1, -1, -1], np.int64)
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
    roots = values[:, layout.sizes + COMMON : layout.sizes + NAME + 1]
    return (roots * roots).round().astype(np.int64) @ _ENGLISHNESS
