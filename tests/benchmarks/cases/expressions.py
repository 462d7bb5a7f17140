"""Formulas that run in one pass."""

from benchmarks.case import Case, M, uniform

FORMULA = "2*a + 3*b*d - a/(1 + b*b)"
ELEMENTS = dict.fromkeys("abd", uniform(4 * M))


def fused(name, text, inputs, peers, **options):
    """`peers` is the way of each one that `options` doesn't name."""
    keywords = ", ".join(f"{each}={each}" for each in inputs)
    names = ", ".join(f'"{each}"' for each in inputs)
    arguments = f"STRINGS ({names}), TENSORS ({', '.join(inputs)})"
    return Case(
        name,
        f"xp.evaluate({text!r}, {keywords})",
        c=f'gtensor_evaluate ("{text}", {arguments}, NULL, error)',
        **{"numpy": peers, "torch": peers, "jax": peers, **inputs, **options},
    )


def distances(name, m, n, length):
    return fused(
        name,
        "sum((a - b)**2, axis=-1)",
        {"a": uniform(m, 1, length), "b": uniform(n, length)},
        "xp.sum((a - b)**2, axis=-1)",
        flops=3 * m * n * length,
        # A result of f32, and room for the threads' scratch.
        memory_limit=4 * m * n + M,
        large=True,
    )


CASES = [
    fused(
        "formula, 4M",
        FORMULA,
        ELEMENTS,
        FORMULA,
        numexpr=FORMULA,
        target=0.9,
        # The result, and 5% of it and the inputs.
        memory_limit=16 * M + 0.05 * 64 * M,
    ),
    fused(
        "formula, 4M, beside numexpr alone",
        FORMULA,
        ELEMENTS,
        None,
        numexpr=FORMULA,
        reference="numexpr",
        target=4.0,
        large=False,
    ),
    distances("distances, 512 x 512 x 64", 512, 512, 64),
    distances("distances, 2000 x 2000 x 3", 2000, 2000, 3),
]
