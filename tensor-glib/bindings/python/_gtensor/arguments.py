"""Converts an argument of a compiled method that isn't yet what C takes."""

import operator
from collections.abc import Callable
from typing import Any

from _gtensor.constants import check_constant
from _gtensor.convert import as_operand, is_operand, view_of
from _gtensor.data_type import as_data_type
from _gtensor.device import as_device
from _gtensor.native import GTensor
from _gtensor_native import compiled


def is_single(value: Any) -> bool:
    """Whether this is one number or name, rather than a sequence of them."""
    if isinstance(value, (int, float, str)):
        return True
    return hasattr(value, "__index__") and getattr(value, "ndim", 0) == 0


def list_axes(function: str, axes: Any) -> list[Any]:
    """One axis or several, as integers and names."""
    items = [axes] if is_single(axes) else list(axes)
    for each in items:
        if isinstance(each, bool | float):
            found = f"the {type(each).__name__} {each}"
            raise TypeError(f"{function}: an axis is an integer or a name, not {found}")
    return [each if isinstance(each, str) else int(operator.index(each)) for each in items]


def _as_axes(function: str, axes: Any, x: Any) -> list[int]:
    items = list_axes(function, axes)
    return [x.find_axis(each) if isinstance(each, str) else each for each in items]


def _as_integer(function: str, parameter: str, value: Any) -> int:
    """PyGObject would drop a tensor's gradient, or a float's fraction."""
    check_constant(function, parameter, value)
    if isinstance(value, str) or not hasattr(value, "__int__") or int(value) != value:
        raise TypeError(f"{function}: {parameter} is an integer, not {value!r}")
    return int(value)


def _as_choice(function: str, parameter: str, enumeration: Any, value: Any) -> int:
    if isinstance(value, enumeration):
        return int(value)
    members = {name.lower(): each for name, each in vars(enumeration).items() if name.isupper()}
    if not isinstance(value, str):
        raise TypeError(f"{function}: {parameter} is a {enumeration.__name__}, not {value!r}")
    if value not in members:
        raise ValueError(f"{function}: {parameter} is one of {list(members)}, not {value!r}")
    return int(getattr(enumeration, value.upper()))


def _as_tensor(value: Any) -> Any:
    if is_operand(value):
        return as_operand(value)
    view = view_of(value)
    return value if view is None else view


def _as_scalar(function: str, parameter: str, value: Any) -> Any:
    check_constant(function, parameter, value)
    return as_operand(value).to_scalar() if is_operand(value) else value


_SIMPLE: dict[str, Callable[[Any], Any]] = {
    "tensor": _as_tensor,
    "data_type": as_data_type,
    "device": as_device,
}


def _as_argument(function: str, parameter: str, kind: str, value: Any, first: Any) -> Any:
    """`kind` is from methods.h. PyGObject checks a value that is given back as it is."""
    match kind:
        case "tensor" | "data_type" | "device":
            return _SIMPLE[kind](value)
        case "axes":
            return _as_axes(function, value, first)
        case "axis":
            if not is_single(value):
                raise TypeError(f"{function}: {parameter} is one axis, not {value!r}")
            return _as_axes(function, value, first)[0]
        case "int" | "int64":
            return _as_integer(function, parameter, value)
        case "integers":
            items = [value] if is_single(value) else value
            return [_as_integer(function, parameter, each) for each in items]
        case "number" | "numbers":
            check_constant(function, parameter, value)
            return value
        case "flag":
            if isinstance(value, str):
                raise TypeError(f"{function}: {parameter} is True or False, not {value!r}")
            return bool(value)
        case "scalar":
            return _as_scalar(function, parameter, value)
        case "self":
            return value
    return _as_choice(function, parameter, getattr(GTensor, kind), value)


compiled.set_hook("as_argument", _as_argument)
