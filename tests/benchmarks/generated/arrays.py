"""Making, copying, arranging, indexing and viewing tensors."""

from functools import partial

import numpy as np

from benchmarks.case import Input, integers
from benchmarks.generated.recipe import FLOATS, Recipe, Setting
from benchmarks.ways import Writing

TWO = {"a": Setting.signed, "b": Setting.signed, "gradient": "ab"}
SHAPE = "({rows}, {columns})"


def indices(setting):
    """Of as many rows or columns as there are."""
    length = setting.shape[setting.axis]
    return integers(length, end=length)


def indices_along(setting):
    return integers(*setting.shape, end=setting.shape[setting.axis])


def _permutations(rng, shape, axis):
    return rng.permuted(np.indices(shape)[axis], axis=axis)


def distinct_along(setting):
    """The peers leave it open which of two writes to one element wins."""
    return Input(_permutations, setting.shape, "i64", (setting.axis,))


def _have_same_moments(actual, expected):
    actual, expected = actual.astype(np.float64), expected.astype(np.float64)
    moments = [(each.mean(), each.std()) for each in (actual, expected)]
    return np.allclose(*moments, rtol=0, atol=8 * expected.std() / expected.size**0.5)


moving = partial(Recipe, streams=True)


def creation(name, way, **options):
    """The one input is the seed of JAX's random numbers."""
    defaults = {"gradient": "", "strided": "", "seed": lambda s: integers(end=100)}
    return Recipe(name, way, **defaults | options)


def random(name, arguments, numpy, torch, jax, **options):
    return creation(
        name,
        f"xp.random.Generator(0).{name}({arguments})",
        numpy=f"xp.random.default_rng(0).{numpy}",
        torch=f"xp.{torch}",
        jax=f"jax.random.{jax}".replace("KEY", "jax.random.key(seed)"),
        check=_have_same_moments,
        **options,
    )


def writing(name, statement, torch=None, numpy=None, **options):
    """JAX's arrays can't be written to."""
    ways = {"numpy": Writing(numpy or statement), "torch": Writing(torch or statement), "jax": None}
    return Recipe(name, Writing(statement), **{"gradient": "", **ways, **options})


def view(name, way, **options):
    """JAX has no views."""
    return Recipe(name, way, is_view=True, jax=None, **options)


def ignores_values(actual, expected):
    return actual.shape == expected.shape


