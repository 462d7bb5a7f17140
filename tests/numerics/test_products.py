"""Matrix, vector and tensor products, and einsum."""

from functools import partial

import numpy as np
import pytest

from support import exact
from support.arrays import (
    ALL,
    COMPLEX,
    DTYPES,
    HALVES,
    INEXACT,
    INTEGERS,
    NAMES,
    Tensor,
    assert_close,
    assert_same,
    at_any_thread_count,
    broadcastable,
    c_method,
    data_type,
    fails,
    random_array,
    random_shape,
    tensor,
    unwrap,
    widen,
    wrap,
)


def check(function, arrays, result):
    """Integers exactly; floats to a few roundings of the sum of the terms' magnitudes."""
    name = NAMES[arrays[0].dtype]
    for array in arrays[1:]:
        name = exact.promote(name, NAMES[array.dtype])
    if name not in INEXACT:
        return assert_same(result, function(*(array.astype(DTYPES[name]) for array in arrays)))
    wide = [widen(array).astype(complex if name in COMPLEX else float) for array in arrays]
    return assert_close(
        result, function(*wide), name, function(*map(abs, wide)), 1 if name in HALVES else 8
    )


def operand(rng, name, shape):
    return random_array(rng, name, shape, special=name in INTEGERS)


@pytest.mark.parametrize("name", ALL)
def test_matmul(rng, name):
    for _ in range(60):
        m, k, n = rng.choice([0, 1, 1, 2, 3, 4, 5, 6, 7, 13, 16, 17, 33, 64, 70], 3).tolist()
        batch = random_shape(rng, max_rank=2, max_size=8)
        shapes = [(*broadcastable(rng, batch), m, k), (*broadcastable(rng, batch), k, n)]
        a, b = (operand(rng, name, (k,) if rng.random() < 0.15 else shape) for shape in shapes)
        check(np.matmul, [a, b], wrap(a).matmul(wrap(b)))


@pytest.mark.parametrize("first", ALL)
def test_mixed_types(rng, first):
    for second in ALL:
        a, b = random_array(rng, first, (9, 21), False), random_array(rng, second, (21, 19), False)
        check(np.matmul, [a, b], wrap(a).matmul(wrap(b)))


@pytest.mark.parametrize("name", ["i8", "i64", "bf16", "f32", "f64", "c64"])
@pytest.mark.parametrize(
    ("m", "k", "n"),
    [
        (211, 530, 301),
        (7, 300, 2100),
        (8, 333, 4211),
        (14, 100, 1024),
        (1500, 40, 9),
        (1, 700, 4300),
        (301, 4300, 1),
        (3, 50001, 5),
        (1, 200003, 1),
        (30000, 3, 1),
    ],
)
def test_large_products_at_any_thread_count(rng, name, m, k, n):
    a, b = operand(rng, name, (m, k)), operand(rng, name, (k, n))
    check(np.matmul, [a, b], at_any_thread_count(lambda: wrap(a).matmul(wrap(b))))


@pytest.mark.parametrize("name", ["i32", "bf16", "f32", "f64"])
@pytest.mark.parametrize(
    ("m", "k", "n", "orders"),
    [
        (101, 530, 256, "CC"),
        (301, 300, 290, "FF"),
        (2, 4500, 70, "CF"),
        (4, 131, 203, "CF"),
        (13, 389, 97, "CF"),
        (32, 2100, 41, "CF"),
        (999, 263, 10, "CC"),
        (50, 1001, 5, "CF"),
        (1, 1003, 777, "CC"),
        (640, 800, 1, "FC"),
    ],
)
def test_each_method_at_any_thread_count(rng, name, m, k, n, orders):
    """The operands' layout chooses among the methods, so it isn't left to chance."""
    a, b = (
        np.array(operand(rng, name, shape), order=order)
        for shape, order in zip([(m, k), (k, n)], orders, strict=True)
    )
    check(np.matmul, [a, b], at_any_thread_count(lambda: wrap(a).matmul(wrap(b))))


@pytest.mark.parametrize("outlier", [0, 2**15, -(2**15) - 1, 2**16, -(2**31)])
@pytest.mark.parametrize("k", [16, 131, 531])
def test_integers_that_nearly_all_fit_16_bits(rng, k, outlier):
    ends = np.array([-(2**15), -(2**15), 2**15 - 1, -1, 0, 12345], np.int32)
    for culprit in range(2):
        operands = [rng.choice(ends, shape) for shape in [(107, k), (k, 83)]]
        for place in (tuple(rng.integers(operands[culprit].shape)), (-1, -1)):
            a, b = both = [each.copy() for each in operands]
            both[culprit][place] = outlier
            assert_same(at_any_thread_count(partial(wrap(a).matmul, wrap(b))), a @ b)


