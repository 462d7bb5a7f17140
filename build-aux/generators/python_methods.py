"""Writes the table of functions for Python's compiled module, whose methods.h describes it."""

from collections.abc import Iterator
from typing import Any

from gir import Function, Namespace, Value

# With arguments left out, these methods would look like NumPy's or PyTorch's but do otherwise.
MISLEADING = {"diff", "split", "svd"}

# What a parameter takes, by its type and by whether it is a list.
TAKES = {
    ("Tensor", False): "tensor",
    ("DataType", False): "data_type",
    ("Device", False): "device",
    ("Scalar", False): "scalar",
    ("gint", False): "int",
    ("gint64", False): "int64",
    ("gint64", True): "integers",
    ("gdouble", False): "number",
    ("gfloat", False): "number",
    ("gdouble", True): "numbers",
    ("gfloat", True): "numbers",
    ("gboolean", False): "flag",
}
# How a direct call passes argument number {0}.
PASSED = {
    "tensor": "each[{0}].object",
    "data_type": "each[{0}].object",
    "device": "each[{0}].object",
    "axis": "(gint) each[{0}].integer",
    "axes": "each[{0}].axes, each[{0}].length",
    "int": "(gint) each[{0}].integer",
    "choice": "each[{0}].integer",
    "int64": "each[{0}].integer",
    "integers": "each[{0}].integers, each[{0}].length",
    "number": "each[{0}].number",
    "flag": "(gboolean) each[{0}].integer",
}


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


def needs_method(function: Function) -> bool:
    """Whether it takes floats, can fail, or makes tensors, now or in the background."""
    takes_floats = any(each.type in ("gdouble", "gfloat") for each in function.inputs)
    can_fail = function.throws or function.name.endswith("_async")
    return function.result.type == "Tensor" or can_fail or takes_floats


def list_functions(gir: Namespace) -> Iterator[tuple[str, Function]]:
    # PyGObject must not make a subclass such as Int8DataType before it has its parent's override.
    for name, owner in gir.classes.items():
        if not owner.parent:
            yield from ((name, each) for each in owner.functions if needs_method(each))


def computes(owner: str, function: Function) -> bool:
    """Whether a 0-d result stands for a number, as the module's numbers.c explains."""
    if owner == "Generator" or function.name.startswith(("evaluate", "replay")):
        return True
    family = function.attributes.get("family", "ops/data")
    return family not in ("ops/arrange", "ops/create", "ops/data", "ops/indexing", "ops/views")


def find_takes(gir: Namespace, function: Function, value: Value) -> str:
    if value.type in gir.enumerations:
        return "choice"
    if value.kind in ("axis", "axis_set", "axis_list"):
        return "axes" if value.is_list else "axis"
    # A list of elements may be long, and isn't worth a second look.
    if value.name == "values" and value.type == "gint64":
        return "other"
    # A number may stand for a tensor in an operation, but not in a list of files or of parameters.
    if value.type == "Tensor" and "operation" not in function.attributes:
        return "other"
    return TAKES.get((value.type, value.is_list), "other")


def spell_defaults(gir: Namespace, function: Function) -> dict[str, str]:
    defaults = list_defaults(gir, function)
    # PyGObject lets nullable arguments be left off the end.
    for each in reversed(function.inputs):
        if not (each.nullable or each.name in defaults):
            break
        if not (each.is_list and each.kind):
            defaults.setdefault(each.name, None)
    return {name: repr(() if value == [] else value) for name, value in defaults.items()}


def describe(function: Function, defaults: dict[str, str]) -> str:
    """A docstring with a signature for `inspect`, which allows defaults only at the end."""
    items: list[str] = []
    is_optional = True
    for each in reversed(function.inputs):
        is_optional = is_optional and each.name in defaults
        items.insert(0, f"{each.name}={defaults[each.name]}" if is_optional else each.name)
    names = ", ".join(each.name for each in function.inputs)
    signature = ", ".join(["$self", "/", *items])
    return f"{function.name}({signature})\\n--\\n\\nCalls {function.symbol} ({names})."


def write_function(gir: Namespace, owner: str, function: Function, place: int) -> Iterator[str]:
    """Gives the function's definitions, and last its row of the table."""
    defaults = spell_defaults(gir, function)
    is_variadic = any(each.name == "user_data" for each in function.inputs)
    takes = [TAKES.get((owner, False), "other")] * function.is_method
    rows = [f'{{ "self", GT_TAKES_{each.upper()}, "self" }}' for each in takes]
    for each in function.inputs:
        takes.append(find_takes(gir, function, each))
        kind = each.type if takes[-1] == "choice" else takes[-1]
        default = f'"{defaults[each.name]}"' if each.name in defaults else "NULL"
        fields = f'"{each.name}", GT_TAKES_{takes[-1].upper()}, "{kind}", {int(each.nullable)}'
        rows.append(f"{{ {fields}, {default} }}")
    yield f"G_STATIC_ASSERT ({len(rows)} <= GT_MAX_PARAMETERS);"
    yield f"static GtPyParameter parameters_{place}[] = {{ {', '.join([*rows, '{ NULL }'])} }};"

    result = function.result
    gives_tensor = result.type == "Tensor" and result.is_owned and not result.is_list
    is_direct = (
        gives_tensor
        and function.throws
        and not (result.nullable or function.outputs)
        and all(each in PASSED for each in takes)
    )
    if is_direct:
        arguments = ", ".join([*(PASSED[each].format(i) for i, each in enumerate(takes)), "error"])
        yield f"static GTensor *call_{place} (const GtPyArgument *each, GError **error)"
        yield f"{{ return {function.symbol} ({arguments}); }}"
    yield f"static PyObject *method_{place} (PyObject *self, PyObject *const *arguments,"
    yield "  Py_ssize_t n_positional, PyObject *keywords)"
    yield f"{{ return gt_call_function (&gt_functions[{place}],"
    yield "  self, arguments, n_positional, keywords); }"

    entry = f"(PyCFunction) (void (*) (void)) method_{place}"
    doc = describe(function, defaults)
    definition = f'{{ "{function.name}", {entry}, METH_FASTCALL | METH_KEYWORDS, "{doc}" }}'
    call = f"call_{place}" if is_direct else "NULL"
    fields = f"{int(function.is_method)}, parameters_{place}, {len(rows)}, {int(is_variadic)}"
    origin = "GT_ORIGIN_COMPUTED" if computes(owner, function) else "GT_ORIGIN_OTHER"
    yield f'  {{ "{owner}", {definition}, {fields}, {origin}, {call} }},'


def write_table(gir: Namespace) -> Iterator[str]:
    yield '#include "methods.h"\n'
    yield '#pragma GCC diagnostic ignored "-Wmissing-field-initializers"\n'
    rows = []
    for place, (owner, function) in enumerate(list_functions(gir)):
        *definitions, row = write_function(gir, owner, function, place)
        rows.append(row)
        yield from definitions
    yield from ["\nGtPyFunction gt_functions[] = {", *rows, "};"]
    yield "const gsize gt_n_functions = G_N_ELEMENTS (gt_functions);"
