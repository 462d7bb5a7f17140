"""Convolution, pooling and resizing against their definitions, a tap at a time in NumPy."""

import numpy as np
import pytest

import gtensor as gt
from gtensor import nn
from support.arrays import DTYPES, FLOATS, at_any_thread_count, fails, scramble, tensor, wrap
from support.networks import assert_accurate, draw, values_of
from support.windows import check_convolution, convolve, count_places, each_tap, random_settings


@pytest.mark.parametrize("name", FLOATS)
def test_random_convolutions(rng, name):
    for _ in range(40):
        image, settings = random_settings(rng)
        batch, groups, n_inputs, n_outputs = (int(n) for n in rng.integers(1, [4, 4, 5, 12]))
        shape = (batch, groups * n_inputs, *image)
        check_convolution(rng, name, shape, groups * n_outputs, settings, groups)


@pytest.mark.parametrize("name", ["f32", "f64"])
@pytest.mark.parametrize(
    ("shape", "n_outputs", "settings", "groups"),
    [
        ((2, 50, 9, 9), 200, [(3, 3), (1, 1), (1, 1), (1, 1)], 1),
        ((1, 400, 5, 6), 7, [(1, 1), (1, 1), (0, 0), (1, 1)], 1),
        ((3, 4, 70, 50), 4, [(3, 3), (1, 1), (1, 1), (1, 1)], 4),
        ((1, 2, 3, 2500), 3, [(2, 3), (1, 2), (1, 1), (1, 1)], 1),
        ((1, 2, 90, 40), 2, [(3, 3), (1, 1), (30, 30), (30, 30)], 1),
        ((1, 1, 50, 54), 1, [(45, 45), (1, 1), (0, 0), (1, 1)], 1),
        ((2, 3, 40, 40), 5, [(8, 8), (8, 8), (0, 0), (1, 1)], 1),
        ((3, 2, 23, 45), 4, [(3, 9), (5, 10), (0, 0), (1, 1)], 1),
        ((1, 4, 40, 40), 6, [(8, 8), (8, 8), (0, 0), (1, 1)], 2),
        ((2, 60, 41, 61), 3, [(3, 5), (1, 2), (1, 2), (2, 1)], 1),
        ((1, 4, 37, 99), 4, [(2, 4), (2, 2), (0, 5), (1, 3)], 2),
    ],
    ids=[
        *["blocks", "1x1", "depthwise", "wide", "dilated", "large window"],
        *["patches", "patches with gaps", "grouped patches", "three maps", "two maps"],
    ],
)
def test_convolutions_of_several_tiles(rng, name, shape, n_outputs, settings, groups):
    check_convolution(rng, name, shape, n_outputs, settings, groups)


def test_a_batch_of_several_chunks(rng):
    check_convolution(rng, "f32", (1200, 32, 3, 5), 2, [(3, 3), (1, 1), (1, 1), (1, 1)], 1)


@pytest.mark.parametrize(
    ("shape", "n_outputs", "settings", "groups"),
    [
        ((2, 2, 60, 63), 4, [(46, 47), (1, 1), (12, 9), (1, 1)], 2),
        ((1, 1, 130, 99), 1, [(46, 46), (2, 1), (150, 3), (1, 2)], 1),
        ((1, 1, 2, 6000), 2, [(1, 2100), (1, 2), (0, 700), (1, 1)], 1),
    ],
    ids=["rows", "rows of padding alone", "parts of a row"],
)
def test_an_image_of_several_chunks(rng, shape, n_outputs, settings, groups):
    check_convolution(rng, "f32", shape, n_outputs, settings, groups)


@pytest.mark.parametrize("size", [3, 21])
def test_an_infinity_spreads_no_further_than_its_windows(rng, size):
    x, weight = rng.uniform(1, 2, (1, 2, size, size)), rng.uniform(1, 2, (5, 2, 3, 3))
    x[0, 1, -1, 0] = np.inf
    filters = wrap(weight)
    filters.requires_grad = True
    result = nn.conv2d(wrap(x), filters, padding=1)
    result.backward(gt.ones_like(result))
    maps, _, of_weight = convolve(x, weight, np.ones(result.shape), [(3, 3), *[(1, 1)] * 3], 1)
    np.testing.assert_allclose(values_of(result), maps, 3e-15)
    np.testing.assert_allclose(values_of(filters.grad), of_weight, 3e-15)


