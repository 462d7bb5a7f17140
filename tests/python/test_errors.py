"""Each kind of bad input reaches Python as a GLib.Error that is also a built-in exception."""

import pickle

import pytest
from gi.repository import GLib, GTensor

import gtensor as gt
from support.arrays import Tensor, data_type, fails


def new(shape, strides=(), names=()):
    return Tensor.new(data_type("i8"), GLib.Bytes(b"abcdef"), shape, strides, names)


def released():
    result = new([6])
    result.release()
    return result


CASES = {
    "short buffer": ("SHAPE", "7", lambda: new([7])),
    "overflow": ("OVERFLOW", str(2**40), lambda: new([2**40, 2**40])),
    "negative dimension": ("SHAPE", "-2", lambda: new([-2])),
    "count of strides": ("SHAPE", "2", lambda: new([6], [1, 1])),
    "count of names": ("NAME", "2", lambda: new([6], [], ["a", "b"])),
    "axis": ("AXIS", "3", lambda: new([6]).sum_axes([3], False)),
    "index": ("INDEX", "9", lambda: new([6]).get_element([9])),
    "broadcast": ("SHAPE", "[4]", lambda: new([6]).add(new([4]))),
    "type name": ("TYPE", "f24", lambda: data_type("f24")),
    "immutable": ("READ_ONLY", "read-only", lambda: new([6]).assign(new([1]))),
    "released": ("RELEASED", "released", lambda: released().sum()),
    "allocation": ("NO_MEMORY", str(2**50), lambda: Tensor.zeros(data_type("i8"), [2**50])),
    "singular": ("LINEAR_ALGEBRA", "singular", lambda: gt.linalg.inv(gt.zeros((2, 2)))),
    "step": ("INVALID_ARGUMENT", "step", lambda: new([6])[::0]),
}
EXCEPTIONS = {
    "TYPE": [TypeError],
    "INDEX": [IndexError],
    "AXIS": [ValueError, IndexError, gt.AxisError],
    "OVERFLOW": [ValueError, OverflowError],
    "NO_MEMORY": [MemoryError],
    "LINEAR_ALGEBRA": [ValueError, gt.linalg.LinAlgError],
}


@pytest.mark.parametrize("case", CASES)
def test_bad_input(case):
    code, fragment, attempt = CASES[case]
    with fails(code, fragment):
        attempt()
    with pytest.raises(gt.Error) as caught:
        attempt()
    for error in (caught.value, pickle.loads(pickle.dumps(caught.value))):
        assert all(isinstance(error, cls) for cls in EXCEPTIONS.get(code, [ValueError]))
        assert error.matches(GTensor.Error.quark(), getattr(GTensor.Error, code))
        assert str(error) == caught.value.message


@pytest.mark.parametrize(
    ("error", "fragment", "attempt"),
    [
        (TypeError, "float", lambda x: gt.reshape(x, (1.5, 4))),
        (TypeError, "float", lambda x: gt.sum(x, axis=0.0)),
        (TypeError, "data type", lambda x: gt.astype(x, 3)),
        (TypeError, "NoneType", lambda x: gt.sqrt(None)),
        (TypeError, "str", lambda x: gt.asarray([1, "2"])),
        (TypeError, "not list", lambda x: gt.add_at([1], 0, 1)),
        (TypeError, "device", lambda x: gt.zeros(1, device=0)),
        (gt.Error, "abacus", lambda x: x.to_device("abacus")),
        (ValueError, "depth", lambda x: gt.sum(x, axis="depth")),
        (ValueError, "no tensors", lambda x: gt.concat([])),
        (ValueError, "no tensors", lambda x: gt.stack([])),
        (ValueError, "no operands", lambda x: gt.einsum("")),
        (ValueError, "no operands", lambda x: gt.result_type()),
        (ValueError, "needs an axis", lambda x: gt.cumulative_sum(x)),
        (ValueError, "'nuc'", lambda x: gt.linalg.matrix_norm(x, ord=3)),
        (ValueError, "copy", lambda x: gt.asarray(x, dtype=gt.int8, copy=False)),
        (ValueError, "share", lambda x: gt.asarray([1], copy=False)),
        (ValueError, "reshape", lambda x: gt.reshape(x.T, -1, copy=False)),
        (ValueError, "1999", lambda x: x.__array_namespace__(api_version="1999.12")),
        (ValueError, "quantile", lambda x: gt.quantile(x, [])),
    ],
)
def test_bad_arguments(error, fragment, attempt):
    with pytest.raises(error, match=fragment):
        attempt(gt.ones((2, 3)))


def test_a_method_that_is_called_wrongly_shows_its_parameters():
    for call in (lambda x: x.softmax(dim=0), lambda x: x.softmax(0, 1), lambda x: x.top_k()):
        with pytest.raises(TypeError, match=r"Calls gtensor_\w+ \(.*axis"):
            call(gt.ones(3))
