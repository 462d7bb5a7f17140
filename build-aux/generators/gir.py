"""Reads the GIR, for the scripts here that write the bindings' generated files.

annotate-comments.py says which attributes the GIR has, and where they come from.
"""

import json
from typing import Any
from xml.etree.ElementTree import Element, parse


def children(element: Element, *tags: str) -> list[Element]:
    return [child for child in element if child.tag in tags and child.get("introspectable") != "0"]


class Node:
    """Whatever the GIR describes."""

    def __init__(self, element: Element) -> None:
        self.name = element.get("name", "")
        self.doc = element.findtext("doc", "")
        self.attributes = {
            each.attrib["name"]: each.attrib["value"] for each in children(element, "attribute")
        }


class Value(Node):
    """A parameter, result, property or constant. The `type` of a list is that of its items."""

    def __init__(self, element: Element) -> None:
        super().__init__(element)
        self.type = next(element.iter("type")).attrib["name"]
        self.is_list = element.find("array") is not None
        self.nullable = element.get("nullable") == "1"
        self.is_out = element.get("direction") == "out"
        self.is_owned = element.get("transfer-ownership") == "full"
        self.kind = self.attributes.get("kind", "")
        self.has_default = "default" in self.attributes

    @property
    def default(self) -> Any:
        """A type or a member of an enumeration is given as its name."""
        try:
            return json.loads(self.attributes["default"])
        except ValueError:
            return self.attributes["default"]


class Function(Node):
    """Its `parameters` are those that a binding shows, which the lengths of arrays are not."""

    def __init__(self, element: Element) -> None:
        super().__init__(element)
        self.symbol = element.attrib["{http://www.gtk.org/introspection/c/1.0}identifier"]
        self.is_method = element.tag == "method"
        self.throws = element.get("throws") == "1"
        self.result = Value(children(element, "return-value")[0])
        lengths = {int(array.get("length", -1)) for array in element.iter("array")}
        everything = element.findall("parameters/parameter")
        self.parameters = [Value(each) for i, each in enumerate(everything) if i not in lengths]
        self.inputs = [each for each in self.parameters if not each.is_out]
        self.outputs = [each for each in self.parameters if each.is_out]


class Owner(Node):
    """A class, a struct or the namespace. `parent` is empty unless that is a class of ours."""

    def __init__(self, element: Element) -> None:
        super().__init__(element)
        self.parent = "" if "." in element.get("parent", ".") else element.attrib["parent"]
        self.functions = list(map(Function, children(element, "constructor", "function", "method")))
        self.values = list(map(Value, children(element, "property", "constant")))


class Enumeration(Node):
    def __init__(self, element: Element) -> None:
        super().__init__(element)
        members = children(element, "member")
        self.members = {each.attrib["name"]: int(each.attrib["value"]) for each in members}


def read_namespace(path: str) -> Element:
    root = parse(path).getroot()
    for each in root.iter():
        each.tag = each.tag.rpartition("}")[2]
    (element,) = children(root, "namespace")
    return element


class Namespace(Owner):
    def __init__(self, path: str) -> None:
        element = read_namespace(path)
        super().__init__(element)
        owners = map(Owner, children(element, "class", "record"))
        self.classes = {each.name: each for each in owners if not each.name.endswith("Class")}
        enumerations = map(Enumeration, children(element, "enumeration"))
        self.enumerations = {each.name: each for each in enumerations}
        methods = self.classes["Tensor"].functions
        self.elementwise = [each.name for each in methods if "elementwise" in each.attributes]
        # These leave out the twins with axes, and `var` and `std`, which take a correction.
        self.reductions = [f.name for f in methods if "reduction" in f.attributes and not f.inputs]
