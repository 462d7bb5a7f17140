"""Products and factorizations. The latter are bound by arithmetic, so each has one large matrix and
a batch of small ones in place of two sizes."""

import numpy as np

from benchmarks.case import Input
from benchmarks.generated.recipe import FLOATS, Recipe, Setting

PRODUCT_TYPES = ("f32", "f64", "i32", "bf16")
SIDE = 256


def small(*shape):
    """Integers are small enough for their products to fit."""
    return lambda s: s.values(*(shape or s.shape), low=-0.1, high=0.1)


def of_blocks(setting):
    return small(setting.shape[0] // 4, setting.shape[1] // 4)(setting)


def product(name, way, **options):
    return Recipe(name, way, **{"types": PRODUCT_TYPES, "gradient": "ab", **options})


def by_matrix(name, way, **options):
    """The setting's matrix times one of 120 columns."""
    inputs = {"a": small(), "b": lambda s: small(s.shape[1], 120)(s)}
    return product(name, way, flops=lambda s: 2 * s.size * 120, **inputs, **options)


def _definite(rng, shape):
    """Symmetric, with distinct eigenvalues near 1. Every other column makes such a matrix too."""
    side = shape[-2]
    noise = rng.uniform(-1, 1, (*shape[:-1], side)) / (8 * side)
    matrices = noise + noise.mT + np.diag(2 ** np.linspace(-1, 1, side))
    return matrices.repeat(shape[-1] // side, -1)


def _same_magnitudes(actual, expected):
    """The signs of a factor's columns, and the order of eigenvalues, are each library's choice."""
    actual, expected = (np.sort(abs(each), axis=None) for each in (actual, expected))
    return np.allclose(actual, expected, rtol=1e-3, atol=1e-4 * expected.max())


def _same_if_symmetric(actual, expected):
    """The peers share a gradient between both triangles. We give it to the one that is read."""
    if actual.ndim > 1 and actual.shape[-1] == actual.shape[-2]:
        actual, expected = actual + actual.mT, expected + expected.mT
    return np.allclose(actual, expected, rtol=1e-3, atol=1e-4)


def _same_beside_the_largest(actual, expected):
    """A gradient made of two singular vectors has a few large elements, which set its error."""
    return abs(actual - expected).max() <= 1e-4 * abs(expected).max()


def factorization(name, way, right=False, **options):
    def shapes(label, of_setting):
        inputs = {"a": lambda s: Input(_definite, of_setting(s), s.dtype)}
        if right:
            inputs["b"] = lambda s: s.signed(*of_setting(s)[:-1], 4)
        defaults = {"types": FLOATS[:2], "scales": False, "slack": 30, "label": label}
        return Recipe(name, way, **defaults | inputs | options)

    return [
        shapes("", lambda s: (min(s.shape[0], SIDE),) * 2),
        shapes("of a batch", lambda s: (s.shape[0] * 2 + 24, 8, 8)),
    ]


def plain(name, **options):
    return factorization(name, f"xp.linalg.{name}(a)", **options)


RECIPES = [
    by_matrix("matmul", "a @ b"),
    *(
        product("kron", way, label=label, types=PRODUCT_TYPES[:3], a=of_blocks, b=small(4, 4))
        for label, way in [("", "xp.kron(b, a)"), ("by a small block", "xp.kron(a, b)")]
    ),
    *plain("cond", check=_same_beside_the_largest),
    product(
        "matmul",
        "a @ b",
        label="of a batch",
        a=lambda s: small(s.size // 130, 10, 13)(s),
        b=lambda s: small(s.size // 130, 13, 7)(s),
    ),
    product(
        "matmul",
        "a @ b",
        label="by a vector",
        streams=True,
        a=small(),
        b=lambda s: small(s.shape[1])(s),
    ),
    by_matrix("tensordot", "xp.tensordot(a, b, 1)", ours="xp.tensordot(a, b, axes=1)"),
    by_matrix(
        "tensordot_axes",
        "xp.tensordot(b, a, ([0], [1]))",
        ours="xp.tensordot(b, a, axes=([0], [1]))",
    ),
    by_matrix(
        "einsum",
        "xp.einsum('ij,jk->ki', a, b)",
        numpy="xp.einsum('ij,jk->ki', a, b, optimize=True)",
    ),
    product(
        "dot",
        "xp.dot(a, b)",
        streams=True,
        **dict.fromkeys("ab", lambda s: s.values(s.size, low=0, high=0.05)),
    ),
    product("vecdot", "xp.linalg.vecdot(a, b, axis={axis})", streams=True, a=small(), b=small()),
    product(
        "outer",
        "xp.linalg.outer(a, b)",
        torch="xp.outer(a, b)",
        streams=True,
        a=lambda s: small(s.shape[0])(s),
        b=lambda s: small(s.shape[1])(s),
    ),
    product(
        "cross",
        "xp.linalg.cross(a, b)",
        streams=True,
        **dict.fromkeys("ab", lambda s: small(s.size // 3, 3)(s)),
    ),
    Recipe(
        "trace",
        "xp.linalg.trace(a)",
        torch="a.diagonal(0, 1, 2).sum(1)",
        a=lambda s: s.values(s.size // 16, 4, 4),
    ),
    Recipe("vector_norm", "xp.linalg.vector_norm(a, axis={axis})", types=FLOATS, streams=True),
    Recipe(
        "vector_norm",
        "xp.linalg.vector_norm(a, axis={axis}, ord=1)",
        label="of order 1",
        types=FLOATS,
        streams=True,
    ),
    Recipe(
        "matrix_norm",
        "xp.linalg.matrix_norm(a)",
        types=FLOATS,
        streams=True,
        slack=4,
        a=Setting.signed,
    ),
    *factorization("solve", "xp.linalg.solve(a, b)", right=True, gradient="ab"),
    *factorization("lstsq", "xp.linalg.lstsq(a, b)", right=True, gradient="")[:1],
    *factorization("matrix_power", "xp.linalg.matrix_power(a, 5)"),
    *factorization(
        "slogdet",
        "xp.linalg.slogdet(a)[1]",
        check=lambda actual, expected: np.allclose(actual, expected, rtol=1e-3, atol=1e-4),
    ),
    *factorization("svd", "xp.linalg.svd(a, full_matrices=False)[1:]"),
    *plain("det"),
    *plain("inv"),
    *plain("pinv"),
    *plain("cholesky", check=_same_magnitudes),
    *factorization("qr", "tuple(xp.linalg.qr(a))[::-1]", check=_same_magnitudes),
    *plain("eigh", check=_same_if_symmetric),
    *plain("eigvalsh", check=_same_if_symmetric),
    *plain("svdvals"),
    *plain("matrix_rank", gradient=""),
    *plain("eig", gradient="", check=_same_magnitudes),
    *plain("eigvals", gradient="", check=_same_magnitudes),
]
