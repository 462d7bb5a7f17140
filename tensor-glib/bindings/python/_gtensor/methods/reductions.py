"""Reductions and running totals, as methods with NumPy's signatures."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from _gtensor.convert import Operand, as_tensor, store
from _gtensor.data_type import DataTypeLike
from _gtensor.methods import Axes, Axis, C, Host
from _gtensor_native import defaults
from _gtensor_native.signatures import WITH_AXES

if TYPE_CHECKING:
    from _gtensor.tensor import Tensor

_KEEPDIMS = defaults.sum_axes.keep_dimensions
_TWINS = {name: (getattr(C, name), getattr(C, f"{name}_axes")) for name in WITH_AXES}


def reduce(name: str, x: Any, axis: Axes | None, keepdims: bool) -> Tensor:
    """Calls whichever of C's `name` and `name_axes` suits."""
    over_all, over_axes = _TWINS[name]
    if axis is None:
        result: Tensor = over_axes(x, [*range(x.ndim)], keepdims) if keepdims else over_all(x)
    else:
        result = over_axes(x, (axis,) if type(axis) is int else axis, keepdims)
    return result


def total_as(
    dtype: DataTypeLike | None, total: Callable[..., Tensor], x: Any, *arguments: Any
) -> Tensor:
    """Converts the elements to `dtype`, and the result too, since integers add up in 64 bits."""
    if dtype is None:
        return total(x, *arguments)
    return total(x.astype(dtype, copy=False), *arguments).astype(dtype, copy=False)


def choose_correction(function: str, correction: float | None, ddof: float | None) -> float:
    if correction is not None and ddof is not None:
        raise TypeError(f"{function}: ddof is another name for correction, so give only one")
    if correction is None:
        return defaults.var.correction if ddof is None else ddof
    return correction


def _widen(x: Any, dtype: DataTypeLike | None, out: Tensor | None) -> Any:
    """A total that goes into a wider type is worked out in that, so that it doesn't overflow."""
    if out is None or dtype is not None:
        return x
    return x.astype(x.dtype.promote(as_tensor(out).dtype), copy=False)


def _mask(x: Any, where: Any, filler: Operand) -> Any:
    """`x` with `filler` in the place of the elements that are left out."""
    return x if where is True else C.where(as_tensor(where).broadcast_to(x.shape), x, filler)


def _make_total(name: str, neutral: bool, combine: Callable[..., Tensor]) -> Callable[..., Tensor]:
    def total(x: Tensor, axis: Axes | None, keepdims: bool, initial: Any, where: Any) -> Tensor:
        result = reduce(name, _mask(x, where, neutral), axis, keepdims)
        if initial is None:
            return result
        return combine(result, C.full(result.dtype, (), initial).to_device(result.device))

    def method(
        self: Tensor,
        axis: Axes | None = None,
        dtype: DataTypeLike | None = None,
        out: Tensor | None = None,
        keepdims: bool = _KEEPDIMS,
        initial: Operand | None = None,
        where: Tensor | bool = True,
    ) -> Tensor:
        if dtype is None and out is None and initial is None and where is True:
            return reduce(name, self, axis, keepdims)
        return store(
            total_as(dtype, total, _widen(self, dtype, out), axis, keepdims, initial, where), out
        )

    return _describe(method, name)


def _make_extreme(name: str, combine: Callable[..., Tensor]) -> Callable[..., Tensor]:
    def method(
        self: Tensor,
        axis: Axes | None = None,
        out: Tensor | None = None,
        keepdims: bool = _KEEPDIMS,
        initial: Operand | None = None,
        where: Tensor | bool = True,
    ) -> Tensor:
        if initial is None:
            if where is not True:
                raise ValueError(f"{name}: where needs initial, since it may leave out everything")
            return store(reduce(name, self, axis, keepdims), out)
        start = C.full(self.dtype, (), initial).to_device(self.device)  # type: ignore[arg-type]
        if self.size == 0:
            shape = reduce("any", self, axis, keepdims).shape
            return store(start.broadcast_to(shape).copy(), out)
        return store(combine(reduce(name, _mask(self, where, start), axis, keepdims), start), out)

    return _describe(method, name)


def _make_test(name: str, neutral: bool) -> Callable[..., Tensor]:
    def method(
        self: Tensor,
        axis: Axes | None = None,
        out: Tensor | None = None,
        keepdims: bool = _KEEPDIMS,
        *,
        where: Tensor | bool = True,
    ) -> Tensor:
        return store(reduce(name, _mask(self, where, neutral), axis, keepdims), out)

    return _describe(method, name)


