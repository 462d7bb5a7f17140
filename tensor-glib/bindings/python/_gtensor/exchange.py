"""Sharing memory with NumPy, buffers, DLPack and Arrow. NumPy is imported only on demand."""

import importlib
from typing import Any

from _gtensor import arrow, dlpack, tasks
from _gtensor.data_type import to_numpy_dtype
from _gtensor.device import is_on_cpu
from _gtensor.dlpack import from_dlpack
from _gtensor.errors import Error
from _gtensor.native import GTensor

__all__ = ["ExchangeMixin", "from_dlpack", "from_numpy_dtype", "to_numpy_dtype"]


def from_numpy_dtype(dtype: Any) -> Any:
    try:
        return GTensor.DataType.from_name(dtype.name)
    except Error:
        raise TypeError(f"no element type matches NumPy's {dtype}") from None


class _Export:
    """The base of a NumPy array. It has its own hold on the memory, which survives a release."""

    def __init__(self, tensor: Any, dtype: Any) -> None:
        self._buffer = tensor.get_buffer()
        if self._buffer is None:
            raise ValueError("__array__: the tensor has been released")
        self.__array_interface__ = {
            "version": 3,
            "data": (tensor.get_address(), not tensor.is_mutable()),
            "typestr": dtype.str,
            "shape": tuple(tensor.get_shape()),
            "strides": tuple(tensor.get_strides()),
        }


def _check_unrecorded(tensor: Any, protocol: str, error: type[Exception]) -> None:
    """Refuses a tracked tensor: another library's work would be left out of its gradient."""
    if tensor.get_requires_grad() and tasks.is_recording():
        raise error(f"{protocol}: the tensor requires a gradient; use detach() or no_grad()")


class ExchangeMixin:
    """The protocols through which other libraries take a tensor's memory.

    There is no `__array_interface__`: NumPy would hold the tensor, which `release` can empty.
    """

    def __array__(self: Any, dtype: Any = None, copy: bool | None = None) -> Any:
        _check_unrecorded(self, "__array__", ValueError)
        if not is_on_cpu(self):
            raise TypeError(f"__array__: the tensor is on {self.device}; use to_device('cpu')")
        numpy = importlib.import_module("numpy")
        own_dtype = to_numpy_dtype(self.get_value_data_type())
        # The interface describes bf16 as two bytes of no type.
        shared = numpy.asarray(_Export(self, own_dtype)).view(own_dtype)
        if dtype is None or dtype == own_dtype:
            return shared.copy("K") if copy else shared
        if copy is False:
            raise ValueError(f"__array__: converting {own_dtype} to {dtype} needs a copy")
        return shared.astype(dtype)

    @property
    def _typ(self: Any) -> str:
        """pandas knows arrays by this, and reads any other sequence as labels, even booleans.

        A mask therefore says that it wraps a NumPy array, which pandas then gets from `to_numpy`.
        """
        return "npy_extension" if self.ndim == 1 and self.dtype.is_bool() else "tensor"

    def to_numpy(self) -> Any:
        """Gives `numpy.asarray(self)`. Without it, matplotlib reads a matrix as a list of rows."""
        return self.__array__()

    def __dlpack__(
        self,
        *,
        stream: object = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> object:
        """Gives a DLPack capsule, which is versioned if `max_version` allows.

        The default is to share memory, but to copy a tensor with negative strides or one that the
        capsule can't describe. With `copy=False`, the first is shared and the second is a
        `BufferError`.
        """
        if stream not in (None, -1):
            raise ValueError(f"__dlpack__: the CPU has no stream {stream!r}")
        if dl_device is not None and tuple(dl_device) != dlpack.CPU:
            raise BufferError(f"__dlpack__: can't export to DLPack's device {dl_device!r}")
        _check_unrecorded(self, "__dlpack__", BufferError)
        # Asking for the CPU is how a consumer asks for a move.
        moves = dl_device is not None and copy is not False and not is_on_cpu(self)
        source: Any = self
        return dlpack.to_capsule(source.to_device("cpu") if moves else source, max_version, copy)

    def __dlpack_device__(self) -> tuple[int, int]:
        return dlpack.device_of(self)

    def __arrow_c_array__(self, requested_schema: object = None) -> tuple[object, object]:
        """Gives Arrow's two capsules. The protocol lets a producer ignore `requested_schema`."""
        _check_unrecorded(self, "__arrow_c_array__", ValueError)
        return arrow.to_capsules(self)
