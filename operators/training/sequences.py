"""Fitting the live and the closing network to one long run of training sentences."""

import re
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

from ..default.background import Background
from ..default.chain import marginals
from ..default.features import FeatureOperator
from ..default.layout import CLOSED, OPEN, Layout
from ..default.surface import CUES
from ..model import MAX_DELAY
from .corpus import Progress
from .examples import Example
from .networks import CLOSING, LIVE, Trainable

CONTEXT = 36
"""Sentences kept on each side of a case. Of the long clean stretches, only a sample is kept."""
CLEAN_BLOCK, CLEAN_KEPT, SHORT_DOCUMENT = 100, 0.2, 300
WINDOW, BATCH = 160, 24
LEARNING_RATE = 3e-3


class Rows(NamedTuple):
    """Documents end to end. A network tells where one begins from the position columns."""

    values: NDArray[np.float16]
    cues: NDArray[np.int16]
    inside: NDArray[np.bool_]


def write_rows(
    examples: Iterable[Example], backgrounds: Mapping[int, Background], folder: Path, seed: int
) -> None:
    """Store both networks' inputs on disk, as there may be more than memory holds."""
    random = np.random.default_rng(seed)
    folder.mkdir(parents=True, exist_ok=True)
    with (
        (folder / f"{OPEN.width}.values").open("wb") as open_file,
        (folder / f"{CLOSED.width}.values").open("wb") as closed_file,
        (folder / "cues").open("wb") as cue_file,
        (folder / "inside").open("wb") as inside_file,
    ):
        for example in examples:
            count = len(example.inside)
            kept = np.convolve(example.inside, np.ones(2 * CONTEXT + 1))[CONTEXT:-CONTEXT] > 0
            sampled = random.random(count // CLEAN_BLOCK + 1) < CLEAN_KEPT
            kept |= sampled.repeat(CLEAN_BLOCK)[:count] | (count < SHORT_DOCUMENT)
            for layout, file in ((OPEN, open_file), (CLOSED, closed_file)):
                operator = FeatureOperator(backgrounds[1 - example.host.half], layout)
                values, cues = operator.feed(example.tokens, example.signals)
                file.write(torch.from_numpy(values[kept]).half().numpy().tobytes())
            cue_file.write(cues[kept].astype(np.int16).tobytes())
            inside_file.write(example.inside[kept].tobytes())


def read_rows(folder: Path, layout: Layout) -> Rows:
    return Rows(
        np.memmap(folder / f"{layout.width}.values", np.float16, "r").reshape(-1, layout.width),
        np.fromfile(folder / "cues", np.int16).reshape(-1, CUES),
        np.fromfile(folder / "inside", np.bool_),
    )


def _closing_loss(outputs: torch.Tensor, inside: torch.Tensor) -> torch.Tensor:
    """The chain's log likelihood has the gradient `expected - observed`, so no more is needed."""
    before = torch.cat([inside[:1], inside[:-1]])
    events = torch.stack([inside, inside * (1 - before), before * (1 - inside)], dim=-1)
    potentials = outputs[..., :3]
    chains = potentials.detach().transpose(0, 1).contiguous().numpy()
    expected = torch.from_numpy(np.stack([marginals(chain) for chain in chains], axis=1)).float()
    direct = cross_entropy(outputs[..., 3:], events, weight=torch.tensor([0.3, 0.5, 0.5]))
    return (potentials * (expected - events)).sum(-1).mean() + 3 * direct


def _live_loss(outputs: torch.Tensor, inside: torch.Tensor) -> torch.Tensor:
    change = (inside != inside.roll(1, 0)).float()
    delays = range(MAX_DELAY + 1)
    targets = torch.stack([truth.roll(d, 0) for truth in (change, inside) for d in delays], dim=-1)
    weights = torch.tensor([0.3] * MAX_DELAY + [2.0] + [0.05] * len(delays))
    settled = slice(MAX_DELAY + 1, None)
    return 4 * cross_entropy(outputs[settled], targets[settled], weight=weights)


def optimise(
    network: Trainable, loss: Callable[[], torch.Tensor], steps: Iterable[Any], count: int
) -> None:
    """Muon for the weight matrices, and Adam for the rest."""
    matrices = [p for p in network.layers[:-1].parameters() if p.ndim == 2]
    others = [p for p in network.parameters() if all(p is not m for m in matrices)]
    adam = torch.optim.AdamW(others, LEARNING_RATE, weight_decay=0.01)
    momenta = [torch.zeros_like(matrix) for matrix in matrices]
    for step in steps:
        rate = LEARNING_RATE * min((step + 1) / 30, 1.0, 1.5 * (1 - step / count) + 0.01)
        adam.param_groups[0]["lr"] = rate
        network.zero_grad()
        torch.autograd.backward(loss())
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        adam.step()
        for matrix, momentum in zip(matrices, momenta, strict=True):
            assert matrix.grad is not None
            update = _orthogonal(matrix.grad.lerp(momentum.lerp_(matrix.grad, 0.07), 0.93))
            matrix.data.mul_(1 - 0.05 * rate).sub_(
                update, alpha=rate * 0.2 * max(matrix.shape) ** 0.5
            )


def _orthogonal(matrix: torch.Tensor) -> torch.Tensor:
    """Newton-Schulz steps in single precision: PyTorch's own Muon uses bfloat16, slow on a CPU."""
    tall = matrix.shape[0] > matrix.shape[1]
    x = (matrix.T if tall else matrix) / (torch.linalg.norm(matrix) + 1e-9)
    for _ in range(5):
        gram = x @ x.T
        x = 3.4445 * x + (2.0315 * gram @ gram - 4.775 * gram) @ x
    return torch.as_tensor(x.T if tall else x)


def fit(
    rows: Rows, layout: Layout, steps: int, seed: int, progress: Progress, without: str = "$^"
) -> Trainable:
    """Train one network. `without` matches the families of columns to leave out, for ablations."""
    torch.manual_seed(seed)
    torch.set_flush_denormal(True)
    random = np.random.default_rng(seed)
    sample = rows.values[:: len(rows.values) // 50_000 + 1].astype(np.float32)
    sample[:, [bool(re.match(without, family)) for family in layout.families]] = 0
    network = Trainable(CLOSING if layout.closed else LIVE, sample, CUES)
    cue_mask = not re.match(without, "surface")
    network.cues.data *= cue_mask
    network.cues.requires_grad_(cue_mask)

    def loss() -> torch.Tensor:
        at = random.integers(len(rows.inside), size=BATCH) + np.arange(WINDOW)[:, None]
        values, cues, inside = (torch.from_numpy(np.take(a, at, 0, mode="wrap")) for a in rows)
        outputs = network(values.float(), cues.long())
        return (_closing_loss if layout.closed else _live_loss)(outputs, inside.float())

    name = "closing network" if layout.closed else "live network"
    optimise(network, loss, progress(range(steps), name), steps)
    torch.set_flush_denormal(False)
    return network
