"""Formulas that run in one pass."""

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
    """What a function computed from captured arrays dies with its trace, and so is never stale."""
    try:
        return weakref.ref(array)
    except TypeError:
        return lambda: None


@dataclass
class _Program:
    expression: Expression
    structure: trees.Structure
    captured: dict[str, Callable[[], Any]]
    snapshot: Snapshot

    def find_captured(self) -> dict[str, Any] | None:
        """Gives None if the function would now give another expression, or other arrays for it."""
        if not self.snapshot.holds():
            return None
        found = {name: reference() for name, reference in self.captured.items()}
        for value in found.values():
            if value is None or (isinstance(value, Tensor) and value.is_released()):
                return None
        return found

    def run(self, inputs: dict[str, Any]) -> Any:
        tensors = _as_inputs(inputs.values())
        outputs = self.expression.evaluate_all(list(inputs), tensors, None)
        return trees.rebuild(self.structure, iter(outputs))


@dataclass
class _Signature:
    """The programs for one structure of arguments, by whatever else the function looked at."""

    reads_layout: bool = False
    numbers_read: frozenset[str] = frozenset()
    programs: dict[Hashable, _Program] = field(default_factory=dict)

    def key(self, inputs: dict[str, Any]) -> Hashable:
        if not self.reads_layout and not self.numbers_read:
            return None
        return tuple(self._describe(name, value) for name, value in inputs.items())

    def _describe(self, name: str, value: Any) -> object:
        if isinstance(value, PLAIN):
            return repr(value) if name in self.numbers_read else type(value)
        tensor = as_operand(value)
        return (tensor.dtype, tensor.shape, tensor.names) if self.reads_layout else None

    def add(self, inputs: dict[str, Any], tracing: trace.Trace, program: _Program) -> None:
        self.reads_layout |= tracing.reads_layout
        self.numbers_read |= tracing.numbers_read
        if len(self.programs) >= _MAX_TRACES:
            self.programs.clear()
        key = self.key(inputs)
        previous = self.programs.get(key)
        # The library's plans belong to the expression that it has already seen.
        if previous is not None and previous.expression.equal(program.expression):
            program.expression = previous.expression
        self.programs[key] = program


def _trace(call: Callable[[], Any], tracing: trace.Trace, snapshot: Snapshot) -> _Program:
    n_arguments = len(tracing.inputs)
    outputs: list[Any] = []
    token = trace.current.set(tracing)
    try:
        structure = trees.flatten(call(), outputs)
        expression = Expression.group(list(map(as_expression, outputs)), [])
    finally:
        trace.current.reset(token)
    captured = dict(list(tracing.inputs.items())[n_arguments:])
    snapshot.settle(captured.values(), tracing.reads_values)
    watched = {name: _watch(array) for name, array in captured.items()}
    return _Program(expression, structure, watched, snapshot)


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
        return Snapshot([function]).tests_types()

    @functools.wraps(function)
    def fused(*arguments: Any, **keywords: Any) -> Any:
        if trace.current.get() is not None:
            return function(*arguments, **keywords)
        leaves: list[Any] = []
        structure = trees.flatten((arguments, keywords), leaves)
        if are_symbolic(*leaves):
            return function(*arguments, **keywords)

        named = {f"x{place}": leaf for place, leaf in enumerate(leaves)}
        inputs = {name: leaf for name, leaf in named.items() if _is_traced(leaf)}
        if needs_numbers():
            inputs = {name: leaf for name, leaf in inputs.items() if not isinstance(leaf, PLAIN)}
        # The type tells 1 from 1.0.
        static: Any = tuple([(n, leaf, type(leaf)) for n, leaf in named.items() if n not in inputs])
        signature = find_signature(structure, static)
        program = signature.programs.get(signature.key(inputs))
        if program is not None and (captured := program.find_captured()) is not None:
            return program.run(inputs | captured)

        stand_ins = (Expression.input(n) if n in inputs else leaf for n, leaf in named.items())
        positional, by_name = trees.rebuild(structure, stand_ins)
        tracing = trace.Trace(dict(inputs))
        snapshot = Snapshot([function, *(leaf for _, leaf, _ in static)])
        program = _trace(lambda: function(*positional, **by_name), tracing, snapshot)
        signature.add(inputs, tracing, program)
        return program.run(tracing.inputs)

    return fused
