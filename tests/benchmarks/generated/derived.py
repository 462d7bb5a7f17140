"""Recipes that follow from a declaration, so that most new operations need nothing written here."""

import re
from functools import partial
from pathlib import Path

from benchmarks.generated.recipe import FLOATS, NUMBERS, Recipe, Setting
from support.declarations import DECLARATIONS

_TABLE = (Path(__file__).parents[3] / "tensor-glib/core/operations.def").read_text()
# The columns of each elementwise operation's row, by its name.
ROWS = {
    match["name"]: match.groupdict()
    for match in re.finditer(
        r"^GT_OPERATION \((?P<name>\w+), +\d, (?P<domain>\w+), +(?P<result>\w+),"
        r"(?: +[\d.]+,){2} +(?P<cost>\d+), \w+, +(?P<derivatives>.*)\)$",
        _TABLE,
        re.MULTILINE,
    )
}
TYPES = {
    "FLOAT": FLOATS,
    "INEXACT": FLOATS,
    "TRUTH": ("bool",),
    "BITWISE": ("i32", "ui8"),
    "INTEGER": ("i32", "ui8"),
}
# On integers these give their operand or a constant.
ONLY_FOR_FLOATS = {"floor", "ceil", "trunc", "round", "isnan", "isinf", "isfinite"}
POSITIVE = (0.01, 100)
RANGES = {
    **dict.fromkeys(["sqrt", "rsqrt", "log", "log2", "log10", "log1p"], POSITIVE),
    **dict.fromkeys(["asin", "acos", "atanh"], (-0.99, 0.99)),
    "reciprocal": POSITIVE,
    "acosh": (1.01, 100),
}

STANDARD = {
    "eq": "equal",
    "ne": "not_equal",
    "lt": "less",
    "le": "less_equal",
    "gt": "greater",
    "ge": "greater_equal",
}
# Where a peer's function isn't the standard's name in its namespace. None if it has none.
SPELLINGS = {
    "numpy": {
        **dict.fromkeys(["rsqrt", "sigmoid", "erf", "erfc", "count_leading_zeros"]),
        "popcount": "xp.bitwise_count",
    },
    "torch": {
        **dict.fromkeys(["cbrt", "popcount", "count_leading_zeros", "nanmin", "nanmax"]),
        "equal": "xp.eq",
        "bitwise_invert": "xp.bitwise_not",
        "min": "xp.amin",
        "max": "xp.amax",
        # Its `positive` gives the operand itself.
        "positive": "xp.clone",
    },
    "jax": {
        "rsqrt": "jax.lax.rsqrt",
        "sigmoid": "jax.nn.sigmoid",
        "erf": "jax.lax.erf",
        "erfc": "jax.lax.erfc",
        "popcount": "jax.lax.population_count",
        "count_leading_zeros": "jax.lax.clz",
    },
}
NUMEXPR = {
    "add": "a + b",
    "subtract": "a - b",
    "multiply": "a * b",
    "negative": "-a",
    "square": "a * a",
    **dict(zip(STANDARD, (f"a {sign} b" for sign in "== != < <= > >=".split()), strict=True)),
    **{name: f"{name}(a)" for name in "abs sqrt floor ceil exp expm1 log log10 log1p".split()},
    **{name: f"{name}(a)" for name in "sin cos tan sinh cosh tanh".split()},
}


def is_elementary(name):
    """Whether it is a function such as exp, which costs far more than reading its operand."""
    return name in ROWS and ROWS[name]["domain"] != "REAL" and int(ROWS[name]["cost"]) > 2


def spell(name, arguments):
    """The call in each library."""
    standard = STANDARD.get(name, name)
    functions = {peer: names.get(standard, f"xp.{standard}") for peer, names in SPELLINGS.items()}
    functions["ours"] = f"xp.{standard}"
    return {library: each and f"{each}({arguments})" for library, each in functions.items()}


def elementwise(name, label="", arguments=None, **options):
    row, names = ROWS[name], "abc"[: len(DECLARATIONS[name]["parameters"])]
    draw = Setting.signed
    if name in RANGES:
        draw = partial(Setting.values, low=RANGES[name][0], high=RANGES[name][1])
    is_flat = row["derivatives"] == "NULL" or set(row["derivatives"]) <= set('"0, ')
    defaults = {
        "types": FLOATS if name in ONLY_FOR_FLOATS else TYPES.get(row["domain"], NUMBERS),
        "gradient": "" if is_flat else names,
        "streams": int(row["cost"]) == 1,
        "numexpr": None if label else NUMEXPR.get(name),
        **spell(name, arguments or ", ".join(names)),
        **dict.fromkeys(names, draw),
    }
    options = {key: value for key, value in (defaults | options).items() if value is not ...}
    return Recipe(name, None, label=label, **options)


def reduction(name, **options):
    """Along one axis of a matrix, and over all of it."""
    whole = {**spell(name, "a"), "label": "of all", **options}
    return [
        Recipe(name, None, **spell(name, "a, axis={axis}") | options),
        Recipe(name, None, **whole),
    ]


def layer(name, arguments="a", **options):
    ways = {"torch": f"F.{name}({arguments})", "jax": f"jax.nn.{name}({arguments})", "numpy": None}
    defaults = {"types": ("f32", "f64", "bf16"), **ways}
    return Recipe(name, f"xp.nn.{name}({arguments})", **defaults | options)


def recipes(declaration):
    """For an elementwise operation, a reduction, or a layer of one tensor. Otherwise none."""
    name, (_, *others) = declaration["name"], declaration["parameters"]
    if name in ROWS:
        return [elementwise(name)]
    if any("default" not in each for each in others):
        return []
    if any(each["name"] == "keep_dimensions" for each in others):
        return reduction(name)
    if declaration["family"] == "nn":
        has_axis = [each["kind"] for each in others[:1]] == ["axis"]
        return [layer(name, "a, {axis}" if has_axis else "a")]
    return []
