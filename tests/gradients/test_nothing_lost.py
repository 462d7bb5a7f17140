"""No gradient is dropped, and none is lost to rounding as it is added up."""

import numpy as np
import pytest
from gi.repository import GTensor

import gtensor as gt
from gradients.case import leaf
from support.arrays import Tensor, fails, tensor, unwrap, wrap

N = 3000
X = np.array([[0.3, 1.4, 2.2], [1.9, 0.7, 2.6], [2.4, 1.1, 0.2]])
ROW = np.array([0.5, 1.25, 2.5])
FIRST = np.array([0, 0, 2])


def half_leaf(name, *shape):
    result = tensor(np.ones(shape), name)
    result.requires_grad = True
    return result


def zeros(n=N):
    return wrap(np.zeros(n, np.int64))


def total(terms):
    return gt.sum(gt.stack([gt.sum(gt.astype(term, gt.float32)) for term in terms]))


# Each uses the first element of a [2, 2] leaf N times.
USES = {
    "leaf": lambda w: total(w * 1 for _ in range(N)),
    "interior": lambda w: total(each + 1 for each in [w * 1] * N),
    "index": lambda w: total(w[0, 0] for _ in range(N)),
    "one view": lambda w: total(each * 1 for each in [w[0]] * N),
    "transpose": lambda w: total(w.mT for _ in range(N)),
    "whole and pieces": lambda w: total(w[0] if i % 2 else w for i in range(N)),
    "product": lambda w: total(w @ gt.eye(2, dtype=w.dtype) for _ in range(N)),
    "stack": lambda w: total([gt.stack([w] * N)]),
    "broadcast": lambda w: total([w + gt.zeros((N, 2, 2), dtype=w.dtype)]),
    "broadcast_to": lambda w: total([gt.broadcast_to(w, (N, 2, 2))]),
    "take": lambda w: total([w.take(zeros(), 0)]),
    "embedding": lambda w: total([gt.nn.embedding(zeros(), w)]),
    "tile": lambda w: total([gt.tile(w, (N, 1))]),
    "repeat": lambda w: total([gt.repeat(w, N, axis=0)]),
    "pad": lambda w: total([w.pad([N - 1, 0, 0, 0], GTensor.PadMode.EDGE, None)]),
    "running sum": lambda w: total([gt.cumulative_sum(gt.pad(w[0], (0, N - 2)))]),
    "expression": lambda w: gt.evaluate(
        "sum(f32(w + z))", w=w, z=gt.zeros((N, 1, 1), dtype=w.dtype)
    ),
    "linear": lambda w: total([gt.nn.linear(gt.ones((N, 2), dtype=w.dtype), w)]),
    "convolution": lambda w: total(
        [gt.nn.conv1d(gt.ones((N, 2, 1), dtype=w.dtype), w[..., None], w[0] * 0)]
    ),
}


@pytest.mark.parametrize("name", ["bf16", "f16"])
@pytest.mark.parametrize("use", USES)
def test_half_gradients_are_rounded_once(name, use):
    w = half_leaf(name, 2, 2)
    USES[use](w).backward()
    assert w.grad.dtype == w.dtype
    assert w.grad.tolist()[0][0] == tensor(N, name).item()


@pytest.mark.parametrize("name", ["bf16", "f16"])
def test_the_second_derivative_of_a_half_sum(name):
    def slope(w):
        return gt.grad(lambda v: total((v if i % 2 else v[:1]) ** 2 for i in range(N)))(w)[0]

    assert gt.grad(slope)(tensor([1, 1], name)).tolist() == [tensor(2 * N, name).item(), 0]


@pytest.mark.parametrize("name", ["bf16", "f16"])
def test_half_gradients_add_up_over_passes_and_writes_are_respected(name):
    w = half_leaf(name, 2)
    for count in range(N):
        if count == N - 10:
            w.grad[1] = 0.5
        with gt.scope():
            gt.sum(w).backward()
    assert w.grad.tolist() == [tensor(N, name).item(), 10.5]
    w.grad = None
    gt.sum(w).backward()
    assert w.grad.tolist() == [1, 1]