def _make_position(name: str) -> Callable[..., Tensor]:
    def method(
        self: Tensor,
        axis: Axes | None = None,
        out: Tensor | None = None,
        *,
        keepdims: bool = _KEEPDIMS,
    ) -> Tensor:
        return store(reduce(name, self, axis, keepdims), out)

    return _describe(method, name)


def _make_other(name: str) -> Callable[..., Tensor]:
    """For a reduction that is no method of NumPy's, such as `nanmean`."""

    def method(
        self: Tensor,
        axis: Axes | None = None,
        *,
        dtype: DataTypeLike | None = None,
        out: Tensor | None = None,
        keepdims: bool = _KEEPDIMS,
    ) -> Tensor:
        return store(total_as(dtype, lambda x: reduce(name, x, axis, keepdims), self), out)

    return _describe(method, name)


def _make_spread(name: str) -> Callable[..., Tensor]:
    over_axes = getattr(C, f"{name}_axes")

    def method(
        self: Tensor,
        axis: Axes | None = None,
        dtype: DataTypeLike | None = None,
        out: Tensor | None = None,
        ddof: float | None = None,
        keepdims: bool = _KEEPDIMS,
        *,
        correction: float | None = None,
    ) -> Tensor:
        axes = [*range(self.ndim)] if axis is None else axis
        x = self if dtype is None else self.astype(dtype, copy=False)
        return store(over_axes(x, choose_correction(name, correction, ddof), axes, keepdims), out)

    return _describe(method, name)


def _make_running(name: str, c_name: str) -> Callable[..., Tensor]:
    function = getattr(C, c_name)

    def method(
        self: Tensor,
        axis: Axis | None = None,
        dtype: DataTypeLike | None = None,
        out: Tensor | None = None,
    ) -> Tensor:
        x, along = (self.ravel(), 0) if axis is None else (self, axis)
        return store(total_as(dtype, function, _widen(x, dtype, out), along), out)

    return _describe(method, name, c_name)


def _describe(method: Callable[..., Tensor], name: str, like: str = "") -> Callable[..., Tensor]:
    method.__name__ = method.__qualname__ = name
    method.__doc__ = f"Like `gtensor.{like or name}`, along the given axes or over everything."
    return method


class ReductionsMixin(Host):
    sum = _make_total("sum", False, C.add)
    prod = _make_total("prod", True, C.multiply)
    max = _make_extreme("max", C.maximum)
    min = _make_extreme("min", C.minimum)
    all = _make_test("all", True)
    any = _make_test("any", False)
    argmax = _make_position("argmax")
    argmin = _make_position("argmin")
    std = _make_spread("std")
    var = _make_spread("var")
    nanstd = _make_spread("nanstd")
    nanvar = _make_spread("nanvar")
    cumsum = _make_running("cumsum", "cumulative_sum")
    cumprod = _make_running("cumprod", "cumulative_prod")

    def mean(
        self,
        axis: Axes | None = None,
        dtype: DataTypeLike | None = None,
        out: Tensor | None = None,
        keepdims: bool = _KEEPDIMS,
        *,
        where: Tensor | bool = True,
    ) -> Tensor:
        """Like `gtensor.mean`, along the given axes or over everything."""
        if dtype is None and out is None and where is True:
            return reduce("mean", self, axis, keepdims)

        def average(x: Tensor) -> Tensor:
            result = reduce("mean", _mask(x, where, False), axis, keepdims)
            if where is True:
                return result
            share = reduce("mean", as_tensor(where).broadcast_to(x.shape), axis, keepdims)
            return (result / share).astype(result.dtype, copy=False)

        return store(total_as(dtype, average, _widen(self, dtype, out)), out)

    def trace(
        self,
        offset: int | None = None,
        axis1: Axis | None = None,
        axis2: Axis | None = None,
        dtype: DataTypeLike | None = None,
        out: Tensor | None = None,
    ) -> Tensor:
        """Sums a diagonal, by default the main one of the first two axes."""
        if self.ndim > 2 and offset is not None and axis1 is None and axis2 is None:
            raise TypeError(
                "trace: C would take the last two axes and NumPy the first two; "
                "give axis1 and axis2, or use gtensor.linalg.trace"
            )
        axes = (0 if axis1 is None else axis1), (1 if axis2 is None else axis2)
        return C.diagonal(self, offset or 0, *axes).sum(-1, dtype, out)


for _name in set(WITH_AXES) - set(vars(ReductionsMixin)):
    setattr(ReductionsMixin, _name, _make_other(_name))
