"""Tables as people save them give the clean table, or an error with the place and the remedy."""

import csv
import gzip
import io
import itertools

import numpy as np
import pytest
from gi.repository import Gio, GLib, GTensor

from support.arrays import assert_same, at_any_thread_count, fails, unwrap
from support.tables import as_bytes, csv_options, load_text, read_table

NAN = np.nan
CLEAN = "t,v,n\n0.5,1234.25,3000\n1.5,-2.125,12\n"
BARE = CLEAN.removeprefix("t,v,n\n")
VALUES = [[0.5, 1234.25, 3000], [1.5, -2.125, 12]]
GERMAN = CLEAN.replace(",", ";").replace(".", ",")


def check(text, values, names=(), **choices):
    actual, actual_names = read_table(text, **choices)
    np.testing.assert_array_equal(actual, np.array(values, np.float64), strict=True)
    assert actual_names == list(names)


WITH_NAMES = {
    "no last line end": CLEAN.rstrip(),
    "mixed line ends": CLEAN.replace("\n", "\r", 1).replace("\n", "\r\r\n", 1),
    "Ctrl-Z": CLEAN + "\x1a",
    "Ctrl-Z and a line end": CLEAN + "\x1a\r\n",
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "gzip": gzip.compress(CLEAN.encode()),
    "declared delimiter": "sep=:\n" + CLEAN.replace(",", ":"),
    "trailing delimiters": CLEAN.replace("\n", ",,\n"),
    "trailing delimiters below the header": "t,v,n\n" + BARE.replace("\n", ",\n"),
    "one trailing delimiter": CLEAN.replace("12\n", "12,\n"),
    "margins": ",,,\n,t,v,n\n,0.5,1234.25,3000\n,1.5,-2.125,12\n",
    "padding": CLEAN.replace(",", " ,\t ").replace("\n", "  \n "),
    "no-break spaces": CLEAN.replace(",", "\u00a0,\u00a0"),
    "aligned": "  t        v     n\n---- -------- ----\n0.5  1234.25\t3000\n1.5   -2.125    12 \n",
    "blank lines": "\n" + CLEAN.replace("\n", "\n\n  \n"),
    "empty rows at the ends": ' ,,\n"","",""\n' + CLEAN + ' ,,\n \t\n"","",""\n',
    "padded title": "Run 7,,\n,,\n" + CLEAN,
    "title with commas": "Speeds, by day, 2020\n" + CLEAN,
    "title with a stray quote": '"Speeds\n' + CLEAN,
    "notes": "Device,X1,\nSamples,2,\n2020-08-06\n\n" + CLEAN,
    "group names": "Time,Values,\n" + CLEAN,
    "units": "t,v,n\ns,m/s,-\n" + BARE,
    "comments": "# a\n% b\nt,v,n\n// c\n0.5,1234.25,3000 # d, e\n  # 1,2,3\n1.5,-2.125,12\n",
    "names in a comment": "# made today\n# t,v,n\n" + BARE,
    "code fence": f"```csv\n{CLEAN}```\n",
    "pandas with labels": ",t,v,n\na,0.5,1234.25,3000\nb,1.5,-2.125,12\n",
    "write.csv": '"","t","v","n"\n"4",0.5,1234.25,3000\n"9",1.5,-2.125,12\n',
    "write.table": '"t" "v" "n"\n"1" 0.5 1234.25 3000\n"2" 1.5 -2.125 12\n',
    "thousands commas": 't,v,n\n0.5,"1,234.25","3,000"\n1.5,-2.125,12\n',
    "thousands points": GERMAN.replace("1234", "1.234").replace("3000", "3.000"),
    "thousands spaces": GERMAN.replace("1234", "1\u202f234").replace("3000", "3 000"),
    "thousands apostrophes": CLEAN.replace("1234", "1'234").replace("3000", "3\u2019000"),
    "typographic minus": CLEAN.replace("-", "\u2212"),
    "Fortran": CLEAN.replace("1234.25", "0.123425D+04"),
}


@pytest.mark.parametrize("form", WITH_NAMES)
def test_a_form_gives_the_clean_table(form):
    check(WITH_NAMES[form], VALUES, "tvn")


