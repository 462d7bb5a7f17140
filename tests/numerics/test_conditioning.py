"""Singular matrices are refused and badly scaled ones solved, as exact arithmetic shows."""

import math
from fractions import Fraction

import numpy as np
import pytest

import gtensor as gt
from support.arrays import DTYPES, Tensor, fails, tensor, unwrap, wrap

TYPES = ["f32", "f64", "c64", "c128"]
# The sizes with code of their own, small ones, those of one block, and those of several.
SIDES = [2, 3, 4, 7, 16, 17, 60, 270]


def integers(rng, name, shape, most=4):
    values = rng.integers(-most, most + 1, shape)
    return values + 1j * rng.integers(-most, most + 1, shape) if name[0] == "c" else values


def powers_of_two(rng, name, shape):
    """Two of them, times a small integer, still fit the type."""
    reach = np.finfo(DTYPES[name]).maxexp * 3 // 8
    return np.ldexp(1.0, rng.integers(-reach, reach, shape))


def singular_matrix(rng, name, n):
    kind = rng.integers(4)
    if kind == 0:
        return integers(rng, name, (n, n - 1), 2) @ integers(rng, name, (n - 1, n), 2)
    matrix = integers(rng, name, (n, n), 9)
    weights = integers(rng, name, n - 1, 2)
    if kind == 1:
        weights[2:] = 0
    if kind == 2:
        matrix *= rng.random((n, n)) < 4 / n
    matrix[-1] = weights @ matrix[:-1]
    matrix = rng.permutation(rng.permutation(matrix), axis=1)
    return matrix.T if rng.integers(2) else matrix


def sound_matrix(rng, name, n, pattern):
    """Of small integers, with a diagonal that outweighs the rest."""
    rows, columns = np.indices((n, n))
    kept = {
        "dense": True,
        "diagonal": False,
        "upper": rows < columns,
        "lower": rows > columns,
        "banded": abs(rows - columns) == 1,
        "wide band": abs(rows - columns) <= 40,
        "blocks": rows * 4 // n == columns * 4 // n,
        "sparse": rng.random((n, n)) < 2 / n,
    }[pattern]
    matrix = integers(rng, name, (n, n)) * kept * (rows != columns)
    return matrix + np.diag(np.ceil(2 * np.linalg.norm(matrix, axis=1) + 2))


def scaled_bound(name, n):
    return 50 * (n + 20) * np.finfo(DTYPES[name]).eps


def exact_inverse(matrix):
    n = len(matrix)
    rows = [
        [Fraction(x) for x in row] + [Fraction(i == j) for j in range(n)]
        for i, row in enumerate(matrix.tolist())
    ]
    for j in range(n):
        best = next(i for i in range(j, n) if rows[i][j])
        rows[j], rows[best] = rows[best], rows[j]
        pivot = [x / rows[j][j] for x in rows[j]]
        rows = [[x - row[j] * y for x, y in zip(row, pivot, strict=True)] for row in rows]
        rows[j] = pivot
    return np.array([[float(x) for x in row[n:]] for row in rows])


@pytest.mark.parametrize("name", ["i64", "f16", "bf16", *TYPES])
@pytest.mark.parametrize("matrix", [[[3, 2, 1], [2, 2, 0], [1, 0, 1]], 5 * np.eye(5) - 1])
def test_singular_with_no_zero_pivot(name, matrix):
    a = tensor(matrix, name)
    for use in (a.inv, lambda: a.solve(tensor(matrix, name)), lambda: a.matrix_power(-3)):
        with fails("LINEAR_ALGEBRA", "singular"):
            use()


