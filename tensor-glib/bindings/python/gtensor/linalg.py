"""Linear algebra, on each matrix in the last two axes."""

import math
import operator
from typing import Any, Literal, NamedTuple

from _gtensor.convert import as_operand, as_tensor, clamp_index
from _gtensor.data_type import DataTypeLike
from _gtensor.errors import LinAlgError
from _gtensor.native import GTensor
from gtensor._arguments import Axes, Axis, choose, find_axes
from gtensor._classes import Tensor
from gtensor._manipulation import diagonal
from gtensor._products import matmul, matrix_transpose, shared_axis, tensordot, vecdot
from gtensor._reductions import total_as

__all__ = [
    "LinAlgError",
    "cholesky",
    "cross",
    "det",
    "diagonal",
    "eig",
    "eigh",
    "eigvals",
    "eigvalsh",
    "inv",
    "lstsq",
    "matmul",
    "matrix_norm",
    "matrix_power",
    "matrix_rank",
    "matrix_transpose",
    "outer",
    "pinv",
    "qr",
    "slogdet",
    "solve",
    "svd",
    "svdvals",
    "tensordot",
    "trace",
    "vecdot",
    "vector_norm",
]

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


class EigResult(NamedTuple):
    eigenvalues: Tensor
    eigenvectors: Tensor


class LstsqResult(NamedTuple):
    solution: Tensor
    residuals: Tensor
    rank: Tensor
    singular_values: Tensor


class QRResult(NamedTuple):
    Q: Tensor
    R: Tensor


class SlogdetResult(NamedTuple):
    sign: Tensor
    logabsdet: Tensor


class SVDResult(NamedTuple):
    U: Tensor
    S: Tensor
    Vh: Tensor


def _tolerance(rtol: float | Tensor | None) -> Tensor | None:
    return None if rtol is None else as_operand(rtol)


def cholesky(x: Tensor, /, *, upper: bool = False) -> Tensor:
    """Factors a positive definite matrix as `L @ L^H`, and gives L, or L^H if `upper`."""
    return as_tensor(x).cholesky(upper)


def cross(x1: Tensor, x2: Tensor, /, *, axis: Axis = -1) -> Tensor:
    """Takes cross products of the vectors along an axis of length 3."""
    x1, x2 = as_tensor(x1), as_tensor(x2)
    return x1.cross(x2, shared_axis(x1, x2, axis))


def det(x: Tensor, /) -> Tensor:
    """Gives the determinant."""
    return as_tensor(x).det()


def eig(x: Tensor, /) -> EigResult:
    """Finds eigenvalues, and right eigenvectors as columns. Both are always complex."""
    return EigResult(*as_tensor(x).eig())


def eigh(x: Tensor, /) -> EigResult:
    """Like `eig`, for a Hermitian matrix, whose eigenvalues are real."""
    return EigResult(*as_tensor(x).eigh())


def eigvals(x: Tensor, /) -> Tensor:
    """Finds the eigenvalues of `eig` alone."""
    return as_tensor(x).eigvals()


def eigvalsh(x: Tensor, /) -> Tensor:
    """Finds the eigenvalues of `eigh` alone."""
    return as_tensor(x).eigvalsh()


def inv(x: Tensor, /) -> Tensor:
    """Gives the inverse."""
    return as_tensor(x).inv()


def lstsq(x1: Tensor, x2: Tensor, /, *, rtol: float | Tensor | None = None) -> LstsqResult:
    """Finds the shortest x that brings `x1 @ x` closest to `x2`."""
    return LstsqResult(*as_tensor(x1).lstsq(as_tensor(x2), _tolerance(rtol)))


def matrix_norm(
    x: Tensor, /, *, keepdims: bool = False, ord: float | Literal["fro", "nuc"] = "fro"
) -> Tensor:
    """Takes the norm "fro" or "nuc", or that of order 1, 2 or infinity or their negatives."""
    return as_tensor(x).matrix_norm(choose("ord", ord, _NORMS), keepdims)


def matrix_power(x: Tensor, n: int, /) -> Tensor:
    """Raises to an integer power, which may be negative."""
    return as_tensor(x).matrix_power(operator.index(n))


def matrix_rank(x: Tensor, /, *, rtol: float | Tensor | None = None) -> Tensor:
    """Counts the singular values above `rtol` times the largest."""
    return as_tensor(x).matrix_rank(_tolerance(rtol))


def outer(x1: Tensor, x2: Tensor, /) -> Tensor:
    """Multiplies each element of one vector by each of another."""
    return as_tensor(x1).outer(as_tensor(x2))


def pinv(x: Tensor, /, *, rtol: float | Tensor | None = None) -> Tensor:
    """Gives the Moore-Penrose pseudoinverse."""
    return as_tensor(x).pinv(_tolerance(rtol))


def qr(x: Tensor, /, *, mode: Literal["reduced", "complete"] = "reduced") -> QRResult:
    """Factors as `Q @ R`."""
    return QRResult(*as_tensor(x).qr(choose("mode", mode, {"reduced": False, "complete": True})))


def slogdet(x: Tensor, /) -> SlogdetResult:
    """Gives the determinant as a sign and the logarithm of its magnitude."""
    return SlogdetResult(*as_tensor(x).slogdet())


def solve(x1: Tensor, x2: Tensor, /) -> Tensor:
    """Solves `x1 @ x = x2`."""
    return as_tensor(x1).solve(as_tensor(x2))


def svd(x: Tensor, /, *, full_matrices: bool = True) -> SVDResult:
    """Factors as `U @ diag(S) @ Vh`."""
    return SVDResult(*as_tensor(x).svd(full_matrices))


def svdvals(x: Tensor, /) -> Tensor:
    """Finds the singular values, in falling order."""
    return as_tensor(x).svdvals()


def trace(x: Tensor, /, *, offset: int = 0, dtype: DataTypeLike | None = None) -> Tensor:
    """Sums a diagonal."""
    return total_as(dtype, GTensor.Tensor.trace, as_tensor(x), clamp_index(offset))


def vector_norm(
    x: Tensor, /, *, axis: Axes | None = None, keepdims: bool = False, ord: float = 2
) -> Tensor:
    """Takes a norm of any order of the elements along some axes."""
    x = as_tensor(x)
    return x.vector_norm_axes(ord, find_axes(x, axis), keepdims)
