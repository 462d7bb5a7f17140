"""The layers and losses of neural networks that take more than one tensor, or other arguments."""

from functools import partial

import numpy as np

from benchmarks.case import integers
from benchmarks.generated.derived import layer
from benchmarks.generated.recipe import Recipe, Setting
from benchmarks.ways import in_either_layout

chances = partial(Setting.values, low=0.05, high=0.95)


def along(setting):
    """A weight for each position of the setting's axis."""
    return setting.signed(*((setting.shape[0], 1) if setting.axis == 0 else setting.shape[1:]))


def images(setting):
    return setting.signed(setting.pick(2, 96), 32, 62, 66)


def signals(setting):
    return setting.signed(setting.pick(2, 96), 32, 4000)


def channels(setting):
    return setting.values(32)


def _drops_a_fifth(actual, expected):
    return abs(np.mean(actual == 0) - 0.2) < 4 / actual.size**0.5


def windows(name, arguments, way=None, **options):
    """PyTorch has the choice of layout. JAX is several times as slow at these."""
    torch = in_either_layout(way or f"F.{name}({arguments})")
    return layer(name, arguments, **{"torch": torch, "jax": None, "a": images, **options})


def loss(name, jax, **inputs):
    return layer(name, "a, b", jax=f"xp.mean({jax})", **inputs)


def cross_entropy(label, options, **inputs):
    return layer(
        "cross_entropy",
        f"a, b, axis={{axis}}, {options}",
        label=label,
        torch=f"F.cross_entropy(a.movedim({{axis}}, 1), b, {options})",
        jax=None,
        a=Setting.signed,
        b=lambda s: integers(s.shape[s.axis + 1], end=s.shape[s.axis]),
        **inputs,
    )


def _is_as_spread(actual, expected):
    return abs(actual.astype(float).std() / expected.astype(float).std() - 1) < 0.05


def initializer(name, spelling=None, **options):
    call = f"xp.nn.init.{spelling or name}_(xp.empty(({{rows}}, {{columns}}), dtype={{T}})"
    return Recipe(
        name,
        f"{call}, generator=xp.random.Generator(0))",
        torch=f"{call})",
        numpy=None,
        jax=None,
        types=("f32", "f64"),
        gradient="",
        strided="",
        check=_is_as_spread,
        seed=lambda s: integers(end=100),
        **options,
    )


def batch_norm(label, training):
    statistics = "None, None" if training else "m, v"
    inputs = dict.fromkeys("wb" if training else "wbmv", channels)
    arguments = f"a, {statistics}, w, b, {training}"
    # The gradient of `a` cancels to almost nothing in training, so that of `w` is checked.
    return windows("batch_norm", arguments, label=label, gradient="wab", strided="a", **inputs)


RECIPES = [
    layer("gelu", jax="jax.nn.gelu(a, False)"),
    layer(
        "gelu_tanh",
        ours="xp.nn.gelu(a, 'tanh')",
        torch="F.gelu(a, approximate='tanh')",
        jax="jax.nn.gelu(a)",
    ),
    layer(
        "layer_norm",
        "a, w, b, axis={axis}",
        torch="F.layer_norm(a.movedim({axis}, 1), [len(w)], w.view(-1), b.view(-1))"
        ".movedim(1, {axis})",
        jax="jax.nn.standardize(a, {axis}, epsilon=1e-5) * w + b",
        gradient="awb",
        strided="a",
        a=Setting.signed,
        w=along,
        b=along,
    ),
    layer(
        "rms_norm",
        "a, w, 1e-6, axis={axis}",
        torch="F.rms_norm(a.movedim({axis}, 1), [len(w)], w.view(-1), 1e-6).movedim(1, {axis})",
        jax="a * jax.lax.rsqrt(xp.mean(a * a, {axis}, keepdims=True) + 1e-6) * w",
        gradient="aw",
        strided="a",
        a=Setting.signed,
        w=along,
    ),
    batch_norm("in training", True),
    batch_norm("in inference", False),
    layer(
        "dropout",
        "a, 0.2, generator=xp.random.Generator(0)",
        torch="F.dropout(a, 0.2)",
        jax="a / 0.8 * jax.random.bernoulli(jax.random.key(seed), xp.float32(0.8), a.shape)",
        check=_drops_a_fifth,
        a=Setting.values,
        seed=lambda s: integers(end=100),
    ),
    layer(
        "cross_entropy",
        "a, b, axis={axis}",
        torch="F.cross_entropy(a.movedim({axis}, 1), b)",
        jax="-xp.take_along_axis(jax.nn.log_softmax(a, {axis}), xp.expand_dims(b, {axis}), {axis})"
        ".mean()",
        a=Setting.signed,
        b=lambda s: integers(s.shape[s.axis + 1], end=s.shape[s.axis]),
    ),
    cross_entropy(
        "with weights, ignoring and smoothing",
        "weight=w, ignore_index=0, label_smoothing=0.1",
        w=lambda s: s.values(s.shape[s.axis]),
    ),
    loss("mse_loss", "(a - b) ** 2", a=Setting.signed, b=Setting.signed),
    loss("binary_cross_entropy", "-b * xp.log(a) - (1 - b) * xp.log1p(-a)", a=chances, b=chances),
    loss(
        "binary_cross_entropy_with_logits",
        "jax.nn.softplus(a) - a * b",
        a=Setting.signed,
        b=chances,
    ),
    layer(
        "embedding",
        "i, a",
        numpy="a.take(i, 0)",
        jax="a[i]",
        a=Setting.signed,
        i=lambda s: integers(s.shape[0], end=s.shape[0]),
    ),
    layer(
        "linear",
        "a, w, b",
        numpy="a @ w.T + b",
        jax="a @ w.T + b",
        gradient="awb",
        flops=lambda s: 2 * s.size * 120,
        a=Setting.signed,
        w=lambda s: s.signed(120, s.shape[1]),
        b=lambda s: s.signed(120),
    ),
    layer(
        "scaled_dot_product_attention",
        "q, k, v",
        jax="jax.nn.softmax(q @ k.mT / 8) @ v",
        gradient="qkv",
        **dict.fromkeys("qkv", lambda s: s.signed(s.pick(4, 64), 8, 125, 64)),
    ),
    layer(
        "conv1d",
        "a, w, None, 1, 2",
        jax=None,
        gradient="aw",
        strided="a",
        a=signals,
        w=lambda s: s.signed(24, 32, 5),
    ),
    windows(
        "conv2d", "a, w, None, 1, 1", gradient="aw", strided="a", w=lambda s: s.signed(24, 32, 3, 3)
    ),
    layer("max_pool1d", "a, 3, 2", jax=None, a=signals),
    layer("avg_pool1d", "a, 3, 2", jax=None, a=signals),
    windows("max_pool2d", "a, 2"),
    windows("avg_pool2d", "a, 3, 2, 1"),
    windows("resize_bilinear", "a, (45, 80)", "F.interpolate(a, (45, 80), mode='bilinear')"),
    *map(initializer, ["xavier_uniform", "xavier_normal", "kaiming_uniform", "kaiming_normal"]),
    initializer("truncated_normal", "trunc_normal"),
    initializer("orthogonal", scales=False),
]
