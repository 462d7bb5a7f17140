"""No line or column that could be data is dropped or invented, and an open table says what it took
for titles, names and units."""

import numpy as np
import pytest
from gi.repository import GTensor

import gtensor as gt
from support.arrays import assert_same, at_any_thread_count, fails, unwrap
from support.tables import as_bytes, csv_options, load_text

NAN = np.nan
ABSENT = {"header_row": GTensor.HeaderRow.ABSENT}
PRESENT = {"header_row": GTensor.HeaderRow.PRESENT}


def lines(text):
    return text.replace(" / ", "\n") + "\n"


def opened(text, **choices):
    return GTensor.Reader.open_bytes(as_bytes(text), csv_options(**choices), None)


def check(text, values, **choices):
    assert_same(load_text(lines(text), **choices), np.array(values, np.float64))


@pytest.mark.parametrize(
    ("text", "columns", "line", "readings"),
    [
        (
            "a,b / 1,2 / , / 3,4",
            [],
            3,
            [
                ({"keep_empty_rows": True}, [[1, 2], [NAN, NAN], [3, 4]]),
                ({"keep_empty_rows": False}, [[1, 2], [3, 4]]),
            ],
        ),
        ("1\t2 / \t / # c / 3\t4", [], 2, [({"keep_empty_rows": False}, [[1, 2], [3, 4]])]),
        (
            "date,pb / 2024-01-01,ND / 2024-01-02,1.5",
            [1],
            2,
            [({"missing_values": ["ND"]}, [[NAN], [1.5]]), ({"unit_rows": 1}, [[1.5]])],
        ),
        ("site,pb / A,lost / B,1.5", [1], 2, [({"missing_values": ["lost"]}, [[NAN], [1.5]])]),
        ("unit,pb / kg,lost / g,1.5", [1], 2, [({"missing_values": ["lost"]}, [[NAN], [1.5]])]),
        ("2024-01-01,x / 2024-01-02,1.5", [1], 1, [({"missing_values": ["x"]}, [[NAN], [1.5]])]),
        ("S1,lost / S2,1.5", [1], 1, [(ABSENT | {"missing_values": ["lost"]}, [[NAN], [1.5]])]),
        ("ann,NA / bob,1.5", [1], 1, [(ABSENT, [[NAN], [1.5]]), (PRESENT, [[1.5]])]),
        ("ann, / bob,1.5", [1], 1, [(ABSENT, [[NAN], [1.5]]), ({"skip_lines": 1}, [[1.5]])]),
        (
            "pb,cd / n.d.,n.d. / 1,2",
            [],
            2,
            [
                ({"missing_values": ["n.d."]}, [[NAN, NAN], [1, 2]]),
                ({"unit_rows": 1}, [[1, 2]]),
            ],
        ),
        ("pb,cd / lost,spilt / 1,2", [], 2, [({"skip_lines": 1}, [[1, 2]])]),
        ("pb,cd /  / <LOD,BDL / 1,2", [], 3, [({"unit_rows": 1}, [[1, 2]])]),
        ("rain,snow / T,T / 1,2", [], 2, [({"missing_values": ["T"]}, [[NAN, NAN], [1, 2]])]),
        ("pb / lost / 1", [], 2, [({"missing_values": ["lost"]}, [[NAN], [1]])]),
        ("t,n / s,1 / 0.5,7", [1], 2, [({"unit_rows": 1}, [[7]])]),
        (
            "n.d.,n.d. / 1,2",
            [],
            1,
            [(PRESENT, [[1, 2]]), ({"missing_values": ["n.d."]}, [[NAN, NAN], [1, 2]])],
        ),
        *(
            (
                f"sample,v / {sign}1,2.5 / blank,0.1 / {sign}2,4.5",
                [1],
                2,
                [({"comment": ""}, [[2.5], [0.1], [4.5]]), ({"comment": sign}, [[0.1]])],
            )
            for sign in ["#", "%", "//", "# "]
        ),
        ("#1,2.5 / blank,0.1", [1], 1, [({"comment": ""}, [[2.5], [0.1]])]),
        *(
            (text, [1], line, [({"comment": "#"}, [[0.5]])])
            for cell in ["12 mg", "ND", "NA", "lost", ""]
            for text, line in [(f"#1,{cell} / a,0.5", 1), (f"id,v / a,0.5 / # 2,{cell}", 3)]
        ),
        ("id,v / # A,12 mg / a,0.5", [1], 2, [({"comment": "#"}, [[0.5]])]),
        *(
            (f"id,v / Ann,{flag} / Bob,1.5", [1], 2, [({"missing_values": [flag]}, [[NAN], [1.5]])])
            for flag in ["A", "H", "max"]
        ),
        ("pb,cd / L,H / 1,2", [], 2, [({"missing_values": ["L", "H"]}, [[NAN, NAN], [1, 2]])]),
        ("Site,Oslo / year,rain / 1,2", [], 2, [({"skip_lines": 1}, [[1, 2]])]),
        ("Ann,1 / Bob,2 /  / Cy,lost / Di,4", [1], 1, []),
        ('"2018","2019" / 3,7', [], 1, [(PRESENT, [[3, 7]]), (ABSENT, [[2018, 2019], [3, 7]])]),
        ('"400.5","401" / 3.5,7', [], 1, [(PRESENT, [[3.5, 7]])]),
        (",400.5 / 0,0.5 / 1,0.25", [], 1, [(PRESENT, [[0, 0.5], [1, 0.25]])]),
        (",400.5,401 / a,0.5,2", [1], 1, [(PRESENT, [[0.5]]), (ABSENT, [[400.5], [0.5]])]),
        (",400.5,401.0 / 0,0.1,0.2", [], 1, [(PRESENT, [[0, 0.1, 0.2]])]),
        (",400.5,401.0 / 0.5,1,2 / 0.7,3,4", [], 1, [(PRESENT, [[0.5, 1, 2], [0.7, 3, 4]])]),
        ("False,True / 0.3,0.7", [], 1, [(PRESENT, [[0.3, 0.7]]), (ABSENT, [[0, 1], [0.3, 0.7]])]),
        (",False,True / False,3,4 / True,5,6", [1], 1, [(PRESENT, [[3], [5]])]),
        ("site,v / A, / 12,2", [1], 2, [({"unit_rows": 1}, [[2]])]),
        *(
            (
                "id,v / #1,2.5 / 2,0.1 / #3,4.5".replace(",", delimiter),
                columns,
                2,
                [({"comment": "#"}, [[2, 0.1][: len(columns) or 2]])],
            )
            for delimiter in ", "
            for columns in ([], [0], [0, 1])
        ),
        ("#1,2.5 / 2,0.1", [], 1, [({"comment": "#"}, [[2, 0.1]])]),
        ("1,2 / %a,3 / 4,5", [], 2, [({"comment": "%"}, [[1, 2], [4, 5]])]),
        ("x y id / 2.5 3 #1 / 0.1 4 #2", [], 2, [({"comment": "#"}, [[2.5, 3], [0.1, 4]])]),
        ("2.5 3 #a / 0.1 4 #b", [1], 1, [({"comment": ""}, [[3], [4]])]),
        ("x id y / 2.5 #1 3 / 0.1 #2 4", [], 2, [({"comment": "#"}, [[2.5], [0.1]])]),
        ("0,1 / True,False", [], 1, [(PRESENT, [[1, 0]])]),
        ("2019,2018,2020 / .5,.5,.5", [], 1, [(PRESENT, [[0.5] * 3])]),
        ("2,0,1 / .5,.5,.5", [], 1, [(PRESENT, [[0.5] * 3])]),
        ("1,2,3 / .5,.5,1", [], 1, [(PRESENT, [[0.5, 0.5, 1]])]),
        ("0,1 / 1,0.5 / 2,0.25", [], 1, [(PRESENT, [[1, 0.5], [2, 0.25]])]),
        (",v / a,1 / #b,2", [], 3, [({"comment": ""}, [[1], [2]])]),
        *(
            (f"{a},{b} / 0.25,0.5 / {c},0.75", [], 1, [(PRESENT, rest), (ABSENT, [[a, b], *rest])])
            for a, b, c in [(0, 1, 0.5), (0, 1, 3), (2018, 2019, 3), (450, 532, 2), (1, 2, 7.5)]
            for rest in [[[0.25, 0.5], [c, 0.75]]]
        ),
        ("0 / 0.25 / 0.5", [], 1, [(PRESENT, [[0.25], [0.5]]), (ABSENT, [[0], [0.25], [0.5]])]),
        ("Run,, / 0,1,2 / .5,.5,.5", [], 2, [(ABSENT | {"skip_lines": 1}, [[0, 1, 2], [0.5] * 3])]),
        ("land,2018,2019 / fr,5,7", [1], 1, [(PRESENT, [[5]]), (ABSENT, [[2018], [5]])]),
        ("nm,400 / 1,2 / 2,3", [1], 1, [(PRESENT, [[2], [3]]), (ABSENT, [[400], [2], [3]])]),
        (",0,1 / 7,5,6 / 3,7,8", [], 1, [(PRESENT, [[7, 5, 6], [3, 7, 8]])]),
        (
            "id,v / a,1 / b,2 / Total,3 / ,",
            [1],
            4,
            [({"max_rows": 2}, [[1], [2]]), ({"max_rows": 3}, [[1], [2], [3]])],
        ),
        *(
            (f"{top} / {rest}", columns, line, [({"unit_rows": n_rows}, [[1.5, 0.7]])])
            for top, rest, columns, line, n_rows in [
                (",pb,pb / ,mean,std", "site,, / n,1.5,0.7", [], 3, 1),
                (",pb,pb / ,mean,std", "site,, / 7,1.5,0.7", [1, 2], 3, 1),
                (",pb,cd / ,mg,mg", "site,, / n,1.5,0.7", [], 3, 2),
                ("of,pb,pb / kind,a,b", "site,, / n,1.5,0.7", [1, 2], 3, 1),
                (",,pb,pb / ,,mean,std", "site,day,, / n,Mon,1.5,0.7", [2, 3], 3, 1),
                (",pb,pb / year,2020,2021", "site,, / n,1.5,0.7", [], 2, 2),
                (",pb,cd / year,2020,2020", "site,, / n,1.5,0.7", [], 2, 2),
                ("kind,a,a / dose,0.5,2.5", "site,, / n,1.5,0.7", [1, 2], 2, 2),
                (",pb,pb / k,1,2", "site,, / 7,1.5,0.7", [1, 2], 2, 2),
                (",pb,pb / year,2020,2021", "n,1.5,0.7", [], 2, 1),
            ]
        ),
        (",pb,pb / ,mean,std / n,, / s,4,1", [], 3, [(PRESENT, [[NAN, NAN], [4, 1]])]),
        *(
            (
                f"a,b / {a},{b} / 1,2",
                [],
                2,
                [({"unit_rows": 1}, [[1, 2]]), ({"missing_values": [a, b]}, [[NAN, NAN], [1, 2]])],
            )
            for a, b in [("(D)", "(D)"), ("(S)", "[S]"), "NN", "TF", "-V", ("(D)", "lost")]
        ),
        *(
            (f"site,pb / {a},m / {b},1.5", [1], 2, [({"unit_rows": 1}, [[1.5]])])
            for a, b in ["AB", "mf", ("Mg", "Fe"), ("S", "Ås")]
        ),
        ("site,pb / Oslo,mg/L / Bergen,1.5", [1], 2, [({"unit_rows": 1}, [[1.5]])]),
        *(
            (text, [1], line, [({"missing_values": ["lost"]}, [[80], [NAN], [70]])])
            for label in ["NA", ""]
            for rows in [f"Male,80 / Female,lost / {label},70"]
            for text, line in [(f"sex,w / {rows}", 3), (rows, 2)]
        ),
        ("sex,w / Male,80 / Female,lost / NA,70", [], 2, []),
        *(
            (text, [], line, [({"comment": "#"}, [[1], [3]])])
            for text, line in [
                ("a / 1 / ##### / 3", 3),
                ("a / ##### / 1 / 3", 2),
                ("1 / 3 /  ##", 3),
                ("##### / 1 / 3", 1),
            ]
        ),
        ("a,b / 1,2 / #####,NA", [], 3, [({"comment": "#"}, [[1, 2]])]),
        (
            "Country,2019 / US,100 / UK,300",
            [1],
            1,
            [(PRESENT, [[100], [300]]), (ABSENT, [[2019], [100], [300]])],
        ),
        ("Country,Code,2019 / US,a,2000 / UK,b,3", [2], 1, [(PRESENT, [[2000], [3]])]),
        *(
            (f"{names} / 1,2,3", [], 1, [(PRESENT, [[1, 2, 3]])])
            for names in ["25%,50%,75%", "400nm,500nm,600nm", "2024-01,2024-01,2024-01"]
        ),
        ("id,v / 9007199254740993,0.5", [], 2, [({"cell_type": "f64"}, [[2.0**53, 0.5]])]),
    ],
)
def test_what_could_be_either_is_refused_and_an_option_settles_it(text, columns, line, readings):
    with fails("FORMAT", f"line {line}, ", *(name for choices, _ in readings for name in choices)):
        load_text(lines(text), columns=columns)
    for choices, values in readings:
        check(text, values, columns=columns, **choices)


