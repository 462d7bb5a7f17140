"""Lets PyGObject find the typelib and the library that the wheel bundles.

tensor-glib.pth imports this as Python starts, since a program may ask `gi` for GTensor before it
imports anything of ours. So it loads nothing until it is needed.
"""

import os
import sys
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType

# meson-python puts whatever Meson installs under libdir here.
_LIBDIR = os.path.join(os.path.dirname(__file__), ".tensor_glib.mesonpy.libs")


class _GiLoader(SourceFileLoader):
    """Sets the search path only while GI reads it, so that child processes don't inherit it."""

    def exec_module(self, module: ModuleType) -> None:
        previous = os.environ.get("GI_TYPELIB_PATH")
        folders = [os.path.join(_LIBDIR, "girepository-1.0"), previous]
        os.environ["GI_TYPELIB_PATH"] = os.pathsep.join(filter(None, folders))
        try:
            super().exec_module(module)
            module.require_version("GLib", "2.0")
        finally:
            if previous is None:
                del os.environ["GI_TYPELIB_PATH"]
            else:
                os.environ["GI_TYPELIB_PATH"] = previous


def _load_library() -> None:
    """The typelib asks for the library by its soname, which matches one that is already loaded."""
    import ctypes

    for name in os.listdir(_LIBDIR):
        if name.startswith("libtensor-glib.so"):
            ctypes.CDLL(os.path.join(_LIBDIR, name))


class _Finder:
    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name in ("_gtensor", "gi.repository.GTensor"):
            _load_library()
        if name != "gi":
            return None
        spec = PathFinder.find_spec(name)
        if spec is None or not isinstance(spec.loader, SourceFileLoader):
            return None
        spec.loader = _GiLoader(spec.loader.name, spec.loader.path)
        return spec


sys.meta_path.insert(0, _Finder())
