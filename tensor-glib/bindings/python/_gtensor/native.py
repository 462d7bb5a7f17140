"""The introspected namespace, with every method made to raise Python's exceptions."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from gi import Repository
from gi.module import get_introspection_module
from gi.repository import GLib

from _gtensor.errors import CLASSES, Error, from_io_error
from _gtensor.rules import adopt, live_rules

if TYPE_CHECKING:
    import _gtensor_native as GTensor
else:
    GTensor = get_introspection_module("GTensor")

__all__ = ["OVERRIDE_MODULE", "GTensor", "translated"]

# PyGObject takes a subclass for an override, rather than for a new GType, by its module's name.
OVERRIDE_MODULE = "gi.overrides.GTensor"

_DOMAIN = "gtensor-error-quark"
_CLASS_OF_CODE = {int(getattr(GTensor.Error, name)): cls for name, cls in CLASSES.items()}


def translated(error: Any) -> Any:
    if error.domain == "g-io-error-quark":
        return from_io_error(error)
    if error.domain != _DOMAIN:
        return error
    return _CLASS_OF_CODE.get(error.code, Error)(error.message, error.domain, error.code)


def _translating(function: Any) -> Callable[..., Any]:
    def call(*arguments: Any, **keywords: Any) -> Any:
        try:
            result = function(*arguments, **keywords)
        except GLib.Error as error:
            raise translated(error) from None
        except TypeError as error:
            error.add_note(hint)
            raise
        return adopt(result) if live_rules else result

    vars(call)["untranslated"] = function
    call.__name__ = call.__qualname__ = function.get_name()
    parameters = ", ".join(info.get_name() for info in function.get_arguments())
    call.__doc__ = f"Calls {function.get_symbol()} ({parameters})."
    hint = (
        f"This method calls {function.get_symbol()} ({parameters}), and takes its arguments as "
        "they are. For NumPy's style, use the functions of gtensor, as in gtensor.sum(x, axis=0)."
    )
    return call


def _translate_errors(cls: Any) -> None:
    for info in cls.__info__.get_methods():
        if info.can_throw_gerror():
            call = _translating(getattr(cls, info.__name__))
            setattr(cls, info.__name__, call if info.is_method() else staticmethod(call))


for _info in Repository.get_default().get_infos("GTensor"):
    if any(method.can_throw_gerror() for method in getattr(_info, "get_methods", tuple)()):
        _translate_errors(getattr(GTensor, _info.get_name()))
