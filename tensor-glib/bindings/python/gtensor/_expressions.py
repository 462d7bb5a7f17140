"""`evaluate` and `fuse`, which run a formula in one pass over memory.

`fuse` traces a function: it calls the function with expressions in place of its tensors, and keeps
the expression that comes back. C names the inputs, reuses compiled plans and runs the expression
(ops/evaluate/trace.c). This module decides what only Python can know: which arguments are tensors,
and whether a trace still stands for the function.
"""

import functools
import sys
import weakref
from collections.abc import Callable, Collection, Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any, ParamSpec, TypeVar

from _gtensor import trace, trees
from _gtensor.convert import PLAIN, as_operand, is_operand
from _gtensor.expression import are_symbolic, as_expression
from _gtensor.snapshot import Snapshot
from gtensor._classes import Expression, Tensor

__all__ = ["evaluate", "fuse"]

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")

_MAX_TRACES = 64


def _as_inputs(values: Collection[Any]) -> list[Tensor]:
    """NumPy's integers become literals, so that `2**-k` is a fraction in a loop over `arange`.

    Beside an array of integers they keep their types, which then have a say in the result's.
    """
    tensors = list(map(as_operand, values))
    numpy = sys.modules.get("numpy")
    if numpy is None or not any(isinstance(value, numpy.integer) for value in values):
        return tensors
    pairs = list(zip(values, tensors, strict=True))
    arrays = [x for value, x in pairs if not isinstance(value, (numpy.integer, *PLAIN))]
    if not all(x.dtype.is_float() or x.dtype.is_complex() for x in arrays):
        return tensors
    return [as_operand(int(value)) if isinstance(value, numpy.integer) else x for value, x in pairs]


def _substitute(formula: Expression, values: dict[str, Expression]) -> Any:
    names = formula.get_input_names()
    operands = [values[name] if name in values else Expression.input(name) for name in names]
    return trace.derive(lambda *each: formula.substitute(names, each), *operands)


def evaluate(formula: str | Expression, /, **inputs: Any) -> Any:
    """Computes a formula over tensors, arrays and numbers. Several outputs make a tuple."""
    outputs: Sequence[Tensor | Expression]
    if are_symbolic(*inputs.values()):
        parsed = Expression.parse(formula) if isinstance(formula, str) else formula
        values = {name: as_expression(value) for name, value in inputs.items()}
        outputs = [
            _substitute(parsed.get_output(index), values) for index in range(parsed.get_n_outputs())
        ]
    else:
        owner: Any = Tensor if isinstance(formula, str) else Expression
        tensors = _as_inputs(inputs.values())
        outputs = owner.evaluate_all(formula, list(inputs), tensors, None)
    return outputs[0] if len(outputs) == 1 else tuple(outputs)


def _is_traced(value: object) -> bool:
    # NumPy's scalar types have the attributes of arrays.
    return isinstance(value, Tensor) or (is_operand(value) and not isinstance(value, bool | type))


def _watch(array: Any) -> Callable[[], Any]:
    """A weak reference to a captured array.

    An array that the function computed while it was traced dies after that call. The next call then
    traces the function again, and so never uses a stale value.
    """
    try:
        return weakref.ref(array)
    except TypeError:
        return lambda: None


@dataclass
class _Program:
    """The result of one trace."""

    expression: Expression
    # How the outputs are nested in what the function returns.
    structure: trees.Structure
    captured: list[Callable[[], Any]]
    snapshot: Snapshot

    def find_captured(self) -> list[Any] | None:
        """Gives the captured arrays, or None if the function has to be traced again."""
        if not self.snapshot.holds():
            return None
        found = [reference() for reference in self.captured]
        for value in found:
            if value is None or (isinstance(value, Tensor) and value.is_released()):
                return None
        return found

    def run(self, inputs: list[Any]) -> Any:
        return trees.rebuild(self.structure, iter(self.expression.replay(_as_inputs(inputs))))


