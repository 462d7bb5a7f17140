#!/usr/bin/env python3
"""Merges the operations' declarations into the doc comments of their public functions.

Usage: annotate-comments.py FOR_GIR.c FOR_REFERENCE.c DECLARATIONS.json SOURCE...

The introspection scanner and gtk-doc read the two outputs in place of the sources. So the GIR and
the typelib carry all that a binding needs, as attributes. From the declaration

    GT_DECLARE (softmax, ((tensor, self), (axis, axis, -1)))

the comment on gtensor_softmax() gets these annotations in FOR_GIR.c:

    gtensor_softmax: (attributes operation=softmax family=nn gives=tensor)
    @axis: (attributes kind=axis default=-1): the axis

In FOR_REFERENCE.c, that last line reads "@axis: the axis. The default is `-1`."

A function that has no declaration, such as an optimiser, has such annotations in its source.

    On a parameter
      kind        as in core/declaration.h; a kind with "axis" in it also takes the name of an axis
      default     JSON, or a bare word that names a type, a device or a member of an enumeration
      absent=all  the default is every axis, which no list can stand for in C
    On a function
      operation, family, gives   from declarations.json
      elementwise=true           it is a row of core/operations.def
      reduction=true             expressions have it as a reduction, in ir/vocabulary.c
      repeatable=false           a failed call may have done part of its work
"""

import json
import re
import sys
from os.path import commonprefix
from pathlib import Path
from typing import Any

LIBRARY = Path(__file__).resolve().parents[2] / "tensor-glib"
COMMENT = re.compile(r"^ */\*\*\n +\* ([\w-]+).*?\*/", re.DOTALL | re.MULTILINE)
# The line with the function's name, or a parameter with its further lines.
ENTRY = re.compile(r"^ \* (gtensor_\w+|@\w+):((?: \([^)]*\))*):?(.*(?:\n \*  .*)*)", re.MULTILINE)
ATTRIBUTES = re.compile(r" \(attributes ([^)]*)\)")

Attributes = dict[str, str]


def read_members() -> dict[str, str]:
    """The short name of each enumeration's member: "mean" for GTENSOR_LOSS_REDUCTION_MEAN."""
    headers = "".join(path.read_text(encoding="utf-8") for path in LIBRARY.glob("*.h"))
    members: dict[str, str] = {}
    for body in re.findall(r"^typedef enum(.*?)^}", headers, re.DOTALL | re.MULTILINE):
        names = re.findall(r"^ +(GTENSOR_\w+)", body, re.MULTILINE)
        start = commonprefix(names).rfind("_") + 1  # noqa: RUF071
        members |= {name: name[start:].lower() for name in names}
    return members


MEMBERS = read_members()
ELEMENTWISE = re.findall(r"GT_OPERATION \((\w+)", (LIBRARY / "core/operations.def").read_text())
REDUCTIONS = re.findall(
    r'\[GT_(?:REDUCE|STATISTIC)_\w+\] = "(\w+)"', (LIBRARY / "ir/vocabulary.c").read_text()
)


def spell_default(c_text: str) -> Attributes:
    if c_text == "GT_ALL_AXES":
        return {"absent": "all"}
    if c_text == "gtensor_device_get_cpu ()":
        return {"default": "cpu"}
    if re.fullmatch(r"\(Gt\w+\) ?\{ 0 \}|GT_AXIS_SET \(NULL, 0\)", c_text):
        return {"default": "[]"}
    if not re.fullmatch(r"TRUE|FALSE|NULL|GTENSOR_\w+|-?\d+(\.\d+)?(e-?\d+)?", c_text):
        sys.exit(f"annotate-comments.py: the bindings can't spell the default {c_text}")
    return {"default": MEMBERS.get(c_text, c_text.removeprefix("GTENSOR_").lower())}


def list_attributes(operation: dict[str, Any], symbol: str) -> dict[str, Attributes]:
    """For each entry of the function's comment, what its operation's declaration says."""
    found = {symbol: {"operation": operation["name"]}}
    found[symbol] |= {key: operation[key] for key in ("family", "gives")}
    found[symbol] |= {"elementwise": "true"} if operation["name"] in ELEMENTWISE else {}
    found[symbol] |= {"reduction": "true"} if operation["name"] in REDUCTIONS else {}
    kinds = [each["kind"] for each in operation["parameters"]]
    for place, each in enumerate(operation["parameters"]):
        # A second list of axes is the result's or another operand's, and so takes no names.
        is_second_list = each["kind"] == "axis_list" and "axis_list" in kinds[:place]
        found[f"@{each['name']}"] = {"kind": "integers" if is_second_list else each["kind"]}
        if "default" in each and each["kind"] != "result":
            found[f"@{each['name']}"] |= spell_default(each["default"])
    return found


def annotate(comment: str, declared: dict[str, Attributes], *, for_reference: bool) -> str:
    def rewrite(entry: re.Match[str]) -> str:
        name, annotations, text = entry.groups()
        written = " ".join(ATTRIBUTES.findall(annotations))
        attributes = declared.get(name, {}) | dict(re.findall(r"(\w+)=(\S+)", written))
        annotations = ATTRIBUTES.sub("", annotations)
        if for_reference and "default" in attributes:
            text = f"{text.rstrip('.')}. The default is `{attributes['default']}`."
        elif attributes and not for_reference:
            annotations += f" (attributes {' '.join(map('='.join, attributes.items()))})"
        return f" * {name}:{annotations}{':' if annotations and text else ''}{text}"

    return ENTRY.sub(rewrite, comment) + "\n\n"


def main(gir_path: str, reference_path: str, declarations: str, *sources: str) -> None:
    declared = {
        symbol: list_attributes(operation, symbol)
        for operation in json.loads(Path(declarations).read_text(encoding="utf-8"))
        for symbol in operation["functions"]
    }
    code = "".join(Path(source).read_text(encoding="utf-8") for source in sources)
    for path, for_reference in [(gir_path, False), (reference_path, True)]:
        comments = [
            annotate(comment[0], declared.get(comment[1], {}), for_reference=for_reference)
            for comment in COMMENT.finditer(code)
        ]
        Path(path).write_text("".join(comments), encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
