"""Kernels that allocate nothing, and so need not count references to their arrays.

Counting is atomic, and costs more than the work in a short function that takes many arrays.
"""

from typing import cast

import numba

from ..compiled import Function

_BARE = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


def bare_kernel(function: Function) -> Function:
    return cast(Function, numba.njit(cache=True, **_BARE)(function))


def inner_kernel(function: Function) -> Function:
    """One that only other kernels may call. It compiles faster without an entry from Python."""
    return cast(Function, numba.njit(no_cpython_wrapper=True, **_BARE)(function))
