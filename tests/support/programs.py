"""Kernel programs over NumPy arrays."""

import textwrap

import numpy as np
from gi.repository import GTensor

from .arrays import NAMES, data_type, unwrap, wrap

HEADER = "program version 1\n"


def parse(body):
    return GTensor.Program.parse(HEADER + textwrap.dedent(body))


def launch(program, n_groups, buffers, device="cpu"):
    """Gives what the read-write buffers hold afterwards. The arrays stay as they are."""
    kinds = {name: program.get_buffer_kind(name) for name in buffers}
    tensors = {name: wrap(np.array(value)) for name, value in buffers.items()}
    for name, tensor in tensors.items():
        if kinds[name] != GTensor.BufferKind.UNIFORM and device != "cpu":
            tensors[name] = tensor.to_device(device)
    program.run(n_groups, **tensors)
    return {
        name: unwrap(tensor.to_device("cpu"))
        for name, tensor in tensors.items()
        if kinds[name] == GTensor.BufferKind.READ_WRITE
    }


def declare(**buffers):
    """Declarations for these arrays, of which those named `out...` are read-write."""
    return "".join(
        f"{'read_write' if name.startswith('out') else 'read'} {name}: {NAMES[array.dtype]}[]\n"
        for name, array in buffers.items()
    )


def operations_in(name):
    """The arity of each operation that computes in this type, with no conversion to a float."""
    sample = wrap(np.ones(1)).astype(data_type(name))
    found = {}
    for operation in GTensor.Operation.list_names():
        arity = GTensor.Operation.from_name(operation).get_arity()
        try:
            result = GTensor.Tensor.call(operation, [sample] * arity, None)
        except TypeError:
            continue
        if result.get_value_data_type().get_name() in (name, "bool"):
            found[operation] = arity
    return found


def every_operation(name):
    """A program that sets row k of `out` to the k-th of operations_in(name), of a, b and c."""
    text = "".join(f"read {each}: {name}[]\n" for each in "abc") + f"read_write out: {name}[]\n"
    text += "let i = global_id(0)\nif i >= len(a): return\n"
    for row, (operation, arity) in enumerate(operations_in(name).items()):
        operands = ", ".join(f"{each}[i]" for each in "abc"[:arity])
        text += f"out[{row} * len(a) + i] = {operation}({operands})\n"
    return parse(text)


def every_cast(names):
    """A program that sets row k of each `out_T` to `from_S` for the k-th S of `names`."""
    text = "".join(
        f"read from_{name}: {name}[]\nread_write out_{name}: {name}[]\n" for name in names
    )
    text += f"let i = global_id(0)\nlet n = len(from_{names[0]})\nif i >= n: return\n"
    for row, source in enumerate(names):
        text += "".join(f"out_{name}[{row} * n + i] = {name}(from_{source}[i])\n" for name in names)
    return parse(text)


def every_comparison(names):
    """A program that compares each pair of `from_S` in each way, a row of `out` for each."""
    text = "".join(f"read from_{name}: {name}[]\n" for name in names) + "read_write out: bool[]\n"
    text += f"let i = global_id(0)\nlet n = len(from_{names[0]})\nif i >= n: return\n"
    cases = [(a, b, symbol) for a in names for b in names for symbol in "== != < <= > >=".split()]
    for row, (a, b, symbol) in enumerate(cases):
        text += f"out[{row} * n + i] = from_{a}[i] {symbol} from_{b}[i]\n"
    return parse(text), cases
