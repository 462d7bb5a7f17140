"""Each function stays within its row's bound, over the whole range."""

import numpy as np
import pytest
from gi.repository import GTensor

from support import exact
from support.arrays import DTYPES, HALVES, Tensor, data_type, unwrap, widen, wrap
from support.functions import FUNCTIONS

SLOW_REFERENCES = ("erf", "erfc", "logaddexp")
PROMISED = {"f32": {"exp": 3, "log": 4}, "f64": {"tanh": 2, "cbrt": 2, "erfc": 2}}


def samples(rng, name, n):
    """Any bit pattern, the ranges where functions bend, and where they overflow or vanish."""
    dtype = DTYPES[name]
    info = np.finfo(dtype)
    largest, least = np.log(float(info.max)), np.log(float(info.smallest_subnormal))
    edges = [
        largest,
        largest + np.log(2),
        least,
        np.log(float(info.tiny)),
        info.maxexp,
        info.minexp - info.nmant,
        np.sqrt(-least),
    ]
    signs = rng.choice([-1, 1], n)
    parts = [
        np.frombuffer(rng.bytes(n * dtype.itemsize), dtype),
        *(rng.uniform(-limit, limit, n) for limit in (1, 4, 30, -least)),
        signs * (rng.choice(edges, n) + rng.normal(0, 0.5, n)),
        signs * (1 + rng.uniform(-1, 1, n) ** 15),
        signs * rng.choice([info.max, np.sqrt(info.max), info.tiny], n) * rng.random(n) ** 4,
        rng.integers(-2000, 2000, n) * np.pi / 2,
        np.repeat(
            [0, -0.0, 1, -1, 2, np.inf, -np.inf, np.nan, info.max, info.smallest_subnormal], n // 10
        ),
    ]
    return rng.permutation(np.concatenate([np.asarray(part).astype(dtype) for part in parts]))


def assert_within_bound(operation, name, arrays):
    bound = GTensor.Operation.from_name(operation).get_error_bound(data_type(name))
    if name in PROMISED:
        assert bound <= PROMISED[name].get(operation, 2 if name == "f32" else 1)
    actual = unwrap(Tensor.call(operation, [wrap(array) for array in arrays], None))
    errors = exact.ulp_errors(actual, FUNCTIONS[operation](*map(widen, arrays)), name)
    worst = errors.argmax()
    assert errors[worst] <= bound, f"{[array[worst] for array in arrays]} gave {actual[worst]}"


@pytest.mark.parametrize("name", ["f32", "f64"])
@pytest.mark.parametrize("operation", FUNCTIONS)
def test_whole_range(rng, operation, name):
    n = 500 if operation in SLOW_REFERENCES else 20000
    arity = GTensor.Operation.from_name(operation).get_arity()
    assert_within_bound(operation, name, [samples(rng, name, n) for _ in range(arity)])


@pytest.mark.parametrize("name", HALVES)
@pytest.mark.parametrize("operation", FUNCTIONS)
def test_half_inputs(rng, operation, name):
    every = (
        np.arange(0, 65536, 17 if operation in SLOW_REFERENCES else 1)
        .astype(np.uint16)
        .view(DTYPES[name])
    )
    arity = GTensor.Operation.from_name(operation).get_arity()
    assert_within_bound(operation, name, [every, rng.permutation(every)][:arity])


@pytest.mark.parametrize("name", ["f32", "f64"])
def test_log_probabilities_that_add_up_to_one(rng, name):
    chances = rng.random(1500) ** rng.choice([1, 10, 100], 1500)
    nudges = 1 + rng.normal(size=1500) * 10.0 ** rng.integers(-18, 0, 1500)
    arrays = [
        np.log(chances).astype(DTYPES[name]),
        (np.log1p(-chances) * nudges).astype(DTYPES[name]),
    ]
    assert_within_bound("logaddexp", name, arrays)
