"""The functions of layers and losses that do more than convert their arguments."""

from typing import Literal

from _gtensor.convert import as_tensor
from _gtensor_native import defaults
from gtensor._arguments import MEMBERS, Axis, choose, find_axis, optional_tensor
from gtensor._classes import Tensor
from gtensor.random import Generator

__all__ = ["batch_norm", "cross_entropy", "dropout", "gelu"]


def gelu(x: Tensor, /, approximate: Literal["none", "tanh"] = "none") -> Tensor:
    """Multiplies x by the chance that a standard normal number is below it."""
    x = as_tensor(x)
    return choose("approximate", approximate, {"none": x.gelu, "tanh": x.gelu_tanh})()


def dropout(x: Tensor, /, p: float = 0.5, training: bool = True, *, generator: Generator) -> Tensor:
    """Zeroes each element with the chance `p` and scales the rest up, or does nothing."""
    return as_tensor(x).dropout(p, generator._native) if training else as_tensor(x)


def batch_norm(
    x: Tensor,
    /,
    running_mean: Tensor | None,
    running_var: Tensor | None,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    training: bool = defaults.batch_norm.training,
    momentum: float = defaults.batch_norm.momentum,
    eps: float = defaults.batch_norm.epsilon,
) -> Tensor:
    """Normalizes each channel, along axis 1. Training updates the running statistics in place."""
    if training and not all(
        each is None or isinstance(each, Tensor) for each in (running_mean, running_var)
    ):
        raise TypeError("batch_norm: training writes to the running statistics, so give tensors")
    mean, variance, weight, bias = map(optional_tensor, (running_mean, running_var, weight, bias))
    return as_tensor(x).batch_norm(mean, variance, weight, bias, training, momentum, eps)


def cross_entropy(
    logits: Tensor,
    target: Tensor,
    /,
    *,
    axis: Axis | None = None,
    reduction: Literal["mean", "sum", "none"] = defaults.cross_entropy.reduction,
) -> Tensor:
    """Gives the loss against integer labels, or against a probability for each class.

    The classes lie along `axis`, which by default is 1, or a vector's only one.
    """
    logits = as_tensor(logits)
    axis = min(logits.ndim - 1, 1) if axis is None else find_axis(logits, axis)
    member = choose("reduction", reduction, MEMBERS["LossReduction"])
    return logits.cross_entropy(as_tensor(target), axis, member)
