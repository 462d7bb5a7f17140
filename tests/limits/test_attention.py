"""Attention takes memory in proportion to its operands. The scores of any case here would take
over four times the cap."""

import numpy as np
import pytest

import gtensor as gt
from gtensor import nn
from support.arrays import unwrap
from support.caps import cap_memory, in_child

CAP_MEGABYTES = 24
LENGTH = 5200


def tracked(value, shape, dtype=gt.float32):
    x = gt.full(shape, value, dtype=dtype)
    x.requires_grad = True
    return x


def assert_near(actual, expected, dtype):
    actual = unwrap(actual).astype(float)
    tolerance = max(float(gt.finfo(dtype).eps), 1e-5)
    np.testing.assert_allclose(actual, np.broadcast_to(expected, actual.shape), tolerance)


@pytest.mark.parametrize("dtype", [gt.float16, gt.bfloat16, gt.float32, gt.float64], ids=str)
@in_child(seconds=30)
def test_causal_attention(dtype):
    """With equal scores, query i takes the mean of values 0 to i."""
    cap_memory(CAP_MEGABYTES)
    query, key, value = (tracked(each, (LENGTH, 2), dtype) for each in (0, 1, 3))
    result = nn.scaled_dot_product_attention(query, key, value, is_causal=True)
    result.backward(gt.ones_like(result))
    cap_memory(None)
    assert_near(result, 3, dtype)
    assert_near(value.grad, np.cumsum(1 / np.arange(LENGTH, 0, -1))[::-1, None], dtype)


@in_child(seconds=30)
def test_gradients_of_a_padding_mask_and_the_scale():
    cap_memory(CAP_MEGABYTES)
    query, key, scale = tracked(0, (LENGTH, 1)), tracked(1, (LENGTH, 1)), tracked(2, ())
    mask, value = tracked(0, (LENGTH,)), gt.astype(gt.arange(LENGTH) % 2, gt.float32)[:, None]
    result = nn.scaled_dot_product_attention(query, key, value, mask, scale=scale)
    gt.sum(result).backward()
    cap_memory(None)
    assert_near(result, 0.5, gt.float32)
    np.testing.assert_allclose(unwrap(mask.grad), np.arange(LENGTH) % 2 - 0.5, 1e-4)
    assert float(scale.grad) == 0


@in_child(seconds=30)
def test_a_broadcast_mask_is_kept_as_it_is():
    cap_memory(CAP_MEGABYTES)
    x, value = gt.zeros((LENGTH, 1), dtype=gt.float32), tracked(1, (LENGTH, 1))
    mask = gt.broadcast_to(gt.zeros(LENGTH, dtype=gt.float32), (LENGTH, LENGTH))
    gt.sum(nn.scaled_dot_product_attention(x, x, value, mask)).backward()
    cap_memory(None)
    assert_near(value.grad, 1, gt.float32)


@in_child(seconds=30)
def test_dropout():
    cap_memory(CAP_MEGABYTES)
    x, value = gt.zeros((LENGTH, 1), dtype=gt.float32), tracked(1, (LENGTH, 1))
    generator = gt.random.Generator(0)
    result = nn.scaled_dot_product_attention(x, x, value, dropout_p=0.5, generator=generator)
    gt.sum(result).backward()
    cap_memory(None)
    for means in (unwrap(result), unwrap(value.grad)):
        assert means.mean() == pytest.approx(1, abs=0.002)
        assert means.std() == pytest.approx(LENGTH**-0.5, rel=0.1)


@in_child(seconds=30)
def test_a_gradient_that_is_itself_recorded():
    """`grad` records its pass here, since another leaf is behind the result."""
    cap_memory(CAP_MEGABYTES)
    x = tracked(0, (LENGTH, 1))
    differentiate = gt.grad(lambda value: gt.sum(nn.scaled_dot_product_attention(x, x, value)))
    gradient = differentiate(gt.ones((LENGTH, 1), dtype=gt.float32))
    cap_memory(None)
    assert gradient.requires_grad
    assert_near(gradient, 1, gt.float32)


@in_child(seconds=30)
def test_grouped_heads_copy_no_keys():
    query, key = gt.ones((64, 1, 64), dtype=gt.float32), gt.ones((2, 8192, 64), dtype=gt.float32)
    cap_memory(CAP_MEGABYTES)
    result = nn.scaled_dot_product_attention(query, key, key)
    cap_memory(None)
    assert_near(result, 1, gt.float32)
