import csv
import io
import json

import numpy as np
import pytest

from cli.program import failure, output, run

NAN = np.nan


@pytest.mark.parametrize(
    ("flags", "text", "expected"),
    [
        ("--delimiter ,", b"1,5\n2,5\n", [[1, 5], [2, 5]]),
        ("--decimal-mark ,", b"1,5\n2,5\n", [[1.5], [2.5]]),
        ("--delimiter \\t", b"1\t\t2\n", [[1, NAN, 2]]),
        ("--header-row present", b"2020;2021\n1;2\n", [[1, 2]]),
        ("--comment !", b"1;2\n!3;4\n", [[1, 2]]),
        ("--encoding IBM037 --from csv", "1;2".encode("cp037"), [[1, 2]]),
        ("--columns 2,0", b"1;x;3\n4;y;6\n", [[3, 1], [6, 4]]),
        ("--missing -999 --missing ?", b"1;2\n-999;?\n", [[1, 2], [NAN, NAN]]),
        ("--cell-type i64", b"9007199254740993\n", [[2**53 + 1]]),
        ("--skip-lines 1 --max-rows 2", b"1\n2\n3\n4\n", [[2], [3]]),
        ("--pad-rows", b"1;2\n3\n", [[1, 2], [3, NAN]]),
        ("--keep-empty-rows", b"1;2\n;\n3;4\n", [[1, 2], [NAN, NAN], [3, 4]]),
    ],
)
def test_reading(flags, text, expected):
    data, _ = run("convert", "-", "-", "--to", "npy", *flags.split(), input=text)
    np.testing.assert_equal(np.load(io.BytesIO(data)).tolist(), expected)


def test_writing():
    np.save("x.npy", [[1.5, 2.25]])
    flags = ["--to", "csv", "--out-delimiter", "\\t", "--out-decimal-mark", ","]
    assert output("convert", "x.npy", "-", *flags) == "1,5\t2,25\n"


def test_column_names_are_kept_and_stay_text():
    text = b"size;=cmd()\n1,5;2\n"
    header, row = csv.reader(io.StringIO(output("convert", "-", "-", "--to", "csv", input=text)))
    assert header == ["size", "'=cmd()"] and list(map(float, row)) == [1.5, 2]
    assert json.loads(output("info", "-j", "-", input=text))["column_names"] == ["size", "=cmd()"]
    assert "columns: size, =cmd()\n" in output("info", "-", input=text)


@pytest.mark.parametrize(
    "flags", ["--columns a", "--header-row 1", "--cell-type x", "--max-rows -1"]
)
def test_bad_values_are_usage_errors(flags):
    failure("show", "-", *flags.split(), input=b"1\n", status=2)


def test_a_bad_file_gets_its_line_and_column():
    assert "line 2, column 2" in failure("show", "-", input=b"1;2\n3;x\n")
