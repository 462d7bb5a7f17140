#!/usr/bin/env python3
"""Writes signatures.js, which tells the GJS module what each function takes and gives.

Usage: write-signatures.py GIR
"""

import json
import sys
from xml.etree.ElementTree import Element

from gir import children, item_type, read_namespace
from gjs import converts, plain_parameters_of


def kind_of(value: Element) -> str:
    name = item_type(value)
    if name.startswith(("gint", "guint")) or name in ("gsize", "gssize"):
        return "integer"
    return "float" if name in ("gdouble", "gfloat") else name


def range_of(value: Element) -> dict[str, object]:
    if kind_of(value) != "integer":
        return {}
    name = item_type(value)
    return {
        "width": 32 if name in ("gint", "guint") else 64,
        "isSigned": name.startswith(("gint", "gssize")),
    }


def describe_parameter(parameter: Element) -> dict[str, object]:
    return {
        "name": parameter.attrib["name"],
        "kind": kind_of(parameter),
        **range_of(parameter),
        "isList": parameter.find("array") is not None,
        "nullable": parameter.get("nullable") == "1",
    }


def describe(function: Element, owner: Element, classes: set[str]) -> dict[str, object]:
    result = children(function, "return-value")[0]
    is_new = result.get("transfer-ownership") == "full" and item_type(result) in classes
    inputs = [each for each in plain_parameters_of(function) if each.get("direction") != "out"]
    return {
        "name": function.attrib["name"],
        "isMethod": function.tag == "method",
        "converts": converts(owner, function),
        "parameters": [describe_parameter(each) for each in inputs],
        "givesObject": is_new and result.find("array") is None,
        "givesObjects": is_new and result.find("array") is not None,
    }


def main(gir: str) -> None:
    owners = children(read_namespace(gir), "class", "record")
    # A pixbuf is declared as a plain GObject.
    foreign = {"GLib.Bytes", "GLib.Variant", "GObject.Object"}
    classes = {each.attrib["name"] for each in owners} | foreign
    signatures = {
        owner.attrib["name"]: [describe(each, owner, classes) for each in functions]
        for owner in owners
        if (functions := children(owner, "constructor", "function", "method"))
    }
    print("// The build writes this file from the GIR.")
    print(f"export default {json.dumps(signatures, separators=(',', ':'))};")


if __name__ == "__main__":
    main(*sys.argv[1:])
