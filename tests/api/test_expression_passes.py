"""What checking infers, what the passes leave, and what an evaluation allocates."""

import re
import subprocess
import sys

import numpy as np
import pytest

from support.arrays import ALL, DTYPES, Tensor, assert_same, data_type, fails, random_shape, tensor
from support.expressions import (
    OPERATIONS,
    Expression,
    RandomProgram,
    arguments,
    evaluate,
    explain,
)

SOFTMAX = "m = max(x, axis=-1, keepdims=true); e = exp(x - m); e / sum(e, axis=-1, keepdims=true)"


def test_check_infers_what_eager_calls_give(rng):
    for _ in range(300):
        program = RandomProgram(rng)
        program.add_inputs(random_shape(rng, max_size=30), ALL, 3)
        for name, x in program.inputs.items():
            names = [f"axis{i}" if rng.random() < 0.5 else "" for i in range(-x.ndim, 0)]
            program.inputs[name] = program.values[name] = x.rename(names)
        for _ in range(3):
            program.add_literal()
            program.add_operation(list(OPERATIONS))
            program.add_reduction("sum mean max argmin any count_nonzero logsumexp nanmean".split())
            program.add_operation(list(OPERATIONS))
            program.add_cast(ALL)
        text = "\n".join([*program.statements, ", ".join(program.values)])
        inferred = Expression.parse(text).check(*arguments(program.inputs))
        assert [(x.dtype, x.shape, x.names) for x in inferred] == [
            (x.dtype, x.shape, x.names) for x in program.values.values()
        ], text


def test_check_computes_nothing():
    huge = tensor(1, "f32").broadcast_to([10**7, 10**7])
    (result,) = Expression.parse(SOFTMAX).check(["x"], [huge])
    assert (result.shape, result.strides, result.is_mutable()) == (huge.shape, (0, 0), False)


def steps(text, name):
    x = np.ones(5, DTYPES[name])
    return re.findall(r"= (\w+)\(", explain(text, x=x, y=x.copy()))


@pytest.mark.parametrize(
    ("text", "name", "expected"),
    [
        ("x * (2 + sqrt(9.0)) + exp(f32(1))", "f32", "multiply add"),
        ("where(1 < 2, x, sin(x))", "f32", ""),
        ("exp(x) + exp(x)", "f32", "exp add"),
        ("exp(x * 1) - exp(x)", "f32", "exp subtract"),
        ("x * 3 + x * 3.0", "f32", "multiply add"),
        ("unused = sin(x); cos(x)", "f32", "cos"),
        ("+x * 1 / 1 - 0 + -0.0", "f64", ""),
        ("x + 0", "i32", ""),
        ("--abs(abs(x)) ** 1", "f32", "abs"),
        ("x ** 2 + x * x", "f32", "square add"),
        ("x / 8", "f32", "multiply"),
        ("f32(f64(f32(x)))", "f32", ""),
        ("where(y > 0, x, x)", "f32", ""),
    ],
)
def test_rewrites(text, name, expected):
    assert steps(text, name) == expected.split()


@pytest.mark.parametrize(
    ("text", "name", "value", "expected"),
    [
        ("x + 0", "f32", -0.0, 0.0),
        ("x - -0.0", "f32", -0.0, 0.0),
        ("0 - x", "f32", 0.0, 0.0),
        ("x * 0", "f32", np.inf, np.nan),
        ("x * 0", "f32", -1, -0.0),
        ("x - x", "f32", np.inf, np.nan),
        ("x / x", "f32", 0, np.nan),
        ("f32(x == x)", "f32", np.nan, 0),
        ("f32(not x < 1)", "f32", np.nan, 1),
        ("x / 10", "f64", 3, 3 / 10),
        ("x / 2.0 ** -1074", "f64", 0, 0),
        ("x + 1e16 - 1e16", "f64", 1, 0),
        ("x * 1e300 * 1e-300", "f64", 1e10, np.inf),
        ("x * x - 1", "f64", 1 + 2**-30, 2**-29),
        ("x ** 0.5", "f64", -np.inf, np.inf),
        ("sqrt(x) ** 2", "f64", -1, np.nan),
        ("log(exp(x))", "f64", 1000, np.inf),
        ("f64(f32(x))", "f64", 0.1, np.float32(0.1)),
        ("f32(f16(x))", "f32", 1e6, np.inf),
        ("i32(f32(x))", "i32", 2**24 + 1, 2**24),
        ("x * 2 // 2", "i8", 100, -28),
        ("x * 1", "c64", np.inf, complex(np.inf, np.nan)),
    ],
)
def test_unsafe_rewrites_are_not_made(text, name, value, expected):
    result = evaluate(text, x=np.full(5, value, DTYPES[name]))
    assert_same(result, np.full(5, expected, DTYPES[name]), signed_zeros=True)


