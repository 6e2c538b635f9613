from dataclasses import replace

import numpy as np
import pytest

from textseam.operators.htm.settings import PoolerSettings
from textseam.operators.htm.spatial_pooler import train_pooler

SETTINGS = PoolerSettings(inputs=400, columns=200, active_columns=10, potential_share=0.5)
PATTERNS = np.random.default_rng(0).permutation(400).astype(np.int32).reshape(10, 40)


def noisy(pattern, random):
    return np.unique(np.append(random.permutation(pattern)[:28], random.integers(400, size=12)))


def pool(pooler, inputs):
    bounds = np.cumsum([0, *map(len, inputs)])
    return pooler.compute(np.concatenate(inputs).astype(np.int32), bounds)


def train(settings=SETTINGS, rounds=40):
    random = np.random.default_rng(1)
    inputs = [noisy(p, random).astype(np.int32) for _ in range(rounds) for p in PATTERNS]
    return train_pooler(settings, inputs)


def kept_under_noise(pooler):
    random = np.random.default_rng(2)
    pairs = zip(
        pool(pooler, PATTERNS), pool(pooler, [noisy(p, random) for p in PATTERNS]), strict=True
    )
    return np.mean([len(set(clean) & set(damaged)) for clean, damaged in pairs])


def test_the_columns_of_highest_boosted_overlap_win():
    pooler = train()
    for bits, won in zip(PATTERNS, pool(pooler, PATTERNS), strict=True):
        overlaps = pooler.connected[bits].sum(axis=0).astype(np.float32) * pooler.boosts
        assert won.tolist() == np.argsort(-overlaps, kind="stable")[:10].tolist()


def test_training_makes_it_keep_more_of_its_columns_under_noise():
    assert kept_under_noise(train()) > max(kept_under_noise(train(rounds=0)) + 2, 7)


def test_different_inputs_share_few_columns():
    assert len(np.unique(pool(train(), PATTERNS))) > 80


def test_a_seed_fixes_the_pooler():
    assert np.array_equal(train().connected, train().connected)
    assert not np.array_equal(train().connected, train(replace(SETTINGS, seed=1)).connected)


def test_an_empty_input_activates_nothing():
    assert (pool(train(rounds=0), [PATTERNS[0][:0]]) == -1).all()


def test_a_bit_outside_the_input_is_refused():
    with pytest.raises(ValueError, match="from 0 to 399"):
        pool(train(rounds=0), [np.array([400])])
