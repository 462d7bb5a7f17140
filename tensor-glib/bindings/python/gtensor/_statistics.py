"""Spread, quantiles and histograms."""

import operator
from collections.abc import Sequence
from typing import NamedTuple

from _gtensor.constants import check_constant
from _gtensor.convert import as_tensor
from _gtensor.expression import spread
from _gtensor_native import defaults
from gtensor._arguments import Axes, find_axes, is_single
from gtensor._classes import Expression, Tensor

__all__ = ["histogram", "quantile", "std", "var"]


class HistogramResult(NamedTuple):
    counts: Tensor
    edges: Tensor


def var(
    x: Tensor,
    /,
    *,
    axis: Axes | None = None,
    correction: float = defaults.var_axes.correction,
    keepdims: bool = defaults.var_axes.keep_dimensions,
) -> Tensor:
    """Gives the variance, dividing by the number of elements less `correction`."""
    if isinstance(x, Expression):
        return spread("var", x, axis, correction, keepdims)
    x = as_tensor(x)
    return x.var_axes(correction, find_axes(x, axis), keepdims)


def std(
    x: Tensor,
    /,
    *,
    axis: Axes | None = None,
    correction: float = defaults.std_axes.correction,
    keepdims: bool = defaults.std_axes.keep_dimensions,
) -> Tensor:
    """Gives the square root of `var`."""
    if isinstance(x, Expression):
        return spread("std", x, axis, correction, keepdims)
    x = as_tensor(x)
    return x.std_axes(correction, find_axes(x, axis), keepdims)


def quantile(
    x: Tensor,
    q: float | Sequence[float] | Tensor,
    /,
    *,
    axis: Axes | None = None,
    keepdims: bool = defaults.quantile_axes.keep_dimensions,
) -> Tensor:
    """Finds a quantile by linear interpolation. Several of them make a new first axis."""
    x = as_tensor(x)
    method = x.quantile_axes if is_single(q) else x.quantiles_axes
    q = as_tensor(q)
    check_constant("quantile", "q", q)
    return method(q.tolist(), find_axes(x, axis), keepdims)


def histogram(
    x: Tensor,
    /,
    bins: int | Sequence[float] | Tensor = 10,
    *,
    range: tuple[float, float] | None = None,
    weights: Tensor | None = None,
) -> HistogramResult:
    """Counts elements in a number of equal bins, or between the given edges."""
    x = as_tensor(x)
    weights = None if weights is None else as_tensor(weights)
    if not is_single(bins):
        edges = as_tensor(bins)
        return HistogramResult(x.histogram_with_edges(edges, weights), edges)
    n_bins = operator.index(as_tensor(bins))
    if range is None:
        return HistogramResult(*x.histogram(n_bins, weights))
    return HistogramResult(*x.histogram_range(n_bins, *range, weights))
