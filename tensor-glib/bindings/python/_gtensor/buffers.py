"""Python's buffers as tensors and as GLib.Bytes, with no copy."""

import sys
from typing import Any

from gi.repository import GObject

from _gtensor.native import GTensor
from _gtensor_native import compiled


def check_unmasked(array: object) -> None:
    """A masked array exports the numbers that lie under its mask as if they were data."""
    masked = sys.modules.get("numpy.ma")
    if masked is not None and masked.isMaskedArray(array) and masked.is_masked(array):
        raise ValueError(
            "a tensor has no mask, and this array has masked elements: "
            "give them a value with filled(), as in array.filled(nan)"
        )


def wrap_view(view: memoryview, data_type: Any) -> Any:
    shape, strides = view.shape or (), view.strides or ()
    reaches = [(length - 1) * stride for length, stride in zip(shape, strides, strict=True)]
    start, size = compiled.address_of(view), 0
    if 0 not in shape:
        start += sum(reach for reach in reaches if reach < 0)
        size = sum(map(abs, reaches)) + view.itemsize
    # While the view lives, its exporter can neither free nor resize the memory.
    owner = GObject.Object()
    owner.view = view
    return GTensor.Tensor.from_memory(
        data_type, start, size, not view.readonly, owner, shape, strides
    )


def wrap_bytes(data: Any) -> Any:
    """A GLib.Bytes over a flat buffer. PyGObject would copy it, and abort if memory ran out."""
    return wrap_view(memoryview(data).cast("B"), GTensor.DataType.from_name("ui8")).get_buffer()
