"""The functions of gtensor.nn as the textbooks give them, in NumPy's f64 or wider."""

import numpy as np

from support.arrays import DTYPES, random_values, scramble, type_name, unwrap, wrap

EPSILONS = {"f16": 2.0**-10, "bf16": 2.0**-7, "f32": 2.0**-23, "f64": 2.0**-52}


def draw(rng, name, *shape):
    """A tensor in an awkward layout, and its values in f64."""
    values = random_values(rng, name, shape, special=False)
    return wrap(scramble(rng, values)), values.astype(float)


def values_of(tensor):
    return unwrap(tensor).astype(float)


def assert_accurate(actual, expected, name, scale=0.0, steps=6):
    """Allows a half type one rounding, and `steps` roundings of the arithmetic beside `scale`."""
    expected = np.asarray(expected, float)
    assert (type_name(actual), actual.shape) == (name, expected.shape)
    step = steps * min(EPSILONS[name], EPSILONS["f32"])
    rounding = EPSILONS[name] / 2 if DTYPES[name].itemsize == 2 else 0
    least = {"f16": 2.0**-25, "f64": 1e-300}.get(name, 1e-36)
    np.testing.assert_allclose(values_of(actual), expected, step + rounding, step * scale + least)


def sigmoid(x):
    return 1 / (1 + np.exp(-np.asarray(x, np.longdouble)))


def log_softmax(x, axis):
    shifted = np.asarray(x, np.longdouble) - x.max(axis, keepdims=True)
    return (shifted - np.log(np.exp(shifted).sum(axis, keepdims=True))).astype(float)


def softmax(x, axis):
    return np.exp(log_softmax(x, axis))


def standardize(x, axes, epsilon=1e-5):
    centred = x - x.mean(axes, keepdims=True)
    return centred / np.sqrt((centred**2).mean(axes, keepdims=True) + epsilon)


def attention(query, key, value, bias=0.0, scale=None):
    scores = query @ key.mT * (query.shape[-1] ** -0.5 if scale is None else scale) + bias
    is_blind = np.isneginf(scores).all(-1, keepdims=True)
    return np.where(is_blind, 0, softmax(scores, -1)) @ value


def adam(p, g, state, lr, betas=(0.9, 0.999), eps=1e-8, weight_decay=0.0):
    g = g + weight_decay * p
    t = state["t"] = state.get("t", 0) + 1
    m = state["m"] = betas[0] * state.get("m", 0) + (1 - betas[0]) * g
    v = state["v"] = betas[1] * state.get("v", 0) + (1 - betas[1]) * g * g
    return p - lr * m / (1 - betas[0] ** t) / (np.sqrt(v / (1 - betas[1] ** t)) + eps)
