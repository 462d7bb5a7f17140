"""The flags that distributions build with."""

import json
import platform
import re
import shlex
import subprocess

import pytest

VECTOR_MACROS = r"#define __(SSE[\d_]+|SSSE3|AVX\w*|FMA|F16C)__ "


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the flags are x86's")
@pytest.mark.parametrize("flag", ["-march=x86-64-v3", "-march=x86-64-v4", "-mavx512vbmi"])
def test_a_packager_s_flags_add_no_vector_instructions_to_a_kernel(build_dir, flag):
    """The baseline's vectors have 16 bytes, so it wouldn't compile with code meant for AVX2."""

    def instructions(words, *first):
        flags = [word for word in words if word.startswith("-m")]
        command = ["cc", *first, *flags, "-dM", "-E", "-x", "c", "/dev/null"]
        return set(re.findall(VECTOR_MACROS, subprocess.check_output(command, text=True)))

    entries = json.loads((build_dir / "compile_commands.json").read_text())
    commands = [shlex.split(e["command"]) for e in entries if e["file"].endswith("kernels/table.c")]
    assert commands
    for words in commands:
        assert "SSE2" in instructions(words)
        assert instructions(words, flag) == instructions(words)
