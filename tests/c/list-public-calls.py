#!/usr/bin/env python3
"""Writes a call of each public function that takes a GError, for test-nesting.c.

Usage: list-public-calls.py HEADER...
"""

import re
import sys
from pathlib import Path

PROTOTYPE = re.compile(r"^GTENSOR_API\s+([\w\s*]+?)\s*(gtensor_\w+) \(([^)]*GError[^)]*)\)", re.M)


def spell(parameter):
    if parameter == "...":
        return "NULL"
    kind = re.sub(r" ?\w+$", "", parameter)
    if kind == "GError **":
        return "error"
    return f"{'POINTER' if '*' in kind else 'VALUE'} ({kind})"


text = "".join(Path(header).read_text() for header in sys.argv[1:])
for result, name, parameters in PROTOTYPE.findall(text):
    arguments = [spell(" ".join(each.split())) for each in parameters.split(",")]
    # A scope opens whatever the error, since it must be there to be passed on.
    if name != "gtensor_ref_scope_new":
        print(f'CALL ({name}, "{result}", ({", ".join(arguments)}))')
