"""Arrow's PyCapsule protocol: the structs of its C data interface, in and out of capsules."""

from typing import Any

from gi.repository import GLib

from _gtensor.native import GTensor
from _gtensor_native import compiled

_NAMES = ("arrow_schema", "arrow_array")
# Room for either struct: the larger has ten members, of at most 8 bytes each.
_STRUCT_SIZE = 80


def to_capsules(tensor: Any) -> tuple[object, object]:
    # A struct of zeros counts as released, so a capsule can own it before it is filled in.
    schema, array = (compiled.new_capsule(GLib.malloc0(_STRUCT_SIZE), name) for name in _NAMES)
    tensor.to_arrow(*map(compiled.capsule_pointer, (schema, array), _NAMES))
    return schema, array


def _is_chunked(obj: object) -> bool:
    return hasattr(obj, "__arrow_c_stream__") and hasattr(type(obj), "num_chunks")


def is_array(obj: object) -> bool:
    """Whether this is an Arrow array, or pyarrow's column of several."""
    if isinstance(obj, GTensor.Tensor):
        return False
    return hasattr(obj, "__arrow_c_array__") or _is_chunked(obj)


def from_array(obj: Any) -> Any:
    """An immutable tensor over the array's memory, or a mutable copy where that can't be."""
    if not _is_chunked(obj):
        capsules = obj.__arrow_c_array__()
        return GTensor.Tensor.from_arrow(*map(compiled.capsule_pointer, capsules, _NAMES))
    chunks = [from_array(chunk) for chunk in obj.chunks or [obj.combine_chunks()]]
    return chunks[0] if len(chunks) == 1 else GTensor.Tensor.concat(chunks, 0)
