"""The standard's inspection API."""

from typing import Any

from _gtensor.data_type import as_data_type
from _gtensor.device import DeviceLike, as_device
from _gtensor.native import GTensor
from _gtensor.tensor import API_VERSIONS
from gtensor._classes import DataType, Device
from gtensor._data_types import complex128, float64, int64, isdtype

__all__ = ["__array_api_version__", "__array_namespace_info__"]

__array_api_version__ = API_VERSIONS[-1]

# The standard has `dtypes` list only the types that it defines, so the half types are left out.
_STANDARD_TYPES = [
    "bool",
    *(f"{kind}{bits}" for kind in ("int", "uint") for bits in (8, 16, 32, 64)),
    *("float32", "float64", "complex64", "complex128"),
]


class Info:
    def capabilities(self) -> dict[str, Any]:
        return {
            "boolean indexing": True,
            "data-dependent shapes": True,
            "max dimensions": GTensor.MAX_DIMENSIONS,
        }

    def default_device(self) -> Device:
        return Device.get_cpu()

    def devices(self) -> tuple[Device, ...]:
        return tuple(Device.list())

    def default_dtypes(self, *, device: DeviceLike | None = None) -> dict[str, DataType]:
        as_device(device)
        return {
            "real floating": float64,
            "complex floating": complex128,
            "integral": int64,
            "indexing": int64,
        }

    def dtypes(
        self, *, device: DeviceLike | None = None, kind: str | tuple[str, ...] | None = None
    ) -> dict[str, DataType]:
        supports = as_device(device).supports
        types = {name: each for name in _STANDARD_TYPES if supports(each := as_data_type(name))}
        return {name: each for name, each in types.items() if kind is None or isdtype(each, kind)}


def __array_namespace_info__() -> Info:
    """Tells the capabilities, devices and types of the library."""
    return Info()
