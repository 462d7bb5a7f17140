"""The library's own real factorizations: of batches in SIMD lanes, and by reflections."""

import numpy as np
import pytest

from support.arrays import DTYPES, at_any_thread_count, fails, unwrap, wrap

SHAPES = [(1, 1), (2, 2), (3, 3), (8, 8), (13, 5), (4, 11), (19, 19), (32, 32), (70, 41), (67, 67)]


def awkward_batch(rng, name, m, n):
    """Ordinary matrices, and others of low rank, with equal values, or of extreme scales."""
    limits = np.finfo(DTYPES[name])
    some = rng.normal(size=(9, m, n))
    orthogonal = np.linalg.qr(rng.normal(size=(m + n, m + n)))[0][:m, :n]
    special = [
        np.zeros((m, n)),
        np.ones((m, n)),
        np.eye(m, n),
        np.eye(m, n)[::-1],
        orthogonal,
        some[0][:, :1] * some[1][:1],
        some[2] * np.geomspace(1, limits.eps, n),
        some[3] * np.geomspace(limits.eps**2, 1, m)[:, None],
        some[4] * np.geomspace(1, limits.tiny, n),
        *(
            some[5] * scale
            for scale in (2.0**-28, 2.0**37, limits.tiny / limits.eps, limits.max / 1e3)
        ),
    ]
    return np.array([*some, *special], DTYPES[name])


def assert_near(actual, expected, name, scale, side):
    limit = 4 * (side + 2) * np.finfo(DTYPES[name]).eps
    errors = abs(actual - expected).reshape(len(actual), -1).max(1)
    assert (errors <= limit * scale).all(), errors / limit / scale


def wide(tensor):
    return unwrap(tensor).astype(float)


def assert_orthonormal(columns, name):
    assert_near(columns.mT @ columns, np.eye(columns.shape[-1]), name, 1, columns.shape[-2])


@pytest.mark.parametrize("name", ["f32", "f64"])
@pytest.mark.parametrize(("m", "n"), SHAPES)
@pytest.mark.parametrize("full", [False, True])
def test_qr_and_svd(rng, name, m, n, full):
    batch = awkward_batch(rng, name, m, n)
    values = np.linalg.svdvals(batch.astype(float))
    k, side = min(m, n), max(m, n)
    q, r = map(wide, wrap(batch).qr(full))
    assert_orthonormal(q, name)
    assert_near(q @ np.triu(r), batch, name, values[:, 0], side)
    # The signs are LAPACK's.
    assert_near(
        r[:9, :k], np.linalg.qr(batch[:9].astype(float))[1], name, 100 * values[:9, 0], side
    )

    u, s, vh = map(wide, wrap(batch).svd(full))
    assert_orthonormal(u, name)
    assert_orthonormal(vh.mT, name)
    assert_near(u[..., :k] * s[:, None] @ vh[:, :k], batch, name, values[:, 0], side)
    for found in (s, wide(wrap(batch).svdvals())):
        assert (np.diff(found) <= 0).all()
        assert_near(found, values, name, values[:, 0], side**0.5)


@pytest.mark.parametrize("name", ["f32", "f64"])
@pytest.mark.parametrize("n", [1, 2, 3, 8, 19, 32, 67])
def test_symmetric_matrices(rng, name, n):
    batch = awkward_batch(rng, name, n, n)
    symmetric = np.tril(batch) + np.tril(batch, -1).mT
    expected = np.linalg.eigvalsh(symmetric.astype(float))
    scale = abs(expected).max(1)
    values, vectors = map(wide, wrap(batch).eigh())
    assert_orthonormal(vectors, name)
    assert_near(vectors * values[:, None] @ vectors.mT, symmetric, name, scale, n)
    for found in (values, wide(wrap(batch).eigvalsh())):
        assert (np.diff(found) >= 0).all()
        assert_near(found, expected, name, scale, n)

    definite = batch[:14] @ batch[:14].mT + np.eye(n, dtype=batch.dtype)
    factor = wide(wrap(np.tril(definite)).cholesky(False))
    assert not np.triu(factor, 1).any()
    assert_near(factor @ factor.mT, definite, name, definite.max((1, 2)), n**0.5)


