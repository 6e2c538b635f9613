"""The networks' one definition, and their export to the arrays that `default/network.py` runs."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

from ..default.network import INPUT_LIMIT, LINEAR, LSTM, RELU, TWO_WAY_LSTM, Network
from ..default.surface import CUE_VALUES
from ..model import MAX_DELAY

CUE_WIDTH = 8

Shape = Sequence[tuple[int, int]]
"""Each layer's kind and its number of units."""

LIVE: Shape = [(RELU, 128), (RELU, 80), (LSTM, 96), (RELU, 64), (LINEAR, 2 * (MAX_DELAY + 1))]
"""For each of the last six sentences: whether the source changes at it, and if it is foreign."""
CLOSING: Shape = [(RELU, 128), (RELU, 64), (TWO_WAY_LSTM, 64), (TWO_WAY_LSTM, 48), (LINEAR, 6)]
"""The chain's three potentials, then the same three events predicted directly."""
SCORER: Shape = [(RELU, 128), (RELU, 32), (LINEAR, 1)]


class Trainable(nn.Module):
    """A network of a given shape, standardised on a sample of its inputs."""

    def __init__(self, shape: Shape, sample: NDArray[Any], cues: int) -> None:
        super().__init__()
        self.kinds = [kind for kind, _ in shape]
        spread = sample.std(axis=0, dtype=np.float64)
        self.mean = torch.tensor(sample.mean(axis=0, dtype=np.float64), dtype=torch.float32)
        self.scale = torch.tensor((spread > 0) / (spread + 1e-6), dtype=torch.float32)
        self.cues = nn.Parameter(0.1 * torch.randn(cues, CUE_VALUES, CUE_WIDTH))
        self.layers = nn.ModuleList()
        width = sample.shape[1] + cues * CUE_WIDTH
        for kind, units in shape:
            if kind < LSTM:
                self.layers.append(nn.Linear(width, units))
            else:
                self.layers.append(nn.LSTM(width, units, bidirectional=kind == TWO_WAY_LSTM))
                for name, bias in self.layers[-1].named_parameters():
                    if name.startswith("bias_hh"):
                        bias.data[units : 2 * units] = torch.linspace(0, 3.5, units)
            width = units * (2 if kind == TWO_WAY_LSTM else 1)

    def forward(self, values: torch.Tensor, cues: torch.Tensor) -> torch.Tensor:
        """Sentences run along the first axis."""
        standard = (values - self.mean).mul_(self.scale).clamp_(-INPUT_LIMIT, INPUT_LIMIT)
        vectors = [nn.functional.embedding(cues[..., i], t) for i, t in enumerate(self.cues)]
        rows = torch.cat([standard, *vectors], dim=-1)
        for kind, layer in zip(self.kinds, self.layers, strict=True):
            rows = layer(rows)[0] if kind >= LSTM else layer(rows)
            rows = rows.relu() if kind == RELU else rows
        return rows


def export(network: Trainable, file: Path) -> None:
    """Write the arrays, and check that they give what the network gives."""
    arrays: dict[str, Any] = {"mean": network.mean, "scale": network.scale, "cues": network.cues}
    for i, (kind, layer) in enumerate(zip(network.kinds, network.layers, strict=True)):
        p = dict(layer.named_parameters())
        if kind < LSTM:
            weights, bias, recurrent = p["weight"], p["bias"], torch.zeros(0, 0, 0)
        else:
            ways = ["l0", "l0_reverse"][: 1 + (kind == TWO_WAY_LSTM)]
            weights = torch.cat([p[f"weight_ih_{way}"] for way in ways])
            bias = torch.cat([p[f"bias_ih_{way}"] + p[f"bias_hh_{way}"] for way in ways])
            recurrent = torch.stack([p[f"weight_hh_{way}"].T for way in ways])
        arrays |= {f"weights{i}": weights, f"bias{i}": bias, f"recurrent{i}": recurrent}
    arrays = {name: array.detach().contiguous().numpy() for name, array in arrays.items()}
    np.savez(file, kinds=network.kinds, **arrays)

    values = network.mean + torch.randn(50, len(network.mean)) / (network.scale + 1)
    cues = torch.randint(CUE_VALUES, (50, len(network.cues)))
    exported = Network(file)
    ours = exported.run(values.numpy(), cues.numpy())
    np.testing.assert_allclose(ours, network(values, cues).detach().numpy(), atol=0.02)
