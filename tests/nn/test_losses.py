"""Cross-entropy, its binary forms, and the squared error."""

import numpy as np
import pytest

import gtensor as gt
from gtensor import nn
from support import networks
from support.arrays import FLOATS, tensor
from support.networks import assert_accurate, draw, values_of

INF = np.inf
TOTALS = {"mean": np.mean, "sum": np.sum, "none": np.asarray}
BINARY = [nn.binary_cross_entropy, nn.binary_cross_entropy_with_logits, nn.mse_loss]
each_type = pytest.mark.parametrize("name", FLOATS)
each_reduction = pytest.mark.parametrize("reduction", TOTALS)


@each_type
@each_reduction
@pytest.mark.parametrize(
    ("shape", "axis"), [((5,), 0), ((90, 10), 1), ((3, 4, 6), 1), ((3, 4, 6), 2)]
)
def test_cross_entropy(rng, name, reduction, shape, axis):
    x, a = draw(rng, name, *shape)
    losses = -networks.log_softmax(a, axis)
    options = {"reduction": reduction, "axis": -1 if axis == 2 else None}

    labels = rng.integers(0, shape[axis], np.delete(shape, axis), np.uint8)
    picked = np.take_along_axis(losses, np.expand_dims(labels, axis), axis).squeeze(axis)
    assert_accurate(nn.cross_entropy(x, labels, **options), TOTALS[reduction](picked), name, 1)

    soft = tensor(rng.random(shape), name)
    expected = TOTALS[reduction]((losses * values_of(soft)).sum(axis))
    assert_accurate(nn.cross_entropy(x, soft, **options), expected, name, 1)


@each_type
@each_reduction
def test_elementwise_losses(rng, name, reduction):
    x, a = draw(rng, name, 30, 7)
    chance, target = (tensor(rng.uniform(0.01, 0.99, a.shape), name) for _ in range(2))
    p, t = values_of(chance), values_of(target)
    for function, given, expected in [
        (nn.mse_loss, x, (a - t) ** 2),
        (nn.binary_cross_entropy, chance, -t * np.log(p) - (1 - t) * np.log1p(-p)),
        (
            nn.binary_cross_entropy_with_logits,
            x,
            t * np.logaddexp(0, -a) + (1 - t) * np.logaddexp(0, a),
        ),
    ]:
        assert_accurate(
            function(given, target, reduction=reduction), TOTALS[reduction](expected), name
        )


@pytest.mark.parametrize("name", ["f32", "f64"])
def test_extremes(name):
    logits = tensor(
        [[1e30, 0, -INF], [1e30, 0, -INF], [0, 0, -INF], [INF, 0, 0], [0, 0, -INF]], name
    )
    labels, expected = np.array([0, 1, 2, 0, 1]), [0, 1e30, INF, 0, np.log(2)]
    for target in labels, tensor(np.eye(3)[labels], name):
        assert_accurate(nn.cross_entropy(logits, target, reduction="none"), expected, name)

    logits = tensor([INF, INF, -INF, -INF, -1e30, 50], name)
    losses = nn.binary_cross_entropy_with_logits(logits, [1, 0, 0, 1, 1, 1], reduction="none")
    assert_accurate(losses, [0, INF, 0, INF, 1e30, np.exp(-50)], name)

    wanted = np.array([False, True, True, False])
    losses = nn.binary_cross_entropy(tensor([0, 0, 1, 1], name), wanted, reduction="none")
    assert_accurate(losses, [0, 100, 0, 100], name)


def test_a_half_mean_neither_stalls_nor_overflows():
    errors = gt.full((100_000,), 200, dtype=gt.float16)
    assert nn.mse_loss(errors, gt.zeros_like(errors)).item() == 40000


def test_names_and_empty_batches():
    logits = gt.ones((2, 3), names=("batch", "class"))
    assert nn.cross_entropy(logits, [0, 1], axis="class", reduction="none").names == ("batch",)
    assert all(loss(logits, logits, reduction="none").names == logits.names for loss in BINARY)
    with pytest.raises(ValueError, match="other"):
        nn.cross_entropy(logits, gt.asarray([0, 1], names=("other",)))
    nothing = gt.ones((0, 3)), gt.zeros(0, dtype=gt.int64)
    assert np.isnan(nn.cross_entropy(*nothing).item())
    assert nn.cross_entropy(*nothing, reduction="sum").item() == 0


@pytest.mark.parametrize(
    ("labels", "kind", "message"),
    [
        ([0, 3], IndexError, "3 is out of range for the labels of 3 classes"),
        ([-1, 0], IndexError, "-1 is out of range"),
        ([0], ValueError, r"the labels must have shape \[2\], not \[1\]"),
        ([0.0, 1.0], ValueError, r"the target must have shape \[2, 3\], not \[2\]"),
        ([True, False], TypeError, "must be integers"),
    ],
)
def test_bad_labels(labels, kind, message):
    with pytest.raises(kind, match=f"cross_entropy: .*{message}"):
        nn.cross_entropy(gt.ones((2, 3)), labels)


@pytest.mark.parametrize("loss", BINARY)
def test_bad_targets(loss):
    with pytest.raises(ValueError, match=r"must have shape \[4, 1\], not \[4\]"):
        loss(gt.ones((4, 1)), gt.ones(4))
    with pytest.raises(TypeError, match="the target must be real"):
        loss(gt.ones(4), gt.ones(4, dtype=gt.complex64))
    with pytest.raises(ValueError, match="reduction is one of"):
        loss(gt.ones(4), gt.ones(4), reduction="max")


@pytest.mark.parametrize("value", [-0.1, 1.1])
def test_logits_are_no_probabilities(value):
    with pytest.raises(ValueError, match="must be from 0 to 1; did you mean"):
        nn.binary_cross_entropy(gt.asarray([0.5, value]), [0, 1])
