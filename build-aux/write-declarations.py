#!/usr/bin/env python3
"""Writes the GJS module's TypeScript declarations.

Usage: write-declarations.py GIR ADDITIONS OPERATION_TABLE DEFAULTS
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element

from gir import children, item_type, parameters_of, read_namespace
from gjs import converts, plain_parameters_of

# What tensor-glib/bindings/js/arguments.js accepts.
AXES = {"axis", "axes", "axis1", "axis2", "sources"}
ACCEPTED = {
    "Bundle": "Bundle | ReadonlyMap<string, Operand>",
    "DataType": "DataType | string",
    "Device": "Device | string",
    "Expression": "Term",
    "GLib.Bytes": "Bytes | TypedArray",
    "Scalar": "Scalar | Value",
    "Subscript": "Subscript | readonly Index[]",
    "Tensor": "Operand",
}
# Filled in from the GIR.
ENUMERATIONS: set[str] = set()
# Filled in from defaults.js: for each function, the parameters that may be left out.
DEFAULTED: dict[str, list[str]] = {}
PLAIN = {
    "GLib.Bytes": "Bytes",
    "GLib.Quark": "number",
    "GLib.Variant": "object",
    "GObject.Object": "object",
    "filename": "string",
    "gboolean": "boolean",
    "gpointer": "unknown",
    "none": "void",
    "utf8": "string",
}


def type_of(element: Element, *, accepting: bool = False) -> str:
    array = element.find("array")
    name = item_type(element)
    if accepting and name in ACCEPTED:
        text = ACCEPTED[name]
    elif accepting and name.startswith(("gint", "guint")):
        text = "Axis" if element.get("name") in AXES else "Integer"
    elif accepting and name in ENUMERATIONS:
        text = f"{name} | Lowercase<keyof typeof {name}>"
    elif element.tag == "parameter" and name in ("gint64", "guint64"):
        text = "Integer"
    else:
        text = PLAIN.get(name, "number" if name.islower() else name)
    if array is not None:
        text = f"ArrayLike<{text}>" if accepting else f"{text}[]"
    return f"{text} | null" if element.get("nullable") == "1" else text


def summary(element: Element) -> str:
    text = " ".join(element.findtext("doc", "").split("\n\n")[0].split())
    return f"/** {text.replace('*/', '* /')} */\n" if text else ""


def inputs_of(function: Element, *, converting: bool) -> list[str]:
    inputs: list[str] = []
    optional = converting
    for each in reversed([p for p in plain_parameters_of(function) if p.get("direction") != "out"]):
        name = each.attrib["name"]
        nullable = each.get("nullable") == "1" and each.find("array") is None
        defaulted = name in ("keep_dimensions", *DEFAULTED.get(function.attrib["name"], []))
        optional = optional and (nullable or defaulted)
        inputs.insert(0, f"{name}{'?' * optional}: {type_of(each, accepting=converting)}")
    return inputs


def result_of(function: Element) -> str:
    results = [type_of(each) for each in children(function, "return-value")]
    results += [type_of(each) for each in parameters_of(function) if each.get("direction") == "out"]
    return results[0] if len(results) == 1 else f"[{', '.join(results)}]"


def signatures(function: Element, owner: Element, *, converting: bool) -> list[str]:
    """An asynchronous function gives a promise, or else takes a callback."""
    name = function.attrib["name"]
    if not name.endswith("_async"):
        inputs = inputs_of(function, converting=converting)
        return [f"{name}({', '.join(inputs)}): {result_of(function)};"]

    inputs = inputs_of(function, converting=True)
    finish = next(each for each in owner if each.get("name") == f"{name[:-6]}_finish")
    required = [each.replace("?:", ":") for each in inputs]
    return [
        f"{name}({', '.join(inputs)}): Promise<{result_of(finish)}>;",
        f"{name}({', '.join([*required, 'callback: Gio.AsyncReadyCallback'])}): void;",
    ]


def declare_class(element: Element) -> Iterator[str]:
    name = element.attrib["name"]
    parent = element.get("parent", "GObject.Object")
    yield f"{summary(element)}class {name}{'' if '.' in parent else f' extends {parent}'} {{"
    for each in children(element, "property"):
        yield f"    readonly {each.attrib['name'].replace('-', '_')}: {type_of(each)};"
    for each in children(element, "constructor", "function", "method"):
        static = "" if each.tag == "method" else "static "
        for text in signatures(each, element, converting=converts(element, each)):
            yield from (f"    {line}" for line in f"{summary(each)}{static}{text}".splitlines())
    yield "}"


def declare(namespace: Element) -> Iterator[str]:
    for each in children(namespace, "class", "record"):
        if not each.attrib["name"].endswith("Class"):
            yield from declare_class(each)
    for each in children(namespace, "enumeration"):
        members = [f"{m.attrib['name'].upper()} = {m.attrib['value']}" for m in each.iter("member")]
        yield f"{summary(each)}enum {each.attrib['name']} {{ {', '.join(members)} }}"
    for each in children(namespace, "constant"):
        yield f"const {each.attrib['name']}: {type_of(each)};"
    for each in children(namespace, "function"):
        for text in signatures(each, namespace, converting=False):
            yield f"{summary(each)}function {text}"


def main(gir: str, additions: str, table: str, defaults: str) -> None:
    for name, values in re.findall(r"^ +(\w+): \{(.*)\}", Path(defaults).read_text(), re.MULTILINE):
        DEFAULTED[name] = re.findall(r"(\w+):", values)
    namespace = read_namespace(gir)
    ENUMERATIONS.update(each.attrib["name"] for each in namespace.iter("enumeration"))
    print("declare namespace GTensor {")
    for text in declare(namespace):
        print(*(f"    {line}" for line in text.splitlines()), sep="\n")
    operations = re.findall(r"^GT_OPERATION \((\w+)", Path(table).read_text(), re.MULTILINE)
    print(f"    type OperationName = {' | '.join(map(repr, operations))};")
    print("}\n")
    print(Path(additions).read_text(), end="")


if __name__ == "__main__":
    main(*sys.argv[1:])
