"""Layers with enough channels for vectors to run across them, in each order of memory."""

import numpy as np
import pytest

import gtensor as gt
from gtensor import nn
from support.arrays import DTYPES, at_any_thread_count, scramble, unwrap, wrap
from support.networks import assert_accurate, values_of
from support.windows import check_convolution, convolve, each_tap, random_settings


def channels_last(array):
    return np.ascontiguousarray(array.transpose(0, 2, 3, 1)).transpose(0, 3, 1, 2)


def in_any_layout(rng, function, *arrays, has_gradient=True):
    """Gives a result, and its gradients with itself as the seed. Layouts must change no bit."""
    found = []
    for arrange in (np.ascontiguousarray, channels_last, lambda array: scramble(rng, array)):
        operands = [wrap(arrange(array)) for array in arrays]
        for operand in operands:
            operand.requires_grad = has_gradient
        results = [function(*operands)]
        if has_gradient:
            seed = wrap(arrange(unwrap(results[0].detach())))
            results += results[0].gradients(operands, seed, False, False)
        found.append([unwrap(each.detach()).tobytes() for each in results])
    assert found[0] == found[1] == found[2]
    return [each.detach() for each in results]


@pytest.mark.parametrize("name", ["bf16", "f32", "f64"])
def test_random_layers(rng, name):
    for _ in range(5):
        image, settings = random_settings(rng)
        batch, groups, n_inputs, n_outputs = (int(n) for n in rng.integers(1, [4, 3, 36, 50]))
        shape = (batch, groups * n_inputs, *image)
        check_convolution(rng, name, shape, groups * n_outputs, settings, groups)
        check_convolution(rng, name, shape, shape[1], settings, shape[1])