def test_any_thread_count_gives_the_same_bits(rng):
    (x, _), (weight, _) = draw(rng, "f32", 6, 30, 20, 20), draw(rng, "f32", 20, 30, 3, 3)

    def compute():
        x.requires_grad = weight.requires_grad = True
        result = nn.max_pool2d(nn.conv2d(x, weight, padding=1), 3, 2)
        found = result.gradients([x, weight], result.detach(), False, False)
        return gt.concat([each.flatten() for each in (result, *found)])

    at_any_thread_count(compute)


@pytest.mark.parametrize("name", FLOATS)
def test_max_pooling(rng, name):
    for _ in range(50):
        image, settings = random_settings(rng, pooling=True)
        ceil_mode = bool(rng.integers(2))
        values = rng.choice(
            [-np.inf, -1, 0, 2, np.nan], (2, 3, *image), p=[0.6, 0.2, 0.1, 0.09, 0.01]
        )
        numbers = np.arange(values.size).reshape(values.shape)
        best, winners = -np.inf, -1
        for _, index, inside in each_tap(values.shape, settings, ceil_mode):
            wins = inside & ((winners < 0) | ~((values[index] <= best) | np.isnan(best)))
            best, winners = (
                np.where(wins, values[index], best),
                np.where(wins, numbers[index], winners),
            )

        x = wrap(scramble(rng, values.astype(DTYPES[name])))
        x.requires_grad = True
        result = nn.max_pool2d(x, *settings, ceil_mode)
        seed = rng.integers(1, 5, best.shape).astype(float)
        result.backward(wrap(seed))
        assert result.dtype == x.dtype
        np.testing.assert_array_equal(values_of(result), best, strict=True)
        expected = np.bincount(winners.ravel(), seed.ravel(), values.size)
        np.testing.assert_array_equal(values_of(x.grad).ravel(), expected)


@pytest.mark.parametrize("name", FLOATS)
@pytest.mark.parametrize("is_large", [False, True])
def test_average_pooling(rng, name, is_large):
    for _ in range(6 if is_large else 40):
        image, (size, stride, padding, _) = random_settings(rng, pooling=True)
        if is_large:
            image, size = np.add(image, 60), np.add(size, 24).tolist()
        x, values = draw(rng, name, 2, 3, *np.maximum(image, size))
        ceil_mode, counts_padding = (bool(flag) for flag in rng.integers(2, size=2))
        margins = [(0, 0), (0, 0), *((p, p) for p in padding)]
        sums = counts = 0
        padded = np.pad(values, margins)
        ones = np.pad(np.ones_like(values), margins, constant_values=counts_padding)
        rows, columns = (
            count_places(*axis, 1, ceil_mode)
            for axis in zip(x.shape[2:], size, stride, padding, strict=True)
        )
        for _, index, inside in each_tap(padded.shape, [size, stride, (0, 0), (1, 1)], ceil_mode):
            sums = sums + (padded[index] * inside)[..., :rows, :columns]
            counts = counts + (ones[index] * inside)[..., :rows, :columns]
        result = nn.avg_pool2d(x, size, stride, padding, ceil_mode, counts_padding)
        assert_accurate(result, sums / counts, name, scale=3)


@pytest.mark.parametrize("name", FLOATS)
@pytest.mark.parametrize(
    ("size", "stride"),
    [((12, 18), (1, 1)), ((4, 5), (4, 5)), ((3, 6), (5, 7)), ((2, 3), (2, 3)), ((4, 6), (4, 6))],
)
def test_averaging_windows_that_are_apart(rng, name, size, stride):
    x, values = draw(rng, name, 2, 3, 12, 18)
    x.requires_grad = True
    result = nn.avg_pool2d(x, size, stride)
    seed, seeds = draw(rng, name, *result.shape)
    result.backward(seed)
    weight = np.full((3, 1, *size), 1 / np.prod(size))
    means, of_x, _ = convolve(values, weight, seeds, [size, stride, (0, 0), (1, 1)], 3)
    assert_accurate(result, means, name, scale=3)
    assert_accurate(x.grad, of_x, name, scale=3)


