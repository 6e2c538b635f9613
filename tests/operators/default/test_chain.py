from itertools import product

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from textseam.operators.default.chain import marginals


@given(st.integers(1, 7), st.integers(0, 1000))
def test_marginals_are_those_of_every_labelling_weighed_one_by_one(length, seed):
    potentials = np.random.default_rng(seed).normal(0, 3, (length, 3)).astype(np.float32)
    inside = np.array(list(product((0, 1), repeat=length)))
    change = np.diff(inside, prepend=inside[:, :1])
    events = np.stack([inside, change > 0, change < 0], axis=-1)
    weights = np.exp((events * potentials).sum((1, 2)))
    np.testing.assert_allclose(marginals(potentials), np.average(events, 0, weights), atol=1e-5)
