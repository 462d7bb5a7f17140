"""Layer, RMS and batch normalization."""

import numpy as np
import pytest

import gtensor as gt
from gtensor import nn
from support.arrays import FLOATS, tensor
from support.networks import assert_accurate, draw, standardize, values_of

each_type = pytest.mark.parametrize("name", FLOATS)


@each_type
@pytest.mark.parametrize(
    ("shape", "lane", "axis", "axes"),
    [
        ((9,), (9,), None, 0),
        ((50, 600), (600,), None, 1),
        ((3, 4, 5), (4, 5), None, (1, 2)),
        ((2, 6, 5), (6, 1), 1, 1),
    ],
)
def test_layer_and_rms_norm(rng, name, shape, lane, axis, axes):
    (x, a), (weight, w), (bias, b) = (draw(rng, name, *each) for each in (shape, lane, lane))
    expected = standardize(a, axes) * w + b
    assert_accurate(nn.layer_norm(x, weight, bias, axis=axis), expected, name, 10)
    assert_accurate(nn.layer_norm(x, eps=0.1), standardize(a, -1, 0.1), name, 1)
    expected = a / np.sqrt((a * a).mean(axes, keepdims=True) + 0.01) * w
    assert_accurate(nn.rms_norm(x, weight, 0.01, axis=axis), expected, name)


@pytest.mark.parametrize("axes", [(0,), (1,), (2,), (0, 1), (0, 2)])
@pytest.mark.parametrize("shape", [(4, 4, 4), (2, 5, 3), (3, 1, 3)])
def test_parameters_lie_along_the_normalized_axes(rng, shape, axes):
    lane = [shape[axis] for axis in axes]
    (x, a), (weight, w), (bias, b) = (draw(rng, "f64", *each) for each in (shape, lane, lane))
    others = tuple({0, 1, 2} - set(axes))
    w, b, x = np.expand_dims(w, others), np.expand_dims(b, others), x.rename(["b", "t", "c"])
    names, normal = ["btc"[axis] for axis in axes], standardize(a, axes)
    assert_accurate(nn.layer_norm(x, weight, bias, axis=names), normal * w + b, "f64", 10)
    assert_accurate(nn.layer_norm(x, None, bias.rename(names), axis=axes), normal + b, "f64", 10)
    expected = a / np.sqrt((a * a).mean(axes, keepdims=True) + 1e-6) * w
    assert_accurate(nn.rms_norm(x, weight, axis=names), expected, "f64")
    slopes = gt.grad(lambda weight: gt.sum(nn.layer_norm(x, weight, axis=axes) * x))(weight)
    assert_accurate(slopes, (normal * a).sum(others), "f64", 100)


@pytest.mark.parametrize("length", [3, 5])
def test_a_weight_for_other_axes_says_so_by_its_shape_or_name(rng, length):
    (x, a), (weight, w) = draw(rng, "f64", length, 3), draw(rng, "f64", 3)
    x = x.rename(["t", "c"])
    for given in weight[None], weight.rename(["c"]):
        assert_accurate(nn.layer_norm(x, given, axis="t"), standardize(a, 0) * w, "f64", 10)
    with pytest.raises(ValueError, match=r"has shape \[3\], but the axes to normalize have \[2\]"):
        nn.layer_norm(x[:2], weight, axis="t")


def test_epsilon_has_two_spellings():
    x, ones = gt.asarray([[1.0, 3], [2, 9]]), gt.ones(2)
    for layer, *others in [nn.layer_norm], [nn.rms_norm], [nn.batch_norm, ones, ones]:
        assert layer(x, *others, epsilon=3).tolist() == layer(x, *others, eps=3).tolist()
        assert layer(x, *others, epsilon=3).tolist() != layer(x, *others).tolist()
        with pytest.raises(TypeError, match="eps and epsilon are the same"):
            layer(x, *others, eps=1, epsilon=1)


@pytest.mark.parametrize(("offset", "spread"), [(1e7, 2), (0, 1e30), (1e36, 1e31), (0, 1e-30)])
def test_huge_offsets_and_magnitudes(rng, offset, spread):
    x = tensor(rng.normal(offset, spread, (4, 101)), "f32")
    a = values_of(x)
    assert_accurate(nn.layer_norm(x, eps=0), standardize(a, 1, 0), "f32", 1)
    ones, zeros = tensor([1] * 101, "f32"), tensor([0] * 101, "f32")
    assert_accurate(nn.layer_norm(x, ones, zeros, eps=0), standardize(a, 1, 0), "f32", 1)
    assert_accurate(
        nn.batch_norm(x.T, None, None, training=True, eps=0), standardize(a.T, 0, 0), "f32", 1
    )
    assert_accurate(nn.rms_norm(x, eps=0), a / np.sqrt((a * a).mean(1, keepdims=True)), "f32")


@pytest.mark.parametrize("shape", [(3, 1), (5, 7), (2, 3, 384), (2, 70001), (4200, 1024)])
def test_packed_rows_that_start_with_an_outlier(rng, shape):
    values = rng.normal(size=shape)
    values[..., 0] *= 1e4
    x = gt.asarray(values, dtype=gt.float32)
    weight, bias = (gt.asarray(rng.normal(size=shape[-1]), dtype=gt.float32) for _ in range(2))
    expected = standardize(values_of(x), -1, 1e-5) * values_of(weight) + values_of(bias)
    assert_accurate(nn.layer_norm(x, weight, bias), expected, "f32", 10)


