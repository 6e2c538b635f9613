"""Matrix products whose every sum is taken in one order, however many rows there are.

With BLAS, a row's last bits would depend on the rows that came with it.
"""

import numpy as np
from numpy.typing import NDArray

from ..compiled import inlined_kernel, inner_kernel
from ..lanes import load, multiply_add, store

Matrix = NDArray[np.float32]
Panels = NDArray[np.float32]
"""Weights as (panels, inputs, `WIDTH`): each panel serves that many outputs."""

WIDTH = 16
_CACHE_LINE = 64

_Four = tuple[Matrix, Matrix, Matrix, Matrix]


def padded(outputs: Matrix) -> Matrix:
    """An array with zeros added, up to whole panels of outputs."""
    zeros = np.zeros((-len(outputs) % WIDTH, *outputs.shape[1:]))
    return np.concatenate([outputs, zeros], dtype=np.float32)


def to_panels(weights: Matrix) -> Panels:
    """From (outputs, inputs). Each line of a panel lies in one cache line."""
    source = padded(weights).reshape(-1, WIDTH, weights.shape[1]).swapaxes(1, 2)
    room = np.empty(source.nbytes + _CACHE_LINE, np.uint8)
    aligned = room[-room.ctypes.data % _CACHE_LINE :][: source.nbytes]
    panels = aligned.view(np.float32).reshape(source.shape)
    panels[:] = source
    return panels


@inlined_kernel
def _tile(rows: _Four, weights: Panels, panels: tuple[int, int, int, int], outs: _Four) -> None:
    """Four products of a row and a panel at once, which is what fills the registers."""
    (a, b, c, d), (p, q, r, s) = rows, panels
    ap, bq = load(outs[0], p * WIDTH, WIDTH), load(outs[1], q * WIDTH, WIDTH)
    cr, ds = load(outs[2], r * WIDTH, WIDTH), load(outs[3], s * WIDTH, WIDTH)
    inputs = weights.shape[1]
    for i in range(inputs):
        ap = multiply_add(a[i], load(weights, (p * inputs + i) * WIDTH, WIDTH), ap)
        bq = multiply_add(b[i], load(weights, (q * inputs + i) * WIDTH, WIDTH), bq)
        cr = multiply_add(c[i], load(weights, (r * inputs + i) * WIDTH, WIDTH), cr)
        ds = multiply_add(d[i], load(weights, (s * inputs + i) * WIDTH, WIDTH), ds)
    store(outs[0], p * WIDTH, ap)
    store(outs[1], q * WIDTH, bq)
    store(outs[2], r * WIDTH, cr)
    store(outs[3], s * WIDTH, ds)


@inner_kernel
def add_row_products(row: Matrix, weights: Panels, out: Matrix) -> None:
    """Add to each output its weighted inputs. The last tile may repeat its last panel."""
    last = len(weights) - 1
    for p in range(0, len(weights), 4):
        panels = p, min(p + 1, last), min(p + 2, last), min(p + 3, last)
        _tile((row, row, row, row), weights, panels, (out, out, out, out))


@inner_kernel
def add_products(rows: Matrix, weights: Panels, out: Matrix) -> None:
    """The same for many rows, of which four at a time share each weight that is read."""
    last = len(rows) - 1
    for a in range(0, last, 4):
        b, c, d = a + 1, min(a + 2, last), min(a + 3, last)
        four, outs = (rows[a], rows[b], rows[c], rows[d]), (out[a], out[b], out[c], out[d])
        for p in range(len(weights)):
            _tile(four, weights, (p, p, p, p), outs)
    if last % 4 == 0:
        add_row_products(rows[last], weights, out[last])
