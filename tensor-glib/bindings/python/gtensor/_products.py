"""Matrix and tensor products."""

import operator
from collections.abc import Sequence

from _gtensor.convert import as_tensor
from _gtensor_native import defaults
from gtensor._arguments import Axes, find_axes
from gtensor._classes import Tensor

__all__ = ["einsum", "tensordot"]


def tensordot(
    x1: Tensor, x2: Tensor, /, axes: int | Sequence[Axes] = defaults.tensordot.n_axes
) -> Tensor:
    """Sums products over the last `axes` of `x1` and the first of `x2`, or over pairs of axes."""
    x1, x2 = as_tensor(x1), as_tensor(x2)
    if not isinstance(axes, Sequence):
        return x1.tensordot(x2, operator.index(axes))
    first, second = axes
    return x1.tensordot_axes(x2, find_axes(x1, first), find_axes(x2, second))


def einsum(equation: str, /, *operands: Tensor, optimize: bool | str = True) -> Tensor:
    """Sums products as an equation such as "ij,jk->ik" says. NumPy's `optimize` changes nothing."""
    if not operands:
        raise ValueError("einsum: there are no operands")
    return Tensor.einsum(equation, [as_tensor(operand) for operand in operands])
