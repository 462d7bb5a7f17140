"""Class weights, ignored labels and label smoothing."""

import numpy as np
import pytest

import gtensor as gt
from gradients.case import assert_derivatives
from gtensor import nn
from support import networks
from support.arrays import FLOATS, tensor
from support.networks import assert_accurate, draw, values_of

INF, NAN = np.inf, np.nan
each_reduction = pytest.mark.parametrize("reduction", ["mean", "sum", "none"])


def expect(logits, target, weight, reduction, ignore_index=-100, label_smoothing=0.0):
    """The loss along axis 1, and the gradient of its sum."""
    n_classes = logits.shape[1]
    weight = np.reshape(weight, (-1,) + (1,) * (logits.ndim - 2))
    count, kept = logits.size / n_classes, 1
    if target.ndim < logits.ndim:
        kept = target[:, None] != ignore_index
        target = kept * (target[:, None] == np.arange(n_classes).reshape(weight.shape))
        count = (target * weight).sum()
    wanted = kept * weight * (target * (1 - label_smoothing) + label_smoothing / n_classes)
    wanted /= count if reduction == "mean" else 1
    losses = -(wanted * networks.log_softmax(logits, 1)).sum(1)
    slopes = networks.softmax(logits, 1) * wanted.sum(1, keepdims=True) - wanted
    return losses if reduction == "none" else losses.sum(), slopes, abs(wanted).sum(1).max()


def run(logits, *arguments, **options):
    logits = logits.detach()
    logits.requires_grad = True
    loss = nn.cross_entropy(logits, *arguments, **options)
    gt.sum(loss).backward()
    return loss.detach(), logits.grad


@pytest.mark.parametrize("name", FLOATS)
@each_reduction
@pytest.mark.parametrize("shape", [(1, 3), (90, 10), (7, 133), (3, 70, 37), (3, 4500)])
def test_values_and_gradients(rng, name, reduction, shape):
    (x, a), ones = draw(rng, name, *shape), np.ones(shape[1])
    weight = rng.integers(1, 9, shape[1]) / 4
    labels = rng.integers(0, shape[1], np.delete(shape, 1))
    padded = np.where(rng.random(labels.shape) < 0.3, -100, labels)
    labels.flat[0] = padded.flat[0] = 0
    soft = rng.integers(0, 5, shape) / 64
    for target, weights, options in [
        (labels, weight, {}),
        (padded, None, {}),
        (labels, None, {"label_smoothing": 1}),
        (labels, weight, {"ignore_index": 2, "label_smoothing": 0.25}),
        (padded, weight, {"label_smoothing": 0.1}),
        (soft, weight, {"label_smoothing": 0.1}),
    ]:
        given = tensor(target, name) if target is soft else target
        loss, slopes = run(x, given, weights, reduction=reduction, **options)
        expected = expect(a, target, ones if weights is None else weights, reduction, **options)
        assert_accurate(loss, expected[0], name, expected[2])
        assert_accurate(slopes, expected[1], name, expected[2])


def test_on_each_device(rng, any_device):
    a, weight = rng.normal(size=(4, 3)).astype(np.float32), np.float32([0.5, 2, 1])
    labels, options = np.array([2, -100, 0, 1]), {"reduction": "mean", "label_smoothing": 0.25}
    loss, slopes, scale = expect(a.astype(float), labels, weight, **options)
    a[1] = NAN
    found = run(*(gt.asarray(each, device=any_device) for each in (a, labels, weight)), **options)
    assert_accurate(found[0].to_device("cpu"), loss, "f32", scale)
    assert_accurate(found[1].to_device("cpu"), slopes, "f32", scale)


@each_reduction
@pytest.mark.parametrize("smoothing", [0, 0.3])
def test_two_orders_of_derivative_for_the_weight_too(rng, reduction, smoothing):
    options = {"reduction": reduction, "label_smoothing": smoothing}
    arrays = [rng.normal(size=(4, 3)), rng.uniform(0.5, 2, 3), rng.random((4, 3))]
    assert_derivatives(
        rng, lambda t: [nn.cross_entropy(t[0], [2, -100, 0, 2], t[1], **options)], arrays[:2]
    )
    assert_derivatives(rng, lambda t: [nn.cross_entropy(t[0], t[2], t[1], **options)], arrays)


@pytest.mark.parametrize("smoothing", [0, 0.5])
@pytest.mark.parametrize("junk", [NAN, INF, -INF])
@pytest.mark.parametrize("n_classes", [3, 100])
def test_an_ignored_row_may_hold_anything(rng, junk, smoothing, n_classes):
    a, labels = rng.normal(size=(3, n_classes)), np.array([1, 255, 0], np.uint8)
    options = {"ignore_index": 255, "label_smoothing": smoothing}

    def all_derivatives(values):
        def loss(x, weight):
            return nn.cross_entropy(x, labels, weight, **options)

        x, weight = gt.asarray(values), gt.arange(1.0, n_classes + 1)
        second = gt.grad(lambda x: gt.sum(gt.grad(loss)(x, weight) ** 2))(x)
        return [*run(x, labels, weight, **options), gt.grad(lambda w: loss(x, w))(weight), second]

    clean = all_derivatives(a.copy())
    a[1] = junk
    for found, expected in zip(all_derivatives(a), clean, strict=True):
        np.testing.assert_allclose(values_of(found), values_of(expected), equal_nan=False)


