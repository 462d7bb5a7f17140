"""What is written, as the csv module and NumPy read it."""

import csv
import io

import numpy as np
import pytest

from support.arrays import Tensor, assert_same, at_any_thread_count, fails, tensor, wrap
from support.tables import csv_options, load_text, read_table, save_text


@pytest.mark.parametrize(
    ("name", "delimiter"), [("a.csv", ","), ("a.TSV", "\t"), ("a.txt", " "), ("a.csv.gz", ",")]
)
def test_the_extension_chooses_the_delimiter(rng, tmp_path, name, delimiter):
    values, path = rng.normal(size=(5, 3)), str(tmp_path / name)
    wrap(values).save(path, None, None)
    np.testing.assert_array_equal(np.loadtxt(path, delimiter=delimiter), values)
    assert_same(Tensor.load(path, None, None), values)


def test_shapes_and_decimal_commas():
    assert save_text(tensor(2.5)) == "2.5\n"
    assert save_text(tensor([1, np.nan])) == "1.0\nnan\n"
    assert save_text(tensor(np.zeros((0, 2))), column_names=["a", "b"]) == "a,b\n"
    assert save_text(tensor(np.zeros((2, 0)))) == ""
    assert save_text(tensor([[1.5, 2.5e-9]]), decimal_mark=",") == "1,5;2,5e-09\n"
    assert save_text(tensor([[1.5, 2]]), decimal_mark=",", delimiter=",") == '"1,5","2,0"\n'


def test_a_large_strided_tensor_keeps_its_rows(rng):
    values = rng.integers(-1000, 1000, (7, 100003)).T
    result = at_any_thread_count(lambda: load_text(save_text(wrap(values)), cell_type="i64"))
    assert_same(result, values)


@pytest.mark.parametrize("delimiter", ",;\t ")
def test_names_stay_text_and_read_back(delimiter):
    formulas = ["=1+1", "+a", "-a", "@SUM(A1)", "\t=a", "  =a", "'=a", "2019", "NA", "1st"]
    plain = ["#n", "a,b", 'say "a"', "two\nlines", "a b", "'tis", "é", "x;=1"]
    for names in [formulas + plain, *([name] for name in formulas + plain), ["2019", "2020"]]:
        values = np.full((2, len(names)), 0.5)
        text = save_text(wrap(values), column_names=names, delimiter=delimiter)
        header = next(csv.reader(io.StringIO(text), delimiter=delimiter))
        assert header == [name if name in plain else "'" + name for name in names]
        actual, actual_names = read_table(text)
        assert (actual.tolist(), actual_names) == (values.tolist(), names)


def test_a_refused_save_leaves_the_old_file(tmp_path):
    path = tmp_path / "a.csv"
    path.write_text("old")
    with fails("SHAPE", "[2, 2, 2]", ".npy"):
        tensor(np.zeros((2, 2, 2))).save(str(path), None, None)
    with fails("NAME", "1 column names for 2 columns"):
        tensor([[1, 2]]).save(str(path), csv_options(column_names=["a"]), None)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]
