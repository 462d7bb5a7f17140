"""Spread, quantiles, counts and random numbers."""

from benchmarks.case import Case, M, integers, uniform


def have_same_moments(actual, expected):
    return abs(actual.mean() - expected.mean()) < 0.01 and abs(actual.std() - expected.std()) < 0.01


def random(name, numpy, torch):
    return Case(
        f"{name} random numbers, 1M",
        f"xp.random.Generator(0).{name}(shape={M}, dtype=f32)",
        numpy=f"xp.random.default_rng(0).{numpy}({M}, f32)",
        torch=f"xp.{torch}({M})",
        jax=f"jax.random.{name}(jax.random.key(seed), ({M},), f32)",
        seed=integers(end=100),
        c=f"""g_autoptr (GTensorGenerator) generator = gtensor_generator_new (0);
              return gtensor_generator_{name} (generator, TYPE ("f32"),
                                               SIZES ({M}), 0, 1, error);""",
        check=have_same_moments,
    )


CASES = [
    Case(
        "var, 1M",
        "xp.var(a, correction=0)",
        a=uniform(M),
        c="gtensor_var (a, 0, error)",
        tolerance=1e-5,
    ),
    Case("median, 300,007", "xp.median(a)", a=uniform(300_007)),
    Case(
        "bincount, 1M",
        "xp.bincount(a)",
        a=integers(M, end=1000),
        jax="xp.bincount(a, length=1000)",
        c="gtensor_bincount (a, NULL, 0, error)",
        tolerance=0,
    ),
    Case(
        "histogram, 1M",
        "xp.histogram(a, 64, range=(0, 2))",
        a=uniform(M),
        torch="xp.histc(a, 64, 0, 2)",
        c="gtensor_histogram_range (a, 64, 0, 2, NULL, NULL, error)",
        tolerance=0,
    ),
    random("uniform", "random", "rand"),
    random("normal", "standard_normal", "randn"),
]
