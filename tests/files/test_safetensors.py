"""safetensors, against its own library."""

import json
import struct

import ml_dtypes
import numpy as np
import pytest
import safetensors
import safetensors.numpy
from gi.repository import GLib

import gtensor as gt
from support.arrays import ALL, fails, random_array, random_shape, wrap
from support.files import assert_identical, load, safetensors_file, saved

METADATA = {"format": "pt", 'a "key"\\\n\x01': "größe 😀", "": ""}


@pytest.fixture
def arrays(rng):
    result = {name: random_array(rng, name, random_shape(rng)) for name in ALL if name != "c128"}
    return result | {'"\\\t😀': np.arange(6.0).reshape(2, 3).T, "0-d": np.array(1.5)}


def info(dtype="U8", shape=(1,), offsets=(0, 1)):
    return {"dtype": dtype, "shape": shape, "data_offsets": offsets}


def test_reads_theirs(arrays):
    packed = {name: array.copy() for name, array in arrays.items()}
    file = gt.open_file(GLib.Bytes(safetensors.numpy.save(packed, METADATA)))
    assert (file.format, file.metadata, set(file)) == ("safetensors", METADATA, set(arrays))
    for name, array in arrays.items():
        assert file.shape(name) == array.shape
        assert_identical(file[name], array)
        assert_identical(file.map(name), array)


def test_they_read_ours(arrays, tmp_path):
    path = tmp_path / "a.safetensors"
    gt.save(path, {name: wrap(array) for name, array in arrays.items()}, metadata=METADATA)
    with safetensors.safe_open(path, "numpy") as file:
        assert file.metadata() == METADATA
        assert_identical({name: file.get_tensor(name) for name in arrays}, arrays)
    assert_identical(gt.load(path), arrays)

    data = path.read_bytes()
    (size,) = struct.unpack_from("<Q", data)
    header = json.loads(data[8 : 8 + size])
    for name, array in arrays.items():
        assert (8 + size + header[name]["data_offsets"][0]) % array.itemsize == 0


def test_the_stored_form_of_dimension_names():
    """Users' files have this form, so the expected bytes must never change."""
    header = (
        rb'{"__metadata__":{"gtensor.dimension_names.x":"[\"row\",\"\"]"},'
        rb'"x":{"dtype":"U8","shape":[1,2],"data_offsets":[0,2]}}   '
    )
    data = safetensors_file(header, b"\1\2")
    tensor = gt.asarray([[1, 2]], dtype=gt.uint8, names=("row", ""))
    assert saved({"x": tensor}, format="safetensors") == data
    file = gt.open_file(GLib.Bytes(data))
    assert file.dimension_names("x") == ("row", "")
    assert file["x"].get_dimension_names() == file.map("x").get_dimension_names() == ["row", ""]
    assert file.metadata == {}


@pytest.mark.parametrize("names", ['["a"]', '["a","a"]', '["a",1]', "a,b", '["a","b"]x'])
def test_names_that_no_longer_fit(names):
    metadata = {"gtensor.dimension_names.x": names, "gtensor.dimension_names.gone": '["a"]'}
    data = safetensors.numpy.save({"x": np.eye(2)}, metadata)
    assert load(data)["x"].get_dimension_names() == ["", ""]


def test_unaligned(tmp_path):
    values = np.arange(1000, dtype="<f4")
    header = json.dumps({"a": info(), "x": info("F32", [1000], [1, 4001])}).encode().ljust(256)
    (tmp_path / "a").write_bytes(safetensors_file(header, b"\0" + values.tobytes()))
    with gt.open_file(tmp_path / "a") as file:
        tensors = [file["x"], file.map("x")]
    assert tensors[1].get_address() % 2 == 1
    assert [float(gt.sum(each * 2)) for each in tensors] == [2 * values.sum()] * 2