@pytest.mark.parametrize("smoothing", [0, 0.5])
@pytest.mark.parametrize(("labels", "weight"), [([-100, -100], None), ([0, -100], [0, 1, 1])])
def test_a_mean_of_no_weight_is_nan_and_moves_nothing(labels, weight, smoothing):
    loss, slopes = run(gt.ones((2, 3)), labels, weight, label_smoothing=smoothing)
    assert np.isnan(loss.item())
    assert slopes.tolist() == [[0] * 3] * 2
    assert nn.cross_entropy(gt.ones((2, 3)), labels, weight, reduction="sum").item() == 0


@pytest.mark.parametrize("smoothing", [0, 0.5])
def test_an_impossible_class_of_no_weight_costs_nothing(smoothing):
    logits, options = gt.asarray([[0, 0, -INF]] * 2), {"label_smoothing": smoothing}
    losses = nn.cross_entropy(logits, [0, 2], [1, 1, 0], reduction="none", **options)
    spread = 2 * smoothing / 3
    assert_accurate(losses, np.log(2) * np.array([1 - smoothing + spread, spread]), "f64")
    assert nn.cross_entropy(logits, [0, 1], label_smoothing=0.1).item() == INF
    assert np.isnan(nn.cross_entropy(logits * NAN, [0, 1], [1, 1, 0], **options).item())


@pytest.mark.parametrize(
    ("name", "weight"), [("f16", 6e4), ("f32", 3e38), ("f32", 1e300), ("f64", 1e308)]
)
def test_the_total_weight_does_not_overflow(name, weight):
    weights = tensor([weight] * 2, name if weight != 1e300 else "f64")
    loss = nn.cross_entropy(tensor(np.zeros((9, 2)), name), [1] * 9, weights, label_smoothing=0.5)
    assert_accurate(loss, np.log(2), name)


def test_one_loss_may_overflow_where_the_mean_does_not():
    logits = tensor([[3e38, -3e38], [0, 0], [0, 0], [0, 0], [NAN, 0]], "f32")
    assert_accurate(nn.cross_entropy(logits, [1, 0, 0, 0, -100]), 1.5e38, "f32")


def test_any_integer_type_and_index():
    logits = gt.asarray([[0.0, 0], [9, 0]])
    for labels, index in [(np.int8([0, -1]), -1), ([0, 2**63 - 1], 2**63 - 1), ([0, 1], 1)]:
        assert_accurate(nn.cross_entropy(logits, labels, ignore_index=index), np.log(2), "f64")
    assert nn.cross_entropy(logits[0], 1, ignore_index=1, reduction="sum").item() == 0
    assert_accurate(nn.cross_entropy(logits[0], 1, [1, 3], reduction="sum"), np.log(8), "f64")
    with pytest.raises(IndexError, match="156 is out of range"):
        nn.cross_entropy(logits, np.uint8([0, 156]))


def test_names_and_empty_batches():
    logits, weight = gt.ones((3, 2), names=("class", "batch")), gt.ones(3, names=("class",))
    options = {"axis": "class", "label_smoothing": 0.1}
    for target in [0, -100], logits:
        losses = nn.cross_entropy(logits, target, weight, reduction="none", **options)
        assert losses.names == ("batch",)
        with pytest.raises(ValueError, match="other"):
            nn.cross_entropy(logits, target, weight.rename(["other"]), **options)
    nothing = logits[:, :0], gt.zeros(0, dtype=gt.int64), weight
    assert np.isnan(run(*nothing, **options)[0].item())
    assert run(*nothing, reduction="sum", **options)[0].item() == 0


@pytest.mark.parametrize(
    ("target", "options", "message"),
    [
        ([0, 1], {"weight": [1, 2]}, r"the weight must have shape \[3\], not \[2\]"),
        ([0, 1], {"weight": [1j] * 3}, "the weight must be real"),
        ([0, 1], {"label_smoothing": 1.5}, "the label smoothing must be from 0 to 1"),
        ([-100, -1], {}, "-1 is out of range for the labels of 3 classes"),
        ([-100, 7], {"ignore_index": 7}, "-100 is out of range"),
        ([[0.5] * 3] * 2, {"ignore_index": 0}, "ignore_index needs integer labels"),
    ],
)
def test_bad_options(target, options, message):
    with pytest.raises(gt.Error, match=f"cross_entropy: .*{message}"):
        nn.cross_entropy(gt.ones((2, 3)), target, **options)
