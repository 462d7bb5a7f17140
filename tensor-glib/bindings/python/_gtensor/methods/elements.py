"""Reading, converting and copying elements, as methods and attributes with NumPy's names."""

from __future__ import annotations

import operator
import os
import pickle
from collections.abc import Iterator
from types import SimpleNamespace
from typing import IO, TYPE_CHECKING, Any

from _gtensor.convert import Number, Operand, as_source, as_tensor, store, to_number
from _gtensor.data_type import DataTypeLike, as_data_type
from _gtensor.foreign import swap_bytes
from _gtensor.methods import C, Host, with_c_keywords
from _gtensor.methods.arranging import Order, is_column_major
from _gtensor.native import GTensor

if TYPE_CHECKING:
    from _gtensor.tensor import Tensor


class Flat:
    """A tensor's elements in row-major order, to iterate over, read and write."""

    def __init__(self, tensor: Any) -> None:
        self._tensor = tensor

    def __len__(self) -> int:
        return int(self._tensor.size)

    def __iter__(self) -> Iterator[Tensor]:
        elements: Tensor = self._tensor.ravel()
        return iter(elements)

    def __getitem__(self, key: Any) -> Tensor:
        x = self._tensor
        if type(key) is int and -x.size <= key < x.size:
            indices: list[int] = []
            for length in reversed(x.shape):
                key, index = divmod(key, length)
                indices.insert(0, index)
            part: Tensor = x[tuple(indices)]
        else:
            part = x.ravel()[key].copy()
        return part

    def __setitem__(self, key: Any, value: object) -> None:
        self._tensor._put_flat(key, value)

    def __eq__(self, other: object) -> Any:
        return self._tensor.ravel() == other

    def __ne__(self, other: object) -> Any:
        return self._tensor.ravel() != other

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return self._tensor.ravel().__array__(dtype, copy)


class Flags(SimpleNamespace):
    """What NumPy's `flags` tells, as it is when the attribute is read."""

    def __getitem__(self, name: str) -> bool:
        short = {"C": "c_contiguous", "F": "f_contiguous", "W": "writeable"}
        return bool(vars(self)[short.get(name, name.lower())])

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("a tensor's flags are fixed when it is made")


def _check_casting(own: Any, wanted: Any, casting: str) -> None:
    part_size = wanted.itemsize // 2 if wanted.kind == "c" else wanted.itemsize
    is_safe = own.promote(wanted) == wanted and not (
        own.kind in "iu" and wanted.kind in "fc" and part_size < min(8, 2 * own.itemsize)
    )
    allowed = {
        "no": own == wanted,
        "equiv": own == wanted,
        "safe": is_safe,
        "same_kind": "buifc".index(own.kind) <= "buifc".index(wanted.kind),
    }
    if casting not in allowed:
        raise ValueError(f"astype: casting is 'unsafe' or one of {list(allowed)}, not {casting!r}")
    if not allowed[casting]:
        raise TypeError(f"astype: casting={casting!r} doesn't let {own} become {wanted}")


def _unless_idle(x: Any, bound: Any, sign: int) -> Any:
    """Drops an integer bound that no element of an integer type can pass, as 256 for uint8."""
    if type(bound) is not int or x.dtype.kind not in "iu":
        return bound
    end = to_number(x.dtype.get_max() if sign > 0 else x.dtype.get_min()).real
    return None if sign * bound > sign * end else bound


