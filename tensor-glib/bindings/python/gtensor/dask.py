"""Tensors as the chunks of a Dask array. This module needs Dask and NumPy 2."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any

import dask.array
import numpy as np
from dask.sizeof import sizeof
from numpy.lib.mixins import NDArrayOperatorsMixin

import gtensor
from _gtensor.tensor import Tensor
from gtensor._numpy_calls import FUNCTIONS, UFUNCS, Function, as_dtype, call_ufunc, dtype_of

__all__ = ["Chunk", "from_array", "to_tensor"]


def _unwrap(value: Any) -> Any:
    if isinstance(value, list | tuple):
        items = map(_unwrap, value)
        return list(items) if isinstance(value, list) else tuple(items)
    return value.tensor if isinstance(value, Chunk) else value


def _call(function: Function, arguments: Any, keywords: dict[str, Any]) -> Any:
    given = {name: _unwrap(value) for name, value in keywords.items()}
    if given.get("out") is None:
        given.pop("out", None)
    result = FUNCTIONS[function](*_unwrap(arguments), **given)
    return Chunk(result) if isinstance(result, Tensor) else result


def _method(function: Function) -> Function:
    return lambda *arguments, **keywords: _call(function, arguments, keywords)


def _variadic_method(function: Function) -> Function:
    """For the methods that take `(2, 3)` and `2, 3` alike."""
    return lambda self, *items: function(self, *([items] if len(items) > 1 else items))


def _is_known(cls: type) -> bool:
    """Other arrays, Dask's own among them, are left to handle a call themselves."""
    return issubclass(cls, Chunk) or cls is np.ndarray or not hasattr(cls, "__array_function__")


class Chunk(NDArrayOperatorsMixin):
    """A tensor with NumPy's protocols and dtype. It shares the memory of what it is given.

    tensor-glib does all the arithmetic. A NumPy function that it doesn't cover is a `TypeError`.
    """

    # Above NumPy's arrays and below Dask's.
    __array_priority__ = 10.0
    __slots__ = ("__weakref__", "tensor")

    def __init__(self, data: object) -> None:
        self.tensor: Tensor = gtensor.asarray(_unwrap(data))

    @property
    def dtype(self) -> Any:
        return dtype_of(self.tensor)

    @property
    def shape(self) -> tuple[int, ...]:
        return self.tensor.shape

    @property
    def ndim(self) -> int:
        return self.tensor.ndim

    @property
    def size(self) -> int:
        return self.tensor.size

    @property
    def nbytes(self) -> int:
        return self.size * self.tensor.dtype.get_item_size()

    T = property(_method(np.transpose))
    real = property(_method(np.real))
    imag = property(_method(np.imag))

    all = _method(np.all)
    any = _method(np.any)
    copy = _method(np.copy)
    max = _method(np.max)
    mean = _method(np.mean)
    min = _method(np.min)
    prod = _method(np.prod)
    ravel = _method(np.ravel)
    reshape = _variadic_method(np.reshape)
    squeeze = _method(np.squeeze)
    sum = _method(np.sum)
    transpose = _variadic_method(np.transpose)

    def astype(self, dtype: Any, *, casting: Any = "unsafe", copy: bool = True) -> Chunk:
        if not np.can_cast(self.dtype, dtype, casting):
            raise TypeError(f"astype: {self.dtype} to {np.dtype(dtype)} isn't {casting!r}")
        converted = as_dtype(self.tensor, dtype)
        return Chunk(gtensor.copy(converted) if copy and converted is self.tensor else converted)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return self.tensor.__array__(dtype, copy)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **keywords: Any) -> Any:
        outputs = keywords.pop("out", ())
        if method != "__call__" or ufunc not in UFUNCS or keywords.keys() - {"dtype"}:
            return NotImplemented
        if not all(_is_known(type(value)) for value in (*inputs, *outputs)):
            return NotImplemented
        result = call_ufunc(ufunc, _unwrap(list(inputs)), **keywords)
        if not outputs:
            return Chunk(result)
        [output] = outputs
        Chunk(output)[...] = Chunk(result).astype(output.dtype, casting="same_kind", copy=False)
        return output

    def __array_function__(
        self, function: Function, types: Collection[type], arguments: Any, keywords: dict[str, Any]
    ) -> Any:
        if function not in FUNCTIONS or not all(map(_is_known, types)):
            return NotImplemented
        return _call(function, arguments, keywords)

    def __getitem__(self, key: Any) -> Chunk:
        return Chunk(self.tensor[_unwrap(key)])

    def __setitem__(self, key: Any, value: object) -> None:
        self.tensor[_unwrap(key)] = _unwrap(value)

    def __len__(self) -> int:
        return len(self.tensor)

    def __bool__(self) -> bool:
        return bool(self.tensor)

    def __int__(self) -> int:
        return int(self.tensor)

    def __float__(self) -> float:
        return float(self.tensor)

    def __complex__(self) -> complex:
        return complex(self.tensor)

    def __repr__(self) -> str:
        return f"Chunk({self.tensor!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        # NumPy pickles out of band, so a worker sends the tensor's memory without copying it.
        return Chunk, (np.asarray(self.tensor),)


dask.array.register_chunk_type(Chunk)
sizeof.register(Chunk, lambda chunk: chunk.nbytes)


def from_array(x: Any, /, chunks: Any = None) -> dask.array.Array:
    """Gives a Dask array whose chunks are tensors.

    `x` is a tensor, a Dask array, or anything else that `dask.array.from_array` takes. Without
    `chunks`, a Dask array keeps its own, and Dask chooses them for the rest.
    """
    if isinstance(x, dask.array.Array):
        blocks = x if chunks is None else x.rechunk(chunks)
    else:
        source = np.asarray(x) if isinstance(x, Tensor) else x
        blocks = dask.array.from_array(source, "auto" if chunks is None else chunks)
    return blocks.map_blocks(Chunk, meta=Chunk(np.empty((0,) * blocks.ndim, blocks.dtype)))


def to_tensor(x: dask.array.Array, /, **options: Any) -> Tensor:
    """Computes a Dask array as one tensor. The options are those of its `compute`."""
    return Chunk(x.compute(**options)).tensor