def test_casts_and_elementwise_work_join_the_reduction():
    plan = explain("sum(f64(x) * y + 1, axis=0)", x=np.ones((9, 9), "f2"), y=np.ones(9))
    assert plan.count("loop over") == 1


def test_outputs_of_one_shape_share_a_loop():
    plan = explain("e = exp(x); e + 1, e * 3", x=np.ones(9))
    assert (plan.count("loop over"), plan.count("exp")) == (1, 1)


def test_a_softmax_keeps_only_rows():
    plan = explain(SOFTMAX, x=np.ones((4000, 50), "f4"))
    assert plan.startswith("a few rows at a time")
    assert plan.count("exp") == 1 and "of shape" not in plan


def test_a_result_too_large_to_hold_is_an_error():
    column = Tensor.zeros(data_type("f64"), []).broadcast_to([2**28, 1])
    with fails("NO_MEMORY"):
        evaluate("a + b", a=column, b=column.transpose())


MEASURE = """
import re
import gtensor as gt
def status(field):
    return 1024 * int(re.search(field + r":\\s*(\\d+)", open("/proc/self/status").read())[1])
gt.set_n_threads(2)
"""


def measure(program):
    return float(subprocess.check_output([sys.executable, "-c", MEASURE + program]))


@pytest.mark.parametrize(
    ("text", "shapes"),
    [
        ("2*a + 3*b*c - a/(1 + b*b)", dict.fromkeys("abc", (1 << 22,))),
        (SOFTMAX, {"x": (4096, 1024)}),
        (SOFTMAX, {"x": (1 << 22,)}),
        ("(x - mean(x, axis=0)) / std(x, axis=0)", {"x": (4096, 1024)}),
        ("sum((a - b)**2, axis=-1)", {"a": (512, 1, 64), "b": (512, 64)}),
    ],
)
def test_no_full_size_temporaries(text, shapes):
    """One would take 16 MiB or more."""
    excess = measure(f"""
inputs = {{name: gt.ones(shape, dtype=gt.float32) for name, shape in {shapes}.items()}}
before = status("VmRSS")
result = gt.evaluate({text!r}, **inputs)
print(status("VmHWM") - before - 4 * result.size)
""")
    assert excess < 4 << 20


def test_the_cache_is_bounded():
    growth = measure("""
x = gt.ones(3)
def run(numbers):
    for n in numbers:
        assert float(gt.evaluate(f"sum(x + {n}) # {'.' * 2000}", x=x)) == 3 * (n + 1)
run(range(1500))
before = status("VmRSS")
run(range(1500, 7500))
print(status("VmRSS") - before)
""")
    assert growth < 2 << 20


def test_a_cached_plan_is_used_only_where_it_holds():
    text = "sum(x * k, axis=-1)"
    grid = np.arange(12).reshape(3, 4)
    for x in (grid, grid.T, grid[:, ::2], grid.astype("f4"), grid[:1]):
        for k in (2, 3, 0.5, 1.0, np.array(4)):
            literals = {int: Tensor.literal_int64, float: Tensor.literal_double}
            result = evaluate(text, x=x, k=literals.get(type(k), np.asarray)(k))
            assert result.tolist() == (x * k).sum(-1).tolist()
    for names in (["a", "b"], ["b", "a"], ["", "a"]):
        assert evaluate(text, x=tensor(grid, names=names), k=grid).names == (names[0],)
