"""Every rule, to the first and the second order, against finite differences."""

import gi
import numpy as np
import pytest

from gradients.case import assert_derivatives, floats, gradients, leaf, weighted_sum
from gradients.table import (
    BITWISE,
    CONSTANT,
    DIFFERENTIABLE,
    DISCRETE,
    WITH_EMPTY_CONSTANTS,
    WITHOUT_RULE,
)
from support.arrays import DTYPES, INEXACT, fails, scramble, type_name, unwrap, wrap
from support.expressions import RandomProgram, evaluate_all
from support.networks import EPSILONS


def each(rows):
    return pytest.mark.parametrize("row", rows, ids=[row.name for row in rows])


def draw(rng, row):
    return [spec.draw(rng) for spec in row.inputs]


def carries_tensors(type_info):
    if type_info.get_tag_as_string() == "array":
        return carries_tensors(type_info.get_param_type(0))
    interface = type_info.get_interface()
    return interface is not None and interface.get_name() in ("Tensor", "Iterator")


def public_functions():
    for info in gi.Repository.get_default().get_infos("GTensor"):
        if isinstance(info, gi._gi.FunctionInfo):
            yield info.get_name(), info, False
        is_tensor = info.get_name() == "Tensor"
        for method in info.get_methods() if hasattr(info, "get_methods") else []:
            prefix = "" if is_tensor else f"{info.get_name()}."
            yield prefix + method.get_name(), method, is_tensor and method.is_method()


def test_every_function_from_tensors_to_tensors_is_in_the_table():
    found = set()
    for name, info, takes in public_functions():
        gives = carries_tensors(info.get_return_type())
        for argument in info.get_arguments():
            is_out = argument.get_direction() == gi._gi.Direction.OUT
            gives |= is_out and carries_tensors(argument.get_type())
            takes |= not is_out and carries_tensors(argument.get_type())
        if takes and gives:
            found.add(name)
    assert found == {row.name for row in [*DIFFERENTIABLE, *WITHOUT_RULE, *CONSTANT, *DISCRETE]}


@pytest.mark.parametrize(
    "slope", [lambda a: 2.001 * a, lambda a: 2 * a.detach()], ids=["first order", "second order"]
)
def test_the_check_finds_a_wrong_rule(rng, slope):
    def rule(context):
        context.set_input_gradient(0, context.get_output_gradient() * slope(context.get_saved(0)))

    def square(inputs):
        return [inputs[0].square().with_gradient_rule(inputs, inputs, rule)]

    with pytest.raises(AssertionError, match="input 0"):
        assert_derivatives(rng, square, [rng.normal(size=5)])


@each(DIFFERENTIABLE)
def test_in_odd_layouts(rng, row):
    if row.name == "reshape_view":
        return assert_derivatives(rng, lambda inputs: row([inputs[0].copy(0)]), draw(rng, row))
    return assert_derivatives(rng, row, draw(rng, row))


@each([row for row in DIFFERENTIABLE if len(row.inputs) > 1])
def test_for_one_input_alone(rng, row):
    for marked in range(len(row.inputs)):
        assert_derivatives(rng, row, draw(rng, row), [marked])


@each(
    [row for row in DIFFERENTIABLE if row.name in ("slogdet", "qr", "eigh", "svd", "evaluate_all")]
)
def test_from_one_result_alone(rng, row):
    arrays = draw(rng, row)
    for i in range(len(row([wrap(array) for array in arrays]))):
        assert_derivatives(rng, lambda inputs, i=i: [row(inputs)[i]], arrays)


def hide(rng, values, allows_ties):
    """A larger array, and the steps that give a view of it with the shape of `values`."""
    steps = []
    for axis, length in enumerate(values.shape):
        if allows_ties and length > 1 and rng.random() < 0.3:
            values = values.take([0], axis)
        elif length > 0:
            flips = rng.random() < 0.5
            values = np.repeat(np.flip(values, axis) if flips else values, 2, axis)
            steps.append((axis, -1, -2 * length - 1, -2) if flips else (axis, 1, 2 * length, 2))
    return values, steps


@each([row for row in DIFFERENTIABLE if row.name != "reshape_view"])
def test_on_views_that_flip_skip_and_broadcast(rng, row):
    hidden = [hide(rng, array, row.allows_ties) for array in draw(rng, row)]

    def reveal(base, steps, shape):
        for step in steps:
            base = base.slice_axis(*step)
        return base.broadcast_to(shape)

    def function(bases):
        parts = zip(bases, hidden, row.inputs, strict=True)
        return row([reveal(base, steps, spec.shape) for base, (_, steps), spec in parts])

    assert_derivatives(rng, function, [array for array, _ in hidden])


def assert_empty_derivatives(rng, row):
    arrays = draw(rng, row)
    results = floats(row([wrap(array) for array in arrays]))
    if not results:
        assert row.name.startswith(("unstack", "iterate"))
    elif all(np.isfinite(unwrap(result)).all() for result in results):
        assert_derivatives(rng, row, arrays)
    else:
        # Such as the mean of nothing, which has no differences to take and depends on no element.
        leaves = [leaf(array) for array in arrays]
        first = gradients(sum(result.sum() for result in floats(row(leaves))), leaves, True)
        second = gradients(sum(gradient.sum() for gradient in first), leaves)
        for gradient, array in zip(first + second, arrays * 2, strict=True):
            np.testing.assert_array_equal(unwrap(gradient), np.zeros_like(array), strict=True)