def test_edge_cases():
    assert_same(wrap(np.ones((2, 0))).matmul(wrap(np.ones((0, 3)))), np.zeros((2, 3)))
    ones = Tensor.ones(data_type("bf16"), [1000])
    assert unwrap(ones.matmul(ones)) == 1000
    a, b = np.ones((7, 20), np.float32), np.ones((20, 9), np.float32)
    a[0, 0], a[1, 1], b[0, 0] = np.inf, np.nan, 0
    assert_same(wrap(a).matmul(wrap(b)), (a[:, :, None] * b).sum(1))


@pytest.mark.parametrize("name", ALL)
def test_other_products(rng, name):
    for _ in range(15):
        left, shared, right = (random_shape(rng, max_rank=2, max_size=20) for _ in range(3))
        a, b = operand(rng, name, left + shared), operand(rng, name, shared + right)
        check(
            partial(np.tensordot, axes=len(shared)),
            [a, b],
            wrap(a).tensordot(wrap(b), len(shared)),
        )
        axes = [list(range(len(shared)))[::-1], list(range(len(shared)))]
        check(
            partial(np.tensordot, axes=axes),
            [a.T, b],
            wrap(a.T).tensordot_axes(wrap(b), *axes),
        )

        k = int(rng.integers(20))
        a, b = (
            operand(rng, name, (*left, k)),
            operand(rng, name, (*right[:1], k, *right[1:]) if len(right) == 2 else (k, *right)),
        )
        check(np.dot, [a, b], wrap(a).dot(wrap(b)))
        b = operand(rng, name, (*broadcastable(rng, left), k))
        check(np.vecdot, [a, b], wrap(a).vecdot(wrap(b), -1))
        check(np.outer, [a.ravel(), b.ravel()], wrap(a.ravel()).outer(wrap(b.ravel())))

        stack = random_array(rng, name, (*left, 4, 3), False)
        if name in INEXACT:
            assert_close(
                c_method("trace")(wrap(stack), -1),
                np.linalg.trace(widen(stack), offset=-1),
                name,
                10,
            )
        else:
            assert_same(c_method("trace")(wrap(stack), -1), np.linalg.trace(stack, offset=-1))
        if name != "bool":
            vector = np.array([1, 2, 4], DTYPES[name])
            assert_same(
                wrap(stack).cross(wrap(vector), -1),
                np.cross(widen(stack), widen(vector)).astype(stack.dtype),
            )


def random_equation(rng):
    lengths = dict(zip("abcdeZ", rng.choice([0, 1, 2, 2, 3, 3, 4, 5], 6).tolist(), strict=True))
    hidden = random_shape(rng, max_rank=2, max_size=6) if rng.random() < 0.4 else None
    words, shapes = [], []
    for _ in range(rng.integers(1, 5)):
        letters = rng.choice(list(lengths), rng.integers(4)).tolist()
        shape = [
            1 if letters.count(letter) == 1 and rng.random() < 0.05 else lengths[letter]
            for letter in letters
        ]
        if hidden is not None:
            place = int(rng.integers(len(letters) + 1))
            letters[place:place], shape[place:place] = ["..."], broadcastable(rng, hidden)
        words.append("".join(letters))
        shapes.append(tuple(shape))
    equation = ", ".join(words)
    if rng.random() < 0.7:
        kept = [letter for letter in lengths if letter in equation and rng.random() < 0.5]
        equation += " -> " + "".join(rng.permutation(kept + ["..."] * (hidden is not None)))
    return equation, shapes


@pytest.mark.parametrize("name", ALL)
def test_einsum(rng, name):
    for _ in range(100):
        equation, shapes = random_equation(rng)
        arrays = [operand(rng, name, shape) for shape in shapes]
        check(
            partial(np.einsum, equation),
            arrays,
            Tensor.einsum(equation, [wrap(array) for array in arrays]),
        )


def test_einsum_gives_a_view_when_it_can():
    array = np.arange(12).reshape(2, 2, 3)
    assert Tensor.einsum("iij->i", [wrap(array)]).to_int64s() == [3, 30]
    view = Tensor.einsum("iij->ji", [wrap(array)])
    assert (view.get_address(), view.get_strides()) == (array.ctypes.data, [8, 72])


def test_einsum_avoids_huge_intermediates():
    ones = tensor(1, "f32").broadcast_to([1000000])
    assert unwrap(Tensor.einsum("i,j,i,j->", [ones] * 4)) == np.float32(1e12)
    tall = tensor(1).broadcast_to([1000000, 2])
    assert (unwrap(Tensor.einsum("ia,ja,j->i", [tall, tall, ones])) == 2e6).all()


def test_einsum_takes_any_number_of_operands():
    assert Tensor.einsum(",".join("i" * 3001) + "->i", [tensor([1, -1])] * 3001).to_doubles() == [
        1,
        -1,
    ]


