"""Arguments that are no objects of the library. Each list starts with ordinary ones.

A value is Python source, which is evaluated afresh for every call and names it when it fails.
"""

import ctypes
import math
from pathlib import Path

from gi.repository import Gio, GLib, GTensor

PROGRAM = "program version 1\nworkgroup_size 1\nread_write a: f32[]\na[0] += 1"
MEMORY = ctypes.create_string_buffer(64)
STRAY_NUMBERS = (100, -1, 2**31 - 1)
NAN, INF = math.nan, math.inf


def literals(*values):
    return [repr(value) for value in values]


def enum_values(info):
    """Its members, and numbers that are none, as C and Ruby can pass."""
    name = f"GTensor.{info.get_name()}"
    numbers = [value.get_value() for value in info.get_values()]
    return [f"enum({name}, {n})" for n in (*numbers, *STRAY_NUMBERS)]


def enum(cls, number):
    """The class would refuse a number that it doesn't have, so this only passes for one of it."""
    return type("Number", (int,), {"__class__": cls})(number)


def file_bytes(name):
    return GLib.Bytes(Path(name).read_bytes())


def closed(stream):
    stream.close()
    return stream


def cancelled():
    cancellable = Gio.Cancellable()
    cancellable.cancel()
    return cancellable


def variant(type_name, shape, names, data):
    return GLib.Variant(GTensor.VARIANT_TYPE_STRING, (type_name, shape, names, data))


PATHS = ["one.npy", "several.npz", "new.csv", "new.safetensors", "new.png", "empty", "", "."]
PATHS += ["absent/a.npy", "x" * 5000 + ".npy", "\udcff.npy"]
INT32_ENDS = (63, 64, 65, -65, 2**31 - 1, -(2**31))
INT64_ENDS = (2**31, 2**45, 2**62, 2**63 - 1, -(2**63) + 1, -(2**63))
TEXTS = literals(
    *("a", "add", "sum", "f32", "cpu", "1", "ij", "global_id", "atomic_add", "atomic_add(a[0], 1)"),
    "learning_rate",
    *("", "b", " ", ",", "\n", "%s%n", "ö", "a +", "a, a", "sum(a, axis=9)", "opencl:99", PROGRAM),
)

VALUES = {
    "gboolean": literals(False, True),
    "gint32": literals(0, 1, -1, 2, -2, 3, *INT32_ENDS),
    "gint64": literals(1, 2, 0, -1, 3, -2, *INT64_ENDS),
    "guint16": literals(0, 0x7C01, 2**16 - 1),
    "guint32": literals(0, 1, 2, 2**31, 2**32 - 1),
    "guint64": literals(0, 1, 64, 2**63, 2**64 - 1),
    "gfloat": [*literals(0.5, 1, 0, -0.0, -1, 3e38, 1e-45), "NAN", "INF", "-INF"],
    "gdouble": [*literals(0.5, 1, 0, 2, -0.0, -1, 1e19, 1e308, 5e-324), "NAN", "INF", "-INF"],
    "utf8": [*TEXTS, "'ö' * 5000", "'a' + 'ö' * 5000"],
    "filename": [repr(path) for path in PATHS],
    "File": [f"Gio.File.new_for_path({path!r})" for path in PATHS],
    "Bytes": [
        *("GLib.Bytes(bytes(16))", "file_bytes('one.npy')", "file_bytes('several.npz')"),
        *("GLib.Bytes()", "GLib.Bytes(b'x')", "GLib.Bytes(b'1,2')", "GLib.Bytes(bytes(4))"),
    ],
    "InputStream": [
        "Gio.MemoryInputStream.new_from_bytes(file_bytes('one.npy'))",
        "Gio.File.new_for_path('several.npz').read()",
        "Gio.MemoryInputStream()",
        "closed(Gio.MemoryInputStream())",
        "closed(Gio.File.new_for_path('one.npy').read())",
    ],
    "OutputStream": [
        "Gio.MemoryOutputStream.new_resizable()",
        "Gio.MemoryOutputStream()",
        "closed(Gio.MemoryOutputStream.new_resizable())",
    ],
    "Cancellable": ["Gio.Cancellable()", "cancelled()"],
    "Object": ["GObject.Object()", "pixbuf()", "matrix()"],
    "Variant": [
        "variant('ui8', [2], ['a'], b'xy')",
        "variant('', [], [], b'')",
        "variant('f32', [-1], ['a', 'a'], b'x')",
        "variant('f32', [0, 2**62, 2**62], [], b'')",
        "GLib.Variant('()', ())",
    ],
}

# Lists that mean something together. Any other holds one or two of its items' values.
LISTS = {
    "gint32": literals([0], [1, 0], [0, 1], [-1], [0, 0], list(range(64)), list(range(65))),
    "gint64": literals(
        *([2, 2], [1], [1, 1], [0, 0], [4], [8, 4], [1, 1, 1, 1], [-1, -1], [0, 2**62], [2**62, 0]),
        *([2**31, 0, 2**31], [2**32, 2**32], [1] * 64, [1] * 65, [2] * 64),
    ),
    "gdouble": literals([0, 0.25, 0.5, 1]),
    "gfloat": literals([0, 0.25, 0.5, 1]),
    "utf8": literals(["a"], ["a", "b"], ["", "a"], [str(n) for n in range(65)]),
}
