"""The derivatives in the operation table agree with finite differences."""

import re
from pathlib import Path

import numpy as np
import pytest
from gi.repository import GTensor

from support.arrays import Tensor, data_type, unwrap, wrap

TABLE = Path(__file__).parents[2] / "tensor-glib/core/operations.def"
DERIVATIVES = dict(
    re.findall(r'^GT_OPERATION \((\w+),.*"(.*)"\)$', TABLE.read_text(), re.MULTILINE)
)


def function(name):
    return lambda *arrays: unwrap(Tensor.call(name, [wrap(array) for array in arrays], None))


def test_every_real_operation_has_one():
    for name in GTensor.Operation.list_names():
        row = GTensor.Operation.from_name(name)
        is_real = (
            row.computes_in(data_type("f64"))
            and function(name)(*[0.5] * row.get_arity()).dtype == float
        )
        assert (name in DERIVATIVES) == is_real


@pytest.mark.parametrize("name", DERIVATIVES)
def test_against_finite_differences(rng, name):
    rules = DERIVATIVES[name].split(";")
    assert len(rules) == GTensor.Operation.from_name(name).get_arity()
    operands = rng.uniform(-2, 2, (len(rules), 200))
    out = function(name)(*operands)
    scope = {other: function(other) for other in DERIVATIVES} | dict(
        zip("abc", operands, strict=False)
    )
    for rule, step in zip(rules, np.eye(len(rules))[:, :, None] * 1e-7, strict=True):
        slope = (function(name)(*operands + step) - function(name)(*operands - step)) / 2e-7
        gradient = np.broadcast_to(eval(rule, scope | {"out": out, "g": np.full(200, 0.7)}), 200)
        defined = np.isfinite(slope)
        assert defined.sum() > 20
        np.testing.assert_allclose(gradient[defined], 0.7 * slope[defined], rtol=1e-4, atol=1e-6)
