"""The functions of layers and losses that do more than convert their arguments."""

from operator import index
from typing import Literal

from _gtensor.convert import Operand, as_operand, as_tensor
from _gtensor_native import defaults
from gtensor._arguments import MEMBERS, Axes, Axis, choose, find_axes, find_axis, optional_tensor
from gtensor._classes import Tensor
from gtensor.nn._spellings import either_spelling
from gtensor.random import Generator

__all__ = [
    "batch_norm",
    "cross_entropy",
    "dropout",
    "gelu",
    "layer_norm",
    "rms_norm",
    "scaled_dot_product_attention",
]


def gelu(x: Tensor, /, approximate: Literal["none", "tanh"] = "none") -> Tensor:
    """Multiplies x by the chance that a standard normal number is below it."""
    x = as_tensor(x)
    return choose("approximate", approximate, {"none": x.gelu, "tanh": x.gelu_tanh})()


def dropout(x: Tensor, /, p: float = 0.5, training: bool = True, *, generator: Generator) -> Tensor:
    """Zeroes each element with the chance `p` and scales the rest up, or does nothing."""
    return as_tensor(x).dropout(p, generator._native) if training else as_tensor(x)


def scaled_dot_product_attention(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attn_mask: Tensor | None = None,
    dropout_p: float = defaults.scaled_dot_product_attention.dropout,
    is_causal: bool = defaults.scaled_dot_product_attention.is_causal,
    *,
    scale: Operand | None = None,
    enable_gqa: bool = False,
    generator: Generator | None = None,
) -> Tensor:
    """Gives each query a mean of the values, weighted by the softmax of its products with the keys.

    Each operand has shape `[..., positions, features]`, and the leading axes broadcast. A query
    that may see no key gives zeros, and passes no gradient.

    `attn_mask`: a tensor that broadcasts to `[..., queries, keys]`: bool, which is true where a
    query may see a key, or float, which is added to the scores
    `dropout_p`: the chance that a weight is dropped, for which it needs a `generator`
    `is_causal`: whether, besides that, query i sees only keys 0 to i
    `scale`: a factor for the scores, or None for 1 / sqrt(features)
    `enable_gqa`: accepted for PyTorch's sake. With or without it, the keys and values may have
    fewer heads, along axis -3, than the queries, if that number divides theirs.
    """
    return as_tensor(query).scaled_dot_product_attention(
        as_tensor(key),
        as_tensor(value),
        optional_tensor(attn_mask),
        is_causal,
        None if scale is None else as_operand(scale),
        dropout_p,
        None if generator is None else generator._native,
    )


@either_spelling
def layer_norm(
    x: Tensor,
    /,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    eps: float = defaults.layer_norm.epsilon,
    *,
    axis: Axes | None = None,
) -> Tensor:
    """Gives each lane a mean of 0 and a variance of 1, then multiplies by `weight` and adds `bias`.

    `weight`, `bias`: each has the shape of the axes to normalize, or broadcasts to `x`
    `eps`: what is added to the variance
    `axis`: the axes to normalize together; by default as many of the last as `weight` has, or 1
    """
    x = as_tensor(x)
    axes = [] if axis is None else find_axes(x, axis)
    return x.layer_norm(optional_tensor(weight), optional_tensor(bias), eps, axes)


@either_spelling
def rms_norm(
    x: Tensor,
    /,
    weight: Tensor | None = None,
    eps: float = defaults.rms_norm.epsilon,
    *,
    axis: Axes | None = None,
) -> Tensor:
    """Divides each lane by the root of its mean square. The arguments are as for `layer_norm`."""
    x = as_tensor(x)
    return x.rms_norm(optional_tensor(weight), eps, [] if axis is None else find_axes(x, axis))


@either_spelling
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
    weight: Tensor | None = None,
    *,
    axis: Axis | None = None,
    reduction: Literal["mean", "sum", "none"] = defaults.cross_entropy.reduction,
    ignore_index: int = defaults.cross_entropy_full.ignore_index,
    label_smoothing: float = defaults.cross_entropy_full.label_smoothing,
) -> Tensor:
    """Gives the loss against integer labels, or against a probability for each class.

    The classes lie along `axis`, which by default is 1, or a vector's only one.

    `weight`: a factor for the loss of each class. With labels, the mean divides by the total weight
    of those that aren't ignored.
    `ignore_index`: the label of rows that have no loss and no gradient, whatever their logits
    `label_smoothing`: the part of each target that is spread evenly over all classes
    """
    logits = as_tensor(logits)
    axis = min(logits.ndim - 1, 1) if axis is None else find_axis(logits, axis)
    member = choose("reduction", reduction, MEMBERS["LossReduction"])
    return logits.cross_entropy_full(
        as_tensor(target),
        axis,
        member,
        optional_tensor(weight),
        index(ignore_index),
        label_smoothing,
    )
