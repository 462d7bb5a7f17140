"""Loading and saving, in a temporary folder and so in the page cache unless they sync."""

import os
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.case import Case, M, uniform


def loading(xp, a):
    folder = tempfile.TemporaryDirectory()
    np.save(Path(folder.name, "a.npy"), np.asarray(a))
    # The function keeps the folder alive.
    return lambda: xp.load(Path(folder.name, "a.npy"))


def saving(xp, a, save=None):
    """Mapping the result lets it be checked, and costs little."""
    folder = tempfile.TemporaryDirectory()

    def save_new(path):
        path.unlink(missing_ok=True)
        xp.save(path, a)

    def run():
        (save or save_new)(Path(folder.name, "a.npy"))
        return np.load(Path(folder.name, "a.npy"), mmap_mode="r")

    run()
    return run


def replacing(xp, a):
    """We sync the new file before it takes the old one's place."""
    return saving(xp, a, lambda path: xp.save(path, a))


def replacing_in_numpy(xp, a):
    """NumPy syncs too. It empties the old file first, so it saves a rename and reuses the pages."""

    def save(path):
        with path.open("wb") as file:
            xp.save(file, a)
            file.flush()
            os.fsync(file.fileno())

    return saving(xp, a, save)


CASES = [
    Case(
        f"{verb} .npy, 1 GiB",
        way,
        a=uniform(256 * M),
        numpy=numpy_way,
        torch=None,
        jax=None,
        c=None,
        tolerance=0,
        target=1.0,
        # A virtual machine hands idle pages back to its host, and the first call to touch them
        # again takes five times as long, in any library.
        warms_up=True,
        rounds=5,
    )
    for verb, way, numpy_way in [
        ("load", loading, loading),
        ("save", saving, saving),
        ("replace", replacing, replacing_in_numpy),
    ]
]
