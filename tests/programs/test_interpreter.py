"""The reference interpreter, against NumPy and plain Python."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from programs.cases import CASES
from support.arrays import ALL, DTYPES, Tensor, data_type, fails, random_values, unwrap, widen, wrap
from support.programs import every_cast, every_operation, launch, operations_in, parse
from support.random_programs import RandomProgram


@pytest.mark.parametrize("case", CASES)
def test_case(rng, case):
    program, n_groups, buffers, check = case(rng)
    check(launch(program, n_groups, buffers))


@pytest.mark.parametrize("seed", range(150))
def test_random_program(seed):
    sample = RandomProgram(np.random.default_rng(seed))
    results = launch(parse(sample.text.partition("\n")[2]), sample.n_groups, sample.buffers)
    for name, expected in sample.run_in_python().items():
        assert_array_equal(results[name], expected, err_msg=f"{name} of\n{sample.text}")


@pytest.mark.parametrize("name", ALL)
def test_operations_are_the_eager_ones(rng, name):
    operations = operations_in(name)
    inputs = {each: random_values(rng, name, 300) for each in "abc"}
    out = np.zeros((len(operations), 300), DTYPES[name])
    rows = launch(every_operation(name), 5, inputs | {"out": out})["out"]
    for row, (operation, arity) in zip(rows, operations.items(), strict=True):
        eager = Tensor.call(operation, [wrap(inputs[each]) for each in "abc"[:arity]], None)
        assert_array_equal(widen(row), widen(unwrap(eager)), err_msg=operation)


def test_casts_are_the_eager_ones(rng):
    inputs = {f"from_{name}": random_values(rng, name, 300) for name in ALL}
    outputs = {f"out_{name}": np.zeros((len(ALL), 300), DTYPES[name]) for name in ALL}
    results = launch(every_cast(ALL), 5, inputs | outputs)
    for name in ALL:
        for row, source in zip(results[f"out_{name}"], inputs.values(), strict=True):
            assert_array_equal(widen(row), widen(unwrap(wrap(source).astype(data_type(name)))))


def test_workgroup_buffers_start_as_zeros_in_every_group():
    program = parse("""
        workgroup_size 1000
        read_write out: i32[]
        workgroup count: i32[1]
        atomic_add(count[0], 1)
        barrier()
        out[group_id(0)] = count[0]
    """)
    assert launch(program, 7, {"out": np.zeros(7, np.int32)})["out"].tolist() == [1000] * 7


@pytest.mark.parametrize(
    ("first", "second", "message"),
    [
        ("tile[i] = 1", "out[i] = tile[1 - i]", "loads tile[1], which another stores at line 6"),
        ("out[i] = tile[1 - i]", "tile[i] = 1", "stores tile[0], which another loads at line 6"),
        ("tile[i] = 1", "tile[1 - i] = 2", "stores tile[1], which another stores at line 6"),
        ("tile[i] = 1", "atomic_add(tile[1 - i], 1)", "updates tile[1], which another stores"),
        ("atomic_add(tile[0], 1)", "out[i] = tile[0]", "loads tile[0], which another updates"),
    ],
)
def test_a_missing_barrier_is_found(first, second, message):
    start = "workgroup_size 2\nread_write out: i32[]\nworkgroup tile: i32[2]\nlet i = local_id(0)\n"
    out = np.full(3, 7, np.int32)
    with fails("INVALID_ARGUMENT", "launch: line 7, column", message, "put a barrier between"):
        parse(f"{start}{first}; out[2] = 0\n{second}").run(1, out=wrap(out))
    assert out.tolist() == [7, 7, 7]
    parse(f"{start}{first}; out[2] = 0; barrier()\n{second}").run(1, out=wrap(out))
    assert out[2] == 0


def test_many_may_store_one_value():
    program = parse("""
        read_write out: bool[]
        workgroup found: bool[1]
        if global_id(0) % 100 > 90: found[0] = true
        barrier()
        out[group_id(0)] = found[0]
    """)
    assert launch(program, 4, {"out": np.zeros(4, bool)})["out"].tolist() == [0, 1, 1, 1]