@pytest.mark.parametrize(
    ("text", "choices", "values"),
    [
        (", / a,b / , / 1,2 /  / 3,4 / , / ,", {}, [[1, 2], [3, 4]]),
        ("1,2 / , / Total,2", {"max_rows": 1}, [[1, 2]]),
        ("0,0 / 0.25,0.5", {}, [[0, 0], [0.25, 0.5]]),
        ("1,20 / 2,20.5", {}, [[1, 20], [2, 20.5]]),
        ("0,20 / 0.1,20.5 / 0.2,21.5", {}, [[0, 20], [0.1, 20.5], [0.2, 21.5]]),
        ("0,1 / 0.5,0.75 / 1,0.25", {}, [[0, 1], [0.5, 0.75], [1, 0.25]]),
        ("1990,2010 / 1991,2015.5 / 1992,7", {}, [[1990, 2010], [1991, 2015.5], [1992, 7]]),
        (",2 / 3,4 / 5,6", {}, [[NAN, 2], [3, 4], [5, 6]]),
        ('"1","2" / "3","4"', {}, [[1, 2], [3, 4]]),
        (',a / "1,200.5",5 / "1,300.5",7', {}, [[1200.5, 5], [1300.5, 7]]),
        ('"sex","w" / "F",NA / "M",80 / NA,70', {"columns": [1]}, [[NAN], [80], [70]]),
        ("sex,w / F, / M,80 / NA,70", {"columns": [1]}, [[NAN], [80], [70]]),
        ("sex,w / F, / NA,70", {"columns": [1]}, [[NAN], [70]]),
        ("element,ppm / K,NA / Mg,2.5 / Na,3.1", {"columns": [1]}, [[NAN], [2.5], [3.1]]),
        ("element,ppm / Mg,NA / K,2.5 / NA,3.1", {"columns": [1]}, [[NAN], [2.5], [3.1]]),
        ("element,ppm / Mg,NA / NA,3.1", {"columns": [1]}, [[NAN], [3.1]]),
        ("element,ppm / Mg, / Na,3.1", {"columns": [1]}, [[NAN], [3.1]]),
        ("day,T / ,K / 2024-01-01,300", {"columns": [1]}, [[300]]),
        ("t,v,n / s,V, / 1,2,3", {}, [[1, 2, 3]]),
        ("t,v / (s),(V) / 1,2", {}, [[1, 2]]),
        *(
            (f"site,pb / {cell},mg/L / Oslo,1.5", {"columns": [1]}, [[1.5]])
            for cell in ["", "-", "Units", "name"]
        ),
        ("site,pb / ,mg/L / A, / B,1.5", {"columns": [1]}, [[NAN], [1.5]]),
        (",a,b / x,1.0,2.0 / y,,", {}, [[1, 2], [NAN, NAN]]),
        ("id,a / x,1 / y, / z,2.5", {"columns": [1]}, [[1], [NAN], [2.5]]),
        (",a,b / x,, / y,1,2", {}, [[NAN, NAN], [1, 2]]),
        (",pb,pb / ,mean,std / n,1.5,0.7", {}, [[1.5, 0.7]]),
        ("Samples,2 / ok,v / True,2", {}, [[1, 2]]),
        ("##### / # Run 7 / ##### / 1 / ## Notes / 3", {}, [[1], [3]]),
        ("##### / a / 1", {}, [[1]]),
        ("1,2 / ##### / 3,4", {}, [[1, 2], [3, 4]]),
        ("a / 1 / ##### / 3", {"missing_values": ["#####"]}, [[1], [NAN], [3]]),
        ("Ann,1990 / Bob,1985", {"columns": [1]}, [[1990], [1985]]),
        ("2024-01-01,2000 / 2024-01-02,2500", {"columns": [1]}, [[2000], [2500]]),
        ("2019 / 100", {}, [[2019], [100]]),
        ("Na / 1 / Na", {}, [[1], [NAN]]),
        ("id,Na / s1,140", {"columns_by_name": ["Na"]}, [[140]]),
        ("id,NA / s1,140", {"columns_by_name": ["NA"]}, [[140]]),
        ("False,True / 0.3,0.7", {"columns_by_name": ["True"]}, [[0.7]]),
        ("True,1 / False,2", {}, [[1, 1], [0, 2]]),
        ("#gain,2 / 1,2 / # 3,4 / #done / 5,6", {}, [[1, 2], [5, 6]]),
        ("x y / 1 2 #a / 3 4 #b", {}, [[1, 2], [3, 4]]),
        ("1 2 #first / 3 4", {}, [[1, 2], [3, 4]]),
        ("1 2 # a / 3 4 # b", {}, [[1, 2], [3, 4]]),
        *(
            (f"{name},T / 1,2", {"columns_by_name": [spelling]}, [[1]])
            for name in ["% RH", "%RH", "# of items", "#items"]
            for spelling in [name, name[1:].strip()]
        ),
        ("-999.0,-9.99e2,999,-999", {"missing_values": ["-999"]}, [[NAN, NAN, 999, NAN]]),
        ("-999,0;1,5;-9,90", {"missing_values": ["-999", "-9.9"]}, [[NAN, 1.5, NAN]]),
        ("1,0.0 / 2,false", {"missing_values": ["0", "1,000"]}, [[1, NAN], [2, 0]]),
        ("model,error / cnn,0.5", {"columns": [1]}, [[0.5]]),
        ("Gain,2 /  / time,v / 12:00,1.5", {"columns": [1]}, [[1.5]]),
        ("id,v / # redone, 2 of them / a,1", {"columns": [1]}, [[1]]),
        ("# id,v / # -,mV / a,1", {"columns": [1]}, [[1]]),
        ("day,v / yyyy-mm-dd,m / 2024-01-01,1", {"columns": [1]}, [[1]]),
        ("0.0,1.0 / 0.25,0.5", {}, [[0, 1], [0.25, 0.5]]),
        ("2018,2019 / 5,7", {}, [[2018, 2019], [5, 7]]),
        ("# t,v / 0,1 / 0.25,0.5", {}, [[0, 1], [0.25, 0.5]]),
        ("# t,v / 1, / 2,", {}, [[1, NAN], [2, NAN]]),
        ("id,v / # checked by hand / a,1 / b,2", {"columns": [1]}, [[1], [2]]),
        ("id\tv / Run 1\t2.5 / Run 2\t3.5", {"columns": [1]}, [[2.5], [3.5]]),
        ("day,v / 5 Jan 2024 noon,2.5", {"columns": [1]}, [[2.5]]),
        ("id,v / ann, / bob,2", {"columns": [1]}, [[NAN], [2]]),
        ("id,v / 2024-01-01,NA / 2024-01-02,2", {"columns": [1]}, [[NAN], [2]]),
        ("id,a,b / x,1,2 / y,3,4 / Total,5", {"columns": [1], "max_rows": 2}, [[1], [3]]),
        ("id,a / x,1 / y,3 / 2", {"columns": [1], "max_rows": 2}, [[1], [3]]),
        (",a / 0,0.5 / 1,0.25", {}, [[0, 0.5], [1, 0.25]]),
        (",a / 100,0.5 / 101,0.25", {}, [[100, 0.5], [101, 0.25]]),
        (",0 / 0,0.5 / 1,0.25", {}, [[0, 0.5], [1, 0.25]]),
        (",0 / 100,0.5 / 101,0.25", {}, [[100, 0.5], [101, 0.25]]),
        ("1.0 3.14-114 / -.25+101 0.5-300", {}, [[1, 3.14e-114], [-0.25e101, 0.5e-300]]),
        ("3,14-114;1", {}, [[3.14e-114, 1]]),
    ],
)
def test_what_can_be_only_one_thing_is_read(text, choices, values):
    check(text, values, **choices)


