"""Lanes: a few numbers that a kernel keeps in vector registers, and works on at once.

Numba makes vector code of simple loops only, and never keeps their sums in registers. `+`, `-`,
`*` and `/` take lanes of one length, or lanes and a number, and widen types as NumPy does. LLVM
fits them to whatever registers the machine has.
"""

import operator
from collections.abc import Callable
from typing import Any, cast

import numpy as np
from llvmlite import ir
from numba import from_dtype, types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable
from numba.np.numpy_support import as_dtype

Lanes = Any


class _Lanes(types.Type):
    def __init__(self, dtype: Any, count: int) -> None:
        self.dtype, self.count = dtype, count
        super().__init__(f"{count} lanes of {dtype}")


class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: _Lanes) -> None:
        item = manager.lookup(lanes.dtype).get_value_type()
        vector = ir.VectorType(item, lanes.count)
        super().__init__(manager, lanes, vector)  # type: ignore[no-untyped-call]


register_model(_Lanes)(_Model)


def _intrinsic(define: Callable[..., Any]) -> Callable[..., Lanes]:
    return cast(Callable[..., Lanes], intrinsic(prefer_literal=True)(define))


def _place(context: Any, builder: Any, array: Any, values: Any, lanes: _Lanes) -> Any:
    data = context.make_array(array)(context, builder, values[0]).data
    vector = context.get_value_type(lanes)
    return builder.bitcast(builder.gep(data, [values[1]]), vector.as_pointer())


def _convert(context: Any, builder: Any, value: Any, given: Any, wanted: _Lanes) -> Any:
    vector = context.get_value_type(wanted)
    if not isinstance(given, _Lanes):
        number = context.cast(builder, value, given, wanted.dtype)
        first = builder.insert_element(vector(None), number, ir.IntType(32)(0))
        zeros = ir.VectorType(ir.IntType(32), wanted.count)(None)
        return builder.shuffle_vector(first, first, zeros)
    if given == wanted:
        return value
    signed = given.dtype.signed
    if isinstance(wanted.dtype, types.Float):
        return (builder.sitofp if signed else builder.uitofp)(value, vector)
    return (builder.sext if signed else builder.zext)(value, vector)


@_intrinsic
def load(_: Any, array: Any, at: Any, count: Any) -> Any:
    """A constant number of a contiguous array's items, from item `at` on, unchecked."""
    lanes = _Lanes(array.dtype, count.literal_value)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_place(context, builder, array, values, lanes), align=1)

    return lanes(array, types.int64, count), generate


@_intrinsic
def store(_: Any, array: Any, at: Any, lanes: Any) -> Any:
    """The reverse of `load`."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _place(context, builder, array, values, lanes), align=1)

    return (types.void(array, types.int64, lanes), generate) if array.dtype == lanes.dtype else None


@_intrinsic
def prefetch(_: Any, array: Any, at: Any) -> Any:
    """Start to fetch an item of a contiguous array into the cache, so that waits overlap.

    It is only a hint, and does no harm outside the array.
    """

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        data = context.make_array(array)(context, builder, values[0]).data
        address = builder.bitcast(builder.gep(data, [values[1]]), cgutils.voidptr_t)
        for_reading_data = [cgutils.int32_t(flag) for flag in (0, 3, 1)]
        shape = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        function = cgutils.get_or_insert_function(builder.module, shape, "llvm.prefetch.p0")
        builder.call(function, [address, *for_reading_data])

    return types.void(array, types.int64), generate


@_intrinsic
def low_bytes(_: Any, number: Any) -> Any:
    """The four lowest bytes of an integer, the lowest first."""
    lanes = _Lanes(types.uint8, 4)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.bitcast(values[0], context.get_value_type(lanes))

    return lanes(types.uint32), generate


@_intrinsic
def multiply_add(_: Any, factor: Any, lanes: Any, total: Any) -> Any:
    """`factor * lanes + total`, in one instruction where the machine has it."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector = context.get_value_type(lanes)
        name = f"llvm.fmuladd.v{lanes.count}f{lanes.dtype.bitwidth}"
        shape = ir.FunctionType(vector, [vector] * 3)
        spread = _convert(context, builder, values[0], factor, lanes)
        function = cgutils.get_or_insert_function(builder.module, shape, name)
        return builder.call(function, [spread, *values[1:]])

    return lanes(factor, lanes, lanes), generate


def _result(first: Any, second: Any) -> _Lanes | None:
    counts = {side.count for side in (first, second) if isinstance(side, _Lanes)}
    if len(counts) != 1:
        return None
    items = (side.dtype if isinstance(side, _Lanes) else side for side in (first, second))
    return _Lanes(from_dtype(np.result_type(*map(as_dtype, items))), counts.pop())


def _define(operation: Any, instruction: str) -> None:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        result = signature.return_type
        sides = zip(values, signature.args, strict=True)
        name = "f" * isinstance(result.dtype, types.Float) + instruction
        return getattr(builder, name)(*(_convert(context, builder, *s, result) for s in sides))

    type_callable(operation)(lambda context: _result)
    for sides in ((_Lanes, _Lanes), (_Lanes, types.Number), (types.Number, _Lanes)):
        lower_builtin(operation, *sides)(generate)


_define(operator.add, "add")
_define(operator.sub, "sub")
_define(operator.mul, "mul")
_define(operator.truediv, "div")
