"""Elementwise operations whose operands need care, or whose peers spell them with several calls."""

from functools import partial

from benchmarks.case import integers
from benchmarks.generated.derived import elementwise
from benchmarks.generated.recipe import FLOATS, Recipe, Setting
from benchmarks.generated.reductions import with_nan

positive = Setting.values
wide = partial(Setting.values, low=-100, high=100)


def shifts(setting):
    return integers(*setting.shape, end=8, dtype=setting.dtype)


def with_number(name, operator, number, **options):
    """`b=...` leaves the second tensor out."""
    ways = dict.fromkeys(["ours", "numpy", "torch", "jax"], f"a {operator} {number}")
    return elementwise(name, f"by {number}", b=..., **{"gradient": "a", **ways, **options})


def complex_part(name):
    """NumPy and PyTorch give a view, whose cost comes when it is read. So there it is copied."""
    ways = {"numpy": f"xp.{name}(a).copy()", "torch": f"xp.{name}(a).clone()"}
    return elementwise(name, types=("c64",), gradient="", **ways)


def _within_a_place(actual, expected):
    """The peers settle a near tie by its rounded product."""
    errors = abs(actual - expected)
    return errors.max() < 0.015 and (errors > 0.005).mean() < 0.05


RECIPES = [
    elementwise("multiply"),
    with_number("multiply", "*", 3),
    elementwise("multiply", "by a row", b=lambda s: s.signed(s.shape[1])),
    elementwise("multiply", "by a column", b=lambda s: s.signed(s.shape[0], 1), strided="a"),
    elementwise("divide", b=positive, numexpr="a / b"),
    elementwise("floor_divide", a=wide, b=positive),
    with_number("floor_divide", "//", 7, a=wide, gradient=""),
    elementwise("remainder", a=wide, b=positive),
    with_number("remainder", "%", 7, a=wide),
    elementwise("pow", a=positive, types=FLOATS),
    elementwise("pow", "of integers", b=shifts, types=("i32",), gradient=""),
    with_number("pow", "**", 3),
    *(with_number("pow", "**", each, a=positive, types=FLOATS) for each in (0.5, -1.0, 2.2)),
    # NumPy counts the bits of a negative number's magnitude.
    elementwise("popcount", a=lambda s: integers(*s.shape, end=256, dtype=s.dtype)),
    elementwise("bitwise_left_shift", b=shifts),
    elementwise("bitwise_right_shift", b=shifts),
    elementwise("fma", numpy="a * b + c", torch="xp.addcmul(c, a, b)", jax="a * b + c"),
    elementwise("abs_diff", **dict.fromkeys(["numpy", "torch", "jax"], "abs(a - b)")),
    # The peers have no gradient for it.
    elementwise("nextafter", gradient=""),
    elementwise("clip", b=partial(Setting.values, low=-1, high=0), c=positive),
    elementwise("clip", "by numbers", "a, 0, 1", b=..., c=..., gradient="a"),
    elementwise("where", a=Setting.mask, gradient="bc", numexpr="where(a, b, c)"),
    complex_part("real"),
    complex_part("imag"),
    elementwise("conj", types=("c64",), gradient="", torch="xp.conj_physical(a)"),
    Recipe("isclose", "xp.isclose(a, b)", types=FLOATS, gradient="", a=positive, b=positive),
    Recipe("allclose", "xp.allclose(a, a)", types=FLOATS, gradient=""),
    Recipe(
        "round_decimals",
        "xp.round(a, decimals=2)",
        ours="a.round_decimals(2)",
        types=FLOATS,
        gradient="",
        check=_within_a_place,
    ),
    Recipe("nan_to_num", "xp.nan_to_num(a)", types=FLOATS, streams=True, a=with_nan),
]
