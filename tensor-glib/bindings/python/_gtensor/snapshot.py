"""What a traced function can read besides its traced arguments, to tell when its trace is stale.

A number that `lambda x: x * settings.gain` reads becomes a constant of the expression. A snapshot
follows the function's closure and globals to `settings` and its attributes, and notes which object
is in each place. The trace holds for as long as all those places hold the same objects. If the
snapshot meets something that it can't see into, it is incomplete, and the function is traced at
every call.
"""

import contextlib
import enum
import functools
import numbers
import sys
import types
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any

from _gtensor.bytecode import find_reads
from _gtensor.native import GTensor

# Past this many objects, tracing again is about as quick as checking them.
_MAX_OBJECTS = 500

_CONSTANTS = (
    *(numbers.Number, str, bytes, range, slice, types.NoneType, types.EllipsisType),
    *(GTensor.DataType, GTensor.Device, GTensor.Expression),
    *(types.MemberDescriptorType, types.GetSetDescriptorType),
)
# The functions and classes of these packages depend on their arguments alone, except in `random`.
_PURE = frozenset(
    """_functools _gtensor _operator builtins cmath enum functools gi gtensor itertools math numpy
    operator""".split()
)
# These functions read state that no name in the bytecode reveals.
_UNWATCHABLE = frozenset(
    "__import__ eval exec fromfile genfromtxt globals input load loadtxt open vars".split()
)
# These methods turn a tensor's elements into plain values. So do `item` and `tolist`, but those
# tell the trace themselves.
_TENSOR_READERS = frozenset(
    "equal get_element to_bytes to_doubles to_floats to_int64s to_numpy to_scalar".split()
)
# These functions read the elements of another library's array, as that array's own methods may.
_ARRAY_READERS = frozenset("bool complex float int iter len list max min sum tuple zip".split())
# These functions can tell an expression from the number that it stands for.
_TYPE_TESTS = frozenset("isinstance isscalar type".split())
# Python calls these methods for operators and conversions, with no name in the bytecode.
_IMPLICIT = frozenset(
    f"__{name}__"
    for name in """add bool call contains eq float getattr getitem index int iter len mul neg pow
    radd rmul rsub rtruediv sub truediv""".split()
)
# In a class's flags, this says that it was made at run time.
_HEAP_TYPE = 1 << 9


def _is_pure(module_name: object) -> bool:
    parts = str(module_name).split(".")
    return parts[0] in _PURE and "random" not in parts


def _is_transparent(kind: type) -> bool:
    """Whether the class is written in Python alone, and so hides no state."""
    return all(
        base.__flags__ & _HEAP_TYPE
        and not isinstance(vars(base).get("__new__"), types.BuiltinFunctionType)
        for base in kind.__mro__[:-1]
    )


def _read_cell(cell: types.CellType) -> list[Any]:
    with contextlib.suppress(ValueError):
        return [cell.cell_contents]
    return []


def _read_items(mapping: Mapping[Any, Any], skipped: Collection[str] = ()) -> list[Any]:
    return [part for item in mapping.items() if item[0] not in skipped for part in item]


