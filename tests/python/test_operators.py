"""Python's operators, against NumPy's."""

import operator

import numpy as np
import pytest

import gtensor as gt
from support.arrays import assert_same, broadcastable, random_array, random_shape, tensor, wrap

ARITHMETIC = ["add", "sub", "mul", "truediv", "floordiv", "mod"]
BITWISE = ["and", "or", "xor", "lshift", "rshift", "pow"]
COMPARISONS = ["eq", "ne", "lt", "le", "gt", "ge"]
CASES = [(name, "f64") for name in ARITHMETIC] + [(name, "ui8") for name in BITWISE]


def operands(rng, type_name):
    shape = random_shape(rng, max_size=200)
    shapes = shape, broadcastable(rng, shape)
    return [random_array(rng, type_name, each, special=False) for each in shapes]


@pytest.mark.parametrize(("name", "type_name"), CASES + [(name, "i16") for name in COMPARISONS])
def test_binary(rng, name, type_name):
    apply = getattr(operator, f"__{name}__")
    for _ in range(10):
        a, b = operands(rng, type_name)
        assert_same(apply(wrap(a), wrap(b)), apply(a, b))
        assert_same(apply(wrap(a), b), apply(a, b))
        assert_same(apply(wrap(a), 3), apply(a, 3))
        assert_same(apply(3, wrap(a)), apply(3, a))


@pytest.mark.parametrize(("name", "type_name"), CASES)
def test_in_place(rng, name, type_name):
    apply = getattr(operator, f"__i{name}__")
    for _ in range(10):
        a, b = operands(rng, type_name)
        expected = apply(apply(a.copy(), b), 3)
        target = wrap(a)
        assert apply(apply(target, wrap(b)), 3) is target
        assert_same(wrap(a), expected)


@pytest.mark.parametrize("apply", [operator.neg, operator.pos, operator.abs, operator.invert])
def test_unary(rng, apply):
    a = random_array(rng, "i32", (4, 5))
    assert_same(apply(wrap(a)), apply(a))


def test_divmod():
    a = np.array([-7, 7, 2])
    for ours, expected in zip(
        divmod(wrap(a), 3) + divmod(9, wrap(a)), divmod(a, 3) + divmod(9, a), strict=True
    ):
        assert_same(ours, expected)


def test_matmul(rng):
    a, b = rng.integers(-9, 9, (2, 3, 3))
    assert_same(wrap(a) @ wrap(b), a @ b)
    assert_same(a.tolist() @ wrap(b), a @ b)
    expected, target = a @ b, wrap(a)
    target @= wrap(b)
    assert_same(wrap(a), expected)
    with pytest.raises(ValueError, match="shape"):
        target @= wrap(b[:, :1])
    with pytest.raises(TypeError):
        target @= wrap(b / 2)
    assert_same(target, expected)


def test_numbers_take_the_type_of_the_tensor():
    assert_same(tensor([1], "f32") * 0.5, np.float32([0.5]))
    assert_same(tensor([1], "f32") * 1j, np.complex64([1j]))
    assert_same(tensor([1], "f32") * 2**100, np.float32([2**100]))
    assert_same(tensor([0], "ui64") + (2**64 - 1), np.uint64([2**64 - 1]))
    assert_same(tensor([True], "bool") ^ True, np.array([False]))
    for too_large in (256, 2**64):
        with pytest.raises(OverflowError):
            tensor([1], "ui8") + too_large


def test_a_failed_update_changes_nothing():
    x = gt.asarray([1, 2])
    with pytest.raises(TypeError):
        x += 0.5
    with pytest.raises(ValueError, match="shape"):
        x += gt.ones((2, 2), dtype=gt.int64)
    assert x.tolist() == [1, 2]


def test_update_from_an_overlapping_view():
    x = gt.asarray([[0, 1], [2, 3]])
    x += x.T
    assert x.tolist() == [[0, 3], [3, 6]]


def test_other_classes_get_their_turn():
    class Other:
        def __radd__(self, _):
            return "reflected"

    x = gt.ones(2)
    assert x + Other() == "reflected"
    assert operator.eq(x, None) is False
    assert (x != "text") is True
    with pytest.raises(TypeError, match="unsupported operand"):
        x - "text"
