"""Attention that streams over keys, against the textbook's formulas in NumPy's f64.

The lengths straddle those of the kernels: vectors, panels and blocks of 64, segments from 1,024
keys, and the rounds of a backward pass from 256 queries and keys.
"""

import ctypes
import mmap

import numpy as np
import pytest

import gtensor as gt
from gtensor import nn
from gtensor.random import Generator
from support.arrays import (
    DTYPES,
    at_any_thread_count,
    broadcastable,
    scramble,
    tensor,
    unwrap,
    wrap,
)
from support.networks import EPSILONS, values_of

attend = nn.scaled_dot_product_attention
INF = np.inf


def unbroadcast(gradient, shape):
    gradient = gradient.sum(tuple(range(gradient.ndim - len(shape))))
    return gradient.sum(tuple(i for i, n in enumerate(shape) if n == 1), keepdims=True)


def textbook(q, k, v, mask=None, is_causal=False, g=None, kept=1.0):
    """The result, and with its gradient `g`, those of the three operands and a float mask."""
    q, k, v = (x.astype(float) for x in (q, k, v))
    has_bias = mask is not None and mask.dtype != bool
    scale = q.shape[-1] ** -0.5
    with np.errstate(all="ignore"):
        scores = q * scale @ k.mT + (mask.astype(float) if has_bias else 0)
        scores = scores if mask is None or has_bias else np.where(mask, scores, -INF)
        scores = np.where(np.tri(*scores.shape[-2:]), scores, -INF) if is_causal else scores
        top = np.maximum(scores.max(-1, keepdims=True), -1e308)
        weights = np.exp(np.where(scores == top, 0, scores - top))
        weights /= np.maximum(weights.sum(-1, keepdims=True), 1)
        result = weights * kept @ v
        if g is None:
            return [result]
        g = g.astype(float)
        slopes = g @ v.mT * kept
        slopes = weights * (slopes - (weights * slopes).sum(-1, keepdims=True))
        gradients = [slopes @ k * scale, slopes.mT @ q * scale, (weights * kept).mT @ g, slopes]
        operands = [q, k, v, mask][: 3 + has_bias]
        pairs = zip(gradients, operands, strict=False)
        return [result, *(unbroadcast(each, x.shape) for each, x in pairs)]


def run(q, k, v, mask=None, is_causal=False, g=None, **options):
    """The same from the library, as tensors."""
    operands = [wrap(x) for x in (q, k, v, mask) if x is not None]
    tracked = [x for x in operands if g is not None and x.dtype != gt.bool]
    for x in tracked:
        x.requires_grad = True
    result = attend(*operands, is_causal=is_causal, **options)
    if tracked:
        result.backward(wrap(g))
    return [result, *(x.grad for x in tracked)]


def assert_agree(actual, expected, name):
    """Allows a half type one rounding, and the arithmetic 32 of the largest element, or of 1."""
    rounding = EPSILONS[name] / 2 if DTYPES[name].itemsize == 2 else 0
    for each, exact in zip(actual, expected, strict=True):
        largest = abs(exact[np.isfinite(exact)]).max(initial=1)
        bound = 32 * min(EPSILONS[name], EPSILONS["f32"]) * largest
        assert (unwrap(each).dtype, each.shape) == (DTYPES[name], exact.shape)
        np.testing.assert_allclose(values_of(each), exact, rounding, bound)


def bits(tensors):
    return [unwrap(each).tobytes() for each in tensors]


def normal(rng, name, *shapes):
    return [rng.normal(size=shape).astype(DTYPES[name]) for shape in shapes]


