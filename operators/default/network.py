"""Runs an exported network: a list of dense and LSTM layers, whatever their number and sizes.

Networks are defined in `training/networks.py` alone. Every row goes through the same arithmetic
in the same order, so a result does not depend, even in its last bit, on how rows are batched.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..compiled import bare_kernel, inner_kernel, summing_kernel

Matrix = NDArray[np.float32]

LINEAR, RELU, LSTM, TWO_WAY_LSTM = range(4)
INPUT_LIMIT = 8.0
_ROWS = 4


class Layer(NamedTuple):
    """`weights` is (outputs, inputs). An LSTM's outputs are the four gates of each direction."""

    kind: int
    weights: Matrix
    bias: Matrix
    recurrent: Matrix
    """(directions, units, gates); empty for a dense layer."""


class Network:
    """Inputs are standardised, and each cue is replaced by its learned vector."""

    def __init__(self, file: Path) -> None:
        with np.load(file) as arrays:
            self._mean, self._scale, self._cues = arrays["mean"], arrays["scale"], arrays["cues"]
            self._layers = [
                Layer(int(kind), *(arrays[f"{part}{i}"] for part in Layer._fields[1:]))
                for i, kind in enumerate(arrays["kinds"])
            ]

    def new_state(self) -> list[Matrix]:
        """The output and the cell of each layer's directions, before the first row."""
        shapes = (layer.recurrent.shape for layer in self._layers)
        return [np.zeros((directions, 2, units), np.float32) for directions, units, _ in shapes]

    def run(self, values: Matrix, cues: NDArray[np.int64], state: list[Matrix]) -> Matrix:
        """One row of outputs for each row of inputs. `state` carries over to the next call."""
        rows = np.empty((len(values), self._layers[0].weights.shape[1]), np.float32)
        _prepare(values, self._mean, self._scale, cues, self._cues, rows)
        for (kind, weights, bias, recurrent), memory in zip(self._layers, state, strict=True):
            inputs, rows = rows, np.empty((len(rows), len(bias)), np.float32)
            _dense(inputs, weights, bias, 0.0 if kind == RELU else -np.inf, rows)
            if kind >= LSTM:
                gates, rows = rows, np.empty((len(rows), len(bias) // 4), np.float32)
                _lstm(gates, recurrent, memory, rows)
        return rows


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


@summing_kernel
def _dense(inputs: Matrix, weights: Matrix, bias: Matrix, floor: float, out: Matrix) -> None:
    """Four rows by two outputs at a time, to stay in registers. The edges repeat their last."""
    last = len(inputs) - 1
    for a in range(0, len(inputs), _ROWS):
        b, c, d = min(a + 1, last), min(a + 2, last), min(a + 3, last)
        for j in range(0, len(bias), 2):
            k = min(j + 1, len(bias) - 1)
            aj = ak = bj = bk = cj = ck = dj = dk = np.float32(0)
            for i in range(inputs.shape[1]):
                wj, wk = weights[j, i], weights[k, i]
                aj, ak = aj + inputs[a, i] * wj, ak + inputs[a, i] * wk
                bj, bk = bj + inputs[b, i] * wj, bk + inputs[b, i] * wk
                cj, ck = cj + inputs[c, i] * wj, ck + inputs[c, i] * wk
                dj, dk = dj + inputs[d, i] * wj, dk + inputs[d, i] * wk
            for row, first, second in ((d, dj, dk), (c, cj, ck), (b, bj, bk), (a, aj, ak)):
                out[row, k] = max(second + bias[k], np.float32(floor))
                out[row, j] = max(first + bias[j], np.float32(floor))


@inner_kernel
def _tanh(x: np.float32) -> np.float32:
    """Lambert's continued fraction, within 0.0001. Unlike `math.tanh`, it runs as vectors."""
    f = np.float32
    x = min(max(x, f(-4.97)), f(4.97))
    s = x * x
    above = x * (f(135135) + s * (f(17325) + s * (f(378) + s)))
    return above / (f(135135) + s * (f(62370) + s * (f(3150) + s * f(28))))


@bare_kernel
def _lstm(gates: Matrix, recurrent: Matrix, memory: Matrix, out: Matrix) -> None:
    """Gates stand in the order input, forget, cell, output. The second direction runs back."""
    units, half = recurrent.shape[1], np.float32(0.5)
    for direction in range(len(recurrent)):
        hidden, cell, w = memory[direction, 0], memory[direction, 1], recurrent[direction]
        for step in range(len(gates)):
            row = len(gates) - 1 - step if direction else step
            z = gates[row, 4 * units * direction : 4 * units * (direction + 1)]
            for i in range(0, units, 4):
                a, b, c, d = hidden[i], hidden[i + 1], hidden[i + 2], hidden[i + 3]
                wa, wb, wc, wd = w[i], w[i + 1], w[i + 2], w[i + 3]
                for j in range(len(z)):
                    z[j] += a * wa[j] + b * wb[j] + c * wc[j] + d * wd[j]
            enter, keep, new, leave = z[:units], z[units:], z[2 * units :], z[3 * units :]
            for i in range(units):
                cell[i] *= half + half * _tanh(half * keep[i])
                cell[i] += (half + half * _tanh(half * enter[i])) * _tanh(new[i])
            for i in range(units):
                hidden[i] = (half + half * _tanh(half * leave[i])) * _tanh(cell[i])
            result = out[row, direction * units :]
            for i in range(units):
                result[i] = hidden[i]
