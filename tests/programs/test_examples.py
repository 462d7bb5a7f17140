"""The examples of hand-written kernels."""

import sys

import numpy as np
import pytest

from languages.programs import ROOT, run


def output_of(name, device):
    return run(ROOT, sys.executable, f"examples/python/{name}.py", f"--device={device}")


def test_histogram(any_device):
    counts = [int(line.split()[1]) for line in output_of("histogram", any_device).splitlines()]
    values = np.sin(np.arange(100_000))
    # A sine may round to either side of an edge, and those that round to 1 are left out.
    expected, _ = np.histogram(values[values.astype(np.float32) < 1], 16, (-1, 1))
    np.testing.assert_allclose(counts, expected, rtol=0, atol=4)


def test_workgroup_sum(any_device):
    total = float(output_of("workgroup_sum", any_device).split()[-1])
    assert total == pytest.approx(np.sum(1 / np.arange(1, 1_000_001)), abs=2e-5)