@each(DIFFERENTIABLE)
def test_with_empty_axes(rng, row):
    for length in sorted({n for spec in row.inputs for n in spec.shape}):
        empty = row.emptied(length)
        if length in row.needs:
            with fails(*row.needs[length]):
                empty([leaf(array) for array in draw(rng, empty)])
        else:
            assert_empty_derivatives(rng, empty)


@each(WITH_EMPTY_CONSTANTS)
def test_with_empty_constants(rng, row):
    assert_empty_derivatives(rng, row)


def backward(row, leaves):
    results = floats(row(leaves))
    rng = np.random.default_rng(0)
    seeds = [wrap(rng.integers(1, 9, result.shape) / 4) for result in results]
    weighted_sum(results, seeds).backward(None, False)
    return [tensor.get_grad() for tensor in leaves]


@each(DIFFERENTIABLE)
def test_with_named_axes(rng, row):
    arrays = draw(rng, row)
    expected = backward(row, [leaf(array) for array in arrays])
    for i, array in enumerate(arrays):
        leaves = [leaf(array) for array in arrays]
        leaves[i] = wrap(array).rename([f"axis{axis}" for axis in range(array.ndim)])
        leaves[i].set_requires_grad(True)
        for tensor, gradient, plain in zip(leaves, backward(row, leaves), expected, strict=True):
            assert (gradient.names, gradient.shape) == (tensor.names, tensor.shape)
            np.testing.assert_allclose(unwrap(gradient), unwrap(plain), 1e-12, 1e-12)


@each(DIFFERENTIABLE)
def test_in_narrower_types(rng, row):
    for name in ("f32", "f16", "bf16"):
        arrays = [array.astype(DTYPES[name]) for array in draw(rng, row)]
        expected = backward(row, [leaf(array.astype(float)) for array in arrays])
        found = backward(row, [leaf(array) for array in arrays])
        for gradient, exact in zip(found, map(unwrap, expected), strict=True):
            assert type_name(gradient) == name
            bound = (64 if name == "f32" else 8) * EPSILONS[name] * abs(exact).max(initial=1)
            np.testing.assert_allclose(unwrap(gradient).astype(float), exact, 0, bound, False)


@each(WITHOUT_RULE)
def test_no_rule_is_an_error(rng, row):
    leaves = [leaf(array) for array in draw(rng, row)]
    results = [result for result in row(leaves) if type_name(result) in INEXACT]
    is_constant = [not result.get_requires_grad() for result in results]
    # Only the singular values of a constant matrix may be constant.
    assert is_constant in ([False] * max(len(results), 1), [False, False, True])
    for result in results[: is_constant.count(False)]:
        with fails("GRADIENT", "no gradient rule"):
            result.abs().sum().backward(None, False)
    assert all(tensor.get_grad() is None for tensor in leaves)


@each(CONSTANT)
def test_constants_require_no_gradient(rng, row):
    (result,) = row([leaf(array) for array in draw(rng, row)])
    assert not result.get_requires_grad()


@each(DISCRETE)
def test_discrete_functions_give_no_floats(rng, row):
    leaves = [leaf(array) for array in draw(rng, row)]
    if row.name in BITWISE:
        with fails("TYPE", "not defined for operands whose common type is f64"):
            row(leaves)
    else:
        results = row(leaves)
        assert results and not floats(results)


SMOOTH = "add subtract multiply negative sin cos tanh atan sigmoid asinh erf logaddexp fma".split()


@pytest.mark.parametrize("seed", range(60))
def test_random_expressions(rng, seed):
    program = RandomProgram(rng)
    program.add_inputs((2, 3, 4)[rng.integers(3) :], ["f64"], 3, special=False)
    for _ in range(rng.integers(3, 12)):
        if rng.random() < 0.3:
            program.add_reduction(["sum", "mean", "max", "min", "logsumexp", "prod", "nansum"])
        else:
            program.add_operation(SMOOTH)
    text, _ = program.finish()
    arrays = [np.tanh(unwrap(value)) for value in program.inputs.values()]

    def function(inputs):
        named = dict(zip(program.inputs, inputs, strict=True))
        return evaluate_all(text, **named)

    assert_derivatives(rng, function, [np.asarray(array) for array in arrays])


@pytest.mark.parametrize("seed", range(100))
def test_random_chains_of_views(rng, seed):
    """A view of numbered elements tells where each came from, and so what the gradient is."""
    numbers = np.arange(120.0).reshape(2, 3, 4, 5)
    view = base = leaf(scramble(rng, numbers))
    for _ in range(5):
        rank = view.ndim
        axis = int(rng.integers(rank))
        length = view.shape[axis]
        view = [
            lambda v: v.permute_dims(rng.permutation(v.ndim).tolist()),
            lambda v, a=axis, n=length: v.slice_axis(a, n - 1, -n - 1, -int(rng.integers(1, 3))),
            lambda v, a=axis, n=length: v.sliding_window(a, (n + 1) // 2, int(rng.integers(1, 3))),
            lambda v: v.broadcast_to([2, *v.shape]),
            lambda v: v.expand_dims(0).diagonal(0, -1, -2) if v.ndim < 2 else v.diagonal(0, 0, -1),
            lambda v: v.reshape([v.shape[-1], -1]),
            lambda v, a=axis, n=length: v.take(wrap(rng.integers(0, n, 3)), a),
        ][rng.integers(7)](view)
    weights = rng.integers(1, 9, view.shape).astype(float)
    (gradient,) = gradients(weighted_sum([view], [wrap(weights)]), [base])
    expected = np.bincount(unwrap(view).astype(int).ravel(), weights.ravel(), 120)
    np.testing.assert_array_equal(unwrap(gradient).ravel(), expected)
