"""The library's own objects as arguments, in every state that they can be in.

The walk adds the instance that each class makes with no arguments.
"""

import contextlib
import ctypes

from gi.repository import GLib, GTensor

from typelib.plain_values import PROGRAM

Tensor = GTensor.Tensor
TYPE_NAMES = "f32 i64 bool f64 c64 i8 ui8 i16 ui16 i32 ui32 ui64 f16 bf16 c128".split()


def of_type(name):
    return GTensor.DataType.from_name(name)


def ones(*shape, name="f32"):
    return Tensor.ones(of_type(name), shape)


def matrix(name="f32", values=(1, 0, 0, 1)):
    return Tensor.from_doubles(values, [2, 2]).astype(of_type(name))


def strided(shape, strides):
    """An immutable tensor."""
    return Tensor.new(of_type("f32"), GLib.Bytes(bytes(16)), shape, strides, [])


def after(instance, method, *arguments):
    getattr(instance, method)(*arguments)
    return instance


def leaf(tensor):
    return after(tensor, "set_requires_grad", True)


def pixbuf():
    with contextlib.suppress(GLib.Error):
        return ones(2, 2, 3, name="ui8").to_pixbuf()
    return matrix()


def options(format_name):
    return after(GTensor.FileOptions(), "set_format", getattr(GTensor.Format, format_name))


def bundle(tensor):
    return after(GTensor.Bundle(), "insert", "a", tensor)


def writer(path="new.npz"):
    opened = GTensor.Writer.open(path, None, None)
    return after(opened, "declare", "a", of_type("f32"), [2, 2], [])


def written():
    return after(writer(), "write", "a", matrix(), None)


def optimizer(parameter):
    return GTensor.Optimizer.adam([parameter], 0.1, 0.9, 0.9, 1e-8, 0)


def with_gradient():
    parameter = leaf(matrix())
    parameter.sum().backward(None, False)
    return parameter


def releasing(make):
    """An object whose tensor has been released since it was made."""
    tensor = with_gradient()
    made = make(tensor)
    tensor.release()
    return made


def builder():
    kind = GTensor.BufferKind.READ_WRITE
    return after(GTensor.ProgramBuilder(), "add_buffer", "a", kind, of_type("f32"), 0)


def parse(text):
    return GTensor.ProgramBuilder.parse_value(text)


def spent_context():
    contexts = []
    source = leaf(matrix())
    output = source.detach().with_gradient_rule([source], [source], contexts.append)
    with contextlib.suppress(GLib.Error):
        output.sum().backward(None, False)
    return contexts[0]


def misbehave(context, gradient):
    for index in (0, 1, 2**32 - 1):
        context.needs_gradient(index)
        with contextlib.suppress(GLib.Error):
            context.get_saved(index)
        with contextlib.suppress(GLib.Error):
            context.set_input_gradient(index, gradient)


class Subclass(GTensor.DataType):
    """The one class that can be derived from."""


ARROW_STRUCTS = {name: ctypes.create_string_buffer(128) for name in ("schema", "array")}


def arrow_struct(name):
    """The address of a struct. Asking for the array fills both."""
    if name == "array":
        matrix().to_arrow(*(ctypes.addressof(each) for each in ARROW_STRUCTS.values()))
    return ctypes.addressof(ARROW_STRUCTS[name])


ORDINARY_TENSORS = [
    *("matrix()", "ones(2)", "ones(2, name='i64')", "matrix('bool')", "matrix('i64')"),
    *("ones(2, 2, 2)", "ones(2, 2, 2, 2)", "ones()", "ones(3)", "ones(2, 2, 3, name='ui8')"),
    *("leaf(matrix())", "with_gradient()", "leaf(matrix()).exp()"),
]
ODD_TENSORS = [
    *("ones(0)", "ones(0, name='i64')", "ones(0, 0)", "leaf(ones(0, 2))", "leaf(ones(2, 0))"),
    *("ones(2, 0, name='bool')", "ones(0, 2**40)", "ones(2**40, 0)", "ones(2**29, 0, 2**29)"),
    *("leaf(ones(0, 2, 2, 2))", "leaf(ones(2, 0, 2, 2))", "leaf(ones(2, 2, 0, 2))"),
    *("ones(name='i64')", "ones(name='bool')", "leaf(ones())", "leaf(ones(*[1] * 62, 2, 2))"),
    *("Tensor.literal_int64(-2**63)", "Tensor.literal_double(NAN)", "Tensor.literal_complex(1, 1)"),
    *("after(matrix(), 'release')", "after(leaf(matrix()), 'release')"),
    "releasing(lambda tensor: tensor.multiply(tensor))",
    *("strided([2, 2], [])", "strided([2, 2], [-1, 0])", "strided([1, 2], [-2**63, 4])"),
    *("matrix().rename(['a', 'b'])", "matrix('f64', [NAN, INF, -INF, 1e308])"),
    *("matrix('i64', [-1e30, 1e30, -1, 2**45])", "Tensor.from_int64s([2**63 - 1, -2**63], [2])"),
    *(f"matrix({name!r})" for name in ("i8", "ui64", "f16", "bf16", "c64")),
]