@pytest.mark.parametrize(
    ("code", "dtype"),
    [
        ("F8_E4M3", ml_dtypes.float8_e4m3fn),
        ("F8_E5M2", ml_dtypes.float8_e5m2),
        ("F8_E4M3FNUZ", ml_dtypes.float8_e4m3fnuz),
        ("F8_E5M2FNUZ", ml_dtypes.float8_e5m2fnuz),
        ("F8_E8M0", ml_dtypes.float8_e8m0fnu),
    ],
)
@pytest.mark.parametrize("n_rows", [0, 1, 5000])
def test_8_bit_floats_are_widened_exactly(code, dtype, n_rows):
    codes = (np.arange(n_rows)[:, None] + np.arange(256)).astype("u1")
    header = {"a": info(), "b": info(code, codes.shape, [1, 1 + codes.size])}
    file = gt.open_file(GLib.Bytes(safetensors_file(header, b"x" + codes.tobytes())))
    assert (file.dtype("b"), file["b"].dtype) == (gt.bfloat16, gt.bfloat16)
    result, expected = np.asarray(gt.astype(file["b"], gt.float64)), codes.view(dtype).astype("f8")
    np.testing.assert_array_equal(result, expected, strict=True)
    assert (np.signbit(result) == np.signbit(expected))[expected == 0].all()
    with fails("NOT_SUPPORTED", "mapped"):
        file.map("b")
    with fails("FORMAT", "wrong size"):
        load(safetensors_file({"a": info(code, [1], [0, 2])}, b"ab"))


def test_a_type_that_we_lack_fails_alone():
    header = {
        "a": info("F4", [4], [0, 2]),
        "b": info("F4", [2], [2, 3]),
        "c": info(offsets=[3, 4]),
    }
    data = safetensors_file(header, b"abc\7")
    file = gt.open_file(GLib.Bytes(data))
    assert (list(file), file.shape("a"), file["c"].to_int64s()) == (["a", "b", "c"], (4,), [7])
    for attempt in [file.__getitem__, file.map, file.dtype, lambda _: load(data)]:
        with fails("TYPE", "'a'", "F4"):
            attempt("a")


ONE = json.dumps(info()).encode()
# The third item tells whether the reference library refuses it too.
BAD = {
    "gap": ({"a": info(shape=[0], offsets=[1, 1])}, "gap", True),
    "overlap": ({"a": info(), "b": info()}, "overlaps", True),
    "left over": ({}, "goes on past", True),
    "beyond": ({"a": info(shape=[2], offsets=[0, 2])}, "truncated", True),
    "backwards": ({"a": info(offsets=[1, 0])}, "wrong size", True),
    "size": ({"a": info("F32")}, "wrong size", True),
    "size of a small float": ({"a": info("F4", [3])}, "wrong size", True),
    "negative": ({"a": info(shape=[-1])}, "negative", True),
    "fraction": ({"a": info(shape=[1.0])}, "damaged", True),
    "three offsets": ({"a": info(offsets=[0, 1, 1])}, "damaged", True),
    "no shape": ({"a": {"dtype": "U8", "data_offsets": [0, 1]}}, "'shape'", True),
    "numeric metadata": ({"__metadata__": {"k": 1}, "a": info()}, "metadata", True),
    "repeated field": (b'{"a":{"dtype":"U8",%s}' % ONE[1:], "twice", True),
    "repeated name": (b'{"a":%s,"\\u0061":%s}' % (ONE, ONE), "twice", False),
    "repeated item": (b'{"__metadata__":{"k":"","k":""},"a":%s}' % ONE, "twice", False),
    "trailing comma": (b'{"a":%s,}' % ONE, "damaged", True),
    "after the object": (b'{"a":%s}x' % ONE, "its end", True),
    "not UTF-8": (b'{"\xff":%s}' % ONE, "UTF-8", True),
    "lone surrogate": (b'{"\\ud800":%s}' % ONE, "escape", True),
    "NUL after a number": (b'{"a":%s}' % ONE.replace(b"1]", b"1\0]", 1), "UTF-8", True),
    "repeated metadata": (b'{"__metadata__":{},"__metadata__":{},"a":%s}' % ONE, "twice", True),
    "NUL": (b'{"a\\u0000":%s}' % ONE, "NUL", False),
}


