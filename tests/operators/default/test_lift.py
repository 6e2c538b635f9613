import math

import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from textseam.operators.default.background import RARITY
from textseam.operators.default.lift import (
    CLASSES,
    FAR,
    LEFT,
    MEASURES,
    RADII,
    RIGHT,
    SUMS,
    WORK_ROWS,
    lift,
    walk,
)
from textseam.operators.default.terms import RARE, TermIndex
from textseam.operators.normaliser import Normaliser

DOCUMENTS = st.lists(st.lists(st.sampled_from("abcdefgh"), max_size=6), min_size=1, max_size=45)


@numba.njit
def closed_sums(terms, count):
    echoes = np.zeros((2, len(terms.ids)), np.int64)
    for side in range(2):
        walk(terms, 0, count, 1 - 2 * side, np.zeros(len(terms.levels), np.int64), echoes[side])
    sums, sizes = np.zeros((count, SUMS), np.float32), np.zeros((count, CLASSES), np.float32)
    lift(terms, 0, count, True, echoes[0], echoes[1], np.empty((WORK_ROWS, MEASURES)), sums, sizes)
    return sums


@given(DOCUMENTS.filter(lambda document: any(document)))
def test_lift_and_cohesion_follow_their_formulas(document):
    tokens = Normaliser().feed([" ".join(words) for words in document])
    index = TermIndex(np.zeros(1, np.uint16), triples=True)
    index.add(tokens, np.full(len(tokens.keys), -1, np.int32))
    sums = closed_sums(index.terms, len(document))
    p = 1 / RARITY[index.terms.levels[0]]

    def smoothed(word, part, chance, prior):
        return (sum(word in s for s in part) / chance + prior) / (sum(map(len, part)) + prior)

    for i, sentence in enumerate(document):
        for r, radius in enumerate(RADII):
            first, stop, m = max(i - radius, 0), i + radius + 1, 600 + 10 * radius
            expected = dict.fromkeys((FAR, LEFT, RIGHT), 0.0)
            for word in set(sentence):
                ratio = smoothed(word, document[:first] + document[stop:], p, 8000)
                expected[FAR] += math.log(0.15 + 0.85 * ratio)
                expected[LEFT] += math.log(smoothed(word, document[first:i], ratio * p, m))
                expected[RIGHT] += math.log(smoothed(word, document[i + 1 : stop], ratio * p, m))
            for measure, value in expected.items():
                assert sums[i, RARE * MEASURES + measure + r] == pytest.approx(value, abs=1e-3)