@dataclass
class _Signature:
    """The programs for calls whose arguments have the same nesting and the same static values.

    Usually there is one. If the function reads the types or shapes of its inputs, or the value of a
    number among them, there is one for each combination of what it reads.
    """

    reads_layout: bool = False
    numbers_read: frozenset[int] = frozenset()
    programs: dict[Hashable, _Program] = field(default_factory=dict)

    def key(self, inputs: list[Any]) -> Hashable:
        if not self.reads_layout and not self.numbers_read:
            return None
        return tuple(self._describe(place, value) for place, value in enumerate(inputs))

    def _describe(self, place: int, value: Any) -> object:
        if isinstance(value, PLAIN):
            return repr(value) if place in self.numbers_read else type(value)
        tensor = as_operand(value)
        return (tensor.dtype, tensor.shape, tensor.names) if self.reads_layout else None

    def add(self, inputs: list[Any], tracing: trace.Trace, program: _Program) -> None:
        self.reads_layout |= tracing.reads_layout
        self.numbers_read |= tracing.numbers_read
        if len(self.programs) >= _MAX_TRACES:
            self.programs.clear()
        self.programs[self.key(inputs)] = program


def _trace(
    call: Callable[[], Any], tracing: trace.Trace, snapshot: Snapshot, previous: _Program | None
) -> _Program:
    n_arguments = len(tracing.inputs)
    outputs: list[Any] = []
    token = trace.current.set(tracing)
    try:
        structure = trees.flatten(call(), outputs)
        outputs = list(map(as_expression, outputs))
    finally:
        trace.current.reset(token)
    expression = Expression.from_trace(outputs, previous.expression if previous else None)
    captured = tracing.inputs[n_arguments:]
    snapshot.settle(captured, tracing.reads_values)
    return _Program(expression, structure, list(map(_watch, captured)), snapshot)


def fuse(function: Callable[_Arguments, _Result], /) -> Callable[_Arguments, _Result]:
    """Makes a function of elementwise operations, casts and reductions run in one pass.

    The function is called with expressions in place of its tensors, arrays and numbers, once for
    each value of its other arguments, which must be hashable. It is called again when a variable or
    an attribute that it may read has changed.
    """

    @functools.lru_cache(_MAX_TRACES)
    def find_signature(structure: Hashable, static: Hashable) -> _Signature:
        return _Signature()

    @functools.cache
    def needs_numbers() -> bool:
        """Whether the function may test a number's type, which an expression would fail."""
        return Snapshot([function]).tests_types()

    @functools.wraps(function)
    def fused(*arguments: Any, **keywords: Any) -> Any:
        if trace.current.get() is not None:
            return function(*arguments, **keywords)
        leaves: list[Any] = []
        structure = trees.flatten((arguments, keywords), leaves)
        if are_symbolic(*leaves):
            return function(*arguments, **keywords)

        static_types = PLAIN if needs_numbers() else ()
        marked = [
            (leaf, _is_traced(leaf) and not isinstance(leaf, static_types)) for leaf in leaves
        ]
        inputs = [leaf for leaf, is_input in marked if is_input]
        # The type tells 1 from 1.0.
        static: Any = tuple([() if is_input else (leaf, type(leaf)) for leaf, is_input in marked])
        signature = find_signature(structure, static)
        program = signature.programs.get(signature.key(inputs))
        if program is not None and (captured := program.find_captured()) is not None:
            return program.run(inputs + captured)

        tracing = trace.Trace()
        stand_ins = (tracing.add_input(leaf) if is_input else leaf for leaf, is_input in marked)
        positional, by_name = trees.rebuild(structure, stand_ins)
        snapshot = Snapshot([function, *(leaf for leaf, is_input in marked if not is_input)])
        program = _trace(lambda: function(*positional, **by_name), tracing, snapshot, program)
        signature.add(inputs, tracing, program)
        return program.run(tracing.inputs)

    return fused
