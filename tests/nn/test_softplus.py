"""Softplus and its derivatives against mpmath, over the whole range of each type."""

import mpmath
import numpy as np
import pytest

import gtensor as gt
from support.arrays import DTYPES, FLOATS, tensor
from support.networks import EPSILONS, values_of

INF, NAN = np.inf, np.nan
LARGEST = {"f16": 6e4, "bf16": 3e38, "f32": 3e38, "f64": 1.7e308}
LEAST = {"f16": 2.0**-24, "bf16": 2.0**-133, "f32": 2.0**-149, "f64": 2.0**-1074}
each_type = pytest.mark.parametrize("name", FLOATS)


def softplus(x, beta, order=0):
    with mpmath.workprec(200):
        z = mpmath.mpf(beta) * mpmath.mpf(x)
        tail = mpmath.exp(-min(abs(z), 5000))
        slope = (1 if z > 0 else tail) / (1 + tail)
        bend = tail / (1 + tail) ** 2
        value = (max(z, 0) + mpmath.log1p(tail)) / beta
        return float([value, slope, bend * beta][order])


def assert_near(actual, x, beta, name, order=0):
    """Allows four roundings of the arithmetic, one of a half, and those of an inexact beta * x."""
    expected = np.array([softplus(each, beta, order) for each in x])
    is_exact = abs(np.frexp(beta)[0]) == 0.5
    steps = 4 + (0 if is_exact else np.minimum(np.abs(x), 800 / abs(beta)) * abs(beta))
    relative = steps * min(EPSILONS[name], EPSILONS["f32"])
    relative += EPSILONS[name] / 2 if DTYPES[name].itemsize == 2 else 0
    least = LEAST[name] * (1 if order == 0 else 1 + abs(beta))
    assert (np.abs(values_of(actual) - expected) <= relative * np.abs(expected) + least).all()


@each_type
@pytest.mark.parametrize("beta", [1, -2, 2.0**-40, 0.3, 1000])
def test_values(name, beta):
    far = np.geomspace(1e-30, LARGEST[name], 100)
    near = np.concatenate([np.linspace(-800, 40, 300), np.linspace(-20, 20, 201)]) / beta
    x = tensor(np.clip(np.concatenate([near, far, -far]), -LARGEST[name], LARGEST[name]), name)
    result = x.softplus(beta)
    assert result.dtype == x.dtype
    if name == "f16" and beta == 2.0**-40:
        assert (values_of(result) == INF).all()
    else:
        assert_near(result, values_of(x), beta, name)


@each_type
@pytest.mark.parametrize("beta", [1, -2, 0.3])
def test_derivatives(name, beta):
    x = tensor(np.linspace(-60, 60, 241), name)
    slope = gt.grad(lambda each: each.softplus(beta).sum())
    assert_near(slope(x), values_of(x), beta, name, 1)
    assert_near(gt.grad(lambda each: slope(each).sum())(x), values_of(x), beta, name, 2)


@each_type
def test_infinities_and_nan(name):
    x = tensor([-INF, INF, NAN], name)
    np.testing.assert_array_equal(values_of(x.softplus(2)), [0, INF, NAN])
    np.testing.assert_array_equal(values_of(x.softplus(-2)), [-INF, 0, NAN])
    slopes = gt.grad(lambda each: each.softplus(2).sum())(x)
    np.testing.assert_array_equal(values_of(slopes), [0, 1, NAN])


@pytest.mark.parametrize("beta", [0, INF, -INF, NAN])
def test_bad_beta(beta):
    with pytest.raises(gt.Error, match="softplus: beta must be finite and nonzero"):
        gt.ones(2).softplus(beta)
