"""Lets einops work on tensors.

einops looks for a subclass of its `AbstractBackend` that takes an array. Importing it for every
program would be slow, so that subclass is made when einops is imported, before or after gtensor.
"""

import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType
from typing import Any

from gtensor._classes import Tensor
from gtensor._creation import arange, asarray
from gtensor._manipulation import concat, expand_dims, stack
from gtensor._products import einsum

_MODULE = "einops._backends"


class _Backend:
    """The base class does the rest, by the methods that a tensor shares with NumPy's arrays."""

    framework_name = "gtensor"

    from_numpy = staticmethod(asarray)
    to_numpy = staticmethod(Tensor.to_numpy)
    arange = staticmethod(arange)
    stack_on_zeroth_dimension = staticmethod(stack)
    add_axis = staticmethod(expand_dims)
    tile = staticmethod(Tensor.tile)
    concat = staticmethod(concat)
    einsum = staticmethod(einsum)

    def is_appropriate_type(self, value: object) -> bool:
        return isinstance(value, Tensor)

    def is_float_type(self, x: Tensor) -> bool:
        return x.dtype.kind in "fc"


def _register(module: Any) -> None:
    # A class refers to its subclasses only weakly, so the module keeps this one.
    module.GTensorBackend = type("GTensorBackend", (_Backend, module.AbstractBackend), {})


class _Loader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        _register(module)


class _Finder:
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: object = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name == _MODULE else None
        if spec is None or not isinstance(spec.loader, SourceFileLoader):
            return None
        spec.loader = _Loader(spec.loader.name, spec.loader.path)
        return spec


if _MODULE in sys.modules:
    _register(sys.modules[_MODULE])
else:
    sys.meta_path.insert(0, _Finder())
