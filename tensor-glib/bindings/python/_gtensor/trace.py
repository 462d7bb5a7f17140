"""The state of `gtensor.fuse` while it traces a function, by calling it on expressions.

An expression has no type or shape, yet a traced function may ask for `x.shape`, or for `float(n)`
of a number that it was passed. The answer comes from an *example*: a tensor that is inferred from
the arguments of the call being traced. The trace notes each such question, since its expression is
then valid only for calls that give the same answer.
"""

from collections.abc import Callable, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from _gtensor.convert import PLAIN, as_operand, to_number
from _gtensor.native import GTensor
from _gtensor_native import compiled


class Step(NamedTuple):
    """How an expression was made: `result` is `make(*operands)`."""

    result: Any
    make: Callable[..., Any]
    operands: Sequence[Any]


class Example(NamedTuple):
    """A tensor with the type, shape and names of an expression's value in the call being traced."""

    expression: Any
    tensor: Any
    # If the expression is made of plain numbers alone, the names of those inputs. The tensor then
    # holds the value itself.
    numbers: frozenset[str] | None
    # Whether a step on the way may have been an integer past 64 bits, which a tensor rounds.
    is_rounded: bool = False


@dataclass
class Trace:
    # The value of each input in the call being traced: the arguments, then what was captured.
    inputs: list[Any] = field(default_factory=list)
    # The place in that list of each input, by its name.
    places: dict[str, int] = field(default_factory=dict)
    # What the function read: types or shapes, a tensor's elements, or the numbers at these places.
    reads_layout: bool = False
    reads_values: bool = False
    numbers_read: set[int] = field(default_factory=set)
    # These are keyed by `id`. Each keeps its object alive, so that no other can take the same `id`.
    captured: dict[int, Any] = field(default_factory=dict)
    steps: dict[int, Step] = field(default_factory=dict)
    examples: dict[int, Example] = field(default_factory=dict)

    def add_input(self, value: Any) -> Any:
        """Gives the expression that stands for the value."""
        stand_in = GTensor.Expression.argument(len(self.inputs))
        self.places[str(stand_in)] = len(self.inputs)
        self.inputs.append(value)
        return stand_in

    def capture(self, array: Any) -> Any:
        """Like `add_input`, but an array that is used many times becomes a single input."""
        if id(array) not in self.captured:
            self.captured[id(array)] = self.add_input(array)
        return self.captured[id(array)]

    def find_example(self, expression: Any) -> Example:
        """Infers each step only once, since a function may ask for a shape after every one."""
        pending = [expression]
        while pending:
            last = pending[-1]
            step = None if self._has_example(last) else self.steps.get(id(last))
            if step is not None and not all(map(self._has_example, step.operands)):
                pending += step.operands
            elif not self._has_example(pending.pop()):
                self.examples[id(last)] = self._make_example(last)
        return self.examples[id(expression)]

    def find_number(self, expression: Any) -> Any:
        """The value of an expression that is made of plain numbers alone, or else None."""
        example = self.find_example(expression)
        if example.numbers is None:
            return None
        self.numbers_read.update(map(self.places.__getitem__, example.numbers))
        tensor = example.tensor
        if example.is_rounded:
            literals = [self._input_example(name).tensor for name in example.numbers]
            tensor = expression.evaluate_all(list(example.numbers), literals, None)[0]
        return to_number(tensor.to_scalar())

    def _has_example(self, expression: Any) -> bool:
        example = self.examples.get(id(expression))
        return example is not None and not example.tensor.is_released()

    def _input_example(self, name: str) -> Example:
        value = self.inputs[self.places[name]]
        numbers = frozenset([name]) if isinstance(value, PLAIN) else None
        return Example(None, as_operand(value), numbers)

    def _make_example(self, expression: Any) -> Example:
        if (step := self.steps.get(id(expression))) is None:
            names = [name for name in expression.get_input_names() if name in self.places]
            operands, formula = list(map(self._input_example, names)), expression
        else:
            names = [f"operand{i}" for i in range(len(step.operands))]
            operands = [self.examples[id(operand)] for operand in step.operands]
            formula = step.make(*map(GTensor.Expression.input, names))

        tensors = [operand.tensor for operand in operands]
        sets = [operand.numbers for operand in operands if operand.numbers is not None]
        numbers = frozenset().union(*sets) if len(sets) == len(operands) else None
        # A literal is evaluated, since its value affects the types of the steps that use it.
        if numbers is not None or all(tensor.is_literal() for tensor in tensors):
            tensor = formula.evaluate_all(names, tensors, None)[0]
            is_large = tensor.get_size() == 1 and abs(to_number(tensor.to_scalar())) >= 2**63
            is_rounded = is_large or any(operand.is_rounded for operand in operands)
            return Example(expression, tensor, numbers, is_rounded)
        return Example(expression, formula.check(names, tensors)[0], None)


current: ContextVar[Trace | None] = ContextVar("trace", default=None)
compiled.set_hook("get_trace", current.get)


def derive(make: Callable[..., Any], *operands: Any) -> Any:
    """Gives the expression `make(*operands)`, and notes how it was made."""
    result = make(*operands)
    if (tracing := current.get()) is not None:
        tracing.steps[id(result)] = Step(result, make, operands)
    return result
