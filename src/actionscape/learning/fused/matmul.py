"""The float32 matrix product and transpose of the networks, in SIMD registers.

BLAS is built for large matrices. At a policy's sizes this is as fast as its best kernels, adds the bias for
free, starts no threads, and gives each row the same bits whatever batch it is part of.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from actionscape.runtime.compiled import CPU_FEATURES, inner

#: Floats in a register, and registers across a tile. Four rows of them fill half of the CPU's registers.
LANES, VECTORS = (16, 4) if "+avx512f" in CPU_FEATURES else (8, 2)
WIDE = LANES * VECTORS

_INT, _VECTOR = ir.IntType(32), ir.VectorType(ir.FloatType(), LANES)


def _tile(rows: int, vectors: int) -> Callable[..., None]:
    """The code for `rows` rows and `vectors` registers of the result. A tile of one register may be cut short."""

    def generate(context: Any, builder: ir.IRBuilder, signature: Any, arguments: list) -> None:
        a, b, start, out = (context.make_array(signature.args[i])(context, builder, arguments[i]) for i in range(4))
        row, column = arguments[4:]
        integer = row.type

        def call(name: str, returns: ir.Type, *values: ir.Value) -> ir.Value:
            kind = ir.FunctionType(returns, [value.type for value in values])
            return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), values)

        def spread(value: ir.Value) -> ir.Value:
            first = builder.insert_element(ir.VectorType(value.type, LANES)(None), value, _INT(0))
            return builder.shuffle_vector(first, first, ir.VectorType(_INT, LANES)(None))

        def address(array: Any, i: ir.Value, j: ir.Value) -> ir.Value:
            down, across = cgutils.unpack_tuple(builder, array.strides)
            across = across if array is a else integer(4)
            offset = builder.add(builder.mul(i, down), builder.mul(j, across))
            return builder.gep(builder.bitcast(array.data, cgutils.voidptr_t), [offset])

        def register(array: Any, i: ir.Value, vector: int) -> ir.Value:
            j = builder.add(column, integer(vector * LANES))
            return builder.bitcast(address(array, i, j), _VECTOR.as_pointer())

        remaining = builder.trunc(builder.sub(builder.extract_value(out.shape, 1), column), _INT)
        lanes = ir.VectorType(_INT, LANES)(list(range(LANES)))
        mask = builder.icmp_signed("<", lanes, spread(remaining if vectors == 1 else _INT(LANES)))

        def load(array: Any, i: ir.Value, vector: int) -> ir.Value:
            source = register(array, i, vector)
            return call(f"llvm.masked.load.v{LANES}f32.p0", _VECTOR, source, _INT(4), mask, _VECTOR(None))

        out_rows = [builder.add(row, integer(i)) for i in range(rows)]
        is_bias = builder.icmp_signed("==", builder.extract_value(start.shape, 0), integer(1))
        sums = [
            [
                cgutils.alloca_once_value(builder, load(start, builder.select(is_bias, integer(0), i), vector))
                for vector in range(vectors)
            ]
            for i in out_rows
        ]
        with cgutils.for_range(builder, builder.extract_value(b.shape, 0)) as loop:
            right = [load(b, loop.index, vector) for vector in range(vectors)]
            for i, row_sums in zip(out_rows, sums, strict=True):
                left = spread(builder.load(builder.bitcast(address(a, i, loop.index), ir.FloatType().as_pointer())))
                for factor, total in zip(right, row_sums, strict=True):
                    builder.store(call(f"llvm.fmuladd.v{LANES}f32", _VECTOR, left, factor, builder.load(total)), total)
        for i, row_sums in zip(out_rows, sums, strict=True):
            for vector, total in enumerate(row_sums):
                value, target = builder.load(total), register(out, i, vector)
                call(f"llvm.masked.store.v{LANES}f32.p0", ir.VoidType(), value, target, _INT(4), mask)

    @intrinsic
    def tile(typing: Any, a: Any, b: Any, start: Any, out: Any, row: Any, column: Any) -> tuple:
        assert all(array.dtype == types.float32 and array.layout == "C" for array in (b, start, out))
        return types.void(a, b, start, out, types.intp, types.intp), generate

    return tile


_wide_tile, _wide_row, _narrow_tile, _narrow_row = (_tile(4, VECTORS), _tile(1, VECTORS), _tile(8, 1), _tile(1, 1))


@inner
def multiply_add(a: np.ndarray, b: np.ndarray, start: np.ndarray, out: np.ndarray) -> None:
    """out = start + a @ b. `start` is `out` itself or a single row; only `a` may be a transposed view."""
    rows, columns = out.shape
    wide_columns = columns - columns % WIDE
    for column in range(0, wide_columns, WIDE):
        for row in range(0, rows - 3, 4):
            _wide_tile(a, b, start, out, row, column)
        for row in range(rows - rows % 4, rows):
            _wide_row(a, b, start, out, row, column)
    for column in range(wide_columns, columns, LANES):
        for row in range(0, rows - 7, 8):
            _narrow_tile(a, b, start, out, row, column)
        for row in range(rows - rows % 8, rows):
            _narrow_row(a, b, start, out, row, column)


_SIDE = 8


@intrinsic
def _transpose_square(typing: Any, source: Any, target: Any, row: Any, column: Any) -> tuple:
    def generate(context: Any, builder: ir.IRBuilder, signature: Any, arguments: list) -> None:
        def line(side: int, down: ir.Value, across: ir.Value, step: int) -> ir.Value:
            kind = signature.args[side]
            array = context.make_array(kind)(context, builder, arguments[side])
            first = cgutils.get_item_pointer(
                context, builder, kind, array, [builder.add(down, down.type(step)), across]
            )
            return builder.bitcast(first, ir.VectorType(ir.FloatType(), _SIDE).as_pointer())

        top, left = arguments[2:]
        lines = [builder.load(line(0, top, left, i), align=4) for i in range(_SIDE)]
        half = _SIDE // 2
        zipped = [[start + i // 2 + i % 2 * _SIDE for i in range(_SIDE)] for start in (0, half)]
        # Zipping the upper half of the lines with the lower half, three times over, transposes eight.
        for _ in range(3):
            lines = [
                builder.shuffle_vector(lines[i], lines[i + half], ir.VectorType(_INT, _SIDE)(order))
                for i in range(half)
                for order in zipped
            ]
        for i, values in enumerate(lines):
            builder.store(values, line(1, left, top, i), align=4)

    return types.void(source, target, types.intp, types.intp), generate


@inner
def transpose(source: np.ndarray, target: np.ndarray) -> None:
    rows, columns = source.shape
    if min(rows, columns) < _SIDE:
        for column in range(columns):
            for row in range(rows):
                target[column, row] = source[row, column]
        return
    # At the edges, squares overlap their neighbours.
    for column in range(0, columns, _SIDE):
        for row in range(0, rows, _SIDE):
            _transpose_square(source, target, min(row, rows - _SIDE), min(column, columns - _SIDE))  # type: ignore[call-arg]