@pytest.mark.parametrize(
    "text",
    [
        "x,1,2 / y,3,4 / 5",
        "a,b / 1,2 / 2.5-100,2",
        "a b / 1 2 / 10.25-100 2",
        "a b / 1 2 / 1.25-14 2",
        "a,b / low,2 / x,y / 1,2",
        "a,b / (none),[withheld] / 1,2",
        "a,b / sample lost / 1,2",
        "a,b / 1,2 / ###,### / 3,4",
        "a,b / ND,2 / x,y / 1,2",
        "a,b /  / x,y /  / 1,2",
        ",a / " + "x,1 / " * 1100 + "2.5,1",
    ],
    ids=lambda text: text[:30],
)
def test_nothing_is_passed_over(text):
    with fails("FORMAT", "line "):
        load_text(lines(text))


@pytest.mark.parametrize("delimiter", ",;")
@pytest.mark.parametrize("rows", ["Run 1,12 mg / Run 2,13 mg", "#1,25 / #2,3 / Run 1,12 mg"])
def test_spaces_inside_cells_make_no_numbers(rows, delimiter):
    with fails("FORMAT", "line 2, "):
        load_text(lines(f"id,dose / {rows}").replace(",", delimiter), columns=[1])


TOA5 = (
    '"TOA5","Site","CR1000","1234","Std.32" / "TIMESTAMP","RECORD","Batt","Air","Rain" / '
    '"TS","RN","Volts","Deg C","mm" / "","","Smp","Avg","Tot" / "2024-01-01 00:00:00",0,1,2,"NAN"'
)


