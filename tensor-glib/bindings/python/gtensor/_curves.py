"""Interpolation, slopes, integrals and polynomials, with NumPy's signatures."""

import operator
from typing import Any, Literal

from _gtensor.convert import Operand, as_operand, as_tensor
from _gtensor_native import defaults
from gtensor._arguments import Axes, Axis, find_axes, find_axis, optional_tensor
from gtensor._classes import Tensor
from gtensor._data_types import float64

__all__ = ["gradient", "interp", "polyfit", "polyval", "trapezoid"]


def interp(
    x: Operand,
    xp: Tensor,
    fp: Tensor,
    left: Operand | None = None,
    right: Operand | None = None,
    period: Operand | None = None,
) -> Tensor:
    """Interpolates linearly between the values `fp` at the rising positions `xp`."""
    options = [None if each is None else as_operand(each) for each in (left, right, period)]
    return as_operand(x).interp(as_tensor(xp), as_tensor(fp), *options)


def gradient(
    f: Tensor,
    *spacing: Operand,
    axis: Axes | None = None,
    edge_order: int = defaults.gradient.edge_order,
) -> Any:
    """Estimates the slopes of samples. Several axes give a tuple, with a tensor for each.

    `spacing` is one distance for all axes, or for each axis a distance or the samples' positions.
    For the derivative of a calculation, see `grad` instead.
    """
    f = as_tensor(f)
    axes = find_axes(f, axis)
    spacings = [as_operand(each) for each in spacing or [1]]
    if len(spacings) == 1 and spacings[0].ndim == 0:
        spacings *= len(axes)
    if len(spacings) != len(axes):
        raise TypeError(f"gradient: {len(spacings)} spacings don't match {len(axes)} axes")
    order = operator.index(edge_order)
    slopes = tuple(f.gradient(*pair, order) for pair in zip(spacings, axes, strict=True))
    return slopes[0] if len(slopes) == 1 else slopes


def trapezoid(
    y: Tensor, x: Tensor | None = None, dx: Operand = 1.0, axis: Axis = defaults.trapezoid.axis
) -> Tensor:
    """Integrates samples that lie at the positions `x`, or else `dx` apart."""
    y = as_tensor(y)
    spacing = as_operand(dx) if x is None else as_tensor(x)
    if (spacing.ndim == 0) != (x is None):
        raise ValueError("trapezoid: x is the samples' positions, and dx is one distance")
    return y.trapezoid(spacing, find_axis(y, axis))


def polyval(p: Tensor, x: Operand) -> Tensor:
    """Evaluates the polynomial whose coefficients, from the highest power down, are `p`."""
    return as_tensor(p).polyval(as_operand(x))


def _by_row(values: Tensor, factors: Tensor | None) -> Tensor:
    if factors is None:
        return values
    return values.multiply(factors if values.ndim == 1 else factors.expand_dims(1))


def polyfit(
    x: Tensor,
    y: Tensor,
    deg: int,
    rcond: float | None = None,
    full: bool = False,
    w: Tensor | None = None,
    cov: bool | Literal["unscaled"] = False,
) -> Any:
    """Fits a polynomial by least squares, where `w` multiplies each error before it is squared.

    Too few distinct positions are an error, unless `rcond` is given. Then, as in NumPy, singular
    values of the scaled powers of `x` count as zero up to that share of the largest. `full` also
    gives the residuals, the rank, those singular values and `rcond`. `cov` also gives the
    coefficients' covariance, which is "unscaled" if `w` is 1 over each standard deviation.
    """
    x, y, w, deg = as_tensor(x), as_tensor(y), optional_tensor(w), operator.index(deg)
    if deg < 0:
        raise ValueError(f"polyfit: the degree, {deg}, is negative")
    if rcond is None and not (full or cov):
        return x.polyfit(y, deg, w)

    exponents = as_tensor(list(range(deg, -1, -1)))
    powers = _by_row(x.astype(float64).expand_dims(1).pow(exponents), w)
    lengths = powers.vector_norm_axes(2, [0], False)
    factors = lengths.ne(as_operand(0)).where(lengths, as_operand(1)).reciprocal()
    inverse = _by_row(powers.multiply(factors).pinv(optional_tensor(rcond)), factors)
    fit = x.polyfit(y, deg, w) if rcond is None else inverse.matmul(_by_row(y, w))
    errors = _by_row(fit.polyval(x if y.ndim == 1 else x.expand_dims(1)).subtract(y), w)
    residuals = errors.abs().square().sum_axes([0], y.ndim == 1)
    if full:
        rcond = x.size * float64.get_epsilon() if rcond is None else rcond
        scaled = powers.multiply(factors)
        return fit, residuals, scaled.matrix_rank(as_operand(rcond)), scaled.svdvals(), rcond
    if not cov:
        return fit
    spread = inverse.matmul(inverse.mT)
    spread = spread if y.ndim == 1 else spread.expand_dims(2)
    if cov == "unscaled":
        return fit, spread
    if x.size <= deg + 1:
        raise ValueError("polyfit: scaling the covariance needs more samples than coefficients")
    return fit, spread * residuals / (x.size - deg - 1)
