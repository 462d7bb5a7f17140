"""Sums, extremes and running totals."""

from benchmarks.case import Case, M, integers, uniform


def total(name, values, axis, **options):
    options = {"numexpr": f"sum(a, axis={axis})", "tolerance": 1e-4, **options}
    return Case(name, f"xp.sum(a, axis={axis})", a=values, **options)


def running(name, values, axis, **options):
    return Case(
        name,
        f"xp.cumsum(a, {axis})",
        a=values,
        ours=f"xp.cumulative_sum(a, axis={axis})",
        c=f"gtensor_cumulative_sum (a, {axis}, FALSE, error)",
        tolerance=1e-3,
        **options,
    )


SQUARE = uniform(4096, 4096)

CASES = [
    Case("sum, 16M", "xp.sum(a)", a=SQUARE, target=1.0),
    Case("max, 16M", "xp.max(a)", a=SQUARE, target=1.0),
    Case("argmax, 16M", "xp.argmax(a)", a=SQUARE, tolerance=0, target=2.0),
    total("row sums, 4096 x 4096", SQUARE, 1, target=1.0),
    total("column sums, 4096 x 4096", SQUARE, 0, target=2.0),
    total("row sums, [1M, 3]", uniform(M, 3), 1, target=5.0),
    total("column sums, [1M, 3]", uniform(M, 3), 0, tolerance=1e-3),
    total("row sums, 30,011 x 37, f64", uniform(30_011, 37, dtype="f64"), 1),
    Case("sum, 100,003", "xp.sum(a)", a=uniform(100_003)),
    Case("sum, 1M, i32", "xp.sum(a)", a=integers(M, end=1000, dtype="i32"), tolerance=0),
    Case("max, 1M", "xp.max(a)", a=uniform(M)),
    Case("row maxima, 1001 x 777", "xp.max(a, axis=1)", a=uniform(1001, 777), torch="a.amax(1)"),
    Case("row argmax, 60k x 10", "xp.argmax(a, axis=1)", a=uniform(60_000, 10), tolerance=0),
    running("cumulative sum, 4M", uniform(4 * M), 0, target=3.0),
    running("cumulative sum, 1M, i64", integers(M, end=1000), 0),
    running("cumulative sum of columns, 1001 x 777, f64", uniform(1001, 777, dtype="f64"), 0),
]
