#!/usr/bin/env python3
"""Reads the declarations of the operations (core/declaration.h) from the library's sources.

Usage: declarations.py LIST.c DECLARATIONS.json SOURCE...

LIST.c defines the array of all declarations. DECLARATIONS.json is for the bindings, the reference
and the tests. It has a record for each operation, with:

    name        as in gtensor_call()
    family      its folder, such as "ops/linalg"
    gives       "tensor", "list", or "flag" for a write to its first operand
    parameters  each with a name and a kind, and with its default as C text if it has one
    options     the text of the declaration's initializers
    formula     for a composite operation whose formula is written out in its declaration, that
                text. It is statements in Python's syntax, of which the last is the value, and it
                names the parameters. Any other name is one that the definition binds.
    functions   the public C functions that invoke it
"""

import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

LIBRARY = Path(__file__).resolve().parents[1] / "tensor-glib"
GIVES = {"": "tensor", "_ELEMENTWISE": "tensor", "_LIST": "list", "_WRITE": "flag"}
TOKEN = re.compile(r'"(?:\\.|[^"\\])*"|/\*.*?\*/|[(){},]', re.DOTALL)
PUBLIC_FUNCTION = re.compile(r"^(gtensor_\w+) \(.*?^}", re.DOTALL | re.MULTILINE)
INVOCATION = re.compile(r"\b(?:GT_INVOKE(?:_AS)? \(|invoke_)(\w+)")
REDUCTION = re.compile(r"^GT_DECLARE_REDUCTION \((\w+)\)", re.MULTILINE)
REDUCTION_HEADER = (LIBRARY / "ops/reduce/reduce.h").read_text(encoding="utf-8")
REDUCTION_PARAMETERS = re.findall(r"GT_DECLARE \(op, (.*)", REDUCTION_HEADER)[0]


def split_arguments(text: str, start: int = 0) -> list[str]:
    """The items between the parenthesis at `start` and its match."""
    items, depth, begin = [], 0, start + 1
    for token in TOKEN.finditer(text, start):
        depth += (token[0] in "({") - (token[0] in ")}")
        if depth == 0 or (depth == 1 and token[0] == ","):
            items.append(" ".join(text[begin : token.start()].split()))
            begin = token.end()
        if depth == 0:
            break
    return items


def read_parameter(text: str) -> dict[str, str]:
    kind, name, *default = split_arguments(text)
    return {"name": name, "kind": kind} | ({"default": default[0]} if default else {})


def read_formula(options: list[str]) -> dict[str, str]:
    for option in options:
        if re.fullmatch(r'\.formula =( "[^"]*")+', option):
            return {"formula": "".join(re.findall(r'"([^"]*)"', option))}
    return {}


def read_declared(text: str) -> Iterator[dict[str, Any]]:
    for match in re.finditer(r"^GT_DECLARE(|_ELEMENTWISE|_LIST|_WRITE) (?=\()", text, re.MULTILINE):
        name, parameters, *options = split_arguments(text, match.end())
        yield {
            "name": name,
            "gives": GIVES[match[1]],
            "parameters": [read_parameter(each) for each in split_arguments(parameters)],
            "options": options,
        } | read_formula(options)


def read_all(sources: list[Path]) -> list[dict[str, Any]]:
    found: list[dict[str, Any]] = []
    callers: dict[str, list[str]] = {}
    for source in sorted(sources):
        text = source.read_text(encoding="utf-8")
        for name in REDUCTION.findall(text):
            callers[name] = [f"gtensor_{name}", f"gtensor_{name}_axes"]
        text = REDUCTION.sub(rf"GT_DECLARE (\1, {REDUCTION_PARAMETERS}", text)
        family = source.resolve().parent.relative_to(LIBRARY).as_posix()
        found += [each | {"family": family} for each in read_declared(text)]
        for name in re.findall(r"^GT_DECLARE_ELEMENTWISE \((\w+)", text, re.MULTILINE):
            callers[name] = [f"gtensor_{name}"]
        for function in PUBLIC_FUNCTION.finditer(text):
            if invoked := INVOCATION.search(function[0]):
                callers.setdefault(invoked[1], []).append(function[1])
    return [each | {"functions": callers.get(each["name"], [])} for each in found]


def write_list(names: list[str]) -> str:
    symbols = [f"gt_{name}_declaration" for name in names]
    return (
        '/* The build writes this file. */\n\n#include "registry/registry.h"\n\n'
        + "".join(f"extern const GtDeclaration {each};\n" for each in symbols)
        + "\nconst GtDeclaration *const gt_declarations[] = {\n"
        + "".join(f"  &{each},\n" for each in symbols)
        + "  NULL,\n};\n"
    )


def main(list_path: str, json_path: str, *sources: str) -> None:
    found = read_all([Path(each) for each in sources])
    for path, text in [
        (Path(list_path), write_list([each["name"] for each in found])),
        (Path(json_path), json.dumps(found, indent=1)),
    ]:
        # An unchanged file keeps its time, so that nothing is rebuilt from it.
        if not path.exists() or path.read_text(encoding="utf-8") != text:
            path.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