@pytest.mark.parametrize("case", BAD)
def test_validity(case):
    header, cause, is_refused_by_peer = BAD[case]
    data = safetensors_file(header, b"x")
    with fails("FORMAT", cause):
        load(data)
    if is_refused_by_peer:
        with pytest.raises(safetensors.SafetensorError):
            safetensors.deserialize(data)


def test_what_is_allowed():
    extra = info() | {"more": [{"a": -1.5e-3}, None, True, "\n"]}
    header = {"z": info(shape=[0], offsets=[1, 1]), "😀": extra, "__metadata__": None}
    data = safetensors_file(json.dumps(header, indent=1).encode() + b" \n", b"\5")
    assert_identical(load(data), {name: safetensors.numpy.load(data)[name] for name in "z😀"})
    assert load(safetensors_file({})) == {}


UNKNOWN_FIELDS = {
    "repeated": b'"more":1,"more":{"k":1,"k":2}',
    "large numbers": b'"more":[%d,-1e999]' % 2**64,
    "long": b'"more":[%s0]' % (b"0, " * 2**21),
}


@pytest.mark.parametrize("case", UNKNOWN_FIELDS)
def test_an_unknown_field_may_hold_any_json(case):
    header = b'{"a":{%s,%s}' % (UNKNOWN_FIELDS[case], ONE[1:])
    assert json.loads(header)["a"]["dtype"] == "U8"
    assert load(safetensors_file(header, b"\5"))["a"].to_int64s() == [5]


@pytest.mark.parametrize("value", [b"01", b"1.", b"-", b"1e", b"+1", b'"\\x"', b'"\n"', b"[1,]"])
def test_an_unknown_field_must_be_json(value):
    header = b'{"a":{"more":%s,%s}' % (value, ONE[1:])
    with pytest.raises(json.JSONDecodeError):
        json.loads(header)
    with fails("FORMAT", "damaged"):
        load(safetensors_file(header, b"x"))


@pytest.mark.parametrize("signature", [b"\x1f\x8b\x08\0", b"\0\0\x08\0"])
def test_a_header_size_that_looks_like_another_format(signature):
    header = (b'{"a":%s}' % ONE).ljust(int.from_bytes(signature, "little"))
    assert load(safetensors_file(header, b"\5"))["a"].to_int64s() == [5]


def test_limits():
    with fails("LIMIT", "100000000"):
        load(struct.pack("<Q", 2**63) + b'{"a":1}')
    with fails("LIMIT", "32"):
        load(safetensors_file(b'{"a":{"more":' + b"[" * 100_000))
    with fails("LIMIT", "64"):
        load(safetensors_file({"a": info(shape=[1] * 65)}, b"x"))


def test_nesting_is_counted_exactly():
    def nested(depth):
        lists = b"[" * (depth - 2) + b"]" * (depth - 2)
        return safetensors_file(b'{"a":{"more":%s,%s}' % (lists, ONE[1:]), b"x")

    assert list(load(nested(32))) == ["a"]
    with fails("LIMIT", "32"):
        load(nested(33))


def test_lengths_have_63_bits():
    data = safetensors_file({"a": info(shape=[0, 2**63 - 1], offsets=[0, 0])})
    assert load(saved(load(data), format="safetensors"))["a"].shape == (0, 2**63 - 1)
    with fails("OVERFLOW", "'a'", "64 bits"):
        load(safetensors_file({"a": info(shape=[0, 2**63], offsets=[0, 0])}))


def test_long_strings_have_no_limit_of_their_own():
    text = 'é"' * 2**21
    tensor = gt.asarray([1], names=(text,))
    file = gt.open_file(
        GLib.Bytes(saved({text: tensor}, format="safetensors", metadata={"k": text}))
    )
    assert (file.metadata, file.dimension_names(text)) == ({"k": text}, (text,))


def test_what_cant_be_saved():
    with fails("TYPE", "'z'", "c128", ".npz"):
        saved({"z": [1j]}, format="safetensors")
    with fails("NAME", "__metadata__"):
        saved({"__metadata__": [1]}, format="safetensors")
    with fails("INVALID_ARGUMENT", "reserved"):
        saved([1], format="safetensors", metadata={"gtensor.dimension_names.x": "[]"})
