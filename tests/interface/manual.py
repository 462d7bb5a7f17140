"""Keeps the tables of operations in doc/operations.md complete.

The command that updates the records of the interface rewrites them: see doc/compatibility.md.
"""

import re
from pathlib import Path

from support.declarations import DECLARATIONS, FUNCTIONS

PAGE = Path(__file__).parents[2] / "doc/operations.md"
ROW = r"^\| [A-Z][\w ]* \| `.*\|$"


def with_current_lists(page):
    """Puts each missing operation after the one that the sources declare before it."""
    order = list(DECLARATIONS)
    functions = sorted(FUNCTIONS.values(), key=lambda f: order.index(f.attributes["operation"]))
    listed = set(re.findall(r"`(\w+)`", "".join(re.findall(ROW, page, re.MULTILINE))))
    previous = next(each.name for each in functions if each.name in listed)
    for name in (each.name.removesuffix("_axes") for each in functions):
        if name not in listed:
            row = next(row for row in re.findall(ROW, page, re.MULTILINE) if f"`{previous}`" in row)
            page = page.replace(row, row.replace(f"`{previous}`", f"`{previous}` `{name}`"))
            listed.add(name)
        previous = name
    return page
