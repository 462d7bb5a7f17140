"""What is known while `gtensor.fuse` runs a function on expressions."""

from collections.abc import Callable, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from _gtensor.convert import PLAIN, as_operand, to_number
from _gtensor.native import GTensor


class Step(NamedTuple):
    """How an expression was made: `result` is `make(*operands)`."""

    result: Any
    make: Callable[..., Any]
    operands: Sequence[Any]


class Example(NamedTuple):
    """A tensor with the type, shape and names of an expression's value in the call being traced."""

    expression: Any
    tensor: Any
    # If it is made of plain numbers alone, their names. The tensor then holds the value itself.
    numbers: frozenset[str] | None
    # Whether a step on the way may have been an integer past 64 bits, which a tensor rounds.
    is_rounded: bool = False


@dataclass
class Trace:
    # The value of each input in the call being traced: the arguments, then what was captured.
    inputs: dict[str, Any] = field(default_factory=dict)
    # What the function looked at. Its expression holds only while that stays the same.
    reads_layout: bool = False
    reads_values: bool = False
    numbers_read: set[str] = field(default_factory=set)
    # The rest is by identity. Each object is held, so that no other can take its identity.
    captured_names: dict[int, str] = field(default_factory=dict)
    steps: dict[int, Step] = field(default_factory=dict)
    examples: dict[int, Example] = field(default_factory=dict)

    def capture(self, array: Any) -> str:
        name = self.captured_names.setdefault(id(array), f"captured{len(self.inputs)}")
        self.inputs[name] = array
        return name

    def find_example(self, expression: Any) -> Example:
        """Checks each step only once, since a function may ask for a shape after every one."""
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
        """The value of what is made of plain numbers alone, or else None."""
        example = self.find_example(expression)
        if example.numbers is None:
            return None
        self.numbers_read |= example.numbers
        tensor = example.tensor
        if example.is_rounded:
            literals = [as_operand(self.inputs[name]) for name in example.numbers]
            tensor = expression.evaluate_all(list(example.numbers), literals, None)[0]
        return to_number(tensor.to_scalar())

    def _has_example(self, expression: Any) -> bool:
        example = self.examples.get(id(expression))
        return example is not None and not example.tensor.is_released()

    def _input_example(self, name: str) -> Example:
        value = self.inputs[name]
        numbers = frozenset([name]) if isinstance(value, PLAIN) else None
        return Example(None, as_operand(value), numbers)

    def _make_example(self, expression: Any) -> Example:
        if (step := self.steps.get(id(expression))) is None:
            names = [name for name in expression.get_input_names() if name in self.inputs]
            operands, formula = list(map(self._input_example, names)), expression
        else:
            names = [f"operand{i}" for i in range(len(step.operands))]
            operands = [self.examples[id(operand)] for operand in step.operands]
            formula = step.make(*map(GTensor.Expression.input, names))

        tensors = [operand.tensor for operand in operands]
        sets = [operand.numbers for operand in operands if operand.numbers is not None]
        numbers = frozenset().union(*sets) if len(sets) == len(operands) else None
        # The value of a literal has a say in the types of what is made from it.
        if numbers is not None or all(tensor.is_literal() for tensor in tensors):
            tensor = formula.evaluate_all(names, tensors, None)[0]
            is_large = tensor.get_size() == 1 and abs(to_number(tensor.to_scalar())) >= 2**63
            is_rounded = is_large or any(operand.is_rounded for operand in operands)
            return Example(expression, tensor, numbers, is_rounded)
        return Example(expression, formula.check(names, tensors)[0], None)


current: ContextVar[Trace | None] = ContextVar("trace", default=None)


def note_value_read() -> None:
    """A number that a traced function takes from a tensor may differ at its next call."""
    if (tracing := current.get()) is not None:
        tracing.reads_values = True


def derive(make: Callable[..., Any], *operands: Any) -> Any:
    """Gives the expression `make(*operands)`, and notes how it was made."""
    result = make(*operands)
    if (tracing := current.get()) is not None:
        tracing.steps[id(result)] = Step(result, make, operands)
    return result
