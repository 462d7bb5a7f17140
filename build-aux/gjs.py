"""What the GJS module's signatures and its TypeScript declarations must agree on."""

from xml.etree.ElementTree import Element

from gir import parameters_of

CONVERTING = {"Bundle", "DataType", "Device", "Expression", "FileOptions", "Generator"}
CONVERTING |= {"GradientContext", "Optimizer", "Program", "ProgramBuilder", "Reader", "Subscript"}
CONVERTING |= {"Scalar", "Tensor", "Writer"}


def converts(owner: Element, function: Element) -> bool:
    """Whether the module turns plain values into the objects that the function takes."""
    # A plain number is never equal to a tensor, and shouldn't be made into one.
    return owner.get("name") in CONVERTING and function.get("name") != "equal"


def plain_parameters_of(function: Element) -> list[Element]:
    callbacks = ("callback", "user_data", "destroy")
    return [each for each in parameters_of(function) if each.get("name") not in callbacks]
