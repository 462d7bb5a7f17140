"""The code in the README and the manual runs: a page's blocks of one language are one program."""

import re

import pytest

from languages.programs import ROOT, SUFFIXES, run_program

BLOCK = re.compile(r"^( *)```(\w*)\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)


def find_programs(text):
    programs = {}
    for indent, language, code in BLOCK.findall(text):
        if language in SUFFIXES:
            lines = [line.removeprefix(indent) for line in code.splitlines(keepends=True)]
            programs[language] = programs.get(language, "") + "".join(lines)
    return programs


PROGRAMS = [
    pytest.param(language, code, id=f"{page.name}-{language}")
    for page in [*ROOT.glob("README.md"), *sorted(ROOT.glob("doc/*.md"))]
    for language, code in find_programs(page.read_text()).items()
]


@pytest.mark.parametrize(("language", "code"), PROGRAMS)
def test_guide(language, code, tmp_path):
    """run_program() asserts that it builds and exits with 0."""
    run_program(language, code, tmp_path)


def test_blocks_are_found():
    text = "```c\na\n```\n```sh\nb\n```\ntext\n- item\n  ```c\n  c\n   d\n  ```\n```js\ne\n```\n"
    assert find_programs(text) == {"c": "a\nc\n d\n", "js": "e\n"}
