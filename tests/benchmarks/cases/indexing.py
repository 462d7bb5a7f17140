"""Gathering, masking and joining."""

from benchmarks.case import Case, M, integers, uniform


def take(name, values, indices, **options):
    return Case(
        name,
        "xp.take(a, i, axis=0)",
        a=values,
        i=indices,
        torch="a.index_select(0, i)",
        c="gtensor_take (a, i, 0, error)",
        **options,
    )


CASES = [
    take("take, 1M", uniform(M), integers(M, end=M)),
    take("take 4k rows of 256", uniform(30_000, 256), integers(4096, end=30_000), traffic=8 * M),
    Case(
        "mask, 1M",
        "a[mask]",
        a=uniform(M),
        mask=integers(M, end=2, dtype="bool"),
        jax=None,
        c="gtensor_take_masked (a, mask, error)",
    ),
    Case(
        "where, 1M",
        "xp.where(mask, a, b)",
        a=uniform(M),
        b=uniform(M),
        mask=integers(M, end=2, dtype="bool"),
        numexpr="where(mask, a, b)",
    ),
    Case(
        "concat, 2 x 1M",
        "xp.concat([a, b], axis=1)",
        a=uniform(1024, 1024),
        b=uniform(1024, 1024),
        c="gtensor_concat (TENSORS (a, b), 1, error)",
    ),
    Case(
        "tile, 1M",
        "xp.tile(a, (4, 4))",
        a=uniform(256, 256),
        c="gtensor_tile (a, SIZES (4, 4), error)",
    ),
    Case(
        "pad by reflection, 1M",
        "xp.pad(a, 3, mode='reflect')",
        a=uniform(1024, 1024),
        torch="xp.nn.functional.pad(a[None], (3, 3, 3, 3), 'reflect')[0]",
        c="gtensor_pad (a, SIZES (3, 3, 3, 3), GTENSOR_PAD_MODE_REFLECT, NULL, error)",
    ),
]
