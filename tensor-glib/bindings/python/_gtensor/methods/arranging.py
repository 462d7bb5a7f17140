"""Views, picking and sorting, as methods with NumPy's signatures."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from _gtensor.arguments import is_single
from _gtensor.convert import Operand, as_operands, as_source, as_tensor, store
from _gtensor.methods import Axes, Axis, C, Host, with_c_keywords
from _gtensor.native import GTensor

if TYPE_CHECKING:
    from _gtensor.tensor import Tensor

Order: TypeAlias = Literal["C", "F", "A", "K"]
Mode: TypeAlias = Literal["raise", "wrap", "clip"]

_SORT_KINDS = (None, "quicksort", "mergesort", "heapsort", "stable")


def is_column_major(function: str, x: Any, order: Order) -> bool:
    """Whether NumPy's letter asks for that order."""
    if order in ("A", "K"):
        return bool(x.is_column_major() and not x.is_row_major())
    if order in ("C", "F"):
        return order == "F"
    raise ValueError(f"{function}: order is 'C', 'F', 'A' or 'K', not {order!r}")


def _unpack(items: tuple[Any, ...]) -> Any:
    """The items of `f(2, 3)` or of `f((2, 3))`."""
    return items[0] if len(items) == 1 and not is_single(items[0]) else items


def _bring_into_range(function: str, indices: Any, length: int, mode: Mode) -> Tensor:
    tensor = as_tensor(indices)
    if tensor.size == 0 or tensor.dtype.is_bool():
        tensor = tensor.astype("i64")
    if mode == "raise" or length == 0:
        return tensor
    if mode not in ("wrap", "clip"):
        raise ValueError(f"{function}: mode is 'raise', 'wrap' or 'clip', not {mode!r}")
    wide = tensor if tensor.dtype.itemsize == 8 or tensor.dtype.is_float() else tensor.astype("i64")
    return wide % length if mode == "wrap" else wide.clip(0, length - 1)


def _is_descending(function: str, kind: object, descending: bool | None) -> bool | None:
    """None unless a direction is given, which C has where NumPy has the name of an algorithm."""
    if kind is None or isinstance(kind, str):
        if kind not in _SORT_KINDS:
            raise ValueError(f"{function}: there is no kind of sort called {kind!r}")
        return descending
    return bool(kind)


