"""Reductions, scans, statistics and sorting."""

from functools import partial

import numpy as np

from benchmarks.case import Input, between, integers
from benchmarks.generated.derived import reduction
from benchmarks.generated.recipe import FLOATS, Recipe, Setting


def near_one(setting):
    """So that a product of them stays in range."""
    if setting.dtype == "i32":
        return integers(*setting.shape, end=9, dtype="i32")
    return setting.values(low=0.99, high=1.01)


def _with_nan(rng, shape):
    return np.where(rng.random(shape, np.float32) < 0.01, np.nan, rng.random(shape, np.float32))


def with_nan(setting):
    return Input(_with_nan, setting.shape, setting.dtype)


def _constant(rng, shape, value):
    return np.full(shape, value)


def constant(value):
    """No library can stop early on it."""
    return lambda setting: Input(_constant, setting.shape, setting.dtype, (value,))


def vector(setting):
    return setting.signed(setting.size)


def with_repeats(setting):
    """Of 2,000 distinct values, which every type holds."""
    return integers(setting.size, end=2000, dtype=setting.dtype)


def _ascending(rng, shape):
    return np.sort(rng.uniform(-2000, 2000, shape))


def _edges(rng, shape):
    return np.sinh(np.linspace(-2, 2, *shape))


def _counts_agree(actual, expected):
    """A value within rounding of an edge may fall in either bin."""
    return actual.shape == expected.shape and np.allclose(actual, expected, rtol=0.02, atol=2)


def magnitude(name, fold):
    peers = {"numpy": f"xp.{fold}", "jax": f"xp.{fold}", "torch": f"xp.a{fold}"}
    ways = {peer: f"{function}(abs(a), axis={{axis}})" for peer, function in peers.items()}
    return Recipe(name, f"xp.{name}(a, axis={{axis}})", streams=True, **ways)


def spread(name):
    return [
        Recipe(name, f"xp.{name}(a, axis={{axis}}, correction=0)", types=FLOATS, streams=True),
        Recipe(name, f"xp.{name}(a, correction=0)", label="of all", types=FLOATS, streams=True),
    ]


def histogram(name, way, **options):
    """No peer places f16 exactly between edges of its own choosing."""
    types = ("f32", "f64", "i32") if name == "histogram" else FLOATS
    return Recipe(name, way, types=types, gradient="", check=_counts_agree, a=vector, **options)


def unique(name, flags):
    """JAX can't jit a result whose size depends on the values."""
    torch = None if "index" in flags else f"xp.unique(a{flags})"
    ways = {"numpy": f"xp.unique(a{flags})", "torch": torch, "jax": None}
    return Recipe(name, f"xp.{name}(a)", gradient="", a=with_repeats, **ways)


def top_k(label, k, axis="{axis}", **options):
    largest = f"xp.partition(a, -{k}, {axis}).take(range(-{k}, 0), {axis})"
    return Recipe(
        "top_k",
        f"xp.top_k(a, {k}, axis={axis})",
        label=label,
        numpy=f"xp.flip(xp.sort({largest}, {axis}), {axis})",
        torch=f"xp.topk(a, {k}, {axis})",
        jax=f"jax.lax.top_k(a, {k}, axis={axis} % 2)",
        **options,
    )


plain = partial(reduction, streams=True)
discrete = partial(plain, gradient="")

