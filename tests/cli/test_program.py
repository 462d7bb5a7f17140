"""What all the commands share: help, usage errors, arguments and output."""

import os
import re
from pathlib import Path

import numpy as np
import pytest
from gi.repository import GTensor

from cli.program import failure, output, run

COMMANDS = ["info", "show", "convert", "diff", "eval", "devices"]


def test_help_and_version():
    assert re.findall(r"^  (\w+)  ", output("--help"), re.MULTILINE) == COMMANDS
    version = (GTensor.MAJOR_VERSION, GTensor.MINOR_VERSION, GTensor.MICRO_VERSION)
    assert output("--version") == "gtensor {}.{}.{}\n".format(*version)


def test_the_manuals_have_every_command_and_flag(source_dir):
    page = (source_dir / "doc/gtensor.1").read_text().replace("\\-", "-")
    guide = (source_dir / "doc/command-line.md").read_text()
    flags = {"--version"}
    for command in COMMANDS:
        text = output(command, "--help")
        assert f"gtensor {command}" in text and f"gtensor {command}" in guide
        assert f".SS {command}" in page
        flags |= set(re.findall(r"--[a-z][a-z-]+", text))
    assert set(re.findall(r"--[a-z][a-z-]+", page)) == flags
    assert set(re.findall(r"--[a-z][a-z-]+", guide)) == flags


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "a command is missing"),
        ("inspect", "no command 'inspect'"),
        ("info", "info takes FILE"),
        ("info --wrong x", "--wrong"),
        ("info --from nifti x y", "'nifti', not one of auto, npy"),
        ("devices cpu", "no arguments"),
        ("convert x", "convert takes IN"),
        ("convert x y --type f8", "f8"),
        ("diff x y --rtol -1", "tolerance"),
        ("diff x y --atol nan", "tolerance"),
        ("show x --bins 0", "--bins is 0"),
        ("show x --range 1:0", "--range"),
        ("show x --range 1", "--range"),
        ("eval a x.npy", "NAME=FILE"),
    ],
)
def test_usage_errors(arguments, message):
    first, second = failure(*arguments.split(), status=2).splitlines()
    assert message in first and "--help" in second


def test_devices():
    text = output("devices", env={**os.environ, "GTENSOR_NUM_THREADS": "3"})
    first, *others = text.splitlines()
    assert first == f"cpu  {GTensor.get_instruction_set()}, 3 threads"
    for line, gpu in zip(others, GTensor.Device.list()[1:], strict=True):
        assert line.startswith(f"{gpu.get_name()}  {gpu.get_description()}, ")
        assert " f16 bf16 f32" in line and "c64" not in line


@pytest.mark.parametrize("path", ["a:b.npz", "-dash.npz", "größe.npz", os.fsdecode(b"\xff.npz")])
def test_awkward_paths_and_names(path):
    np.savez(path, **{"layer:0": np.arange(2), "other": 1})
    text = output("show", "--", f"{path}:layer:0", env={**os.environ, "LC_ALL": "C"})
    assert text == "layer:0: i64 [2]\n[0, 1]\n"


def test_failures_name_the_file_and_the_cause():
    np.savez("x.npz", a=1)
    np.save("cut.npy", np.arange(100))
    os.truncate("cut.npy", 200)
    assert re.search("absent.npy.*No such file", failure("show", "absent.npy"))
    assert re.search("x.npz.*'b'", failure("show", "x.npz:b"))
    assert re.search("cut.npy.*truncated", failure("show", "cut.npy"))
    assert "\x1b" not in failure("show", "\x1b[2J")


def test_standard_input():
    np.savez("x.npz", a=1, b=2.5)
    data = Path("x.npz").read_bytes()
    assert output("show", "--", "-:b", input=data) == "b: f64 []\n2.5\n"
    assert "only once" in failure("diff", "-", "-", input=data, status=2)


def test_a_full_standard_output_is_a_failure():
    np.save("x.npy", 1)
    with open("/dev/full", "wb") as full:
        for arguments in (["show", "x.npy"], ["convert", "x.npy", "-", "--to", "npy"]):
            assert "No space left" in run(*arguments, stdout=full, status=1)[1]


def test_a_decimal_comma_locale_changes_nothing(build_dir):
    np.save("x.npy", [1.5, 2.25])
    german = {**os.environ, "LOCPATH": str(build_dir / "tests/locale"), "LC_ALL": "de_DE.UTF-8"}
    for arguments in (["info", "-s"], ["info", "-sj"], ["show"]):
        assert output(*arguments, "x.npy", env=german) == output(*arguments, "x.npy")
