"""The public interface as it was promised: a line for each part, in the files of records/.

Run as a module, this records what has been added. It drops or changes a line only if NEWS explains
that. It also rewrites the manual's lists of operations.
doc/compatibility.md has the command.
"""

import sys
from pathlib import Path

from interface import compiled, layers, manual, news

FOLDER = Path(__file__).with_name("records")
NEWS = Path(__file__).parents[2] / "NEWS"
LISTERS = {
    "c": compiled.list_c,
    "commands": compiled.list_commands,
    "introspection": compiled.list_introspection,
    "javascript": layers.list_javascript,
    "python": layers.list_python,
    "ruby": layers.list_ruby,
    "vala": compiled.list_vala,
}


def read(path):
    return set(path.read_text().splitlines())


def find_broken(path, lines):
    """Gives the recorded lines that no longer hold, and for which NEWS has no upgrade step."""
    text = NEWS.read_text()
    gone = sorted(read(path) - set(lines))
    return [line for line in gone if not news.explains(text, path.stem, line)]


def add(path, lines):
    """Records the lines, unless an old one is broken. Gives those that are."""
    broken = find_broken(path, lines)
    if not broken:
        path.write_text("".join(f"{line}\n" for line in sorted(set(lines))))
    return broken


if __name__ == "__main__":
    manual.PAGE.write_text(manual.with_current_lists(manual.PAGE.read_text()))
    refusals = [
        f"{name}.txt is left as it was, since NEWS doesn't explain the change to: {line}"
        for name, lister in LISTERS.items()
        for line in add(FOLDER / f"{name}.txt", list(lister()))
    ]
    sys.exit("\n".join(refusals) or None)
