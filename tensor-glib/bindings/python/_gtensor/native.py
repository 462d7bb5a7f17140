"""The introspected namespace, with its methods wrapped for Python.

A wrapper fills in defaults, checks plain numbers, and turns a GError into a Python exception.
So `gtensor.nn.softmax(x, "class")` converts the axis's name and calls `x.softmax(1)`, whose
wrapper here calls C through PyGObject.
"""

from collections.abc import Callable
from typing import Any

from gi.repository import GLib

from _gtensor import async_calls
from _gtensor.attributes import refusing_unknown
from _gtensor.callbacks import take_failure
from _gtensor.constants import check_constant
from _gtensor.errors import CLASSES, Error, from_io_error
from _gtensor.namespace import GTensor
from _gtensor.rules import adopt, live_rules
from _gtensor.tasks import in_use, synchronize
from _gtensor_native.signatures import WRAPPED

__all__ = ["OVERRIDE_MODULE", "GTensor", "translated"]

# PyGObject takes a subclass for an override, rather than for a new GType, by its module's name.
OVERRIDE_MODULE = "gi.overrides.GTensor"

_DOMAIN = "gtensor-error-quark"
_CLASS_OF_CODE = {int(getattr(GTensor.Error, name)): cls for name, cls in CLASSES.items()}


def translated(error: Any) -> Any:
    """The exception for a failed call: what a callback or a signal raised, or else the GError's."""
    failure = take_failure()
    if failure is not None:
        return failure
    if error.domain == "g-io-error-quark":
        return from_io_error(error)
    if error.domain != _DOMAIN:
        return error
    return _CLASS_OF_CODE.get(error.code, Error)(error.message, error.domain, error.code)


def _checking_numbers(
    function: Callable[..., Any], name: str, parameters: list[str], numbers: dict[str, bool]
) -> Callable[..., Any]:
    """PyGObject would drop a tensor's gradient, or a float's fraction, to get what C takes."""
    places = [(parameters.index(each), each, is_integer) for each, is_integer in numbers.items()]

    def call(*arguments: Any, **keywords: Any) -> Any:
        for place, parameter, is_integer in places:
            value: Any = arguments[place] if place < len(arguments) else keywords.get(parameter)
            if type(value) is int or (type(value) is float and not is_integer):
                continue
            check_constant(name, parameter, value)
            if is_integer and hasattr(value, "__float__") and int(value) != value:
                raise TypeError(f"{name}: {parameter} is an integer, not {value}")
        return function(*arguments, **keywords)

    return call


def _pick_defaults(defaults: dict[str, Any], names: list[str]) -> dict[str, Any]:
    """The defaults of these parameters. One that is text is the name of a type."""
    picked = {name: defaults[name] for name in names if name in defaults}
    return {k: GTensor.DataType.from_name(v) if type(v) is str else v for k, v in picked.items()}


def _wrap(function: Any, name: str, signature: Any) -> Callable[..., Any]:
    symbol, parameters, numbers, defaults = signature
    n_parameters = len(parameters)
    if numbers:
        function = _checking_numbers(function, name, parameters, numbers)

    def call(*arguments: Any, **keywords: Any) -> Any:
        if defaults and len(arguments) < n_parameters:
            keywords = _pick_defaults(defaults, parameters[len(arguments) :]) | keywords
        if in_use:
            synchronize()
        try:
            result = function(*arguments, **keywords)
        except GLib.Error as error:
            failure = translated(error)
        except TypeError as error:
            error.add_note(hint)
            raise
        else:
            return adopt(result) if live_rules else result
        # Raised outside the `except` block, the failure keeps its own cause. Its traceback holds
        # this frame, so the frame must let go of it, or the two would form a cycle.
        try:
            raise failure
        finally:
            del failure

    c_call = f"{symbol} ({', '.join(each for each in parameters if each != 'self')})"
    wrapper = async_calls.wrap(call, symbol, parameters)
    vars(wrapper)["untranslated"] = function
    wrapper.__name__ = wrapper.__qualname__ = name
    wrapper.__doc__ = f"Calls {c_call}."
    hint = (
        f"This method calls {c_call}, and takes its arguments as they are. "
        "For NumPy's style, use the functions of gtensor, as in gtensor.sum(x, axis=0)."
    )
    return wrapper


for _class_name, _functions in WRAPPED.items():
    _class = getattr(GTensor, _class_name)
    _class.__setattr__ = refusing_unknown(_class.__setattr__)
    for _name, _signature in _functions.items():
        _call = _wrap(getattr(_class, _name), _name, _signature)
        setattr(_class, _name, _call if _signature[1][:1] == ["self"] else staticmethod(_call))
