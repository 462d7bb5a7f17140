#!/usr/bin/env python3
"""Writes the GJS module's TypeScript declarations. Usage: write-declarations.py GIR ADDITIONS"""

import sys
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, parse

# The classes whose arguments tensor-glib/bindings/js/functions.js converts, and what it accepts.
CONVERTING = {"DataType", "Generator", "Subscript", "Tensor"}
AXES = {"axis", "axes", "axis1", "axis2", "sources"}
ACCEPTED = {
    "DataType": "DataType | string",
    "GLib.Bytes": "Bytes | TypedArray",
    "Scalar": "Scalar | Value",
    "Subscript": "Subscript | readonly Index[]",
    "Tensor": "Operand",
}
PLAIN = {
    "GLib.Bytes": "Bytes",
    "GLib.Quark": "number",
    "GObject.Object": "object",
    "gboolean": "boolean",
    "gpointer": "unknown",
    "none": "void",
    "utf8": "string",
}


def children(element: Element, *tags: str) -> list[Element]:
    return [child for child in element if child.tag in tags and child.get("introspectable") != "0"]


def type_of(element: Element, *, accepting: bool = False) -> str:
    array = element.find("array")
    name = children(element if array is None else array, "type")[0].attrib["name"]
    if accepting and name in ACCEPTED:
        text = ACCEPTED[name]
    elif accepting and name.startswith(("gint", "guint")):
        text = "Axis" if element.get("name") in AXES else "Integer"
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


def signature(function: Element, *, converting: bool) -> str:
    everything = function.findall("parameters/parameter")
    lengths = {int(array.get("length", -1)) for array in function.iter("array")}
    shown = [each for i, each in enumerate(everything) if i not in lengths]
    inputs: list[str] = []
    optional = converting
    for each in reversed([each for each in shown if each.get("direction") != "out"]):
        name = each.attrib["name"]
        nullable = each.get("nullable") == "1" and each.find("array") is None
        optional = optional and (nullable or name == "keep_dimensions")
        inputs.insert(0, f"{name}{'?' * optional}: {type_of(each, accepting=converting)}")

    results = [type_of(each) for each in children(function, "return-value")]
    results += [type_of(each) for each in shown if each.get("direction") == "out"]
    result = results[0] if len(results) == 1 else f"[{', '.join(results)}]"
    return f"({', '.join(inputs)}): {result};"


def declare_class(element: Element) -> Iterator[str]:
    name = element.attrib["name"]
    parent = element.get("parent", "GObject.Object")
    yield f"{summary(element)}class {name}{'' if '.' in parent else f' extends {parent}'} {{"
    for each in children(element, "property"):
        yield f"    readonly {each.attrib['name'].replace('-', '_')}: {type_of(each)};"
    for each in children(element, "constructor", "function", "method"):
        member = each.attrib["name"]
        converting = name in CONVERTING and member != "equal"
        static = "" if each.tag == "method" else "static "
        text = f"{summary(each)}{static}{member}{signature(each, converting=converting)}"
        yield from (f"    {line}" for line in text.splitlines())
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
        yield f"{summary(each)}function {each.attrib['name']}{signature(each, converting=False)}"


def main(gir: str, additions: str) -> None:
    root = parse(gir).getroot()
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    print("declare namespace GTensor {")
    for text in declare(children(root, "namespace")[0]):
        print(*(f"    {line}" for line in text.splitlines()), sep="\n")
    print("}\n")
    print(Path(additions).read_text(), end="")


if __name__ == "__main__":
    main(*sys.argv[1:])
