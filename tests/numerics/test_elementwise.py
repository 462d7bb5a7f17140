"""Every row of the operation table against NumPy or exact arithmetic, in any type and layout."""

import itertools
import operator

import numpy as np
import pytest
from gi.repository import GTensor

from support import exact
from support.arrays import (
    ALL,
    COMPLEX,
    DTYPES,
    FLOATS,
    HALVES,
    INTEGERS,
    NAMES,
    Tensor,
    assert_close,
    assert_same,
    at_any_thread_count,
    broadcastable,
    c_method,
    data_type,
    random_array,
    random_shape,
    random_values,
    scramble,
    tensor,
    type_name,
    unwrap,
    widen,
    wrap,
)
from support.functions import ARITHMETIC, FUNCTIONS

OPERATIONS = GTensor.Operation.list_names()
STANDARD = """abs acos acosh add asin asinh atan atan2 atanh bitwise_and bitwise_left_shift
bitwise_invert bitwise_or bitwise_right_shift bitwise_xor ceil clip conj copysign cos cosh divide
equal exp expm1 floor floor_divide greater greater_equal hypot imag isfinite isinf isnan less
less_equal log log1p log2 log10 logaddexp logical_and logical_not logical_or logical_xor maximum
minimum multiply negative nextafter not_equal positive pow real reciprocal remainder round sign
signbit sin sinh square sqrt subtract tan tanh trunc""".split()
COMPARISONS = {
    "eq": "equal",
    "ne": "not_equal",
    "lt": "less",
    "le": "less_equal",
    "gt": "greater",
    "ge": "greater_equal",
}


def on_integers(function):
    """Applies a function of Python integers and the width, and wraps its result."""

    def apply(*arrays):
        bits = 8 * arrays[0].itemsize
        each = np.vectorize(
            lambda *values: function(*map(int, values), bits) % 2**bits, [np.uint64]
        )
        return each(*(array.astype(object) for array in arrays)).astype(arrays[0].dtype)

    return apply


def binary_digits(value, bits):
    return format(value % 2**bits, f"0{bits}b")


