"""How kernels are compiled: on first use, cached on disk, and releasing the GIL.

Numba caches in the user's own folder where the install is read-only.
"""

import logging
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.runtime.nrt import rtsys

Function = TypeVar("Function", bound=Callable[..., object])

wide = cast(Callable[[Any], int], np.int64)
"""Widens an integer: Numba compiles a kernel anew for each constant or narrow type it is given."""


class _Cache(FunctionCache):
    """Numba's own first loads all that it needs to compile, which is a third of a short run."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        target_context.refresh = lambda: rtsys.initialize(target_context)
        try:
            return FunctionCache.load_overload(self, sig, target_context)
        finally:
            del target_context.refresh


def _compile(function: Function, cache: bool = False, **options: Any) -> Function:
    common: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    compiled: Any = numba.njit(**common, **options)(function)
    if cache:
        compiled._cache = _Cache(function)  # type: ignore[no-untyped-call]
    return cast(Function, compiled)


def kernel(function: Function) -> Function:
    """A kernel that may allocate arrays."""
    return _compile(function, cache=True, _nrt=True)


def bare_kernel(function: Function) -> Function:
    """One that allocates nothing, and so need not count references, which is atomic and slow."""
    return _compile(function, cache=True, _nrt=False)


def summing_kernel(function: Function) -> Function:
    """A bare kernel whose floating-point sums may be reordered, so that they run as vectors."""
    return _compile(function, cache=True, _nrt=False, fastmath={"reassoc", "contract"})


def inner_kernel(function: Function) -> Function:
    """A bare kernel that only others call. It compiles faster without an entry from Python."""
    return _compile(function, _nrt=False, no_cpython_wrapper=True)


def inlined_kernel(function: Function) -> Function:
    """An inner kernel that is copied into each caller, and fitted to its arguments there."""
    return _compile(function, _nrt=False, no_cpython_wrapper=True, forceinline=True)


class _Notice(event.Listener):
    """Explains the wait, once."""

    said = False

    def on_start(self, event: Any) -> None:
        if not self.said:
            self.said = True
            logging.getLogger(__name__).info(
                "Compiling for this machine. Later runs start at once."
            )

    def on_end(self, event: Any) -> None:
        pass


event.register("numba:compile", _Notice())