@pytest.mark.parametrize("name", FLOATS)
def test_the_gradient_of_averaging_large_windows(rng, name):
    settings = [(17, 14), (2, 1), (3, 7), (1, 1)]
    x, values = draw(rng, name, 2, 3, 50, 31)
    x.requires_grad = True
    result = nn.avg_pool2d(x, *settings[:3])
    seed, seeds = draw(rng, name, *result.shape)
    result.backward(seed)
    _, of_x, _ = convolve(values, np.full((3, 1, 17, 14), 1 / (17 * 14)), seeds, settings, 3)
    assert_accurate(x.grad, of_x, name, scale=3)


def interpolation(old, new, align_corners):
    places = (
        np.linspace(0, old - 1, new) if align_corners else (np.arange(new) + 0.5) * old / new - 0.5
    )
    return np.array([np.interp(places, np.arange(old), row) for row in np.eye(old)])


def check_resizing(rng, name, old, new, align_corners):
    (x, values), (seed, seeds) = (draw(rng, name, 2, 3, *size) for size in (old, new))
    rows, columns = (interpolation(*axis, align_corners) for axis in zip(old, new, strict=True))
    x.requires_grad = True
    result = nn.resize_bilinear(x, new, align_corners)
    result.backward(seed)
    assert_accurate(result, rows.T @ values @ columns, name, scale=30)
    n_terms = rows.sum(1).max() * columns.sum(1).max()
    assert_accurate(x.grad, rows @ seeds @ columns.T, name, scale=30 * max(n_terms, 1))


@pytest.mark.parametrize("name", FLOATS)
@pytest.mark.parametrize("align_corners", [False, True])
def test_resizing(rng, name, align_corners):
    for _ in range(30):
        check_resizing(rng, name, *rng.choice([1, 2, 3, 7, 8, 24], (2, 2)).tolist(), align_corners)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ((70, 33), (141, 19)),
        ((300, 9), (2, 40)),
        ((129, 5), (130, 5)),
        ((9, 20), (11, 9000)),
        ((2, 20), (3, 70000)),
    ],
    ids=["higher", "lower", "barely", "low bands", "too wide for bands"],
)
def test_resizing_in_several_bands(rng, old, new):
    check_resizing(rng, "f32", old, new, False)


def test_signals_are_images_of_one_row(rng):
    (x, _), (weight, _), (bias, _) = (
        draw(rng, "f64", *shape) for shape in [(2, 4, 90), (6, 2, 3), (6,)]
    )
    row = x[:, :, None]
    for signal, image in [
        (
            nn.conv1d(x, weight, bias, 2, 3, 4, 2),
            nn.conv2d(row, weight[:, :, None], bias, 2, (0, 3), 4, 2),
        ),
        (nn.max_pool1d(x, 3, 2, 1, 2, True), nn.max_pool2d(row, (1, 3), 2, (0, 1), 2, True)),
        (
            nn.avg_pool1d(x, 4, None, 2, True, False),
            nn.avg_pool2d(row, (1, 4), None, (0, 2), True, False),
        ),
    ]:
        assert signal.equal(image[:, :, 0])
    assert nn.conv1d(x[1], weight, groups=2).equal(nn.conv1d(x, weight, groups=2)[1])