@each_type
def test_a_constant_lane_gives_zeros(name):
    assert not values_of(nn.layer_norm(tensor([[3e4] * 7, [0] * 7], name), eps=1e-12)).any()
    assert not values_of(nn.rms_norm(tensor([0] * 7, name), eps=1e-12)).any()


@each_type
@pytest.mark.parametrize("shape", [(20, 3), (4, 3, 7), (2, 3, 5, 40)])
def test_batch_norm(rng, name, shape):
    (x, a), (weight, w), (bias, b) = (draw(rng, name, *each) for each in (shape, [3], [3]))
    mean, variance = tensor([0.5, 0, -1], name), tensor([1, 2, 3], name)
    axes, column = (0, *range(2, len(shape))), (3,) + (1,) * (len(shape) - 2)
    w, b = w.reshape(column), b.reshape(column)

    result = nn.batch_norm(x, mean, variance, weight, bias, training=True, momentum=0.25)
    assert_accurate(result, standardize(a, axes) * w + b, name, 10)
    assert_accurate(mean, 0.75 * np.array([0.5, 0, -1]) + 0.25 * a.mean(axes), name, 1)
    assert_accurate(variance, 0.75 * np.array([1, 2, 3]) + 0.25 * a.var(axes, ddof=1), name)

    m, v = values_of(mean).reshape(column), values_of(variance).reshape(column)
    expected = (a - m) / np.sqrt(v + 1e-5) * w + b
    assert_accurate(nn.batch_norm(x, mean, variance, weight, bias), expected, name, 10)
    np.testing.assert_array_equal(values_of(mean), m.ravel())


def test_names_types_and_empty_tensors():
    x = gt.ones((2, 3), dtype=gt.bfloat16, names=("batch", "channel"))
    weight = gt.ones(3, dtype=gt.float32, names=("channel",))
    for result in nn.layer_norm(x, weight), nn.batch_norm(x, None, None, weight, training=True):
        assert (result.names, result.dtype) == (x.names, gt.float32)
    assert nn.batch_norm(x, weight, weight).dtype == gt.bfloat16
    assert [nn.layer_norm(gt.ones(shape)).shape for shape in [(0, 3), (3, 0)]] == [(0, 3), (3, 0)]
    with pytest.raises(ValueError, match="channel"):
        nn.layer_norm(x, weight.rename(["other"]))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((gt.ones((2, 3)), gt.ones(4)), r"\[4\].*\[2, 3\]"),
        ((gt.ones(3), gt.ones((2, 3))), r"\[2, 3\].*\[3\]"),
        ((gt.ones(3), None, None, -1), "epsilon must be finite and at least 0, not -1"),
        ((gt.ones(()),), "a 0-d tensor has no axis"),
    ],
)
def test_bad_layer_norm(arguments, message):
    with pytest.raises(ValueError, match=f"layer_norm: .*{message}"):
        nn.layer_norm(*arguments)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"x": gt.ones((1, 3))}, "at least 2 values for each channel"),
        ({"x": gt.ones(3)}, "lacks a batch axis"),
        ({"weight": gt.ones(2)}, r"the weight must have shape \[3\], not \[2\]"),
        ({"running_var": None}, "needs both"),
        ({"running_var": gt.ones(3, dtype=gt.float32)}, "the running variance is f32"),
        ({"running_var": gt.broadcast_to(gt.ones(()), (3,))}, "read-only|immutable"),
        ({"momentum": np.nan}, "the momentum must be from 0 to 1"),
        ({"eps": np.inf}, "epsilon"),
    ],
)
def test_a_failed_batch_norm_changes_nothing(changes, message):
    mean = gt.zeros(3)
    arguments = {"x": gt.ones((4, 3)), "running_var": gt.ones(3), **changes}
    with pytest.raises(gt.Error, match=message):
        nn.batch_norm(arguments.pop("x"), mean, **arguments, training=True)
    assert mean.equal(gt.zeros(3))


def test_running_statistics_are_two_tensors():
    both = gt.ones(3)
    with pytest.raises(ValueError, match="share memory"):
        nn.batch_norm(gt.ones((4, 3)), both, both, training=True)


@pytest.mark.parametrize("length", [3, 16, 37, 1000])
@pytest.mark.parametrize("given", ["neither", "weight", "bias"])
def test_packed_rows_without_a_weight_or_a_bias(rng, given, length):
    values = rng.normal(1000, 1, (50, length)).astype(np.float32).astype(float)
    row = rng.integers(1, 9, length) / 4
    weight, bias = (tensor(row, "f32") if given == role else None for role in ("weight", "bias"))
    normal = standardize(values, 1)
    expected = {"neither": normal, "weight": normal * row, "bias": normal + row}[given]
    assert_accurate(tensor(values, "f32").layer_norm(weight, bias, 1e-5, []), expected, "f32", 1)
