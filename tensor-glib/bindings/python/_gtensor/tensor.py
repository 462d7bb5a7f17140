"""The tensor as Python sees it."""

from __future__ import annotations

import importlib
from collections.abc import Iterator
from types import ModuleType
from typing import Any

from _gtensor import arguments as arguments
from _gtensor import lists
from _gtensor import subscript as subscript
from _gtensor.autograd import GradientMixin
from _gtensor.convert import Operand, as_operand, store
from _gtensor.device import Device, DeviceLike, as_device, is_on_cpu
from _gtensor.exchange import ExchangeMixin
from _gtensor.methods.absent import AbsentMixin
from _gtensor.methods.arranging import ArrangingMixin
from _gtensor.methods.elements import ElementsMixin
from _gtensor.methods.reductions import ReductionsMixin
from _gtensor.native import OVERRIDE_MODULE, GTensor
from _gtensor.pickling import restore_tensor
from _gtensor_native.compiled import TensorBase

API_VERSIONS = ("2021.12", "2022.12", "2023.12", "2024.12", "2025.12")


class Tensor(
    AbsentMixin,
    ArrangingMixin,
    ElementsMixin,
    ExchangeMixin,
    GradientMixin,
    ReductionsMixin,
    TensorBase,
    GTensor.Tensor,
):
    """An n-dimensional array. Its methods are an `ndarray`'s, and the other C functions."""

    __module__ = OVERRIDE_MODULE
    __hash__ = None  # type: ignore[assignment]
    # NumPy's scalars have less, and so leave an operator to the tensor. Its arrays have 0.
    __array_priority__ = -1.0

    from_list = staticmethod(lists.from_list)

    @property
    def device(self) -> Device:
        return self.get_device()

    @property
    def names(self) -> tuple[str, ...]:
        """The name of each axis, which is empty if it has none."""
        return tuple(self.get_dimension_name(axis) or "" for axis in range(self.ndim))

    def __array_namespace__(self, /, *, api_version: str | None = None) -> ModuleType:
        if api_version is not None and api_version not in API_VERSIONS:
            raise ValueError(f"version {api_version!r} of the array API is not in {API_VERSIONS}")
        return importlib.import_module("gtensor")

    def to_device(self, device: DeviceLike, /, *, stream: object = None) -> Tensor:  # type: ignore[override]
        if stream is not None:
            raise ValueError("to_device: a device has one queue, and no streams")
        device = as_device(device)
        return self if device == self.get_device() else GTensor.Tensor.to_device(self, device)

    def __imatmul__(self, other: Any) -> Tensor:
        product = self @ other
        if product.shape != self.shape:
            raise ValueError(f"@=: the product has shape {product.shape}, not {self.shape}")
        return store(product, self)

    def __divmod__(self, other: Operand) -> tuple[Tensor, Tensor]:
        return self // other, self % other

    def __rdivmod__(self, other: Operand) -> tuple[Tensor, Tensor]:
        return self.__rfloordiv__(other), self.__rmod__(other)

    def __iter__(self) -> Iterator[Tensor]:
        if self.ndim == 0:
            raise TypeError("a 0-d tensor can't be iterated over")
        return map(self.__getitem__, range(len(self)))

    def __contains__(self, value: Operand) -> bool:
        return bool(self.eq(as_operand(value)).any())

    def __complex__(self) -> complex:
        return complex(self._number())

    def __round__(self, digits: int | None = None) -> Any:
        """A 0-d tensor gives one of Python's numbers."""
        return round(self._number(), digits) if self.ndim == 0 else self.round(digits or 0)

    def __str__(self) -> str:
        """A 0-d tensor prints as a number does, with all the digits that it needs."""
        if self.ndim > 0 or self.is_released():
            return self.to_string()
        return str(float(self.to_scalar().to_string()) if self.dtype.is_float() else self._item())

    def __format__(self, specification: str) -> str:
        return format(self._number(), specification) if specification else str(self)

    def __repr__(self) -> str:
        opening = "Tensor("
        text = "<released>" if self.is_released() else self.to_string()
        first, *rest = text.split("\n")
        parts = ["\n".join([first, *(line and " " * len(opening) + line for line in rest)])]
        if self.is_released() or self.size == 0 or "..." in text:
            parts.append(f"shape={self.shape}")
        parts.append(f"dtype={self.dtype}")
        if not is_on_cpu(self):
            parts.append(f"device={self.device.get_name()!r}")
        if any(self.names):
            parts.append(f"names={self.names}")
        if self.requires_grad:
            parts.append("requires_grad=True")
        return f"{opening}{', '.join(parts)})"

    def __reduce__(self) -> tuple[Any, ...]:
        data = self.to_bytes(GTensor.Order.ROW_MAJOR).get_data() or b""
        place = () if is_on_cpu(self) else (self.device.get_name(),)
        call = restore_tensor, (self.dtype.get_name(), self.shape, self.names, data, *place)
        # Unpickling sets the attributes in the second half of a state.
        is_parameter = self.requires_grad and self.is_leaf
        return (*call, (None, {"requires_grad": True})) if is_parameter else call

    def __copy__(self) -> Tensor:
        if not (self.requires_grad and self.is_leaf):
            return self.astype(self.dtype)
        parameter = self.detach().astype(self.dtype)
        parameter.requires_grad = True
        return parameter

    def __deepcopy__(self, memo: object) -> Tensor:
        return self.__copy__()
