"""NumPy's ufuncs and functions, carried out on tensors.

Results have NumPy's types, which Dask declares before anything is computed.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

import gtensor
from _gtensor.exchange import from_numpy_dtype, to_numpy_dtype
from _gtensor.tensor import Tensor
from gtensor._elementwise import OPERATIONS

Function = Callable[..., Any]

UFUNCS: dict[np.ufunc, Function] = {
    **{
        ufunc: function
        for name, function in OPERATIONS.items()
        if isinstance(ufunc := getattr(np, name, None), np.ufunc)
    },
    np.matmul: gtensor.matmul,
    np.fabs: gtensor.abs,
    np.rint: gtensor.round,
}


def dtype_of(x: Tensor) -> Any:
    return to_numpy_dtype(x.dtype)


def as_dtype(x: Any, dtype: Any) -> Tensor:
    """`x` as a tensor, which is copied only if `dtype` is given and isn't its own."""
    return gtensor.asarray(x, dtype=None if dtype is None else from_numpy_dtype(np.dtype(dtype)))


def _is_weak(value: object) -> bool:
    return type(value) in (int, float, complex)


def call_ufunc(ufunc: np.ufunc, inputs: list[Any], dtype: Any = None) -> Tensor:
    operands = [value if _is_weak(value) else gtensor.asarray(value) for value in inputs]
    given: Any = (*(type(x) if _is_weak(x) else dtype_of(x) for x in operands), None)
    signature: Any = (*[None] * ufunc.nin, None if dtype is None else np.dtype(dtype))
    *wanted, result = ufunc.resolve_dtypes(given, signature=signature)
    # An integer stays a literal, which compares exactly even when the type can't hold it.
    converted = [
        x if type(x) is int else as_dtype(x, to) for x, to in zip(operands, wanted, strict=True)
    ]
    return as_dtype(UFUNCS[ufunc](*converted), result)


def _promote(values: Any) -> list[Tensor]:
    operands = [value if _is_weak(value) else gtensor.asarray(value) for value in values]
    common = np.result_type(*(x if _is_weak(x) else dtype_of(x) for x in operands))
    return [as_dtype(x, common) for x in operands]


def _reduction(function: Function) -> Function:
    def reduce(a: Any, axis: Any = None, dtype: Any = None, keepdims: bool | None = False) -> Any:
        return as_dtype(function(as_dtype(a, dtype), axis=axis, keepdims=bool(keepdims)), dtype)

    return reduce


def _deviation(function: Function) -> Function:
    def reduce(
        a: Any, axis: Any = None, dtype: Any = None, *, ddof: float = 0, keepdims: bool = False
    ) -> Any:
        return function(as_dtype(a, dtype), axis=axis, correction=ddof, keepdims=keepdims)

    return reduce


def _scan(function: Function) -> Function:
    def scan(a: Any, axis: int | None = None, dtype: Any = None) -> Any:
        source = as_dtype(a, dtype)
        flat = gtensor.flatten(source) if axis is None else source
        return as_dtype(function(flat, axis=axis), dtype)

    return scan


def _full_like(
    a: Any, fill_value: Any, dtype: Any = None, order: str = "K", *, shape: Any = None
) -> Tensor:
    value = as_dtype(fill_value, dtype_of(a) if dtype is None else dtype)
    return gtensor.copy(gtensor.broadcast_to(value, _as_shape(a.shape if shape is None else shape)))


def _filled_like(value: int) -> Function:
    return lambda a, *arguments, **keywords: _full_like(a, value, *arguments, **keywords)


def _as_shape(shape: Any) -> tuple[int, ...]:
    return tuple(shape) if np.iterable(shape) else (shape,)


def _array(data: Any, dtype: Any = None, *, ndmin: int = 0) -> Tensor:
    x = gtensor.copy(as_dtype(data, dtype))
    return gtensor.reshape(x, (1,) * (ndmin - x.ndim) + x.shape)


def _clip(a: Any, a_min: Any = None, a_max: Any = None) -> Tensor:
    raised = a if a_min is None else call_ufunc(np.maximum, [a, a_min])
    return raised if a_max is None else call_ufunc(np.minimum, [raised, a_max])


def _swapaxes(a: Tensor, axis1: int, axis2: int) -> Tensor:
    axes = list(range(a.ndim))
    axes[axis1], axes[axis2] = axes[axis2], axes[axis1]
    return gtensor.permute_dims(a, tuple(axes))


def _einsum(equation: str, *operands: Any, dtype: Any = None, optimize: Any = False) -> Tensor:
    return gtensor.einsum(equation, *(as_dtype(x, dtype) for x in _promote(operands)))


def _tensordot(a: Any, b: Any, axes: Any = 2) -> Tensor:
    first, second = _promote([a, b])
    return gtensor.tensordot(first, second, axes)


_REDUCTIONS = """
    all any argmax argmin count_nonzero max mean min nanmax nanmean nanmin nansum prod sum
"""
FUNCTIONS: dict[Function, Function] = {
    **{getattr(np, name): _reduction(getattr(gtensor, name)) for name in _REDUCTIONS.split()},
    np.amax: _reduction(gtensor.max),
    np.amin: _reduction(gtensor.min),
    np.std: _deviation(gtensor.std),
    np.var: _deviation(gtensor.var),
    np.cumprod: _scan(gtensor.cumulative_prod),
    np.cumsum: _scan(gtensor.cumulative_sum),
    np.dot: lambda a, b: gtensor.dot(*_promote([a, b])),
    np.einsum: _einsum,
    np.tensordot: _tensordot,
    np.clip: _clip,
    np.imag: gtensor.imag,
    np.real: gtensor.real,
    np.where: lambda condition, x, y: gtensor.where(as_dtype(condition, bool), *_promote([x, y])),
    np.array: _array,
    np.asanyarray: lambda a, dtype=None: as_dtype(a, dtype),
    np.asarray: lambda a, dtype=None: as_dtype(a, dtype),
    np.empty_like: _filled_like(0),
    np.full_like: _full_like,
    np.ones_like: _filled_like(1),
    np.zeros_like: _filled_like(0),
    np.broadcast_to: lambda array, shape: gtensor.broadcast_to(array, _as_shape(shape)),
    np.concatenate: lambda arrays, axis=0: gtensor.concat(_promote(arrays), axis=axis),
    np.copy: lambda a: gtensor.copy(a),
    np.expand_dims: lambda a, axis: gtensor.expand_dims(a, axis=axis),
    np.moveaxis: gtensor.moveaxis,
    np.ravel: lambda a: gtensor.flatten(a),
    np.reshape: lambda a, shape: gtensor.reshape(a, _as_shape(shape)),
    np.squeeze: lambda a, axis=None: gtensor.squeeze(a, axis),
    np.stack: lambda arrays, axis=0: gtensor.stack(_promote(arrays), axis=axis),
    np.swapaxes: _swapaxes,
    np.take: lambda a, indices, axis=None: gtensor.take(
        gtensor.flatten(a) if axis is None else a, gtensor.asarray(indices), axis=axis
    ),
    np.transpose: lambda a, axes=None: a.T if axes is None else gtensor.permute_dims(a, axes),
    # These read a shape, a type or one position, and no elements.
    np.unravel_index: lambda index, shape: np.unravel_index(int(index), shape),
    np.ndim: lambda a: a.ndim,
    np.shape: lambda a: a.shape,
    np.result_type: lambda *items: np.result_type(
        *(dtype_of(item) if isinstance(item, Tensor) else item for item in items)
    ),
}
