"""Gradients where calculus leaves a choice, and what a backward pass refuses, keeps and frees."""

import math

import numpy as np
import pytest
from gi.repository import GLib, GObject, GTensor

import gtensor as gt
from gradients.case import leaf
from gradients.table import subscript
from support.arrays import Tensor, data_type, fails, tensor, unwrap

INF, NAN = math.inf, math.nan


def parameter(*values):
    return leaf(np.array(values, float))


@pytest.mark.parametrize(
    ("function", "at", "expected"),
    [
        (gt.max, [2, 2, 1], [0.5, 0.5, 0]),
        (gt.min, [1, NAN, 0], [0, 1, 0]),
        (lambda x: gt.maximum(x, 1.0), [0, 1, 2], [0, 0.5, 1]),
        (lambda x: gt.where(x == 0, x / 2, gt.sqrt(x) + 1), [16, 0], [0.125, 0.5]),
        (lambda x: gt.evaluate("where(x == 0, x / 2, sqrt(x) + 1)", x=x), [16, 0], [0.125, 0.5]),
        (lambda x: gt.log(x)[1:], [0, 2], [0, 0.5]),
        (gt.sqrt, [0], [INF]),
        (gt.abs, [-1, 0, 2], [-1, 0, 1]),
        (gt.nn.relu, [-1, 0, 2], [0, 0, 1]),
        (lambda x: gt.clip(x, 0, 1), [-1, 0, 1, 2], [0, 1, 1, 0]),
        (lambda x: x**0, [0, 2], [0, 0]),
        (gt.prod, [2, 0, 3], [0, 6, 0]),
        *((lambda x, p=p: x.vector_norm(p), [0, 0], [0, 0]) for p in (2, 1, 3, 0.5, -1, INF)),
        (lambda x: x.vector_norm(0.5), [0, 4], [0, 1]),
        (lambda x: x.vector_norm(2), [3e200, 0, -4e200], [0.6, 0, -0.8]),
        (lambda x: x.reshape([2, 2]).det(), [1, 2, 2, 4], [4, -2, -2, 1]),
        (lambda x: x.reshape([2, 2]).det(), [1e-200, 0, 0, 1e-200], [1e-200, 0, 0, 1e-200]),
        (lambda x: x.reshape([2, 2]).cholesky(False)[1, 0], [4, 9, 0, 1], [0, 0, 0.5, 0]),
        (lambda x: (x @ tensor([[INF]])) * 0, [1], [NAN]),
        (lambda x: x.astype(gt.float16) * x.astype(gt.bfloat16), [3], [6]),
    ],
)
def test_edges(function, at, expected):
    x = parameter(*at)
    function(x).sum().backward()
    np.testing.assert_allclose(x.grad.tolist(), expected, 1e-14)


def test_a_zero_gradient_keeps_its_derivative():
    x = parameter(0)
    (slope,) = ((gt.exp(x) - 1) ** 2).gradients([x], None, False, True)
    assert slope.gradients([x], None, False, False)[0].tolist() == [2]


@pytest.mark.parametrize("count", [1, 30])
@pytest.mark.parametrize("rank", [2, 3])
def test_the_cofactors_of_a_singular_f32_matrix_are_accurate(rng, count, rank):
    matrices = rng.integers(-9, 10, (count, 4, rank)) @ rng.integers(-9, 10, (count, rank, 4))
    expected = np.empty(matrices.shape)
    for i, j in np.ndindex(4, 4):
        minors = np.delete(np.delete(matrices, i, 1), j, 2)
        expected[:, i, j] = (-1) ** (i + j) * np.linalg.det(minors).round()
    x = leaf(matrices.astype(np.float32))
    x.det().sum().backward(None, False)
    np.testing.assert_allclose(unwrap(x.get_grad()), expected, 2**-23, 1e-6)


def test_a_singular_matrix_has_no_gradient_of_its_log_determinant():
    x = parameter([1, 2], [2, 4])
    with fails("LINEAR_ALGEBRA", "singular"):
        x.slogdet()[1].backward(None, False)


@pytest.fixture
def x():
    """A parameter with a gradient, which a test's failed calls must leave as it is."""
    result = parameter(1, 2)
    (result * 7).sum().backward()
    yield result
    assert result.grad.tolist() == [7, 7]


def test_seeds(x):
    with fails("GRADIENT", "[2] is not a single value"):
        (x * 2).backward(None, False)
    with fails("SHAPE", "[3]"):
        (x * 2).backward(tensor([1, 2, 3]), False)
    with fails("GRADIENT", "requires no gradient"):
        x.detach().sum().backward(None, False)


def test_a_freed_graph(x):
    y = parameter(3, 4)
    shared = gt.exp(y * 0)
    shared.sum().backward(None, True)
    shared.sum().backward(None, False)
    with fails("GRADIENT", "freed the graph"):
        (shared * x).sum().backward(None, False)


def test_a_failure_late_in_the_pass(x):
    y = parameter(3, 4)
    early = y.detach().with_gradient_rule([y], [], lambda context: context.fail("as asked"))
    with fails("GRADIENT", "as asked"):
        (early * x).sum().backward(None, False)
    assert y.grad is None


