"""Factorizations rebuild their input, and everything else agrees with NumPy."""

import numpy as np
import pytest
from gi.repository import GTensor

import gtensor as gt
from support import exact
from support.arrays import (
    DTYPES,
    INEXACT,
    Tensor,
    assert_close,
    assert_same,
    at_any_thread_count,
    fails,
    random_array,
    random_axes,
    random_shape,
    random_values,
    scramble,
    tensor,
    type_name,
    unwrap,
    widen,
    wrap,
)

TYPES = ["i16", "i64", "f16", "bf16", "f32", "f64", "c64", "c128"]
# About four times the worst error seen, which varies with the kernels that BLAS picks for the CPU.
TOLERANCES = {"f16": 2e-3, "bf16": 2e-2, "f32": 1e-5, "c64": 1e-5, "f64": 3e-14, "c128": 3e-14}


class Cases:
    def __init__(self, rng, name):
        self.rng, self.name, self.result = rng, name, exact.as_float(name)
        self.real = {"c64": "f32", "c128": "f64"}.get(self.result, self.result)

    def matrices(self, square=False):
        for _ in range(15):
            m, n = self.rng.choice([0, 1, 2, 3, 5, 9], 2).tolist()
            shape = (*random_shape(self.rng, max_rank=2, max_size=6), m, m if square else n)
            values = widen(random_values(self.rng, self.name, shape, False)) + 60 * np.eye(
                *shape[-2:]
            )
            yield scramble(self.rng, values.astype(DTYPES[self.name]))

    def wide(self, array):
        array = unwrap(array) if isinstance(array, Tensor) else array
        return widen(array).astype(complex if array.dtype.kind == "c" else float)

    def close(self, actual, expected, name=None):
        if isinstance(actual, Tensor):
            assert type_name(actual) == (name or self.result)
        actual, tolerance = self.wide(actual), TOLERANCES[self.result]
        assert actual.shape == np.shape(expected)
        scale = np.abs(expected)[np.isfinite(expected)].max(initial=0)
        np.testing.assert_allclose(
            actual, expected, 0, tolerance * scale + 1e-7 * (self.name == "f16")
        )

    def orthonormal(self, columns):
        gram = columns.conj().mT @ columns
        self.close(gram, np.broadcast_to(np.eye(gram.shape[-1]), gram.shape))


@pytest.fixture(params=TYPES)
def cases(request, rng):
    return Cases(rng, request.param)


def test_solving(rng, cases):
    for array in cases.matrices(square=True):
        wide, n = cases.wide(array), array.shape[-1]
        cases.close(wrap(array).inv(), np.linalg.inv(wide))
        cases.close(wrap(array).matrix_power(-2), np.linalg.matrix_power(wide, -2))
        for shape in [(n,), (2, *array.shape[:-1], 3), (n, 0)]:
            sides = random_array(rng, cases.name, shape, False)
            cases.close(wrap(array).solve(wrap(sides)), np.linalg.solve(wide, cases.wide(sides)))
        for exponent in (0, 1, 2) if cases.name in INEXACT else (0, 7):
            expected = np.linalg.matrix_power(wide if cases.name in INEXACT else array, exponent)
            cases.close(wrap(array).matrix_power(exponent), expected, cases.name)


def test_determinants(rng, cases):
    for array in cases.matrices(square=True):
        array = np.asarray(array[..., rng.permutation(array.shape[-1])])
        expected = np.linalg.slogdet(cases.wide(array))
        sign, log_magnitude = wrap(array).slogdet()
        cases.close(sign, expected.sign)
        cases.close(log_magnitude, expected.logabsdet, cases.real)
        if cases.name != "f16" or array.shape[-1] < 3:
            cases.close(wrap(array).det(), np.linalg.det(cases.wide(array)))


