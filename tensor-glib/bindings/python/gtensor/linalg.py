"""Linear algebra, on each matrix in the last two axes."""

import math
from types import EllipsisType
from typing import Any, Literal, NamedTuple, overload

from _gtensor.convert import Operand, as_operand, as_tensor, clamp_index
from _gtensor.data_type import DataTypeLike
from _gtensor.errors import LinAlgError
from _gtensor.native import GTensor
from _gtensor_native import defaults
from _gtensor_native import linalg as _generated
from _gtensor_native.functions import diagonal, matmul, matrix_transpose, vecdot
from _gtensor_native.linalg import *
from _gtensor_native.linalg import EigResult, SlogdetResult  # noqa: F401
from gtensor._arguments import Axes, choose, find_axes
from gtensor._classes import Tensor
from gtensor._numpy_names import explain_missing_names
from gtensor._products import tensordot
from gtensor._reductions import total_as

__all__ = [
    "LinAlgError",
    "cond",
    "diagonal",
    "eigh",
    "eigvalsh",
    "lstsq",
    "matmul",
    "matrix_norm",
    "matrix_rank",
    "matrix_transpose",
    "norm",
    "pinv",
    "qr",
    "svd",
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


class LstsqResult(NamedTuple):
    solution: Tensor
    residuals: Tensor
    rank: Tensor
    singular_values: Tensor


class SVDResult(NamedTuple):
    U: Tensor
    S: Tensor
    Vh: Tensor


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


def norm(
    x: Tensor,
    /,
    ord: float | Literal["fro", "nuc"] | None = None,
    axis: Axes | None = None,
    keepdims: bool = False,
) -> Tensor:
    """Takes `vector_norm` along one axis, or `matrix_norm` along two. With no `ord`, it is the
    root of the sum of squares along any number of axes."""
    x = as_tensor(x)
    axes = find_axes(x, axis)
    if ord is None or (len(axes) == 1 and not isinstance(ord, str)):
        return x.vector_norm_axes(2 if ord is None else ord, axes, keepdims)
    if len(axes) != 2:
        raise ValueError(f"norm: there is no norm of order {ord!r} along {len(axes)} axes")
    norms = matrix_norm(x.moveaxis(axes, [-2, -1]), ord=ord, keepdims=keepdims)
    return norms.moveaxis([-2, -1], axes) if keepdims else norms


def cond(x: Tensor, /, p: float | Literal["fro", "nuc"] | None = None) -> Tensor:
    """Gives the condition number in the `matrix_norm` of order `p`, which by default is 2."""
    return as_tensor(x).cond(choose("p", 2 if p is None else p, _NORMS))


def _tolerance(rcond: Operand | None, rtol: Operand | None) -> Tensor | None:
    if rcond is not None and rtol is not None:
        raise ValueError("rcond and rtol mean the same, so give only one")
    # To LAPACK, a negative rcond asks for the default.
    if rcond is None or (isinstance(rcond, int | float) and rcond < 0):
        return None if rtol is None else as_operand(rtol)
    return as_operand(rcond)


def lstsq(
    x1: Tensor,
    x2: Tensor,
    /,
    rcond: float | Tensor | EllipsisType | None = ...,
    *,
    rtol: float | Tensor | None = None,
) -> LstsqResult:
    """Finds the x that brings `x1 @ x` closest to `x2`. Of several such, it is the shortest.

    `rtol` is as for `matrix_rank`, and `rcond` is NumPy's name for it. Where that is given, even as
    None, the residual of a single vector has the shape (1,), as in NumPy.
    """
    tolerance = _tolerance(None if isinstance(rcond, EllipsisType) else rcond, rtol)
    result = LstsqResult(*as_tensor(x1).lstsq(as_tensor(x2), tolerance))
    if rcond is ... or result.residuals.ndim > 0:
        return result
    return result._replace(residuals=result.residuals.expand_dims(0))


def pinv(
    x: Tensor,
    /,
    rcond: float | Tensor | None = None,
    hermitian: bool = False,
    *,
    rtol: float | Tensor | None = None,
) -> Tensor:
    """Gives the Moore-Penrose pseudoinverse of each matrix, of any shape and rank.

    `rtol` is as for `matrix_rank`, and `rcond` is NumPy's name for it. `hermitian` changes nothing.
    """
    return as_tensor(x).pinv(_tolerance(rcond, rtol))


def matrix_rank(
    x: Tensor,
    /,
    tol: float | Tensor | None = None,
    hermitian: bool = False,
    *,
    rtol: float | Tensor | None = None,
) -> Tensor:
    """Counts the singular values of each matrix that are above `tol`, or `rtol` times the largest.

    By default `rtol` is the type's epsilon times the longer side. NaN or an infinity in a matrix is
    a `LinAlgError`. `hermitian` changes nothing.
    """
    x = as_tensor(x)
    if tol is None:
        return x.matrix_rank(_tolerance(None, rtol))
    if rtol is not None:
        raise ValueError("matrix_rank: give tol or rtol, not both")
    values = x.svdvals()
    if values.isnan().any():
        raise LinAlgError("matrix_rank: a matrix has NaN or an infinity")
    limit = as_operand(tol)
    return (values > (limit.expand_dims(-1) if limit.ndim else limit)).sum(-1)


@overload
def qr(x: Tensor, /, mode: Literal["reduced", "complete"] = ...) -> QRResult: ...
@overload
def qr(x: Tensor, /, mode: Literal["r"]) -> Tensor: ...
def qr(x: Tensor, /, mode: Literal["reduced", "complete", "r"] = "reduced") -> QRResult | Tensor:
    """Factors as `Q @ R`. The mode "r" gives only the reduced `R`."""
    is_complete = choose("mode", mode, {"reduced": False, "complete": True, "r": False})
    result = QRResult(*as_tensor(x).qr(is_complete))
    return result.R if mode == "r" else result


@overload
def svd(
    x: Tensor, /, full_matrices: bool = ..., compute_uv: Literal[True] = ..., hermitian: bool = ...
) -> SVDResult: ...
@overload
def svd(
    x: Tensor, /, full_matrices: bool = ..., *, compute_uv: Literal[False], hermitian: bool = ...
) -> Tensor: ...
def svd(
    x: Tensor,
    /,
    full_matrices: bool = defaults.svd.full_matrices,
    compute_uv: bool = True,
    hermitian: bool = False,
) -> SVDResult | Tensor:
    """Factors as `U * S @ Vh`, with `S` falling. Without `full_matrices`, there are only as many
    vectors as singular values, and without `compute_uv` it gives `S` alone."""
    x = as_tensor(x)
    return SVDResult(*x.svd(full_matrices)) if compute_uv else x.svdvals()


def _as_lower(x: Tensor, triangle: str) -> Tensor:
    x = as_tensor(x)
    return x.mT.conj() if choose("UPLO", triangle.upper(), {"L": False, "U": True}) else x


def eigh(x: Tensor, /, UPLO: Literal["L", "U"] = "L") -> EigResult:
    """Gives the rising eigenvalues of each symmetric or Hermitian matrix, and its eigenvectors as
    columns. It reads only the lower triangle, or with "U" the upper."""
    return EigResult(*_as_lower(x, UPLO).eigh())


def eigvalsh(x: Tensor, /, UPLO: Literal["L", "U"] = "L") -> Tensor:
    """Like `eigh`, without the eigenvectors."""
    return _as_lower(x, UPLO).eigvalsh()


def trace(
    x: Tensor, /, *, offset: int = defaults.trace.offset, dtype: DataTypeLike | None = None
) -> Tensor:
    """Sums a diagonal."""
    return total_as(dtype, GTensor.Tensor.trace, as_tensor(x), clamp_index(offset))


explain_missing_names(globals())