@pytest.mark.parametrize("delimiter", ",;\t| ")
def test_every_dialect_of_the_csv_module(rng, delimiter):
    for mark, quoting, end, encoding, preamble in itertools.product(
        ".,",
        [csv.QUOTE_MINIMAL, csv.QUOTE_ALL],
        ["\n", "\r\n", "\r"],
        ["utf-8", "utf-8-sig", "utf-16", "cp1252"],
        range(3),
    ):
        values = rng.normal(0, 500, (rng.integers(1, 5), rng.integers(2, 5)))
        names = ['é "€"', f"a{delimiter}b", f"two{end}lines", "x"][: values.shape[1]]
        rows = [["Results"], names][2 - preamble :]
        rows += [[repr(value).replace(".", mark) for value in row] for row in values.tolist()]
        text = io.StringIO(newline="")
        csv.writer(text, delimiter=delimiter, quoting=quoting, lineterminator=end).writerows(rows)
        choices = {} if encoding.startswith("utf-8") else {"encoding": encoding}
        check(text.getvalue().encode(encoding), values, names if preamble else [], **choices)


@pytest.mark.parametrize(
    ("text", "values", "names"),
    [
        ("7", [[7]], []),
        ("1,2\n3,4\n", [[1, 2], [3, 4]], []),
        ("0,1,2\n3,4,5\n", [[0, 1, 2], [3, 4, 5]], []),
        ("1,5;2\n", [[1.5, 2]], []),
        ("1,234;2\n", [[1.234, 2]], []),
        ("1.234\t2\n", [[1.234, 2]], []),
        ("1,234\t1,234,567\n", [[1234, 1234567]], []),
        ("1,5 2,5\n", [[1.5, 2.5]], []),
        ('"1,5"\n2\n', [[1.5], [2]], []),
        ("Title\n\n1,2\n", [[1, 2]], []),
        ("Run 3 of the day\n1 2\n", [[1, 2]], []),
        ("Sensor 1\n1.5\n2\n", [[1.5], [2]], ["Sensor 1"]),
        ('x\n""\n1\n\n""\n', [[NAN], [1], [NAN]], ["x"]),
        ("a,b,c\n1,,\n2,,\n", [[1, NAN, NAN], [2, NAN, NAN]], "abc"),
        (",2,\n3,,\n,,4\n", [[NAN, 2, NAN], [3, NAN, NAN], [NAN, NAN, 4]], []),
        ("1\t\t3\n\t5\t6\n", [[1, NAN, 3], [NAN, 5, 6]], []),
        ("NA,n/a\n#N/A,1\nnull,-inf\n", [[NAN, NAN], [NAN, 1], [NAN, -np.inf]], []),
        (",0,1\n0,5,6\n1,7,8\n", [[0, 5, 6], [1, 7, 8]], ["", "0", "1"]),
        (",a\n0.5,5\n0.7,7\n", [[0.5, 5], [0.7, 7]], ["", "a"]),
        ("Item #,# left\n1,2\n", [[1, 2]], ["Item #", "# left"]),
        ("true,pred\nTRUE,0\n", [[1, 0]], ["true", "pred"]),
        ("P5\n1\n2\n", [[1], [2]], ["P5"]),
    ],
)
def test_small_tables(text, values, names):
    check(text, values, names)


ABSENT, PRESENT = GTensor.HeaderRow.ABSENT, GTensor.HeaderRow.PRESENT


