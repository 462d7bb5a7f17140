"""Libraries that were written for the array API standard run on tensors."""

import os
import subprocess
import sys
from pathlib import Path

import einops.array_api
import numpy as np
import pytest

from support.arrays import unwrap, wrap


@pytest.mark.parametrize(
    "apply",
    [
        lambda e, x: e.rearrange(x, "b (h p) w -> b h (w p)", p=2),
        lambda e, x: e.reduce(x, "b (h p) w -> h b", "max", p=2),
        lambda e, x: e.repeat(x, "b h w -> b h (n w)", n=3),
        lambda e, x: e.rearrange([x, x], "n b h w -> b (n h) w"),
        lambda e, x: e.unpack(*e.pack([x, x[:, 0]], "b *"), "b *")[1],
    ],
)
def test_einops(rng, apply):
    array = rng.normal(size=(2, 6, 3))
    result = apply(einops.array_api, wrap(array))
    np.testing.assert_array_equal(unwrap(result), apply(einops, array), strict=True)


def test_scikit_learn_and_scipy():
    # SciPy reads the variable as it is imported, so this takes a process of its own.
    program = Path(__file__).with_name("fit_with_scikit_learn.py")
    env = os.environ | {"SCIPY_ARRAY_API": "1"}
    output = subprocess.check_output([sys.executable, program], env=env, text=True)
    assert output.split() == ["PCA", "LinearDiscriminantAnalysis", "detrend", "savgol_filter"]
