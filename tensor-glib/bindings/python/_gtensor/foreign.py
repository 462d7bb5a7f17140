"""Other libraries' arrays as tensors, with the values that `numpy.asarray` would give."""

import importlib
import sys
from typing import Any

from _gtensor import arrow
from _gtensor.buffers import check_unmasked, wrap_view
from _gtensor.dlpack import from_dlpack
from _gtensor.exchange import from_numpy_dtype
from _gtensor.native import GTensor

# The struct module's formats, by the prefix of the type's name. The item size gives the rest.
_PREFIXES = {
    **dict.fromkeys("bhilqn", "i"),
    **dict.fromkeys("BHILQNc", "ui"),
    **dict.fromkeys("efd", "f"),
    **dict.fromkeys(("Zf", "Zd", "F", "D"), "c"),
}
_OTHER_ORDER = (">", "!") if sys.byteorder == "little" else ("<",)


def _check_may_copy(may_copy: bool, work: str) -> None:
    if not may_copy:
        raise ValueError(f"a tensor can't share this array's memory: {work} takes a copy")


def _find_data_type(view: memoryview) -> Any:
    code = view.format.lstrip("@=^<>!")
    if code == "?":
        return GTensor.DataType.from_name("bool")
    if code in _PREFIXES:
        return GTensor.DataType.from_name(f"{_PREFIXES[code]}{8 * view.itemsize}")
    raise TypeError(f"no element type matches the buffer's format {view.format!r}")


def swap_bytes(x: Any) -> Any:
    width = x.dtype.get_item_size() // (2 if x.dtype.is_complex() else 1)
    numbers = x.expand_dims(-1).bitcast(GTensor.DataType.from_name("ui8")).reshape([-1, width])
    swapped = numbers.flip_axes([1]).copy(GTensor.Order.ROW_MAJOR)
    return swapped.ravel().bitcast(x.dtype).reshape(x.shape)


def _from_buffer(view: memoryview, data_type: Any, may_copy: bool) -> Any:
    x = wrap_view(view, data_type)
    if view.itemsize == 1 or not view.format.startswith(_OTHER_ORDER):
        return x
    _check_may_copy(may_copy, "changing the byte order")
    return swap_bytes(x)


def _from_numpy(numpy: Any, array: Any, may_copy: bool) -> Any:
    data_type = from_numpy_dtype(array.dtype)
    check_unmasked(array)
    # The buffer protocol has no format for bf16.
    if array.dtype.name == "bfloat16":
        array = numpy.asarray(array).view(f"{array.dtype.byteorder}u2")
    return _from_buffer(memoryview(array), data_type, may_copy)


def _through_numpy(obj: Any, may_copy: bool) -> Any:
    try:
        numpy = importlib.import_module("numpy")
    except ImportError:
        raise TypeError(f"making a tensor from {type(obj).__name__} needs NumPy") from None
    # Unlike `asarray`, this keeps a mask.
    array = numpy.asanyarray(obj) if may_copy else numpy.array(obj, copy=False, subok=True)
    return _from_numpy(numpy, array, may_copy)


def has_array_interface(obj: object) -> bool:
    # The class is asked first, since Pillow's property copies the whole image.
    return hasattr(type(obj), "__array_interface__") or hasattr(obj, "__array_interface__")


def import_array(obj: Any, may_copy: bool) -> Any | None:
    """A tensor with an array's elements, shared if they can be, or None for any other object.

    Raises `TypeError` for an element type that tensors don't have, and `ValueError` for missing
    elements or for a copy that isn't allowed.
    """
    numpy = sys.modules.get("numpy")
    if numpy is not None and isinstance(obj, numpy.ndarray | numpy.generic):
        return _from_numpy(numpy, obj, may_copy)
    try:
        view = memoryview(obj)
    except TypeError:
        pass
    except BufferError:
        # JAX's arrays are buffers too, except those of bf16.
        if not hasattr(obj, "__dlpack__"):
            raise
    else:
        return _from_buffer(view, _find_data_type(view), may_copy)

    # This comes before Arrow, through which Pillow gives its padded storage and not its pixels.
    if has_array_interface(obj):
        return _through_numpy(obj, may_copy)
    if arrow.is_array(obj):
        x = arrow.from_array(obj)
        _check_may_copy(
            may_copy or not x.is_mutable(), "unpacking Arrow's booleans or joining its chunks"
        )
        return x
    if hasattr(obj, "__dlpack__"):
        return from_dlpack(obj)
    if hasattr(obj, "__array__") or hasattr(obj, "__array_struct__"):
        return _through_numpy(obj, may_copy)
    return None
