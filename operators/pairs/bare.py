"""Kernels that allocate nothing, and so need not count references to their arrays.

Counting is atomic, and costs more than the work in a short function that takes many arrays.
"""

from collections.abc import Callable
from typing import Any, cast

import numba
import numpy as np

from ..compiled import Function

wide = cast(Callable[[Any], int], np.int64)
"""Widens an integer: Numba compiles a kernel anew for each constant or narrow type it is given."""

_BARE: dict[str, Any] = {
    "nogil": True,
    "error_model": "numpy",
    "_nrt": False,
    "no_cfunc_wrapper": True,
}
_INNER: dict[str, Any] = _BARE | {"no_cpython_wrapper": True}


def bare_kernel(function: Function) -> Function:
    return cast(Function, numba.njit(cache=True, **_BARE)(function))


def inner_kernel(function: Function) -> Function:
    """One that only other kernels may call. It compiles faster without an entry from Python."""
    return cast(Function, numba.njit(**_INNER)(function))
