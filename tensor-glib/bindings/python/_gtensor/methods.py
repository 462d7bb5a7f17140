"""The methods whose C arguments would mislead someone who knows the name from NumPy or PyTorch.

Each takes its arguments as NumPy does, or refuses a call that could be meant either way.
"""

from __future__ import annotations

import operator
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

from _gtensor.native import GTensor
from _gtensor_native import defaults

if TYPE_CHECKING:
    from _gtensor.tensor import Tensor

    _Host = GTensor.Tensor
else:
    _Host = object

Axes: TypeAlias = int | str | Sequence[int | str] | None


def list_axes(function: str, axis: Any) -> list[Any]:
    """The axes of `std` or `var`, as integers and names."""
    axes = list(axis) if isinstance(axis, tuple | list | range) else [axis]
    if any(isinstance(each, bool | float) for each in axes):
        raise TypeError(f"{function}: {axis!r} is no axis; give a correction as correction=")
    return [each if isinstance(each, str) else operator.index(each) for each in axes]


def choose_correction(function: str, correction: float | None, ddof: float | None) -> float:
    if correction is not None and ddof is not None:
        raise TypeError(f"{function}: ddof is another name for correction, so give only one")
    return next((each for each in (correction, ddof) if each is not None), defaults.var.correction)


def _check_direction(function: str, descending: object) -> None:
    """NumPy has the name of an algorithm in this place, and any name would count as true."""
    if descending is None or isinstance(descending, str):
        raise TypeError(f"{function}: descending is True or False, not {descending!r}")


class MethodsMixin(_Host):
    def _find_axes(self, function: str, axis: Axes) -> list[int]:
        if axis is None:
            return list(range(self.get_n_dimensions()))
        axes = list_axes(function, axis)
        return [self.find_axis(each) if isinstance(each, str) else each for each in axes]

    def std(  # type: ignore[override]
        self,
        axis: Axes = None,
        *,
        correction: float | None = None,
        ddof: float | None = None,
        keepdims: bool = defaults.std_axes.keep_dimensions,
    ) -> Tensor:
        """Gives the square root of `var`."""
        correction = choose_correction("std", correction, ddof)
        return self.std_axes(correction, self._find_axes("std", axis), keepdims)

    def var(  # type: ignore[override]
        self,
        axis: Axes = None,
        *,
        correction: float | None = None,
        ddof: float | None = None,
        keepdims: bool = defaults.var_axes.keep_dimensions,
    ) -> Tensor:
        """Gives the variance along some axes, or all. `ddof` is NumPy's name for `correction`."""
        correction = choose_correction("var", correction, ddof)
        return self.var_axes(correction, self._find_axes("var", axis), keepdims)

    def _view_part(self, index: int) -> Tensor:
        """The real (0) or imaginary (1) parts of complex elements, over the same memory."""
        bits = self.get_value_data_type().get_bit_width() // 2
        pairs = self.expand_dims(-1).bitcast(GTensor.DataType.from_name(f"f{bits}"))
        return pairs.slice_axis(-1, index, index + 1, 1).squeeze_axes([-1])

    @property
    def real(self) -> Tensor:  # type: ignore[override]
        """A view of the real parts."""
        if not self.get_value_data_type().is_complex():
            return self.permute_dims(range(self.get_n_dimensions()))
        return self._view_part(0)

    @property
    def imag(self) -> Tensor:  # type: ignore[override]
        """A view of the imaginary parts, or zeros for a type that has none."""
        is_complex = self.get_value_data_type().is_complex()
        return self._view_part(1) if is_complex else GTensor.Tensor.imag(self)

    def sort(self, axis: int, descending: bool) -> Tensor:
        """As in C: gives a sorted copy."""
        _check_direction("sort", descending)
        return GTensor.Tensor.sort(self, axis, descending)

    def argsort(self, axis: int, descending: bool) -> Tensor:
        """As in C."""
        _check_direction("argsort", descending)
        return GTensor.Tensor.argsort(self, axis, descending)

    def diff(self, *arguments: int, **keywords: int) -> Tensor:
        """As in C: `diff(axis, order)`. NumPy and PyTorch have the order first."""
        if len(arguments) == 2:
            axis, order = arguments
            if axis > 0 and order != axis and 0 <= order < self.get_n_dimensions():
                raise TypeError(
                    f"diff: ({axis}, {order}) could be an axis and an order either way round; "
                    "give them as axis= and order="
                )
        return GTensor.Tensor.diff(self, *arguments, **keywords)

    def trace(self, offset: int) -> Tensor:
        """As in C, for one matrix. For more axes, C takes the last two and NumPy the first two."""
        if self.get_n_dimensions() > 2:
            raise TypeError(
                "trace: for the matrices in the last two axes, use gtensor.linalg.trace"
            )
        return GTensor.Tensor.trace(self, offset)

    def where(self, if_true: GTensor.Tensor, if_false: GTensor.Tensor) -> Tensor:
        """As in C: this tensor is the condition. PyTorch has the condition as the argument."""
        is_mask = isinstance(if_true, GTensor.Tensor) and if_true.get_value_data_type().is_bool()
        if is_mask and not self.get_value_data_type().is_bool():
            raise TypeError("where: the condition comes first, as in gtensor.where(mask, x, y)")
        return GTensor.Tensor.where(self, if_true, if_false)