def make_mask(rng, kind, name, shape):
    """Whole tiles of it are hidden, others are visible, and the rest are mixed."""
    if kind is None:
        return None
    chances = rng.choice([0, 0.7, 1], (*shape[:-2], *(-(-n // 64) for n in shape[-2:])))
    for axis in range(max(len(shape) - 2, 0), len(shape)):
        chances = np.take(chances, np.arange(shape[axis]) // 64, axis)
    seen = np.asarray(rng.random(shape) < chances)
    bias = np.where(seen, rng.normal(size=shape) * (chances < 1), -INF)
    return seen if kind == "bool" else bias.astype(DTYPES[name])


# The leading axes of the queries and of the keys, then queries, keys, features and outputs.
SHAPES = [
    ((), (), 1, 1, 1, 1),
    ((3,), (3,), 1, 1100, 64, 32),
    ((2, 4), (2, 1), 1, 200, 40, 24),
    ((2,), (2,), 3, 131, 16, 70),
    ((), (), 1, 70, 130, 220),
    ((), (), 2, 65, 33, 61),
    ((2, 3), (2, 1), 7, 70, 5, 9),
    ((2, 2), (2, 2), 12, 12, 32, 32),
    ((2, 3), (1,), 50, 129, 17, 33),
    ((1,), (2,), 97, 64, 8, 3),
    ((), (), 40, 1700, 24, 16),
    ((), (), 330, 290, 16, 20),
    ((2,), (1,), 260, 520, 8, 8),
]


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("f32", None),
        ("f32", "bool"),
        ("f32", "float"),
        ("f64", "bool"),
        ("f64", "float"),
        ("f16", "float"),
        ("bf16", "bool"),
    ],
)
@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_results_and_gradients(rng, name, kind, shape):
    of_queries, of_keys, n_queries, n_keys, n_features, n_outputs = shape
    batch = np.broadcast_shapes(of_queries, of_keys)
    q, k, v, g = normal(
        rng,
        name,
        (*of_queries, n_queries, n_features),
        (*of_keys, n_keys, n_features),
        (*of_keys, n_keys, n_outputs),
        (*batch, n_queries, n_outputs),
    )
    for is_causal in (False, True):
        # A bias with one column has a gradient of 0, by sums that cancel. That has its own test.
        columns = n_keys if kind == "float" or rng.random() < 0.8 else 1
        mask = make_mask(rng, kind, name, (*broadcastable(rng, (*batch, n_queries)), columns))
        actual = run(q, k, v, mask, is_causal, g)
        assert_agree(actual, textbook(q, k, v, mask, is_causal, g), name)

        q2, k2, v2, g2 = (scramble(rng, x) for x in (q, k, v, g))
        mask2 = mask if mask is None else scramble(rng, mask)
        assert bits(run(q2, k2, v2, mask2, is_causal, g2)) == bits(actual)
        assert bits(run(q2, k2, v2, mask2, is_causal)) == bits(actual[:1])


@pytest.mark.parametrize("shape", [(5, 1, 2500), (1, 600, 600), (9, 300, 100), (1, 70, 1500)])
def test_bits_do_not_depend_on_threads(rng, shape):
    n_heads, n_queries, n_keys = shape
    q, g, k, v = normal(rng, "f32", *[(n_heads, n, 16) for n in (n_queries,) * 2 + (n_keys,) * 2])
    mask = make_mask(rng, "float", "f32", (n_queries, n_keys))
    at_any_thread_count(lambda: gt.concat([x.reshape((-1,)) for x in run(q, k, v, mask, False, g)]))


@pytest.mark.parametrize("mask_shape", [(), (1,), (300, 1), (270,), (300, 270), (2, 1, 300, 270)])
def test_gradient_of_a_broadcast_mask(rng, mask_shape):
    shapes = (2, 2, 300, 4), (2, 2, 270, 4), (2, 2, 270, 4), mask_shape, (2, 2, 300, 4)
    q, k, v, mask, g = normal(rng, "f64", *shapes)
    for actual, exact in zip(
        run(q, k, v, mask, True, g), textbook(q, k, v, mask, True, g), strict=True
    ):
        np.testing.assert_allclose(values_of(actual), exact, 0, 1e-12)


def test_values_with_more_leading_axes(rng):
    q, k, v, mask, g = normal(rng, "f64", (70, 4), (80, 4), (2, 3, 80, 5), (70, 80), (2, 3, 70, 5))
    assert_agree(run(q, k, v, mask, False, g), textbook(q, k, v, mask, False, g), "f64")


@pytest.mark.parametrize("n_features", [256, 1100, 8200])
def test_many_features(rng, n_features):
    """Rows compete for the cache, then outgrow a thread's scratch memory, then the kernel."""
    q, k, v, g = normal(rng, "f32", *[(66 if n_features < 8000 else 3, n_features)] * 4)
    assert_agree(run(q, k, v, None, True, g), textbook(q, k, v, None, True, g), "f32")


@pytest.mark.parametrize("n_queries", [1, 3, 70])
@pytest.mark.parametrize("heads", [(2, 2), (3, 3), (2, 6), (6, 3), (1, 2)], ids=str)
@pytest.mark.parametrize("mask_heads", [1, 6])
def test_grouped_heads(rng, n_queries, heads, mask_heads):
    shapes = (2, 6, n_queries, 8), (2, heads[0], 90, 8), (heads[1], 90, 5), (2, 6, n_queries, 5)
    q, k, v, g = normal(rng, "f64", *shapes)
    mask = make_mask(rng, "float", "f64", (mask_heads, n_queries, 90))
    repeated = (np.repeat(x, 6 // x.shape[-3], -3) for x in (k, v))
    expected = textbook(q, *repeated, mask, n_queries > 3, g)
    for i, x in [(2, k), (3, v)]:
        expected[i] = expected[i].reshape(*x.shape[:-2], -1, *x.shape[-2:]).sum(-3)
    assert_agree(run(q, k, v, mask, n_queries > 3, g, enable_gqa=True), expected, "f64")


def test_names_and_refusals_of_grouped_heads():
    query = gt.ones((6, 3, 4), names=("head", "position", "feature"))
    key = gt.ones((2, 5, 4), names=("head", "position", "feature"))
    assert attend(query, key, key).names == query.names
    with pytest.raises(gt.Error, match="the key and the value need as many heads"):
        attend(query, key, gt.ones((3, 5, 4)))
    with pytest.raises(gt.Error, match="broadcast"):
        attend(query, gt.ones((4, 5, 4)), gt.ones((4, 5, 4)))
    with pytest.raises(gt.Error, match=r"\[2, 3, 5\].*\[6, 3, 5\]"):
        attend(query, key, key, gt.ones((2, 3, 5)))


@pytest.mark.parametrize(("name", "probability"), [("f32", 0.3), ("f64", 0.6), ("f32", 1)])
@pytest.mark.parametrize("shape", [(1, 1100), (3, 7), (130, 67), (270, 301)], ids=str)
def test_dropout_keeps_what_the_function_dropout_would(rng, name, probability, shape):
    n_queries, n_keys = shape
    shapes = (2, n_queries, 8), (2, 1, n_keys, 8), (2, 1, 1, n_keys, 4), (2, 2, 2, n_queries, 4)
    q, k, v, g = normal(rng, name, *shapes)
    ours, theirs = Generator(5), Generator(5)
    ones = gt.ones((2, 2, *shape), dtype=gt.float64)
    for is_causal in (False, True):
        kept = values_of(nn.dropout(ones, probability, generator=theirs))
        actual = run(q, k, v, None, is_causal, g, dropout_p=probability, generator=ours)
        assert_agree(actual, textbook(q, k, v, None, is_causal, g, kept), name)


def test_dropout_compares_in_f32():
    """A probability that rounds down to one of the random numbers keeps that number's weight."""
    ones = gt.ones((1, 50), dtype=gt.float32)
    for number in unwrap(Generator(1).uniform(shape=(50,), dtype=gt.float32))[:8].astype(float):
        for probability in (number, number + 1e-12, number + 2.0**-24):
            kept = nn.dropout(ones, probability, generator=Generator(1))
            weights = attend(
                ones[:, :1], ones.T, gt.eye(50), dropout_p=probability, generator=Generator(1)
            )
            assert ((unwrap(weights) > 0) == (unwrap(kept) > 0)).all()


@pytest.mark.parametrize("name", ["f32", "f64"])
@pytest.mark.parametrize("kind", [None, "bool", "float"])
@pytest.mark.parametrize("shape", [(2, 1100), (200, 200)], ids=str)
def test_infinities_and_nan_reach_what_they_would_with_no_tile_skipped(rng, name, kind, shape):
    n_queries, n_keys = shape
    is_causal = kind is None and n_queries == n_keys
    for culprit in range(5 if kind == "float" else 4):
        for special in (np.nan, INF, -INF):
            operands = normal(rng, name, (n_queries, 3), (n_keys, 3), (n_keys, 3), (n_queries, 3))
            operands.append(make_mask(rng, kind, name, shape))
            operands[culprit].flat[rng.integers(operands[culprit].size)] = special
            q, k, v, g, mask = operands
            actual = run(q, k, v, mask, is_causal, g)
            expected = textbook(q, k, v, mask, is_causal, g)
            assert_agree(actual[:1], expected[:1], name)
            for each, exact in zip(actual[1:], expected[1:], strict=True):
                np.testing.assert_array_equal(np.isfinite(unwrap(each)), np.isfinite(exact))


@pytest.mark.parametrize("n_queries", [1, 20])
def test_infinite_scores_share_the_whole(n_queries):
    bias = np.zeros(1500, np.float32)
    bias[[3, 700, 1400]] = INF
    bias[5] = np.finfo(np.float32).max
    values = np.arange(1500, dtype=np.float32)[:, None]
    (result,) = run(np.ones((n_queries, 1), np.float32), values, values, bias)
    np.testing.assert_allclose(unwrap(result), 701, 2**-22)


@pytest.mark.parametrize("name", ["f32", "f64"])
@pytest.mark.parametrize("n_queries", [1, 20])
def test_huge_numbers(rng, name, n_queries):
    info = np.finfo(DTYPES[name])
    q, k, v, g = normal(rng, name, (n_queries, 40), (300, 40), (300, 2), (n_queries, 2))

    (result,) = run(q * 0, k, np.full_like(v, info.max / 2))
    np.testing.assert_allclose(unwrap(result), info.max / 2, 32 * info.eps)

    # The least finite bias swallows the scores, and hides no key if all have it.
    result, *_, of_values, _ = run(q, k, v, np.full(300, info.min), False, g)
    expected = np.tile(v.mean(0, float), (n_queries, 1)), np.tile(g.sum(0, float) / 300, (300, 1))
    assert_agree([result, of_values], expected, name)

    # The backward pass must find the very same scores, since one rounding is now thousands.
    result, of_queries, of_keys, of_values = run(q * 2.0**40, k, v, None, False, g)
    chosen = np.eye(300)[(q @ k.T).argmax(1)]
    assert_agree([result, of_values], [chosen @ v, chosen.T @ g], name)
    assert not unwrap(of_queries).any() and not unwrap(of_keys).any()


@pytest.mark.parametrize("name", ["bf16", "f32", "f64"])
@pytest.mark.parametrize("at_end", [False, True])
def test_operands_that_border_on_guard_pages(rng, name, at_end):
    memory = np.frombuffer(mmap.mmap(-1, 66 * mmap.PAGESIZE), np.uint8)
    for guard in (memory[: mmap.PAGESIZE], memory[-mmap.PAGESIZE :]):
        assert ctypes.CDLL(None).mprotect(ctypes.c_void_p(guard.ctypes.data), guard.size, 0) == 0
    inside = memory[mmap.PAGESIZE : -mmap.PAGESIZE]

    def place(dtype, *shape):
        elements = inside.view(dtype)
        return (elements[-np.prod(shape) :] if at_end else elements[: np.prod(shape)]).reshape(
            shape
        )

    inside.view(DTYPES[name])[:] = rng.normal(0, 0.5, inside.size // DTYPES[name].itemsize)
    for n_queries, n_keys, n_features in [(1, 65, 3), (2, 129, 17), (19, 64, 5), (32, 67, 33)]:
        q, k = (place(DTYPES[name], n, n_features) for n in (n_queries, n_keys))
        mask = place(DTYPES[name], n_queries, n_keys)
        for operands in [(q, k, k, mask, False, q), (q, k[::-1], k[::-1], mask[:1], False, q)]:
            assert_agree(run(*operands)[:4], textbook(*operands)[:4], name)


def test_a_query_that_sees_no_key(rng):
    q, g, k, v = normal(rng, "f32", (70, 8), (70, 8), (1100, 8), (1100, 8))
    seen = np.arange(70)[:, None] % 3 == 1
    result, of_queries, *others = run(q, k, v, seen, False, g)
    assert not unwrap(result)[::3].any() and not unwrap(of_queries)[::3].any()
    assert bits(others) == bits(run(q, k, v, seen, False, g * seen)[2:])


def test_causal_attention_reads_no_key_after_the_last_query(rng):
    q, g, k, v = normal(rng, "f32", (5, 8), (5, 8), (100, 8), (100, 8))
    k[5:] = v[5:] = np.nan
    result, of_queries, of_keys, of_values = run(q, k, v, None, True, g)
    expected = textbook(q, k[:5], v[:5], None, True, g)
    assert_agree([result, of_queries, of_keys[:5], of_values[:5]], expected, "f32")
    assert not unwrap(of_keys)[5:].any() and not unwrap(of_values)[5:].any()


@pytest.mark.parametrize("dropout", [0, 0.4])
def test_higher_derivatives_of_self_attention(rng, dropout):
    """One tensor is all three operands. Each derivative is held to differences of the last."""
    x, direction = normal(rng, "f64", (4, 70, 3), (4, 70, 3))

    def loss(x):
        options = {"is_causal": True, "dropout_p": dropout, "generator": Generator(2)}
        return gt.sum(attend(x, x[:2], x[:2], **options) ** 2) + gt.sum(attend(x, x, x))

    function = loss
    for _ in range(3):
        ahead, behind = (float(function(tensor(x + h * direction))) for h in (1e-5, -1e-5))
        function = lambda x, f=function: gt.sum(gt.grad(f)(x) * tensor(direction))  # noqa: E731
        assert float(function(tensor(x))) == pytest.approx((ahead - behind) / 2e-5, 1e-6)


def test_the_query_and_the_result_may_be_written_to_before_the_backward_pass(rng):
    q, k, v, g = rng.normal(size=(4, 2, 9, 8))
    query, key = wrap(q.copy()), wrap(k.copy())
    key.requires_grad = True
    result = attend(query, key, wrap(v))
    with gt.no_grad():
        query *= 3
        result += 1
    result.backward(wrap(g))
    np.testing.assert_allclose(unwrap(key.grad), textbook(q, k, v, g=g)[2], atol=1e-12)


@pytest.mark.parametrize("mask_type", [bool, float])
@pytest.mark.parametrize(
    ("tracked", "written"), [(0, [0, 3]), (1, [0, 1, 3]), (2, [0, 1, 2, 3])], ids=["q", "k", "v"]
)
def test_operands_may_be_written_to_before_the_backward_pass(rng, mask_type, tracked, written):
    """That is, all but the key for the query's gradient, and the value for the weights'."""
    q, k, v, g = rng.normal(size=(4, 2, 9, 8))
    mask = (rng.random((9, 9)) < 0.7).astype(mask_type)
    operands = [wrap(x.copy()) for x in (q, k, v, mask)]
    leaf = operands[tracked]
    leaf.requires_grad = True
    operands[tracked] = leaf * 1
    result = attend(*operands[:3], gt.broadcast_to(operands[3], (2, 9, 9)))
    with gt.no_grad():
        for i in written:
            operands[i][...] = False
    result.backward(wrap(g))
    expected = textbook(q, k, v, mask, g=g)[1 + tracked]
    np.testing.assert_allclose(unwrap(leaf.grad), expected, atol=1e-12)
