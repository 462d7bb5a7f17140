"""Each kind of bad input reaches Python as a GLib.Error."""

import pytest
from gi.repository import GLib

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
}


@pytest.mark.parametrize("case", CASES)
def test_bad_input(case):
    code, fragment, attempt = CASES[case]
    with fails(code, fragment):
        attempt()
