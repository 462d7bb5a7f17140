"""The introspected namespace as PyGObject makes it. Most modules take it from native.py instead."""

from typing import TYPE_CHECKING

from gi.module import get_introspection_module

if TYPE_CHECKING:
    import _gtensor_native as GTensor
else:
    GTensor = get_introspection_module("GTensor")

__all__ = ["GTensor"]
