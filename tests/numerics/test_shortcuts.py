"""The quick ways of exact operations, on rows long enough to take them, beside exact references."""

import itertools

import numpy as np
import pytest

from support import exact
from support.arrays import (
    COMPLEX,
    DTYPES,
    HALVES,
    INTEGERS,
    ORDERED,
    Tensor,
    assert_close,
    assert_same,
    data_type,
    random_values,
    unwrap,
    widen,
    wrap,
)
from support.expressions import evaluate, evaluate_all


def call(operation, *arrays):
    return Tensor.call(operation, [wrap(array) for array in arrays], None)


def wrapped(values, name):
    """Python's integers, modulo the range of a type."""
    return (values % 2**64).astype(np.uint64).astype(DTYPES[name])


def of_every_size(rng, name, length):
    """Integers whose number of bits is uniform."""
    info = np.iinfo(DTYPES[name])
    values = rng.integers(info.min, info.max, length, DTYPES[name], endpoint=True)
    return values >> rng.integers(0, info.bits, length, DTYPES[name])


def assert_divides(a, b, name):
    x, y = np.broadcast_arrays(a.astype(object), b.astype(object))
    divisor = np.where(y == 0, 1, y)
    assert_same(call("floor_divide", a, b), wrapped(np.where(y == 0, 0, x // divisor), name))
    assert_same(call("remainder", a, b), wrapped(x % divisor, name))


@pytest.mark.parametrize("name", ["i8", "ui8"])
def test_every_pair_of_bytes_divides(name):
    every = np.arange(256, dtype=np.uint8).view(DTYPES[name])
    assert_divides(np.tile(every, 256), np.repeat(every, 256), name)
    assert_divides(every, every[:, None], name)
    assert_divides(every[:, None], every, name)


@pytest.mark.parametrize("name", ["i8", "ui8"])
def test_every_pair_of_bytes_shifts(name):
    every = np.arange(256, dtype=np.uint8).view(DTYPES[name])
    for a, b in [(every[1:], every[:, None]), (np.tile(every, 256), np.repeat(every, 256))]:
        counts = np.minimum(b.view(np.uint8), 8)
        assert_same(call("bitwise_left_shift", a, b), (a.astype(int) << counts).astype(a.dtype))
        assert_same(call("bitwise_right_shift", a, b), (a.astype(int) >> counts).astype(a.dtype))


@pytest.mark.parametrize("name", INTEGERS)
def test_integers_divide_by_one_number(rng, name):
    info = np.iinfo(DTYPES[name])
    near_powers = [s * 2**k + d for s in (1, -1) for k in range(info.bits + 1) for d in (-1, 0, 1)]
    edges = np.array([n for n in near_powers if info.min <= n <= info.max], DTYPES[name])
    for b in [*edges[:: 1 + info.bits // 32], edges[-1], *of_every_size(rng, name, 20)]:
        multiples = of_every_size(rng, name, 40) // max(b, 1) * b
        a = np.concatenate([edges, multiples, multiples - 1, of_every_size(rng, name, 50)])
        assert_divides(a, np.asarray(b), name)


@pytest.mark.parametrize("name", INTEGERS)
def test_integers_of_every_size_divide(rng, name):
    """Blocks of 64-bit integers that all fit an f64 take another way than the rest."""
    width = np.iinfo(DTYPES[name]).bits
    for bits in sorted({min(width, each) for each in (20, 49, 50, 51, 52, 53, 54, 64)}):
        a, b = (of_every_size(rng, name, 700) >> (width - bits) for _ in range(2))
        a[::3] = a[::3] // np.where(b[::3] > 0, b[::3], 1) * b[::3]
        a[::6] -= a[::6] > 0
        assert_divides(a, b, name)
        assert_divides(a[:1], b, name)


@pytest.mark.parametrize("name", INTEGERS)
def test_bits_are_counted_at_every_length(rng, name):
    width = np.iinfo(DTYPES[name]).bits
    values = [(2**k + d) % 2**width for k in range(width + 1) for d in (-1, 0, 1)]
    values += [*range(256), *(int(each) % 2**width for each in of_every_size(rng, name, 300))]
    for operation, count in [
        ("popcount", int.bit_count),
        ("count_leading_zeros", lambda value: width - value.bit_length()),
        ("count_trailing_zeros", lambda value: (value & -value or 2**width).bit_length() - 1),
    ]:
        expected = np.array([count(value) for value in values], DTYPES[name])
        assert_same(call(operation, wrapped(np.array(values, object), name)), expected)


@pytest.mark.parametrize("name", INTEGERS)
def test_integer_powers_wrap(rng, name):
    power = np.vectorize(lambda a, b: pow(a, abs(b), 2**64) * (b >= 0 or abs(a) == 1), [object])
    a, wide = (of_every_size(rng, name, 1100) for _ in range(2))
    small = rng.integers(0, 9, 1100).astype(a.dtype)
    pairs = [(a, small), (a, wide), (a, wide & np.iinfo(a.dtype).max), (a[0], small)]
    for x, y in [*pairs, *((a, small.dtype.type(n)) for n in (0, 1, 2, 3, 13, 127))]:
        expected = power(np.asarray(x).astype(object), np.asarray(y).astype(object))
        assert_same(call("pow", x, y), wrapped(expected, name))


@pytest.mark.parametrize("name", ["f32", "f64"])
def test_float_remainders_are_exact_at_every_size_of_quotient(rng, name):
    info = np.finfo(DTYPES[name])
    for bits in [-40, 0, 5, info.nmant - 2, info.nmant - 1, info.nmant, info.nmant + 3, 70]:
        for scale in (1, float(info.smallest_subnormal) * 2**20, float(info.max) / 2**75):
            b = (rng.uniform(1, 2, 600) * rng.choice([-scale, scale], 600)).astype(info.dtype)
            a = (b * np.ceil(rng.uniform(-1, 1, 600) * 2.0 ** max(bits, 3))).astype(info.dtype)
            a[::2] = np.nextafter(
                a[::2], b[::2] * rng.choice([-np.inf, np.inf], 300), dtype=a.dtype
            )
            a *= 2.0 ** min(bits, 0)
            for x, y in [(a, b), (a, b[0]), (a[0], b)]:
                assert_same(call("remainder", x, y), np.remainder(x, y), signed_zeros=True)


@pytest.mark.parametrize(
    ("operation", "name"),
    [
        *itertools.product(["remainder"], ["f32", "f64", "i64"]),
        *itertools.product(["abs", "abs_diff", "sign", "divide", "reciprocal"], COMPLEX),
    ],
)
def test_a_hard_operand_changes_no_other_result(rng, operation, name):
    arity = 2 if operation in ("remainder", "abs_diff", "divide") else 1
    arrays = [random_values(rng, name, (1000,), special=False) for _ in range(arity)]
    expected = unwrap(call(operation, *arrays))
    arrays[0][300] = 2**62 if name == "i64" else np.inf
    actual = unwrap(call(operation, *arrays))
    assert np.delete(actual, 300).tobytes() == np.delete(expected, 300).tobytes()
    if actual.dtype == arrays[0].dtype:
        Tensor.call(operation, [wrap(array) for array in arrays], wrap(arrays[0]))
        np.testing.assert_array_equal(arrays[0], actual)


@pytest.mark.parametrize("name", COMPLEX)
def test_complex_moduli_and_quotients_across_the_range(rng, name):
    part = {"c64": "f32", "c128": "f64"}[name]
    top = np.finfo(DTYPES[name]).maxexp - 8
    for exponent in np.linspace(-top, top, 41).astype(int).tolist():
        a, b = (random_values(rng, name, (300,), False) * 2.0**exponent for _ in range(2))
        x, y = a.astype(np.clongdouble), b.astype(np.clongdouble)
        assert exact.ulp_errors(unwrap(call("abs", a)), abs(x), part).max() <= 1
        assert_close(call("divide", a, b), x / y, name, ulps=3)
        assert_close(call("sign", a), x / abs(x), name, ulps=1)


UNARY = """negative positive abs sign square reciprocal sqrt floor ceil trunc round real imag conj
isnan isinf isfinite signbit""".split()
BINARY = "minimum maximum fmin fmax copysign abs_diff".split()


@pytest.mark.parametrize("name", HALVES)
def test_every_half_gives_what_f32_does(rng, name):
    every = np.arange(65536, dtype=np.uint16).view(DTYPES[name])
    a, b, c = every[3:], rng.permutation(every)[3:], rng.permutation(every)[3:]
    for operation, arrays in [
        *((each, [a]) for each in UNARY),
        *itertools.product(BINARY, [[a, b], [a, -a], [a, b[0]], [b[1], a]]),
        ("clip", [a, b, c]),
        ("fma", [a, b, c]),
        ("where", [rng.random(a.size) < 0.5, b, c]),
    ]:
        wide = unwrap(call(operation, *(widen(np.asarray(array)) for array in arrays)))
        expected = wide if wide.dtype == bool else wide.astype(every.dtype)
        assert_same(call(operation, *arrays), expected, signed_zeros=True)


@pytest.mark.parametrize("name", ORDERED)
def test_clipping_between_numbers(rng, name):
    for length in (1, 70, 5000):
        a = random_values(rng, name, (length,))
        for low, high in [*random_values(rng, name, (10, 2)), (a.max(), a.min())]:
            assert_same(call("clip", a, low, high), np.minimum(np.maximum(a, low), high))


@pytest.mark.parametrize("name", ["f16", "f32", "f64"])
def test_nextafter_at_zeros_and_ends(name):
    info = np.finfo(DTYPES[name])
    values = [0, info.smallest_subnormal, info.smallest_normal, 1, info.max, np.inf, np.nan]
    values = np.array([*values, *np.negative(values)], info.dtype)
    a, b = np.repeat(values, values.size), np.tile(values, values.size)
    assert_same(call("nextafter", a, b), np.where(a == b, b, np.nextafter(a, b)), signed_zeros=True)


@pytest.mark.parametrize("name", [*HALVES, "f32", "f64"])
@pytest.mark.parametrize("length", [1, 5, 64, 127, 128, 200, 2051])
def test_fused_runs_load_and_store_other_types(rng, name, length):
    a, b = (random_values(rng, name, (3, length)) for _ in range(2))
    flags = rng.choice([0, 0, 1, 2, 255], (3, length)).astype(np.uint8)
    for x, truths in [(a, flags), (a[:, :1], flags), (a, flags[:, :1]), (a[0, 0], flags[0, 0])]:
        m, u, v = truths != 0, widen(np.asarray(x)), widen(b)
        results = evaluate_all(
            "less = x < y; less, not (less or m), where(m, x, y) * y, sign(x) * less + m,"
            "clip(abs_diff(x, y), x, y), isfinite(x - y) and m",
            x=np.asarray(x),
            y=b,
            m=np.asarray(truths).view(bool),
        )
        expected = [
            u < v,
            ~((u < v) | m),
            (np.where(m, u, v) * v).astype(a.dtype),
            (np.sign(u) * (u < v) + m).astype(a.dtype),
            np.minimum(np.maximum(abs(u - v), u), v).astype(a.dtype),
            np.isfinite(u - v) & m,
        ]
        for result, each in zip(results, expected, strict=True):
            assert_same(result, each)


@pytest.mark.parametrize("name", HALVES)
@pytest.mark.parametrize("shape", [(3000,), (100_000,), (700, 192), (5000, 7)])
def test_a_fused_run_rounds_to_halves_on_its_way(rng, name, shape):
    """Such a value passes through scratch memory, which holds far less than these arrays."""
    a, b = (random_values(rng, "f32", shape) for _ in range(2))
    rounded = widen((a * b).astype(DTYPES[name]))
    text = f"r = f32({name}(a * b)); "
    assert_same(evaluate(text + "r - a", a=a, b=b), rounded - a)
    narrow, wide = evaluate_all(text + f"{name}(r - a), r + b", a=a, b=b)
    assert_same(narrow, (rounded - a).astype(DTYPES[name]))
    assert_same(wide, rounded + b)


@pytest.mark.parametrize("name", ["f32", "f64"])
def test_the_guard_of_a_gradient(rng, name):
    g, a = (random_values(rng, name, (3000,)) for _ in range(2))
    expected = np.where((g == 0) & np.isnan(g * a), 0, g * a)
    text = "p = g * a; z = g == 0; r = where(z and isnan(p), 0, p); "
    assert_same(evaluate(text + "r", g=g, a=a), expected, signed_zeros=True)
    guarded, is_zero = evaluate_all(text + "r, z", g=g, a=a)
    assert_same(guarded, expected, signed_zeros=True)
    assert_same(is_zero, g == 0)


@pytest.mark.parametrize("name", HALVES)
def test_halves_too_large_for_the_cache(rng, name):
    a = np.tile(random_values(rng, name, (4099,)), 2500)
    expected = np.tile((widen(a[:4099]) * widen(a[:4099]) - 1).astype(a.dtype), 2500)
    actual = unwrap(evaluate("a * a - 1", a=a))
    is_same = actual.view(np.uint16) == expected.view(np.uint16)
    assert np.isnan(widen(actual[~is_same])).all()
    assert np.isnan(widen(expected[~is_same])).all()


@pytest.mark.parametrize("source", [*HALVES, "f32", "f64", "i32", "ui64"])
def test_casts_of_several_blocks(rng, source):
    values = random_values(rng, source, (1300,))
    for target in DTYPES:
        assert_same(wrap(values).astype(data_type(target)), exact.cast(values, target))


@pytest.mark.parametrize("name", ["ui8", "f16", "f32", "f64"])
@pytest.mark.parametrize("n_columns", [11, 21, 37, 81, 127, 140, 191, 700])
def test_rows_that_end_within_a_vector(rng, name, n_columns):
    """Some of their elements are computed twice, which must reach no further than the result."""
    for n_rows in (2, 3, 450):
        a = random_values(rng, name, (n_rows, n_columns), False)
        for b in (a[:, :1].copy(), a[1].copy(), np.tile(a[::-1], 2)[:, :n_columns]):
            assert_same(call("lt", b, a), b < a)
            room = np.full((n_rows + 9, n_columns), 7, a.dtype)
            Tensor.call("subtract", [wrap(a), wrap(b)], wrap(room[:n_rows]))
            np.testing.assert_array_equal(room[:n_rows], a - b)
            Tensor.call("add", [wrap(room[:n_rows]), wrap(b)], wrap(room[:n_rows]))
            np.testing.assert_array_equal(room[:n_rows], a - b + b)
            assert (room[n_rows:] == 7).all()


@pytest.mark.parametrize("name", ["ui8", "i16", "f32", "f64", "c128"])
@pytest.mark.parametrize("n_planes", [2, 3, 4, 5])
def test_planes_become_pixels_and_back(rng, name, n_planes):
    planes = random_values(rng, name, (n_planes, 30011), False)
    pixels = np.empty(planes.shape[::-1], planes.dtype)
    wrap(pixels).assign(wrap(planes.T))
    np.testing.assert_array_equal(pixels, planes.T)
    assert_same(wrap(pixels.T), planes)
