import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from textseam.operators.htm.settings import MemorySettings
from textseam.operators.htm.temporal_memory import TemporalMemory

SMALL = MemorySettings(
    columns=64,
    active_columns=4,
    cells_per_column=4,
    activation_threshold=3,
    matching_threshold=2,
    new_synapses=4,
    synapses_per_segment=4,
    initial_permanence=0.55,
    decrement=0.2,
)


def spell(letters):
    return np.array([np.arange(4) + 4 * (ord(letter) - ord("A")) for letter in letters], np.int32)


def noise(steps, seed, settings=SMALL):
    order = np.random.default_rng(seed).random((steps, settings.columns)).argsort(axis=1)
    return np.ascontiguousarray(order[:, : settings.active_columns], np.int32)


@pytest.fixture(scope="module")
def trace(shared):
    return json.loads((shared / "checks" / "temporal-memory-trace.json").read_text())


def replay(trace, name, seed=0):
    given = trace[name]["parameters"]
    settings = MemorySettings(
        columns=trace["columns"],
        active_columns=10,
        cells_per_column=given["cellsPerColumn"],
        activation_threshold=given["activationThreshold"],
        matching_threshold=given["minThreshold"],
        new_synapses=given["maxNewSynapseCount"],
        synapses_per_segment=128,
        initial_permanence=given["initialPermanence"],
        connected_permanence=given["connectedPermanence"],
        increment=given["permanenceIncrement"],
        decrement=given["permanenceDecrement"],
        predicted_decrement=given["predictedSegmentDecrement"],
        max_synapses=1 << 21,
        seed=seed,
    )
    steps = np.array([(row + [-1] * 10)[:10] for row in trace["active_columns"]], np.int32)
    return TemporalMemory(settings).compute(steps).raw_scores


def test_every_score_of_the_recorded_trace_is_reproduced(trace):
    assert replay(trace, "exact") == pytest.approx(trace["exact"]["raw_anomaly"], abs=1e-6)


@pytest.mark.parametrize("seed", range(3))
def test_mean_scores_with_eight_cells_agree_with_the_recorded_trace(trace, seed):
    means = replay(trace, "statistical", seed).reshape(6, 100).mean(axis=1)
    assert means == pytest.approx(trace["statistical"]["mean_raw_anomaly_per_100_steps"], abs=0.03)


def test_a_shared_middle_is_told_apart_by_what_came_before_it():
    memory = TemporalMemory(replace(SMALL, predicted_decrement=0.1))
    for letters in ["ABCD", "EBCF"] * 20:
        memory.compute(spell(letters))
        memory.reset()
    assert memory.compute(spell("ABCD"), learn=False).raw_scores.tolist() == [1, 0, 0, 0]
    memory.reset()
    assert memory.compute(spell("ABCF"), learn=False).raw_scores.tolist() == [1, 0, 0, 1]


def test_a_prediction_is_as_old_as_the_first_time_its_transition_was_seen():
    ages = TemporalMemory(replace(SMALL, cells_per_column=1)).compute(spell("ABCABAB")).ages
    assert ages.tolist() == [0, 0, 0, 0, 3, 0, 5]


def test_nothing_is_learnt_with_learning_off():
    memory = TemporalMemory(SMALL)
    assert memory.compute(spell("ABAB" * 5), learn=False).raw_scores.min() == 1
    assert memory.synapse_count == 0


def test_an_empty_step_has_no_score():
    assert np.isnan(TemporalMemory(SMALL).compute(np.full((1, 4), -1, np.int32)).raw_scores[0])


@given(
    cuts=st.lists(st.integers(0, 900), max_size=6),
    punishment=st.sampled_from([0.0, 0.3]),
    cap=st.sampled_from([16, 3000, 1 << 16]),
)
def test_batching_changes_no_score(cuts, punishment, cap):
    settings = replace(SMALL, columns=24, predicted_decrement=punishment, max_synapses=cap)
    steps, memory = noise(900, 1, settings), TemporalMemory(settings)
    pieces = [memory.compute(piece).raw_scores for piece in np.split(steps, sorted(cuts))]
    whole = TemporalMemory(settings).compute(steps).raw_scores
    assert np.array_equal(np.concatenate(pieces), whole)


def test_at_the_cap_it_stops_growing_and_keeps_what_it_uses():
    memory = TemporalMemory(replace(SMALL, columns=2048, cells_per_column=1, max_synapses=4000))
    sizes = []
    for seed in range(40):
        scores = memory.compute(spell("ABCD")).raw_scores
        memory.compute(noise(50, seed, replace(SMALL, columns=2000)) + 48)
        sizes.append(memory.nbytes)
    assert scores.tolist() == [1, 0, 0, 0]
    assert 3000 < memory.synapse_count <= 4000
    assert sizes[10] == sizes[-1]


@pytest.mark.parametrize("steps", [[[0, 1, 2, 64]], [[0, 1]]])
def test_input_of_another_shape_is_refused(steps):
    with pytest.raises(ValueError, match="columns"):
        TemporalMemory(SMALL).compute(np.array(steps, np.int32))
