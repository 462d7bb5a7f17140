"""Limits the gradients of parameters, in place."""

import math
from collections.abc import Iterable

from _gtensor.convert import as_tensor
from _gtensor_native import defaults
from gtensor._classes import Tensor

__all__ = ["clip_grad_norm", "clip_grad_value"]


def list_parameters(parameters: Tensor | Iterable[Tensor]) -> list[Tensor]:
    listed = [parameters] if isinstance(parameters, Tensor) else list(parameters)
    for each in listed:
        if not isinstance(each, Tensor):
            raise TypeError(f"parameters must be tensors, not {type(each).__name__}")
    return listed


def clip_grad_norm(
    parameters: Tensor | Iterable[Tensor],
    max_norm: float,
    norm_type: float | str = defaults.clip_grad_norm.order,
    error_if_nonfinite: bool = False,
) -> Tensor:
    """Scales the gradients, as one vector, so that their norm is at most `max_norm`.

    Gives the norm from before, as a 0-d float64 tensor on the CPU. If a gradient isn't finite,
    neither is the norm, and none changes. With `error_if_nonfinite`, such a norm is a
    `FloatingPointError`.
    """
    norm = Tensor.clip_grad_norm(list_parameters(parameters), max_norm, float(norm_type))
    if error_if_nonfinite and not math.isfinite(norm):
        raise FloatingPointError(f"clip_grad_norm: the norm of the gradients is {norm}")
    return as_tensor(norm)


def clip_grad_value(parameters: Tensor | Iterable[Tensor], clip_value: float) -> None:
    """Holds each element of the gradients between `-clip_value` and `clip_value`. NaN stays."""
    Tensor.clip_grad_value(list_parameters(parameters), clip_value)