def test_hermitian_matrices(cases):
    for array in cases.matrices(square=True):
        wide = cases.wide(array)
        for upper in (False, True):
            cases.close(wrap(array).cholesky(upper), np.linalg.cholesky(wide, upper=upper))
        values, vectors = wrap(array).eigh()
        for found in (values, wrap(array).eigvalsh()):
            cases.close(found, np.linalg.eigvalsh(wide), cases.real)
        vectors = cases.wide(vectors)
        cases.orthonormal(vectors)
        cases.close(
            np.tril(vectors * cases.wide(values)[..., None, :] @ vectors.conj().mT, -1) + 60,
            np.tril(wide, -1) + 60,
        )


def test_general_eigenvalues(cases):
    for array in cases.matrices(square=True):
        values, vectors = wrap(array).eig()
        assert type_name(values) == type_name(vectors) == ("c128" if cases.real == "f64" else "c64")
        values, vectors = cases.wide(values), cases.wide(vectors)
        cases.close(cases.wide(array) @ vectors, vectors * values[..., None, :])
        cases.close(np.linalg.norm(vectors, axis=-2), np.ones(values.shape))
        # A repeated eigenvalue is too sensitive to compare, but the polynomial it solves is not.
        alone = cases.wide(wrap(array).eigvals())
        for index in np.ndindex(array.shape[:-2]) if array.size else ():
            cases.close(np.poly(alone[index] / 60), np.poly(cases.wide(array)[index] / 60))


@pytest.mark.parametrize("full", [False, True])
def test_qr_and_svd(cases, full):
    for array in cases.matrices():
        wide, (m, n) = cases.wide(array), array.shape[-2:]
        k = min(m, n)
        q, r = map(cases.wide, wrap(array).qr(full))
        assert q.shape[-2:] == (m, m if full else k)
        cases.orthonormal(q)
        cases.close(q @ np.triu(r), wide)
        assert not np.tril(r, -1).any()

        u, s, vh = wrap(array).svd(full)
        for found in (s, wrap(array).svdvals()):
            cases.close(found, np.linalg.svdvals(wide), cases.real)
        u, s, vh = map(cases.wide, (u, s, vh))
        assert (u.shape[-1], vh.shape[-2]) == ((m, n) if full else (k, k))
        cases.orthonormal(u)
        cases.orthonormal(vh.mT)
        cases.close(u[..., :k] * s[..., None, :] @ vh[..., :k, :], wide)


def test_any_rank(rng, cases):
    for array in cases.matrices():
        if array.shape[-1] > 1 and rng.random() < 0.5:
            array[..., 1] = array[..., 0]
        wide, tolerance = cases.wide(array), Tensor.literal_double(1e-5)
        inverse = np.linalg.pinv(wide, 1e-5)
        rank = (np.linalg.svdvals(wide) > 1e-4).sum(-1)
        cases.close(wrap(array).pinv(tolerance), inverse)
        assert_same(wrap(array).matrix_rank(None), rank)

        sides = random_array(rng, cases.name, (array.shape[-2], 2), False)
        solution, residuals, found_rank, values = wrap(array).lstsq(wrap(sides), tolerance)
        expected = inverse @ cases.wide(sides)
        cases.close(solution, expected)
        cases.close(
            cases.wide(residuals) + 1, (abs(wide @ expected - cases.wide(sides)) ** 2).sum(-2) + 1
        )
        assert_same(found_rank, rank)
        cases.close(values, np.linalg.svdvals(wide), cases.real)
        cases.close(wrap(array).lstsq(wrap(sides[:, 0]), tolerance)[0], expected[..., 0])


def test_norms(rng, cases):
    orders = ["fro", "nuc", 2, -2, 1, -1, np.inf, -np.inf]
    for array in [array for array in cases.matrices() if array.size]:
        wide, keep = cases.wide(array), bool(rng.integers(2))
        for norm, order in enumerate(orders):
            expected = np.linalg.matrix_norm(wide, ord=order, keepdims=keep)
            cases.close(
                wrap(array).matrix_norm(GTensor.MatrixNorm(norm), keep), expected, cases.real
            )
        for order in (0, 1, 2, 3.5, -1, np.inf, -np.inf):
            axes = random_axes(rng, array.ndim) or [0]
            expected = np.linalg.vector_norm(wide, axis=tuple(axes), ord=order, keepdims=keep)
            cases.close(wrap(array).vector_norm_axes(order, axes, keep), expected, cases.real)


