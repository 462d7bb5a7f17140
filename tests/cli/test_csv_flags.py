import csv
import io
import json
import re
from pathlib import Path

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
        ("--columns pb,v", b"v;day;pb\n1;Mon;3\n", [[3, 1]]),
        ("--column 7 --column a,b", b"a,b;'7\n1;3\n", [[3, 1]]),
        ("--unit-rows 1", b"a;b\nfoo;1\n3;4\n", [[3, 4]]),
        ("--skip-empty-rows", b"1;2\n;\n3;4\n", [[1, 2], [3, 4]]),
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


def test_converting_a_table_keeps_its_units():
    Path("a.csv").write_text("t;v\ns;mV\n1,5;2\n")
    output("convert", "a.csv", "b.csv")
    assert Path("b.csv").read_text() == "t,v\ns,mV\n1.5,2.0\n"
    assert output("diff", "--strict", "a.csv", "b.csv") == ""


@pytest.mark.parametrize(
    "flags",
    [
        "--columns -1",
        "--keep-empty-rows --skip-empty-rows",
        "--header-row 1",
        "--cell-type x",
        "--max-rows -1",
    ],
)
def test_bad_values_are_usage_errors(flags):
    failure("show", "-", *flags.split(), input=b"1\n", status=2)


def test_a_bad_file_gets_its_line_and_column():
    assert "line 2, column 2" in failure("show", "-", input=b"1;2\n3;x\n")


@pytest.mark.parametrize(
    ("text", "flags"),
    [
        (b"0,1\n0.5,0.5\n", "--header-row"),
        (b"1,2\n,\n3,4\n", "--keep-empty-rows --skip-empty-rows"),
        (b"a,b\nx,y\n1,2\n", "--missing --unit-rows --skip-lines"),
        (b"1,2\n3\n", "--decimal-mark --delimiter --pad-rows --skip-lines"),
        (b"1,2\n3,x\n", "--missing --columns --max-rows"),
        (b"9007199254740993,0.5\n", "--cell-type --columns"),
        (b"\xe9\n1\n", "--encoding"),
        (b",v\na,1\n#b,2\n", "--comment"),
    ],
)
def test_errors_name_flags(text, flags):
    Path("x.csv").write_bytes(text)
    for command in ["info x.csv", "show x.csv", "convert x.csv y.npy", "eval a a=x.csv"]:
        message = failure(*command.split())
        assert re.findall("--[a-z-]+", message) == flags.split() and "_" not in message
    assert flags.split()[0] in failure("diff", "x.csv", "x.csv", status=2)


def test_only_options_become_flags():
    assert "'header_row' isn't" in failure("show", "-", input=b"1\nheader_row\n")
    assert "--to" in failure("convert", "-", "x.unknown", input=b"1\n")


def test_info_says_what_was_taken_for_what():
    text = b"Run 7,\nday,pb\n,mg/L\nMon,1.5\nTue,2\n"
    assert output("info", "-", input=text).splitlines()[1:] == [
        "  title: Run 7",
        "  columns: day, pb",
        "  units: , mg/L",
        "NAME  TYPE  SHAPE",
        "-     ?     [2, 2]",
    ]
    found = json.loads(output("info", "-j", "-", "--columns", "pb", input=text))
    assert (found["titles"], found["column_units"]) == (["Run 7"], ["mg/L"])
    assert "--columns" in failure("info", "--stats", "-", input=text)


@pytest.mark.parametrize(
    ("other", "report"),
    [
        ("b,a\n1,2\n", "the column names differ, first at [0]: 'a' and 'b'\n"),
        ("1,2\n", "only the first table has column names\n"),
        ("a,b\nkg,kg\n1,2\n", "only the second table has column units\n"),
    ],
)
def test_a_strict_diff_compares_column_names(other, report):
    Path("a.csv").write_text("a,b\n1,2\n")
    Path("b.csv").write_text(other)
    assert output("diff", "a.csv", "b.csv") == output("diff", "--strict", "a.csv", "a.csv") == ""
    assert output("diff", "--strict", "a.csv", "b.csv", status=1) == report


def test_diff_sees_the_last_digit_of_an_identifier():
    Path("a.csv").write_text("id\n9007199254740993\n")
    Path("b.csv").write_text("id\n9007199254740992\n")
    assert "1 of 1 values differ" in output("diff", "a.csv", "b.csv", status=1)
