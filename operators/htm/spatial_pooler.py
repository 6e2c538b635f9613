"""The spatial pooler: it turns any sparse input into a fixed number of active columns."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from ..compiled import kernel
from .settings import PoolerSettings
from .temporal_memory import Columns

Bits = NDArray[np.int32]
Bounds = NDArray[np.int64]


class SpatialPooler:
    """Gives similar inputs similar columns. It is trained once, and then shared by all documents.

    `connected[bit, column]` is 1 for a connected synapse. An empty input activates no column.
    """

    def __init__(
        self, settings: PoolerSettings, connected: NDArray[np.uint8], boosts: NDArray[np.float32]
    ) -> None:
        if (
            connected.shape != (settings.inputs, settings.columns)
            or len(boosts) != settings.columns
        ):
            raise ValueError("the pooler's synapses do not have the shape of its settings")
        self.settings = settings
        self.connected = connected
        self.boosts = boosts

    def compute(self, bits: Bits, bounds: Bounds) -> Columns:
        """The active columns for each input, where input `i` is `bits[bounds[i]:bounds[i + 1]]`."""
        s = self.settings
        columns = np.full((len(bounds) - 1, s.active_columns), -1, np.int32)
        if not _inhibit(self.connected, self.boosts, s.stimulus_threshold, bits, bounds, columns):
            raise ValueError(f"input bits must be from 0 to {s.inputs - 1}")
        return columns


def train_pooler(settings: PoolerSettings, inputs: Iterable[Bits]) -> SpatialPooler:
    """Learn by Hebb's rule, while boosting the columns that seldom win."""
    s, random = settings, np.random.default_rng(settings.seed)
    size = max(round(s.potential_share * s.inputs), 1)
    pools = np.array([random.choice(s.inputs, size, replace=False) for _ in range(s.columns)])
    permanences = s.connected_permanence * random.uniform(0, 2, pools.shape)
    connected = np.zeros((s.inputs, s.columns), np.uint8)
    connected[pools, np.arange(s.columns)[:, None]] = permanences >= s.connected_permanence
    pooler = SpatialPooler(s, connected, np.ones(s.columns, np.float32))
    duty = np.full(s.columns, s.active_columns / s.columns)
    for bits in inputs:
        row = pooler.compute(bits, np.array([0, len(bits)]))[0]
        won = row[row >= 0]
        if not len(won):
            continue
        change = np.full(s.inputs, -s.decrement)
        change[bits] = s.increment
        permanences[won] = np.clip(permanences[won] + change[pools[won]], 0, 1)
        connected[pools[won], won[:, None]] = permanences[won] >= s.connected_permanence
        duty *= 1 - 1 / s.duty_period
        duty[won] += 1 / s.duty_period
        pooler.boosts[:] = np.exp(s.boost_strength * (duty.mean() - duty))
    return pooler


@kernel
def _inhibit(
    connected: NDArray[np.uint8],
    boosts: NDArray[np.float32],
    stimulus_threshold: int,
    bits: Bits,
    bounds: Bounds,
    columns: Columns,
) -> bool:
    """Global inhibition: the columns of highest boosted overlap win, the best first."""
    width = columns.shape[1]
    overlaps, best = np.empty(len(boosts), np.uint16), np.empty(width, np.float32)
    for step in range(len(columns)):
        if bounds[step] == bounds[step + 1]:
            continue
        for column in range(len(overlaps)):
            overlaps[column] = 0
        for i in range(bounds[step], bounds[step + 1]):
            if not 0 <= bits[i] < len(connected):
                return False
            row = connected[bits[i]]
            for column in range(len(overlaps)):
                overlaps[column] += row[column]
        for place in range(width):
            best[place] = 0
        floor = best[0]
        for column in range(len(overlaps)):
            score = np.float32(overlaps[column]) * boosts[column]
            if score > floor and overlaps[column] >= stimulus_threshold:
                place = width - 1
                while place and best[place - 1] < score:
                    best[place], columns[step, place] = best[place - 1], columns[step, place - 1]
                    place -= 1
                best[place], columns[step, place] = score, column
                floor = best[width - 1]
    return True