OBJECTS = {
    "Tensor": ORDINARY_TENSORS + ODD_TENSORS,
    "DataType": [*(f"of_type({name!r})" for name in TYPE_NAMES), "Subclass()"],
    "Device": ["GTensor.Device.from_name('cpu')"],
    "Scalar": [
        *("GTensor.Scalar.from_int64(1)", "GTensor.Scalar.from_int64(-2**63)"),
        *("GTensor.Scalar.from_uint64(2**64 - 1)", "GTensor.Scalar.from_boolean(True)"),
        *("GTensor.Scalar.from_double(NAN)", "GTensor.Scalar.from_complex(1e308, INF)"),
    ],
    "Subscript": [
        "after(GTensor.Subscript(), 'add_index', 0)",
        "after(GTensor.Subscript(), 'add_new_axis')",
        "after(GTensor.Subscript(), 'add_tensor', ones(2, name='i64'))",
        "releasing(lambda tensor: after(GTensor.Subscript(), 'add_tensor', tensor))",
    ],
    "Iterator": ["matrix().iterate()", "ones(0).iterate()", "releasing(Tensor.iterate)"],
    "Generator": [
        "GTensor.Generator.new(1)",
        "after(GTensor.Generator(), 'set_counter', 2**64 - 1)",
    ],
    "Operation": [f"GTensor.Operation.from_name({name!r})" for name in ("add", "exp")],
    "Scope": ["GTensor.Scope.new()", "after(GTensor.Scope.new(), 'close')"],
    "FileOptions": [f"options({name!r})" for name in "NPZ NPY SAFETENSORS CSV IMAGE".split()],
    "Bundle": ["bundle(matrix())", "optimizer(leaf(matrix())).get_state()", "releasing(bundle)"],
    "Reader": [
        "GTensor.Reader.open('several.npz', None, None)",
        "GTensor.Reader.open('one.npy', None, None)",
        "after(GTensor.Reader.open('several.npz', None, None), 'close')",
    ],
    "Writer": [
        *("writer()", "written()", "GTensor.Writer.open('new.npy', None, None)"),
        *("writer('new.csv')", "after(written(), 'commit', None)", "after(writer(), 'close')"),
    ],
    "Optimizer": ["optimizer(with_gradient())", "optimizer(leaf(ones(0)))", "releasing(optimizer)"],
    "GradientContext": ["spent_context()"],
    "GradientFunc": [
        "lambda context: context.set_input_gradient(0, context.get_output_gradient())",
        "lambda context: None",
        "lambda context: context.fail('')",
        *(f"lambda context: misbehave(context, {tensor})" for tensor in ODD_TENSORS),
    ],
    "InterruptFunc": ["lambda: False"],
    "Expression": [
        *(f"GTensor.Expression.parse({text!r})" for text in ("a + 1", "1", "a, b", "var(a)")),
        "GTensor.Expression.parse('sum(a)')",
        *(f"parse({text!r})" for text in ("atomic_add(a[0], 1)", "a[0]", "len(a)", "local_id(0)")),
    ],
    "Program": [f"GTensor.Program.parse({PROGRAM!r})"],
    "ProgramBuilder": [
        "builder()",
        "after(builder(), 'begin_if', parse('true'))",
        "after(builder(), 'begin_for', 'b', [parse('2')])",
    ],
}

# Nobody can check an address, so these arguments are never lies. They go by name.
ADDRESSES = {
    "address": ["ctypes.addressof(MEMORY)", "ctypes.addressof(MEMORY) + 1", "0"],
    "size": ["63", "0", "2**64 - 1"],
    "schema": ["arrow_struct('schema')"],
    "array": ["arrow_struct('array')"],
    "managed": ["matrix().to_dlpack(False)"],
}
