"""Linear algebra, on each matrix in the last two axes."""

import math
from typing import Any, Literal, NamedTuple

from _gtensor.convert import as_tensor, clamp_index
from _gtensor.data_type import DataTypeLike
from _gtensor.errors import LinAlgError
from _gtensor.native import GTensor
from _gtensor_native import defaults
from _gtensor_native import linalg as _generated
from _gtensor_native.functions import diagonal, matmul, matrix_transpose, vecdot
from _gtensor_native.linalg import *
from _gtensor_native.linalg import EigResult, LstsqResult, SlogdetResult, SVDResult  # noqa: F401
from gtensor._arguments import choose
from gtensor._classes import Tensor
from gtensor._products import tensordot
from gtensor._reductions import total_as

__all__ = [
    "LinAlgError",
    "diagonal",
    "matmul",
    "matrix_norm",
    "matrix_transpose",
    "qr",
    "tensordot",
    "trace",
    "vecdot",
]
__all__ += _generated.__all__

_NORMS: dict[float | str, Any] = {
    "fro": GTensor.MatrixNorm.FROBENIUS,
    "nuc": GTensor.MatrixNorm.NUCLEAR,
    1: GTensor.MatrixNorm.MAX_COLUMN_SUM,
    -1: GTensor.MatrixNorm.MIN_COLUMN_SUM,
    2: GTensor.MatrixNorm.MAX_SINGULAR_VALUE,
    -2: GTensor.MatrixNorm.MIN_SINGULAR_VALUE,
    math.inf: GTensor.MatrixNorm.MAX_ROW_SUM,
    -math.inf: GTensor.MatrixNorm.MIN_ROW_SUM,
}


class QRResult(NamedTuple):
    Q: Tensor
    R: Tensor


def matrix_norm(
    x: Tensor,
    /,
    *,
    keepdims: bool = defaults.matrix_norm.keep_dimensions,
    ord: float | Literal["fro", "nuc"] = "fro",
) -> Tensor:
    """Takes the norm "fro" or "nuc", or that of order 1, 2 or infinity or their negatives."""
    return as_tensor(x).matrix_norm(choose("ord", ord, _NORMS), keepdims)


def qr(x: Tensor, /, *, mode: Literal["reduced", "complete"] = "reduced") -> QRResult:
    """Factors as `Q @ R`."""
    return QRResult(*as_tensor(x).qr(choose("mode", mode, {"reduced": False, "complete": True})))


def trace(
    x: Tensor, /, *, offset: int = defaults.trace.offset, dtype: DataTypeLike | None = None
) -> Tensor:
    """Sums a diagonal."""
    return total_as(dtype, GTensor.Tensor.trace, as_tensor(x), clamp_index(offset))
