"""Refuses an assignment that would only hang a new attribute on one of the library's objects."""

from collections.abc import Callable
from types import FunctionType
from typing import Any

_Setter = Callable[[Any, str, Any], None]

_OUR_MODULES = ("gi.", "gtensor.", "_gtensor.")
_ADVICE = {
    "data": "to replace a tensor's elements, write x[...] = y, inside no_grad() for a parameter",
    "dtype": "use gtensor.astype",
    "device": "use to_device",
    "names": "use gtensor.rename",
    "shape": "use gtensor.reshape",
}


def _is_writable(member: object) -> bool:
    return member.fset is not None if isinstance(member, property) else hasattr(member, "__set__")


def _advise(cls: type, name: str) -> str:
    if hasattr(cls, f"set_{name}") and name not in _ADVICE:
        return f"call set_{name}"
    public = [each for each in dir(cls) if not each.startswith("_")]
    members = {each: getattr(cls, each, None) for each in public}
    # PyGObject makes a property of each field of GObject's struct too, with a setter from C.
    writable = [
        each
        for each, it in members.items()
        if isinstance(it, property) and isinstance(it.fset, FunctionType)
    ]
    if name in _ADVICE and "grad" in writable:
        return _ADVICE[name]
    return f"only {' and '.join(writable)} can be set" if writable else "it has nothing to set"


def refusing_unknown(assign: _Setter) -> _Setter:
    """Guards a `__setattr__`. Private names are free, and so is any in a user's own subclass."""

    def set_attribute(self: object, name: str, value: Any) -> None:
        cls = type(self)
        is_free = name.startswith("_") or not cls.__module__.startswith(_OUR_MODULES)
        if not (is_free or _is_writable(getattr(cls, name, None))):
            raise AttributeError(f"can't set {name!r} of {cls.__name__}: {_advise(cls, name)}")
        assign(self, name, value)

    return set_attribute


class KnownAttributes:
    """A base for the classes that are written in Python alone."""

    __setattr__ = refusing_unknown(object.__setattr__)