@pytest.mark.parametrize("method", ["cholesky", "qr", "eigvalsh", "svdvals", "eigvals"])
@pytest.mark.parametrize(("count", "n"), [(501, 5), (9, 40)])
def test_a_result_depends_on_its_own_matrix_alone(rng, method, count, n):
    batch = rng.normal(size=(count, n, n))
    batch = batch @ batch.mT + np.eye(n)

    def factor():
        result = getattr(wrap(batch), method)(*[False] * (method in ("cholesky", "qr")))
        return result[1] if method == "qr" else result

    before = unwrap(at_any_thread_count(factor))
    batch[1] *= 1e200
    batch[2] = np.eye(n)
    if method != "cholesky":
        batch[3, -1, 0] = np.nan
    after = unwrap(factor())
    assert np.isnan(after[3]).any() == (method != "cholesky")
    assert np.isfinite(after[:3]).all()
    np.testing.assert_array_equal(after[4:], before[4:])


@pytest.mark.parametrize("n", [48, 131])
def test_values_alone_of_structured_matrices(n):
    """Bisection meets pivots of 0 in the first, and close pairs of values in the second."""
    beside = np.eye(n, k=1) + np.eye(n, k=-1)
    middle = np.diag(abs(np.arange(n) - n // 2))
    batch = np.array([beside, beside + middle, -beside - 2 * np.eye(n)], np.float32)
    for method in ("eigvalsh", "svdvals"):
        expected = getattr(np.linalg, method)(batch.astype(float))
        assert_near(wide(getattr(wrap(batch), method)()), expected, "f32", abs(expected).max(1), 2)
        assert (unwrap(getattr(wrap(np.eye(n, dtype=np.float32)), method)()) == 1).all()


@pytest.mark.parametrize(("count", "n"), [(2, 3), (9, 3), (2, 170)])
@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf])
@pytest.mark.parametrize("column", [0, -1])
def test_a_cholesky_factor_is_nan_unless_its_triangle_is_finite(count, n, value, column):
    batch = np.tile(np.eye(n), (count, 1, 1))
    expected = batch.copy()
    batch[0, -1, column] = batch[1, 0, -1] = value
    expected[0] = np.tril(np.full((n, n), np.nan))
    np.testing.assert_array_equal(unwrap(wrap(batch).cholesky(False)), expected)


@pytest.mark.parametrize("name", ["f32", "c64"])
@pytest.mark.parametrize(("count", "n"), [(2, 3), (9, 3), (2, 170)])
def test_an_indefinite_matrix_whose_factor_overflows_is_refused(name, count, n):
    batch = np.tile(np.eye(n, dtype=DTYPES[name]), (count, 1, 1))
    batch[1, 0, 0] = 1e-30
    batch[1, 2, 0] = batch[1, 0, 2] = 1e30
    with fails("LINEAR_ALGEBRA", "matrix [1] of the batch"):
        wrap(batch).cholesky(False)


@pytest.mark.parametrize("n", [3, 40])
def test_the_first_indefinite_matrix_is_named(n):
    batch = np.tile(np.eye(n), (200, 1, 1))
    batch[[77, 78, 190], -1, -1] = 0, -1, -1
    with fails("LINEAR_ALGEBRA", "matrix [77] of the batch"):
        wrap(batch).cholesky(False)


@pytest.mark.parametrize("name", ["f32", "f64", "c128"])
@pytest.mark.parametrize("shape", [(40, 40), (90, 33), (2, 50, 35)])
@pytest.mark.parametrize("is_deficient", [False, True])
def test_least_squares_of_many_columns(rng, name, shape, is_deficient):
    matrix = rng.normal(size=shape) + 20 * np.eye(*shape[-2:])
    matrix = (matrix + (1j * rng.normal(size=shape) if name == "c128" else 0)).astype(DTYPES[name])
    if is_deficient:
        matrix[..., 7] = matrix[..., 3]
    sides = rng.normal(size=(3, 1, shape[-2], 2)).astype(matrix.dtype)
    exact = matrix.astype(complex)
    tolerance = 200 * np.finfo(matrix.dtype).eps
    for scale in (1, np.finfo(matrix.dtype).max / 2**8):
        scaled = [wrap(each * each.real.dtype.type(scale)) for each in (matrix, sides)]
        solution, _, rank, values = map(unwrap, scaled[0].lstsq(scaled[1], None))
        np.testing.assert_allclose(solution, np.linalg.pinv(exact, 1e-5) @ sides, 0, tolerance)
        assert (rank == shape[-1] - is_deficient).all()
        assert abs(values / scale - np.linalg.svdvals(exact)).max() < 30 * tolerance
