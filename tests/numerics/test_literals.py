"""Plain numbers, among themselves and beside tensors, against Python's own arithmetic."""

import math
import operator
from fractions import Fraction

import numpy as np
import pytest

import gtensor as gt
from support.arrays import DTYPES, Tensor, assert_same, random_array, wrap

BINARY = ["+", "-", "*", "//", "%", "&", "|", "^", "+", "-", "*"]
SEEDS = [0, 1, 2, 3, 7, 10, 255, 2**31, 2**53 + 1, 2**63 - 1, 2**63, 2**64 - 1]


def random_integer_text(rng, depth):
    if depth == 0:
        return f"({'-' * rng.integers(2)}({SEEDS[rng.integers(len(SEEDS))]}))"
    a, b = (random_integer_text(rng, depth - 1) for _ in range(2))
    forms = [f"{a} {symbol} {b}" for symbol in BINARY]
    forms += [f"{a} ** {rng.integers(4)}", f"~{a}", f"abs({a})"]
    forms += [f"{a} {symbol} {rng.integers(100)}" for symbol in ("<<", ">>")]
    return f"({forms[rng.integers(len(forms))]})"


def test_integers_among_themselves_are_pythons(rng):
    n_big = 0
    for _ in range(600):
        a, b = (random_integer_text(rng, rng.integers(4)) for _ in range(2))
        try:
            value, other = eval(a), eval(b)
        except ZeroDivisionError:
            with pytest.raises(OverflowError, match="by zero"):
                gt.evaluate(f"{a}, {b}")
            continue
        n_big += abs(value) >= 2**64
        text = f"a = {a}; b = {b}; a, a % 1000003, a < b, a == b, a / (2 * b + 1)"
        whole = value if -(2**63) <= value < 2**64 else float(value)
        expected = [whole, value % 1000003, value < other, value == other, value / (2 * other + 1)]
        assert repr([each.item() for each in gt.evaluate(text)]) == repr(expected), text
    assert n_big > 50


@pytest.mark.parametrize(
    "text",
    [
        "a * 10**-3",
        "a * 6.022 * 10**23",
        "a * 2**-k",
        "a / n**3",
        "a * (n**4 // n**3)",
        "a * (n**4 % 7)",
        "a * (10**400 / 10**399)",
        "a * ((k > 0) + (n > 0))",
        "a * ((r > 0) + (r < 9))",
        "a * (1 << 70)",
        "a * (-2)**-k",
        "a + (0 - 2**63 - 1)",
    ],
)
def test_formulas_give_what_python_gives(text):
    inputs = {"a": np.array([1.0, -2.5]), "k": 3, "n": 3_000_000, "r": 0.5}
    expected = eval(text, dict(inputs))
    assert_same(gt.evaluate(text, **inputs), expected)
    tensors = [Tensor.literal_int64(3), Tensor.literal_int64(3_000_000), Tensor.literal_double(0.5)]
    names = list(inputs)
    assert_same(
        gt.Expression.parse(text).interpret(names, [wrap(inputs["a"]), *tensors])[0], expected
    )
    if "> 0" not in text:
        function = eval(f"lambda a, k, n, r: {text}")
        assert_same(gt.fuse(function)(**inputs), expected)


def test_eager_calls_on_literals_are_exact():
    two = Tensor.literal_int64(2)
    assert (two**-3).item() == 0.125
    assert ((two**64) - 1).item() == 2**64 - 1
    assert ((two**200 + 5) % 1000).item() == (2**200 + 5) % 1000
    assert [gt.pow(10, 23).item(), gt.square(-(2**40)).item()] == [float(10**23), 2.0**80]
    assert gt.evaluate("n % 7", n=-(3**70)).item() == -(3**70) % 7
    assert gt.fuse(lambda x, n: x * float(n**5 % 7))(gt.ones(()), 10**5).item() == 10**25 % 7
    assert (Tensor.literal_boolean(True) + Tensor.literal_boolean(True)).item() == 2