@pytest.mark.parametrize(
    ("text", "place", "choices", "values"),
    [
        ("v\n1,5\n2,25\n", (2, 1), {"decimal_mark": ","}, [[1.5], [2.25]]),
        ("v\n1,5\n2,25\n", (2, 1), {"delimiter": ","}, [[1, 5], [2, 25]]),
        ("1,5\n2,05\n", (1, 1), {"decimal_mark": ","}, [[1.5], [2.05]]),
        ("v\n1.234,5\n", (2, 1), {"decimal_mark": ","}, [[1234.5]]),
        ("v\n1 234,5\n", (2, 1), {"delimiter": ";"}, [[1234.5]]),
        ("1 000\n", (1, 1), {"delimiter": " "}, [[1, 0]]),
        ("1,5\n2\n", (2, 2), {"decimal_mark": ","}, [[1.5], [2]]),
        ("1\n" * 99 + "2,5\n", (100, 2), {"decimal_mark": ","}, [[1]] * 99 + [[2.5]]),
        ("7\t1,234\n", (1, 2), {"decimal_mark": "."}, [[7, 1234]]),
        ('7,"1,234"\n', (1, 2), {"decimal_mark": ","}, [[7, 1.234]]),
        ("7;1.234\n", (1, 2), {"decimal_mark": ","}, [[7, 1234]]),
        ("1,2,3\r\n\r\n4,5\r\n", (3, 3), {"pad_rows": True}, [[1, 2, 3], [4, 5, NAN]]),
        ("1 2\r3 4 5\r", (2, 3), {"pad_rows": True}, [[1, 2, NAN], [3, 4, 5]]),
        ("a,b\n1,5,2,5\n", (1, 3), {"skip_lines": 1}, [[1, 5, 2, 5]]),
        ("3\n1 2\n3 4\n", (2, 2), {"skip_lines": 1}, [[1, 2], [3, 4]]),
        ("0,1,2\n.5,.5,.5\n", (1, 1), {"header_row": PRESENT}, [[0.5] * 3]),
        ("0,1,2\n.5,.5,.5\n", (1, 1), {"header_row": ABSENT}, [[0, 1, 2], [0.5] * 3]),
        ("nm,400\n1,2\n", (1, 1), {"header_row": PRESENT}, [[1, 2]]),
        ("a,b\n", (1, 1), {"header_row": PRESENT}, np.zeros((0, 2))),
        ("1,2\nTotal,2\n", (2, 1), {"max_rows": 1}, [[1, 2]]),
        ("d,a,b\n2020-01-02,1,2\n", (2, 1), {"columns": [2, 1]}, [[2, 1]]),
        ('a,k\n1.5,"x,\ny"\n2,z\n', (2, 2), {"columns": [0]}, [[1.5], [2]]),
        ("a,b\n?,1\n2,-9\n", (2, 1), {"missing_values": ["?", "-9"]}, [[NAN, 1], [2, NAN]]),
        ("1,2\n#DIV/0!,3\n", (2, 1), {"missing_values": ["#DIV/0!"]}, [[1, 2], [NAN, 3]]),
    ],
)
def test_an_option_settles_what_is_refused(text, place, choices, values):
    with fails("FORMAT", "line {}, column {}:".format(*place), *choices):
        load_text(text)
    assert_same(load_text(text, **choices), np.array(values, np.float64))


SPOILT = [
    "1.2.3",
    "12%",
    "$5",
    "(2.5)",
    "2.5-",
    "about 0.5",
    "0x10",
    "1e",
    "1_0",
    "1.#INF",
    "#REF!",
]


@pytest.mark.parametrize("cell", [*SPOILT, '"1,23,4"', '"12 34"', '"1.5'])
def test_a_spoilt_cell_is_never_taken_for_a_title_or_a_number(cell):
    for text, place in [
        (f"{cell},2\n3,4\n", "line 1, column 1"),
        (f"a,b\n1,{cell}\n3,4\n", "line 2, column 2"),
        (f"a,b\n1,2\n{cell},4", "line 3, column 1"),
        (f"a\n{cell}\n3\n4\n", "line 2, column 1"),
    ]:
        with fails("FORMAT", place):
            load_text(text)


@pytest.mark.parametrize(
    ("text", "fragment"),
    [
        ("1.5;2\n3;4,5\n", "line 2, column 2"),
        ("1,2\n####,3\n", "line 2, column 1"),
        ("a,b\n1,2\na,b\n3,4\n", "line 3, column 1"),
        ("a,b\nNA,oops\n1,2\n", "line 2, column 2"),
        ("a,b\n,oops\n1,2\n", "line 2, column 2"),
        ("a\n?\n1\n", "line 2, column 1"),
        ("a,b\n-,-\n1,2\n", "line 2, column 1"),
        ("1;2\n3.5,4\n5,6\n", "line 1, column 1"),
        ("1,x\n1,2,3\n", "line 1, column 2"),
        ("Dear reader\nHello\n", "no row of numbers"),
        ("# nothing\n\n", "without a row"),
    ],
)
def test_other_refusals(text, fragment):
    with fails("FORMAT", fragment):
        load_text(text)


