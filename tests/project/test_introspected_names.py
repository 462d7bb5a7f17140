"""The scanner gives no warning when a function lands on the wrong class, so the names are listed.

To accept a change, run this file as a program:

    meson devenv -C _build/test -w . /usr/bin/python3 tests/project/test_introspected_names.py
"""

from pathlib import Path

import gi

LISTING = Path(__file__).with_name("introspected-names.txt")


def members(info):
    for kind, getter in [("property", "get_properties"), ("value", "get_values")]:
        for member in getattr(info, getter, list)():
            yield f"{kind} {member.get_name()}"
    for method in getattr(info, "get_methods", list)():
        kind = "method" if method.is_method() else "function"
        yield f"{'constructor' if method.is_constructor() else kind} {method.get_name()}"


def list_names():
    repository = gi.Repository.get_default()
    repository.require("GTensor", "1.0")
    lines = []
    for info in sorted(repository.get_infos("GTensor"), key=lambda info: info.get_name()):
        parent = info.get_parent() if hasattr(info, "get_parent") else None
        lines.append(info.get_name() + (f" < {parent.get_name()}" if parent else ""))
        lines += sorted(f"  {member}" for member in members(info))
    return lines


def test_listing_matches_the_typelib():
    assert list_names() == LISTING.read_text().splitlines(), __doc__


if __name__ == "__main__":
    LISTING.write_text("\n".join(list_names()) + "\n")
