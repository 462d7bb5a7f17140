"""Random expressions through the engine, the reference interpreter and eager calls."""

import numpy as np
import pytest

from support.arrays import (
    ALL,
    HALVES,
    INTEGERS,
    assert_close,
    assert_same,
    at_any_thread_count,
    data_type,
    random_array,
    random_shape,
    scramble,
    type_name,
    unwrap,
    wrap,
)
from support.expressions import (
    ARITHMETIC,
    CHOICES,
    OPERATIONS,
    RandomProgram,
    evaluate,
    evaluate_all,
    interpret,
)

FULL = [name for name in ALL if name not in HALVES]
# The sign of a NaN is unspecified, and these would turn it into a difference of values.
BLIND_TO_NAN_SIGN = [name for name in OPERATIONS if name not in ("signbit", "copysign")]
EXACT_REDUCTIONS = "sum prod min max argmin argmax all any count_nonzero nanmin nansum".split()
SOFTMAX = """m = max(x, axis={0}, keepdims=true); e = exp(x - m)
             e / sum(e, axis={0}, keepdims=true)"""


def assert_all_agree(program):
    text, expected = program.finish()
    for results in (evaluate_all(text, **program.inputs), interpret(text, **program.inputs)):
        for result, eager in zip(results, expected, strict=True):
            try:
                assert_same(result, unwrap(eager), signed_zeros=True)
            except AssertionError as error:
                raise AssertionError(text) from error
            assert result.is_literal() == eager.is_literal()


@pytest.mark.parametrize(
    ("types", "operations"),
    [
        (["f32"], ARITHMETIC),
        (["f64"], ARITHMETIC),
        (["f32", "f64", "ui8"], ARITHMETIC * 4 + BLIND_TO_NAN_SIGN),
        (["bool", *INTEGERS], BLIND_TO_NAN_SIGN),
        (FULL, BLIND_TO_NAN_SIGN),
    ],
    ids=["f32", "f64", "floats", "integers", "all"],
)
def test_elementwise_work_agrees_bit_for_bit(rng, types, operations):
    for _ in range(250):
        program = RandomProgram(rng)
        program.add_inputs(random_shape(rng, max_size=40000), types, rng.integers(1, 7))
        for draw in rng.random(program.pick([1, 3, 8, 20, 120])):
            if draw < 0.15:
                program.add_literal()
            elif draw < 0.2:
                program.add_cast(types)
            else:
                program.add_operation(operations)
        assert_all_agree(program)


@pytest.mark.parametrize("max_size", [300, 150000])
def test_integer_reductions_agree_exactly_however_they_are_scheduled(rng, max_size):
    operations = "add subtract multiply maximum where bitwise_xor floor_divide lt".split()
    for _ in range(400 if max_size < 1000 else 150):
        program = RandomProgram(rng)
        shape = random_shape(rng, 1, max_size=max_size)
        program.add_inputs(shape, ["i8", "i32", "i64", "ui8"], rng.integers(1, 6))
        for draw in rng.random(program.pick([2, 5, 12, 40])):
            if draw < 0.3:
                program.add_reduction(EXACT_REDUCTIONS)
            else:
                program.add_operation(operations)
        assert_all_agree(program)


@pytest.mark.parametrize("name", ["f32", "f64"])
def test_float_sums_are_within_4_ulp_of_the_sum_of_magnitudes(rng, name):
    for _ in range(100):
        shape = random_shape(rng, 1, max_size=200000, min_length=1)
        a, b = (random_array(rng, name, shape, special=False) for _ in range(2))
        axes = tuple(axis for axis in range(len(shape)) if rng.random() < 0.6)
        terms = (a * b - a).astype(np.longdouble)
        text = f"sum(a * b - a, axis={axes})"
        for result in (evaluate(text, a=a, b=b), *interpret(text, a=a, b=b)):
            assert_close(result, terms.sum(axes), name, abs(terms).sum(axes), ulps=4)


@pytest.mark.parametrize("name", HALVES)
def test_halves_are_computed_in_f32_and_rounded_once(rng, name):
    for _ in range(100):
        program = RandomProgram(rng)
        program.add_inputs(random_shape(rng), [name], 3)
        halves = dict(program.inputs)
        program.values = {key: value.astype(data_type("f32")) for key, value in halves.items()}
        for _ in range(8):
            program.add_operation([*ARITHMETIC, "exp", "tanh", "fma", "floor"])
        text, expected = program.finish()
        for results in (evaluate_all(text, **halves), interpret(text, **halves)):
            for result, wide in zip(results, expected, strict=True):
                assert_same(result, unwrap(wide.astype(data_type(name))), signed_zeros=True)


