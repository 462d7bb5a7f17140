"""Each composite operation gives the value of its declared formula, worked out in long double.

That covers a back end's kernel for the operation, and how the parameters reach the formula. A
formula is left to the operation's own tests if it uses a name that only its definition knows.
"""

import ast

import numpy as np
import pytest
from gi.repository import GTensor

from gradients.derived import derive
from support.arrays import DTYPES, data_type, unwrap, wrap
from support.declarations import DECLARATIONS, FUNCTIONS
from support.functions import FUNCTIONS as INEXACT
from support.networks import EPSILONS

# An operation that NumPy lacks is None here, so that a formula that uses it fails the test.
_NAMES = [*GTensor.Operation.list_names(), *"max mean min prod sum inf nan".split()]
VOCABULARY = {name: getattr(np, name, None) for name in _NAMES}
VOCABULARY |= INEXACT | {"true": True, "false": False, "is_f64": True, "wide": np.longdouble}


def parse(name):
    return ast.parse(DECLARATIONS[name]["formula"].strip())


def is_self_contained(name):
    nodes = list(ast.walk(parse(name)))
    names = [node for node in nodes if isinstance(node, ast.Name)]
    known = {node.id for node in names if isinstance(node.ctx, ast.Store)} | set(VOCABULARY)
    known |= {"self", *(each.name for each in FUNCTIONS[name].inputs if each.kind != "choice")}
    return {node.id for node in names} <= known


class Elementwise(ast.NodeTransformer):
    """In a formula, `and`, `or` and `not` work on each element."""

    def visit_BoolOp(self, node):
        function = "_all" if isinstance(node.op, ast.And) else "_any"
        return ast.Call(ast.Name(function, ast.Load()), list(map(self.visit, node.values)), [])

    def visit_UnaryOp(self, node):
        node = self.generic_visit(node)
        return ast.UnaryOp(ast.Invert(), node.operand) if isinstance(node.op, ast.Not) else node


def evaluate(name, arguments):
    *statements, value = ast.unparse(Elementwise().visit(parse(name))).splitlines()
    names = VOCABULARY | arguments
    names["_all"] = lambda *masks: np.all(np.broadcast_arrays(*masks), 0)
    names["_any"] = lambda *masks: np.any(np.broadcast_arrays(*masks), 0)
    exec("\n".join(statements), names)
    return eval(value, names)


COMPOSITES = [
    name
    for name in FUNCTIONS
    if "formula" in DECLARATIONS.get(name, {}) and is_self_contained(name)
]


def test_there_are_composites():
    assert {"relu", "silu"} <= set(COMPOSITES)


@pytest.mark.parametrize("type_name", ["f64", "f32"])
@pytest.mark.parametrize("name", COMPOSITES)
def test_against_the_formula(rng, name, type_name):
    names = ["self", *(each.name for each in FUNCTIONS[name].inputs)]
    # What stands for an absent tensor is the definition's choice.
    rows = [row for _, row in derive(FUNCTIONS[name], data_type) if None not in row.arguments]
    assert rows or sum(each.kind == "tensor" for each in FUNCTIONS[name].inputs) > 1
    for row in rows:
        arrays = [spec.draw(rng).astype(DTYPES[type_name]) for spec in row.inputs]
        wide = row.with_inputs([each.astype(np.longdouble) for each in arrays])
        expected = evaluate(name, dict(zip(names, wide, strict=True)))
        (result,) = row([wrap(each) for each in arrays])
        bound = 16 * EPSILONS[type_name] * max(1, abs(expected).max())
        np.testing.assert_allclose(unwrap(result), expected, 0, float(bound), False)
