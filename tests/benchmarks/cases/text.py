"""Tables as text, in files that the page cache holds."""

import tempfile

import numpy as np

from benchmarks.case import Case, integers, normal


def reading(read, cell_format):
    def prepare(xp, a):
        file = tempfile.NamedTemporaryFile(suffix=".csv")
        np.savetxt(file.name, np.asarray(a), cell_format, ",")
        return lambda: read(xp, file.name)

    return prepare


def load(xp, path):
    return xp.load(path)


def loadtxt(xp, path):
    return xp.loadtxt(path, delimiter=",")


def read_polars(xp, path):
    return xp.read_csv(path, has_header=False)


def read_pyarrow(xp, path):
    return xp.csv.read_csv(path, xp.csv.ReadOptions(autogenerate_column_names=True))


def reading_case(name, cell_format, table):
    return Case(
        f"read CSV, {name}",
        reading(load, cell_format),
        numpy=reading(loadtxt, cell_format),
        polars=reading(read_polars, cell_format),
        pyarrow=reading(read_pyarrow, cell_format),
        a=table,
        torch=None,
        jax=None,
        c=None,
        tolerance=0,
        target=2.0,
    )


CASES = [
    reading_case("50k x 10, 19 digits", "%.18e", normal(50_000, 10, dtype="f64")),
    reading_case("50k x 10, 4 decimals", "%.4f", normal(50_000, 10, dtype="f64", deviation=100)),
    reading_case("1k x 784, integers", "%d", integers(1000, 784, end=256)),
]
