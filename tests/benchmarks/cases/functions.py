"""Elementary functions."""

from benchmarks.case import Case, M, normal, uniform


def function(name, label, values, **options):
    return Case(f"{name}, {label}", f"xp.{name}(a)", a=values, numexpr=f"{name}(a)", **options)


def logaddexp(label, values, **options):
    return Case(f"logaddexp, {label}", "xp.logaddexp(a, b)", a=values, b=values, **options)


CASES = [
    function("exp", "1M", normal(M), target=1.3),
    function("log", "1M", uniform(M), target=1.3),
    function("tanh", "1M", normal(M), target=0.8, floor=0.8),
    function("sin", "1M", normal(M)),
    function("sqrt", "1M", uniform(M)),
    function("exp", "100,003", normal(100_003)),
    function("exp", "1M, f64", normal(M, dtype="f64"), tolerance=1e-14),
    function("log", "1M, f64", uniform(M, dtype="f64"), tolerance=1e-14),
    logaddexp("256k", normal(M // 4)),
    logaddexp("256k, f64", normal(M // 4, dtype="f64"), tolerance=1e-14),
]
