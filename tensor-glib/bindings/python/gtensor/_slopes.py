"""Gradients for the functions that make a tensor from a few numbers, such as `linspace`.

C takes those numbers as constants. Each result is linear in them, so Python can add the gradient
afterwards, as a recorded term whose value is zero.
"""

from collections.abc import Callable
from typing import Any

from _gtensor.constants import is_tracked
from gtensor._classes import Tensor


def constant(value: Any) -> Any:
    """Detaches an argument, whose gradient the caller then adds with `with_slope`."""
    return value.detach() if is_tracked(value) else value


def with_slope(result: Tensor, argument: Any, slope: Callable[[], Any]) -> Tensor:
    """Gives the values of `result`, with `slope()` as their derivative by `argument`."""
    if not is_tracked(argument) or not (result.dtype.is_float() or result.dtype.is_complex()):
        return result
    moved = argument.to_device(result.device)
    # This is zero, so the values stay those that C made.
    change: Tensor = (moved - moved.detach()) * slope()
    return result + change.astype(result.dtype)


def spread_out(value: Tensor, like: Tensor) -> Tensor:
    """Broadcasts a single value to the shape, type and names of `like`, keeping its gradient."""
    single = value.reshape([]).to_device(like.device)
    spread = single.broadcast_to(like.shape).astype(like.dtype)
    return spread.rename(like.names) if any(like.names) else spread
