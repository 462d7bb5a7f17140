"""The parts of CPython's stable ABI that Python code has no other way to reach."""

import ctypes
import functools
from collections.abc import Callable
from ctypes import POINTER, c_char_p, c_int, c_ssize_t, c_void_p, py_object
from typing import Any


class _Buffer(ctypes.Structure):
    _fields_ = (
        ("buf", c_void_p),
        ("obj", c_void_p),
        ("len", c_ssize_t),
        ("itemsize", c_ssize_t),
        ("readonly", c_int),
        ("ndim", c_int),
        ("format", c_char_p),
        ("shape", c_void_p),
        ("strides", c_void_p),
        ("suboffsets", c_void_p),
        ("internal", c_void_p),
    )


class _Method(ctypes.Structure):
    _fields_ = (("name", c_char_p), ("function", c_void_p), ("flags", c_int), ("doc", c_char_p))


_PYBUF_STRIDES = 0x18
_METH_VARARGS = 1


def _declare(name: str, result: Any, *arguments: Any) -> Callable[..., Any]:
    # The attributes of ctypes.pythonapi are shared with other packages, which set their types.
    return ctypes.PYFUNCTYPE(result, *arguments)((name, ctypes.pythonapi))


_get_buffer = _declare("PyObject_GetBuffer", c_int, py_object, POINTER(_Buffer), c_int)
_release_buffer = _declare("PyBuffer_Release", None, POINTER(_Buffer))
_add_reference = _declare("Py_IncRef", None, py_object)
_new_capsule = _declare("PyCapsule_New", py_object, c_void_p, c_char_p, c_void_p)
_new_function = _declare("PyCFunction_NewEx", py_object, POINTER(_Method), py_object, c_void_p)

is_capsule_named = _declare("PyCapsule_IsValid", c_int, py_object, c_char_p)
capsule_pointer = _declare("PyCapsule_GetPointer", c_void_p, py_object, c_char_p)
rename_capsule = _declare("PyCapsule_SetName", c_int, py_object, c_char_p)


@functools.cache
def _find(symbol: str) -> c_void_p:
    # The soname finds the library that the typelib has loaded, wherever that is.
    library = ctypes.CDLL("libtensor-glib.so.1")
    return ctypes.cast(library[symbol], c_void_p)


def new_capsule(pointer: int, name: bytes) -> object:
    """A capsule that frees its DLPack or Arrow struct, unless a consumer has taken that."""
    return _new_capsule(pointer, name, _find("gtensor_private_destroy_capsule"))


@functools.cache
def _describe_catching() -> _Method:
    method = _Method(b"catching", _find("gtensor_private_call_catching"), _METH_VARARGS)
    # Its functions only point to it, and may outlive every module.
    _add_reference(method)
    return method


def catching(
    function: Callable[..., Any], handle: Callable[[BaseException], Any]
) -> Callable[..., Any]:
    """Like `function`, but whatever that raises, even on entry, goes to `handle` instead."""
    builtin: Callable[..., Any] = _new_function(_describe_catching(), (function, handle), None)
    return builtin


def capsule_name(name: bytes) -> bytes:
    """Keeps a name for good: a capsule only points to it, and may outlive every module."""
    _add_reference(name)
    return name


def address_of(view: memoryview) -> int:
    """The address of element 0, which stays valid until the view is released."""
    buffer = _Buffer()
    _get_buffer(view, buffer, _PYBUF_STRIDES)
    address: int = buffer.buf or 0
    _release_buffer(buffer)
    return address
