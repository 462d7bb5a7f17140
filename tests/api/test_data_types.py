"""Element types, scalars and literals."""

import ml_dtypes
import numpy as np
import pytest
from gi.repository import GTensor

from support.arrays import (
    ALL,
    DTYPES,
    INEXACT,
    INTEGERS,
    Tensor,
    assert_same,
    data_type,
    fails,
    random_values,
    tensor,
    type_name,
    unwrap,
    wrap,
)

Scalar = GTensor.Scalar
CLASSES = """Boolean Int8 Int16 Int32 Int64 UInt8 UInt16 UInt32 UInt64 Float16 BFloat16 Float32
Float64 Complex64 Complex128""".split()


@pytest.mark.parametrize(("name", "prefix"), list(zip(ALL, CLASSES, strict=True)))
def test_each_type(name, prefix):
    shared, dtype = data_type(name), DTYPES[name]
    own = getattr(GTensor, prefix + "DataType").new()
    assert type(shared) is type(own)
    assert shared is data_type(dtype.name) is GTensor.DataType.from_value_type(own.get_value_type())
    assert [other for other in ALL if own.equal(data_type(other))] == [name]
    assert not own.equal(None)
    assert own.get_name() == own.props.name == name
    assert own.get_item_size() == own.props.item_size == dtype.itemsize
    assert (
        own.get_bit_width() == own.props.bit_width == (1 if name == "bool" else 8 * dtype.itemsize)
    )

    kind = "f" if name == "bf16" else dtype.kind
    assert [own.is_bool(), own.is_int(), own.is_uint(), own.is_float(), own.is_complex()] == [
        kind == k for k in "biufc"
    ]
    assert own.get_category() == "biufc".index(kind)
    for family, kinds in {
        "Numeric": "iufc",
        "Integer": "iu",
        "FloatingPoint": "f",
        "Complex": "c",
    }.items():
        assert isinstance(own, getattr(GTensor, family + "DataType")) == (kind in kinds)

    ends = own.get_min(), own.get_max()
    if name in INEXACT:
        info = ml_dtypes.finfo(dtype)
        assert [end.get_double() for end in ends] == [float(info.min), float(info.max)]
        assert (own.get_epsilon(), own.get_smallest_normal()) == (float(info.eps), float(info.tiny))
    elif name in INTEGERS:
        assert [int(end.to_string()) for end in ends] == [np.iinfo(dtype).min, np.iinfo(dtype).max]
    else:
        assert [end.get_boolean() for end in ends] == [False, True]


def test_aliases_and_unknown_names():
    for alias, name in {"i1": "bool", "pred": "bool", "u8": "ui8", "u64": "ui64"}.items():
        assert data_type(alias) is data_type(name)
    with fails("TYPE", "'float128'", "bf16"):
        data_type("float128")


@pytest.mark.parametrize("name", ALL)
def test_scalars_read_back_exactly(rng, name):
    values = wrap(random_values(rng, name, (200,)))
    back = values.empty_like(None)
    for i in range(200):
        element = values.get_element([i])
        parsed = Scalar.from_string(data_type(name), element.to_string())
        assert parsed.equal(element) == ("nan" not in element.to_string())
        back.set_element([i], parsed)
    assert_same(back, unwrap(values), signed_zeros=True)


def test_doubles_are_written_as_python_does(rng):
    for value in [
        *(rng.normal(size=300) * 10.0 ** rng.integers(-30, 30, 300)).tolist(),
        0.1,
        100.0,
        1e16,
        -0.0,
        5e-324,
    ]:
        assert Scalar.from_double(value).to_string() == repr(value)
    assert tensor(0.1, "f32").to_scalar().to_string() == "0.1"
    assert Scalar.from_complex(1, -2.5).to_string() == "1.0-2.5j"


def test_scalar_accessors():
    value = Scalar.from_complex(-2.7, 3)
    assert (value.get_double(), value.get_imag(), value.get_int64(), value.get_uint64()) == (
        -2.7,
        3,
        -2,
        0,
    )
    assert Scalar.from_boolean(True).get_data_type() is data_type("bool")
    assert not Scalar.from_int64(1).equal(Scalar.from_uint64(1))
    assert Scalar.from_string(data_type("c64"), " 2j ").get_imag() == 2


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("i8", "1.5"),
        ("i8", ""),
        ("f32", "1,5"),
        ("f32", "2j"),
        ("c64", "1+j"),
        ("bool", "yes"),
        ("ui64", str(2**64)),
    ],
)
def test_bad_scalar_text(name, text):
    with fails("INVALID_ARGUMENT", f"'{text}'", name):
        Scalar.from_string(data_type(name), text)


