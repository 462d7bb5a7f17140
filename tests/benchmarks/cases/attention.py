"""Attention, from one query to 4,096, with masks and grouped heads, forward and backward."""

import numpy as np

from benchmarks.case import Case, Input, M, normal
from benchmarks.ways import with_backward

TOLERANCES = {"f16": 4e-3, "bf16": 3e-2, "f32": 1e-4, "f64": 1e-10}


def _padding(rng, shape):
    return np.arange(shape[-1]) < rng.integers(shape[-1] // 4, shape[-1] + 1, (*shape[:-1], 1))


def _window(rng, shape, width):
    return np.tri(*shape) > np.tri(*shape, -width)


def _heads_first(x):
    return x.swapaxes(1, 2) if hasattr(x, "swapaxes") else x.moveaxis([1], [2])


def padding(batch, n_keys):
    """Each text has from a quarter to all of the keys."""
    return Input(_padding, (batch, 1, 1, n_keys), "bool")


def window(length, width):
    """Each query sees the last `width` keys up to its own."""
    return Input(_window, (length, length), "bool", (width,))


def attention(label, shape, *, dtype="f32", mask=None, causal=False, views=False, backward=False):
    """`shape` has the batch, the heads of the queries and of the keys, the queries, the keys and
    the features. With `views`, operands lie as projections leave them, with the heads innermost."""
    batch, heads, key_heads, n_queries, n_keys, n_features = shape

    def operand(n_heads, length):
        if not views:
            return normal(batch, n_heads, length, n_features, dtype=dtype)
        stored = normal(batch, length, n_heads, n_features, dtype=dtype)
        return stored.viewed(_heads_first)

    inputs = {"q": operand(heads, n_queries), **dict.fromkeys("kv", operand(key_heads, n_keys))}
    held = sum(each.n_bytes for each in inputs.values()) if backward else 0
    arguments = ", ".join(
        ["q, k, v"]
        + ["m"] * (mask is not None)
        + ["is_causal=True"] * causal
        + ["enable_gqa=True"] * (key_heads < heads)
    )
    ours, torch = (f"{nn}.scaled_dot_product_attention({arguments})" for nn in ("xp.nn", "F"))
    in_c = f"q, k, v, {'m' if mask else 'NULL'}, {str(causal).upper()}, NULL, 0, NULL, error"
    # Masked work needn't be done, so only unmasked cases are held against the peak of arithmetic.
    is_dense = mask is None and not causal and n_queries > 1 and dtype == "f32"
    flops = (14 if backward else 4) * batch * heads * n_queries * n_keys * n_features
    return Case(
        f"attention, {label}" + ", and backward" * backward,
        with_backward(ours, "qkv") if backward else ours,
        torch=with_backward(torch, "qkv") if backward else torch,
        numpy=None,
        jax=None,
        c=None if backward else f"gtensor_scaled_dot_product_attention ({in_c})",
        reference="torch",
        tolerance=TOLERANCES[dtype],
        target=1.0,
        flops=flops if is_dense else None,
        # The result and the gradients, and a little for each thread.
        memory_limit=inputs["q"].n_bytes + held + 6 * M if n_queries >= 1024 else None,
        **inputs,
        **({"m": mask} if mask else {}),
    )


CASES = [
    attention("8 x 8 heads of 256", (8, 8, 8, 256, 256, 64)),
    attention("padded views of 128", (16, 12, 12, 128, 128, 64), mask=padding(16, 128), views=True),
    attention("short texts", (64, 12, 12, 20, 20, 32), mask=padding(64, 20), views=True),
    attention("biased, 512", (2, 8, 8, 512, 512, 64), mask=normal(1, 8, 512, 512)),
    attention("causal, 1,500", (1, 8, 8, 1500, 1500, 64), causal=True),
    attention("causal and grouped, bf16", (1, 8, 2, 1024, 1024, 128), dtype="bf16", causal=True),
    attention("a sliding window, 2,048", (1, 4, 4, 2048, 2048, 64), mask=window(2048, 256)),
    attention("one head of 4,096", (1, 1, 1, 4096, 4096, 64)),
    attention("f64, 512", (1, 8, 8, 512, 512, 64), dtype="f64"),
    attention("1 query, 4,096 keys", (1, 12, 12, 1, 4096, 64)),
    attention("1 query, grouped, f16", (1, 32, 8, 1, 4096, 128), dtype="f16"),
    attention("1 query, padded views", (8, 8, 8, 1, 1024, 64), mask=padding(8, 1024), views=True),
    attention(
        "causal views of 1,024", (1, 8, 8, 1024, 1024, 64), causal=True, views=True, backward=True
    ),
    attention("padded, 197", (4, 12, 12, 197, 197, 64), mask=padding(4, 197), backward=True),
    attention("one head of 2,048", (1, 1, 1, 2048, 2048, 64), backward=True),
]
