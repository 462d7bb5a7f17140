"""Linear layers, embeddings, dropout and attention."""

import numpy as np
import pytest

import gtensor as gt
from gtensor import nn
from gtensor.random import Generator
from support import networks
from support.arrays import FLOATS, at_any_thread_count, tensor
from support.networks import assert_accurate, draw, values_of

attend = nn.scaled_dot_product_attention
each_type = pytest.mark.parametrize("name", FLOATS)


@each_type
@pytest.mark.parametrize("shape", [(9,), (33, 9), (2, 3, 9), (0, 9), (4, 0)])
def test_linear(rng, name, shape):
    (x, a), (weight, w), (bias, b) = (draw(rng, name, *s) for s in (shape, (5, shape[-1]), [5]))
    assert_accurate(nn.linear(x, weight, bias), a @ w.T + b, name, 10)
    assert_accurate(nn.linear(x, weight), a @ w.T, name, 10)


def test_linear_names_and_types():
    x = gt.ones((2, 3), dtype=gt.bfloat16, names=("batch", "pixel"))
    result = nn.linear(x, gt.ones((4, 3), dtype=gt.float32, names=("unit", "pixel")))
    assert (result.names, result.dtype) == (("batch", "unit"), gt.float32)
    assert nn.linear(x, gt.ones((4, 3)), gt.ones(4, names=("unit",))).names == ("batch", "unit")


@pytest.mark.parametrize(
    ("weight", "bias", "message"),
    [
        (gt.ones((3, 4)), None, r"takes 4 features, but the input has shape \[2, 3\]"),
        (gt.ones(3), None, r"must have shape \[outputs, inputs\], not \[3\]"),
        (gt.ones((4, 3)), gt.ones(1), r"the bias must have shape \[4\], not \[1\]"),
        (
            gt.ones((4, 3), names=("unit", "other")),
            None,
            "takes 'other', but the input has 'pixel'",
        ),
        (gt.ones((4, 3), names=("batch", "")), None, "batch"),
    ],
)
def test_bad_linear(weight, bias, message):
    with pytest.raises(ValueError, match=f"linear: .*{message}"):
        nn.linear(gt.ones((2, 3), names=("batch", "pixel")), weight, bias)


@each_type
def test_embedding(rng, name):
    weight, w = draw(rng, name, 6, 4)
    indices = gt.asarray(rng.integers(0, 6, (2, 5), np.int16), names=("batch", "position"))
    result = nn.embedding(indices, weight.rename(["token", "feature"]))
    assert_accurate(result, w[np.asarray(indices)], name, steps=0)
    assert result.names == ("batch", "position", "feature")
    for index in (-1, 6):
        with pytest.raises(IndexError, match=f"{index} is out of range for a weight of 6 rows"):
            nn.embedding([0, index], weight)


@each_type
def test_dropout(name):
    x = tensor(np.full((200, 500), 3), name, ["row", "column"])
    result = nn.dropout(x, 0.25, generator=Generator(1))
    stays = np.asarray(Generator(1).uniform(shape=x.shape, dtype=gt.float32)) >= 0.25
    assert_accurate(result, 4 * stays, name)
    assert abs(stays.mean() - 0.75) < 0.005
    assert result.names == x.names


def test_dropout_at_its_ends():
    x, generator = gt.asarray([np.inf, 2.0] * 50), Generator(0)
    assert nn.dropout(x, 0, generator=generator).equal(x)
    assert nn.dropout(x, 1, generator=generator).equal(gt.zeros(100))
    assert nn.dropout(x, training=False, generator=generator) is x
    assert not nn.dropout(x, generator=generator).equal(nn.dropout(x, generator=generator))
    with pytest.raises(ValueError, match=r"the probability must be from 0 to 1, not 1\.5"):
        nn.dropout(x, 1.5, generator=generator)