@pytest.mark.parametrize("size", [3, 4])
def test_same_padding(rng, size):
    signal, taps = rng.integers(9, size=12) * 1.0, rng.integers(9, size=size) * 1.0
    result = nn.conv1d(wrap(signal[None]), wrap(taps[None, None]), padding="same")
    assert result[0].tolist() == np.correlate(signal, taps, "full")[size // 2 :][:12].tolist()
    assert nn.conv2d(
        gt.ones((1, 9, 8)), gt.ones((2, 1, size, 2)), None, 1, "same", (1, 3)
    ).shape == (2, 9, 8)
    with pytest.raises(ValueError, match="stride of 1"):
        nn.conv1d(wrap(signal[None]), wrap(taps[None, None]), stride=2, padding="same")


def test_names_and_types():
    x = tensor(np.ones((2, 3, 6, 6)), "f16", ["batch", "rgb", "y", "x"])
    weight = tensor(np.ones((4, 3, 3, 3)), "bf16", ["feature", "rgb", "dy", "dx"])
    result = nn.conv2d(x, weight)
    assert (result.names, result.dtype) == (("batch", "feature", "y", "x"), gt.float32)
    assert nn.conv2d(x[0], gt.ones((1, 3, 1, 1)), tensor([1], "f64", ["grey"])).names == (
        "grey",
        "y",
        "x",
    )
    for function in (nn.max_pool2d, nn.avg_pool2d, nn.resize_bilinear):
        assert function(x, 2).names == x.names
    with fails("NAME", "takes 'hsv'", "has 'rgb'"):
        nn.conv2d(x, weight.rename_axis(1, "hsv"))
    with fails("NAME", "batch"):
        nn.conv2d(x, weight.rename_axis(0, "batch"))


def test_empty_operands():
    assert nn.conv2d(gt.ones((0, 2, 9, 9)), gt.ones((3, 2, 3, 3))).shape == (0, 3, 7, 7)
    result = nn.conv2d(gt.ones((1, 0, 9, 9)), gt.ones((1, 0, 3, 3)), gt.asarray([2.0]))
    assert result.equal(gt.full((1, 1, 7, 7), 2.0))
    for function in (nn.max_pool2d, nn.avg_pool2d, nn.resize_bilinear):
        assert function(gt.ones((2, 0, 9, 9)), 3).shape == (2, 0, 3, 3)


X, W = gt.ones((2, 4, 5, 5)), gt.ones((6, 4, 3, 3))


@pytest.mark.parametrize(
    ("code", "fragment", "call"),
    [
        ("TYPE", "the input", lambda: X.astype(gt.uint8).conv2d(W, None, [], [], [], 1)),
        (
            "SHAPE",
            "[channels, height, width], not [5, 5]",
            lambda: X[0, 0].conv2d(W, None, [], [], [], 1),
        ),
        ("SHAPE", "[outputs, inputs, length]", lambda: X[0].conv1d(W, None, 1, 0, 1, 1)),
        ("SHAPE", "in each of 2 groups", lambda: X.conv2d(W, None, [], [], [], 2)),
        ("SHAPE", "the bias", lambda: X.conv2d(W, gt.ones(4), [], [], [], 1)),
        ("SHAPE", "spans 7", lambda: X.conv2d(W, None, [], [], [3], 1)),
        ("INVALID_ARGUMENT", "into 0 groups", lambda: X.conv2d(W, None, [], [], [], 0)),
        ("INVALID_ARGUMENT", "into 4 groups", lambda: X.conv2d(W, None, [], [], [], 4)),
        ("INVALID_ARGUMENT", "stride", lambda: X.conv2d(W, None, [1, 0], [], [], 1)),
        ("INVALID_ARGUMENT", "[1, 1, 1]", lambda: X.conv2d(W, None, [1, 1, 1], [], [], 1)),
        ("INVALID_ARGUMENT", "padding", lambda: X.conv2d(W, None, [], [2**62], [], 1)),
        ("OVERFLOW", "", lambda: X.conv2d(W, None, [], [2**31 - 1], [], 1)),
        ("INVALID_ARGUMENT", "window's size", lambda: X.max_pool2d([], [], [], [], False)),
        ("INVALID_ARGUMENT", "more than half", lambda: X.avg_pool2d([3], [], [2], False, True)),
        ("SHAPE", "misses", lambda: X.max_pool2d([2], [], [1], [6], False)),
        ("SHAPE", "needs pixels", lambda: X.resize_bilinear(0, 3, False)),
        ("SHAPE", "needs pixels", lambda: X[..., :0].resize_bilinear(3, 3, False)),
    ],
)
def test_bad_arguments(code, fragment, call):
    with fails(code, fragment):
        call()
