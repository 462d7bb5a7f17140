"""Matrix and tensor products."""

import operator
from collections.abc import Sequence

from _gtensor.convert import as_tensor
from gtensor._arguments import Axes, Axis, find_axes, find_axis
from gtensor._classes import Tensor

__all__ = [
    "dot",
    "einsum",
    "matmul",
    "matrix_transpose",
    "tensordot",
    "vecdot",
]


def shared_axis(x1: Tensor, x2: Tensor, axis: Axis) -> int:
    """A name is counted from the end, where operands of different ranks line up."""
    if not isinstance(axis, str):
        return operator.index(axis)
    named = x1 if axis in x1.names else x2
    return find_axis(named, axis) - named.ndim


def matmul(x1: Tensor, x2: Tensor, /) -> Tensor:
    """Multiplies the matrices in the last two axes, broadcasting the others."""
    return as_tensor(x1).matmul(as_tensor(x2))


def matrix_transpose(x: Tensor, /) -> Tensor:
    """Swaps the last two axes."""
    return as_tensor(x).matrix_transpose()


def dot(x1: Tensor, x2: Tensor, /) -> Tensor:
    """Sums products along the last axis of `x1` and the last but one of `x2`."""
    return as_tensor(x1).dot(as_tensor(x2))


def tensordot(x1: Tensor, x2: Tensor, /, *, axes: int | Sequence[Axes] = 2) -> Tensor:
    """Sums products over the last `axes` of `x1` and the first of `x2`, or over pairs of axes."""
    x1, x2 = as_tensor(x1), as_tensor(x2)
    if not isinstance(axes, Sequence):
        return x1.tensordot(x2, operator.index(axes))
    first, second = axes
    return x1.tensordot_axes(x2, find_axes(x1, first), find_axes(x2, second))


def vecdot(x1: Tensor, x2: Tensor, /, *, axis: Axis = -1) -> Tensor:
    """Takes inner products along an axis, conjugating `x1`."""
    x1, x2 = as_tensor(x1), as_tensor(x2)
    return x1.vecdot(x2, shared_axis(x1, x2, axis))


def einsum(equation: str, /, *operands: Tensor) -> Tensor:
    """Sums products as an equation such as "ij,jk->ik" says."""
    if not operands:
        raise ValueError("einsum: there are no operands")
    return Tensor.einsum(equation, [as_tensor(operand) for operand in operands])
