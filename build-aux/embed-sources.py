#!/usr/bin/env python3
"""Turns source files that the library compiles at run time into C strings.

Usage: embed-sources.py OUTPUT.c OUTPUT.h FILE...

The file soft-float.cl, say, becomes the string gt_soft_float_cl.
"""

import json
import re
import sys
from pathlib import Path


def main(source: str, header: str, *files: str) -> None:
    names = {Path(each): "gt_" + re.sub(r"\W", "_", Path(each).name) for each in files}
    Path(header).write_text("".join(f"extern const char {each}[];\n" for each in names.values()))
    with Path(source).open("w", encoding="ascii") as output:
        for path, name in names.items():
            lines = path.read_text(encoding="ascii").splitlines(keepends=True)
            print(f"const char {name}[] =", *map(json.dumps, lines), ";", sep="\n", file=output)


if __name__ == "__main__":
    main(*sys.argv[1:])
