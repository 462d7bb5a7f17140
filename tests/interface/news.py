"""Decides whether NEWS explains a change to the interface.

It does if the newest release's section "Upgrading" has the changed name between backquotes.
"""

import re

# For each record, how to find the name that a line is about. The first pattern to match counts.
LAST_PART_OF_A_PATH = r"(?:[\w:]+[.#])*([^\s:]+)"
NAME_PATTERNS = {
    "c": [r"enum \w+ (\w+)", r"type .*?_?((?:GTensor|Arrow|DL)\w*)", r"\w+ ([\w.-]+)"],
    "commands": [r"gtensor (?:\w+ )?(-[\w-]+)", r"\w+ (\w+)"],
    "introspection": [LAST_PART_OF_A_PATH],
    "javascript": [r"[\w.]+: (?:[a-z]+ )*\[?([\w.]+)", r"(\w+)"],
    "python": [LAST_PART_OF_A_PATH],
    "ruby": [r"GTensor::(\w+) ", LAST_PART_OF_A_PATH],
    "vala": [LAST_PART_OF_A_PATH],
}


def split_sections(text, underline):
    """Gives the text under each heading that is underlined with that character, in order."""
    _, *parts = re.split(rf"^(.+)\n{underline}{{3,}}$", text, flags=re.MULTILINE)
    return dict(zip(parts[::2], parts[1::2], strict=True))


def newest_release(news):
    """Gives its version and its text."""
    return next(iter(split_sections(news, "=").items()))


def name_in(record, line):
    return next(filter(None, (re.match(pattern, line) for pattern in NAME_PATTERNS[record])))[1]


def explains(news, record, line):
    steps = split_sections(newest_release(news)[1], "-").get("Upgrading", "")
    whole_name = re.compile(rf"(?<![\w-]){re.escape(name_in(record, line))}(?![\w-])")
    return any(map(whole_name.search, re.findall(r"`([^`]+)`", steps)))
