"""The tensor as Python sees it."""

from __future__ import annotations

import importlib
from collections.abc import Iterator
from types import ModuleType
from typing import Any

from _gtensor import lists, operators, trace
from _gtensor.autograd import GradientMixin
from _gtensor.convert import Number, Operand, as_operand, as_source, to_number
from _gtensor.data_type import DataType
from _gtensor.device import Device, DeviceLike, as_device, is_on_cpu
from _gtensor.exchange import ExchangeMixin
from _gtensor.methods import MethodsMixin
from _gtensor.native import OVERRIDE_MODULE, GTensor
from _gtensor.pickling import restore_tensor
from _gtensor.subscript import Key, as_subscript

API_VERSIONS = ("2021.12", "2022.12", "2023.12", "2024.12", "2025.12")


class Tensor(ExchangeMixin, GradientMixin, MethodsMixin, GTensor.Tensor):
    """An n-dimensional array. Every C function is a method, and most take their C arguments."""

    __module__ = OVERRIDE_MODULE
    # Whether indexing gave it as one element. As with a number, `+=` then makes a new one.
    _is_element = False

    from_list = staticmethod(lists.from_list)

    @property
    def dtype(self) -> DataType:
        return self.get_value_data_type()

    @property
    def device(self) -> Device:
        return self.get_device()

    @property
    def ndim(self) -> int:
        return self.get_n_dimensions()

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self.get_shape())

    @property
    def size(self) -> int:
        return self.get_size()

    @property
    def strides(self) -> tuple[int, ...]:
        """The step along each axis, in bytes."""
        return tuple(self.get_strides())

    @property
    def names(self) -> tuple[str, ...]:
        """The name of each axis, which is empty if it has none."""
        return tuple(self.get_dimension_name(axis) or "" for axis in range(self.ndim))

    @property
    def T(self) -> Tensor:
        """A view with the axes reversed."""
        return self.transpose()

    @property
    def mT(self) -> Tensor:
        """A view with the last two axes swapped."""
        return self.matrix_transpose()

    def __array_namespace__(self, /, *, api_version: str | None = None) -> ModuleType:
        if api_version is not None and api_version not in API_VERSIONS:
            raise ValueError(f"version {api_version!r} of the array API is not in {API_VERSIONS}")
        return importlib.import_module("gtensor")

    def to_device(self, device: DeviceLike, /, *, stream: object = None) -> Tensor:  # type: ignore[override]
        if stream is not None:
            raise ValueError("to_device: a device has one queue, and no streams")
        device = as_device(device)
        return self if device == self.get_device() else GTensor.Tensor.to_device(self, device)

    __neg__ = operators.unary("negative")
    __pos__ = operators.unary("positive")
    __abs__ = operators.unary("abs")
    __invert__ = operators.unary("bitwise_invert")

    __add__, __radd__, __iadd__ = operators.arithmetic("add")
    __sub__, __rsub__, __isub__ = operators.arithmetic("subtract")
    __mul__, __rmul__, __imul__ = operators.arithmetic("multiply")
    __truediv__, __rtruediv__, __itruediv__ = operators.arithmetic("divide")
    __floordiv__, __rfloordiv__, __ifloordiv__ = operators.arithmetic("floor_divide")
    __mod__, __rmod__, __imod__ = operators.arithmetic("remainder")
    __pow__, __rpow__, __ipow__ = operators.arithmetic("pow")
    __and__, __rand__, __iand__ = operators.arithmetic("bitwise_and")
    __or__, __ror__, __ior__ = operators.arithmetic("bitwise_or")
    __xor__, __rxor__, __ixor__ = operators.arithmetic("bitwise_xor")
    __lshift__, __rlshift__, __ilshift__ = operators.arithmetic("bitwise_left_shift")
    __rshift__, __rrshift__, __irshift__ = operators.arithmetic("bitwise_right_shift")
    __matmul__ = operators.forward("matmul")
    __rmatmul__ = operators.reflected("matmul")
    __imatmul__ = operators.matmul_in_place

    __eq__ = operators.equality("eq")  # type: ignore[assignment]
    __ne__ = operators.equality("ne")  # type: ignore[assignment]
    __lt__ = operators.forward("lt")
    __le__ = operators.forward("le")
    __gt__ = operators.forward("gt")
    __ge__ = operators.forward("ge")
    __hash__ = None  # type: ignore[assignment]

    def __divmod__(self, other: Operand) -> tuple[Tensor, Tensor]:
        return self // other, self % other

    def __rdivmod__(self, other: Operand) -> tuple[Tensor, Tensor]:
        return self.__rfloordiv__(other), self.__rmod__(other)

    def __getitem__(self, key: Key, /) -> Tensor:
        part = self.read_at(as_subscript(key, self))
        if part.get_n_dimensions() == 0:
            part._is_element = all(
                each is not ... for each in (key if type(key) is tuple else [key])
            )
        return part

    def __setitem__(self, key: Key, value: object, /) -> None:
        if key is Ellipsis:
            self.assign(as_source(value, self))
        else:
            self.write_at(as_subscript(key, self), as_source(value, self))

    def __len__(self) -> int:
        if self.ndim == 0:
            raise TypeError("a 0-d tensor has no length")
        return self.shape[0]

    def __iter__(self) -> Iterator[Tensor]:
        if self.ndim == 0:
            raise TypeError("a 0-d tensor can't be iterated over")
        if self.ndim == 1:
            return (self[index] for index in range(len(self)))
        return (self.index_axis(0, index) for index in range(len(self)))

    def __contains__(self, value: Operand) -> bool:
        return bool(self.eq(as_operand(value)).any())

    def item(self) -> Number:
        """Gives the one element as a bool, int, float or complex."""
        trace.note_value_read()
        return to_number(self.to_scalar())

    def tolist(self) -> Any:
        """Gives nested lists of bool, int, float or complex; for a 0-d tensor, the number."""
        trace.note_value_read()
        return lists.to_list(self)

    def _number(self) -> Any:
        if self.ndim != 0:
            raise TypeError(f"only a 0-d tensor is a number, not one of shape {self.shape}")
        return self.item()

    def __bool__(self) -> bool:
        if self.size != 1:
            raise ValueError(f"a tensor of {self.size} elements has no truth value: use any or all")
        return bool(self.item())

    def __int__(self) -> int:
        return int(self._number())

    def __float__(self) -> float:
        return float(self._number())

    def __complex__(self) -> complex:
        return complex(self._number())

    def __index__(self) -> int:
        if not (self.dtype.is_int() or self.dtype.is_uint()):
            raise TypeError(f"only an integer tensor is an index, not one of {self.dtype}")
        return int(self._number())

    def __str__(self) -> str:
        return self.to_string()

    def __format__(self, specification: str) -> str:
        return format(self._number(), specification) if specification else str(self)

    def __repr__(self) -> str:
        opening = "Tensor("
        text = "<released>" if self.is_released() else str(self)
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