def test_other_options():
    check("1,2\n,\n\n3,4\n", [[1, 2], [NAN, NAN], [3, 4]], keep_empty_rows=True)
    check("1\n\n\n2\n", [[1], [NAN], [NAN], [2]], keep_empty_rows=True)
    check("!a\n1,2!b\n", [[1, 2]], comment="!")
    check("#,%\n1,2\n", [[1, 2]], "#%", comment="")
    check("a,b,c\n1,2,3\n", [[3, 1]], "ca", columns=[2, 0])
    check("a,b,c\n1\n2,3\n", [[1, NAN, NAN], [2, 3, NAN]], "abc", pad_rows=True)
    check("速度\n1\n".encode("shift-jis"), [[1]], ["速度"], encoding="SHIFT_JIS")
    for code, choices in [
        ("INVALID_ARGUMENT", {"delimiter": "ab"}),
        ("INVALID_ARGUMENT", {"decimal_mark": ";"}),
        ("INVALID_ARGUMENT", {"columns": [0, 0]}),
        ("INDEX", {"columns": [2]}),
        ("NOT_SUPPORTED", {"encoding": "none such"}),
    ]:
        with fails(code):
            load_text("1,2\n", **choices)


def test_options_give_back_what_was_set():
    choices = {"delimiter": ";", "decimal_mark": ",", "comment": "!", "encoding": "latin1"}
    choices |= {"header_row": PRESENT, "skip_lines": 2, "max_rows": 3, "columns": [4, 1]}
    choices |= {"pad_rows": True, "keep_empty_rows": True, "unit_rows": 2}
    choices |= {"missing_values": ["?"], "column_names": ["a", "b"]}
    options, defaults = csv_options(cell_type="f16", **choices), csv_options()
    assert options.get_cell_type().get_name() == "f16"
    for name, value in choices.items():
        assert getattr(options, f"get_{name}")() == value
        assert not getattr(defaults, f"get_{name}")()


def test_a_long_table_is_the_same_on_any_threads(rng):
    values = rng.normal(size=(30000, 3))
    values[:-1, 2] = NAN
    extras = rng.choice(["", "\n", "# note\r\n", " \n"], len(values), p=[0.97, 0.01, 0.01, 0.01])
    lines = [
        f"{extra}{a!r},{b!r},{c!r}\r\n".replace("nan", "")
        for extra, (a, b, c) in zip(extras, values.tolist(), strict=True)
    ]
    assert_same(at_any_thread_count(lambda: load_text("".join(lines))), values)
    assert_same(load_text("".join(lines), max_rows=20001), values[:20001, :2])

    lines[29000] = lines[12345] = "1,x,\n"
    with fails("FORMAT", f"line {''.join(lines[:12345]).count(chr(10)) + 1}, column 2"):
        load_text("".join(lines))


def test_rows_inside_quotes_are_not_rows(rng):
    notes = ["\n7,7" * int(n) for n in rng.integers(0, 40, 8000)]
    notes[5000] *= 10000
    text = "".join(f'{i},"x{note}\n"\n' for i, note in enumerate(notes))
    result = at_any_thread_count(lambda: load_text(text, columns=[0], delimiter=","))
    assert_same(result, np.arange(8000.0)[:, None])


def test_a_wide_row_above_many_short_ones_claims_no_memory():
    with fails("FORMAT", "line 2, column 2"):
        load_text("1," * 300000 + "1\n" + "1\n" * 300000)


def test_a_cancelled_load_stops():
    cancellable = Gio.Cancellable()
    options = csv_options()
    options.connect("progress", lambda *_: cancellable.cancel())
    with pytest.raises(GLib.Error) as caught:
        GTensor.Tensor.load_bytes(as_bytes("1,2\n" * 3000000), options, cancellable)
    assert caught.value.matches(Gio.io_error_quark(), Gio.IOErrorEnum.CANCELLED)


def test_damaged_text_gives_a_table_or_an_error(rng):
    seeds = [form if isinstance(form, bytes) else form.encode() for form in WITH_NAMES.values()]
    signs = list(b'",; \t\r\n#.-0e\0\xc2\xa0\xff')
    choices = [{}, {"pad_rows": True}, {"keep_empty_rows": True}, {"header_row": PRESENT}]
    for i in range(4000):
        text = bytearray(seeds[i % len(seeds)])
        for at in rng.integers(len(text), size=3):
            text[at : at + rng.integers(3)] = bytes([rng.choice(signs)])
        try:
            result = load_text(bytes(text[: rng.integers(1, 2 * len(text))]), **choices[i % 4])
        except GLib.Error as error:
            assert error.domain == "gtensor-error-quark"
        else:
            assert unwrap(result).ndim == 2
