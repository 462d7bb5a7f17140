"""What the emitted source holds, and what it doesn't."""

import re

import numpy as np
import pytest
from gi.repository import GTensor

from programs.cases import CASES
from support.arrays import ORDERED, fails
from support.nvrtc import compile_to_ptx
from support.programs import every_cast, every_comparison, every_operation, parse
from support.random_programs import RandomProgram

OPENCL, CUDA = GTensor.Dialect.OPENCL, GTensor.Dialect.CUDA
START = """read x: f32[]
read_write y: f32[]
read_write out: f32[]
uniform a: f32
let i = global_id(0)
"""


def source_of(body, dialect=OPENCL):
    return parse(START + body).to_source(dialect)


@pytest.mark.parametrize(
    ("body", "part", "count"),
    [
        ("out[i] = exp(x[i]) + exp(x[i])\nbarrier()\ny[i] = exp(x[global_id(0)])", "exp (", 1),
        ("let b = exp(a)\nfor k in range(3):\n    if k > i: out[k] = exp(a) + b", "exp (", 1),
        ("if i > 0: out[0] = exp(a)\nelse: out[1] = exp(a)", "exp (", 2),
        ("var b = a\nout[0] = exp(b)\nout[1] = exp(a)\nb += 1\nout[2] = exp(b)", "exp (", 2),
        ("out[i] = y[i] + y[i]", "? b1_y[", 1),
        ("let b = y[i]\ny[0] = 1\nout[i] = b + y[i]", "? b1_y[", 2),
        ("let b = y[i]\natomic_add(y[0], 1)\nout[i] = b + y[i]", "? b1_y[", 2),
        ("let b = y[i]\nbarrier()\nout[i] = b + y[i]", "? b1_y[", 2),
        ("let b = y[i]\nfor k in range(2): y[i] += b", "? b1_y[", 2),
        ("atomic_max(y[0], 1)\nlet unused = atomic_max(y[0], 1)", "? gt_atomic_max", 2),
    ],
)
def test_common_subexpressions(body, part, count):
    assert source_of(body).count(part) == count


@pytest.mark.parametrize(
    "dead",
    [
        "let unused = exp(y[i]) // 3",
        "var b = a\nfor k in range(len(x)):\n    if x[k] > b: break\n    b += tanh(b)",
        "if x[i] > 0: pass\nelse: let b = f16(a)",
        "if 2 + 2 == 5: out[0] = sin(a)",
        "return\nout[0] = sin(a)",
    ],
)
def test_dead_code(dead):
    def statements(body):
        return source_of(f"out[i] = a\n{body}").replace("  return;\n", "")

    assert statements(dead) == statements("")


def test_constants_are_folded_and_names_kept():
    source = source_of("let twice = a * 1 * (2 ** 3 - 6)\nout[i] = twice")
    assert re.search(r"const f32 v\d+_twice = v\d+ \* 2\.0f;", source)


@pytest.mark.parametrize("dialect", [OPENCL, CUDA])
def test_only_what_is_used_is_defined(dialect):
    def helpers(body):
        return re.findall(r"^gt_(\w+)", source_of(body, dialect), re.MULTILINE)

    assert helpers("out[i] = a * x[i] + 1") == ["main"]
    # A sigmoid divides through a helper, which a device with loose division replaces.
    body = "out[i] = sigmoid(a) + sigmoid(x[i])"
    assert helpers(body) == ["divide_f32", "sigmoid_f32", "main"]
    calls = re.findall(r"(?<= )gt_(\w+) \(", source_of(body, dialect))
    assert calls == ["divide_f32", "sigmoid_f32", "sigmoid_f32"]


@pytest.mark.parametrize("dialect", [OPENCL, CUDA])
def test_nothing_but_f64_needs_f64(dialect):
    programs = [
        *map(every_operation, ["bool", "i16", "f16", "bf16", "f32"]),
        every_cast(ORDERED[:-1]),
    ]
    for program in programs:
        assert not re.search("double|f64", program.to_source(dialect))


def test_complex_types_are_refused():
    with fails("NOT_SUPPORTED", "no complex types"):
        source_of("out[i] = abs(a * 2j)")


@pytest.mark.parametrize("case", CASES)
def test_cuda_compiles_each_case(rng, case):
    assert ".entry gt_main" in compile_to_ptx(case(rng)[0].to_source(CUDA))


def test_cuda_compiles_every_operation_and_cast():
    programs = [*map(every_operation, ORDERED), every_cast(ORDERED)]
    programs += [every_comparison(["i64", "ui64"])[0]]
    programs += [
        GTensor.Program.parse(RandomProgram(np.random.default_rng(n)).text) for n in range(5)
    ]
    for program in programs:
        assert ".entry gt_main" in compile_to_ptx(program.to_source(CUDA))


def test_cuda_computes_functions_of_f32_in_f32():
    """The device library leaves the choice to C++ overloading, where C would go through double."""
    body = "out[i] = exp(a) + log(a) + tanh(a) + erf(a) + floor(a) + abs(a) + copysign(a, x[i])"
    assert ".f64" not in compile_to_ptx(source_of(body, CUDA))


def test_cuda_fuses_only_what_is_written_as_fma():
    assert "fma" not in compile_to_ptx(source_of("out[i] = a * x[i] + y[i] ** 2", CUDA))
    assert "fma.rn.f32" in compile_to_ptx(source_of("out[i] = fma(a, x[i], y[i])", CUDA))
