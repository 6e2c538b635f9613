import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from textseam.operators.default.layout import OPEN
from textseam.operators.default.network import Network
from textseam.operators.default.surface import CUE_VALUES, CUES
from textseam.operators.model_folder import SHIPPED
from textseam.operators.pinned import alone


@given(st.integers(0, 1000), st.integers(1, 9))
def test_rows_give_the_same_bits_however_they_are_batched(seed, size):
    network, random = Network(SHIPPED / "live.npz"), np.random.default_rng(seed)
    values = random.normal(size=(23, OPEN.width)).astype(np.float32)
    cues = random.integers(CUE_VALUES, size=(23, CUES))
    state = network.new_state()
    batches = [(values[i : i + size], cues[i : i + size]) for i in range(0, 23, size)]
    parts = [network.run_each([state], *batch, alone(len(batch[0]))) for batch in batches]
    whole = network.run(values, cues)
    np.testing.assert_array_equal(np.concatenate(parts), whole)
    assert whole.std(axis=0).min() > 0
