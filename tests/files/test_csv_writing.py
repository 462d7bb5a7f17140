"""What is written, as the csv module and NumPy read it."""

import csv
import io

import numpy as np
import pytest
from gi.repository import GTensor

from support.arrays import Tensor, assert_same, at_any_thread_count, fails, tensor, wrap
from support.tables import as_bytes, csv_options, load_text, read_table, save_text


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


@pytest.mark.parametrize("delimiter", ",;\t ")
@pytest.mark.parametrize(
    ("names", "units", "are_known"),
    [
        (["t", "v"], ["s", "m/s"], True),
        (["t", "v", "w"], ["", "-", "1/s"], True),
        (["t"], ["%"], True),
        (["t", "v"], ["=1", "two\nlines"], False),
        (["t", "v"], ["furlong", "1"], False),
        (["t"], ["-"], False),
        ([], ["s", "kg"], False),
    ],
)
def test_a_table_with_any_units_reads_back(names, units, are_known, delimiter):
    values = np.full((2, len(units)), 0.5)
    text = save_text(wrap(values), column_names=names, column_units=units, delimiter=delimiter)
    reader = GTensor.Reader.open_bytes(as_bytes(text), None, None)
    assert_same(reader.read(None, None), values)
    assert reader.get_column_names() == names
    assert reader.get_column_units() == (units if are_known else [])
    if not are_known:
        (comment,) = csv.reader(reader.get_titles(), delimiter=delimiter)
        cells = comment[-len(units) :]
        assert [cell.lstrip("'") for cell in cells] == [each.replace("\n", " ") for each in units]
        assert not any(cell.startswith(("=", "-")) for cell in cells)


def test_a_refused_save_leaves_the_old_file(tmp_path):
    path = tmp_path / "a.csv"
    path.write_text("old")
    with fails("SHAPE", "[2, 2, 2]", ".npy"):
        tensor(np.zeros((2, 2, 2))).save(str(path), None, None)
    with fails("NAME", "1 column names for 2 columns"):
        tensor([[1, 2]]).save(str(path), csv_options(column_names=["a"]), None)
    with fails("NAME", "1 column units for 2 columns"):
        tensor([[1, 2]]).save(str(path), csv_options(column_units=["s"]), None)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("encoding", ["UTF-8", "UTF-16", "UTF-16BE", "WINDOWS-1252"])
def test_text_is_written_in_the_encoding(tmp_path, encoding):
    path, values = tmp_path / "a.csv", wrap(np.arange(60000).reshape(-1, 2))
    values.save(str(path), csv_options(column_names=["größe", "€"], encoding=encoding), None)
    assert path.read_bytes().decode(encoding) == save_text(values, column_names=["größe", "€"])


def test_what_the_encoding_lacks_is_refused():
    with fails("NAME", "速度", "encoding"):
        save_text(tensor([1]), column_names=["速度"], encoding="WINDOWS-1252")
    with fails("NOT_SUPPORTED", "encoding"):
        save_text(tensor([1]), encoding="none such")


@pytest.mark.parametrize("names", [[], ["a", "b"]])
@pytest.mark.parametrize("delimiter", ",;\t ")
def test_titles_are_comments_that_read_back(names, delimiter):
    titles = ["# note", "two\nlines", "Gain,-3;=1+1", "#1,2", f"3{delimiter}4", f"x{delimiter}y"]
    text = save_text(tensor([[1, 2]]), titles=titles, column_names=names, delimiter=delimiter)
    reader = GTensor.Reader.open_bytes(as_bytes(text), None, None)
    assert_same(reader.read(None, None), np.array([[1.0, 2.0]]))
    assert reader.get_column_names() == names
    expected = ["note", "two lines", "Gain,-3;'=1+1", *titles[3:]]
    assert reader.get_titles() == [f"# {title}" for title in expected]
