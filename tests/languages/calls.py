"""Calls into every family of the C API, each with what NumPy gives."""

from dataclasses import dataclass

import numpy as np
from gi.repository import GTensor
from numpy import linalg


@dataclass
class Enum:
    type: str
    member: str


@dataclass
class Type:
    name: str


@dataclass
class Scalar:
    value: float


@dataclass
class Generator:
    seed: int


class Subscript:
    def __init__(self, *entries):
        self.entries = entries


@dataclass
class Call:
    name: str
    arguments: tuple
    expected: list
    # Singular vectors and eigenvectors have no fixed sign.
    up_to_sign: bool


CALLS = []


def call(name, arguments, *expected, up_to_sign=False):
    """A method's first argument is its receiver. One that writes is expected to change that."""
    CALLS.append(Call(name, arguments, [np.asarray(each) for each in expected], up_to_sign))


def from_python(method, seed, *arguments):
    """What a generator gives Python, whose numbers tests/numerics checks."""
    values = [GTensor.DataType.from_name(a.name) if isinstance(a, Type) else a for a in arguments]
    result = getattr(GTensor.Generator.new(seed), method)(*values)
    exact = result.to_doubles() if result.get_value_data_type().is_float() else result.to_int64s()
    call(method, (Generator(seed), *arguments), exact)


A = np.array([[4.0, -1.5, 2.0], [0.5, 3.0, -2.5]])
B = np.array([[1.0, 2.0, 3.0], [4.0, 5.0, 7.0]])
SQUARE = np.array([[4.0, 1.0], [1.0, 3.0]])
V = np.array([3, 1, 3, 0, 2, 1])
PICKS = np.array([2, 0])
F64, I64 = Type("f64"), Type("i64")

call("add", (A, B), A + B)
call("fma", (A, B, A), A * B + A)
call("clip", (A, None, B), np.minimum(A, B))
call("exp", (A,), np.exp(A))
call("atan2", (A, B), np.arctan2(A, B))
call("lt", (A, B), A < B)
call("bitwise_xor", (V, V[::-1]), V ^ V[::-1])
call("where", (A > 0, A, B), np.where(A > 0, A, B))
call("isclose", (A, B, 0.0, 2.5, False), np.isclose(A, B, 0, 2.5))
call("call", ("hypot", [A, B], None), np.hypot(A, B))

call("evaluate", ("sum(a * b, axis=0)", ["a", "b"], [A, B], None), (A * B).sum(0))
call("evaluate_all", ("a < größe, -a", ["a", "größe"], [A, B], None), A < B, -A)

call("zeros", (I64, [2, 0, 1]), np.zeros((2, 0, 1), int))
call("full", (F64, [], Scalar(2.5)), 2.5)
call("eye", (F64, 2, 3, 1), np.eye(2, 3, 1))
call("linspace", (F64, 0.0, 1.0, 5, True), np.linspace(0, 1, 5))
call("meshgrid", ([V, PICKS], Enum("GridIndexing", "ij")), *np.meshgrid(V, PICKS, indexing="ij"))
call("meshgrid", ([V, PICKS], Enum("GridIndexing", "xy")), *np.meshgrid(V, PICKS))
call("from_doubles", ([0.5, 1.5], [2, 1]), [[0.5], [1.5]])
call("astype", (A, I64), A.astype(int))
call("copy", (A, Enum("Order", "column_major")), A)
call("fill", (A, Scalar(1.5)), np.full_like(A, 1.5))
call("assign", (A, B[0]), [B[0], B[0]])

call("reshape", (A, [3, -1]), A.reshape(3, -1))
call("permute_dims", (A, [1, 0]), A.T)
call("slice_axis", (A, 1, 2, -4, -2), A[:, ::-2])
call("broadcast_arrays", ([A, B[0]],), *np.broadcast_arrays(A, B[0]))
call("rename", (A, ["row", "column"]), A)
call("align_to", (Call("rename", (A, ["y", "x"]), [], False), ["x", "z", "y"]), A.T[:, None])
call("concat", ([A, B, A], 1), np.concatenate([A, B, A], 1))
call("stack", ([A, B], -1), np.stack([A, B], -1))
call("split", (A, [1, 1], 1), *np.split(A, [1, 1], 1))
call("split", (A, [], 0), A)
call("split_evenly", (V, 3, 0), *np.split(V, 3))
call("unstack", (A, 1), *A.T)
call("unstack", (A[:0], 0))
call("roll_axes", (A, [1, -1], [0, 1]), np.roll(A, (1, -1), (0, 1)))
call(
    "pad",
    (A, [1, 0, 0, 2], Enum("PadMode", "reflect"), None),
    np.pad(A, [(1, 0), (0, 2)], "reflect"),
)
call("pad", (B[0], [1, 2], Enum("PadMode", "constant"), Scalar(9.5)), [9.5, 1, 2, 3, 9.5, 9.5])