def test_an_integer_past_64_bits_is_still_an_integer():
    top = np.array([2**64 - 1, 5], np.uint64)
    assert gt.evaluate("x & (2**64 - 1)", x=top).tolist() == top.tolist()
    assert gt.evaluate("x < 2**64", x=top).tolist() == [True, True]
    assert gt.evaluate("x / 10**20", x=top).tolist() == (top / 1e20).tolist()
    assert gt.evaluate("ui8(2**64 + 5)").item() == 5
    with pytest.raises(OverflowError, match="65 bits is out of range for ui64"):
        gt.evaluate("x + 2**64", x=top)
    with pytest.raises(OverflowError, match="out of range for i64"):
        gt.zeros(1, dtype=gt.int64).assign(Tensor.literal_int64(2) ** 70)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("10**10**10", "limit of 2048 bits"),
        ("1 << 2**63", "limit of 2048 bits"),
        ("1.0 * 10**400", "out of range for f64"),
        ("1 << -1", "negative count"),
        ("1 % 0", "by zero"),
    ],
)
def test_integers_that_have_no_value_are_refused(text, message):
    with pytest.raises(OverflowError, match=message):
        gt.evaluate(text)


def test_a_negative_power_of_integers_is_a_fraction():
    x = gt.asarray([1, 2, -4])
    assert (x**-1).tolist() == gt.evaluate("x ** -n", x=x, n=1).tolist() == [1, 0.5, -0.25]


def rounded(fraction, name):
    return np.array([float(fraction)]).astype(DTYPES[name])


@pytest.mark.parametrize(
    ("name", "value", "symbol", "number"),
    [
        ("f16", 1024, "/", 65536.0),
        ("f16", 1024, "/", 65536),
        ("f16", 0.25, "*", 65536.0),
        ("f16", 4096, "*", 1e-9),
        ("f16", -60000, "+", 100000),
        ("f16", 1, "-", 0.9999),
        ("bf16", 256, "-", 257),
        ("f32", 2.0**100, "/", 1e40),
        ("f32", 2.0**100, "*", 1e-50),
        ("bf16", 2.0**-100, "*", 1e50),
    ],
)
def test_a_literal_is_not_spoilt_by_the_type_beside_it(any_device, name, value, symbol, number):
    function = {"/": operator.truediv, "*": operator.mul, "+": operator.add, "-": operator.sub}[
        symbol
    ]
    x = wrap(rounded(value, name)).to_device(any_device)
    expected = rounded(function(Fraction(value), Fraction(number)), name)
    for result in (
        function(x, number),
        gt.evaluate(f"x {symbol} {number}", x=x),
        gt.evaluate(f"x {symbol} n", x=x, n=number),
        gt.evaluate(f"x {symbol} (n * 2 / 2)", x=x, n=number),
    ):
        assert_same(result.to_device("cpu"), expected)


def test_in_place_and_backward_keep_the_literal_too():
    x = gt.asarray([1024.0], dtype=gt.float16)
    assert gt.grad(lambda v: gt.sum(v / 65536.0))(x).tolist() == [2.0**-16]
    x /= 65536.0
    assert x.tolist() == [0.015625]


@pytest.mark.parametrize(("name", "tiny", "huge"), [("f16", 1e-10, 1e5), ("f32", 1e-50, 1e40)])
def test_a_compared_literal_is_neither_zero_nor_infinite(name, tiny, huge):
    x = wrap(np.array([0, math.inf], DTYPES[name]))
    for compare in (lambda v, a, b: (v >= a, v > b), gt.fuse(lambda v, a, b: (v >= a, v > b))):
        assert [each.tolist() for each in compare(x, 1.0, 2.0)] == [[False, True]] * 2
        assert [each.tolist() for each in compare(x, tiny, huge)] == [[False, True]] * 2
    assert x.searchsorted(Tensor.literal_double(tiny), 0).item() == 1


