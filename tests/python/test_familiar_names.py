"""Methods and attributes that users know from NumPy and PyTorch mean the same here, or raise."""

import array

import ml_dtypes
import numpy as np
import pyarrow as pa
import pytest
from gi.repository import GTensor

import gtensor as gt
import gtensor.dask

A = np.random.default_rng(0).normal(size=(3, 4, 5))
NAMES = "bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 float16 float32 float64 complex64"


@pytest.mark.parametrize("name", ["std", "var"])
@pytest.mark.parametrize("axis", [0, 1, -1, (0, 2), None, np.int64(1)])
@pytest.mark.parametrize("options", [{}, {"ddof": 1}, {"correction": 1, "keepdims": True}])
def test_std_and_var_go_along_an_axis(name, axis, options):
    def call(x):
        return getattr(x, name)(axis, **options)

    expected = getattr(np, name)(A, axis, **options)
    for result in call(gt.asarray(A)), gt.fuse(call)(gt.asarray(A)):
        np.testing.assert_allclose(np.asarray(result), expected, rtol=1e-13, strict=True)


def test_std_takes_a_name_or_nothing():
    x = gt.asarray(A, names=("a", "b", "c"))
    np.testing.assert_allclose(x.std("b"), A.std(1))
    assert float(x.var()) == pytest.approx(A.var())


@pytest.mark.parametrize(
    "call",
    [
        lambda x: x.std(1.0),
        lambda x: x.var(False),
        lambda x: x.std(0, 1),
        lambda x: x.std(ddof=1, correction=1),
        lambda x: gt.fuse(lambda v: v.var(True))(x),
        lambda x: x.diff(1, 0),
        lambda x: x.diff(2, 1),
        lambda x: x.where(x > 0, -x),
        lambda x: x.trace(0),
        lambda x: x.roll(1.5),
        lambda x: x[:, :3, :3].matrix_power(0.5),
        lambda x: x.flatten(1),
    ],
)
def test_a_call_that_would_mean_something_else_is_refused(call):
    with pytest.raises(TypeError):
        call(gt.asarray(A))


def test_calls_that_can_mean_one_thing_keep_their_c_arguments():
    x = gt.asarray(A)
    np.testing.assert_array_equal(x.diff(0, 1), np.diff(A, 1, 0))
    np.testing.assert_array_equal(x.diff(axis=2, order=1), np.diff(A, 1, 2))
    assert float(x[0].trace(1)) == pytest.approx(A[0].trace(1))
    np.testing.assert_array_equal(x.roll(2.0), np.roll(A, 2))
    np.testing.assert_array_equal(x.sort(0, True), np.sort(A, 0)[::-1])
    np.testing.assert_array_equal((x > 0).where(x, -x), abs(A))


@pytest.mark.parametrize("name", ["complex64", "complex128", "float32", "int8", "bool"])
@pytest.mark.parametrize("key", [..., (slice(None, None, -1), 1), (0, 0, 0, ...), slice(0)])
def test_real_and_imag_are_the_values(name, key):
    a = (A + 1j * A[::-1] if "complex" in name else A).astype(name).T[key]
    x = gt.asarray(a)
    for part in np.real, np.imag:
        np.testing.assert_array_equal(np.asarray(part(x)), part(a), strict=True)


def test_real_and_imag_are_views_with_names():
    z = gt.asarray([1 + 2j, 3 + 4j], names=["t"])
    z.real[0], z.imag[1] = 7, 8
    assert (z.tolist(), z.imag.names) == ([7 + 2j, 3 + 8j], ("t",))
    assert gt.fuse(lambda v: v.real * v.imag)(z).tolist() == [14, 24]
    assert float(gt.grad(lambda t: t.real * 3)(2.0)) == 3


@pytest.mark.parametrize("name", NAMES.split())
def test_a_type_equals_what_stands_for_it(name):
    dtype = getattr(gt, name)
    for other in NAMES.split():
        numpy_dtype = np.dtype(other)
        for each in other, getattr(gt, other).get_name(), numpy_dtype, numpy_dtype.type:
            assert (dtype == each, each == dtype) == (name == other,) * 2
            assert (dtype != each, each != dtype) == (name != other,) * 2
    assert dtype in {name} and name in {dtype} and dtype in [None, np.dtype(name)]


def test_other_spellings_of_types():
    assert [gt.float64, gt.int64, gt.bool, gt.complex128] == [float, int, bool, complex]
    assert [gt.float64, gt.float32, gt.bfloat16] == ["double", "f4", ml_dtypes.bfloat16]
    for stranger in None, "nonsense", "", "a\0", ",", np.dtype("f8").newbyteorder(), 3, str:
        assert gt.float64 != stranger


def test_a_device_equals_its_name():
    device = gt.ones(1).device
    assert device == "cpu" and device in {"cpu"} and ["cpu"] == [device]
    assert device != "cuda" and (device != "cpu") is False


def test_equality_with_any_array_compares_elements():
    x = gt.asarray([1, 2])
    for other in array.array("q", [1, 3]), pa.array([1, 3]):
        assert ((x == other).tolist(), (x != other).tolist()) == ([True, False], [False, True])
    for stranger in None, "12", b"\1\2", int:
        assert (x == stranger, x != stranger) == (False, True)


def test_an_assignment_takes_effect_or_raises():
    p = gt.ones(2)
    p.requires_grad = True
    optimizer = gt.optim.SGD([p], lr=1)
    objects = [
        *(p, optimizer, gt.optim.Adam([p]), gt.random.Generator(1), gt.float32, p.device),
        *(gt.no_grad(), gt.Expression.parse("x"), gtensor.dask.Chunk(gt.ones(1))),
        *(GTensor.FileOptions(), GTensor.Generator.new(1), GTensor.Bundle.new()),
        *(GTensor.Optimizer.sgd([p], 1, 0, 0, False), GTensor.Scalar.from_double(1)),
    ]
    for each in objects:
        for name in "data learning_rate require_grad shape names seed real sum sync".split():
            with pytest.raises(AttributeError):
                setattr(each, name, 1)
    with pytest.raises(AttributeError, match="only lr can be set"):
        optimizer.learning_rate = 0.1
    with pytest.raises(AttributeError, match=r"x\[\.\.\.\] = y"):
        p.data = gt.zeros(2)

    optimizer.lr, p.grad = 0.25, gt.ones(2)
    optimizer.step()
    assert p.tolist() == [0.75, 0.75]


def test_a_subclass_has_attributes_of_its_own():
    class Counting(gt.optim.SGD):
        def step(self):
            self.n_steps = 1

    p = gt.ones(2)
    p.requires_grad = True
    optimizer = Counting([p])
    optimizer.step()
    assert optimizer.n_steps == 1
