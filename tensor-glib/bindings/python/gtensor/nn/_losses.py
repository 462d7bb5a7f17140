"""How far outputs are from their targets."""

from typing import Any, Literal

from _gtensor.convert import as_tensor
from _gtensor.native import GTensor
from gtensor._arguments import Axis, choose, find_axis
from gtensor._classes import Tensor

__all__ = ["binary_cross_entropy", "binary_cross_entropy_with_logits", "cross_entropy", "mse_loss"]

Reduction = Literal["mean", "sum", "none"]

_REDUCTIONS = {
    name: getattr(GTensor.LossReduction, name.upper()) for name in ("mean", "sum", "none")
}


def _find(reduction: Reduction) -> Any:
    return choose("reduction", reduction, _REDUCTIONS)


def cross_entropy(
    logits: Tensor, target: Tensor, /, *, axis: Axis | None = None, reduction: Reduction = "mean"
) -> Tensor:
    """Gives the loss against integer labels, or against a probability for each class.

    The classes lie along `axis`, which by default is 1, or a vector's only one.
    """
    logits = as_tensor(logits)
    axis = min(logits.ndim - 1, 1) if axis is None else find_axis(logits, axis)
    return logits.cross_entropy(as_tensor(target), axis, _find(reduction))


def binary_cross_entropy(
    probabilities: Tensor, target: Tensor, /, *, reduction: Reduction = "mean"
) -> Tensor:
    """Gives the loss of yes-or-no predictions, with each logarithm held at -100 or above."""
    x = as_tensor(probabilities)
    return x.binary_cross_entropy(as_tensor(target, x.dtype), _find(reduction))


def binary_cross_entropy_with_logits(
    logits: Tensor, target: Tensor, /, *, reduction: Reduction = "mean"
) -> Tensor:
    """Gives `binary_cross_entropy` of the sigmoid of the logits, accurately at any magnitude."""
    x = as_tensor(logits)
    return x.binary_cross_entropy_with_logits(as_tensor(target, x.dtype), _find(reduction))


def mse_loss(x: Tensor, target: Tensor, /, *, reduction: Reduction = "mean") -> Tensor:
    """Gives the mean squared error."""
    x = as_tensor(x)
    return x.mse_loss(as_tensor(target, x.dtype), _find(reduction))
