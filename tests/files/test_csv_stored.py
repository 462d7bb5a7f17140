"""Tables that release 1.0 wrote, and those written now, load whole with no options."""

import numpy as np
import pytest

from support.arrays import Tensor, wrap
from support.tables import csv_options, read_table

DELIMITERS = {".csv": ",", ".tsv": "\t", ".txt": " "}
TYPES = ["bool", "int8", "int64", "uint64", "float64", "complex128"]

# Release 1.0 wrote the first kind of name after an apostrophe.
MARKED = ["0", "1", "2018", "2019", "1.5", "NA", "Na", "nan", "true", "=a", "-", "1st", "3.14-114"]
PLAIN = ["a", "b", "s", "kg", "ND", "Smp", "a b", "a,b", "a;b", "#", "#n", "%", "m/s", 'a"', "é"]
PLAIN += ["x:", "S1", "[s]", "//", "a\nb", "x y z", "Total"]


def spell_name(name, delimiter):
    if name in MARKED:
        return f'"\'{name}"'
    is_quoted = any(sign in name for sign in '",;|\t\r\n#%/`' + delimiter)
    is_quoted |= name == "" and delimiter == " "
    return '"' + name.replace('"', '""') + '"' if is_quoted else name


def spell_value(value):
    if isinstance(value, complex):
        return f"{value.real!r}{value.imag:+}j"
    return repr(value) if isinstance(value, float) else str(int(value))


def as_released(values, names, ending, mark):
    """The text that release 1.0 wrote."""
    delimiter = ";" if (ending, mark) == (".csv", ",") else DELIMITERS[ending]
    rows = [[spell_name(name, delimiter) for name in names]] if names else []
    rows += [[spell_value(value).replace(".", mark) for value in row] for row in values.tolist()]
    return "".join(delimiter.join(row) + "\n" for row in rows)


def random_table(rng):
    dtype, shape = np.dtype(rng.choice(TYPES)), tuple(rng.integers(1, 5, 2))
    if dtype.kind in "fc":
        special = [np.nan, np.inf, 0, 1, 2018, 1.125, 1e20, 2.0**53 + 2, 3.14e-114]
        values = np.where(
            rng.random(shape) < 0.3, rng.choice(special, shape), rng.normal(size=shape)
        )
        values[rng.random(shape[0]) < 0.2] = np.nan
        values = values.astype(dtype)
    else:
        values = rng.integers(0, 2 if dtype.kind == "b" else 128, shape).astype(dtype)
        if dtype.itemsize == 8 and rng.random() < 0.5:
            values[-1, -1] = np.iinfo(dtype).max - int(rng.integers(100))
    if dtype.kind != "b" and rng.random() < 0.5:
        values[0] = np.arange(shape[1]) + rng.choice([0, 1, 2018 if dtype.itemsize > 1 else 100])
    if dtype.kind != "b" and rng.random() < 0.3:
        values[:, 0] = np.arange(shape[0])
    names = [str(name) for name in rng.choice(MARKED + PLAIN + [""] * 8, shape[1])]
    return values, names if any(names) and rng.random() < 0.7 else []


def assert_loads(text, values, names):
    actual, actual_names = read_table(text)
    # Comparing Python's numbers, so that no integer is rounded on the way.
    np.testing.assert_equal(actual.tolist(), values.tolist(), text)
    assert actual_names == names, text


def is_beyond_doubt(values, ending, mark):
    """Release 1.0 wrote one column of 1,5 as it did two of integers, and 1,125 as thousands are."""
    if mark == "." or values.dtype.kind not in "fc":
        return True
    return values.shape[1] > 1 and (ending == ".csv" or not (values == 1.125).any())


@pytest.mark.parametrize("mark", ".,")
@pytest.mark.parametrize("ending", DELIMITERS)
def test_what_the_release_wrote(rng, ending, mark):
    for _ in range(600):
        values, names = random_table(rng)
        if is_beyond_doubt(values, ending, mark):
            assert_loads(as_released(values, names, ending, mark), values, names)


@pytest.mark.parametrize("mark", ".,")
@pytest.mark.parametrize("ending", DELIMITERS)
def test_what_is_written_now(rng, tmp_path, ending, mark):
    for i in range(400):
        values, names = random_table(rng)
        path = tmp_path / f"{i}{ending}"
        delimiter = rng.choice([None, None, ",", ";", "|"])
        options = csv_options(column_names=names, decimal_mark=mark, delimiter=delimiter)
        Tensor.save(wrap(values), str(path), options, None)
        assert_loads(path.read_text(), values, names)
