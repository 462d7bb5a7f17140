"""Each function is as accurate as doc/accuracy.md says, over the whole range."""

import math

import numpy as np
import pytest

from support.accuracy import (
    ACTIVATION_RANGES,
    COMPLEX_ROWS,
    REAL_ROWS,
    Trial,
    compute,
    error_bound,
    published_error,
    read_figures,
)
from support.arrays import COMPLEX, DTYPES, FLOATS
from support.functions import ACTIVATIONS

PROMISED = {"f32": {"exp": 3, "log": 4}, "f64": {"tanh": 2, "cbrt": 2, "erfc": 2}}
PROMISED_OF_ACTIVATIONS = {
    "gelu": {"from -2 up": 10, "from -9 to -2": 100},
    "gelu_tanh": {"from -2 up": 7, "from -9 to -2": 170},
    "silu": {"from -2 up": 2.5, "from -9 to -2": 2.5},
}


def assert_within(bound, trial, *limits):
    error, operands = trial.worst(compute(trial.function, trial.operands), *limits)
    assert error <= bound, operands


@pytest.mark.parametrize("name", FLOATS)
@pytest.mark.parametrize("function", REAL_ROWS)
def test_real_operands(function, name):
    bound = error_bound(function, name)
    if name in PROMISED:
        assert bound <= PROMISED[name].get(function, 2 if name == "f32" else 1)
    assert_within(min(bound, published_error(function, name)), Trial(function, name))


@pytest.mark.parametrize("name", COMPLEX)
@pytest.mark.parametrize("function", COMPLEX_ROWS)
def test_complex_operands(function, name):
    assert_within(published_error(function, name), Trial(function, name))


@pytest.mark.parametrize("name", FLOATS)
@pytest.mark.parametrize("function", ACTIVATIONS)
def test_activations(function, name):
    trial = Trial(function, name)
    for span, limits in ACTIVATION_RANGES.items():
        assert_within(published_error(function, name, span), trial, *limits)


@pytest.mark.parametrize("function", ACTIVATIONS)
@pytest.mark.parametrize(("low", "high", "relative"), [(-2, 20, 1e-6), (-9, -2, 2e-5)])
def test_relative_error_of_f32_activations(function, low, high, relative):
    x = np.linspace(low, high, 20_000, dtype=np.float32)
    np.testing.assert_allclose(compute(function, [x]), ACTIVATIONS[function](x), relative)


def test_the_manual_stays_within_what_is_promised():
    """Measuring again rewrites its figures, which must not let a loss of accuracy through."""
    for (function, span, name), figure in read_figures().items():
        if span:
            assert figure <= PROMISED_OF_ACTIVATIONS[function][span], (function, span, name)
        elif name in COMPLEX:
            assert figure <= (2 if name == "c64" else 6), (function, name)
        elif name in FLOATS:
            assert figure <= math.ceil(1000 * error_bound(function, name)) / 1000, (function, name)


@pytest.mark.parametrize("name", ["f32", "f64"])
@pytest.mark.parametrize("function", "expm1 log1p sin tan asin atan sinh tanh asinh atanh".split())
def test_subnormals_pass_through(function, name):
    values = np.arange(-40, 40, dtype=DTYPES[name]) * np.finfo(DTYPES[name]).smallest_subnormal
    np.testing.assert_array_equal(compute(function, [values]), values)
