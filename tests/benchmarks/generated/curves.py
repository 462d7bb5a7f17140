"""Interpolation, slopes, integrals and polynomials."""

from benchmarks.case import Input
from benchmarks.generated.recipe import FLOATS, Recipe, Setting


def _rising(rng, shape, end):
    """From about minus `end` up to it, at uneven steps."""
    steps = rng.uniform(0.5, 1.5, shape)
    return (steps.cumsum() * (2 / steps.sum()) - 1) * end


def rising(length, end=2):
    return lambda setting: Input(_rising, (length(setting),), setting.dtype, (end,))


along = rising(lambda setting: setting.shape[setting.axis])


def interp(label, positions):
    table = {"b": rising(lambda s: 1000), "c": lambda s: s.signed(1000)}
    options = {"types": FLOATS[:2], "torch": None, "strided": "a", "gradient": "ac"}
    return Recipe("interp", "xp.interp(a, b, c)", label=label, a=positions, **table, **options)


RECIPES = [
    interp("", Setting.signed),
    # At the table's last position, each library takes the slope from a side of its own choosing.
    interp("in order", rising(lambda s: s.size, 1.9)),
    Recipe(
        "gradient",
        "xp.gradient(a, axis={axis})",
        torch="xp.gradient(a, dim={axis})",
        types=FLOATS,
        streams=True,
    ),
    Recipe(
        "gradient",
        "xp.gradient(a, b, axis={axis})",
        torch="xp.gradient(a, spacing=(b,), dim={axis})",
        label="at positions",
        types=FLOATS[:2],
        strided="a",
        slack=10,
        a=Setting.signed,
        b=along,
    ),
    Recipe(
        "trapezoid",
        "xp.trapezoid(a, b, axis={axis})",
        torch="xp.trapezoid(a, b, dim={axis})",
        types=FLOATS[:2],
        strided="a",
        a=Setting.values,
        b=along,
    ),
    Recipe(
        "polyval",
        "xp.polyval(b, a)",
        torch=None,
        types=FLOATS,
        strided="a",
        gradient="ab",
        a=Setting.values,
        b=lambda s: s.values(6),
    ),
    Recipe(
        "polyfit",
        "xp.polyfit(a, b, 3)",
        torch=None,
        types=FLOATS[:2],
        scales=False,
        gradient="b",
        slack=10,
        a=lambda s: s.signed(s.size // 8),
        b=lambda s: s.signed(s.size // 8),
    ),
]
