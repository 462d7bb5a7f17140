"""An argument that requires a gradient gets its gradient, or is refused."""

import numpy as np
import pytest
from gi.repository import GTensor

import gtensor as gt

X = gt.asarray([[1.0, 2.0, 4.0], [3.0, 5.0, 9.0]])
MAKERS = {
    "full": lambda s: gt.full((3,), s),
    "full with a type and names": lambda s: gt.full(3, s, dtype="f32", names=["t"]),
    "full_like": lambda s: gt.full_like(X, s),
    "linspace from": lambda s: gt.linspace(s, 5, 4),
    "linspace to": lambda s: gt.linspace(-1, s, 4, endpoint=False),
    "linspace between": lambda s: gt.linspace(s, s * s, 5, dtype="f32"),
    "linspace of one": lambda s: gt.linspace(s, 3 * s, 1),
    "arange from": lambda s: gt.arange(s, 6),
    "arange to": lambda s: gt.arange(s),
    "arange by": lambda s: gt.arange(1, 9, s),
    "normal": lambda s: gt.random.Generator(1).normal(s, s * s, 5),
    "uniform": lambda s: gt.random.Generator(1).uniform(s, s * s, 5),
    "pad": lambda s: gt.pad(X * s, 1, value=s),
    "list": lambda s: gt.asarray([[s, 1], [2.5, s * s]]),
    "clip": lambda s: gt.clip(X, s, 1.9 * s),
    "where": lambda s: gt.where(X > 2, s, 0.0),
    "scale": lambda s: gt.nn.scaled_dot_product_attention(X / 9, X / 9, X, scale=s),
}
REFUSED = {
    "quantile": lambda s: gt.quantile(X, s),
    "quantiles": lambda s: gt.quantile(X, [0.1, s]),
    "correction": lambda s: gt.var(X, correction=s),
    "fused correction": lambda s: gt.fuse(lambda x: gt.var(x, correction=s))(X),
    "ord": lambda s: gt.linalg.vector_norm(X, ord=s),
    "eps": lambda s: gt.nn.layer_norm(X, eps=s),
    "dropout": lambda s: gt.nn.dropout(X, s, generator=gt.random.Generator(1)),
    "range": lambda s: gt.histogram(X, range=(s, 9)),
    "C's linspace": lambda s: gt.Tensor.linspace(gt.float64, s, 1, 3, True),
    "C's keyword": lambda s: X.quantile(q=s),
    "C's integer": lambda s: X.roll(2 * s),
    "C's array": lambda s: gt.Tensor.from_doubles([1.0, s], [2]),
    "C's scalar": lambda s: GTensor.Scalar.from_double(s),
    "C's literal": lambda s: gt.Tensor.literal_double(s),
}


def leaf(value):
    s = gt.asarray(value)
    s.requires_grad = True
    return s


@pytest.mark.parametrize("make", MAKERS.values(), ids=MAKERS)
def test_the_gradient_is_that_of_finite_differences(make):
    def loss(s):
        made = gt.flatten(make(s))
        return gt.sum(made * made * gt.arange(1.0, made.size + 1)) + s

    expected = (float(loss(2.5 + 2**-8)) - float(loss(2.5 - 2**-8))) * 2**7
    assert float(gt.grad(loss)(2.5)) == pytest.approx(expected, rel=1e-3)
    tracked, plain = make(leaf(2.5)), make(2.5)
    assert tracked.equal(plain) and tracked.names == plain.names


def test_a_filled_tensor_has_gradients_of_any_order_and_its_own_memory():
    assert float(gt.grad(lambda s: gt.sum(gt.full((3,), s)) + s)(1.0)) == 4
    assert float(gt.grad(gt.grad(lambda s: gt.prod(gt.full(3, s))))(2.0)) == 12
    s = leaf(np.inf)
    filled = gt.full((), s)
    assert filled.item() == np.inf and filled.get_address() != s.get_address()


def test_recorded_draws_leave_the_stream_where_plain_ones_do():
    first, second = gt.random.Generator(3), gt.random.Generator(3)
    first.normal(leaf(1.0), 2, 7)
    second.normal(1, 2, 7)
    assert first.uniform(shape=3).equal(second.uniform(shape=3))


@pytest.mark.parametrize("call", REFUSED.values(), ids=REFUSED)
def test_a_constant_that_requires_a_gradient_is_refused(call):
    s = leaf(0.5)
    with pytest.raises(ValueError, match=r"requires a gradient.*detach"):
        call(s)
    assert call(s.detach()) is not None
    with gt.no_grad():
        assert call(s) is not None


def test_asking_for_the_value_reads_it():
    s = leaf(0.5)
    assert (float(s), s.item(), s.tolist(), f"{s:.1f}") == (0.5, 0.5, 0.5, "0.5")
