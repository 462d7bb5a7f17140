"""Elementwise arithmetic, at several sizes, strides and types."""

from benchmarks.case import Case, K, M, integers, uniform


def binary(name, expression, a, b, **options):
    return Case(name, expression, a=a, b=b, **{"numexpr": expression, **options})


def pair(name, expression, values, **options):
    return binary(name, expression, values, values, **options)


CASES = [
    pair("add, 8", "a + b", uniform(8), target=1 / 3.5, c_target=1.0),
    pair("divide, 64k", "a / b", uniform(64 * K), target=1.4),
    pair("divide, 1M", "a / b", uniform(M), target=1.0),
    Case("divide by a scalar, 1M", "a / 3", a=uniform(M), numexpr="a / 3", target=1.0),
    pair("divide, 16M", "a / b", uniform(16 * M), target=2.0),
    pair("divide, stride 2, 1M", "a / b", uniform(2 * M).viewed(lambda x: x[::2]), target=1.1),
    pair("multiply, 300,007", "a * b", uniform(300_007)),
    pair("multiply, 3,000,017, f64", "a * b", uniform(3_000_017, dtype="f64")),
    pair("add, 1M, i32", "a + b", integers(M, end=1000, dtype="i32")),
    pair("add, 4M, ui8", "a + b", integers(4 * M, end=100, dtype="ui8"), numexpr=None),
    pair(
        "add, 4M, bf16",
        "a + b",
        uniform(4 * M, dtype="bf16"),
        numexpr=None,
        tolerance=4e-3,
        target=1.2,
    ),
    pair("less than, 4M", "a < b", uniform(4 * M)),
    binary(
        "add a transpose, 2048 x 2048",
        "a + b",
        uniform(2048, 2048),
        uniform(2048, 2048).T,
        target=2.0,
    ),
    binary(
        "add a transpose, 1001 x 777, f64",
        "a + b",
        uniform(1001, 777, dtype="f64"),
        uniform(777, 1001, dtype="f64").T,
    ),
    binary("add [1M, 3] and [3]", "a + b", uniform(M, 3), uniform(3), target=1.5),
    binary("multiply [50k, 37] by [50k, 1]", "a * b", uniform(50_000, 37), uniform(50_000, 1)),
]
