"""Convolution, pooling and resizing, on `[batch, channels, ...]` with or without the batch."""

import math
from collections.abc import Sequence
from operator import index
from typing import Literal

from gi.repository import GTensor

from _gtensor.convert import as_tensor
from _gtensor_native import defaults
from gtensor._arguments import optional_tensor
from gtensor._classes import Tensor

__all__ = [
    "avg_pool1d",
    "avg_pool2d",
    "conv1d",
    "conv2d",
    "max_pool1d",
    "max_pool2d",
    "resize_bilinear",
]

Setting = int | Sequence[int]
Padding = Setting | Literal["valid", "same"]


def _each(setting: Setting | None) -> list[int]:
    if isinstance(setting, Sequence):
        return [index(value) for value in setting]
    return [] if setting is None else [index(setting)]


def _one(setting: Setting) -> int:
    values = _each(setting)
    if len(values) != 1:
        raise ValueError(f"a 1-d function takes one number for a setting, not {setting}")
    return values[0]


def _order_by_names(x: Tensor, roles: Sequence[str]) -> list[int]:
    """The axes of `x` as the library orders them: those named as `roles` come last."""
    names = ["channel" if name == "channels" else name for name in x.names]
    others = (axis for axis, name in enumerate(names) if name not in roles)
    places = [""] * (x.ndim - len(roles)) + list(roles)
    return [names.index(role) if role and role in names else next(others) for role in places]


def _resolve_padding(
    x: Tensor, weight: Tensor, padding: Padding, stride: Setting, dilation: Setting
) -> tuple[Tensor, Setting]:
    """Where "same" calls for an odd number of zeros, the extra one goes at the end."""
    if not isinstance(padding, str):
        return x, padding
    if padding == "valid":
        return x, 0
    if padding != "same" or math.prod(_each(stride)) != 1:
        raise ValueError(f"padding may be 'valid', or 'same' with a stride of 1, not {padding!r}")
    steps = (_each(dilation) or [1]) * 2
    roles = ["length"] if weight.ndim == 3 else ["height", "width"]
    if weight.ndim != len(roles) + 2 or x.ndim <= len(roles):
        # The convolution says what is wrong.
        return x, 0
    sizes = [weight.shape[axis] for axis in _order_by_names(weight, roles)[2:]]
    totals = [(size - 1) * step for size, step in zip(sizes, steps, strict=False)]
    if any(total % 2 for total in totals):
        ends = dict(
            zip(_order_by_names(x, ["channel", *roles])[-len(roles) :], totals, strict=True)
        )
        widths = [width for axis in range(x.ndim) for width in (0, ends.get(axis, 0) % 2)]
        x = x.pad(widths, GTensor.PadMode.CONSTANT, None)
    return x, [total // 2 for total in totals]


def conv1d(
    x: Tensor,
    /,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Setting = defaults.conv1d.stride,
    padding: Padding = defaults.conv1d.padding,
    dilation: Setting = defaults.conv1d.dilation,
    groups: int = defaults.conv1d.groups,
) -> Tensor:
    """Slides a weight of shape `[outputs, inputs / groups, size]` along a signal."""
    weight = as_tensor(weight)
    x, padding = _resolve_padding(as_tensor(x), weight, padding, stride, dilation)
    return x.conv1d(
        weight, optional_tensor(bias), _one(stride), _one(padding), _one(dilation), groups
    )


def conv2d(
    x: Tensor,
    /,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Setting = 1,
    padding: Padding = 0,
    dilation: Setting = 1,
    groups: int = defaults.conv2d.groups,
) -> Tensor:
    """Slides a weight of shape `[outputs, inputs / groups, height, width]` over images."""
    weight = as_tensor(weight)
    x, padding = _resolve_padding(as_tensor(x), weight, padding, stride, dilation)
    return x.conv2d(
        weight, optional_tensor(bias), _each(stride), _each(padding), _each(dilation), groups
    )


def max_pool1d(
    x: Tensor,
    /,
    kernel_size: Setting,
    stride: Setting | None = None,
    padding: Setting = defaults.max_pool1d.padding,
    dilation: Setting = defaults.max_pool1d.dilation,
    ceil_mode: bool = defaults.max_pool1d.ceil_mode,
) -> Tensor:
    """Takes the greatest of each window. The stride is by default the window's size."""
    step = _one(kernel_size if stride is None else stride)
    return as_tensor(x).max_pool1d(
        _one(kernel_size), step, _one(padding), _one(dilation), ceil_mode
    )


def max_pool2d(
    x: Tensor,
    /,
    kernel_size: Setting,
    stride: Setting | None = None,
    padding: Setting = 0,
    dilation: Setting = 1,
    ceil_mode: bool = defaults.max_pool2d.ceil_mode,
) -> Tensor:
    """Takes the greatest of each window. The stride is by default the window's size."""
    return as_tensor(x).max_pool2d(
        _each(kernel_size), _each(stride), _each(padding), _each(dilation), ceil_mode
    )


def avg_pool1d(
    x: Tensor,
    /,
    kernel_size: Setting,
    stride: Setting | None = None,
    padding: Setting = defaults.avg_pool1d.padding,
    ceil_mode: bool = defaults.avg_pool1d.ceil_mode,
    count_include_pad: bool = defaults.avg_pool1d.count_padding,
) -> Tensor:
    """Averages each window. The stride is by default the window's size."""
    step = _one(kernel_size if stride is None else stride)
    return as_tensor(x).avg_pool1d(
        _one(kernel_size), step, _one(padding), ceil_mode, count_include_pad
    )


def avg_pool2d(
    x: Tensor,
    /,
    kernel_size: Setting,
    stride: Setting | None = None,
    padding: Setting = 0,
    ceil_mode: bool = defaults.avg_pool2d.ceil_mode,
    count_include_pad: bool = defaults.avg_pool2d.count_padding,
) -> Tensor:
    """Averages each window. The stride is by default the window's size."""
    return as_tensor(x).avg_pool2d(
        _each(kernel_size), _each(stride), _each(padding), ceil_mode, count_include_pad
    )


def resize_bilinear(
    x: Tensor, /, size: Setting, align_corners: bool = defaults.resize_bilinear.align_corners
) -> Tensor:
    """Scales images to `size`, as PyTorch's `interpolate` does in its bilinear mode."""
    height, width = size if isinstance(size, Sequence) else (size, size)
    return as_tensor(x).resize_bilinear(height, width, align_corners)
