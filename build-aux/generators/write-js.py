#!/usr/bin/env python3
"""Writes the GJS module's table of signatures, and its TypeScript declarations.

Usage: write-js.py GIR ADDITIONS.d.ts SIGNATURES.js DECLARATIONS.d.ts
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

from gir import Function, Namespace, Node, Owner, Value

GIR = Namespace(sys.argv[1])
CONVERTING = {"Bundle", "DataType", "Device", "Expression", "FileOptions", "Generator"}
CONVERTING |= {"GradientContext", "Optimizer", "Program", "ProgramBuilder", "Reader", "Subscript"}
CONVERTING |= {"Scalar", "Tensor", "Writer"}
# The results that memory.js counts. A pixbuf is declared as a plain GObject.
OBJECTS = {*GIR.classes, "GLib.Bytes", "GLib.Variant", "GObject.Object"}
# What tensor-glib/bindings/js/arguments.js accepts.
ACCEPTED = {
    "Bundle": "Bundle | ReadonlyMap<string, Operand>",
    "DataType": "DataType | string",
    "Device": "Device | string",
    "Expression": "Term",
    "GLib.Bytes": "Bytes | TypedArray",
    "Scalar": "Scalar | Value",
    "Subscript": "Subscript | readonly Index[]",
    "Tensor": "Operand",
} | {name: f"{name} | Lowercase<keyof typeof {name}>" for name in GIR.enumerations}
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


def converts(owner: Owner, function: Function) -> bool:
    """Whether the module turns plain values into the objects that the function takes."""
    # A plain number is never equal to a tensor, and shouldn't be made into one.
    return owner.name in CONVERTING and function.name != "equal"


def inputs_of(function: Function) -> list[Value]:
    return [p for p in function.inputs if p.name not in ("callback", "user_data", "destroy")]


def describe_parameter(value: Value) -> dict[str, object]:
    found = {"name": value.name, "isList": value.is_list, "nullable": value.nullable}
    found["kind"] = "float" if value.type in ("gdouble", "gfloat") else value.type
    if value.type.startswith(("gint", "guint", "gsize", "gssize")):
        found["kind"], found["isAxis"] = "integer", "axis" in value.kind
        found["width"] = 32 if value.type in ("gint", "guint") else 64
        found["isSigned"] = value.type.startswith(("gint", "gssize"))
    return found | ({"default": value.default} if value.has_default else {})


def describe(owner: Owner, function: Function) -> dict[str, object]:
    is_new = function.result.is_owned and function.result.type in OBJECTS
    return {
        "name": function.name,
        "isMethod": function.is_method,
        "converts": converts(owner, function),
        "parameters": list(map(describe_parameter, inputs_of(function))),
        "givesObject": is_new and not function.result.is_list,
        "givesObjects": is_new and function.result.is_list,
        "writes": function.attributes.get("gives") == "flag",
        "isReduction": "reduction" in function.attributes,
        "isRepeatable": function.attributes.get("repeatable") != "false",
    }


def type_of(value: Value, *, is_input: bool = False, converting: bool = False) -> str:
    if converting and value.type in ACCEPTED:
        text = ACCEPTED[value.type]
    elif converting and value.type.startswith(("gint", "guint")):
        text = "Axis" if "axis" in value.kind else "Integer"
    elif is_input and value.type in ("gint64", "guint64"):
        text = "Integer"
    else:
        text = PLAIN.get(value.type, "number" if value.type.islower() else value.type)
    if value.is_list:
        text = f"ArrayLike<{text}>" if converting else f"{text}[]"
    return f"{text} | null" if value.nullable else text


def summary(node: Node) -> str:
    text = " ".join(node.doc.split("\n\n")[0].split())
    return f"/** {text.replace('*/', '* /')} */\n" if text else ""


def declare_inputs(function: Function, *, converting: bool) -> str:
    inputs: list[str] = []
    optional = converting
    for each in reversed(inputs_of(function)):
        optional = optional and (each.has_default or (each.nullable and not each.is_list))
        text = type_of(each, is_input=True, converting=converting)
        inputs.insert(0, f"{each.name}{'?' * optional}: {text}")
    return ", ".join(inputs)


def declare_result(function: Function) -> str:
    results = list(map(type_of, [function.result, *function.outputs]))
    return results[0] if len(results) == 1 else f"[{', '.join(results)}]"


def declare_functions(owner: Owner, static: str) -> Iterator[str]:
    """An asynchronous function gives a promise, or else takes a callback."""
    for each in owner.functions:
        start = f"{summary(each)}{'' if each.is_method else static}{each.name}"
        inputs = declare_inputs(each, converting=converts(owner, each))
        if each.name.endswith("_async"):
            finish = next(f for f in owner.functions if f.name == f"{each.name[:-6]}_finish")
            yield f"{start}({inputs}): Promise<{declare_result(finish)}>;"
            yield f"{start}({inputs.replace('?:', ':')}, callback: Gio.AsyncReadyCallback): void;"
        else:
            yield f"{start}({inputs}): {declare_result(each)};"


def declare() -> Iterator[str]:
    yield "declare namespace GTensor {"
    for name, owner in GIR.classes.items():
        yield f"{summary(owner)}class {name}{owner.parent and f' extends {owner.parent}'} {{"
        for value in owner.values:
            yield f"readonly {value.name.replace('-', '_')}: {type_of(value)};"
        yield from declare_functions(owner, "static ")
        yield "}\n"
    for name, each in GIR.enumerations.items():
        members = ", ".join(f"{key.upper()} = {number}" for key, number in each.members.items())
        yield f"{summary(each)}enum {name} {{ {members} }}"
    yield from (f"const {each.name}: {type_of(each)};" for each in GIR.values)
    yield from declare_functions(GIR, "function ")
    yield f"type Reduction = {' | '.join(map(repr, GIR.reductions))};"
    yield f"type OperationName = {' | '.join(map(repr, GIR.elementwise))};\n}}\n"


def main(additions: str, signatures_path: str, declarations_path: str) -> None:
    signatures = {
        name: [describe(owner, each) for each in owner.functions]
        for name, owner in GIR.classes.items()
        if owner.functions
    }
    table = json.dumps(signatures, separators=(",", ":"))
    Path(signatures_path).write_text(f"// The build writes this file.\nexport default {table};\n")
    Path(declarations_path).write_text("\n".join([*declare(), Path(additions).read_text()]))


if __name__ == "__main__":
    main(*sys.argv[2:])