INTEGER_REFERENCES = {
    "abs_diff": on_integers(lambda a, b, _: abs(a - b)),
    "floor_divide": on_integers(lambda a, b, _: a // b if b else 0),
    "remainder": on_integers(lambda a, b, _: a % b if b else 0),
    "fma": on_integers(lambda a, b, c, _: a * b + c),
    "pow": on_integers(lambda a, b, bits: pow(a, abs(b), 2**bits) if b >= 0 or abs(a) == 1 else 0),
    "bitwise_left_shift": on_integers(lambda a, b, bits: a << b if 0 <= b < bits else 0),
    "bitwise_right_shift": on_integers(lambda a, b, bits: a >> (b if 0 <= b < bits else bits)),
    "popcount": on_integers(lambda a, bits: binary_digits(a, bits).count("1")),
    "count_leading_zeros": on_integers(lambda a, bits: (binary_digits(a, bits) + "1").index("1")),
    "count_trailing_zeros": on_integers(
        lambda a, bits: (binary_digits(a, bits)[::-1] + "1").index("1")
    ),
    "bit_reverse": on_integers(lambda a, bits: int(binary_digits(a, bits)[::-1], 2)),
    **dict.fromkeys(["round", "floor", "ceil", "trunc", "conj", "positive"], lambda a: a),
}


EXACT_REFERENCES = {
    **{name: getattr(np, standard) for name, standard in COMPARISONS.items()},
    "abs_diff": lambda a, b: abs(a - b),
    "clip": lambda a, low, high: np.minimum(np.maximum(a, low), high),
    "fma": lambda *arrays: exact.round_to(ARITHMETIC["fma"](*arrays), NAMES[arrays[0].dtype]),
}
COMPLEX_REFERENCES = {
    **FUNCTIONS,
    "fma": lambda a, b, c: a * b + c,
}


def check(operation, name, arrays, result):
    """Compares a result with the reference for operands that are all of type `name`."""
    if name in COMPLEX:
        wide = [array.astype(np.clongdouble) for array in arrays]
        expected = np.asarray(
            (
                COMPLEX_REFERENCES.get(operation)
                or EXACT_REFERENCES.get(operation)
                or getattr(np, operation)
            )(*wide)
        )
        if expected.dtype == bool:
            return assert_same(result, expected)
        scale = abs(wide[0] * wide[1]) + abs(wide[2]) if operation == "fma" else None
        is_real = expected.dtype.kind == "f"
        part, ulps = {"c64": ("f32", 2), "c128": ("f64", 5)}[name]
        return assert_close(result, expected, part if is_real else name, scale, ulps)

    if name in FLOATS and (operation in FUNCTIONS or operation == "floor_divide"):
        wide = [widen(array) for array in arrays]
        expected = (FUNCTIONS | ARITHMETIC)[operation](*wide)
        bound = GTensor.Operation.from_name(operation).get_error_bound(data_type(name))
        assert (type_name(result), tuple(result.get_shape())) == (name, np.shape(expected))
        assert (exact.ulp_errors(unwrap(result), expected, name) <= bound).all()
        return None

    reference = (INTEGER_REFERENCES if name not in FLOATS else {}).get(operation)
    reference = reference or EXACT_REFERENCES.get(operation) or getattr(np, operation)
    expected = np.asarray(reference(*(arrays if operation == "nextafter" else map(widen, arrays))))
    if name in HALVES and expected.dtype != bool:
        expected = expected.astype(DTYPES[name])
    picks_either_zero = operation in ("minimum", "maximum", "fmin", "fmax", "clip", "nextafter")
    return assert_same(result, expected, signed_zeros=not picks_either_zero)


def test_the_table_has_the_whole_standard():
    assert len(STANDARD) == 67
    for name in STANDARD:
        assert GTensor.Operation.from_name(name).get_name() in OPERATIONS


@pytest.mark.parametrize("operation", OPERATIONS)
def test_each_operation_in_each_type(rng, operation):
    row = GTensor.Operation.from_name(operation)
    names = [name for name in ALL if row.computes_in(data_type(name))]
    assert names
    for name in names:
        for shape in [(333,), random_shape(rng, max_size=300), random_shape(rng, max_size=300)]:
            arrays = [
                random_array(rng, name, broadcastable(rng, shape), name not in COMPLEX)
                for _ in range(row.get_arity())
            ]
            tensors = [wrap(array) for array in arrays]
            result = c_method(operation)(*tensors)
            check(operation, name, arrays, result)
            assert_same(Tensor.call(operation, tensors, None), unwrap(result))


@pytest.mark.parametrize("operation", OPERATIONS)
def test_layout_never_changes_a_bit(rng, operation):
    row = GTensor.Operation.from_name(operation)
    names = ["f32", "f64", "i32", *COMPLEX]
    for name in [name for name in names if row.computes_in(data_type(name))]:
        arrays = [random_values(rng, name, (37, 29), special=False) for _ in range(row.get_arity())]
        if name in FLOATS:
            arrays[0][20:] = random_values(rng, name, (17, 29))
        arrays[-1][:, :] = arrays[-1][:, :1] if len(arrays) > 1 else arrays[-1]
        expected = unwrap(Tensor.call(operation, [wrap(array) for array in arrays], None))
        moved = [scramble(rng, array) for array in arrays]
        assert_same(Tensor.call(operation, [wrap(array) for array in moved], None), expected, True)
        for i in range(0, 37, 6):
            parts = [
                arrays[0][i, 3:],
                *(array[i, 3:] for array in arrays[1:-1]),
                *(array[i, 0] for array in arrays[1:][-1:]),
            ]
            assert_same(
                Tensor.call(operation, [wrap(part) for part in parts], None), expected[i, 3:], True
            )


@pytest.mark.parametrize("first", ALL)
def test_operands_are_promoted(rng, first):
    for second in ALL:
        shape = random_shape(rng)
        a, b = (
            random_array(rng, name, broadcastable(rng, shape), False) for name in (first, second)
        )
        common = exact.promote(first, second)
        assert data_type(first).promote(data_type(second)).get_name() == common
        computed = "f32" if common in HALVES else common
        expected = np.asarray(exact.cast(a, computed) + exact.cast(b, computed))
        assert_same(wrap(a).add(wrap(b)), exact.cast(expected, common))
        assert type_name(wrap(a).divide(wrap(b))) == exact.as_float(common)


@pytest.mark.parametrize("operation", COMPARISONS)
def test_integers_compare_exactly(rng, operation):
    for first, second in itertools.product(INTEGERS, repeat=2):
        a, b = random_values(rng, first, (60, 1)), random_values(rng, second, (60,))
        expected = getattr(np, COMPARISONS[operation])(a.astype(object), b.astype(object)).astype(
            bool
        )
        assert_same(getattr(wrap(a), operation)(wrap(b)), expected)
    near = [2**63 - 1, 2**63 - 2]
    expected = getattr(np, COMPARISONS[operation])(near, near[0])
    assert_same(getattr(tensor(near, "ui64"), operation)(tensor(near[0], "i64")), expected)


@pytest.mark.parametrize("seed", range(12))
def test_large_operands_at_any_thread_count(rng, seed):
    shape = [(300001,), (100003, 3), (521, 613), (7, 211, 190), (50021, 2, 2), (3, 70001)][seed % 6]
    name = str(rng.choice(["ui8", "i32", "f32", "f64"]))
    a, b = (
        random_array(rng, name, shape, False),
        random_array(rng, name, broadcastable(rng, shape), False),
    )
    assert_same(at_any_thread_count(lambda: wrap(a).subtract(wrap(b))), a - b)
    assert_same(at_any_thread_count(lambda: wrap(b).where(wrap(a), wrap(b))), np.where(b, a, b))
    assert_close(
        at_any_thread_count(lambda: wrap(a).exp()), np.exp(a.astype(float)), exact.as_float(name)
    )


@pytest.mark.parametrize("name", ["i16", "f16", "f32", "c128"])
def test_outputs_in_any_layout(rng, name):
    for _ in range(40):
        shape = random_shape(rng)
        a, b = (random_array(rng, name, broadcastable(rng, shape), False) for _ in range(2))
        out = random_array(rng, name if rng.random() < 0.7 else "c128", shape)
        target = wrap(out)
        assert Tensor.call("add", [wrap(a), wrap(b)], target) is target
        np.testing.assert_array_equal(out, np.broadcast_to(a + b, shape))


def test_an_output_may_overlap_an_input(rng):
    a = np.array([[0, 1], [2, 3]])
    Tensor.call("add", [wrap(a), wrap(a.T)], wrap(a))
    assert a.tolist() == [[0, 3], [3, 6]]

    views = [np.s_[:-1], np.s_[1:], np.s_[:0:-1], np.s_[-2::-1]]
    for target, source in itertools.product(views, [*views, np.s_[7:8]]):
        values = rng.random(40001)
        expected = values.copy()
        expected[target] = values[target] + values[source]
        Tensor.call("add", [wrap(values[target]), wrap(values[source])], wrap(values[target]))
        np.testing.assert_array_equal(values, expected)
        expected[target] = values[source].copy()
        wrap(values[target]).assign(wrap(values[source]))
        np.testing.assert_array_equal(values, expected)


@pytest.mark.parametrize("name", ["ui8", "f32", "f64", "c128"])
def test_small_operands_that_need_packing(rng, name):
    """The sizes lie on both sides of what the direct path can pack, for each width of element."""
    shapes = [(2, 3, 5), (7, 1), *((n, 32) for n in (8, 9, 16, 17, 32, 33, 64))]
    for shape, other in itertools.product(shapes, [name, "ui8"]):
        for part in [shape, shape[-1:], (*shape[:-1], 1), (1,), ()]:
            a, b = random_array(rng, name, shape, False), random_array(rng, other, part, False)
            out = np.empty(shape, a.dtype)
            Tensor.call("subtract", [wrap(b), wrap(a)], wrap(out))
            np.testing.assert_array_equal(out, b.astype(a.dtype) - a)


def test_reported_cases():
    lowest, minus_one = tensor([-(2**63)], "i64"), Tensor.literal_int64(-1)
    assert unwrap(lowest.floor_divide(minus_one)).tolist() == [-(2**63)]
    assert unwrap(lowest.remainder(minus_one)).tolist() == [0]
    for name in ("i32", "f32", "f64"):
        assert unwrap(tensor(-135, name).remainder(Tensor.literal_int64(360))) == 225
    assert not unwrap(tensor(2**31, "ui32").lt(tensor(0, "i32")))
    assert unwrap(tensor(1.0).floor_divide(tensor(0.1))) == 9
    assert unwrap(tensor(1j, "c128").pow(Tensor.literal_int64(2))) == -1


@pytest.mark.parametrize(
    "operation", "sqrt exp log sin cos tan sinh cosh tanh asin acos atan asinh acosh atanh".split()
)
def test_complex_infinities_and_branch_cuts(operation):
    parts = [0.0, -0.0, 0.5, -2.0, np.inf, -np.inf, np.nan]
    values = np.array([complex(x, y) for x in parts for y in parts])
    actual, expected = unwrap(getattr(wrap(values), operation)()), getattr(np, operation)(values)
    np.testing.assert_allclose(actual.view(float), expected.view(float), rtol=1e-15)


def test_complex_functions_near_zero():
    tiny = tensor([1e-20 + 3e-21j], "c128")
    np.testing.assert_allclose(unwrap(tiny.expm1()).view(float), [1e-20, 3e-21], rtol=1e-15)
    np.testing.assert_allclose(unwrap(tiny.log1p()).view(float), [1e-20, 3e-21], rtol=1e-15)


@pytest.mark.parametrize("name", ["f32", "f64"])
def test_a_power_of_two_is_the_exact_square(rng, name):
    values = random_values(rng, name, (5000,))
    for exponent in (Tensor.literal_int64(2), wrap(np.full_like(values, 2))):
        assert_same(wrap(values).pow(exponent), values * values)


@pytest.mark.parametrize("name", ["f16", "bf16"])
@pytest.mark.parametrize("operation", "add subtract multiply divide eq ne lt le gt ge".split())
def test_halves_give_what_f32_does(rng, operation, name):
    every = np.arange(65536, dtype=np.uint16).view(DTYPES[name])
    others = rng.permutation(every)
    function = getattr(np, operation, None) or getattr(operator, operation)
    for a, b in [(every, others), (every, every), (every[5:], every[:1]), (others[:1], every[:-3])]:
        expected = function(a.astype("f4"), b.astype("f4"))
        expected = expected if expected.dtype == bool else expected.astype(a.dtype)
        assert_same(Tensor.call(operation, [wrap(a), wrap(b)], None), expected)


def test_outputs_too_large_for_the_cache():
    """They are written a cache line at a time, wherever their rows start."""
    a = np.arange(2401 * 2399, dtype=np.float64).reshape(2401, 2399)
    out = np.zeros((2401, 2402))
    Tensor.call("subtract", [wrap(a), wrap(a[::-1])], wrap(out[:, 1:-2]))
    assert np.array_equal(out[:, 1:-2], a - a[::-1])
    assert not out[:, [0, -2, -1]].any()
    assert np.array_equal(unwrap(wrap(a).gt(Tensor.literal_double(1e6))), a > 1e6)
    assert np.array_equal(unwrap(wrap(a.T)), a.T)
    assert np.array_equal(unwrap(wrap(a.ravel()[::2]).negative()), -a.ravel()[::2])
    short_rows = a.reshape(-1, 7)
    assert np.array_equal(
        unwrap(wrap(short_rows).add(wrap(short_rows[:, :1]))), short_rows + short_rows[:, :1]
    )


@pytest.mark.parametrize("name", ["ui8", "i16", "f32", "f64", "c128"])
def test_long_rows_with_gaps(rng, name):
    values = random_values(rng, name, (3, 6000), False)
    for step in (2, 3, 4, 5, -1, -2):
        for length in (128, 129, 135, 1153):
            a, b = values[:, ::step][:, :length], values[:, 1::2][:, :length]
            assert_same(wrap(a).subtract(wrap(b)), a - b)
            assert_same(wrap(b[:, :1]).subtract(wrap(a)), b[:, :1] - a)
            assert_same(wrap(a != b[0]).where(wrap(a), wrap(b)), np.where(a != b[0], a, b))


@pytest.mark.parametrize("name", ["ui8", "i16", "f32", "f64", "c128"])
def test_a_column_is_spread_over_short_rows(rng, name):
    for n_columns in (2, 3, 7, 8, 9, 33, 127):
        for n_rows in (2, 17, 700):
            a, b = (random_values(rng, name, (n_rows, n), False) for n in (n_columns, 1))
            assert_same(wrap(a).subtract(wrap(b)), a - b)


@pytest.mark.parametrize("name", ["c64", "c128"])
def test_complex_numbers_are_equal_when_both_parts_are(rng, name):
    parts = rng.choice([0.0, -0.0, 1.0, np.nan], (2, 2 * 301))
    a, b = parts.view(np.complex128).astype(DTYPES[name])
    for first, second in [(a, b), (a, np.asarray(DTYPES[name].type(1j))), (b[:1], a)]:
        assert_same(wrap(first).eq(wrap(second)), first == second)
        assert_same(wrap(first).ne(wrap(second)), first != second)