@pytest.mark.parametrize(
    ("text", "titles", "names", "units"),
    [
        ("1,2", [], "", ""),
        ("Run 7, /  / # note / a,b / 1,2", ["Run 7", "# note"], "a,b", ""),
        ("a,b / V,degC / Smp,Smp / 1,2", ["Smp,Smp"], "a,b", "V,degC"),
        ("a,b / -,kg / 1,2", [], "a,b", "-,kg"),
        ("a b / m/s² - / 1 2", [], "a,b", "m/s²,-"),
        ("a;b / %;[furlongs] / 1;2", [], "a,b", "%,[furlongs]"),
        ("a,b / 1/s,µg/m3 / 1,2", [], "a,b", "1/s,µg/m3"),
        ("a,b / kN·m,W/(m·K) / 1,2", [], "a,b", "kN·m,W/(m·K)"),
        ("a,b / kg.m-2,kg.m-2 / 1,2", [], "a,b", "kg.m-2,kg.m-2"),
        ("a,b / degrees_north,degrees_C / 1,2", [], "a,b", "degrees_north,degrees_C"),
        ("a,b / min,day / 1,2", [], "a,b", "min,day"),
        ("Date,2024-01-01 / a,b / 1,2", ["Date,2024-01-01"], "a,b", ""),
        ("# a,b / # s,mV / 1,2", [], "a,b", "s,mV"),
        ("%RH,T / 1,2", [], "%RH,T", ""),
        ("% RH,T / 1,2", [], "RH,T", ""),
        ("Na,K / 1,2", [], "Na,K", ""),
        ("TOA5,st / n,RH / RN,% / ,Avg / 1,2", ["TOA5,st", ",Avg"], "n,RH", "RN,%"),
        ("#,b / 1,2", [], "#,b", ""),
        ("1st,2nd / 1,2", [], "1st,2nd", ""),
        ("Sales / 2024-01,2024-02 / 1,2", ["Sales"], "2024-01,2024-02", ""),
        (",2024-01-31,2024-02-29 / a,1,2", [], "2024-01-31,2024-02-29", ""),
        ("x-axis,1 / second,Volt / 1,2", [], "x-axis,1", "second,Volt"),
        ("Model,TDS / Length,2500 / t,CH1 / 1,2", ["Model,TDS", "Length,2500"], "t,CH1", ""),
        ("Unit,V, / Label,, / t,CH1 / 1,2", ["Unit,V", "Label"], "t,CH1", ""),
        ("Device,X1 /  / a,b / 1,2", ["Device,X1"], "a,b", ""),
        ("Operator:,Ann / a,b / 1,2", ["Operator:,Ann"], "a,b", ""),
        ('"a\nx",b / 1,2', [], "a\nx,b", ""),
    ],
)
def test_an_open_table_says_what_it_took(text, titles, names, units):
    reader = opened(lines(text))
    assert unwrap(reader.read(None, None)).tolist() == [[1, 2]]
    assert reader.get_titles() == titles
    assert ",".join(reader.get_column_names()) == names
    assert ",".join(reader.get_column_units()) == units


