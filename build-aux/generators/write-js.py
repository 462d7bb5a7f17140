#!/usr/bin/env python3
"""Writes the GJS module's table of signatures, and its TypeScript declarations.

Usage: write-js.py GIR ADDITIONS.d.ts SIGNATURES.js DECLARATIONS.d.ts
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

from gir import Function, Namespace, Node, Owner, Value
from js_forms import (
    Form,
    Parameter,
    find_axis_first,
    find_form,
    find_type_last,
    inputs_of,
    list_names,
    takes_one,
)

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


def describe_parameter(function: Function, value: Value) -> dict[str, object]:
    found: dict[str, object] = {"name": value.name, "names": list_names(function, value)}
    found |= {"isList": value.is_list, "nullable": value.nullable}
    found |= {"isEnumeration": True} if value.type in GIR.enumerations else {}
    found |= {"takesOne": True} if takes_one(function, value) else {}
    found["kind"] = "float" if value.type in ("gdouble", "gfloat") else value.type
    if value.type.startswith(("gint", "guint", "gsize", "gssize")):
        found["kind"], found["isAxis"] = "integer", "axis" in value.kind
        found["width"] = 32 if value.type in ("gint", "guint") else 64
        found["isSigned"] = value.type.startswith(("gint", "gssize"))
    return found | ({"default": value.default} if value.has_default else {})


def describe_form(name: str, form: Form) -> dict[str, object]:
    """For tensor-glib/bindings/js/twins.js, which needs only the parameters' names."""
    return {
        "name": name,
        "twin": form.twin and form.twin.name,
        "parameters": [{"name": each.name, "names": each.names} for each in form.parameters],
        "places": form.places,
        "casts": form.casts,
    }


def describe(owner: Owner, function: Function) -> dict[str, object]:
    is_new = function.result.is_owned and function.result.type in OBJECTS
    form = find_form(owner, function)
    special = {"form": describe_form(function.name, form)} if form.twin or form.casts else {}
    return special | {
        "name": function.name,
        "isMethod": function.is_method,
        "converts": converts(owner, function),
        "parameters": [describe_parameter(function, each) for each in inputs_of(function)],
        "givesBytes": is_new and function.result.type == "GLib.Bytes",
        "givesObject": is_new and not function.result.is_list,
        "givesObjects": is_new and function.result.is_list,
        "writes": function.attributes.get("gives") == "flag",
        "isOperation": "operation" in function.attributes,
        "isElementwise": "elementwise" in function.attributes,
        "isLayer": function.attributes.get("family") == "nn",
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


def declare_type(function: Function, parameter: Parameter, operand: str) -> str:
    if parameter.value is None:
        return ACCEPTED["DataType"]
    text = type_of(parameter.value, is_input=True, converting=True).replace("Operand", operand)
    if takes_one(function, parameter.value):
        return f"{'Axis' if 'axis' in parameter.value.kind else 'Integer'} | {text}"
    return text


def declare_form(function: Function, form: Form, operand: str = "Operand") -> Iterator[str]:
    """The lists of parameters: first those that end in options, and last the one without."""
    types = [declare_type(form.twin or function, each, operand) for each in form.parameters]

    def declare_places(places: list[int], *, optional: bool) -> list[str]:
        inputs: list[str] = []
        for i in reversed(places):
            optional = optional and form.parameters[i].is_optional
            inputs.insert(0, f"{form.parameters[i].name}{'?' * optional}: {types[i]}")
        return inputs

    for count in range(len(form.places) + 1):
        places = form.places[:count]
        rest = [i for i in range(len(types)) if i not in places]
        if rest and all(form.parameters[i].is_setting for i in rest):
            keys = [f"{name}?: {types[i]}" for i in rest for name in form.parameters[i].names]
            options = f"named: {{{'; '.join(keys)}}}"
            yield ", ".join([*declare_places(places, optional=False), options])
    yield ", ".join(declare_places(form.places, optional=True))


def declare_inputs(owner: Owner, function: Function) -> Iterator[str]:
    """Each list of parameters with which the function may be called."""
    if not converts(owner, function):
        yield ", ".join(f"{p.name}: {type_of(p, is_input=True)}" for p in inputs_of(function))
        return
    form = find_form(owner, function)
    for each in find_type_last(form) + find_axis_first(form):
        yield from declare_form(function, each)
    yield from declare_form(function, form)


def declare_result(function: Function) -> str:
    results = list(map(type_of, [function.result, *function.outputs]))
    return results[0] if len(results) == 1 else f"[{', '.join(results)}]"


def declare_functions(owner: Owner, static: str) -> Iterator[str]:
    """An asynchronous function gives a promise, or else takes a callback."""
    for each in owner.functions:
        start = f"{summary(each)}{'' if each.is_method else static}{each.name}"
        if each.name.endswith("_async"):
            *_, inputs = overloads = list(declare_inputs(owner, each))
            finish = next(f for f in owner.functions if f.name == f"{each.name[:-6]}_finish")
            yield from (
                f"{start}({text}): Promise<{declare_result(finish)}>;" for text in overloads
            )
            yield f"{start}({inputs.replace('?:', ':')}, callback: Gio.AsyncReadyCallback): void;"
        else:
            for inputs in declare_inputs(owner, each):
                yield f"{start}({inputs}): {declare_result(each)};"


def declare_expression_methods() -> Iterator[str]:
    """An expression has a tensor's methods for elementwise operations and reductions."""
    tensor = GIR.classes["Tensor"]
    for each in tensor.functions:
        if "elementwise" in each.attributes or "reduction" in each.attributes:
            for inputs in declare_form(each, find_form(tensor, each), "Term"):
                yield f"{each.name}({inputs}): Expression;"


def declare() -> Iterator[str]:
    yield "declare namespace GTensor {"
    for name, owner in GIR.classes.items():
        yield f"{summary(owner)}class {name}{owner.parent and f' extends {owner.parent}'} {{"
        for value in owner.values:
            yield f"readonly {value.name.replace('-', '_')}: {type_of(value)};"
        yield from declare_functions(owner, "static ")
        if name == "Expression":
            yield from declare_expression_methods()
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
