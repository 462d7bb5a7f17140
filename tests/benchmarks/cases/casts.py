"""Changes of type and of layout."""

from benchmarks.case import Case, M, integers, uniform


def cast(source, to, values, **options):
    return Case(
        f"{source} to {to}, 4M",
        f"xp.astype(a, {to})",
        a=values,
        torch=f"a.to({to})",
        c=f'gtensor_astype (a, TYPE ("{to}"), error)',
        tolerance=0,
        **options,
    )


def packed(name, values, **options):
    return Case(
        name,
        "xp.ascontiguousarray(a)",
        a=values,
        ours="a.copy(ROW_MAJOR)",
        torch="a.contiguous()",
        jax="a",
        c="gtensor_copy (a, GTENSOR_ORDER_ROW_MAJOR, error)",
        tolerance=0,
        **options,
    )


CASES = [
    cast("f32", "bf16", uniform(4 * M), target=1.2),
    cast("f32", "f16", uniform(4 * M), target=1.2),
    cast("bf16", "f32", uniform(4 * M, dtype="bf16"), target=1.2),
    cast("f16", "f32", uniform(4 * M, dtype="f16"), target=1.2),
    cast("f64", "i32", uniform(4 * M, dtype="f64")),
    cast("ui8", "f32", integers(4 * M, end=256, dtype="ui8")),
    packed("transposed copy, 2048 x 2048", uniform(2048, 2048).T, target=1.5),
    packed("transposed copy, 1999 x 1001, f64", uniform(1001, 1999, dtype="f64").T),
    packed("transposed copy, 3000 x 2000, ui8", integers(2000, 3000, end=256, dtype="ui8").T),
]