def test_a_table_with_text_is_listed_and_read_by_name(tmp_path):
    path = tmp_path / "logger.dat"
    path.write_text(lines(TOA5))
    with gt.open_file(path) as file:
        assert file.column_names == ("TIMESTAMP", "RECORD", "Batt", "Air", "Rain")
        assert file.column_units == ("TS", "RN", "Volts", "Deg C", "mm")
        assert file.titles == (TOA5.split(" / ")[0], '"","","Smp","Avg","Tot"')
        assert file.shape() == (1, 5)
        with fails("FORMAT", "line 5, column 1", "columns"):
            file[""]
    for columns in ["Air", "Batt"], [3, 2]:
        with gt.open_file(path, columns=columns) as file:
            assert (file[""].tolist(), file.column_units) == ([[2, 1]], ("Deg C", "Volts"))
    with pytest.raises(TypeError, match="names or places"):
        gt.load(path, columns=["Air", 2])
    assert opened("name,city\nAnn,Oslo\n").get_column_names() == ["name", "city"]
    assert opened("v,note\n" + "1,\n" * 99 + "2,odd\n").get_column_names() == ["v", "note"]


@pytest.mark.parametrize(("name", "unit"), [("T", "Deg C"), ("RH", "%"), ("RH", ""), ("Batt", "")])
def test_a_logger_s_title_may_be_as_wide_as_its_table(name, unit):
    reader = opened(
        lines(
            f'"TOA5","st","CR1000" / "TIMESTAMP","RECORD","{name}" / "TS","RN","{unit}" / '
            '"","","Smp" / "2024-01-01 00:00:00",0,1.5'
        ),
        columns=[1, 2],
    )
    assert (reader.get_column_names(), reader.get_column_units()) == (
        ["RECORD", name],
        ["RN", unit],
    )
    assert unwrap(reader.read(None, None)).tolist() == [[0, 1.5]]


