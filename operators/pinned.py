"""How one kernel call works on many documents' states.

Numba takes about a microsecond to receive each array, which would be most of the cost of a
document that has one new sentence. So a state's arrays are pinned: their addresses and shapes are
written down once, and a kernel is handed those notes for all the documents as one array.
"""

from collections.abc import Callable, Sequence
from typing import Any, Generic, TypeVar, cast

import numpy as np
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from .compiled import bare_kernel

State = TypeVar("State")
Firsts = NDArray[np.int64]
"""Where each document's share of a batch begins, and where the last one ends."""
Group = tuple[State, NDArray[np.uint8]]
"""The first state, which tells Numba the type of them all, and everyone's notes."""

_LONGEST_NOTE = 4096


class Pinned(Generic[State]):
    """Keeps an array, or a tuple of them, alive. Pin a state again when one is replaced."""

    __slots__ = ("_nbytes", "arrays", "note")

    def __init__(self, arrays: State) -> None:
        note = np.empty(_LONGEST_NOTE, np.uint8)
        self.note = note[: _write_note(arrays, note)].tobytes()
        self.arrays, self._nbytes = arrays, 0

    @property
    def nbytes(self) -> int:
        self._nbytes = self._nbytes or _size(self.arrays)
        return self._nbytes


def group(states: Sequence[Pinned[State]]) -> Group[State]:
    """States of one type, for a kernel. The caller must keep them until the kernel returns."""
    return states[0].arrays, np.frombuffer(b"".join([state.note for state in states]), np.uint8)


def alone(count: int) -> Firsts:
    """The `Firsts` of a batch that is all one document's."""
    return np.array([0, count], np.int64)


def _size(arrays: Any) -> int:
    return sum(map(_size, arrays)) if isinstance(arrays, tuple) else int(arrays.nbytes)


def _member(_: Any, states: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        notes = context.make_array(states[1])(context, builder, builder.extract_value(values[0], 1))
        first = builder.bitcast(notes.data, context.get_data_type(states[0]).as_pointer())
        return context.unpack_value(builder, states[0], builder.gep(first, [values[1]]), align=1)

    return states[0](states, types.int64), generate


def _copy(_: Any, arrays: Any, note: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        layout = context.get_data_type(arrays)
        assert context.get_abi_sizeof(layout) <= _LONGEST_NOTE
        target = context.make_array(note)(context, builder, values[1]).data
        context.pack_value(builder, arrays, values[0], builder.bitcast(target, layout.as_pointer()))
        return context.get_constant(types.int64, context.get_abi_sizeof(layout))

    return types.int64(arrays, note), generate


member = cast(Callable[[Group[State], int], State], intrinsic(_member))
"""Inside a kernel, one state of a group."""
_copy_note = cast(Callable[[object, NDArray[np.uint8]], int], intrinsic(_copy))


@bare_kernel
def _write_note(arrays: object, note: NDArray[np.uint8]) -> int:
    """A bare kernel's arrays have no reference count, so neither have those read from a note."""
    return _copy_note(arrays, note)
