"""The introspected namespace, with the compiled module's methods in the place of PyGObject's.

Those fill in defaults, convert arguments, and turn a GError into a Python exception.
"""

from typing import Any

from gi.repository import GLib

from _gtensor import async_calls, rules
from _gtensor import tasks as tasks
from _gtensor.attributes import refusing_unknown
from _gtensor.callbacks import take_failure
from _gtensor.errors import CLASSES, Error, from_io_error
from _gtensor.namespace import GTensor
from _gtensor_native import compiled, signatures

__all__ = ["OVERRIDE_MODULE", "GTensor"]

# PyGObject takes a subclass for an override, rather than for a new GType, by its module's name.
OVERRIDE_MODULE = "gi.overrides.GTensor"

_DOMAIN = "gtensor-error-quark"
_CLASS_OF_CODE = {int(getattr(GTensor.Error, name)): cls for name, cls in CLASSES.items()}


def _translated(error: Any) -> Any:
    """The exception for a failed call: what a callback or a signal raised, or else the GError's."""
    failure = take_failure()
    if failure is not None:
        return failure
    if error.domain == "g-io-error-quark":
        return from_io_error(error)
    if error.domain != _DOMAIN:
        return error
    return _CLASS_OF_CODE.get(error.code, Error)(error.message, error.domain, error.code)


compiled.set_hook("adopt", rules.adopt)
compiled.set_hook("glib_error", GLib.Error)
compiled.set_hook("live_rules", rules.live_rules)
compiled.set_hook("translated", _translated)
compiled.install_methods(GTensor)

for _class in (getattr(GTensor, name) for name in signatures.CLASSES):
    _class.__setattr__ = refusing_unknown(_class.__setattr__)
for _class_name, _name, _parameters in signatures.BACKGROUND:
    _class = getattr(GTensor, _class_name)
    _call = async_calls.wrap(getattr(_class, _name), _name, _parameters)
    setattr(_class, _name, _call if _parameters[0] == "self" else staticmethod(_call))
