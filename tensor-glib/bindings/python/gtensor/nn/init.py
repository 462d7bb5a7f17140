"""Fills a tensor with a network's first weights, as `torch.nn.init` does, and gives it back.

A weight has shape `[outputs, inputs, ...]`, and may require a gradient already. Each function that
draws does so on the device of its `generator`, by default the shared one of `gtensor.random`.
"""

from typing import Literal

from _gtensor_native import defaults
from gtensor._arguments import MEMBERS, choose
from gtensor._classes import Tensor
from gtensor._gradients import no_grad
from gtensor.random import Generator, _shared

__all__ = [
    "calculate_gain",
    "constant_",
    "kaiming_normal_",
    "kaiming_uniform_",
    "normal_",
    "ones_",
    "orthogonal_",
    "trunc_normal_",
    "uniform_",
    "xavier_normal_",
    "xavier_uniform_",
    "zeros_",
]

Mode = Literal["fan_in", "fan_out"]

_MODES = {f"fan_{name}": member for name, member in MEMBERS["Fan"].items()}
_NONLINEARITIES = MEMBERS["Nonlinearity"] | {
    f"conv{kind}{rank}d": MEMBERS["Nonlinearity"]["linear"]
    for kind in ("", "_transpose")
    for rank in (1, 2, 3)
}


def calculate_gain(nonlinearity: str, param: float | None = None) -> float:
    """The factor for weights that `nonlinearity` follows. `param` is the slope of "leaky_relu"."""
    member = choose("nonlinearity", nonlinearity, _NONLINEARITIES)
    return Tensor.calculate_gain(member, defaults.calculate_gain.slope if param is None else param)


def _checked(tensor: Tensor) -> Tensor:
    if not isinstance(tensor, Tensor):
        raise TypeError(f"an initialiser fills a tensor, not {type(tensor).__name__}")
    return tensor


def _fill(tensor: Tensor, generator: Generator | None, method: str, *arguments: object) -> Tensor:
    draw = getattr((generator or _shared)._native, method)
    values = draw(_checked(tensor).dtype, list(tensor.shape), *arguments)
    with no_grad():
        tensor[...] = values if values.device == tensor.device else values.to_device(tensor.device)
    return tensor


def constant_(tensor: Tensor, val: float) -> Tensor:
    """Sets every element to `val`."""
    with no_grad():
        _checked(tensor)[...] = val
    return tensor


def zeros_(tensor: Tensor) -> Tensor:
    """Sets every element to 0."""
    return constant_(tensor, 0)


def ones_(tensor: Tensor) -> Tensor:
    """Sets every element to 1."""
    return constant_(tensor, 1)


def uniform_(
    tensor: Tensor,
    a: float = defaults.uniform.low,
    b: float = defaults.uniform.high,
    *,
    generator: Generator | None = None,
) -> Tensor:
    """Draws evenly from `a` up to below `b`."""
    return _fill(tensor, generator, "uniform", a, b)


def normal_(
    tensor: Tensor,
    mean: float = defaults.normal.mean,
    std: float = defaults.normal.deviation,
    *,
    generator: Generator | None = None,
) -> Tensor:
    """Draws from a normal distribution."""
    return _fill(tensor, generator, "normal", mean, std)


def trunc_normal_(
    tensor: Tensor,
    mean: float = defaults.truncated_normal.mean,
    std: float = defaults.truncated_normal.deviation,
    a: float = defaults.truncated_normal.low,
    b: float = defaults.truncated_normal.high,
    *,
    generator: Generator | None = None,
) -> Tensor:
    """Draws from the part of a normal distribution between the values `a` and `b`."""
    return _fill(tensor, generator, "truncated_normal", mean, std, a, b)


def xavier_uniform_(
    tensor: Tensor,
    gain: float = defaults.xavier_uniform.gain,
    *,
    generator: Generator | None = None,
) -> Tensor:
    """Draws evenly, with the standard deviation `gain * sqrt(2 / (fan_in + fan_out))`."""
    return _fill(tensor, generator, "xavier_uniform", gain)


def xavier_normal_(
    tensor: Tensor, gain: float = defaults.xavier_normal.gain, *, generator: Generator | None = None
) -> Tensor:
    """Like `xavier_uniform_`, from a normal distribution."""
    return _fill(tensor, generator, "xavier_normal", gain)


def kaiming_uniform_(
    tensor: Tensor,
    a: float = 0,
    mode: Mode = "fan_in",
    nonlinearity: str = "leaky_relu",
    *,
    generator: Generator | None = None,
) -> Tensor:
    """Draws evenly, with the standard deviation `calculate_gain(nonlinearity, a) / sqrt(fan)`."""
    gain, fan = calculate_gain(nonlinearity, a), choose("mode", mode, _MODES)
    return _fill(tensor, generator, "kaiming_uniform", gain, fan)


def kaiming_normal_(
    tensor: Tensor,
    a: float = 0,
    mode: Mode = "fan_in",
    nonlinearity: str = "leaky_relu",
    *,
    generator: Generator | None = None,
) -> Tensor:
    """Like `kaiming_uniform_`, from a normal distribution."""
    gain, fan = calculate_gain(nonlinearity, a), choose("mode", mode, _MODES)
    return _fill(tensor, generator, "kaiming_normal", gain, fan)


def orthogonal_(
    tensor: Tensor, gain: float = defaults.orthogonal.gain, *, generator: Generator | None = None
) -> Tensor:
    """Draws orthonormal rows, or columns if there are fewer of those, times `gain`."""
    return _fill(tensor, generator, "orthogonal", gain)
