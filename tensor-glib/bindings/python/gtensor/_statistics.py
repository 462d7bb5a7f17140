"""Averages, spread, quantiles and bins, with NumPy's signatures."""

import operator
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from _gtensor.constants import check_constant
from _gtensor.convert import Operand, as_operand, as_tensor, store
from _gtensor.data_type import DataTypeLike
from _gtensor.expression import spread
from _gtensor_native import defaults
from gtensor._arguments import Axes, choose, find_axes, is_single, optional_tensor
from gtensor._classes import Expression, Tensor
from gtensor._data_types import astype, float64

__all__ = [
    "average",
    "bincount",
    "corrcoef",
    "cov",
    "digitize",
    "histogram",
    "median",
    "nanmedian",
    "nanstd",
    "nanvar",
    "percentile",
    "quantile",
    "std",
    "var",
]


class HistogramResult(NamedTuple):
    counts: Tensor
    edges: Tensor


def _spread(
    name: str,
    x: Tensor,
    axis: Axes | None,
    dtype: DataTypeLike | None,
    keepdims: bool,
    ddof: float,
    correction: float,
) -> Tensor:
    check_constant(name, "correction", (ddof, correction))
    if ddof and correction:
        raise ValueError(f"{name}: ddof and correction mean the same, so give only one")
    if dtype is not None:
        x = astype(x, dtype, copy=False)
    if isinstance(x, Expression) and name in ("var", "std"):
        return spread(name, x, axis, ddof or correction, keepdims)
    x = as_tensor(x)
    result: Tensor = getattr(x, f"{name}_axes")(ddof or correction, find_axes(x, axis), keepdims)
    return result


def var(
    x: Tensor,
    /,
    axis: Axes | None = None,
    dtype: DataTypeLike | None = None,
    out: Tensor | None = None,
    ddof: float = 0,
    keepdims: bool = defaults.var_axes.keep_dimensions,
    *,
    correction: float = defaults.var_axes.correction,
) -> Tensor:
    """Gives the variance, dividing by the number of elements less `correction` or `ddof`."""
    return store(_spread("var", x, axis, dtype, keepdims, ddof, correction), out)


def std(
    x: Tensor,
    /,
    axis: Axes | None = None,
    dtype: DataTypeLike | None = None,
    out: Tensor | None = None,
    ddof: float = 0,
    keepdims: bool = defaults.std_axes.keep_dimensions,
    *,
    correction: float = defaults.std_axes.correction,
) -> Tensor:
    """Gives the square root of `var`."""
    return store(_spread("std", x, axis, dtype, keepdims, ddof, correction), out)


def nanvar(
    x: Tensor,
    /,
    axis: Axes | None = None,
    dtype: DataTypeLike | None = None,
    out: Tensor | None = None,
    ddof: float = 0,
    keepdims: bool = defaults.nanvar_axes.keep_dimensions,
    *,
    correction: float = defaults.nanvar_axes.correction,
) -> Tensor:
    """Like `var`, of the elements that aren't NaN."""
    return store(_spread("nanvar", x, axis, dtype, keepdims, ddof, correction), out)


def nanstd(
    x: Tensor,
    /,
    axis: Axes | None = None,
    dtype: DataTypeLike | None = None,
    out: Tensor | None = None,
    ddof: float = 0,
    keepdims: bool = defaults.nanstd_axes.keep_dimensions,
    *,
    correction: float = defaults.nanstd_axes.correction,
) -> Tensor:
    """Like `std`, of the elements that aren't NaN."""
    return store(_spread("nanstd", x, axis, dtype, keepdims, ddof, correction), out)


def median(
    x: Tensor,
    /,
    axis: Axes | None = None,
    out: Tensor | None = None,
    overwrite_input: bool = False,
    keepdims: bool = defaults.median_axes.keep_dimensions,
) -> Tensor:
    """Finds the middle element, or the mean of the middle two. It never overwrites `x`."""
    x = as_tensor(x)
    return store(x.median_axes(find_axes(x, axis), keepdims), out)


def nanmedian(
    x: Tensor,
    /,
    axis: Axes | None = None,
    out: Tensor | None = None,
    overwrite_input: bool = False,
    keepdims: bool = defaults.nanmedian_axes.keep_dimensions,
) -> Tensor:
    """Like `median`, of the elements that aren't NaN."""
    x = as_tensor(x)
    return store(x.nanmedian_axes(find_axes(x, axis), keepdims), out)


def quantile(
    x: Tensor,
    /,
    q: float | Sequence[float] | Tensor,
    axis: Axes | None = None,
    out: Tensor | None = None,
    overwrite_input: bool = False,
    method: Literal["linear"] = "linear",
    keepdims: bool = defaults.quantile_axes.keep_dimensions,
) -> Tensor:
    """Finds a quantile by linear interpolation. Several of them make a new first axis."""
    choose("method", method, {"linear": None})
    x, q = as_tensor(x), as_tensor(q)
    if q.ndim > 1:
        raise ValueError(f"quantile: q is a number or a vector, not of shape {q.shape}")
    find = x.quantile_axes if q.ndim == 0 else x.quantiles_axes
    check_constant("quantile", "q", q)
    return store(find(q.tolist(), find_axes(x, axis), keepdims), out)


