"""Writes a function of Python's `gtensor` for each operation that has no hand-written one.

The declaration ((tensor, self), (axis, axis, -1)) of softmax, in nn/, gives this in gtensor.nn:

    def softmax(x: Tensor, /, axis: Axis = -1) -> Tensor:
        x = as_tensor(x)
        return C.softmax(x, find_axis(x, axis))

As in PyTorch, a function of gtensor.nn takes all but its first argument by position or by keyword.
Any other follows the array API standard: required arguments by position, and options by keyword.
python_forms.py lists the exceptions.
"""

import re
from collections.abc import Iterator

import python_forms as forms
from gir import Function, Namespace, Value

IMPORTS = """from collections.abc import Sequence
from operator import index
from typing import Literal, NamedTuple

from _gtensor.convert import Operand, as_operand, as_operands, as_source, as_tensor, clamp_index
from _gtensor.data_type import DataTypeLike, as_data_type
from _gtensor.device import DeviceLike, as_device
from _gtensor.methods import C
from _gtensor.subscript import Key
from _gtensor_native.compiled import as_subscript
from gtensor._arguments import *
from gtensor._classes import Tensor
from gtensor._elementwise import make_binary, make_ternary, make_unary
from gtensor._reductions import make_reduction
from gtensor.random import Generator
"""
# A parameter's annotation, and the code that converts its value `{0}`, where `{x}` is the first
# tensor. A parameter is looked up by its kind and name, then by its kind, and then by its class.
CONVERSIONS = {
    "tensor": ("Tensor", "as_tensor({0})"),
    "tensor scale": ("Operand", "as_operand({0})"),
    "tensor target": ("Tensor", "as_tensor({0}, {x}.dtype)"),
    "tensor tolerance": ("float | Tensor", "as_operand({0})"),
    "tensor values": ("Operand", "as_source({0}, {x})"),
    "tensors": ("Sequence[Tensor]", "list(map(as_tensor, {0}))"),
    "axis": ("Axis", "find_axis({x}, {0})"),
    "axis_set": ("Axes", "find_axes({x}, {0})"),
    "axis_list": ("Axes", "find_axes({x}, {0})"),
    "loose_axis": ("int", "index({0})"),
    "shared_axis": ("Axis", "shared_axis({x}, x2, {0})"),
    "integer": ("int", "index({0})"),
    "integer offset": ("int", "clamp_index({0})"),
    "integers": ("Shape", "as_integers({0})"),
    "number": ("float", "{0}"),
    "numbers": ("Sequence[float]", "{0}"),
    "flag": ("bool", "{0}"),
    "text": ("str", "{0}"),
    "names": ("Names", "as_names({0})"),
    "DataType": ("DataTypeLike", "as_data_type({0})"),
    "Device": ("DeviceLike", "as_device({0})"),
    "Generator": ("Generator", "{0}._native"),
    "Scalar": ("Operand", "as_operand({0}).to_scalar()"),
    "Subscript": ("Key", "as_subscript({0}, {x})"),
}


def is_optional(value: Value) -> bool:
    return value.has_default or "absent" in value.attributes


def spell_default(value: Value) -> str:
    if not value.has_default or value.default in (None, []):
        return "None"
    if value.type == "DataType":
        return f"as_data_type({value.default!r})"
    return repr(float(value.default) if value.type == "gdouble" else value.default)


def lay_out(name: str, function: Function, module: str) -> tuple[list[str], dict[str, str]]:
    """The items of the signature, with "/" and "*", and the Python name for each C name."""
    names = {"self": "x"} if function.is_method else {}
    for each in function.inputs:
        names[each.name] = forms.RENAMED.get(each.name, each.name)
    if "other" in names and function.is_method:
        names["self"] = "x1"
    if name in forms.SIGNATURES:
        names |= {c: own for own, c in re.findall(r"(\w+)=(\w+)", forms.SIGNATURES[name])}
        return re.sub(r"=\w+", "", forms.SIGNATURES[name]).split(", "), names
    options = [names[each.name] for each in function.inputs if is_optional(each)]
    required = [each for each in names.values() if each not in options]
    n_unnamed = 1 if module == "gtensor.nn" else len(required)
    star = ["*"] if options and module != "gtensor.nn" and name not in forms.BY_POSITION else []
    slash = ["/"] if required else []
    return [*required[:n_unnamed], *slash, *required[n_unnamed:], *star, *options], names


def convert(gir: Namespace, value: Value, names: dict[str, str], x: str) -> tuple[str, str]:
    """The parameter as the signature has it, and the argument for C."""
    name = names[value.name]
    kind = "shared_axis" if value.kind.endswith("axis") and "other" in names else value.kind
    if value.type in gir.enumerations:
        annotation = f"Literal{list(gir.enumerations[value.type].members)}"
        code = f"choose({name!r}, {name}, MEMBERS[{value.type!r}])"
    else:
        key = next(filter(CONVERSIONS.get, [f"{kind} {value.name}", kind, value.type]))
        annotation, code = CONVERSIONS[key][0], CONVERSIONS[key][1].format(name, x=x)
    if not is_optional(value):
        return f"{name}: {annotation}", name if name == "x2" else code
    if spell_default(value) != "None":
        return f"{name}: {annotation} = {spell_default(value)}", code
    guard = f"None if {name} is None else " if value.has_default else ""
    return f"{name}: {annotation} | None = None", guard + code


