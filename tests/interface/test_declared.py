"""Every operation is declared, and its declaration is the one source of its defaults."""

import ast
import importlib
import re

import pytest

from languages.programs import ROOT
from support.declarations import DECLARATIONS, GIR

# The functions that give or change tensors but are no operations, as patterns of their C names.
EXEMPT = {
    "a getter hands out a tensor that exists": r"(\w+_)?get_\w+|bundle_lookup|scope_keep",
    "files, and exchange with other libraries": r"(load|save|reader|writer)\w*|to_arrow",
    "literals and host data are inputs, not results": r"new|wrap|(from|literal)_\w+",
    "an iterator has a state": r"iterator_\w+",
    "these run operations that are given by name or as text": r"call|(evaluate|expression)\w*",
    "these spare a binding an argument's object": r"operation_call_with_number|read_at_integers",
    "automatic differentiation works on the records of operations": (
        r"backward|gradients|detach|set_grad|set_requires_grad|with_gradient_rule|depends_only_on"
        r"|to_variable|value_and_gradients|clip_grad_value"
    ),
}
EVERY_FUNCTION = [each for owner in GIR.classes.values() for each in owner.functions]


def computes(function):
    writes = function.throws and function.result.type == "gboolean"
    return function.result.type == "Tensor" or (
        writes and function in GIR.classes["Tensor"].functions
    )


def test_every_function_that_computes_or_views_is_declared():
    undeclared = [
        each.symbol.removeprefix("gtensor_")
        for each in filter(computes, EVERY_FUNCTION)
        if "operation" not in each.attributes
    ]
    assert [name for name in undeclared if not re.fullmatch("|".join(EXEMPT.values()), name)] == []
    for reason, pattern in EXEMPT.items():
        assert any(re.fullmatch(pattern, name) for name in undeclared), reason


@pytest.mark.parametrize("name", [name for name, each in DECLARATIONS.items() if each["functions"]])
def test_a_declaration_has_the_parameters_of_its_functions(name):
    """A twin may leave some out, as `sum` does the axes. A method's receiver has no fixed name."""
    functions = [each for each in EVERY_FUNCTION if each.attributes.get("operation") == name]
    assert {each.symbol for each in functions} == set(DECLARATIONS[name]["functions"])
    declared = [each["name"] for each in DECLARATIONS[name]["parameters"]]
    receiver = declared[:1] if any(each.is_method for each in functions) else []
    public = {value.name for each in functions for value in each.parameters}
    assert set(declared) == public | set(receiver)


def test_python_repeats_no_default():
    """A hand-written function takes them from `_gtensor_native.defaults`."""
    defaults = importlib.import_module("_gtensor_native.defaults")
    renamed = {"keepdims": "keep_dimensions", "eps": "epsilon", "k": "offset"}
    repeated = []
    for path in (ROOT / "tensor-glib/bindings/python/gtensor").rglob("*.py"):
        for node in ast.parse(path.read_text()).body:
            if not isinstance(node, ast.FunctionDef):
                continue
            declared = getattr(defaults, f"{node.name}_axes", getattr(defaults, node.name, None))
            positional = [*node.args.posonlyargs, *node.args.args]
            pairs = [*zip(reversed(positional), reversed(node.args.defaults), strict=False)]
            for parameter, value in [
                *pairs,
                *zip(node.args.kwonlyargs, node.args.kw_defaults, strict=True),
            ]:
                own = getattr(declared, renamed.get(parameter.arg, parameter.arg), None)
                if own is not None and value is not None and ast.unparse(value) == repr(own):
                    repeated.append(f"{node.name}: {parameter.arg}")
    assert repeated == []