def percentile(
    x: Tensor,
    /,
    q: float | Sequence[float] | Tensor,
    axis: Axes | None = None,
    out: Tensor | None = None,
    overwrite_input: bool = False,
    method: Literal["linear"] = "linear",
    keepdims: bool = defaults.quantile_axes.keep_dimensions,
) -> Tensor:
    """Like `quantile`, with `q` from 0 to 100."""
    check_constant("percentile", "q", q)
    shares = as_tensor(q).astype(float64) / 100
    return quantile(x, shares, axis, out, overwrite_input, method, keepdims)


def average(
    a: Tensor,
    axis: Axes | None = None,
    weights: Tensor | None = None,
    returned: bool = False,
    *,
    keepdims: bool = defaults.average_axes.keep_dimensions,
) -> Any:
    """Gives the mean by `weights`, which have the axes of `a` or only those in `axis`.

    With `returned`, it also gives the sum of the weights for each mean.
    """
    a = as_tensor(a)
    axes = find_axes(a, axis)
    if weights is None:
        mean = a.mean_axes(axes, keepdims)
        weights = as_tensor(1).to_device(a.device) if returned else None
    else:
        weights = as_tensor(weights)
        if weights.ndim == len(axes) and weights.shape != a.shape:
            places = [each % a.ndim for each in axes]
            others = [each for each in range(a.ndim) if each not in places]
            weights = weights.permute_dims(sorted(range(len(axes)), key=places.__getitem__))
            weights = weights.expand_dims_axes(others)
        mean = a.average_axes(weights, axes, keepdims)
    if weights is None or not returned:
        return mean
    return mean, weights.astype(mean.dtype).broadcast_to(a.shape).sum_axes(axes, keepdims)


def _variables(
    m: Tensor, y: Tensor | None, rowvar: bool, dtype: DataTypeLike | None
) -> tuple[Tensor, int]:
    """All the variables in one tensor, and the axis of their observations."""
    parts = [as_tensor(each) for each in (m, y) if each is not None]
    if dtype is not None:
        parts = [astype(each, dtype, copy=False) for each in parts]
    axis = 1 if rowvar else 0
    parts = [each.expand_dims(1 - axis) if each.ndim == 1 else each for each in parts]
    if len(parts) > 1:
        # Promotion would round integers to the narrower float type beside them.
        if len({each.dtype.is_float() or each.dtype.is_complex() for each in parts}) > 1:
            parts = [each.mean_axes([], False) for each in parts]
        parts = [Tensor.concat(parts, 1 - axis)]
    only = parts[0]
    return (
        (only.index_axis(1 - axis, 0), 0)
        if only.ndim == 2 and only.shape[1 - axis] == 1
        else (only, axis)
    )


def cov(
    m: Tensor,
    y: Tensor | None = None,
    rowvar: bool = True,
    bias: bool = False,
    ddof: float | None = None,
    fweights: Tensor | None = None,
    aweights: Tensor | None = None,
    *,
    dtype: DataTypeLike | None = None,
) -> Tensor:
    """Gives the covariance of each two rows of `m` and `y`, or without `rowvar`, of their columns.

    `fweights` says how often each observation was made, and `aweights` how much it counts.
    """
    m, axis = _variables(m, y, rowvar, dtype)
    correction = float(not bias) if ddof is None else ddof
    return m.cov(axis, correction, optional_tensor(fweights), optional_tensor(aweights))


def corrcoef(
    x: Tensor, y: Tensor | None = None, rowvar: bool = True, *, dtype: DataTypeLike | None = None
) -> Tensor:
    """Gives Pearson's correlations of the variables, which are laid out as for `cov`."""
    x, axis = _variables(x, y, rowvar, dtype)
    return x.corrcoef(axis)


def histogram(
    x: Tensor,
    /,
    bins: int | Sequence[float] | Tensor = 10,
    range: tuple[float, float] | None = None,
    density: bool | None = None,
    weights: Tensor | None = None,
) -> HistogramResult:
    """Counts elements in a number of equal bins, or between the given edges.

    With `density`, the counts are scaled so that their integral over the bins is 1.
    """
    x, weights = as_tensor(x), optional_tensor(weights)
    if not is_single(bins):
        edges = as_tensor(bins)
        counts = x.histogram_with_edges(edges, weights)
    elif range is None:
        counts, edges = x.histogram(operator.index(as_tensor(bins)), weights)
    else:
        counts, edges = x.histogram_range(operator.index(as_tensor(bins)), *range, weights)
    if density:
        counts = counts.divide(counts.sum()).divide(edges.mean_axes([], False).diff(0, 1))
    return HistogramResult(counts, edges)


def bincount(
    x: Tensor, /, weights: Tensor | None = None, minlength: int = defaults.bincount.min_length
) -> Tensor:
    """Counts how often each integer from 0 up occurs, or adds up its `weights`."""
    return as_tensor(x).bincount(optional_tensor(weights), operator.index(minlength))


def digitize(x: Operand, bins: Tensor, right: bool = defaults.digitize.right) -> Tensor:
    """Finds each element's bin among rising or falling edges: 0 is before the first."""
    return as_operand(x).digitize(as_tensor(bins), right)
