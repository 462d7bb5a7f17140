#!/usr/bin/env python3
"""Writes _gtensor_signatures.py: what the Python layer must know of the library's functions.

PyGObject has the same facts, but only behind interfaces that change from release to release.

Usage: write-python-signatures.py GIR
"""

import pprint
import sys
from xml.etree.ElementTree import Element

from gir import children, item_type, parameters_of, read_namespace

C_NAME = "{http://www.gtk.org/introspection/c/1.0}identifier"


def list_numbers(function: Element) -> dict[str, bool]:
    """The parameters that take floats (False), or one count, offset or exponent (True)."""
    gives_tensors = item_type(children(function, "return-value")[0]) == "Tensor"
    return {
        each.attrib["name"]: item_type(each) == "gint64"
        for each in parameters_of(function)
        if item_type(each) in ("gdouble", "gfloat")
        or (item_type(each) == "gint64" and each.find("array") is None and gives_tensors)
    }


def needs_wrapper(function: Element) -> bool:
    """Whether it takes floats, can fail, or makes tensors, now or in the background."""
    gives_tensors = item_type(children(function, "return-value")[0]) == "Tensor"
    can_fail = function.get("throws") == "1" or function.attrib["name"].endswith("_async")
    return gives_tensors or can_fail or bool(list_numbers(function))


def is_base(owner: Element) -> bool:
    """False for a class's own struct, and for a subclass such as Int8DataType.

    PyGObject must not make such a subclass before it has the override of its parent.
    """
    is_derived = "." not in owner.get("parent", ".")
    return not (is_derived or owner.attrib["name"].endswith("Class"))


def describe(function: Element) -> tuple[str, list[str]]:
    names = [each.attrib["name"] for each in parameters_of(function)]
    return function.attrib[C_NAME], ["self", *names] if function.tag == "method" else names


def main(gir: str) -> None:
    namespace = read_namespace(gir)
    functions = {
        owner.attrib["name"]: children(owner, "constructor", "function", "method")
        for owner in children(namespace, "class", "record")
        if is_base(owner)
    }
    wrapped = {
        owner: {each.attrib["name"]: describe(each) for each in listed if needs_wrapper(each)}
        for owner, listed in functions.items()
    }
    numbers = {
        each.attrib[C_NAME]: list_numbers(each)
        for listed in functions.values()
        for each in listed
        if list_numbers(each)
    }
    options = {
        each.attrib["name"].removeprefix("set_"): item_type(parameters_of(each)[0])
        for each in functions["FileOptions"]
        if each.attrib["name"].startswith("set_")
    }
    choices = {
        each.attrib["name"]: [member.attrib["name"] for member in children(each, "member")]
        for each in children(namespace, "enumeration")
        if each.attrib["name"] in options.values()
    }

    print('"""The build writes this file from the GIR."""')
    for comment, declaration, value in [
        (
            "By class and name: the C function and its parameters. A method's first is self.",
            "WRAPPED: dict[str, dict[str, tuple[str, list[str]]]]",
            wrapped,
        ),
        (
            "By C function: the parameters that take plain numbers, and whether only integers.",
            "NUMBERS: dict[str, dict[str, bool]]",
            numbers,
        ),
        (
            "The type that each setter of FileOptions takes.",
            "FILE_OPTIONS: dict[str, str]",
            options,
        ),
        ("The members of the enumerations among those.", "CHOICES: dict[str, list[str]]", choices),
    ]:
        print(f"\n# {comment}\n{declaration} = {pprint.pformat(value, sort_dicts=False)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