ZERO, FIRST = Tensor.literal_double(0), tensor([0], "i64")
each_write = pytest.mark.parametrize(
    "write",
    [
        lambda target, source: target.assign(source),
        lambda target, source: target.flip().assign(source),
        lambda target, source: Tensor.call("negative", [source], target),
        lambda target, source: target.put_along_axis(FIRST, source[:1], 0),
        lambda target, source: target.put_masked(tensor([1, 1], "bool"), source),
        lambda target, source: target.write_at(subscript(0), source[0]),
        lambda target, source: target.write_at(subscript(FIRST), source[0]),
        lambda target, source: target.add_at(subscript(0), source[0]),
        lambda target, source: target.add_at(subscript(FIRST), source[0]),
    ],
)


@each_write
def test_writes_that_would_escape_the_graph(x, write):
    plain = gt.ones(2)
    for target, source in [(x, plain), (x.detach(), plain), (x * 2, plain), (plain, x)]:
        with fails("GRADIENT", "requires a gradient"):
            write(target, source)
    assert (x.tolist(), plain.tolist()) == ([1, 2], [1, 1])


@each_write
@pytest.mark.parametrize("victim", ["parameter", "constant", "result"])
def test_a_value_that_was_overwritten(x, write, victim):
    constant = gt.ones(2)
    result = gt.exp(x * constant)
    loss = result.sum()
    with gt.no_grad():
        write({"parameter": x, "constant": constant, "result": result}[victim], tensor([5, 6]))
    with fails("GRADIENT", "overwritten"):
        loss.backward(None, False)


def test_a_norm_and_the_operands_of_cross_may_be_overwritten():
    a, b = gt.asarray([3.0, 0, 4]), gt.asarray([1.0, 2, 3])
    a.requires_grad = True
    length, product = gt.linalg.vector_norm(a), gt.linalg.cross(a, b)
    with gt.no_grad():
        length[...] += 1
        b *= 0
    (length + product[0]).backward()
    assert a.grad.tolist() == pytest.approx([0.6, 3, 0.8 - 2])


@pytest.mark.parametrize(
    "write",
    [
        lambda target: target.fill(GTensor.Scalar.from_int64(1)),
        lambda target: target.set_element([0], GTensor.Scalar.from_int64(1)),
    ],
)
def test_indices_that_were_overwritten(x, write):
    indices = gt.asarray([0])
    loss = x.scatter(indices, ZERO, 0).sum()
    write(indices)
    with fails("GRADIENT", "overwritten"):
        loss.backward(None, False)


def test_gradients_share_memory_with_nothing():
    a, b, seed = parameter(1, 2), parameter(3, 4), gt.ones(2)
    (a + b).backward(seed)
    a.grad.assign(ZERO)
    assert (b.grad.tolist(), seed.tolist()) == ([1, 1], [1, 1])


def test_the_graph_and_gradients_outlive_release_and_scopes():
    x = parameter(1, 2)
    scope = GTensor.Scope()
    square = x * x
    loss = scope.keep((square * square).sum())
    square.release()
    loss.backward(None, True)
    scope.close()
    assert x.grad.tolist() == [4, 32]
    loss.backward()
    assert x.grad.tolist() == [8, 64]
    loss.release()
    with fails("RELEASED"):
        loss.backward(None, False)


@pytest.mark.parametrize("keeps_gradient", [False, True])
def test_a_rule_may_close_the_scope_of_its_pass(keeps_gradient):
    x, scope = parameter(1, 2), GTensor.Scope()

    def rule(context):
        context.set_input_gradient(0, context.get_output_gradient())
        scope.close()

    sine = x.sin()
    loss = (x.cos() * sine.with_gradient_rule([sine], [], rule)).sum()
    if keeps_gradient:
        loss.backward()
    gradient = x.grad if keeps_gradient else loss.gradients([x], None, False, False)[0]
    assert gradient.tolist() == pytest.approx(np.cos([2, 4]))


def test_gradients_that_are_asked_for_belong_to_the_scope():
    x, scope = parameter(1, 2), GTensor.Scope()
    [gradient] = x.sin().sum().gradients([x], None, False, False)
    scope.close()
    assert gradient.is_released()


@pytest.mark.parametrize("ending", ["backward", "release"])
def test_saved_values_are_freed_on_time(ending):
    values, owner, events = np.ones(2), GObject.Object(), []
    watch = owner.weak_ref(lambda: events.append("freed"))
    factor = Tensor.from_memory(data_type("f64"), values.ctypes.data, 16, False, owner, [2], [])

    def rule(context):
        events.append("earlier rule")
        context.set_input_gradient(0, context.get_output_gradient())

    x = parameter(1, 2)
    loss = gt.exp(x.detach().with_gradient_rule([x], [], rule) * factor).sum()
    del owner, factor
    assert watch() is not None
    getattr(loss, ending)()
    assert events == ["freed", "earlier rule"][: 2 if ending == "backward" else 1]


@pytest.mark.parametrize("is_enabled", [False, True])
def test_an_asynchronous_evaluation_has_the_mode_of_its_start(is_enabled):
    x, results = parameter(1, 2), []
    was_enabled = GTensor.set_grad_enabled(is_enabled)
    Tensor.evaluate_async(
        "sum(x * x)", ["x"], [x], None, lambda _, task: results.append(Tensor.evaluate_finish(task))
    )
    GTensor.set_grad_enabled(was_enabled)
    while not results:
        GLib.MainContext.default().iteration(True)
    assert results[0].requires_grad == is_enabled
    if is_enabled:
        results[0].backward()
        assert x.grad.tolist() == [2, 4]
