"""Tensors on GPUs."""

import numpy as np
from gi.repository import GTensor

from support.arrays import NAMES, Tensor, data_type, wrap


def gpus():
    """The first device of each driver that has one."""
    return [str(device) for device in GTensor.Device.list() if str(device).endswith(":0")]


def place(array, device):
    """A read-only tensor on the device with the values of an array, and its very strides."""
    array = np.asarray(array)
    if array.size == 0 or any(stride % array.itemsize for stride in array.strides):
        return wrap(array).to_device(device)

    low, high = np.lib.array_utils.byte_bounds(array)
    memory = Tensor.from_memory(data_type("ui8"), low, high - low, False, None, [high - low], [1])
    shift = 0 if array.flags.aligned else 1
    memory = Tensor.concat([memory[:shift], memory], 0).to_device(device)[shift:]
    view = memory.bitcast(data_type(NAMES[array.dtype]))

    # Each window adds an axis, and leaves the first to step through what remains.
    for length, stride in zip(array.shape, array.strides, strict=True):
        step = abs(stride) // array.itemsize
        view = view.sliding_window(0, (length - 1) * step + 1, 1)[..., :: max(step, 1)]
        view = view[..., ::-1] if stride < 0 else view
    return view[0].broadcast_to(array.shape)
