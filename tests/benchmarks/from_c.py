"""Turns cases into C functions, builds them with driver.c, and calls the result."""

import ast
import ctypes
import hashlib
import os
import shlex
import subprocess
from pathlib import Path

HERE = Path(__file__).parent
OPERATORS = {
    ast.Add: "add",
    ast.Sub: "subtract",
    ast.Mult: "multiply",
    ast.Div: "divide",
    ast.MatMult: "matmul",
    ast.Lt: "lt",
    ast.Gt: "gt",
}


class Untranslatable(Exception):
    pass


def _operand(node, names):
    if isinstance(node, ast.Name) and node.id in names:
        return node.id
    return f"TEMPORARY ({_call(node, names)})"


def _call(node, names):
    extra = []
    match node:
        case ast.Constant(int(value) | float(value)):
            return f"gtensor_literal_{'int64' if isinstance(value, int) else 'double'} ({value})"
        case ast.BinOp(a, operator, b) | ast.Compare(a, [operator], [b]) if (
            type(operator) in OPERATORS
        ):
            function, operands = OPERATORS[type(operator)], [a, b]
        case ast.Call(ast.Attribute(attr=function), operands, []):
            pass
        case ast.Call(ast.Attribute(attr=name), operands, [ast.keyword("axis", axis)]):
            function, extra = f"{name}_axes", [f"AXES ({ast.unparse(axis)})", "FALSE"]
        case _:
            raise Untranslatable
    arguments = [*(_operand(operand, names) for operand in operands), *extra, "error"]
    return f"gtensor_{function} ({', '.join(arguments)})"


def translate(expression, names):
    """Gives the C for operators, functions of tensors alone, and reductions over one axis."""
    try:
        return _call(ast.parse(expression, mode="eval").body, names)
    except Untranslatable:
        return None


def c_function(case):
    """Gives the body of a case's function, or None if it isn't timed from C."""
    text, way = case.c, case.ways["ours"]
    if text is ...:
        text = None if callable(way) else translate(way, case.inputs)
    return None if text is None else c_body(text, case.inputs)


def c_body(text, names):
    inputs = "".join(f"GTensor *{name} = inputs[{i}];\n" for i, name in enumerate(names))
    return inputs + (text if "return" in text else f"return {text};")


def _symbol(body):
    return f"call_{hashlib.sha256(body.encode()).hexdigest()[:16]}"


def compile_library(path, sources, flags):
    compiler = shlex.split(os.environ.get("CC", "cc"))
    subprocess.run([*compiler, "-shared", "-fPIC", "-o", path, *sources, *flags], check=True)
    return path


def package_flags(*others):
    """The compiler's flags for the build under test, and for other pkg-config packages."""
    ours = Path(os.environ["GTENSOR_BUILD_DIR"]) / "meson-uninstalled/tensor-glib-uninstalled.pc"
    command = ["pkg-config", "--cflags", "--libs", ours, *others]
    return shlex.split(subprocess.check_output(command, text=True))


def build_driver(folder, bodies):
    source = folder / "calls.c"
    source.write_text(
        '#include "driver.h"\n'
        + "".join(
            f"GTensor *{_symbol(body)} (GTensor *const *inputs, GError **error) {{\n{body}\n}}\n"
            for body in sorted(set(bodies) - {None})
        )
    )
    strict = ["implicit-function-declaration", "incompatible-pointer-types", "int-conversion"]
    flags = ["-O1", f"-I{HERE}", *(f"-Werror={name}" for name in strict), *package_flags()]
    return compile_library(folder / "driver.so", [source, HERE / "driver.c"], flags)


def _address(tensor):
    prototype = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
    unwrap = prototype(("PyCapsule_GetPointer", ctypes.pythonapi))
    return ctypes.c_void_p(unwrap(tensor.__gpointer__, None))


class Driver:
    def __init__(self, path):
        self.library = ctypes.CDLL(str(path))
        self.library.time_calls.restype = ctypes.c_double
        self.library.result_size.restype = ctypes.c_int64

    def bind(self, body, inputs):
        return Call(self.library, self.library[_symbol(body)], list(inputs.values()))


class Call:
    def __init__(self, library, function, tensors):
        self.library, self.function, self.tensors = library, function, tensors
        self.addresses = (ctypes.c_void_p * len(tensors))(*map(_address, tensors))

    def gives(self, expected):
        return bool(self.library.call_gives(self.function, self.addresses, _address(expected)))

    def result_size(self):
        return self.library.result_size(self.function, self.addresses)

    def time(self, n_calls):
        seconds = self.library.time_calls(self.function, self.addresses, ctypes.c_int64(n_calls))
        if seconds < 0:
            raise RuntimeError("the call from C failed")
        return seconds
