"""Rows of the table for an operation that has none written, from its declaration.

The first row has every default. Each further one changes a single argument: it gives a number
another value, turns a flag over, picks another member or axis, or supplies an optional tensor.
Tensors have the shape (3, 4). An operation for which that makes no valid call needs rows of its own
in table.py.
"""

from dataclasses import replace

import numpy as np
from gi.repository import GLib, GTensor

from gradients.case import case, floats, leaf, x
from support.arrays import unwrap
from support.declarations import FUNCTIONS, GIR

# The inputs come from the first of these in which the results are finite.
RANGES = [(-2, 2), (0.3, 2), (0.1, 0.9), (1.2, 3)]


def list_values(parameter, operand, data_type):
    """The usual value of a parameter, and then the others to try."""
    kind, optional = parameter.kind, parameter.has_default

    def usual(otherwise):
        return parameter.default if optional else otherwise

    if kind == "tensor":
        return [None, operand] if optional else [operand]
    if kind == "choice":
        members = GIR.enumerations[parameter.type].members
        ordered = sorted(members, key=lambda name: name != usual(None))
        return [getattr(getattr(GTensor, parameter.type), name.upper()) for name in ordered]
    if kind == "number":
        return [usual(0.5), 0.75 * usual(0.5) or 0.25]
    if kind == "integer":
        return [usual(1), usual(1) + 1]
    if kind == "flag":
        return [usual(False), not usual(False)]
    if kind in ("axis", "loose_axis"):
        return [usual(-1), (usual(-1) + 1) % 2]
    if kind == "data_type":
        return [usual("f64") and data_type(usual("f64"))]
    if kind == "scalar":
        return [*[None] * optional, GTensor.Scalar.from_double(0.5)]
    plain = {"tensors": [operand, operand], "axis_set": [0], "axis_list": [1, 0]}
    assert optional or kind in plain, f"table.py needs a row that has a value for {parameter.name}"
    return [*([parameter.default] if optional else []), *([plain[kind]] if kind in plain else [])]


def vary(function, operand, data_type):
    choices = [[operand]] if function.is_method else []
    choices += [list_values(each, operand, data_type) for each in function.inputs]
    usual = [values[0] for values in choices]
    yield case(function.name, *usual)
    for place, values in enumerate(choices):
        for value in values[1:]:
            yield case(function.name, *usual[:place], value, *usual[place + 1 :])


def run(row):
    """Each input spans its whole range."""
    ramps = [np.linspace(s.low, s.high, np.prod(s.shape, dtype=int)) for s in row.inputs]
    return row([leaf(ramp.reshape(s.shape)) for ramp, s in zip(ramps, row.inputs, strict=True)])


def is_finite(row):
    return all(np.isfinite(unwrap(result)).all() for result in floats(run(row)))


def with_needs(row):
    """An operation may refuse an empty axis, as a maximum does, but only for its shape."""
    needs = {}
    for length in {n for spec in row.inputs for n in spec.shape}:
        try:
            run(row.emptied(length))
        except GLib.Error:
            needs[length] = ("SHAPE",)
    return replace(row, needs=needs, inputs=[])


def derive(function, data_type):
    """Gives the name of a group of table.py, and a row for it, for each of the function's cases."""
    for low, high in RANGES:
        rows = list(vary(function, x(3, 4, low=low, high=high), data_type))
        if all(map(is_finite, rows)):
            break
    for row in rows:
        results = floats(run(row))
        if any(result.get_requires_grad() for result in results):
            yield "DIFFERENTIABLE", with_needs(row)
        else:
            yield "CONSTANT" if results else "DISCRETE", row


def derive_rows(written, data_type):
    """For each function from tensors to tensors whose name isn't in `written`."""
    for name, function in FUNCTIONS.items():
        takes = function.is_method or any(each.type == "Tensor" for each in function.inputs)
        if name not in written and takes and function.result.type == "Tensor":
            yield from derive(function, data_type)
