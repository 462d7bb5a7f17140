"""Clipping gradients by their norm and by value."""

import numpy as np
import pytest

import gtensor as gt
from gtensor import nn
from support.arrays import FLOATS, tensor
from support.networks import assert_accurate, draw, values_of

INF, NAN = np.inf, np.nan
each_type = pytest.mark.parametrize("name", FLOATS)


def with_gradient(gradient):
    parameter = gt.zeros_like(gradient)
    parameter.requires_grad, parameter.grad = True, gradient
    return parameter


@each_type
@pytest.mark.parametrize("order", [1, 2, 3.5, INF])
def test_the_norm_is_that_of_all_the_gradients(rng, name, order):
    drawn = [draw(rng, name, *shape) for shape in [(40, 70), (), (0, 2), (5,)]]
    parameters = [with_gradient(gradient) for gradient, _ in drawn]
    norm = np.linalg.norm(np.concatenate([values.ravel() for _, values in drawn]), order)
    for limit, factor in [(INF, 1), (1.01 * norm, 1), (0.3 * norm, 0.3)]:
        found = nn.clip_grad_norm(iter(parameters), limit, order)
        assert found.item() == pytest.approx(norm, 1e-14 if name == "f64" else 1e-6)
        for parameter, (_, values) in zip(parameters, drawn, strict=True):
            assert_accurate(parameter.grad, values * factor, name, steps=12 * (factor < 1))


@pytest.mark.parametrize(
    ("name", "size", "limit"),
    [
        ("f16", 6e4, 1),
        ("bf16", 3e38, 1),
        ("f32", 3e38, 1e-9),
        ("f32", 1e30, 1e-20),
        ("f32", 1e-30, 1e-32),
        ("f64", 1e300, 1e-200),
        ("f64", 1.7e308, 1),
        ("f64", 3, 0),
    ],
)
def test_nothing_overflows_or_underflows(name, size, limit):
    parameters = [with_gradient(tensor([size, -size], name)) for _ in range(2)]
    stored = float(values_of(parameters[0].grad)[0])
    assert nn.clip_grad_norm(parameters, limit).item() == pytest.approx(2 * stored, 1e-6, 0)
    assert_accurate(parameters[1].grad, [limit / 2, -limit / 2], name)


@pytest.mark.parametrize("order", [1, 2, INF])
@pytest.mark.parametrize("bad", [INF, NAN])
def test_a_norm_that_is_not_finite_changes_nothing(bad, order):
    parameters = [with_gradient(tensor(each, "f32")) for each in ([3, 4], [1, bad], [5])]
    np.testing.assert_equal(nn.clip_grad_norm(parameters, 1, order).item(), bad)
    with pytest.raises(FloatingPointError, match=f"norm of the gradients is {bad}"):
        nn.clip_grad_norm(parameters, 1, order, error_if_nonfinite=True)
    np.testing.assert_equal([each.grad.tolist() for each in parameters], [[3, 4], [1, bad], [5]])


def test_a_parameter_counts_once_and_only_with_a_gradient():
    tied, idle, frozen = with_gradient(tensor([3, 4], "f64")), gt.ones(2), gt.ones(2)
    idle.requires_grad = True
    assert nn.utils.clip_grad_norm_([tied, idle, tied, frozen], max_norm=2.5).item() == 5
    assert (tied.grad.tolist(), idle.grad) == ([1.5, 2], None)
    assert nn.clip_grad_norm(tied, 9, norm_type="inf").item() == 2
    assert nn.clip_grad_norm([], 1).item() == nn.clip_grad_norm([idle], 0).item() == 0


def test_parameters_may_differ_in_type_and_device(any_device):
    here = with_gradient(gt.asarray([6.0], names=("out",)))
    there = with_gradient(tensor([-8, 0], "f32").to_device(any_device))
    assert nn.clip_grad_norm([here, there], 5).item() == 10
    nn.clip_grad_value([here, there], 3.5)
    assert (here.grad.tolist(), here.grad.names, there.grad.tolist()) == ([3], ("out",), [-3.5, 0])


@each_type
def test_by_value_and_further_passes_add_to_the_result(name):
    parameter = with_gradient(tensor([-INF, -3, 0.5, 7, NAN], name))
    gt.sum(parameter).backward()
    nn.utils.clip_grad_value_(parameter, clip_value=1.75)
    gt.sum(parameter).backward()
    for limit in 1e300, INF:
        nn.clip_grad_value(parameter, limit)
    np.testing.assert_equal(values_of(parameter.grad), [-0.75, -0.75, 2.5, 2.75, NAN])


@pytest.mark.parametrize("clip", [nn.clip_grad_norm, nn.clip_grad_value])
def test_a_refusal_changes_nothing(clip):
    good, released = with_gradient(gt.full(1, 9.0)), gt.ones(1)
    released.release()
    for others, limit, message in [
        ([], -1, "the limit must be at least 0"),
        ([], NAN, "the limit must be at least 0"),
        ([good * 2], 1, "parameter 1 is computed from others"),
        ([released], 1, "released"),
    ]:
        with pytest.raises(gt.Error, match=f"{clip.__name__}: .*{message}"):
            clip([good, *others], limit)
    with pytest.raises(ValueError, match="the order must be at least 1"):
        nn.clip_grad_norm(good, 1, 0)
    with pytest.raises(TypeError, match="must be tensors, not ndarray"):
        clip([good, np.ones(1)], 1)
    assert good.grad.tolist() == [9]
