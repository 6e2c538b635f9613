import sys
from dataclasses import replace

import numpy as np
import pytest

from tests.operators.htm import test_spatial_pooler as pooling
from tests.operators.htm.test_temporal_memory import SMALL, noise
from textseam.operators.htm.engine import load_engine
from textseam.operators.htm.temporal_memory import TemporalMemory
from textseam.schemas.errors import TextseamError


@pytest.fixture
def core():
    pytest.importorskip("htm.bindings.algorithms", reason="htm.core is not installed")
    return load_engine("htm.core")


def phrases(settings):
    """A few phrases in random order, with an empty step now and then."""
    stock = noise(40, 3, settings).reshape(8, 5, -1)
    steps = np.concatenate(stock[np.random.default_rng(4).integers(8, size=120)])
    steps[::37] = -1
    return steps


def test_with_no_random_choice_both_memories_give_the_same_scores(core):
    settings = replace(SMALL, columns=512, cells_per_column=1, initial_permanence=0.35, decrement=0)
    steps = phrases(settings)
    ours = TemporalMemory(settings).compute(steps).raw_scores
    assert np.nanmin(ours) == 0
    assert ours == pytest.approx(core.memory(settings).compute(steps).raw_scores, nan_ok=True)


def test_with_several_cells_both_memories_learn_as_fast(core):
    settings = replace(SMALL, columns=512, decrement=0.05, predicted_decrement=0.01)
    ours, theirs = (
        np.nanmean(make(settings).compute(phrases(settings)).raw_scores.reshape(3, -1), axis=1)
        for make in (TemporalMemory, core.memory)
    )
    assert ours == pytest.approx(theirs, abs=0.03)


def test_both_poolers_choose_the_same_columns(core):
    pooler = pooling.train()
    pooler.boosts += np.linspace(0, 1e-3, len(pooler.boosts), dtype=np.float32)  # No ties.
    ours, theirs = (pooling.pool(each, pooling.PATTERNS) for each in (pooler, core.pooler(pooler)))
    assert np.array_equal(np.sort(ours), np.sort(theirs))


def test_an_unknown_engine_is_named():
    with pytest.raises(TextseamError, match="'nupic'"):
        load_engine("nupic")


def test_a_missing_htm_core_is_a_clear_error(monkeypatch):
    monkeypatch.delitem(sys.modules, "textseam.operators.htm.core_adapter", raising=False)
    monkeypatch.setitem(sys.modules, "htm.bindings", None)
    with pytest.raises(TextseamError, match="cannot be imported"):
        load_engine("htm.core")
