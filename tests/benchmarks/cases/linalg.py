"""Factorisations, which every library leaves to a LAPACK."""

import numpy as np

from benchmarks.case import Case, Input, uniform


def _dominant(rng, shape):
    return rng.random(shape) + shape[-1] * np.eye(shape[-1])


def well_conditioned(*shape):
    return Input(_dominant, shape, "f64")


CASES = [
    Case(
        "solve 512, f64",
        "xp.linalg.solve(a, b)",
        a=well_conditioned(512, 512),
        b=uniform(512, 8, dtype="f64"),
        flops=2 * 512**3 // 3,
    ),
    Case("svdvals 256, f64", "xp.linalg.svdvals(a)", a=uniform(256, 256, dtype="f64")),
    Case("inv 10k x (4 x 4), f64", "xp.linalg.inv(a)", a=well_conditioned(10_000, 4, 4)),
]
