"""A two-state chain over a document's sentences: each is the host's own, or inside a passage."""

import math

import numpy as np
from numpy.typing import NDArray

from ..compiled import bare_kernel, inner_kernel

INSIDE, STARTS, ENDS = range(3)


def marginals(potentials: NDArray[np.float32]) -> NDArray[np.float64]:
    """The probability that each sentence is inside a passage, starts one, or follows one's end.

    A labelling's log weight is the sum of the potentials of those three events (a linear-chain
    conditional random field), and this is the forward-backward pass over it, in log odds.
    """
    result = np.zeros((len(potentials), 3))
    _forward_backward(potentials, result)
    return result


@inner_kernel
def _log_add(a: float, b: float) -> float:
    return max(a, b) + math.log1p(math.exp(-abs(a - b)))


@bare_kernel
def _forward_backward(potentials: NDArray[np.float32], result: NDArray[np.float64]) -> None:
    forward = 0.0
    for t in range(len(potentials)):
        if t > 0:
            into = _log_add(float(potentials[t, STARTS]), forward)
            forward = into - _log_add(0.0, forward + potentials[t, ENDS])
        forward += potentials[t, INSIDE]
        result[t, INSIDE] = forward
    backward = 0.0
    for t in range(len(potentials) - 1, -1, -1):
        result[t, INSIDE] = 1.0 / (1.0 + math.exp(-result[t, INSIDE] - backward))
        if t > 0:
            before, inside = result[t - 1, INSIDE], potentials[t, INSIDE] + backward
            starts, ends = potentials[t, STARTS] + inside, float(potentials[t, ENDS])
            from_outside, from_inside = _log_add(0.0, starts), _log_add(ends, inside)
            total = _log_add(from_outside, before + from_inside)
            result[t, STARTS] = math.exp(starts - total)
            result[t, ENDS] = math.exp(before + ends - total)
            backward = from_inside - from_outside
