"""Making tensors."""

import functools
import numbers
import operator
from typing import Any, Literal

from _gtensor.constants import is_tracked
from _gtensor.convert import PLAIN, Operand, as_operand, as_tensor, clamp_index, copy_of, view_of
from _gtensor.data_type import DataTypeLike, as_data_type
from _gtensor.device import DeviceLike, as_device, moves
from _gtensor.exchange import from_dlpack
from _gtensor.methods.arranging import Order
from _gtensor.native import GTensor
from _gtensor_native import defaults
from gtensor._arguments import MEMBERS, Names, Shape, as_integers, as_names, choose
from gtensor._classes import DataType, Tensor
from gtensor._data_types import complex128, float64, int64
from gtensor._slopes import constant, spread_out, with_slope

__all__ = [
    "arange",
    "array",
    "asarray",
    "copy",
    "empty",
    "empty_like",
    "eye",
    "from_dlpack",
    "full",
    "full_like",
    "linspace",
    "meshgrid",
    "ones",
    "ones_like",
    "zeros",
    "zeros_like",
]


def _type_for(dtype: DataTypeLike | None, default: DataType) -> DataType:
    return default if dtype is None else as_data_type(dtype)


def _named(x: Tensor, names: Names | None) -> Tensor:
    return x if names is None else x.rename(as_names(names))


def _exact(number: Any) -> Any:
    """A scalar with every digit of an integer of up to 64 bits."""
    number = number.item() if isinstance(number, Tensor) else number
    plain = int(number) if isinstance(number, numbers.Integral) else float(number)
    return as_operand(plain).to_scalar()


def _recorded_fill(filled: Tensor, value: Operand) -> Tensor:
    tensor = value if isinstance(value, PLAIN) else as_tensor(value)
    return spread_out(as_tensor(tensor), filled) if is_tracked(tensor) else filled


def asarray(
    obj: object,
    /,
    dtype: DataTypeLike | None = None,
    *,
    device: DeviceLike | None = None,
    copy: bool | None = None,
    names: Names | None = None,
) -> Tensor:
    """Makes a tensor from a number, nested sequences, a buffer or an array of any library.

    Memory is shared where it can be, unless `copy` is true. If `copy` is false, having to copy is
    a `ValueError`.
    """
    if type(obj) is list and dtype is None and device is None and copy is None and names is None:
        return copy_of(obj)
    if device is not None:
        unmoved = asarray(obj, dtype=dtype, copy=copy, names=names)
        if copy is False and moves(unmoved, device):
            raise ValueError(f"asarray: moving from {unmoved.device} to {device} takes a copy")
        return unmoved.to_device(device)

    wanted = None if dtype is None else as_data_type(dtype)
    x = view_of(obj, may_copy=copy is not False)
    if x is None:
        if copy is False:
            raise ValueError(f"asarray: a tensor can't share memory with {type(obj).__name__}")
        return _named(copy_of(obj, wanted), names)
    wanted = x.dtype if wanted is None else wanted
    if x.dtype.is_complex() and not (wanted.is_complex() or wanted.is_bool()):
        raise TypeError(f"asarray: {wanted} can't hold {x.dtype}; take the real part first")
    if copy is False and wanted != x.dtype:
        raise ValueError(f"asarray: converting {x.dtype} to {wanted} takes a copy")
    return _named(x.astype(wanted) if copy or wanted != x.dtype else x, names)


def array(
    obj: object,
    /,
    dtype: DataTypeLike | None = None,
    *,
    device: DeviceLike | None = None,
    copy: bool | None = True,
    names: Names | None = None,
) -> Tensor:
    """Like `asarray`, but by default the tensor has memory of its own."""
    return asarray(obj, dtype, device=device, copy=copy, names=names)


def copy(x: Tensor, /, order: Order = "C") -> Tensor:
    """Copies into a mutable tensor with no gaps, row-major ("C") or column-major ("F")."""
    return as_tensor(x).copy(order)


def arange(
    start: float,
    /,
    stop: float | None = None,
    step: float = defaults.arange_int64.step,
    dtype: DataTypeLike | None = None,
    *,
    device: DeviceLike | None = None,
) -> Tensor:
    """Counts from `start` up to before `stop`, or from 0 up to before a lone argument."""
    given: list[Any] = [0, start, step] if stop is None else [start, stop, step]
    ends: list[Any] = [end.item() if isinstance(end, Tensor) else end for end in given]
    if all(isinstance(end, numbers.Integral) for end in ends):
        return as_device(device).arange_int64(_type_for(dtype, int64), *ends)
    x = as_device(device).arange(_type_for(dtype, float64), *ends)
    x = with_slope(x, given[0], lambda: 1)
    # The end decides only how many values there are.
    x = with_slope(x, given[1], lambda: 0)
    return with_slope(x, step, lambda: arange(x.size, device=device))