def test_a_marker_matches_a_long_integer_exactly():
    most = 2**63 - 1
    assert_same(load_text(f"{most - 1}\n", missing_values=[str(most)]), np.array([[most - 1]]))


def test_names_choose_columns():
    check('"a" "b" / "r1" 1 2', [[2]], columns_by_name=["b"])
    check("Samples,2, / day,a,b / Mon,1,2", [[1]], columns_by_name=["a"])
    check("Place,,Values / day,site,pb / Mon,A,1", [[1]], columns_by_name=["pb"])
    check("id,2019 / x,1", [[1]], columns_by_name=["2019"], **PRESENT)
    for text, names, code, fragment in [
        ("a,b\n1,2\n", ["c"], "NAME", "the header has 'a', 'b'"),
        ("a,a\n1,2\n", ["a"], "NAME", "two columns"),
        ("1,2\n", ["a"], "NAME", "header_row"),
        ("a,b\n1,2\n", ["a", "a"], "INVALID_ARGUMENT", "twice"),
    ]:
        with fails(code, fragment):
            load_text(text, columns_by_name=names)
    assert csv_options(columns=[1], columns_by_name=["a"]).get_columns() == []
    assert csv_options(columns_by_name=["a"], columns=[1]).get_columns_by_name() == []


def test_integers_that_f64_would_round_are_exact():
    odd = 2**53 + 1
    for text, expected in [
        (f"id\n{odd}", np.array([[odd]])),
        (f'1;"{-odd:,}"\n'.replace(",", " "), np.array([[1, -odd]])),
        ("7\n" * 100000 + f"{odd}\n", np.array([[7]] * 100000 + [[odd]])),
        (f"{odd},{2**64 - 1}\n", np.array([[odd, 2**64 - 1]], np.uint64)),
        (f"{2**53},{2**80},0.5,{odd}.0\n", np.array([[2.0**53, 2.0**80, 0.5, 2.0**53]])),
    ]:
        assert_same(load_text(text), expected)
    for text in [f"{odd},nan", f"-1,{2**64 - 1}", f"{2**80 + 1}", f"1j,{odd}", "9" * 400]:
        with fails("FORMAT", "line 1, ", "would round", "cell_type"):
            load_text(text + "\n")
    check(f"{odd},0.5", [[0.5]], columns=[1])


