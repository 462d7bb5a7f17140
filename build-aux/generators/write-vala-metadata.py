#!/usr/bin/env python3
"""Writes the metadata from which vapigen takes renamings and default arguments.

Usage: write-vala-metadata.py GIR RENAMINGS
"""

import sys
from collections.abc import Iterator
from pathlib import Path

from gir import Namespace, Value


def spell_default(gir: Namespace, value: Value) -> str | None:
    """Vala's empty array is null, and it has no constant for a device."""
    if value.is_out or value.type in ("FileOptions", "Gio.Cancellable"):
        return "null" if value.is_out or value.nullable else None
    if value.type == "DataType" and value.has_default and value.default is not None:
        return f"GTensor.{value.default.upper()}"
    if not value.has_default or (value.type in gir.classes and value.default is not None):
        return None
    if value.type in gir.enumerations:
        return f"GTensor.{value.type}.{value.default.upper()}"
    return "null" if value.is_list else value.attributes["default"]


def list_rules(gir: Namespace) -> Iterator[str]:
    """Only the last parameters can have defaults. An asynchronous function hides its callback."""
    for owner in gir.classes.values():
        for function in owner.functions:
            shown = [p for p in function.parameters if p.name not in ("callback", "user_data")]
            for each in reversed(shown):
                if (default := spell_default(gir, each)) is None:
                    break
                yield f"{owner.name}.{function.name}.{each.name}#parameter default={default}"


if __name__ == "__main__":
    print(Path(sys.argv[2]).read_text(), *list_rules(Namespace(sys.argv[1])), sep="\n")