@pytest.mark.parametrize("name", ["bf16", "f32", "f64"])
@pytest.mark.parametrize(
    ("shape", "n_outputs", "settings", "groups"),
    [
        ((2, 70, 13, 21), 67, [(3, 3), (1, 1), (1, 1), (1, 1)], 1),
        ((2, 33, 21, 75), 34, [(3, 3), (2, 2), (1, 1), (1, 1)], 1),
        ((2, 300, 7, 8), 210, [(1, 1), (1, 1), (0, 0), (1, 1)], 1),
        ((2, 32, 1, 701), 20, [(1, 5), (1, 1), (0, 2), (1, 1)], 1),
        ((1, 9, 20, 20), 17, [(16, 16), (1, 1), (3, 3), (1, 1)], 1),
        ((2, 19, 20, 130), 19, [(3, 3), (1, 1), (0, 3), (1, 1)], 19),
        ((2, 19, 20, 130), 19, [(5, 5), (2, 2), (2, 2), (1, 1)], 19),
    ],
    ids=["steps", "phases", "1x1", "signal", "large window", "depthwise", "strided depthwise"],
)
def test_layers_of_several_tiles(rng, name, shape, n_outputs, settings, groups):
    check_convolution(rng, name, shape, n_outputs, settings, groups)
    x = rng.normal(size=shape).astype(DTYPES[name])
    weight = rng.normal(size=(n_outputs, shape[1] // groups, *settings[0])).astype(x.dtype)

    def layer(x, weight):
        return nn.conv2d(x, weight, None, *settings[1:], groups)

    def everything():
        operands = [wrap(x), wrap(weight)]
        for operand in operands:
            operand.requires_grad = True
        result = layer(*operands)
        found = result.gradients(operands, result.detach(), False, False)
        return gt.concat([each.flatten() for each in (result.detach(), *found)])

    in_any_layout(rng, layer, x, weight)
    at_any_thread_count(everything)


@pytest.mark.parametrize("culprit", [0, 1])
def test_subnormal_bf16_is_not_flushed(rng, culprit):
    operands = [rng.integers(-1, 2, shape) * 1.0 for shape in [(2, 64, 8, 8), (32, 64, 3, 3)]]
    operands[culprit] *= 2.0**-130
    operands[1 - culprit] *= 2.0**100
    x, weight = (wrap(each.astype(DTYPES["bf16"])) for each in operands)
    x.requires_grad = weight.requires_grad = True
    result = nn.conv2d(x, weight, padding=1)
    seed = rng.integers(-1, 2, result.shape) * 2.0**10
    result.backward(wrap(seed.astype(DTYPES["bf16"])))
    expected = convolve(*operands, seed, [(3, 3), *[(1, 1)] * 3], 1)
    for found, values in zip([result, x.grad, weight.grad], expected, strict=True):
        np.testing.assert_array_equal(values_of(found), values.astype(DTYPES["bf16"]).astype(float))


def pooling_cases(rng):
    for _ in range(14):
        image, settings = random_settings(rng, pooling=True)
        yield (2, int(rng.integers(4, 21)), *image), settings, bool(rng.integers(2))
    for size, stride, padding in [(2, 2, 0), (3, 2, 1), (3, 1, 1), (8, 2, 4)]:
        yield (1, 9, 37, 131), [(size, size), (stride, stride), (padding, padding), (1, 1)], True
    # Rows that end at every lane of a vector, with padding and without.
    for size, stride, padding in [(2, 2, 0), (2, 2, 1), (3, 2, 0), (3, 1, 0), (4, 2, 1)]:
        for width in range(stride * 15, stride * 34, 3):
            yield (1, 5, 5, width), [(size,) * 2, (stride,) * 2, (padding,) * 2, (1, 1)], False
    yield (3, 6, 1, 5003), [(1, 3), (1, 2), (0, 1), (1, 1)], False


@pytest.mark.parametrize("name", ["f32", "f64"])
def test_max_pooling(rng, name):
    for shape, settings, ceil_mode in pooling_cases(rng):
        choices = np.array([-np.inf, -1, -0.0, 0, 2, np.nan], DTYPES[name])
        values = rng.choice(choices, shape, p=[0.6, 0.2, 0.07, 0.07, 0.05, 0.01])
        numbers = np.arange(values.size).reshape(shape)
        best, winners = values.dtype.type(-np.inf), -1
        for _, index, inside in each_tap(shape, settings, ceil_mode):
            wins = inside & ((winners < 0) | ~((values[index] <= best) | np.isnan(best)))
            best = np.where(wins, values[index], best)
            winners = np.where(wins, numbers[index], winners)

        def pool(x, settings=settings, ceil_mode=ceil_mode):
            return nn.max_pool2d(x, *settings, ceil_mode)

        (result,) = in_any_layout(rng, pool, values, has_gradient=False)
        assert unwrap(result).tobytes() == best.tobytes()
        for arrange in (np.ascontiguousarray, channels_last):
            x = wrap(arrange(values))
            x.requires_grad = True
            seed = rng.integers(1, 5, best.shape).astype(values.dtype)
            pool(x).backward(wrap(arrange(seed)))
            expected = np.bincount(winners.ravel(), seed.ravel(), values.size)
            np.testing.assert_array_equal(values_of(x.grad).ravel(), expected)


@pytest.mark.parametrize("name", ["f32", "f64"])
@pytest.mark.parametrize("counts_padding", [False, True])
def test_average_pooling(rng, name, counts_padding):
    for shape, (size, stride, padding, _), _ in pooling_cases(rng):
        values = rng.uniform(-1, 1, (*shape[:2], *np.maximum(shape[2:], size))).astype(DTYPES[name])
        options = (size, stride, padding, False, counts_padding)
        result, gradient = in_any_layout(rng, lambda x, o=options: nn.avg_pool2d(x, *o), values)
        ones, settings = np.ones((shape[1], 1, *size)), [size, stride, padding, (1, 1)]
        seed = values_of(result)
        counts = convolve(np.ones(values.shape), ones, seed, settings, shape[1])[0]
        counts = np.prod(size) if counts_padding else counts
        sums, of_x, _ = convolve(values.astype(float), ones, seed / counts, settings, shape[1])
        assert_accurate(result, sums / counts, name, scale=1)
        assert_accurate(gradient, of_x, name, scale=1)


@pytest.mark.parametrize("name", ["bf16", "f32", "f64"])
@pytest.mark.parametrize(
    ("shape", "size"),
    [
        ((2, 9, 11, 13), (29, 5)),
        ((3, 32, 40, 37), (7, 80)),
        ((1, 8, 70, 1), (150, 9)),
        ((2, 17, 9, 9), (1, 1)),
        ((2, 3, 150, 101), (77, 20)),
        ((2, 2, 5, 9), (1, 1)),
        ((1, 300, 4, 400), (6, 30)),
    ],
)
def test_resizing(rng, name, shape, size):
    def weights(old, new):
        places = np.clip((np.arange(new) + 0.5) * old / new - 0.5, 0, old - 1)
        return np.maximum(1 - abs(places[:, None] - np.arange(old)), 0)

    values = rng.uniform(-1, 1, shape).astype(DTYPES[name])
    down, across = map(weights, shape[2:], size)
    result, gradient = in_any_layout(rng, lambda x: nn.resize_bilinear(x, size), values)
    # The weights come from places in f64, whose rounding grows with the image.
    scale = max(*shape[2:], *size) if name == "f64" else 1
    assert_accurate(result, down @ values.astype(float) @ across.T, name, scale=scale)
    assert_accurate(gradient, down.T @ values_of(result) @ across, name, scale=scale)


def test_an_infinity_is_resized_into_its_neighbours_alone():
    x = np.zeros((1, 1, 1, 40), np.float32)
    x[..., [1, 20]] = np.inf
    result = unwrap(nn.resize_bilinear(wrap(x), (1, 79), True)).ravel()
    assert np.flatnonzero(result).tolist() == [1, 2, 3, 39, 40, 41]
    assert not np.isnan(result).any()