call("take", (A, PICKS, 1), A[:, PICKS])
call("take_masked", (A, A > 0), A[A > 0])
call("nonzero", (A > 0,), *np.nonzero(A > 0))
call("unravel_index", (PICKS % 6, [2, 3]), *np.unravel_index(PICKS % 6, (2, 3)))
call("one_hot", (PICKS, 3, F64), np.eye(3)[PICKS])
call("read_at", (A, Subscript(None, ..., slice(0, 3, 2))), A[None, ..., 0:3:2])
call("read_at", (A, Subscript(-1, PICKS)), A[-1, PICKS])
call("write_at", (A, Subscript(A < 0), B[0, :2]), [[4, 1, 2], [0.5, 3, 2]])
call("add_at", (PICKS, Subscript(np.array([1, 1, 0])), V[:3]), [5, 4])

call("sum", (A,), A.sum())
call("argmax_axes", (A, [1], True), A.argmax(1, keepdims=True))
call("cumulative_sum", (A, 1, False), A.cumsum(1))
call("var_axes", (A, 1.0, [0], False), A.var(0, ddof=1))
call("quantiles", (A, [0.25, 0.5]), np.quantile(A, [0.25, 0.5]))
call("quantiles_axes", (A, [0.25, 0.5], [1], False), np.quantile(A, [0.25, 0.5], 1))
call("histogram", (A, 3, None), *np.histogram(A, 3))
call("histogram_range", (A, 2, 0.0, 4.0, B), *np.histogram(A, 2, (0, 4), weights=B))
call("sort", (A, -1, True), -np.sort(-A))
call("top_k", (A, 2, 1, True), -np.sort(-A)[:, :2], np.argsort(-A)[:, :2])
call(
    "searchsorted",
    (np.sort(V), V, Enum("SearchSide", "right")),
    np.sort(V).searchsorted(V, "right"),
)
call("unique_all", (V,), *np.unique_all(V))
call("unique_counts", (V,), *np.unique_counts(V))
call("unique_inverse", (V,), *np.unique_inverse(V))

call("polyfit", (B[1], A[1], 1, None), np.polyfit(B[1], A[1], 1))
call("polyval", (A[0], B), np.polyval(A[0], B))

call("matmul", (SQUARE, A), SQUARE @ A)
call("einsum", ("ij,jk,ik->k", [SQUARE, A, B]), np.einsum("ij,jk,ik->k", SQUARE, A, B))
call("tensordot_axes", (A, B, [0], [0]), np.tensordot(A, B, (0, 0)))
call("solve", (SQUARE, A), linalg.solve(SQUARE, A))
call("svd", (A, False), *linalg.svd(A, full_matrices=False), up_to_sign=True)
call("qr", (A.T, False), *linalg.qr(A.T), up_to_sign=True)
call("eigh", (SQUARE,), *linalg.eigh(SQUARE), up_to_sign=True)
call("eig", (SQUARE,), *(each + 0j for each in linalg.eig(SQUARE)), up_to_sign=True)
call("slogdet", (SQUARE,), *linalg.slogdet(SQUARE))
solution, residuals, rank, singular_values = linalg.lstsq(A.T, B.T)
call("lstsq", (A.T, B.T, None), solution, residuals, np.int64(rank), singular_values)
call("cond", (SQUARE, Enum("MatrixNorm", "frobenius")), linalg.cond(SQUARE, "fro"))
call("matrix_norm", (A, Enum("MatrixNorm", "max_row_sum"), False), linalg.norm(A, np.inf))

call("relu", (A,), np.maximum(A, 0))
call("linear", (A, B, None), A @ B.T)
call("rms_norm", (A, B[0], 0.0, []), A / np.sqrt((A * A).mean(1, keepdims=True)) * B[0])
call("conv1d", (A, B[None], PICKS[:1] + 0.5, 1, 0, 1, 1), [[(A * B).sum() + 2.5]])
call("conv2d", (A[None], B[None, None, :, :1], None, [1, 2], [], [1], 1), [[B[:, 0] @ A[:, ::2]]])
call("max_pool2d", (A[None], [2, 1], [], [], [], False), [[A.max(0)]])
call("avg_pool1d", (A, 2, 1, 0, False, True), (A[:, 1:] + A[:, :-1]) / 2)
call("resize_bilinear", (A[None], 3, 3, True), [[A[0], A.mean(0), A[1]]])
call("mse_loss", (A, B, Enum("LossReduction", "sum")), ((A - B) ** 2).sum())

from_python("uniform", 2**40, F64, [3], -1.0, 1.0)
from_python("normal", 7, F64, [3], 1.0, 2.0)
from_python("integers", 7, I64, [3], -5, 50)
from_python("permutation", 7, 6)