@pytest.mark.parametrize("name", ALL)
def test_a_literal_takes_the_type_beside_it(name):
    values = Tensor.ones(data_type(name), [2])
    is_single = name in ("f32", "c64") or DTYPES[name].itemsize <= 2
    expected = [
        (Tensor.literal_boolean(True), name),
        (Tensor.literal_int64(3), "i64" if name == "bool" else name),
        (Tensor.literal_uint64(3), "i64" if name == "bool" else name),
        (Tensor.literal_double(3), name if name in INEXACT else "f32" if is_single else "f64"),
        (Tensor.literal_complex(3, 0), "c64" if is_single else "c128"),
    ]
    for literal, result in expected:
        assert_same(literal.multiply(values), np.full(2, unwrap(literal), DTYPES[result]))
        assert Tensor.result_type([values, literal]) is data_type(result)


def test_integer_literals_out_of_range():
    pixels = tensor([0, 128, 255], "ui8")
    for value in (256, -1):
        with fails("OVERFLOW", "add", str(value), "ui8"):
            pixels.add(Tensor.literal_int64(value))
    with fails("OVERFLOW", "100000", "f16"):
        tensor(1, "f16").maximum(Tensor.literal_int64(100000))
    assert_same(pixels.divide(Tensor.literal_int64(256)), np.float32([0, 0.5, 255 / 256]))
    assert unwrap(pixels.lt(Tensor.literal_int64(256))).all()
    assert unwrap(Tensor.literal_int64(-1).lt(tensor([0, 2**64 - 1], "ui64"))).all()
    assert not unwrap(tensor(-1, "i64").eq(Tensor.literal_uint64(2**64 - 1)))
    assert unwrap(tensor(np.inf, "f16").gt(Tensor.literal_int64(100000)))
    assert unwrap(tensor(0.1, "f16").eq(Tensor.literal_double(0.1)))


def test_only_literals_give_a_literal():
    half = Tensor.literal_int64(1).divide(Tensor.literal_int64(2))
    assert half.is_literal()
    assert not half.is_mutable()
    assert type_name(tensor([1], "f32").add(half)) == "f32"
    assert type_name(tensor([1], "f32").add(tensor(0.5))) == "f64"
    assert not tensor(1).add(half).is_literal()


def test_the_order_of_operands_does_not_change_their_type():
    operands = [tensor(1, name) for name in ("ui64", "i8", "f32")]
    assert Tensor.result_type(operands) is Tensor.result_type(operands[::-1]) is data_type("f32")


def test_bad_operands():
    a = Tensor.ones(data_type("f32"), [3, 4])
    whole = Tensor.ones(data_type("i32"), [3, 4])
    with fails("SHAPE", "add: shapes [3, 4] and [5] don't broadcast (axis 1: 4 and 5)"):
        a.add(Tensor.ones(data_type("f32"), [5]))
    with fails("TYPE", "bitwise_and", "f32"):
        a.bitwise_and(whole)
    with fails("TYPE", "lt", "c64"):
        a.lt(tensor(1, "c64"))
    with fails("INVALID_ARGUMENT", "'plus'"):
        Tensor.call("plus", [a, a], None)
    with fails("INVALID_ARGUMENT", "add", "2 operands, not 1"):
        Tensor.call("add", [a], None)
    with fails("TYPE", "f64", "i32"):
        Tensor.call("divide", [whole, whole], whole)
    with fails("SHAPE", "[3, 4]", "[1, 4]"):
        Tensor.call("add", [a, a], a.slice(0, 1))
    assert_same(a, np.ones((3, 4), np.float32))
    assert_same(whole, np.ones((3, 4), np.int32))


def test_clip_takes_either_bound_alone():
    values, two = tensor([1, 2, 3]), Tensor.literal_int64(2)
    assert [
        unwrap(values.clip(*bounds)).tolist() for bounds in [(two, None), (None, two), (None, None)]
    ] == [[2, 2, 3], [1, 2, 2], [1, 2, 3]]
