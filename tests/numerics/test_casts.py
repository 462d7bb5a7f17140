"""astype between all pairs of types, and the half types bit by bit."""

import numpy as np
import pytest
from gi.repository import GTensor

from support import exact
from support.arrays import (
    ALL,
    DTYPES,
    HALVES,
    INTEGERS,
    assert_same,
    at_any_thread_count,
    data_type,
    random_array,
    random_shape,
    random_values,
    tensor,
    unwrap,
    widen,
    wrap,
)

EVERY_PATTERN = np.arange(65536, dtype=np.uint16)
SINGLE_VALUES = {"f16": "float16", "bf16": "bfloat16"}


@pytest.mark.parametrize("source", ALL)
def test_every_pair_of_types(rng, source):
    for target in ALL:
        for shape in [(1500,), random_shape(rng), random_shape(rng)]:
            array = random_array(rng, source, shape)
            assert_same(wrap(array).astype(data_type(target)), exact.cast(array, target), True)


@pytest.mark.parametrize("source", ["f32", "f64"])
@pytest.mark.parametrize("target", INTEGERS)
def test_floats_saturate_at_the_very_ends(source, target):
    info = np.iinfo(DTYPES[target])
    ends = np.array([info.min, info.max, info.min - 1, info.max + 1, -1, 2.0**31], DTYPES[source])
    array = np.tile([np.nextafter(ends, -np.inf), ends, np.nextafter(ends, np.inf)], 11)
    assert_same(wrap(array).astype(data_type(target)), exact.cast(array, target))


@pytest.mark.parametrize("name", HALVES)
def test_every_half_widens_and_comes_back(name):
    halves = EVERY_PATTERN.view(DTYPES[name])
    is_nan = np.isnan(widen(halves))
    for wide in ("f32", "f64"):
        widened = wrap(halves).astype(data_type(wide))
        assert_same(widened, halves.astype(DTYPES[wide]), signed_zeros=True)
        back = unwrap(widened.astype(data_type(name))).view(np.uint16)
        np.testing.assert_array_equal(back[~is_nan], EVERY_PATTERN[~is_nan])
        quiet = 0x7E00 if name == "f16" else 0x7FC0
        assert (back[is_nan] & quiet == quiet).all()

    for suffix in ("float", "double"):
        to_wide = getattr(GTensor, f"{SINGLE_VALUES[name]}_to_{suffix}")
        np.testing.assert_array_equal([to_wide(bits) for bits in range(65536)], widen(halves))


@pytest.mark.parametrize("name", HALVES)
@pytest.mark.parametrize(("source", "suffix"), [("f32", "float"), ("f64", "double")])
def test_every_rounding_boundary(name, source, suffix):
    below = EVERY_PATTERN[: 0x7C00 if name == "f16" else 0x7F80]
    values = below.view(DTYPES[name]).astype(np.longdouble if name == "f16" else np.float64)
    ties = (values + exact.spacing(values, name) / 2).astype(DTYPES[source])
    inputs = np.concatenate([np.nextafter(ties, 0), ties, np.nextafter(ties, np.inf)])
    expected = np.concatenate([below, below + below % 2, below + 1])
    inputs, expected = (
        np.concatenate([inputs, -inputs]),
        np.concatenate([expected, expected | 0x8000]),
    )

    np.testing.assert_array_equal(
        unwrap(wrap(inputs).astype(data_type(name))).view(np.uint16), expected
    )
    narrow = getattr(GTensor, f"{SINGLE_VALUES[name]}_from_{suffix}")
    np.testing.assert_array_equal([narrow(value) for value in inputs.tolist()], expected)


@pytest.mark.parametrize("source", ["i32", "ui32", "i64", "ui64"])
def test_integers_next_to_a_bf16_tie_round_once(source):
    top = np.iinfo(DTYPES[source]).max.bit_length()
    values = [
        (odd << shift) + off
        for shift in range(1, top - 8)
        for odd in (257, 259)
        for off in (-1, 0, 1)
    ]
    values += [-value for value in values if source.startswith("i")]
    array = np.array(values, DTYPES[source])
    assert_same(wrap(array).astype(data_type("bf16")), exact.cast(array, "bf16"))


@pytest.mark.parametrize("source", ["i64", "ui64"])
@pytest.mark.parametrize("target", ["f32", "f64"])
def test_wide_integers_of_every_size(source, target):
    """Runs of small ones take another way than those with a large one among them."""
    for bits in range(25, 63):
        tie = (1 << bits) + (1 << (bits - 24))
        values = [0, 1, (1 << bits) - 1, tie - 1, tie, tie + 1]
        values += [-value for value in values if source == "i64"]
        array = np.array(values * 50, DTYPES[source])
        assert_same(wrap(array).astype(data_type(target)), exact.cast(array, target), True)


@pytest.mark.parametrize("name", HALVES)
@pytest.mark.parametrize("bits", [0x7F800001, 0x7FFFFFFF, 0xFFFFFFFF])
def test_a_lone_nan_stays_one_in_any_lane(name, bits):
    values = np.where(np.eye(64, dtype=bool), np.uint32(bits), np.uint32(0)).view(np.float32)
    halves = unwrap(wrap(values).astype(data_type(name)))
    np.testing.assert_array_equal(widen(halves), np.where(np.eye(64), np.nan, 0))


def test_reported_cases():
    assert unwrap(tensor(1 + 2**-8 + 2**-40).astype(data_type("bf16"))) == 1.0078125
    assert unwrap(tensor([-2, 300, np.nan], "f32").astype(data_type("ui8"))).tolist() == [0, 255, 0]


def test_any_nonzero_byte_is_true():
    flags = tensor([0, 1, 2, 255] * 20, "ui8").bitcast(data_type("bool"))
    assert unwrap(flags.astype(data_type("f32"))).tolist() == [0, 1, 1, 1] * 20
    assert unwrap(flags.sum()) == 60
    assert unwrap(flags.argmax()) == 1
    assert flags.equal(tensor([False, True, True, True] * 20, "bool"))


@pytest.mark.parametrize("name", ["ui8", "bf16", "f32", "i64", "c128"])
@pytest.mark.parametrize(
    "shape", [(517, 1031), (3, 40000), (40000, 3), (37, 41, 130), (300, 2, 2, 64)]
)
def test_large_transposed_copies(rng, name, shape):
    array = random_values(rng, name, shape).T
    assert_same(at_any_thread_count(lambda: wrap(array).copy(GTensor.Order.ROW_MAJOR)), array)