def test_norms_at_the_ends():
    for scale in (1, 2.0**1019, 2.0**-1070):
        assert unwrap(tensor([5 * scale, 12 * scale]).vector_norm(2)) == 13 * scale
    assert [unwrap(tensor(v).vector_norm(2)) for v in ([], [0, 0], [np.inf, 1])] == [0, 0, np.inf]
    assert_close(tensor([300, 1], "f32").vector_norm(500), 300.0, "f32")


@pytest.mark.parametrize("name", ["f32", "f64", "c128"])
@pytest.mark.parametrize(
    "singular",
    [np.zeros((3, 3)), np.arange(1, 10).reshape(3, 3), np.arange(1, 10).reshape(3, 3) / 10],
)
def test_the_faulty_matrix_is_named(name, singular):
    batch = np.tile(np.eye(3), (2, 3, 1, 1))
    batch[1, 2] = singular
    matrices = tensor(batch, name)
    for use in (
        matrices.inv,
        lambda: matrices.solve(tensor([1, 2, 3], name)),
        lambda: matrices.matrix_power(-1),
    ):
        with fails("LINEAR_ALGEBRA", "matrix [1, 2]", "singular"):
            use()
    with fails("LINEAR_ALGEBRA", "matrix [1, 2]", "positive definite"):
        matrices.cholesky(False)
    assert abs(unwrap(matrices.det())[1, 2]) < 1e-4
    assert unwrap(matrices.matrix_rank(None))[1, 2] == np.linalg.matrix_rank(singular)


def test_a_badly_scaled_matrix_is_not_singular():
    scales = np.array([1e-150, 1, 1e150])
    matrix = np.array([[2.0, 1, 0], [1, 2, 1], [0, 1, 2]])
    np.testing.assert_allclose(
        unwrap(wrap(matrix * scales).inv()), np.linalg.inv(matrix) / scales[:, None], 1e-15
    )
    assert [float(unwrap(part)) for part in wrap(np.zeros((2, 2))).slogdet()] == [0, -np.inf]


@pytest.mark.parametrize("method", ["det", "inv", "svdvals", "eigvals", "eigvalsh"])
def test_nan_stays_in_its_own_matrix(method):
    result = unwrap(getattr(tensor([[[1, 0], [np.nan, 1]], np.eye(2)]), method)())
    assert np.isnan(result[0]).any()
    np.testing.assert_array_equal(result[1], getattr(np.linalg, method)(np.eye(2)))


def test_bad_shapes():
    with fails("SHAPE", "inv", "square", "[2, 3]"):
        wrap(np.ones((2, 3))).inv()
    with fails("SHAPE", "svd", "[2]"):
        tensor([1, 2]).svd(False)
    with fails("SHAPE", "solve", "[3]", "2 rows"):
        wrap(np.eye(2)).solve(tensor([1, 2, 3]))


@pytest.mark.parametrize("n", [7, 16, 17, 90])
@pytest.mark.parametrize("name", ["f64", "c128"])
def test_solving_with_pivots(rng, name, n):
    matrix, sides = (random_array(rng, name, (n, columns), False) for columns in (n, 5))
    solution = unwrap(wrap(matrix).solve(wrap(sides)))
    assert_close(wrap(matrix @ solution), sides, name, abs(matrix) @ abs(solution), n)


