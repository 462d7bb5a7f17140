"""The code in the README and the manual runs: a page's blocks of one language are one program."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
SUFFIXES = {"python": "py", "ruby": "rb", "js": "js", "vala": "vala", "c": "c"}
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


def run(folder, *command):
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=300)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def build(source, build_dir):
    folder, library = source.parent, build_dir / "tensor-glib"
    # The C is valac's, and draws warnings that no Vala source can avoid.
    warnings = ["-w"] if source.suffix == ".vala" else ["-Wall", "-Wextra", "-Werror"]
    if source.suffix == ".vala":
        vapi = ["--vapidir", library / "bindings", "--pkg", "tensor-glib"]
        run(folder, "valac", "--fatal-warnings", "--ccode", *vapi, source.name)
    glib = run(folder, "pkg-config", "--cflags", "--libs", "gio-2.0").split()
    ours = [f"-I{ROOT}", f"-I{build_dir}", f"-L{library}", "-ltensor-glib"]
    run(folder, "cc", *warnings, source.with_suffix(".c"), "-o", "guide", *ours, *glib, "-lm")
    return folder / "guide"


@pytest.mark.parametrize(("language", "code"), PROGRAMS)
def test_guide(language, code, build_dir, tmp_path):
    source = tmp_path / f"guide.{SUFFIXES[language]}"
    source.write_text(code)
    # JavaScript imports the module from a link to its installed folder.
    (tmp_path / "tensor-glib-1.0").symlink_to(ROOT / "tensor-glib/bindings/js")
    interpreters = {"python": [sys.executable], "ruby": ["ruby"], "js": ["gjs", "-m"]}
    if language in interpreters:
        run(tmp_path, *interpreters[language], source)
    else:
        run(tmp_path, build(source, build_dir))


def test_blocks_are_found():
    text = "```c\na\n```\n```sh\nb\n```\ntext\n- item\n  ```c\n  c\n   d\n  ```\n```js\ne\n```\n"
    assert find_programs(text) == {"c": "a\nc\n d\n", "js": "e\n"}
