"""Makes the methods behind Python's operators from the library's operations."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeAlias

from gi.repository import GLib

from _gtensor.convert import as_operand, is_operand, view_of
from _gtensor.native import GTensor, translated
from _gtensor.rules import adopt, live_rules
from _gtensor.tasks import in_use, synchronize

if TYPE_CHECKING:
    from _gtensor.tensor import Tensor

Operator: TypeAlias = "Callable[[Tensor, Any], Tensor]"


def unary(name: str) -> Callable[[Tensor], Tensor]:
    method: Callable[[Tensor], Tensor] = getattr(GTensor.Tensor, name)
    return method


def forward(name: str) -> Operator:
    # On small tensors each further Python call would add a tenth to the time.
    operation = getattr(GTensor.Tensor, name).untranslated

    def method(self: Tensor, other: Any) -> Any:
        if in_use:
            synchronize()
        try:
            if type(other) is type(self):
                result = operation(self, other)
            elif is_operand(other):
                result = operation(self, as_operand(other))
            else:
                return NotImplemented
        except GLib.Error as error:
            raise translated(error) from None
        return adopt(result) if live_rules else result

    return method


def equality(name: str) -> Operator:
    """If both sides decline `==`, Python compares identities, which is no answer for an array."""
    compare = forward(name)

    def method(self: Tensor, other: Any) -> Any:
        result = compare(self, other)
        if result is NotImplemented:
            result = getattr(type(other), f"__{name}__")(other, self)
        if result is NotImplemented and not isinstance(other, bytes):
            array = view_of(other)
            return result if array is None else compare(self, array)
        return result

    return method


def reflected(name: str) -> Operator:
    operation = getattr(GTensor.Tensor, name)

    def method(self: Tensor, other: Any) -> Any:
        return operation(as_operand(other), self) if is_operand(other) else NotImplemented

    return method


def in_place(name: str) -> Operator:
    def method(self: Tensor, other: Any) -> Any:
        if not is_operand(other):
            return NotImplemented
        target = self
        if self._is_element and not self.get_requires_grad():
            target = self.astype(self.dtype)
            target._is_element = True
        GTensor.Tensor.call(name, [self, as_operand(other)], target)
        return target

    return method


def arithmetic(name: str) -> tuple[Operator, Operator, Operator]:
    return forward(name), reflected(name), in_place(name)


def matmul_in_place(self: Tensor, other: Any) -> Any:
    if not is_operand(other):
        return NotImplemented
    product = self.matmul(as_operand(other))
    if product.shape != self.shape:
        raise ValueError(f"@=: the product has shape {product.shape}, not {self.shape}")
    # Unlike `assign`, this refuses to put floats into integers, as the other operators do.
    GTensor.Tensor.call("positive", [product], self)
    return self