class ArrangingMixin(Host):
    def _along(self, axis: Axis | None) -> tuple[Any, int]:
        """With None, the elements in a row."""
        if axis is None:
            return C.flatten(self), 0
        return self, self.find_axis(axis) if isinstance(axis, str) else axis

    def reshape(  # type: ignore[override]
        self,
        *lengths: int | Sequence[int],
        shape: int | Sequence[int] | None = None,
        order: Order = "C",
        copy: bool | None = None,
    ) -> Tensor:
        """Gives another shape, in which one length may be -1. It is a view if it can be."""
        if (shape is None) == (not lengths):
            raise TypeError("reshape takes one shape")
        wanted: Any = (lengths[0] if len(lengths) == 1 else lengths) if lengths else shape
        if order != "C" and is_column_major("reshape", self, order):
            backwards = [wanted] if is_single(wanted) else list(wanted)[::-1]
            return C.transpose(self).reshape(backwards, copy=copy).T
        if copy is None:
            return C.reshape(self, wanted)
        return (C.copy(self) if copy else self).reshape_view(wanted)

    def _in_order(self, function: str, order: Order) -> Any:
        """A view whose row-major order is the one that is asked for."""
        if order != "K":
            is_backwards = order != "C" and is_column_major(function, self, order)
            return C.transpose(self) if is_backwards else self
        # A broadcast axis has no place in memory, and keeps its own.
        moving = [axis for axis, stride in enumerate(self.strides) if stride != 0]
        by_stride = iter(sorted(moving, key=lambda axis: -abs(self.strides[axis])))
        return self.permute_dims([next(by_stride) if i in moving else i for i in range(self.ndim)])

    def ravel(self, order: Order = "C") -> Tensor:
        """Gives the elements in a row: a view if they lie so with no gaps, or else a copy."""
        x = self._in_order("ravel", order)
        return C.flatten(x if x.is_row_major() else C.copy(x))

    def flatten(self, order: Order = "C") -> Tensor:
        """Gives a copy of the elements, in a row."""
        if not isinstance(order, str):
            raise TypeError(f"flatten takes an order and no axes, not {order!r}: use reshape")
        return C.flatten(C.copy(self._in_order("flatten", order)))

    def transpose(self, *axes: Axes | None) -> Tensor:
        """Views the axes in the given order, or reversed."""
        if not axes or axes[0] is None:
            return C.transpose(self)
        return self.permute_dims(_unpack(axes))

    def swapaxes(self, axis1: Axis, axis2: Axis) -> Tensor:
        """Views two axes in each other's places."""
        first, second = self._along(axis1)[1], self._along(axis2)[1]
        if first == second or abs(first - second) == self.ndim:
            return self.moveaxis([first], [second])
        return self.moveaxis([first, second], [second, first])

    def squeeze(self, axis: Axes | None = None) -> Tensor:
        """Removes axes of length 1; with None, all of them."""
        return C.squeeze(self) if axis is None else self.squeeze_axes(axis)

    def diagonal(self, offset: int = 0, axis1: Axis = 0, axis2: Axis = 1) -> Tensor:
        """Views a diagonal, which becomes the last axis."""
        return C.diagonal(self, offset, axis1, axis2)

    @with_c_keywords(counts="repeats")
    def repeat(self, repeats: int | Tensor, axis: Axis | None = None) -> Tensor:  # type: ignore[override]
        """Repeats each slice of an axis next to itself; with None, each element."""
        x, along = self._along(axis)
        return C.repeat(x, repeats, along)

    def take(  # type: ignore[override]
        self,
        indices: Tensor | Sequence[int] | int,
        axis: Axis | None = None,
        out: Tensor | None = None,
        mode: Mode = "raise",
    ) -> Tensor:
        """Picks slices along an axis, or elements in row-major order."""
        x, along = self._along(axis)
        if mode != "raise" or not isinstance(indices, C):
            length = x.shape[along] if -x.ndim <= along < x.ndim else 0
            indices = _bring_into_range("take", indices, length, mode).to_device(x.device)
        return store(C.take(x, indices, along), out)

    def put(self, indices: Tensor | Sequence[int] | int, values: Any, mode: Mode = "raise") -> None:
        """Writes at places in row-major order. The values are repeated if there are too few."""
        places = _bring_into_range("put", indices, self.size, mode).ravel()
        source = as_source(values, self)  # type: ignore[arg-type]
        if source.ndim > 0:
            source = source.take(C.arange_int64(stop=places.size), mode="wrap")  # type: ignore[call-arg]
        self._put_flat(places, source)

    def _put_flat(self, key: Any, value: object) -> None:
        x: Any = self
        if x.ndim == 1 or x.is_row_major():
            C.flatten(x)[key] = value
        else:
            elements = x.flatten()
            elements[key] = value
            x[...] = elements.reshape(x.shape)

    def compress(
        self,
        condition: Tensor | Sequence[bool],
        axis: Axis | None = None,
        out: Tensor | None = None,
    ) -> Tensor:
        """Picks the slices along an axis for which the vector `condition` is true."""
        mask = as_tensor(condition)
        if mask.ndim != 1:
            raise ValueError(f"compress: the condition is a vector, not of shape {mask.shape}")
        return self.take(mask.nonzero()[0].to_device(self.get_device()), axis, out)

    def choose(
        self, choices: Sequence[Operand], out: Tensor | None = None, mode: Mode = "raise"
    ) -> Tensor:
        """Takes each element from the choice that the integer in its place names."""
        which, *options = C.broadcast_arrays([self, *as_operands(*choices)])
        which = _bring_into_range("choose", which, len(options), mode)
        if (which < 0).any():
            raise IndexError("choose: there is no choice with a negative number")
        return store(C.stack(options, 0).take_along_axis(which[None], 0).squeeze(0), out)

    def nonzero(self) -> tuple[Tensor, ...]:  # type: ignore[override]
        """Gives the indices of the elements that aren't 0, in a tensor for each axis."""
        return tuple(C.nonzero(self))

    def sort(  # type: ignore[override]
        self,
        axis: Axis = -1,
        kind: str | bool | None = None,
        order: None = None,
        *,
        stable: bool | None = None,
        descending: bool | None = None,
    ) -> Any:
        """Sorts in place, as in NumPy. Given a direction, as in C, it gives a sorted copy."""
        direction = _is_descending("sort", kind, descending)
        if direction is not None:
            return C.sort(self, axis, direction)
        self.assign(C.sort(self, axis, False))
        return None

    def argsort(  # type: ignore[override]
        self,
        axis: Axis | None = -1,
        kind: str | bool | None = None,
        order: None = None,
        *,
        stable: bool | None = None,
        descending: bool | None = None,
    ) -> Tensor:
        """Gives the indices that would sort an axis. The order is always stable."""
        return C.argsort(*self._along(axis), _is_descending("argsort", kind, descending) or False)

    def _check_kth(self, kth: int | Sequence[int], axis: Axis | None) -> None:
        x, along = self._along(axis)
        for each in as_tensor(kth).ravel().tolist():
            x.index_axis(along, each)

    def partition(self, kth: int | Sequence[int], axis: Axis = -1) -> None:
        """Partitions in place, by sorting. For the greatest or least few, `top_k` is quicker."""
        self._check_kth(kth, axis)
        self.sort(axis)

    def argpartition(self, kth: int | Sequence[int], axis: Axis | None = -1) -> Tensor:
        """Gives what `argsort` does. For the greatest or least few, `top_k` is quicker."""
        self._check_kth(kth, axis)
        return self.argsort(axis)

    @with_c_keywords(values="v")
    def searchsorted(  # type: ignore[override]
        self,
        v: Operand,
        side: Literal["left", "right"] | GTensor.SearchSide = "left",
        sorter: Tensor | None = None,
    ) -> Tensor:
        """Finds where each of `v` could go in this sorted vector."""
        return C.searchsorted(self if sorter is None else self.take(sorter, 0), v, side)  # type: ignore[arg-type]

    def diff(self, *arguments: int, **keywords: int) -> Tensor:  # type: ignore[override]
        """As in C: `diff(axis, order)`. NumPy and PyTorch have the order first."""
        if len(arguments) == 2:
            axis, order = arguments
            if type(axis) is int and axis > 0 and order != axis and 0 <= order < self.ndim:
                raise TypeError(
                    f"diff: ({axis}, {order}) could be an axis and an order either way round; "
                    "give them as axis= and order="
                )
        return C.diff(self, *arguments, **keywords)