def linspace(
    start: Operand,
    stop: Operand,
    /,
    num: int = 50,
    endpoint: bool = defaults.linspace.endpoint,
    *,
    dtype: DataTypeLike | None = None,
    device: DeviceLike | None = None,
) -> Tensor:
    """Spaces `num` values evenly."""
    num = operator.index(num)
    if is_tracked(start) or is_tracked(stop):
        spaced = functools.partial(linspace, num=num, device=device, endpoint=endpoint)
        x = spaced(constant(start), constant(stop), dtype=dtype)
        slope_type = x.dtype if x.dtype in (float64, complex128) else "f32"
        x = with_slope(x, start, lambda: spaced(1, 0, dtype=slope_type))
        return with_slope(x, stop, lambda: spaced(0, 1, dtype=slope_type))
    ends: tuple[Any, Any] = start, stop
    if isinstance(start, complex) or isinstance(stop, complex):
        dtype = _type_for(dtype, complex128)
        first, last = (as_operand(complex(end)).to_scalar() for end in ends)
    elif isinstance(dtype := _type_for(dtype, float64), GTensor.IntegerDataType):
        first, last = map(_exact, ends)
    else:
        return as_device(device).linspace(dtype, *ends, num, endpoint)
    return as_device(device).linspace_scalars(dtype, first, last, num, endpoint)


def empty(
    shape: Shape,
    dtype: DataTypeLike | None = None,
    *,
    device: DeviceLike | None = None,
    names: Names | None = None,
) -> Tensor:
    """Makes a tensor whose elements are not set."""
    return _named(as_device(device).empty(_type_for(dtype, float64), as_integers(shape)), names)


def empty_like(
    x: Tensor, /, dtype: DataTypeLike | None = None, *, device: DeviceLike | None = None
) -> Tensor:
    """Like `empty`, with the shape, names and memory order of `x`."""
    x = as_tensor(x)
    if moves(x, device):
        return empty(x.shape, dtype=_type_for(dtype, x.dtype), device=device, names=x.names)
    return x.empty_like(_type_for(dtype, x.dtype))


def zeros(
    shape: Shape,
    dtype: DataTypeLike | None = None,
    *,
    device: DeviceLike | None = None,
    names: Names | None = None,
) -> Tensor:
    """Makes a tensor of zeros."""
    return _named(as_device(device).zeros(_type_for(dtype, float64), as_integers(shape)), names)


def zeros_like(
    x: Tensor, /, dtype: DataTypeLike | None = None, *, device: DeviceLike | None = None
) -> Tensor:
    """Like `zeros`, with the shape, names and memory order of `x`."""
    x = as_tensor(x)
    if moves(x, device):
        return zeros(x.shape, dtype=_type_for(dtype, x.dtype), device=device, names=x.names)
    return x.zeros_like(_type_for(dtype, x.dtype))


def ones(
    shape: Shape,
    dtype: DataTypeLike | None = None,
    *,
    device: DeviceLike | None = None,
    names: Names | None = None,
) -> Tensor:
    """Makes a tensor of ones."""
    return _named(as_device(device).ones(_type_for(dtype, float64), as_integers(shape)), names)


def ones_like(
    x: Tensor, /, dtype: DataTypeLike | None = None, *, device: DeviceLike | None = None
) -> Tensor:
    """Like `ones`, with the shape, names and memory order of `x`."""
    x = as_tensor(x)
    if moves(x, device):
        return ones(x.shape, dtype=_type_for(dtype, x.dtype), device=device, names=x.names)
    return x.ones_like(_type_for(dtype, x.dtype))


def full(
    shape: Shape,
    fill_value: Operand,
    dtype: DataTypeLike | None = None,
    *,
    device: DeviceLike | None = None,
    names: Names | None = None,
) -> Tensor:
    """Makes a tensor of one value."""
    dtype = as_operand(fill_value).dtype if dtype is None else as_data_type(dtype)
    x = as_device(device).full(dtype, as_integers(shape), as_operand(fill_value).to_scalar())
    return _recorded_fill(_named(x, names), fill_value)


def full_like(
    x: Tensor,
    /,
    fill_value: Operand,
    dtype: DataTypeLike | None = None,
    *,
    device: DeviceLike | None = None,
) -> Tensor:
    """Like `full`, with the shape, names and memory order of `x`."""
    x = as_tensor(x)
    dtype = _type_for(dtype, x.dtype)
    if moves(x, device):
        return full(x.shape, fill_value, dtype=dtype, device=device, names=x.names)
    return _recorded_fill(x.full_like(dtype, as_operand(fill_value).to_scalar()), fill_value)


def eye(
    n_rows: int,
    n_cols: int | None = None,
    /,
    k: int = defaults.eye.offset,
    dtype: DataTypeLike | None = None,
    *,
    device: DeviceLike | None = None,
) -> Tensor:
    """Makes a matrix with ones on the diagonal that is `k` above the main one."""
    height, width = as_integers([n_rows, n_rows if n_cols is None else n_cols])
    return as_device(device).eye(_type_for(dtype, float64), height, width, clamp_index(k))


def meshgrid(
    *arrays: Tensor, indexing: Literal["xy", "ij"] = defaults.meshgrid.indexing
) -> tuple[Tensor, ...]:
    """Spreads coordinate vectors over a grid."""
    order = choose("indexing", indexing, MEMBERS["GridIndexing"])
    return tuple(Tensor.meshgrid([as_tensor(array) for array in arrays], order))