@pytest.mark.parametrize(
    ("equation", "code", "fragment"),
    [
        ("ij,jk", "SHAPE", "'j' has both lengths 3 and 2"),
        ("ii,jk", "SHAPE", "'i' has both lengths 2 and 3"),
        ("ijk,lm", "SHAPE", "3 labels for operand 0"),
        ("ij", "INVALID_ARGUMENT", "1 operands, not 2"),
        ("ij,ij,ij", "INVALID_ARGUMENT", "3 operands, not 2"),
        ("i1,ij", "INVALID_ARGUMENT", "column 2"),
        ("i..,ij", "INVALID_ARGUMENT", "column 2"),
        ("ij,ij-i", "INVALID_ARGUMENT", "column 6"),
        ("ij,ié", "INVALID_ARGUMENT", "column 5"),
        ("ij,ij->i,j", "INVALID_ARGUMENT", "column 9"),
        ("ij,ij->k", "INVALID_ARGUMENT", "'k'"),
        ("ij,ij->ii", "INVALID_ARGUMENT", "'i'"),
        ("...j,ij->i", "INVALID_ARGUMENT", "'...'"),
    ],
)
def test_bad_equations(equation, code, fragment):
    with fails(code, "einsum", fragment):
        Tensor.einsum(equation, [wrap(np.ones((2, 3)))] * 2)


def test_bad_shapes():
    matrix = wrap(np.ones((2, 3)))
    with fails("SHAPE", "matmul", "[2, 3] and [2, 3]", "3 and 2"):
        matrix.matmul(matrix)
    with fails("SHAPE", "matmul", "[]"):
        matrix.matmul(tensor(1))
    with fails("SHAPE", "[2] and [3]"):
        wrap(np.ones((2, 1, 1))).matmul(wrap(np.ones((3, 1, 1))))
    with fails("AXIS", "3 axes"):
        matrix.tensordot(matrix, 3)
    with fails("SHAPE", "cross", "length 3"):
        matrix.cross(matrix, 0)


@pytest.mark.parametrize("name", ["i32", "f32", "f64"])
@pytest.mark.parametrize(("m", "side"), [(2, 2), (3, 3), (5, 3), (4, 4), (8, 8), (16, 16)])
def test_many_small_products(rng, name, m, side):
    a, b = operand(rng, name, (3, 401, m, side)), operand(rng, name, (401, side, side))
    check(np.matmul, [a, b], at_any_thread_count(lambda: wrap(a).matmul(wrap(b))))


@pytest.mark.parametrize("name", ["i32", "i64", "bf16", "f32", "f64"])
def test_series_of_ragged_products(rng, name):
    for _ in range(25):
        batch, m, k, n = rng.integers(1, [90, 20, 40, 35]).tolist()
        a, b = operand(rng, name, (batch, m, k)), operand(rng, name, (batch, k, n))
        for left, right in [(a, b), (a.copy(), b.copy()), (a.mT.copy().mT, b.mT.copy().mT)]:
            check(np.matmul, [left, right], wrap(left).matmul(wrap(right)))


@pytest.mark.parametrize("name", ["i32", "i64", "f16", "bf16", "f32", "f64"])
@pytest.mark.parametrize(
    "shape", [(5003, 3), (301, 77), (18, 4200), (531, 19), (903, 4), (33_001, 7)]
)
@pytest.mark.parametrize("axis", [0, 1])
def test_many_inner_products(rng, name, shape, axis):
    a, b = (operand(rng, name, shape).copy() for _ in range(2))
    result = at_any_thread_count(lambda: wrap(a).vecdot(wrap(b), axis))
    check(partial(np.vecdot, axis=axis), [a, b], result)


@pytest.mark.parametrize("k", [16, 131, 531])
@pytest.mark.parametrize(
    "scales", [(1, 1), (2.0**-130, 2.0**100), (2.0**100, 2.0**-130), (2.0**-65,) * 2]
)
def test_bf16_gives_the_bits_of_f32(rng, k, scales):
    """Some processors multiply bf16 two at a time, but would flush subnormal factors and sums."""
    a, b = rng.normal(size=(107, k)), rng.normal(size=(k, 83))
    a[50:] *= scales[0]
    b[:, 70:] *= scales[1]
    a, b = (each.astype(DTYPES["bf16"]) for each in (a, b))
    wide = unwrap(wrap(a.astype(np.float32)).matmul(wrap(b.astype(np.float32))))
    assert_same(at_any_thread_count(lambda: wrap(a).matmul(wrap(b))), wide.astype(a.dtype))


@pytest.mark.parametrize("name", ["i8", "i32", "i64", "bf16", "f32", "f64"])
@pytest.mark.parametrize("axis", [0, -1])
def test_many_cross_products(rng, name, axis):
    a, b = (operand(rng, name, shape) for shape in [(3, 4500, 3), (3, 4500, 3)])
    wide = np.float32 if name in HALVES else a.dtype
    for other in (b, b[:, :1]):
        expected = np.cross(a.astype(wide), other.astype(wide), axis=axis).astype(a.dtype)
        assert_same(wrap(a).cross(wrap(other), axis), expected)