def test_an_empty_row_is_found_wherever_threads_cut_the_text():
    rows, gaps = "1,2\n" * 32768, ",\n" * 100000
    assert at_any_thread_count(lambda: load_text(gaps + rows + gaps)).get_size() == 2 * 32768
    for extra in range(3):
        for gap in ",\n", gaps, ",\n" + "\n" * 300000:
            with fails("FORMAT", f"line {32769 + extra}, ", "keep_empty_rows"):
                load_text(rows + "1,2\n" * extra + gap + rows)


@pytest.mark.parametrize(
    ("name", "codec", "encoding"),
    [
        ("Скорость", "cp1251", "WINDOWS-1251"),
        ("速度", "shift-jis", "SHIFT_JIS"),
        ("größe", "cp1252", "WINDOWS-1252"),
        ("速度", "utf-16", "UTF-16"),
        ("v", "utf-16-be", "UTF-16BE"),
        ("v", "utf-32", "UTF-32"),
    ],
)
def test_text_is_utf8_unless_the_option_says(name, codec, encoding):
    text = f"{name},b\n1,2\n"
    with fails("FORMAT", "line 1:", "encoding"):
        load_text(text.encode(codec))
    assert opened(text.encode(codec), encoding=encoding).get_column_names() == [name, "b"]
    assert opened(text.encode("utf-8-sig")).get_column_names() == [name, "b"]


def test_a_stray_byte_is_found_anywhere():
    for n_rows in range(40):
        with fails("FORMAT", f"line {n_rows + 2}:", "encoding"):
            load_text(("é,v\n" + "é,1\n" * n_rows).encode() + b"\xe9,1\n" + b"a,1\n" * 20)
    with fails("FORMAT", "cut short", "encoding"):
        load_text("1,2\n".encode("utf-16")[:-1], encoding="UTF-16")