@each_type
@pytest.mark.parametrize("is_causal", [False, True])
@pytest.mark.parametrize("kind", ["none", "bool", "float"])
def test_attention(rng, name, is_causal, kind):
    shapes = (2, 3, 5, 4), (2, 1, 7, 4), (7, 6)
    (query, q), (key, k), (value, v) = (draw(rng, name, *shape) for shape in shapes)
    seen = rng.random((3, 5, 7)) < 0.7
    seen[1, 2] = False
    bias = np.where(seen, rng.integers(-3, 3, seen.shape) * (kind == "float"), -np.inf)
    mask = {"none": None, "bool": seen, "float": tensor(bias, name)}[kind]
    bias = (0 if mask is None else bias) + np.where(np.tri(5, 7) + (not is_causal), 0, -np.inf)

    for scale in (None, 0.1):
        result = attend(query, key, value, mask, is_causal=is_causal, scale=scale)
        assert_accurate(result, networks.attention(q, k, v, bias, scale), name, 30)
        assert mask is None or not values_of(result)[:, 1, 2].any()


@pytest.mark.parametrize("name", ["bool", "f16", "f32", "f64"])
@pytest.mark.parametrize(("n_queries", "n_keys"), [(700, 3), (90, 37), (5, 2100)])
def test_masked_weights_of_attention(rng, name, n_queries, n_keys):
    scores = rng.integers(-120, 1, (2, 3, n_queries, n_keys)) / 8
    seen = rng.random((2, 1, n_queries, n_keys)) < 0.7
    seen[1, 0, 2] = False
    bias = np.where(seen, rng.integers(-3, 3, seen.shape) * (name != "bool"), -np.inf)
    mask = seen if name == "bool" else tensor(bias, name)
    query, identity = tensor(scores, "f32"), gt.eye(n_keys, dtype=gt.float32)

    for is_causal in (False, True):
        weights = at_any_thread_count(
            lambda causal=is_causal: attend(
                query, identity, identity, mask, is_causal=causal, scale=1.0
            )
        )
        visible = np.where(np.tri(n_queries, n_keys) + (not is_causal), bias, -np.inf)
        expected = networks.attention(scores, np.eye(n_keys), np.eye(n_keys), visible, 1)
        np.testing.assert_allclose(values_of(weights), expected, rtol=2**-20)


def test_half_scores_do_not_overflow():
    query, key = tensor([[6e4, 6e4]], "f16"), tensor([[6e4, 6e4], [5e4, 6e4]], "f16")
    assert attend(query, key, tensor([[1], [2]], "f16")).item() == 1


def test_attention_with_dropout(rng):
    (query, q), (key, k), (value, v) = (draw(rng, "f64", 5, 5) for _ in range(3))
    weights = nn.dropout(networks.attention(q, k, np.eye(5)), 0.5, generator=Generator(3))
    result = attend(query, key, value, dropout_p=0.5, generator=Generator(3))
    assert_accurate(result, values_of(weights) @ v, "f64", 30)


def test_attention_names_and_empty_axes():
    x = gt.ones((2, 3, 4), names=("head", "position", "feature"))
    assert attend(x, x, x, gt.ones(3, dtype=gt.bool, names=("position",))).names == x.names
    assert attend(x, x[:, :0], x[:, :0], is_causal=True).equal(gt.zeros((2, 3, 4)))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"query": gt.ones(4)}, "the query must have shape"),
        ({"key": gt.ones((5, 2))}, "the query and the key need as many features"),
        ({"value": gt.ones((6, 2))}, "the key and the value need as many positions"),
        ({"attn_mask": gt.ones((2, 3, 5))}, r"\[2, 3, 5\]"),
        ({"attn_mask": gt.ones(5, dtype=gt.int8)}, "the mask must be bool or"),
        ({"scale": gt.ones(2)}, "the scale must have shape"),
        ({"dropout_p": 0.1}, "dropout needs a generator"),
    ],
)
def test_bad_attention(changes, message):
    arguments = {"query": gt.ones((3, 4)), "key": gt.ones((5, 4)), "value": gt.ones((5, 2))}
    with pytest.raises(gt.Error, match=f"scaled_dot_product_attention: .*{message}"):
        attend(**arguments | changes)
