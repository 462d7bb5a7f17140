"""A pickle names the module that defined a function or a named tuple, so stored ones name these."""

import functools
import importlib
import sys

from _gtensor_native import functions
from gtensor import _manipulation, nn

for _name in "creation elementwise manipulation products reductions sorting statistics".split():
    _module = importlib.import_module(f"gtensor._{_name}")
    vars(_module)["__getattr__"] = functools.partial(getattr, functions)
for _name in ("_activations", "_layers", "_losses", "_normalization"):
    sys.modules[f"gtensor.nn.{_name}"] = nn
sys.modules["gtensor._indexing"] = _manipulation
