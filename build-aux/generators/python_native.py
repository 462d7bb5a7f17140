"""Describes the introspected namespace to Python: to type checkers, and to _gtensor/native.py.

PyGObject has the same facts, but only behind interfaces that change from release to release.
"""

import pprint
from collections.abc import Iterator
from typing import Any

from gir import Function, Namespace, Value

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
# With arguments left out, these methods would look like NumPy's or PyTorch's but do otherwise.
MISLEADING = {"argsort", "diagonal", "diff", "sort", "split", "svd", "trace"}


def list_defaults(gir: Namespace, function: Function) -> dict[str, Any]:
    """The defaults that a method of Tensor gets. A member of an enumeration is its number."""
    if function not in gir.classes["Tensor"].functions or function.name in MISLEADING:
        return {}
    return {
        each.name: (
            gir.enumerations[each.type].members[each.default]
            if each.type in gir.enumerations
            else each.default
        )
        for each in function.inputs
        if each.has_default and each.type != "Device"
    }


def type_of(value: Value, *, is_result: bool = True) -> str:
    name = value.type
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


def list_numbers(function: Function) -> dict[str, bool]:
    """The parameters that take floats (False), or one count, offset or exponent (True)."""
    return {
        each.name: each.type == "gint64"
        for each in function.parameters
        if each.type in ("gdouble", "gfloat")
        or (each.type == "gint64" and not each.is_list and function.result.type == "Tensor")
    }


def needs_wrapper(function: Function) -> bool:
    """Whether it takes floats, can fail, or makes tensors, now or in the background."""
    can_fail = function.throws or function.name.endswith("_async")
    return function.result.type == "Tensor" or can_fail or bool(list_numbers(function))


def write_signatures(gir: Namespace) -> Iterator[str]:
    # PyGObject must not make a subclass such as Int8DataType before it has its parent's override.
    wrapped = {
        name: {
            each.name: (
                each.symbol,
                ["self"] * each.is_method + [value.name for value in each.inputs],
                list_numbers(each),
                list_defaults(gir, each),
            )
            for each in filter(needs_wrapper, owner.functions)
        }
        for name, owner in gir.classes.items()
        if not owner.parent
    }
    options = {
        each.name.removeprefix("set_"): each.inputs[0].type
        for each in gir.classes["FileOptions"].functions
        if each.name.startswith("set_")
    }
    choices = {name: list(each.members) for name, each in gir.enumerations.items()}
    yield "from typing import Any\n"
    yield "# By class and name: the C function, its parameters, list_numbers() and list_defaults()."
    yield f"WRAPPED: dict[str, dict[str, Any]] = {pprint.pformat(wrapped, sort_dicts=False)}"
    yield f"# The type that each setter of FileOptions takes.\nFILE_OPTIONS = {options}"
    yield f"# The reductions that an expression has.\nREDUCTIONS = {gir.reductions}"
    yield f"# The members of each enumeration.\nCHOICES = {choices}"