def attend(mask, scale):
    return wrap(X).scaled_dot_product_attention(wrap(X), wrap(X), mask, False, scale, 0, None)


def batch_norm(mean, variance, training):
    return wrap(X).batch_norm(mean, variance, None, None, training, 0.1, 1e-5)


def written(write):
    target = wrap(ROW.copy())
    write(target)
    return target


def launch(**arguments):
    text = "program version 1\nread x: f64[]\nuniform a: f64\nread_write y: f64[]\ny[0] = x[0] * a"
    return written(lambda y: gt.Program.parse(text).run(1, y=y, **arguments))


# Arguments other than the main one, each given as ROW.
DIFFERENTIATED = {
    "histogram weights": lambda t: wrap(ROW).histogram(2, t)[0],
    "histogram edges": lambda t: wrap(X).histogram_with_edges(t, wrap(X)),
    "bincount weights": lambda t: wrap(FIRST).bincount(t, 0),
    "lower bound": lambda t: wrap(X).clip(t, tensor(9.0)),
    "upper bound": lambda t: wrap(X).clip(tensor(0.0), t),
    "scattered values": lambda t: wrap(ROW).scatter(wrap(FIRST), t, 0),
    "added values": lambda t: wrap(ROW).scatter_add(wrap(FIRST), t, 0),
    "attention mask": lambda t: attend(t, None),
    "attention scale": lambda t: attend(None, t[0]),
    "running mean": lambda t: batch_norm(t, wrap(ROW), False),
    "running variance": lambda t: batch_norm(wrap(ROW), t, False),
    "probabilities": lambda t: gt.nn.cross_entropy(wrap(X[:1]), t[None] / 4.25),
    "binary target": lambda t: gt.nn.binary_cross_entropy(wrap(ROW / 4), t / 3),
    "target of logits": lambda t: gt.nn.binary_cross_entropy_with_logits(wrap(ROW), t / 3),
    "squared target": lambda t: gt.nn.mse_loss(wrap(X[0]), t),
    "right-hand side": lambda t: wrap(X).solve(t),
    "tolerance": lambda t: wrap(X).pinv(t[0] / 100),
    "seed": lambda t: (w := leaf(ROW)).square().gradients([w], t, False, True)[0],
}
REFUSED = {
    "least squares": lambda t: wrap(X).lstsq(t, None)[0],
    "edges of the data": lambda t: t.histogram(2, None)[1],
    "updated mean": lambda t: batch_norm(t, wrap(ROW.copy()), True),
    "updated variance": lambda t: batch_norm(wrap(ROW.copy()), t, True),
    "assign": lambda t: written(lambda y: y.assign(t)),
    "put_along_axis": lambda t: written(lambda y: y.put_along_axis(wrap(FIRST), t, 0)),
    "put_masked": lambda t: written(lambda y: y.put_masked(wrap(ROW > 0), t)),
    "write_at": lambda t: written(lambda y: y.__setitem__(wrap(FIRST), t)),
    "output": lambda t: written(lambda y: Tensor.call("add", [t, t], y)),
    "buffer": lambda t: launch(x=t, a=2.0),
    "uniform": lambda t: launch(x=wrap(ROW), a=t[0]),
}


@pytest.mark.parametrize("argument", DIFFERENTIATED)
def test_lesser_arguments_get_their_gradients(argument):
    def function(t):
        return gt.sum(gt.sin(DIFFERENTIATED[argument](t)))

    expected = [
        (function(wrap(ROW + step)).item() - function(wrap(ROW - step)).item()) / 2e-6
        for step in 1e-6 * np.eye(3)
    ]
    np.testing.assert_allclose(unwrap(gt.grad(function)(wrap(ROW))), expected, 1e-6, 1e-8)


@pytest.mark.parametrize("argument", REFUSED)
def test_a_gradient_that_cannot_be_had_is_an_error(argument):
    t = leaf(ROW.copy())
    with fails("GRADIENT"):
        (gt.sum(REFUSED[argument](t)) + gt.sum(t)).backward()