def describe(gir: Namespace, function: Function, names: dict[str, str]) -> str:
    """The doc comment, in Python's words. That of `sum_axes` refers to that of `sum` for most."""
    name = function.name.removesuffix("_axes")
    plain = next(each for each in gir.classes["Tensor"].functions if each.name == name)
    doc = function.doc.replace(f"Like gtensor_{name}(), along some axes.", plain.doc)
    notes = {each.name: " ".join(each.doc.split()) for each in function.inputs + plain.inputs}
    if "axes" in notes and function is not plain:
        notes["axes"] = "the axes to work along, or None for all; negative ones count from the end"
    text = "\n\n".join([doc, "\n".join(f"@{key}: {note}" for key, note in notes.items())]).strip()
    text = re.sub(r"@(\w+)", r"`\1`", text)
    words = {
        r"`[^`]*`": lambda code: re.sub(r"\w+", lambda c: names.get(c[0], c[0]), code[0]),
        r"gtensor_(\w+)\(\)": lambda c: f"`{forms.RENAMED.get(c[1], c[1])}`",
        r"[%#](\w+)": lambda c: forms.CONSTANTS.get(c[1], c[0]),
    }
    for pattern, translate in words.items():
        text = re.sub(pattern, translate, text)
    return repr(text)


def name_results(name: str, function: Function) -> str:
    fields = " ".join(each.name for each in function.outputs)
    return forms.RESULTS.get(name, f"{name.title().replace('_', '')}Result values {fields}")


def write_function(gir: Namespace, name: str, function: Function, module: str) -> Iterator[str]:
    items, names = lay_out(name, function, module)
    x = names["self"] if function.is_method else f"as_tensor({items[0]}[0])"
    converted = {names[each.name]: convert(gir, each, names, x) for each in function.inputs}
    parameters = {x: f"{x}: Tensor"} | {key: text for key, (text, _) in converted.items()}
    if name in forms.TAKE_NUMBERS:
        parameters |= {"x1": "x1: Operand", "x2": "x2: Operand"}
    arguments = ", ".join(code for _, code in converted.values())
    call = f"C.{function.name}({f'{x}, ' * function.is_method}{arguments})"

    result, body = "Tensor", f"return {call}"
    if function.outputs:
        result = name_results(name, function).split()[0]
        body = f"return {result}(*{call})"
    elif function.result.is_list:
        result, body = "tuple[Tensor, ...]", f"return tuple({call})"
    elif function.attributes["gives"] == "flag":
        result, body = "None", call
    yield f"def {name}({', '.join(parameters.get(each, each) for each in items)}) -> {result}:"
    yield f"    {describe(gir, function, names)}"
    if name in forms.TAKE_NUMBERS:
        yield "    x1, x2 = as_operands(x1, x2)"
    elif "x2" in items:
        yield "    x1, x2 = as_tensor(x1), as_tensor(x2)"
    elif function.is_method:
        yield f"    {x} = {'as_target' if result == 'None' else 'as_tensor'}({x})"
    yield f"    {body}\n\n"


def list_operations(gir: Namespace, module: str, hand_written: set[str]) -> dict[str, Function]:
    """Of twins such as sum and sum_axes, the one with axes does the work of both."""
    found = {}
    for each in sorted(gir.classes["Tensor"].functions, key=lambda each: each.name):
        name = forms.RENAMED.get(each.name, each.name).removesuffix("_axes")
        family = "ops/linalg" if name in forms.IN_LINALG else each.attributes.get("family", "")
        homes = {"nn": "gtensor.nn", "ops/linalg": "gtensor.linalg"}
        home = next((homes[key] for key in homes if family.startswith(key)), "gtensor")
        if family and home == module and name not in hand_written | forms.ONLY_METHODS:
            found[name] = each
    return found


def write_module(gir: Namespace, module: str, hand_written: set[str]) -> Iterator[str]:
    operations = list_operations(gir, module, hand_written)
    yield f"{IMPORTS}\n__all__ = {list(operations)}\n"
    results = {name_results(name, each) for name, each in operations.items() if each.outputs}
    for cls, *fields in map(str.split, sorted(results)):
        yield f"class {cls}(NamedTuple):" + "".join(f"\n    {field}: Tensor" for field in fields)
    yield f"\n# Where users and pickles find the functions below.\n__name__ = {module!r}\n"
    for name, function in operations.items():
        if function.name in gir.elementwise:
            arity = ["unary", "binary", "ternary"][len(function.inputs)]
            yield f"{name} = make_{arity}({function.name!r}, {name!r})"
        elif [each.name for each in function.inputs] == ["axes", "keep_dimensions"]:
            yield f"{name} = make_reduction({name!r}, {describe(gir, function, forms.RENAMED)})"
        else:
            yield from write_function(gir, name, function, module)


def write_defaults(gir: Namespace) -> Iterator[str]:
    """For the hand-written functions, which say `axis: Axis = defaults.sort.axis`."""
    yield "from typing import Final\n"
    functions = {each.name: each for owner in gir.classes.values() for each in owner.functions}
    for name, function in functions.items():
        values = [each for each in function.inputs if each.has_default and each.type != "DataType"]
        yield from [f"class {name}:"] if values else []
        yield from (f"    {each.name}: Final = {spell_default(each)}" for each in values)
