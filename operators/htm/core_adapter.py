"""htm.core behind our interface. Importing this module fails where htm.core is not installed."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from htm.bindings import algorithms
from htm.bindings.sdr import SDR
from numpy.typing import NDArray

from .settings import MemorySettings
from .spatial_pooler import Bits, Bounds, SpatialPooler
from .temporal_memory import Columns

# What htm.core's process grows by, roughly; it does not report its own size.
_SYNAPSE_BYTES, _SEGMENT_BYTES = 40, 60


class CoreScores(NamedTuple):
    raw_scores: NDArray[np.float32]


class CorePooler:
    """htm.core's spatial pooler, with a trained pooler's synapses. It may break ties otherwise."""

    def __init__(self, trained: SpatialPooler) -> None:
        self._settings = s = trained.settings
        self._pooler = algorithms.SpatialPooler(
            inputDimensions=[s.inputs],
            columnDimensions=[s.columns],
            potentialRadius=s.inputs - 1,
            potentialPct=1 / s.inputs,
            globalInhibition=True,
            localAreaDensity=s.active_columns / s.columns,
            stimulusThreshold=s.stimulus_threshold,
            synPermConnected=s.connected_permanence,
            boostStrength=s.boost_strength,
        )
        for column in range(s.columns):
            self._pooler.setPotential(column, trained.connected[:, column].astype(np.uint32))
            self._pooler.setPermanence(column, trained.connected[:, column].astype(np.float32))
        self._pooler.setBoostFactors(trained.boosts)

    def compute(self, bits: Bits, bounds: Bounds) -> Columns:
        s = self._settings
        columns = np.full((len(bounds) - 1, s.active_columns), -1, np.int32)
        given, active = SDR(s.inputs), SDR(s.columns)
        for step, (start, end) in enumerate(pairwise(bounds.tolist())):
            if start < end:
                given.sparse = bits[start:end]
                self._pooler.compute(given, False, active)
                won = active.sparse
                columns[step, : len(won)] = won
        return columns


class CoreMemory:
    """htm.core's temporal memory. It has no cap on synapses, only one on each cell's segments."""

    def __init__(self, settings: MemorySettings) -> None:
        s = settings
        self._active = SDR(s.columns)
        self._memory = algorithms.TemporalMemory(
            columnDimensions=[s.columns],
            cellsPerColumn=s.cells_per_column,
            activationThreshold=s.activation_threshold,
            minThreshold=s.matching_threshold,
            maxNewSynapseCount=s.new_synapses,
            maxSynapsesPerSegment=s.synapses_per_segment,
            initialPermanence=s.initial_permanence,
            connectedPermanence=s.connected_permanence,
            permanenceIncrement=s.increment,
            permanenceDecrement=s.decrement,
            predictedSegmentDecrement=s.predicted_decrement,
            seed=s.seed + 1,  # For htm.core, 0 asks for a random seed.
        )

    def compute(self, columns: Columns, learn: bool = True) -> CoreScores:
        scores = np.empty(len(columns), np.float32)
        for step, row in enumerate(columns.tolist()):
            self._active.sparse = active = sorted(column for column in row if column >= 0)
            self._memory.compute(self._active, learn)
            scores[step] = self._memory.anomaly if active else np.nan
        return CoreScores(scores)

    def reset(self) -> None:
        self._memory.reset()

    @property
    def nbytes(self) -> int:
        held = self._memory.connections
        return int(held.numSynapses() * _SYNAPSE_BYTES + held.numSegments() * _SEGMENT_BYTES)