@pytest.mark.parametrize("name", TYPES)
@pytest.mark.parametrize("n", SIDES)
def test_singular_integer_matrices_at_any_scale(rng, name, n):
    for count in range(min(200, 2000 // n)):
        matrix = singular_matrix(rng, name, n)
        if count % 2:
            matrix = matrix * powers_of_two(rng, name, (n, 1)) * powers_of_two(rng, name, n)
        with fails("LINEAR_ALGEBRA", "singular"):
            tensor(matrix, name).solve(tensor(np.ones(n), name))


@pytest.mark.parametrize("name", TYPES)
@pytest.mark.parametrize("n", [2, 3, 5, 16])
def test_a_small_singular_matrix_has_a_determinant_of_zero_and_no_cholesky_factor(rng, name, n):
    batch = np.array([singular_matrix(rng, name, n) for _ in range(100)])
    scaled = tensor(batch * powers_of_two(rng, name, (100, n, 1)), name)
    assert not unwrap(scaled.det()).any()
    assert [set(part.tolist()) for part in scaled.slogdet()] == [{0}, {-math.inf}]
    for _ in range(100):
        factor = integers(rng, name, (n, n - 1))
        with fails("LINEAR_ALGEBRA", "positive definite"):
            tensor(factor @ factor.conj().T, name).cholesky(False)


@pytest.mark.parametrize("name", TYPES)
def test_a_nearly_singular_matrix_keeps_its_determinant(name):
    epsilon = float(np.finfo(DTYPES[name]).eps)
    matrix = tensor([[1, 1], [1, 1 + epsilon]], name)
    assert matrix.det().item() == epsilon
    assert matrix.cholesky(False).tolist()[1][1] == pytest.approx(math.sqrt(epsilon))


@pytest.mark.parametrize("name", TYPES)
def test_a_row_in_other_units(name):
    matrix = tensor([[2, 1e20, 1e20], [1, 1, 2], [1, 2, 1]], name)
    solution = unwrap(matrix.solve(tensor([2e20, 4, 4], name)))
    np.testing.assert_allclose(solution, 1, 4 * np.finfo(DTYPES[name]).eps)


@pytest.mark.parametrize("name", TYPES)
@pytest.mark.parametrize("n", SIDES)
@pytest.mark.parametrize(
    "pattern", ["dense", "diagonal", "upper", "lower", "banded", "wide band", "blocks", "sparse"]
)
def test_badly_scaled_systems_are_solved_in_their_own_units(rng, name, n, pattern):
    count, bound = max(120 // n, 1), scaled_bound(name, n)
    plain = np.array([sound_matrix(rng, name, n, pattern) for _ in range(count)])
    plain[::2] = rng.permutation(plain[::2], axis=1)
    rows, columns = (powers_of_two(rng, name, shape) for shape in [(count, n, 1), (count, 1, n)])
    scaled = tensor(plain * rows * columns, name)

    for n_sides in (1, 20):
        expected = integers(rng, name, (count, n, n_sides))
        solution = unwrap(scaled.solve(tensor(plain @ expected * rows, name)))
        assert abs(solution * columns.mT - expected).max() < bound
    inverse = unwrap(scaled.inv()) * columns.mT * rows.mT
    assert abs(inverse @ plain - np.eye(n)).max() < bound

    sign, log_magnitude = map(unwrap, scaled.slogdet())
    unscaled = np.linalg.slogdet(plain)
    logs = unscaled.logabsdet + np.log(rows).sum((1, 2)) + np.log(columns).sum((1, 2))
    np.testing.assert_allclose(sign, unscaled.sign, bound)
    np.testing.assert_allclose(log_magnitude, logs, bound, bound * n)


@pytest.mark.parametrize("name", TYPES)
def test_a_triangle_is_singular_only_with_a_zero_on_its_diagonal(name):
    n = 90
    rows, columns = np.indices((n, n))
    matrix = np.eye(n) - (rows < columns)
    inverse = np.eye(n) + np.triu(2.0 ** (columns - rows - 1), 1)
    np.testing.assert_allclose(unwrap(tensor(matrix, name).inv()), inverse, 1e-6)
    np.testing.assert_allclose(unwrap(tensor(matrix.T, name).inv()), inverse.T, 1e-6)

    # That large inverse must not hide a singular block beside it.
    both = np.eye(n + 5)
    both[:n, :n], both[n:, n:] = matrix, 5 * np.eye(5) - 1
    matrix[40, 40] = 0
    for singular in (both, matrix):
        with fails("LINEAR_ALGEBRA", "singular"):
            tensor(singular, name).inv()


@pytest.mark.parametrize("name", TYPES)
@pytest.mark.parametrize("n", [60, 300])
def test_a_lower_triangle_is_solved_by_substitution(rng, name, n):
    """With two diagonals and one element on the right, each unknown is a product."""
    for _ in range(10):
        diagonal, below = (rng.standard_normal((2, n)).astype("f4")).astype(float)
        matrix = np.diag(diagonal) + np.diag(below[1:], -1)
        expected = np.cumprod(np.append(1, -below[1:]) / diagonal)
        solution = unwrap(tensor(matrix, name).solve(tensor(np.eye(n)[0], name)))
        np.testing.assert_allclose(solution, expected, n * np.finfo(DTYPES[name]).eps, 1e-30)
        side = rng.standard_normal(n).astype("f4")
        solution = unwrap(tensor(matrix, name).solve(tensor(side, name)))
        bound = 8 * np.finfo(DTYPES[name]).eps * (abs(matrix) @ abs(solution))
        assert (abs(matrix @ solution - side) <= bound).all()


@pytest.mark.parametrize("name", ["f32", "f64"])
@pytest.mark.parametrize("n", [530, 1100])
@pytest.mark.parametrize("pattern", ["banded", "wide band", "blocks", "sparse"])
@pytest.mark.parametrize("scaled", ["rows", "columns", "both"])
def test_large_systems_with_many_zeros(rng, name, n, pattern, scaled):
    plain = sound_matrix(rng, name, n, pattern)
    rows = powers_of_two(rng, name, n) if scaled != "columns" else np.ones(n)
    columns = powers_of_two(rng, name, n) if scaled != "rows" else np.ones(n)
    expected = integers(rng, name, n)
    matrix = tensor(plain * rows[:, None] * columns, name)
    solution = unwrap(matrix.solve(tensor(plain @ expected * rows, name)))
    assert abs(solution * columns - expected).max() < scaled_bound(name, n)


@pytest.mark.parametrize(("name", "last", "first_refused"), [("f32", 5, 7), ("f64", 11, 13)])
def test_hilbert_matrices(name, last, first_refused):
    def hilbert(n):
        return (1 / (1 + sum(np.indices((n, n))))).astype(DTYPES[name])

    for n in range(1, last + 1):
        expected = exact_inverse(hilbert(n))
        bound = np.linalg.cond(hilbert(n).astype(float)) * np.finfo(DTYPES[name]).eps
        np.testing.assert_allclose(unwrap(wrap(hilbert(n)).inv()), expected, bound)
    for n in range(first_refused, 40):
        with fails("LINEAR_ALGEBRA", "singular"):
            wrap(hilbert(n)).inv()


@pytest.mark.parametrize("name", TYPES)
@pytest.mark.parametrize("n", [4, 20, 300])
def test_no_determinant_overflows_on_the_way(rng, name, n):
    limits = np.finfo(DTYPES[name])
    large = 2.0 ** (limits.maxexp - 2)
    diagonal = np.repeat([3 / large, large / 2], n // 2)
    for order in (diagonal, diagonal[::-1]):
        matrix = tensor(np.diag(order), name)
        np.testing.assert_allclose(unwrap(matrix.det()), 1.5 ** (n // 2), n * limits.eps)
        np.testing.assert_allclose(unwrap(matrix.inv()), np.diag(1 / order), 2 * limits.eps)
    # Elimination doubles the last element.
    matrix = tensor(np.array([[1, 1], [-1, 1]]) * float(limits.max), name)
    expected = math.log(2) + 2 * math.log(limits.max)
    np.testing.assert_allclose(unwrap(matrix.slogdet()[1]), expected, 4 * limits.eps)
    assert unwrap(matrix.det()) == np.inf
    solution = unwrap(matrix.solve(tensor([limits.max, 0], name)))
    np.testing.assert_allclose(solution, 0.5, 4 * limits.eps)


def gradient_of(function, matrix):
    return unwrap(gt.grad(function)(wrap(matrix)))


@pytest.mark.parametrize(("name", "large"), [("f32", 1e30), ("f64", 1e200)])
def test_gradients_of_badly_scaled_matrices(name, large):
    def diagonal(*values):
        return np.diag(values).astype(DTYPES[name])

    small, bound = 1 / large, 16 * np.finfo(DTYPES[name]).eps
    matrix, inverse = diagonal(small, small, large, large), diagonal(large, large, small, small)
    np.testing.assert_allclose(unwrap(wrap(matrix).det()), 1, bound)
    np.testing.assert_allclose(gradient_of(Tensor.det, matrix), inverse, bound)
    np.testing.assert_allclose(gradient_of(lambda a: a.slogdet()[1], matrix), inverse, bound)
    for values, cofactors in [
        ((large, large), (large, large)),
        ((small, small), (small, small)),
        ((large, large, small, 0, small), (0, 0, 0, 1, 0)),
    ]:
        np.testing.assert_allclose(
            gradient_of(Tensor.det, diagonal(*values)), diagonal(*cofactors), bound
        )


@pytest.mark.parametrize("name", TYPES)
@pytest.mark.parametrize("end", ["max", "tiny"])
def test_least_squares_at_the_ends_of_the_range(name, end):
    limits = np.finfo(DTYPES[name])
    scale, ones = float(getattr(limits, end)), np.ones((3, 2))
    matrix = tensor(ones * scale, name)
    assert unwrap(matrix.matrix_rank(None)) == 1
    np.testing.assert_allclose(unwrap(matrix.pinv(None)), ones.T / 6 / scale, 64 * limits.eps)
    solution, _, rank, _ = matrix.lstsq(tensor([scale] * 3, name), None)
    np.testing.assert_allclose(unwrap(solution), 0.5, 8 * limits.eps)
    assert unwrap(rank) == 1


@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf])
@pytest.mark.parametrize("n", [2, 40])
def test_a_matrix_that_is_not_finite(value, n):
    batch = np.array([np.eye(n), np.eye(n)])
    batch[1, 0, 0] = value
    with fails("LINEAR_ALGEBRA", "NaN or an infinity"):
        wrap(batch).matrix_rank(None)
    with fails("LINEAR_ALGEBRA", "NaN or an infinity"):
        wrap(batch).lstsq(wrap(np.ones(n)), None)
    for use in (Tensor.det, Tensor.inv, lambda a: a.pinv(None), lambda a: a.slogdet()[1]):
        result = unwrap(use(wrap(batch)))
        assert np.isfinite(result[0]).all()
        assert np.isnan(result[1]).all()
    with fails("INVALID_ARGUMENT", "tolerance is NaN"):
        wrap(batch[0]).pinv(Tensor.literal_double(np.nan))
