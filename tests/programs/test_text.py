"""The text form: what it accepts, and that it prints back."""

import pickle
from pathlib import Path

import numpy as np
import pytest
from gi.repository import GTensor

from support.arrays import fails
from support.programs import HEADER, launch, parse
from support.random_programs import RandomProgram

Program = GTensor.Program
# Stored programs must go on working: never edit this file.
STORED = (Path(__file__).parent / "version-1.kernel").read_text()
START = "read x: i64[]\nread_write out: i64[]\n"


def body_of(program):
    return str(program).partition("\n\n")[2]


def assert_round_trip(program):
    again = Program.parse(str(program))
    assert again == program
    assert again.to_source(GTensor.Dialect.OPENCL) == program.to_source(GTensor.Dialect.OPENCL)


def test_version_1_prints_and_runs_as_it_always_has():
    program = Program.parse(STORED)
    assert str(program) == STORED

    x = np.float32([3, -2, np.nan, 1, 1, 1, 1, 1, *[2] * 8, np.inf, 5, *[0] * 14, 7])
    buffers = {"x": x, "out": np.zeros(2), "counts": np.zeros(3, np.int32), "größe": 6}
    results = launch(program, 2, buffers)
    assert results["out"].tolist() == [(9 + 2 + 5 + 25) / 2, 32 / 2]
    assert results["counts"].tolist() == [1, 6, 127]


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: "\ufeff" + text,
        lambda text: text.rstrip(),
        lambda text: text.replace("    ", "\t"),
        lambda text: text.replace("    ", " "),
        lambda text: text.replace(" ", "\u00a0"),
        lambda text: "\n# a title\n\n" + text.replace("\n", "  # a remark\n \t \n   # another\n"),
        lambda text: text.replace("\n", "\n      "),
        lambda text: text.replace("range(", "range(\n").replace(" = ", " = \\\n"),
        lambda text: text.replace(":\n    return", ": return;").replace("0\nvar", "0; var"),
        lambda text: text.replace("f32", "float32").replace("4, 2", "4, 2, 1"),
        lambda text: text.replace("f64(tile[0])", "astype((tile[0]), f64)"),
    ],
)
def test_layouts(change):
    assert change(STORED) != STORED
    assert str(Program.parse(change(STORED))) == STORED


@pytest.mark.parametrize("seed", range(40))
def test_random_programs_print_back(seed):
    assert_round_trip(Program.parse(RandomProgram(np.random.default_rng([2, seed])).text))


@pytest.mark.parametrize("symbol", "+ - * // % ** & | ^ << >>".split())
def test_augmented_assignment(symbol):
    body = f"var a = 45\na {symbol}= 1 + 2\nout[0] = a\nout[1] {symbol}= 1 + 2\n"
    program = parse(START + body)
    assert body_of(program) == body
    result = launch(program, 1, {"x": np.zeros(0, int), "out": np.array([0, 45])})["out"]
    assert result.tolist() == [eval(f"45 {symbol} 3")] * 2


def test_names_of_declarations_and_functions_are_free():
    body = "var read = 1\nread += 2\nlet len = len(x)\nlet sum = len + read\nuniform[0] = sum\n"
    program = parse(f"read x: i64[]\nread_write uniform: i64[]\n{body}")
    assert body_of(program) == body
    buffers = {"x": np.zeros(4, int), "uniform": np.zeros(1, int)}
    assert launch(program, 1, buffers)["uniform"] == 7


def test_long_values_are_printed_in_parts():
    total = " + ".join(f"x[{i % 3}]" for i in range(3000))
    chain = "x[0]"
    for _ in range(60):
        chain = f"i64(0 < {chain} < 9)"
    body = f"let t1 = 5\nif t1 < 0: pass\nelif {total} == 6000: out[0] = {chain} + t1"
    program = parse(START + body)
    assert len(str(program)) < 40000
    for each in (program, Program.parse(str(program))):
        assert each == program
        assert launch(each, 1, {"x": np.array([1, 2, 3]), "out": np.array([0])})["out"] == 6


def test_the_interface():
    program = Program.parse(STORED)
    names = program.get_buffer_names()
    assert names == ["x", "out", "counts", "größe", "tile"]
    kinds = [program.get_buffer_kind(name).value_nick for name in names]
    assert kinds == ["read", "read-write", "read-write", "uniform", "workgroup"]
    types = [program.get_buffer_data_type(name).get_name() for name in names]
    assert types == ["f32", "f64", "i32", "i32", "f32"]
    assert program.get_workgroup_size() == [4, 2, 1]
    with fails("INVALID_ARGUMENT", "no buffer 'cuonts'; did you mean 'counts'?"):
        program.get_buffer_data_type("cuonts")


def test_a_program_is_a_value():
    program = Program.parse(STORED)
    assert pickle.loads(pickle.dumps(program)) == eval(repr(program)) == program
    assert len({program, Program.parse(STORED), Program(), Program.parse(HEADER)}) == 2
    assert program != Program.parse(STORED.replace("half", "middle"))
    assert not program.equal(None)
    assert str(Program()) == f"{HEADER}workgroup_size 64\n\npass\n"