RECIPES = [
    moving("concat", "xp.concat([a, b], axis={axis})", **TWO),
    moving("stack", "xp.stack([a, b], axis={axis})", **TWO),
    moving("pad", "xp.pad(a, 3)", torch="F.pad(a, (3, 3, 3, 3))"),
    moving("tile", "xp.tile(a, (2, 2))", a=lambda s: s.signed(*(n // 2 for n in s.shape))),
    moving("repeat", "xp.repeat(a, 2, axis={axis})", torch="a.repeat_interleave(2, {axis})"),
    moving("roll", "xp.roll(a, 7)"),
    moving("roll_axes", "xp.roll(a, 7, axis={axis})", torch="xp.roll(a, 7, {axis})"),
    moving("tril", "xp.tril(a)"),
    moving("triu", "xp.triu(a)"),
    moving("copy", "xp.copy(a)", torch="a.clone()"),
    moving(
        "copy",
        "a.mT.copy(ROW_MAJOR)",
        label="of a transpose",
        numpy="a.T.copy()",
        torch="a.T.contiguous()",
        jax="a.T",
    ),
    moving(
        "astype",
        "xp.astype(a, f64)",
        label="to f64",
        torch="a.to(f64)",
        types=("f32", "i32", "f16"),
    ),
    moving(
        "astype",
        "xp.astype(a, f32)",
        label="to f32",
        torch="a.to(f32)",
        types=("f64", "i32", "ui8", "f16"),
    ),
    moving(
        "astype", "xp.astype(a, i32)", label="to i32", torch="a.to(i32)", types=FLOATS, gradient=""
    ),
    writing("fill", "a[...] = 3", torch="a.fill_(3)", numpy="a.fill(3)"),
    writing("assign", "a[...] = b", torch="a.copy_(b)", a=Setting.signed, b=Setting.signed),
    writing("set_element", "a[3, 4] = 5", is_view=True),
    creation(
        "empty", f"xp.empty({SHAPE}, dtype={{T}})", is_view=True, jax=None, check=ignores_values
    ),
    view("empty_like", "xp.empty_like(a)", check=ignores_values),
    # Of a large size, NumPy's zeros and eye only reserve pages, and pay when those are touched.
    creation("zeros", f"xp.zeros({SHAPE}, dtype={{T}})", scales=False),
    creation("eye", "xp.eye({rows}, {columns}, dtype={T})", scales=False),
    creation("ones", f"xp.ones({SHAPE}, dtype={{T}})"),
    creation("full", f"xp.full({SHAPE}, 3, dtype={{T}})"),
    Recipe("zeros_like", "xp.zeros_like(a)", gradient=""),
    Recipe("ones_like", "xp.ones_like(a)", gradient=""),
    Recipe("full_like", "xp.full_like(a, 3)", gradient=""),
    creation("arange_int64", "xp.arange({size}, dtype={T})", types=("i64", "i32")),
    creation("arange", "xp.arange(0, {size} / 32, 1 / 32, dtype={T})", types=FLOATS[:2]),
    creation("linspace", "xp.linspace(0, 1, {size}, dtype={T})", types=FLOATS),
    creation("logspace", "xp.logspace(0, 3, {size}, dtype={T})", types=FLOATS[:2]),
    creation("linspace_complex", "xp.linspace(0, 1 + 2j, {size}, dtype={T})", types=("c64",)),
    random(
        "uniform",
        "shape={size}, dtype={T}",
        "random({size}, {T})",
        "rand({size}, dtype={T})",
        "uniform(KEY, {size}, {T})",
        types=FLOATS,
    ),
    random(
        "normal",
        "shape={size}, dtype={T}",
        "standard_normal({size}, {T})",
        "randn({size}, dtype={T})",
        "normal(KEY, {size}, {T})",
        types=FLOATS,
    ),
    random(
        "integers",
        "0, 1000, {size}, dtype={T}",
        "integers(0, 1000, {size}, {T})",
        "randint(0, 1000, ({size},), dtype={T})",
        "randint(KEY, {size}, 0, 1000, {T})",
        types=("i64", "i32"),
    ),
    random(
        "permutation",
        "{size}",
        "permutation({size})",
        "randperm({size})",
        "permutation(KEY, {size})",
        types=("i64",),
        scales=False,
    ),
    random(
        "choice",
        "{size}, {size} // 100, False",
        "choice({size}, {size} // 100, False)",
        "randperm({size})[: {size} // 100]",
        "choice(KEY, {size}, ({size} // 100,), False)",
        label="of a few distinct",
        types=("i64",),
        scales=False,
    ),
    *(
        random(
            "choice",
            f"len(a), {count}, {replace}, a",
            f"choice(len(a), {count}, {replace}, a / a.sum())",
            f"multinomial(a, {count}, {replace})",
            f"choice(KEY, len(a), ({count},), {replace}, a)",
            label=label,
            types=("f64",),
            scales=False,
            a=lambda s: s.values(s.size // 10),
        )
        for label, count, replace in [
            ("by weight", "{size}", True),
            ("of distinct by weight", "{size} // 40", False),
        ]
    ),
    creation(
        "categorical",
        "xp.random.Generator(0).categorical(a)",
        numpy="xp.argmax(a + xp.random.default_rng(0).gumbel(size=a.shape), -1)",
        torch="xp.multinomial(a.softmax(-1), 1)[:, 0]",
        jax="jax.random.categorical(jax.random.key(seed), a)",
        check=_have_same_moments,
        types=FLOATS[:2],
        a=Setting.signed,
    ),
    Recipe("diag", "xp.diag(a)", a=lambda s: s.signed(s.shape[0])),
    Recipe(
        "argwhere",
        "xp.argwhere(a)",
        jax=None,
        gradient="",
        types=("bool", "f64"),
        a=lambda s: integers(*s.shape, end=2, dtype=s.dtype),
    ),
    Recipe(
        "unravel_index",
        "xp.unravel_index(a, (7, 100, 30))",
        gradient="",
        types=("i64",),
        a=lambda s: integers(s.size, end=21000),
    ),
    Recipe(
        "take",
        "xp.take(a, i, axis={axis})",
        torch="a.index_select({axis}, i)",
        a=Setting.signed,
        i=indices,
    ),
    Recipe(
        "take_along_axis",
        "xp.take_along_axis(a, i, axis={axis})",
        torch="a.gather({axis}, i)",
        a=Setting.signed,
        i=indices_along,
    ),
    Recipe(
        "read_at",
        "a[i, j]",
        a=Setting.signed,
        i=lambda s: integers(s.size, end=s.shape[0]),
        j=lambda s: integers(s.size, end=s.shape[1]),
    ),
    # JAX can't jit a result whose size depends on the values.
    Recipe("take_masked", "a[m]", jax=None, a=Setting.signed, m=Setting.mask),
    Recipe(
        "nonzero",
        "xp.nonzero(a)",
        torch="a.nonzero(as_tuple=True)",
        jax=None,
        gradient="",
        types=("bool", "f64", "i32", "f16"),
        a=lambda s: integers(*s.shape, end=2, dtype=s.dtype),
    ),
    Recipe(
        "scatter",
        "xp.scatter(a, i, b, axis={axis})",
        numpy="(c := a.copy(), xp.put_along_axis(c, i, b, {axis}))",
        torch="a.scatter({axis}, i, b)",
        jax="xp.put_along_axis(a, i, b, {axis}, inplace=False)",
        **TWO,
        i=distinct_along,
    ),
    Recipe(
        "scatter_add",
        "xp.scatter_add(a, i, b, axis={axis})",
        numpy=None,
        torch="a.scatter_add({axis}, i, b)",
        jax=None,
        **TWO,
        i=indices_along,
    ),
    Recipe(
        "one_hot",
        "xp.one_hot(i, {columns}, dtype={T})",
        numpy="(i[:, None] == xp.arange({columns})).astype({T})",
        torch="xp.zeros(len(i), {columns}, dtype={T}).scatter_(1, i[:, None], 1)",
        jax="jax.nn.one_hot(i, {columns}, dtype={T})",
        gradient="",
        strided="i",
        i=lambda s: integers(s.shape[0], end=s.shape[1]),
    ),
    writing(
        "put_along_axis",
        "xp.put_along_axis(a, i, b, axis={axis})",
        torch="a.scatter_({axis}, i, b)",
        a=Setting.signed,
        b=Setting.signed,
        i=distinct_along,
    ),
    writing(
        "put_masked",
        "a[m] = 3",
        torch="a.masked_fill_(m, 3)",
        numpy="xp.putmask(a, m, 3)",
        a=Setting.signed,
        m=Setting.mask,
    ),
    writing(
        "write_at",
        "a[i] = b",
        a=Setting.signed,
        b=Setting.signed,
        i=lambda s: Input(_permutations, s.shape[:1], "i64", (0,)),
    ),
    writing(
        "add_at",
        "xp.add_at(a, i, b)",
        numpy="xp.add.at(a, i, b)",
        torch="a.index_add_(0, i, b)",
        a=Setting.signed,
        b=Setting.signed,
        i=lambda s: integers(s.shape[0], end=s.shape[0]),
    ),
    view("broadcast_to", "xp.broadcast_to(a, (2, {rows}, {columns}))"),
    view("broadcast_arrays", "xp.broadcast_arrays(a, a[0])", torch="xp.broadcast_tensors(a, a[0])"),
    view(
        "meshgrid",
        "xp.meshgrid(a, a, indexing='ij')",
        numpy="xp.meshgrid(a, a, indexing='ij', copy=False)",
        a=lambda s: s.signed(s.shape[0]),
    ),
    view("permute_dims", "xp.permute_dims(a, (1, 0))", torch="a.permute(1, 0)"),
    view("transpose", "a.transpose()", torch="a.t()"),
    view("matrix_transpose", "a.mT"),
    view("moveaxis", "xp.moveaxis(a, 0, 1)"),
    view("reshape", "xp.reshape(a, ({columns}, {rows}))"),
    view(
        "reshape_view",
        "xp.reshape(a, ({columns}, {rows}), copy=False)",
        torch="a.view({columns}, {rows})",
    ),
    view("flatten", "xp.flatten(a)", numpy="a.ravel()"),
    view("slice_axis", "a[1:-1]"),
    view("index_axis", "a[3]"),
    view("flip", "xp.flip(a)", torch=None),
    view("unstack", "xp.unstack(a)", torch="a.unbind()", a=lambda s: s.signed(4, s.size // 4)),
    view("split", "xp.split(a, [2, 5])", torch="a.tensor_split([2, 5])"),
    view("split_evenly", "xp.split(a, 2)", torch="a.chunk(2)"),
    view("squeeze", "xp.squeeze(a, 0)", a=lambda s: s.signed(1, s.size)),
    view("expand_dims", "xp.expand_dims(a, 0)", torch="a.unsqueeze(0)"),
    view("expand_dims_axes", "xp.expand_dims(a, (0, 2))", torch=None),
    view("diagonal", "xp.diagonal(a)"),
    view(
        "sliding_window",
        "xp.sliding_window(a, 3, axis=1)",
        numpy="xp.lib.stride_tricks.sliding_window_view(a, 3, 1)",
        torch="a.unfold(1, 3, 1)",
    ),
    view("bitcast", "a.view(i32)", ours="a.bitcast(i32)"),
]