@pytest.mark.parametrize("name", HALVES)
def test_one_half_operation_equals_the_eager_call(rng, name):
    for operation in BLIND_TO_NAN_SIGN * 3:
        program = RandomProgram(rng)
        program.add_inputs((70,), [name], 2)
        program.add_literal()
        program.add_operation([operation])
        assert_all_agree(program)


@pytest.mark.parametrize("name", ["f32", "f64"])
def test_choices_between_floats_agree_bit_for_bit(rng, name):
    for _ in range(200):
        program = RandomProgram(rng)
        shape = (rng.integers(1, 40), program.pick([1, 3, 64, 70, 128, 200, 1100]))
        program.add_inputs(shape, [name], rng.integers(2, 5))
        for _ in range(program.pick([1, 2, 5, 30])):
            program.add_choice()
            program.add_operation(ARITHMETIC + CHOICES if rng.random() < 0.2 else ARITHMETIC)
        assert_all_agree(program)


@pytest.mark.parametrize("length", [1, 3, 63, 64, 65, 200, 1031, 20011])
def test_bytes_join_float_arithmetic(rng, length):
    pixels = rng.integers(0, 256, (3, 2 * length), np.uint8)
    scale = rng.random((3, length), np.float32)
    for x in (pixels[:, :length], pixels[:, ::2], pixels[:, :1], pixels[0, :length].copy()):
        for text, expected in [
            ("x * s + s", x * scale + scale),
            ("(s + 1) / s - x * (s - x)", (scale + 1) / scale - x * (scale - x)),
            ("(x + x) * s", (x + x) * scale),
        ]:
            assert_same(evaluate(text, x=x, s=scale), expected)


def test_results_too_large_for_the_cache(rng):
    a, b = rng.normal(size=(2, 2500, 2051)).astype(np.float32)
    for columns in (slice(None), slice(2048)):
        x, y = a[:, columns], b[:, columns]
        assert_same(evaluate("x * y - x", x=x, y=y), x * y - x)
        assert_same(evaluate("x - max(y, 1, keepdims=true)", x=x, y=y), x - y.max(1, keepdims=True))


def test_an_explicit_cast_rounds():
    x = np.array([1 + 2**-10], np.float32)
    assert_same(evaluate("astype(x, bf16) - x", x=x), np.array([-(2**-10)], np.float32))
    assert type_name(evaluate("bf16(x) * 3", x=x)) == "bf16"


@pytest.mark.parametrize(
    ("shape", "axis"),
    [
        ((300, 1000), -1),
        ((300, 1000), 0),
        ((5000, 3), -1),
        ((3, 7, 40, 50), -1),
        ((30, 20, 50), 1),
        ((6, 30, 20, 50), (2, 3)),
        ((2, 200000), -1),
        ((300000,), 0),
    ],
)
def test_softmax_in_every_arrangement(rng, shape, axis):
    x = rng.normal(0, 3, shape).astype(np.float32)
    e = np.exp((x - x.max(axis, keepdims=True)).astype(np.float64))
    for layout in (x, scramble(rng, x), np.asfortranarray(x)):
        result = at_any_thread_count(lambda x=layout: evaluate(SOFTMAX.format(axis), x=x))
        assert_close(result, e / e.sum(axis, keepdims=True), "f32", ulps=6)


def test_distances_between_broadcast_rows(rng):
    for width in (3, 64, 700):
        a, b = rng.normal(size=(90, 1, width)), rng.normal(size=(110, width))
        result = at_any_thread_count(
            lambda a=a, b=b: evaluate("sum((a - b)**2, axis=-1)", a=a, b=b)
        )
        assert_close(result, ((a - b) ** 2).astype(np.longdouble).sum(-1), "f64", ulps=4)


def test_hundreds_of_inputs_and_of_values_alive_at_once(rng):
    inputs = {f"x{i}": random_array(rng, "i32", (9, 70)) for i in range(300)}
    terms = [f"({name} * {factor})" for name in inputs for factor in range(2, 12)]
    text = f"({' + '.join(terms)}) - ({' ^ '.join(reversed(terms))})"
    products = np.array([x * factor for x in inputs.values() for factor in range(2, 12)])
    expected = products.sum(0, np.int32) - np.bitwise_xor.reduce(products)
    assert_same(evaluate(text, **inputs), expected)
    assert_same(evaluate(f"max({text}, axis=0)", **inputs), expected.max(0))


def test_transposed_inputs_give_a_transposed_result(rng):
    a, b = rng.normal(size=(2, 300, 500)).astype(np.float32)
    assert evaluate("a * b + 1", a=a.T, b=b.T).is_column_major()
    mixed = np.ascontiguousarray(b.T)
    assert_same(evaluate("a * b + 1", a=wrap(a.T), b=mixed), a.T * mixed + 1)
