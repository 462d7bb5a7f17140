#!/usr/bin/env python3
"""Writes the Python package _gtensor_native, which holds all that Python takes from the GIR.

Usage: write-python.py GIR FOLDER HAND_WRITTEN_PACKAGE DEPFILE
"""

import re
import sys
from pathlib import Path

import python_functions
import python_methods
import python_native
from gir import Namespace


def main(gir_path: str, folder: str, package: str, depfile: str) -> None:
    gir = Namespace(gir_path)
    modules = list(Path(package).resolve().rglob("*.py"))
    code = "".join(path.read_text(encoding="utf-8") for path in modules)
    exported = "".join(re.findall(r"^__all__ = \[[^]]*", code, re.MULTILINE))
    defined = re.findall(r"^def (\w+)", code, re.MULTILINE)
    hand_written = {name for name in defined if f'"{name}"' in exported}
    for name, lines in {
        "__init__.pyi": python_native.write_stub(gir),
        "signatures.py": python_native.write_signatures(gir),
        "defaults.py": python_functions.write_defaults(gir),
        "functions.py": python_functions.write_module(gir, "gtensor", hand_written),
        "linalg.py": python_functions.write_module(gir, "gtensor.linalg", hand_written),
        "nn.py": python_functions.write_module(gir, "gtensor.nn", hand_written),
    }.items():
        text = "\n".join(['"""The build writes this file from the GIR."""\n', *lines, ""])
        Path(folder, name).write_text(text, encoding="utf-8")
    table = [
        "/* The build writes this file from the GIR. */\n",
        *python_methods.write_table(gir),
        "",
    ]
    Path(folder, "method-table.c").write_text("\n".join(table), encoding="utf-8")
    modules += Path(__file__).parent.glob("*.py")
    read = [str(path).replace(" ", "\\ ") for path in modules]
    Path(depfile).write_text(f"{folder}/__init__.pyi: {' '.join(read)}\n", encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
