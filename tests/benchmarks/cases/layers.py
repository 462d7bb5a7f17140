"""The functions of neural networks."""

import numpy as np

from benchmarks.case import Case, Input, M, integers, normal, uniform
from benchmarks.ways import with_backward


def layer(name, way, **options):
    return Case(name, way, **{"numpy": None, "reference": "torch", "tolerance": 1e-5, **options})


def softmax(label, values, **options):
    return layer(
        f"softmax, {label}",
        "xp.nn.softmax(a, -1)",
        torch="F.softmax(a, -1)",
        jax="jax.nn.softmax(a, -1)",
        c="gtensor_softmax (a, -1, error)",
        a=values,
        **options,
    )


def layer_norm(n_rows, length, **options):
    return layer(
        f"layer norm, {n_rows} x {length}",
        "xp.nn.layer_norm(a, w, b)",
        torch="F.layer_norm(a, w.shape, w, b)",
        jax="jax.nn.standardize(a, epsilon=1e-5) * w + b",
        c="gtensor_layer_norm (a, w, b, 1e-5, NULL, 0, error)",
        a=normal(n_rows, length),
        w=normal(length),
        b=normal(length),
        **options,
    )


def gelu(label, approximate, function):
    return layer(
        f"GELU, {label}, 4M",
        f"xp.nn.gelu(a, {approximate!r})",
        torch=f"F.gelu(a, approximate={approximate!r})",
        jax=f"jax.nn.gelu(a, {approximate == 'tanh'})",
        c=f"gtensor_{function} (a, error)",
        a=normal(4 * M),
        target=1.05,
    )


def draw_padded_labels(rng, shape, n_classes):
    return np.where(rng.random(shape) < 0.2, -100, rng.integers(0, n_classes, shape))


def cross_entropies(label, shape, options):
    """Forward, and with the backward pass. A fifth of the labels are ignored."""
    inputs = {
        "a": normal(*shape),
        "b": Input(draw_padded_labels, (shape[0], *shape[2:]), "i64", shape[1:2]),
        **({"w": uniform(shape[1])} if "weight" in options else {}),
    }
    title = f"cross-entropy, {label}, {' x '.join(map(str, shape))}"
    ways = [f"{module}.cross_entropy(a, b{options})" for module in ("xp.nn", "F")]
    for name, (ours, torch) in {
        title: ways,
        f"{title}, and backward": [with_backward(way, "a") for way in ways],
    }.items():
        yield layer(name, ours, torch=torch, jax=None, c=None, **inputs)


CASES = [
    softmax("4096 x 1024", normal(4096, 1024), target=1.1),
    softmax("30,011 x 37", normal(30_011, 37)),
    layer_norm(4096, 1024, target=1.5),
    layer_norm(1003, 384),
    gelu("exact", "none", "gelu"),
    gelu("tanh", "tanh", "gelu_tanh"),
    layer(
        "softplus, 4M",
        "xp.nn.softplus(a)",
        torch="F.softplus(a)",
        jax="jax.nn.softplus(a)",
        c="gtensor_softplus (a, 1, error)",
        a=normal(4 * M),
    ),
    layer(
        "cross-entropy, 512 x 5003",
        "xp.nn.cross_entropy(a, b)",
        torch="F.cross_entropy(a, b)",
        jax="-xp.take_along_axis(jax.nn.log_softmax(a), b[:, None], 1).mean()",
        c="gtensor_cross_entropy (a, b, 1, GTENSOR_LOSS_REDUCTION_MEAN, error)",
        a=normal(512, 5003),
        b=integers(512, end=5003),
    ),
    *cross_entropies("padded", (512, 5003), ""),
    *cross_entropies("padded", (128, 10), ""),
    *cross_entropies("smoothed", (512, 5003), ", label_smoothing=0.1"),
    *cross_entropies("weighted", (8, 21, 96, 100), ", weight=w"),
    *cross_entropies("weighted and smoothed", (128, 10), ", weight=w, label_smoothing=0.1"),
]
