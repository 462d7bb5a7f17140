#!/usr/bin/env python3
"""Writes the types that PyGObject gives the introspected namespace, as a Python stub.

Usage: write-stubs.py GIR
"""

import sys
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from gir import children, item_type, parameters_of, read_namespace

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


def type_of(element: Element, *, is_result: bool = True) -> str:
    name = item_type(element)
    if is_result and name in OVERRIDDEN:
        text = f"_{OVERRIDDEN[name]}.{name}"
    else:
        # GLib's types have no stubs.
        text = PLAIN.get(name, "Any" if "." in name else "int" if name.islower() else name)
    if element.find("array") is not None:
        text = f"builtins.list[{text}]" if is_result else f"Sequence[{text}]"
    return f"{text} | None" if element.get("nullable") == "1" else text


def declare_function(function: Element) -> str:
    inputs = ["self"] if function.tag == "method" else []
    results = [type_of(each) for each in children(function, "return-value")]
    for each in parameters_of(function):
        name = each.attrib["name"]
        if each.get("direction") == "out":
            results.append(type_of(each))
        elif name == "user_data":
            inputs.append("*user_data: Any")
        elif name != "destroy":
            inputs.append(f"{name}: {type_of(each, is_result=False)}")
    # PyGObject lets nullable arguments be left off the end.
    for place in reversed(range(len(inputs))):
        if not inputs[place].endswith("| None"):
            break
        inputs[place] += " = None"
    result = results[0] if len(results) == 1 else f"tuple[{', '.join(results)}]"
    return f"def {function.attrib['name']}({', '.join(inputs)}) -> {result}: ..."


def declare(namespace: Element) -> Iterator[str]:
    modules = sorted(set(OVERRIDDEN.values()))
    yield PREAMBLE.format(modules=", ".join(f"{name} as _{name}" for name in modules))
    for each in children(namespace, "enumeration"):
        yield f"class {each.attrib['name']}(enum.IntEnum):"
        yield "    value_nick: str"
        yield from (
            f"    {m.attrib['name'].upper()} = {m.get('value')}" for m in each.iter("member")
        )
    for each in children(namespace, "class", "record"):
        if each.attrib["name"].endswith("Class"):
            continue
        parent = each.get("parent", "GObject.Object")
        yield f"class {each.attrib['name']}({'_Object' if '.' in parent else parent}):"
        for member in children(each, "constructor", "function", "method"):
            yield from ["    @staticmethod"] if member.tag != "method" else []
            yield f"    {declare_function(member)}"
        yield "    pass"
    for each in children(namespace, "constant"):
        yield f"{each.attrib['name']}: {type_of(each)}"
    yield from map(declare_function, children(namespace, "function"))


if __name__ == "__main__":
    print(*declare(read_namespace(sys.argv[1])), sep="\n")