class Snapshot:
    def __init__(self, roots: Iterable[Any]) -> None:
        # For each watched place, a function that reads it, and the `id` of each value that it gave.
        self._places: list[tuple[Callable[[], Iterable[Any]], list[int]]] = []
        # Holding an object keeps its identity from passing to another. Arrays aren't kept alive.
        self._seen: dict[int, Any] = {}
        self._arrays: dict[int, type] = {}
        self._is_complete = True
        self._pending = list(roots)
        # Of modules and classes, only the attributes that some function names are followed.
        self._names: set[str] = set()
        # Names that are only counters or logs. See `Reads.tallies`.
        self._tallies: set[str] = set()
        # The names that aren't attributes of gtensor. Unlike its functions, these may read arrays.
        self._calls: set[str] = set()
        self._uses_numpy = self._takes_apart = False
        self._namespaces: list[tuple[Mapping[str, Any], set[str]]] = []
        self._instances: list[Any] = []

        while self._is_complete and self._take_step():
            pass

    def tests_types(self) -> bool:
        return not self._names.isdisjoint(_TYPE_TESTS)

    def settle(self, captured: Collection[Any], reads_values: bool) -> None:
        """Marks the snapshot incomplete if the trace may have read the elements of an array.

        `captured` are the arrays that became inputs of the expression, and `reads_values` says that
        a tensor's elements were read as plain numbers.
        """
        inputs = set(map(id, captured))
        for identity, kind in self._arrays.items():
            if issubclass(kind, GTensor.Tensor):
                is_read = self._uses_numpy or not self._calls.isdisjoint(_TENSOR_READERS)
            else:
                # Nothing tells when such an array is read, so any sign that it might be counts.
                is_read = self._uses_numpy or self._takes_apart or identity not in inputs
                is_read |= not self._calls.isdisjoint([*_ARRAY_READERS, *dir(kind), "math"])
            self._is_complete &= not is_read
        self._is_complete &= not reads_values

    def holds(self) -> bool:
        """Whether the function would still give the expression that it gave when traced."""
        for read, ids in self._places:
            if list(map(id, read())) != ids:
                return False
        return self._is_complete

    def _take_step(self) -> bool:
        """Instances come last, since their methods tell which attributes are only tallies."""
        while self._pending and self._is_complete:
            self._visit(self._pending.pop())
        for namespace, followed in self._namespaces:
            self._follow(namespace, (self._names | _IMPLICIT) - followed)
            followed |= self._names | _IMPLICIT
        if not self._pending and self._instances:
            self._watch_attributes(self._instances.pop())
            return True
        return bool(self._pending)

    def _watch(self, read: Callable[[], Iterable[Any]]) -> None:
        values = list(read())
        self._is_complete &= len(self._seen) + len(values) <= _MAX_OBJECTS
        if self._is_complete:
            self._places.append((read, list(map(id, values))))
            self._pending += values

    def _follow(self, namespace: Mapping[str, Any], names: Iterable[str]) -> None:
        if present := [name for name in names if name in namespace]:
            self._watch(functools.partial(map, namespace.get, present))

    def _watch_attributes(self, value: Any) -> None:
        skipped = self._tallies - self._names
        slots = [
            name
            for base in type(value).__mro__
            for name, each in vars(base).items()
            if isinstance(each, types.MemberDescriptorType) and name not in {"__dict__", *skipped}
        ]
        if slots:
            self._watch(lambda: [getattr(value, name, None) for name in slots])
        if hasattr(value, "__dict__"):
            self._watch(functools.partial(_read_items, vars(value), skipped))

    def _visit(self, value: Any) -> None:
        if id(value) in self._seen:
            return
        kind = type(value)
        if isinstance(value, GTensor.Tensor) or (
            hasattr(kind, "__array__") and hasattr(kind, "__len__")
        ):
            self._arrays[id(value)] = kind
            return
        self._seen[id(value)] = value
        if isinstance(value, str):
            # It may be passed to `getattr`.
            self._names.add(value)
        elif isinstance(value, tuple | frozenset | enum.Enum):
            items = [value.value] if isinstance(value, enum.Enum) else value
            self._is_complete &= len(items) <= _MAX_OBJECTS
            self._pending += items
            self._namespaces += [
                (vars(base), set()) for base in kind.__mro__ if not _is_pure(base.__module__)
            ]
        elif kind in (list, set):
            self._watch(value.__iter__)
        elif kind is dict:
            self._watch(functools.partial(_read_items, value))
        elif not isinstance(value, _CONSTANTS) and not self._visit_code(value):
            self._visit_instance(value)

    def _visit_code(self, value: Any) -> bool:
        """Gives False unless the value is a module, a class or some kind of function."""
        match value:
            case types.ModuleType():
                self._visit_module(value)
            case type():
                self._visit_class(value)
            case types.FunctionType():
                self._visit_function(value)
            case types.MethodType():
                self._pending += [value.__func__, value.__self__]
            case functools.partial():
                self._pending += [value.func, value.args, value.keywords]
            case staticmethod() | classmethod():
                self._pending.append(value.__func__)
            case property():
                self._pending.append(value.fget)
            case types.BuiltinFunctionType():
                is_method = not isinstance(value.__self__, types.ModuleType | types.NoneType)
                self._is_complete &= is_method or _is_pure(value.__module__)
                self._pending += [value.__self__] if is_method else []
            case _:
                # A field of a named tuple.
                return type(value).__name__ == "_tuplegetter"
        return True

    def _visit_module(self, module: types.ModuleType) -> None:
        if not _is_pure(module.__name__):
            self._namespaces.append((vars(module), set()))
            return
        self._is_complete &= "random" not in self._names
        self._uses_numpy |= module.__name__.startswith("numpy")

    def _visit_class(self, kind: type) -> None:
        for base in kind.__mro__:
            if not _is_pure(base.__module__):
                self._is_complete &= _is_transparent(base)
                self._namespaces.append((vars(base), set()))

    def _visit_function(self, function: types.FunctionType) -> None:
        if _is_pure(function.__globals__.get("__name__")):
            # Such as another fused function.
            self._pending.append(getattr(function, "__wrapped__", None))
            return
        code = function.__code__
        reads = find_reads(code)
        self._is_complete &= not reads.imports and reads.names.isdisjoint(_UNWATCHABLE)
        self._names |= reads.names
        self._tallies |= reads.tallies
        self._takes_apart |= reads.takes_apart
        library = sys.modules.get("gtensor")
        self._calls |= {
            name for owner, name in reads.pairs if function.__globals__.get(owner) is not library
        }
        self._follow(function.__globals__, reads.names)
        self._namespaces.append((vars(function), set()))
        self._pending += [function.__defaults__, function.__kwdefaults__]
        if "getattr" in reads.names:
            self._pending += [each for each in code.co_consts if isinstance(each, str)]
        for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
            if name not in reads.tallies:
                self._watch(functools.partial(_read_cell, cell))

    def _visit_instance(self, value: Any) -> None:
        kind = type(value)
        if kind is types.SimpleNamespace:
            self._instances.append(value)
        elif _is_transparent(kind):
            self._instances.append(value)
            self._pending.append(kind)
        else:
            # It has state that Python can't see, as a widget or a generator of random numbers has.
            # NumPy's functions and types have none.
            self._is_complete &= kind.__module__.startswith("numpy") and _is_pure(kind.__module__)
