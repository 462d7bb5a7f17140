"""Attention on a GPU, which composes it, against the CPU's kernels."""

import numpy as np
import pytest

import gtensor as gt
from gtensor import nn


@pytest.mark.parametrize("dropout", [0, 0.3])
def test_grouped_causal_heads(rng, gpu, dropout):
    shapes = (2, 6, 5, 4), (2, 2, 7, 4), (2, 2, 7, 3), (6, 1, 7)
    arrays = [rng.normal(size=shape).astype(np.float32) for shape in shapes]

    def run(device):
        operands = [gt.asarray(each).to_device(device) for each in arrays]
        for each in operands:
            each.requires_grad = True
        generator = gt.random.Generator(4)
        result = nn.scaled_dot_product_attention(*operands, dropout, True, generator=generator)
        result.backward(result.detach())
        tensors = [result, *(each.grad for each in operands)]
        return [np.asarray(each.detach().to_device("cpu")) for each in tensors]

    for actual, expected in zip(run(gpu), run("cpu"), strict=True):
        np.testing.assert_allclose(actual, expected, 1e-5, 1e-5)