RECIPES = [
    # Their sum fits f16.
    *plain("sum", a=partial(Setting.values, low=-1, high=1.2)),
    *plain("mean", a=Setting.values, types=FLOATS),
    # Rounding errors add up over all the factors, in the peers.
    *plain("prod", a=near_one, slack=20)[:1],
    *plain("min"),
    *plain("max"),
    *discrete("argmin"),
    *discrete("argmax"),
    *discrete("count_nonzero", types=("f32", "f64", "f16", "i32", "ui8")),
    *discrete("all", a=constant(1), types=("bool", "f64", "i32", "f16")),
    *discrete("any", a=constant(0), types=("bool", "f64", "i32", "f16")),
    *(
        recipe
        for name in ("nansum", "nanmean", "nanmin", "nanmax")
        for recipe in plain(name, a=with_nan, types=FLOATS)[:1]
    ),
    magnitude("min_magnitude", "min"),
    magnitude("max_magnitude", "max"),
    *spread("var"),
    *spread("std"),
    Recipe(
        "logsumexp",
        "xp.logsumexp(a, axis={axis})",
        numpy=None,
        jax="jax.nn.logsumexp(a, {axis})",
        types=FLOATS,
    ),
    Recipe(
        "cumulative_sum",
        "xp.cumulative_sum(a, axis={axis})",
        torch="xp.cumsum(a, {axis})",
        a=Setting.values,
        streams=True,
    ),
    Recipe(
        "cumulative_prod",
        "xp.cumulative_prod(a, axis={axis})",
        torch="xp.cumprod(a, {axis})",
        a=near_one,
        streams=True,
        slack=20,
    ),
    *(
        Recipe(
            f"cumulative_{kind}",
            f"xp.cumulative_{kind}(a, axis={{axis}})",
            numpy=f"xp.{kind}imum.accumulate(a, {{axis}})",
            torch=f"xp.cum{kind}(a, {{axis}})",
            jax=f"jax.lax.cum{kind}(a, {{axis}} % 2)",
            streams=True,
        )
        for kind in ("min", "max")
    ),
    *(
        Recipe(name, f"xp.{name}(a, axis={{axis}})", torch=None, types=FLOATS, a=with_nan)
        for name in ("nanvar", "nanstd")
    ),
    Recipe(
        "nanmedian",
        "xp.nanmedian(a, axis={axis})",
        torch="xp.nanquantile(a, 0.5, {axis})",
        types=FLOATS,
        a=with_nan,
    ),
    Recipe(
        "average",
        "xp.average(a, {axis}, b)",
        torch="(a * b).sum({axis}) / b.sum({axis})",
        types=FLOATS,
        gradient="ab",
        a=Setting.values,
        b=Setting.values,
    ),
    *(
        Recipe(name, f"xp.{name}(a{rows})", label=label, types=FLOATS[:2], scales=False)
        for name in ("cov", "corrcoef")
        for label, rows in [("", ""), ("of 10 variables", ".reshape((-1, 10)).T")]
    ),
    Recipe(
        "digitize",
        "xp.digitize(a, b)",
        torch="xp.bucketize(a, b, right=True)",
        types=FLOATS,
        gradient="",
        strided="a",
        a=Setting.signed,
        b=lambda s: Input(_edges, (33,), s.dtype),
    ),
    Recipe("diff", "xp.diff(a, axis={axis})", streams=True),
    Recipe("median", "xp.median(a, axis={axis})", torch="xp.quantile(a, 0.5, {axis})", slack=4),
    Recipe("quantile", "xp.quantile(a, 0.3, axis={axis})", slack=4),
    Recipe(
        "quantiles",
        "xp.quantile(a, xp.asarray([0.25, 0.5, 0.75], dtype=a.dtype), axis={axis})",
        **dict.fromkeys(["ours", "numpy"], "xp.quantile(a, [0.25, 0.5, 0.75], axis={axis})"),
        types=FLOATS,
        slack=4,
    ),
    histogram("histogram", "xp.histogram(a, 64)", torch="xp.histc(a, 64)"),
    histogram(
        "histogram_range", "xp.histogram(a, 64, range=(-2, 2))", torch="xp.histc(a, 64, -2, 2)"
    ),
    histogram(
        "histogram_with_edges",
        "xp.histogram(a, b)",
        strided="a",
        b=lambda s: Input(_edges, (33,), s.dtype),
    ),
    Recipe(
        "bincount",
        "xp.bincount(a)",
        jax="xp.bincount(a, length=2000)",
        types=("i32",),
        gradient="",
        a=with_repeats,
    ),
    Recipe("sort", "xp.sort(a, axis={axis})"),
    Recipe("sort", "xp.sort(a)", label="of a vector", scales=False, a=vector),
    Recipe("argsort", "xp.argsort(a, axis={axis}, stable=True)", gradient=""),
    top_k("10", 10),
    top_k("50 of long rows", 50, axis="-1", scales=False, a=lambda s: s.signed(8, s.size // 8)),
    Recipe(
        "searchsorted",
        "xp.searchsorted(a, b)",
        gradient="",
        strided="b",
        a=lambda s: Input(_ascending, (s.shape[0] * 8,), s.dtype),
        b=lambda s: between(-2000, 2000, *s.shape, dtype=s.dtype),
    ),
    Recipe(
        "isin",
        "xp.isin(a, b)",
        gradient="",
        a=with_repeats,
        b=lambda s: integers(100, end=2000, dtype=s.dtype),
    ),
    unique("unique_values", ""),
    unique("unique_counts", ", return_counts=True"),
    unique("unique_inverse", ", return_inverse=True"),
    unique("unique_all", ", return_index=True, return_inverse=True, return_counts=True"),
]