def test_a_number_is_a_float_except_where_only_an_integer_can_stand():
    x, number = gt.asarray([100, 200], dtype=gt.uint8), Tensor.literal_number
    assert_same(x * number(2), np.float32([200, 400]))
    assert_same(x >> number(2), np.uint8([25, 50]))
    for k in (1, 2):
        result = gt.evaluate("(x >> (k + 1)) * k", x=x, k=number(k))
        assert_same(result, np.float32([100 >> k + 1, 200 >> k + 1]) * k)
    for refused in (lambda: x >> number(0.5), lambda: gt.evaluate("x >> k", x=x, k=2.0)):
        with pytest.raises(TypeError, match="f32"):
            refused()
    with pytest.raises(OverflowError, match="300"):
        x.assign(number(300))


@pytest.mark.parametrize("value", [math.nan, math.inf, 256.0, -1.0])
def test_a_float_that_an_integer_cannot_hold_is_not_written(value):
    x = gt.zeros(2, dtype=gt.uint8)
    x[:] = 255.5
    with pytest.raises(OverflowError, match="out of range for ui8"):
        x[0] = value
    with pytest.raises(OverflowError, match="out of range for ui8"):
        x[0] = np.float32(value)
    with pytest.raises(OverflowError, match="out of range for ui8"):
        gt.pad(x, 1, value=value)
    assert x.tolist() == [255, 255]


def test_an_integer_tensor_beside_a_half_is_not_rounded_first(any_device):
    x = gt.asarray([1024, 2048], dtype=gt.float16, device=any_device)
    n = gt.asarray([131072, 2049], device=any_device)
    assert (x / n).tolist()[0] == 2.0**-7
    assert (x == n).tolist() == [False, False]


@pytest.mark.parametrize("k", [0, 2, -1])
@pytest.mark.parametrize(
    "text",
    [
        "a * (n // k if k != 0 else 0)",
        "a * (1 << k) if k >= 0 else a",
        "a * (n // k if g > 0.5 else 3)",
        "a * (k != 0 and n // k > 1)",
        "a * (k == 0 or n % k == 0)",
    ],
)
def test_a_guarded_number_needs_no_value(text, k):
    inputs = {"a": np.array([1.5]), "n": 5, "k": k, "g": abs(k) / 1.5}
    assert_same(gt.evaluate(text, **inputs), eval(text, dict(inputs)))


def test_an_integer_beyond_every_float_is_not_infinite():
    for refused in (
        lambda: gt.full(2, 10**400, dtype=gt.float64),
        lambda: gt.evaluate("f64(10**400)"),
        lambda: gt.evaluate("10**400"),
    ):
        with pytest.raises(OverflowError, match="out of range for f64"):
            refused()


def test_numpys_integers_are_plain_beside_floats():
    a, pixels = np.array([1.0]), np.array([200], np.uint8)
    for k in np.arange(1, 3):
        assert_same(gt.evaluate("a * 2**-k", a=a, k=k), a * 2.0**-k)
        assert_same(gt.fuse(lambda x, n: x * 2**-n)(a, k), a * 2.0**-k)
        assert_same(gt.evaluate("x * k", x=pixels, k=k), pixels * k)


@pytest.mark.parametrize("name", ["f16", "bf16"])
@pytest.mark.parametrize("function", [operator.add, operator.sub, operator.mul, operator.truediv])
def test_halves_beside_a_literal_are_rounded_once(rng, name, function):
    for shape in [(), (1,), (37,), (3000, 3), (70_001,)]:
        values = random_array(rng, name, shape)
        for x in (values, np.broadcast_to(values, (2, *shape))):
            wide, number = x.astype(np.float32), np.float32(0.1)
            assert_same(function(wrap(x), 0.1), np.asarray(function(wide, number)).astype(x.dtype))
            assert_same(function(0.1, wrap(x)), np.asarray(function(number, wide)).astype(x.dtype))
