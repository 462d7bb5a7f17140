"""The nonlinear functions between layers."""

from typing import Literal

from _gtensor.convert import as_tensor
from gtensor._arguments import Axis, choose, find_axis
from gtensor._classes import Tensor

__all__ = ["gelu", "log_softmax", "relu", "silu", "softmax"]


def relu(x: Tensor, /) -> Tensor:
    """Replaces negative elements with 0."""
    return as_tensor(x).relu()


def gelu(x: Tensor, /, approximate: Literal["none", "tanh"] = "none") -> Tensor:
    """Multiplies x by the chance that a standard normal number is below it."""
    x = as_tensor(x)
    return choose("approximate", approximate, {"none": x.gelu, "tanh": x.gelu_tanh})()


def silu(x: Tensor, /) -> Tensor:
    """Multiplies x by its sigmoid."""
    return as_tensor(x).silu()


def softmax(x: Tensor, /, axis: Axis = -1) -> Tensor:
    """Turns each lane into probabilities, in proportion to the exponentials of its elements."""
    x = as_tensor(x)
    return x.softmax(find_axis(x, axis))


def log_softmax(x: Tensor, /, axis: Axis = -1) -> Tensor:
    """Gives the logarithm of `softmax`, without its underflow."""
    x = as_tensor(x)
    return x.log_softmax(find_axis(x, axis))
