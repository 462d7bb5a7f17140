"""The manual's list of operations agrees with the library."""

import re
from pathlib import Path

from gi.repository import GTensor

PAGE = (Path(__file__).parents[2] / "doc/operations.md").read_text()


def listed(text):
    rows = re.findall(r"^\| [A-Z][\w ]* \| (`.*) \|$", text, re.MULTILINE)
    return set(re.findall(r"`(\w+)`", " ".join(rows))) - {"f32", "f64"}


def test_the_elementwise_operations_are_those_of_the_table():
    assert listed(PAGE[: PAGE.index("### Accuracy")]) == set(GTensor.Operation.list_names())


def test_every_listed_operation_exists():
    assert len(listed(PAGE)) > 150
    assert [name for name in listed(PAGE) if not hasattr(GTensor.Tensor, name)] == []
