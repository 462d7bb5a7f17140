"""Pickles that users have stored keep loading. These are protocol 0, and must never be edited."""

import pickle

import pytest

import gtensor as gt

TENSOR = (
    b"c_gtensor.pickling\nrestore_tensor\n(Vi16\n(I2\nI1\nt(Vrow\nV\nt"
    b"c_codecs\nencode\n(V\x01\\u0000\xfe\xff\nVlatin1\ntRtR."
)
DATA_TYPE = b"c_gtensor.pickling\nrestore_data_type\n(Vbf16\ntR."
DEVICE = b"c_gtensor.pickling\nrestore_device\n(Vcpu\ntR."
GENERATOR = b"cgtensor.random\nGenerator\n(I7\ntR(dVcounter\nI1\nsb."


def test_a_tensor():
    x = pickle.loads(TENSOR)
    assert (x.tolist(), x.dtype, x.names) == ([[1], [-2]], gt.int16, ("row", ""))
    assert x.is_mutable()


def test_a_data_type_and_a_device():
    assert pickle.loads(DATA_TYPE) == gt.bfloat16
    assert str(pickle.loads(DEVICE)) == "cpu"


@pytest.mark.parametrize(
    ("module", "name", "today"),
    [
        ("gtensor._creation", "tril", gt),
        ("gtensor._elementwise", "exp", gt),
        ("gtensor._indexing", "scatter", gt),
        ("gtensor._indexing", "take", gt),
        ("gtensor._reductions", "mean", gt),
        ("gtensor.linalg", "inv", gt.linalg),
        ("gtensor.linalg", "SVDResult", gt.linalg),
        ("gtensor.nn._activations", "relu", gt.nn),
        ("gtensor.nn._losses", "cross_entropy", gt.nn),
    ],
)
def test_a_function_or_class_that_has_moved(module, name, today):
    found = pickle.loads(f"c{module}\n{name}\n.".encode())
    assert found is getattr(today, name) is pickle.loads(pickle.dumps(found))


def test_a_named_tuple():
    found = pickle.loads(b"cgtensor._sorting\nTopKResult\n(I1\nI2\ntR.")
    assert type(found) is type(gt.top_k([1], 1))
    assert pickle.loads(pickle.dumps(found)).indices == 2


def test_a_generator():
    fresh = gt.random.Generator(7)
    fresh.permutation(9)
    assert pickle.loads(GENERATOR).permutation(9).equal(fresh.permutation(9))