@pytest.mark.parametrize("name", ["f32", "f64"])
@pytest.mark.parametrize(
    ("batch", "n", "n_sides"), [((), 5, 40), ((7,), 49, 1), ((), 96, 97), ((2,), 301, 3)]
)
def test_elimination_in_blocks(rng, name, batch, n, n_sides):
    matrix, sides = (rng.normal(size=(*batch, n, k)).astype(DTYPES[name]) for k in (n, n_sides))
    solution = unwrap(at_any_thread_count(lambda: wrap(matrix).solve(wrap(sides)))).astype(float)
    errors = abs(matrix @ solution - sides)
    assert (errors <= n * np.finfo(DTYPES[name]).eps * (abs(matrix) @ abs(solution))).all()
    sign, log_magnitude = wrap(matrix).slogdet()
    expected = np.linalg.slogdet(matrix.astype(float))
    np.testing.assert_array_equal(unwrap(sign), expected.sign)
    np.testing.assert_allclose(unwrap(log_magnitude), expected.logabsdet, TOLERANCES[name])


@pytest.mark.parametrize("name", ["f32", "f64"])
def test_faults_in_a_large_matrix(rng, name):
    matrix = rng.integers(-9, 9, (130, 130)).astype(DTYPES[name])
    zeros, repeated, missing = matrix.copy(), matrix.copy(), matrix.copy()
    zeros[:, 70], repeated[120], missing[100, 60] = 0, matrix[3], np.nan
    assert unwrap(wrap(zeros).det()) == 0
    for singular in (zeros, repeated):
        with fails("LINEAR_ALGEBRA", "singular"):
            wrap(singular).inv()
    assert np.isnan(unwrap(wrap(missing).det()))
    assert np.isnan(unwrap(wrap(missing).inv())).any()


@pytest.mark.parametrize("name", ["f32", "f64"])
@pytest.mark.parametrize("shape", [(1, 1), (1, 40), (40, 2), (67, 67), (150, 41), (30, 90)])
def test_singular_values_alone(rng, name, shape):
    limits = np.finfo(DTYPES[name])
    matrix = rng.normal(size=shape)
    graded = matrix * np.geomspace(1, limits.tiny, shape[1])
    scaled = [matrix * scale for scale in (0, 1, limits.tiny / limits.eps, limits.max / 1000)]
    batch = np.array([np.ones(shape), np.eye(*shape), graded, *scaled], DTYPES[name])
    expected = np.linalg.svdvals(batch.astype(float))
    errors = abs(unwrap(wrap(batch).svdvals()) - expected)
    assert (errors <= 16 * limits.eps * expected[:, :1]).all()


@pytest.mark.parametrize("side", [2, 3, 4, 16])
def test_many_small_systems_and_the_first_singular_one(rng, side):
    matrices = rng.normal(size=(900, side, side))
    inverses = unwrap(at_any_thread_count(wrap(matrices).inv))
    scale = abs(inverses).max((1, 2), keepdims=True)
    assert (abs(inverses @ matrices - np.eye(side)) < 1e-13 * scale * side).all()
    matrices[[437, 450, 899], -1] = 0
    with fails("LINEAR_ALGEBRA", "matrix [437] of the batch"):
        wrap(matrices).inv()


@pytest.mark.parametrize("dtype", [np.float32, np.complex64])
def test_a_tall_narrow_table_keeps_its_columns(rng, dtype):
    ages = rng.uniform(20, 70, 200_000)
    table, sides = np.c_[np.ones_like(ages), ages].astype(dtype), (100 + 2 * ages).astype(dtype)
    solution, _, rank, values = gt.linalg.lstsq(gt.asarray(table), gt.asarray(sides))
    np.testing.assert_allclose(solution, [100, 2], rtol=1e-5)
    assert (int(rank), np.asarray(solution).dtype, values.dtype) == (2, dtype, gt.float32)
    np.testing.assert_allclose(
        np.asarray(gt.linalg.pinv(gt.asarray(table))) @ table, np.eye(2), atol=1e-2
    )
    dependent = np.c_[table, table[:, 0] * 0.1 + table[:, 1] * 0.3]
    assert int(gt.linalg.matrix_rank(gt.asarray(dependent))) == 2
