"""Runs an exported network: a list of dense and LSTM layers, whatever their number and sizes.

Networks are defined in `training/networks.py` alone. Every row goes through the same arithmetic
in the same order, so a result does not depend, even in its last bit, on how rows are batched.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..compiled import bare_kernel, inner_kernel
from ..pinned import Firsts, alone
from .panels import Matrix, Panels, add_products, add_row_products, padded, to_panels

LINEAR, RELU, LSTM, TWO_WAY_LSTM = range(4)
INPUT_LIMIT = 8.0


class Layer(NamedTuple):
    """An LSTM's outputs are the four gates of each direction."""

    kind: int
    weights: Panels
    bias: Matrix
    recurrent: Panels
    """One direction's panels after the other's; empty for a dense layer."""


class Network:
    """Inputs are standardised, and each cue is replaced by its learned vector."""

    def __init__(self, file: Path) -> None:
        with np.load(file) as arrays:
            self._mean, self._scale, self._cues = arrays["mean"], arrays["scale"], arrays["cues"]
            self._layers = []
            for i, kind in enumerate(arrays["kinds"].tolist()):
                weights, bias, recurrent = (arrays[f"{part}{i}"] for part in Layer._fields[1:])
                loops = np.hstack(recurrent).T if kind >= LSTM else weights[:0]
                layer = Layer(kind, to_panels(weights), padded(bias), to_panels(loops))
                self._layers.append(layer)
                self._outputs = len(bias)

    def new_state(self) -> Matrix:
        """The output and the cell of each LSTM's directions, before the first row."""
        size = sum(len(layer.bias) // 2 for layer in self._layers if layer.kind >= LSTM)
        return np.zeros(size, np.float32)

    def run(self, values: Matrix, cues: NDArray[np.int64]) -> Matrix:
        """One row of outputs for each row of a whole document's inputs."""
        return self.run_each([self.new_state()], values, cues, alone(len(values)))

    def run_each(
        self, states: Sequence[Matrix], values: Matrix, cues: NDArray[np.int64], firsts: Firsts
    ) -> Matrix:
        """The same for the next rows of several documents, whose states carry over."""
        rows = np.empty((len(values), self._layers[0].weights.shape[1]), np.float32)
        _prepare(values, self._mean, self._scale, cues, self._cues, rows)
        memories, at = np.array(states), 0
        for kind, weights, bias, recurrent in self._layers:
            inputs, rows = rows, np.empty((len(rows), len(bias)), np.float32)
            _dense(inputs, weights, bias, kind == RELU, rows)
            if kind >= LSTM:
                gates, rows = rows, np.empty((len(rows), len(bias) // 4), np.float32)
                _lstm(gates, recurrent, memories, at, firsts, rows)
                at += len(bias) // 2
        for state, memory in zip(states, memories, strict=True):
            state[:] = memory
        return rows[:, : self._outputs].copy()


@bare_kernel
def _prepare(
    values: Matrix, mean: Matrix, scale: Matrix, cues: NDArray[np.int64], table: Matrix, out: Matrix
) -> None:
    limit, width = np.float32(INPUT_LIMIT), table.shape[2]
    for row in range(len(values)):
        for i in range(len(mean)):
            out[row, i] = min(max((values[row, i] - mean[i]) * scale[i], -limit), limit)
        for cue in range(cues.shape[1]):
            for i in range(width):
                out[row, len(mean) + cue * width + i] = table[cue, cues[row, cue], i]


@bare_kernel
def _dense(inputs: Matrix, weights: Panels, bias: Matrix, rectify: bool, out: Matrix) -> None:
    for row in range(len(out)):
        for i in range(len(bias)):
            out[row, i] = bias[i]
    add_products(inputs, weights, out)
    for row in range(len(out) if rectify else 0):
        for i in range(len(bias)):
            out[row, i] = max(out[row, i], np.float32(0))


@inner_kernel
def _tanh(x: np.float32) -> np.float32:
    """Lambert's continued fraction, within 0.0001. Unlike `math.tanh`, it runs as vectors."""
    f = np.float32
    x = min(max(x, f(-4.97)), f(4.97))
    s = x * x
    above = x * (f(135135) + s * (f(17325) + s * (f(378) + s)))
    return above / (f(135135) + s * (f(62370) + s * (f(3150) + s * f(28))))


@bare_kernel
def _lstm(
    gates: Matrix, recurrent: Panels, memories: Matrix, at: int, firsts: Firsts, out: Matrix
) -> None:
    """Gates stand in the order input, forget, cell, output. The second direction runs back."""
    units, half = recurrent.shape[1], np.float32(0.5)
    directions = out.shape[1] // units
    panels = len(recurrent) // directions
    for document in range(len(memories)):
        first, stop = firsts[document], firsts[document + 1]
        for direction in range(directions):
            hidden = memories[document, at + 2 * units * direction :]
            cell, weights = hidden[units:], recurrent[direction * panels : (direction + 1) * panels]
            for step in range(first, stop):
                row = first + stop - 1 - step if direction else step
                z, result = gates[row, 4 * units * direction :], out[row, direction * units :]
                add_row_products(hidden, weights, z)
                keep, new, leave = z[units:], z[2 * units :], z[3 * units :]
                for i in range(units):
                    cell[i] *= half + half * _tanh(half * keep[i])
                    cell[i] += (half + half * _tanh(half * z[i])) * _tanh(new[i])
                for i in range(units):
                    result[i] = hidden[i] = (half + half * _tanh(half * leave[i])) * _tanh(cell[i])
