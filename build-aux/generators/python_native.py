"""Describes the introspected namespace to Python: to type checkers, and to the package _gtensor.

PyGObject has the same facts, but only behind interfaces that change from release to release.
"""

from collections.abc import Iterator

from gir import Function, Namespace, Value
from python_methods import list_defaults, list_functions

# A result is an instance of the override's class. Each of these is in a module of `_gtensor`.
OVERRIDDEN = {
    "DataType": "data_type",
    "Device": "device",
    "Expression": "expression",
    "Program": "program",
    "ProgramBuilder": "program",
    "Scope": "scope",
    "Tensor": "tensor",
}
PLAIN = {
    "filename": "str",
    "gboolean": "bool",
    "gdouble": "float",
    "gfloat": "float",
    "gpointer": "Any",
    "none": "None",
    "utf8": "str",
}
# What the compiled methods convert, by a parameter's kind and type.
WIDENED = {
    ("axis", "gint"): "int | str",
    ("axis_list", "gint"): "int | str | Sequence[int | str]",
    ("axis_set", "gint"): "int | str | Sequence[int | str]",
    ("data_type", "DataType"): "_data_type.DataTypeLike",
    ("tensor", "Tensor"): "Tensor | complex",
}
PREAMBLE = """import builtins
import enum
from collections.abc import Sequence
from typing import Any, TypeAlias

from _gtensor import {modules}

GradientFunc: TypeAlias = Any
InterruptFunc: TypeAlias = Any

class _Object:
    props: Any
    def connect(self, signal: str, handler: Any, *data: Any) -> int: ...
    def connect_after(self, signal: str, handler: Any, *data: Any) -> int: ...
    def disconnect(self, handler: int) -> None: ...
"""


def type_of(value: Value, *, is_result: bool = True) -> str:
    name = value.type
    if not is_result and (value.kind, name) in WIDENED:
        return WIDENED[value.kind, name] + " | None" * value.nullable
    if is_result and name in OVERRIDDEN:
        text = f"_{OVERRIDDEN[name]}.{name}"
    else:
        # GLib's types have no stubs.
        text = PLAIN.get(name, "Any" if "." in name else "int" if name.islower() else name)
    if value.is_list:
        text = f"builtins.list[{text}]" if is_result else f"Sequence[{text}]"
    return f"{text} | None" if value.nullable else text


def declare_function(gir: Namespace, function: Function) -> str:
    inputs: list[str] = []
    optional, defaults = True, list_defaults(gir, function)
    for each in reversed(function.inputs):
        # PyGObject lets nullable arguments be left off the end.
        optional = optional and (each.nullable or each.name in defaults)
        if each.name == "user_data":
            optional = False
            inputs.insert(0, "*user_data: Any")
        elif each.name != "destroy":
            inputs.insert(0, f"{each.name}: {type_of(each, is_result=False)}{' = ...' * optional}")
    results = ", ".join(map(type_of, [function.result, *function.outputs]))
    result = f"tuple[{results}]" if function.outputs else results
    inputs[:0] = ["self"] if function.is_method else []
    return f"def {function.name}({', '.join(inputs)}) -> {result}: ..."


def write_stub(gir: Namespace) -> Iterator[str]:
    modules = sorted(set(OVERRIDDEN.values()))
    yield PREAMBLE.format(modules=", ".join(f"{name} as _{name}" for name in modules))
    for name, enumeration in gir.enumerations.items():
        yield f"class {name}(enum.IntEnum):\n    value_nick: str"
        yield from (f"    {key.upper()} = {number}" for key, number in enumeration.members.items())
    for name, owner in gir.classes.items():
        yield f"class {name}({owner.parent or '_Object'}):"
        for each in owner.functions:
            yield from [] if each.is_method else ["    @staticmethod"]
            yield f"    {declare_function(gir, each)}"
        yield "    pass"
    yield from (f"{each.name}: {type_of(each)}" for each in gir.values)
    yield from (declare_function(gir, each) for each in gir.functions)


def is_background(function: Function) -> bool:
    """Whether async_calls.py has a part for it."""
    symbol = function.symbol
    return symbol.endswith(("_async", "_finish")) or symbol.startswith("gtensor_reader_open")


def write_signatures(gir: Namespace) -> Iterator[str]:
    background = [
        (owner, each.name, ["self"] * each.is_method + [value.name for value in each.inputs])
        for owner, each in list_functions(gir)
        if is_background(each)
    ]
    classes = [name for name, owner in gir.classes.items() if not owner.parent]
    twins = [
        each.name.removesuffix("_axes")
        for each in gir.classes["Tensor"].functions
        if [value.name for value in each.inputs] == ["axes", "keep_dimensions"]
    ]
    options = {
        each.name.removeprefix("set_"): each.inputs[0].type
        for each in gir.classes["FileOptions"].functions
        if each.name.startswith("set_")
    }
    choices = {name: list(each.members) for name, each in gir.enumerations.items()}
    yield f"# The classes that derive from no other of ours.\nCLASSES = {classes}"
    yield "# The class, name and parameters of each function that async_calls.py wraps."
    yield f"BACKGROUND = {background}"
    yield f"# The operations whose twins take just axes and keep_dimensions.\nWITH_AXES = {twins}"
    yield f"# The type that each setter of FileOptions takes.\nFILE_OPTIONS = {options}"
    yield f"# The reductions that an expression has.\nREDUCTIONS = {gir.reductions}"
    yield f"# The members of each enumeration.\nCHOICES = {choices}"
