"""Expressions from text, and random ones beside the eager calls that they stand for."""

import math
from dataclasses import dataclass, field

import numpy as np
from gi.repository import GLib, GTensor

from support.arrays import (
    Tensor,
    broadcastable,
    data_type,
    random_array,
    random_axes,
    type_name,
    wrap,
)

Expression = GTensor.Expression
OPERATIONS = {
    name: GTensor.Operation.from_name(name).get_arity() for name in GTensor.Operation.list_names()
}
CHOICES = "where where lt le gt ge eq ne isnan logical_and logical_or fmin fmax exp".split()
ARITHMETIC = """add subtract multiply divide minimum maximum negative abs square reciprocal
sqrt""".split()
LITERALS = [0, 1, 2, -1, 3, 0.0, -0.0, 1.0, 2.0, 0.5, 0.1, -4.0, 1e30, math.inf, True]
MISFITS = (GTensor.Error.TYPE, GTensor.Error.SHAPE, GTensor.Error.NAME, GTensor.Error.OVERFLOW)


def arguments(inputs):
    tensors = [wrap(value) if isinstance(value, np.ndarray) else value for value in inputs.values()]
    return list(inputs), tensors


def evaluate(text, **inputs):
    return Tensor.evaluate(text, *arguments(inputs), None)


def evaluate_all(text, **inputs):
    return Tensor.evaluate_all(text, *arguments(inputs), None)


def interpret(text, **inputs):
    return Expression.parse(text).interpret(*arguments(inputs))


def explain(text, **inputs):
    return Expression.parse(text).explain(*arguments(inputs))


def literal(value):
    kinds = {bool: Tensor.literal_boolean, int: Tensor.literal_int64, float: Tensor.literal_double}
    return kinds[type(value)](value)


@dataclass
class RandomProgram:
    """Statements, each of which is also run eagerly. Those that eager calls refuse are left out."""

    rng: np.random.Generator
    inputs: dict = field(default_factory=dict)
    values: dict = field(default_factory=dict)
    statements: list = field(default_factory=list)

    def add_inputs(self, shape, types, count, special=True):
        for _ in range(count):
            own = broadcastable(self.rng, shape) if self.inputs else shape
            name = f"x{len(self.inputs)}"
            self.inputs[name] = wrap(random_array(self.rng, self.pick(types), own, special))
            self.values[name] = self.inputs[name]

    def pick(self, choices):
        return choices[self.rng.integers(len(choices))]

    def operand(self):
        """Recent values more often, so that graphs are deep as well as wide."""
        names = list(self.values)
        name = self.pick(names[-2:] if self.rng.random() < 0.6 else names)
        return name, self.values[name]

    def state(self, text, compute):
        try:
            value = compute()
        except GLib.Error as error:
            # Operands that are drawn at random may not go together.
            assert error.code in MISFITS, error.message
            return
        name = f"v{len(self.statements)}"
        self.statements.append(f"{name} = {text}")
        self.values[name] = value

    def add_literal(self):
        value = self.pick(LITERALS)
        if self.rng.random() < 0.7:
            self.state(repr(value), lambda: literal(value))
        else:
            name = f"x{len(self.inputs)}"
            self.inputs[name] = self.values[name] = literal(value)

    def add_operation(self, names):
        name = self.pick(names)
        texts, tensors = zip(*(self.operand() for _ in range(OPERATIONS[name])), strict=True)
        self.state(f"{name}({', '.join(texts)})", lambda: Tensor.call(name, tensors, None))

    def add_choice(self):
        """A `where` whose condition nothing else uses."""

        def call(name, *operands):
            texts, tensors = zip(*operands, strict=True)
            return f"{name}({', '.join(texts)})", Tensor.call(name, tensors, None)

        def compare():
            return call(self.pick("lt le gt ge eq ne".split()), self.operand(), self.operand())

        def branch():
            return ("0", literal(0)) if self.rng.random() < 0.3 else self.operand()

        condition = compare()
        if self.rng.random() < 0.4:
            other = self.pick([compare(), call("isnan", self.operand())])
            condition = call(self.pick(["logical_and", "logical_or"]), condition, other)
        text, value = call("where", condition, branch(), self.operand())
        if self.rng.random() < 0.5:
            text, value = call("where", condition, self.operand(), branch())
        self.state(text, lambda: value)

    def add_cast(self, types):
        (text, tensor), name = self.operand(), self.pick(types)
        self.state(f"astype({text}, {name})", lambda: tensor.astype(data_type(name)))

    def add_reduction(self, names):
        (text, tensor), name = self.operand(), self.pick(names)
        rank = tensor.get_n_dimensions()
        axes = [-1] if rank and self.rng.random() < 0.5 else random_axes(self.rng, rank)
        keeps = bool(self.rng.random() < 0.7)
        self.state(
            f"{name}({text}, axis={axes}, keepdims={keeps})",
            lambda: getattr(tensor, f"{name}_axes")(axes, keeps),
        )

    def finish(self):
        """The text, and what eager calls gave for each of its outputs."""
        names = list(self.values)
        outputs = [names[-1], *(self.pick(names) for _ in range(self.rng.integers(3)))]
        text = "\n".join([*self.statements, ", ".join(outputs)])
        return text, [self.values[name] for name in outputs]

    def has_type(self, types):
        return any(type_name(value) in types for value in self.values.values())
