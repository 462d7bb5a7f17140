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


def needs_wrapper(function: Element) -> bool:
    """Whether it can fail, or make tensors, now or in the background."""
    gives_tensors = item_type(children(function, "return-value")[0]) == "Tensor"
    return (
        gives_tensors or function.get("throws") == "1" or function.attrib["name"].endswith("_async")
    )


def describe(function: Element) -> tuple[str, list[str]]:
    names = [each.attrib["name"] for each in parameters_of(function)]
    return function.attrib[C_NAME], ["self", *names] if function.tag == "method" else names


def main(gir: str) -> None:
    namespace = read_namespace(gir)
    functions = {
        owner.attrib["name"]: children(owner, "constructor", "function", "method")
        for owner in children(namespace, "class", "record")
    }
    wrapped = {
        owner: {each.attrib["name"]: describe(each) for each in listed if needs_wrapper(each)}
        for owner, listed in functions.items()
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
            "The type that each setter of FileOptions takes.",
            "FILE_OPTIONS: dict[str, str]",
            options,
        ),
        ("The members of the enumerations among those.", "CHOICES: dict[str, list[str]]", choices),
    ]:
        print(f"\n# {comment}\n{declaration} = {pprint.pformat(value, sort_dicts=False)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
