"""The one way in which kernels are compiled: cached on disk, and releasing the GIL."""

from collections.abc import Callable
from typing import TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., object])


def kernel(function: Function) -> Function:
    """Compile on first use. Numba caches in the user's folder where the install is read-only."""
    return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))
