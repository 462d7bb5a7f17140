"""What a launch takes, and what it refuses."""

import threading

import numpy as np
import pytest
from gi.repository import Gio, GLib

import gtensor
from support.arrays import Tensor, fails, random_array, random_shape, tensor, wrap
from support.programs import launch, parse

AXPY = parse("""
    workgroup_size 8
    read x: i32[]
    read_write y: i32[]
    uniform a: i32
    workgroup unused: i32[1]
    let i = global_id(0)
    y[i] += a * x[len(x) - 1 - i]
""")
ENDLESS = parse("""
    workgroup_size 1
    read_write y: i32[]
    for i in range(1 << 62): y[0] += 1
""")


def ints(*values):
    return tensor(values, "i32")


def test_any_layout_counts_in_row_major_order(rng):
    for _ in range(60):
        shape = random_shape(rng)
        x, y = random_array(rng, "i32", shape), random_array(rng, "i32", shape)
        expected = y + np.int32(3) * np.flip(x)
        AXPY.run(x.size // 8 + 1, y=wrap(y), a=3, x=wrap(x))
        np.testing.assert_array_equal(y, expected)


def test_a_read_buffer_keeps_its_values_from_the_start():
    y = np.arange(5000, dtype=np.int32)
    AXPY.run(625, x=wrap(y), y=wrap(y), a=1)
    assert set(y) == {4999}


def test_arrays_numbers_and_empty_grids():
    y = ints(1, 2)
    AXPY.run(np.int8(1), x=np.broadcast_to(np.int32(5), 2), y=y, a=np.int64(2))
    AXPY.run([1, 1, 1], x=ints(1, 0), y=y, a=True)
    AXPY.run((4, 0), x=y, y=y, a=ints(9))
    assert y.tolist() == [11, 13]


def test_a_uniform_is_rounded_once():
    program = parse("uniform a: bf16\nread_write out: f64[]\nout[0] = a")
    assert launch(program, 1, {"a": 1 + 2**-8 + 2**-40, "out": np.zeros(1)})["out"] == 1.0078125


@pytest.mark.parametrize(
    ("n_groups", "changes", "code", "part"),
    [
        ([], {}, "SHAPE", "one to three counts"),
        ([1, 1, 1, 1], {}, "SHAPE", "one to three counts"),
        ([2, -1], {}, "SHAPE", "[2, -1]"),
        (2**31, {}, "LIMIT", "[2147483647, 65535, 65535]"),
        ([1, 65536], {}, "LIMIT", "[1, 65536]"),
        (1, {"x": None}, "INVALID_ARGUMENT", "nothing is given for the buffer 'x'"),
        (1, {"unused": 1}, "INVALID_ARGUMENT", "takes no tensor"),
        (1, {"xx": 1}, "INVALID_ARGUMENT", "no buffer 'xx'"),
        (1, {"x": np.zeros(2)}, "TYPE", "'x' holds i32, not f64"),
        (1, {"a": 0.5}, "TYPE", "'a' holds i32, not f64"),
        (1, {"a": 2**31}, "OVERFLOW", "out of range for i32"),
        (1, {"a": [1, 2]}, "SHAPE", "one number"),
        (1, {"y": ints(1).broadcast_to([2])}, "READ_ONLY", "'y' is read_write"),
    ],
)
def test_refusals(n_groups, changes, code, part):
    y = ints(1, 2)
    buffers = {"x": ints(3, 4), "y": y, "a": 1} | changes
    with fails(code, part):
        AXPY.run(n_groups, **{name: value for name, value in buffers.items() if value is not None})
    assert y.tolist() == [1, 2]


def test_other_refusals():
    y = ints(1, 2, 3)
    with fails("INVALID_ARGUMENT", "given twice"):
        AXPY.launch([1], ["y", "y"], [y, y], None)
    with fails("INVALID_ARGUMENT", "1 names for 2 tensors"):
        AXPY.launch([1], ["y"], [y, y], None)
    with fails("INVALID_ARGUMENT", "'a' and 'b' share memory"):
        parse("read_write a: i32[]\nread_write b: i32[]").run(1, a=y[:2], b=y[1:])
    with pytest.raises(TypeError, match="needs a tensor"):
        AXPY.run(1, x=y, y=[1, 2], a=1)
    y.release()
    with fails("RELEASED"):
        AXPY.run(1, x=y, y=ints(1), a=1)


def test_a_cancelled_launch_changes_nothing():
    y, cancellable = ints(0), Gio.Cancellable()
    threading.Timer(0.05, cancellable.cancel).start()
    with pytest.raises(GLib.Error, match="ancelled"):
        ENDLESS.launch([1], ["y"], [y], cancellable)
    assert y.tolist() == [0]


def finish(program, names, tensors, meanwhile, cancellable=None):
    results = []
    program.launch_async([1], names, tensors, cancellable, lambda _, result: results.append(result))
    meanwhile()
    while not results:
        GLib.MainContext.default().iteration(True)
    return program.launch_finish(results[0])


def test_launching_asynchronously():
    x, y, cancellable = ints(3, 4), ints(1, 2), Gio.Cancellable()
    assert finish(AXPY, ["x", "y", "a"], [x, y, Tensor.literal_int64(10)], x.release)
    assert y.tolist() == [41, 32]
    with fails("INVALID_ARGUMENT", "nothing is given"):
        finish(AXPY, ["y"], [y], lambda: None)
    with pytest.raises(GLib.Error, match="ancelled"):
        finish(ENDLESS, ["y"], [y], cancellable.cancel, cancellable)
    assert y.tolist() == [41, 32]


def test_a_launch_is_a_write_as_far_as_gradients_go():
    program = parse("read x: f64[]\nread_write y: f64[]\nuniform a: f64\ny[0] = a * x[0]")
    weight, plain = gtensor.ones(1), gtensor.ones(1)
    weight.requires_grad = True
    for tracked in "xya":
        with fails("GRADIENT"):
            program.run(1, **{"x": gtensor.ones(1), "y": plain, "a": 2} | {tracked: weight})

    loss = (weight * plain).sum()
    with gtensor.no_grad():
        program.run(1, x=weight, y=plain, a=2)
    assert plain.tolist() == [2]
    with fails("GRADIENT"):
        loss.backward()
