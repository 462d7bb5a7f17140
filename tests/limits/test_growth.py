"""Work that grew with the square of these sizes would take over ten times the CPU time or the
memory that each test is allowed. tests/gradients has the same for backward passes."""

import math

import numpy as np
import pytest
from gi.repository import GTensor

import gtensor as gt
from support.arrays import fails, unwrap
from support.caps import cap_memory, in_child


@in_child(seconds=5)
def test_an_optimiser_over_many_parameters():
    parameters = gt.unstack(gt.zeros((120_000, 2)))
    gt.optim.SGD(parameters[::-1])
    with fails("INVALID_ARGUMENT", "parameters 7 and 120000 share memory"):
        gt.optim.Adam([*parameters, parameters[7][1:]])


@pytest.mark.parametrize(
    ("picks", "culprits"),
    [
        ([np.s_[:2], np.s_[2:4], np.s_[5:3:-1]], None),
        ([np.s_[4:], np.s_[:1], np.s_[4:1:-1]], "0 and 2"),
        ([np.s_[:], np.s_[:0], np.s_[3:4]], "0 and 2"),
        ([np.s_[:0], np.s_[:0], np.s_[:]], None),
    ],
)
def test_which_parameters_share_memory(picks, culprits):
    values = np.zeros(6)
    parameters = [gt.asarray(values[pick]) for pick in picks]
    if culprits is None:
        gt.optim.SGD(parameters)
        with fails("INVALID_ARGUMENT", "0 and 3 share memory"):
            gt.optim.SGD([*parameters, parameters[0]])
    else:
        with fails("INVALID_ARGUMENT", f"{culprits} share memory"):
            gt.optim.SGD(parameters)


@in_child(seconds=5)
def test_many_additions_to_a_half_type():
    n = 3000
    table = gt.zeros((n, 3000), dtype=gt.float16)
    for i in range(n):
        subscript = GTensor.Subscript()
        subscript.add_tensor(gt.asarray([i, i]))
        table.add_at(subscript, gt.asarray(i % 7))
    assert (unwrap(table) == 2 * (np.arange(n) % 7)[:, None]).all()


@in_child(seconds=5)
def test_rolling_one_axis_many_times():
    n = 50_000
    values = np.arange(1_000_000)
    rolled = gt.roll(gt.asarray(values), [3] * n, axis=[0] * n)
    np.testing.assert_array_equal(unwrap(rolled), np.roll(values, 3 * n))


@in_child(seconds=10)
def test_least_squares_with_one_matrix_for_a_batch(rng):
    a, b = rng.normal(size=(500, 200)), rng.normal(size=(3000, 500, 1))
    gt.linalg.lstsq(gt.asarray(a), gt.asarray(b[0]))
    cap_memory(200)
    found = gt.linalg.lstsq(gt.asarray(a), gt.asarray(b))
    cap_memory(None)
    solution, residuals, rank, values = np.linalg.lstsq(a, b[..., 0].T)
    np.testing.assert_allclose(unwrap(found[0])[..., 0], solution.T, 0, 1e-12)
    np.testing.assert_allclose(unwrap(found[1])[..., 0], residuals)
    assert found[2].tolist() == [rank] * 3000
    np.testing.assert_allclose(unwrap(found[3]), np.broadcast_to(values, (3000, 200)))


@pytest.mark.parametrize("batch", [(), (1, 3, 1), (2, 1, 1), (4,), (2, 1, 4)])
def test_solving_with_matrices_that_are_broadcast(rng, batch):
    a, b = rng.normal(size=(*batch, 20, 20)), rng.normal(size=(2, 3, 4, 20, 2))
    found = gt.linalg.solve(gt.asarray(a), gt.asarray(b))
    np.testing.assert_allclose(unwrap(found), np.linalg.solve(a, b), 1e-8)


@in_child(seconds=5)
def test_a_fused_function_that_reads_a_shape_at_every_step():
    def count(x, step):
        for _ in range(3000):
            x = gt.astype(x + x.shape[0] * step, x.dtype)
        return x

    found = gt.fuse(count)(gt.zeros(2, dtype=gt.int16), 2)
    assert (found.tolist(), found.dtype) == ([12_000] * 2, gt.int16)


@in_child(seconds=5)
def test_a_fused_function_that_reads_a_number_at_every_step():
    def integrate(x, time):
        for _ in range(3000):
            time = time + 1
            x = gt.evaluate("x + slope", x=x, slope=math.sqrt(time))
        return x

    expected = math.fsum(map(math.sqrt, range(6, 3006)))
    assert gt.fuse(integrate)(gt.zeros(()), 5).item() == pytest.approx(expected)


@in_child(seconds=5)
def test_taking_each_of_many_outputs():
    n = 12_000
    text = ", ".join(f"x{i % 3} + {i}" for i in range(n))
    found = gt.fuse(lambda x: gt.evaluate(text, x0=x, x1=-x, x2=0)[-3:])(gt.asarray(10))
    assert [each.item() for each in found] == [n + 7, n - 12, n - 1]
    parts = [gt.Expression.input(name) for name in "abc"]
    whole = gt.Expression.parse("z + x, y - z * w").substitute(["x", "y", "z"], parts)
    assert str(whole.get_output(1)) == "b - c * w"


@in_child(seconds=5)
def test_a_fused_function_that_reads_the_shapes_of_many_inputs():
    add_up = gt.fuse(lambda terms: sum(term * term.shape[0] for term in terms))
    assert add_up([gt.ones(2)] * 10_000).tolist() == [20_000] * 2


@in_child(seconds=5)
def test_a_fused_function_that_captures_many_tensors():
    terms = gt.unstack(gt.arange(40_000))
    assert gt.fuse(lambda x: sum(terms, x))(gt.asarray(0)).item() == sum(range(40_000))