class ElementsMixin(Host):
    @property
    def itemsize(self) -> int:
        """The size of an element, in bytes."""
        return self.dtype.itemsize

    @property
    def nbytes(self) -> int:
        """The size of all the elements, in bytes."""
        return self.size * self.dtype.itemsize

    @property
    def flags(self) -> Flags:
        """Has `c_contiguous`, `f_contiguous` and `writeable`."""
        return Flags(
            c_contiguous=self.is_row_major(),
            f_contiguous=self.is_column_major(),
            writeable=self.is_mutable(),
        )

    @property
    def flat(self) -> Flat:
        """The elements in row-major order, to iterate over or to index."""
        return Flat(self)

    def _view_part(self, index: int) -> Tensor:
        """The real (0) or imaginary (1) parts of complex elements, over the same memory."""
        pairs = self.expand_dims(-1).bitcast(f"f{self.dtype.get_bit_width() // 2}")
        return pairs.slice_axis(-1, index, index + 1, 1).squeeze_axes([-1])

    @property
    def real(self) -> Tensor:  # type: ignore[override]
        """A view of the real parts."""
        return self._view_part(0) if self.dtype.is_complex() else self.view()

    @property
    def imag(self) -> Tensor:  # type: ignore[override]
        """A view of the imaginary parts, or zeros for a type that has none."""
        return self._view_part(1) if self.dtype.is_complex() else C.imag(self)

    def view(self, dtype: DataTypeLike | None = None) -> Tensor:
        """Views the same memory, perhaps as another type."""
        if dtype is None:
            return self[...]
        if isinstance(dtype, int | tuple | list):
            raise TypeError("view takes a type, as in NumPy; for a shape, use reshape")
        return self.bitcast(dtype)

    def item(self, *index: Any) -> Number:
        """Gives an element as a bool, int, float or complex: the only one, or that at an index."""
        if not index:
            number: Number = self._item()
        elif len(index) == 1 and not isinstance(index[0], tuple):
            number = self.flat[index[0]]._number()
        else:
            number = self[index[0] if len(index) == 1 else index]._number()
        return number

    def fill(self, value: Operand | GTensor.Scalar) -> bool:
        """Sets every element to one value."""
        if isinstance(value, GTensor.Scalar):
            return C.fill(self, value)
        source = as_source(value, self)  # type: ignore[arg-type]
        if source.size != 1:
            raise ValueError(f"fill takes one value, not shape {source.shape}: write x[...] = y")
        return self.assign(source if source.ndim == 0 else source.reshape(()))

    def copy(self, order: Order | GTensor.Order = "C") -> Tensor:
        """Copies into a mutable tensor: row-major ("C"), column-major ("F") or as it is ("K")."""
        if order == "K":
            return C.astype(self, self.dtype)
        if isinstance(order, str):
            is_columns = order != "C" and is_column_major("copy", self, order)
            return C.copy(self, GTensor.Order.COLUMN_MAJOR) if is_columns else C.copy(self)
        return C.copy(self, order)

    @with_c_keywords(data_type="dtype")
    def astype(
        self,
        dtype: DataTypeLike,
        order: Order = "K",
        casting: str = "unsafe",
        subok: bool = True,
        copy: bool = True,
    ) -> Tensor:
        """Converts the elements. A float that becomes an integer is truncated and saturated."""
        wanted = as_data_type(dtype)
        if casting != "unsafe":
            _check_casting(self.dtype, wanted, casting)
        x: Any = self
        result: Tensor = C.astype(x, wanted) if copy or wanted != x.dtype else x
        if order == "K":
            return result
        is_columns = is_column_major("astype", x, order)
        is_done = result.is_column_major() if is_columns else result.is_row_major()
        return result if is_done else result.copy("F" if is_columns else "C")

    def byteswap(self, inplace: bool = False) -> Tensor:
        """Reverses the bytes of each number."""
        x: Any = self
        return store(swap_bytes(x), x if inplace else None)

    def tobytes(self, order: Order = "C") -> bytes:
        """Gives the elements as bytes."""
        is_columns = order != "K" and is_column_major("tobytes", self, order)
        data = self.to_bytes(GTensor.Order.COLUMN_MAJOR if is_columns else GTensor.Order.ROW_MAJOR)
        return bytes(data.get_data() or b"")

    def tofile(self, file: str | os.PathLike[str] | IO[bytes]) -> None:
        """Writes the bytes of the elements, with no type or shape. See `gtensor.save`."""
        data = self.tobytes()
        if isinstance(file, str | os.PathLike):
            with open(file, "wb") as opened:
                opened.write(data)
        else:
            file.write(data)

    def dumps(self) -> bytes:
        """Gives the tensor's pickle."""
        return pickle.dumps(self)

    def round(self, decimals: int = 0, out: Tensor | None = None) -> Tensor:
        """Rounds to a number of decimals. Ties go to the even one."""
        return store(
            C.round(self) if operator.index(decimals) == 0 else self.round_decimals(decimals), out
        )

    @with_c_keywords(low="min", high="max")
    def clip(  # type: ignore[override]
        self, min: Operand | None = None, max: Operand | None = None, out: Tensor | None = None
    ) -> Tensor:
        """Brings each element within the bounds. NaN in any operand gives NaN."""
        return store(C.clip(self, _unless_idle(self, min, -1), _unless_idle(self, max, 1)), out)

    def conjugate(self) -> Tensor:
        """Another name for `conj`."""
        return self.conj()

    @with_c_keywords(other="b")
    def dot(self, b: Operand, out: Tensor | None = None) -> Tensor:  # type: ignore[override]
        """Multiplies as NumPy's `dot` does."""
        return store(C.dot(self, as_tensor(b)), out)

    def where(self, if_true: Operand, if_false: Operand) -> Tensor:  # type: ignore[override]
        """As in C: this tensor is the condition. PyTorch has the condition as the argument."""
        if isinstance(if_true, C) and if_true.dtype.is_bool() and not self.dtype.is_bool():
            raise TypeError("where: the condition comes first, as in gtensor.where(mask, x, y)")
        return C.where(self, if_true, if_false)
