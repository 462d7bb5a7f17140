"""What a traced function can read besides its traced arguments, to tell when its trace is stale.

A number that `lambda x: x * settings.gain` reads becomes a constant of the expression. A snapshot
follows the function's closure and globals to `settings` and its attributes, and notes which object
is in each place. The trace holds for as long as all those places hold the same objects.
"""

import contextlib
import enum
import functools
import numbers
import types
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any

from _gtensor.native import GTensor

# Past this many objects, tracing again is about as quick as checking them.
_MAX_OBJECTS = 500

_CONSTANTS = (
    *(numbers.Number, str, bytes, range, slice, enum.Enum, types.NoneType, types.EllipsisType),
    *(GTensor.DataType, GTensor.Device, GTensor.Expression),
)
# The functions and classes of these packages depend on their arguments alone, but for `random`.
_PURE = frozenset("_gtensor _operator builtins cmath gi gtensor math numpy operator".split())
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


def _names_in(code: types.CodeType) -> set[str]:
    inner = (_names_in(each) for each in code.co_consts if isinstance(each, types.CodeType))
    return set(code.co_names).union(*inner)


def _read_cell(cell: types.CellType) -> list[Any]:
    with contextlib.suppress(ValueError):
        return [cell.cell_contents]
    return []


def _read_items(mapping: Mapping[Any, Any]) -> list[Any]:
    return [*mapping, *mapping.values()]


class Snapshot:
    def __init__(self, roots: Iterable[Any]) -> None:
        # Each place is a function that reads it, and the identities of what that gave.
        self._places: list[tuple[Callable[[], Iterable[Any]], list[int]]] = []
        # Holding an object keeps its identity from passing to another. Arrays aren't kept alive.
        self._seen: dict[int, Any] = {}
        self._arrays: set[int] = set()
        self._is_complete = True
        self._pending = list(roots)
        # Of modules and classes, only the attributes that some function names are followed.
        self._names = {"__call__"}
        self._namespaces: list[tuple[Mapping[str, Any], set[str]]] = []

        while self._pending and self._is_complete:
            while self._pending and self._is_complete:
                self._visit(self._pending.pop())
            for namespace, followed in self._namespaces:
                self._follow(namespace, self._names - followed)
                followed |= self._names

    def settle(self, captured: Collection[Any]) -> None:
        """Call this after the trace, with the arrays that became inputs of the expression."""
        # The function may have read the elements of any other array as plain numbers.
        self._is_complete &= self._arrays <= set(map(id, captured))
        # What the function itself changes, such as a log, says nothing about its next call.
        self._places = [(read, ids) for read, ids in self._places if list(map(id, read())) == ids]

    def holds(self) -> bool:
        for read, ids in self._places:
            if list(map(id, read())) != ids:
                return False
        return self._is_complete

    def _watch(self, read: Callable[[], Iterable[Any]]) -> None:
        values = list(read())
        self._is_complete &= len(self._seen) + len(values) <= _MAX_OBJECTS
        if self._is_complete:
            self._places.append((read, list(map(id, values))))
            self._pending += values

    def _follow(self, namespace: Mapping[str, Any], names: set[str]) -> None:
        if present := [name for name in names if name in namespace]:
            self._watch(functools.partial(map, namespace.get, present))

    def _visit(self, value: Any) -> None:
        if id(value) in self._seen:
            return
        kind = type(value)
        if isinstance(value, GTensor.Tensor) or (
            hasattr(kind, "__array__") and hasattr(kind, "__len__")
        ):
            self._arrays.add(id(value))
            return
        self._seen[id(value)] = value
        if isinstance(value, _CONSTANTS):
            return
        if isinstance(value, tuple | frozenset):
            self._is_complete &= len(value) <= _MAX_OBJECTS
            self._pending += value
        elif kind in (list, set):
            self._watch(value.__iter__)
        elif kind is dict:
            self._watch(functools.partial(_read_items, value))
        elif not self._visit_code(value):
            self._visit_instance(value)

    def _visit_code(self, value: Any) -> bool:
        """Gives False unless the value is a module, a class or some kind of function."""
        match value:
            case types.ModuleType():
                if not _is_pure(value.__name__):
                    self._namespaces.append((vars(value), set()))
                self._is_complete &= "random" not in self._names or not _is_pure(value.__name__)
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
                return isinstance(value, types.MemberDescriptorType | types.GetSetDescriptorType)
        return True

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
        names = _names_in(function.__code__)
        self._names |= names
        self._follow(function.__globals__, names)
        self._pending += [function.__defaults__, function.__kwdefaults__]
        for cell in function.__closure__ or ():
            self._watch(functools.partial(_read_cell, cell))

    def _visit_instance(self, value: Any) -> None:
        kind = type(value)
        if kind is types.SimpleNamespace or _is_transparent(kind):
            slots = [
                name
                for base in kind.__mro__
                for name, each in vars(base).items()
                if isinstance(each, types.MemberDescriptorType) and name != "__dict__"
            ]
            self._watch(lambda: [getattr(value, name, None) for name in slots])
            self._pending += [getattr(value, "__dict__", None), kind]
        else:
            # It has state that Python can't see, as a widget or a generator of random numbers has.
            self._is_complete &= kind.__module__.split(".")[0] == "numpy" and _is_pure(
                kind.__module__
            )
