"""Parsing, printing and the messages about text."""

import ast
import math
import re

import numpy as np
import pytest
from gi.repository import GLib, GTensor

from support.arrays import ALL, data_type, tensor
from support.expressions import OPERATIONS, Expression, evaluate

parse = Expression.parse
Scalar = GTensor.Scalar

PYTHON_OPERATORS = {
    ast.Or: "logical_or",
    ast.And: "logical_and",
    ast.Not: "logical_not",
    ast.Eq: "eq",
    ast.NotEq: "ne",
    ast.Lt: "lt",
    ast.LtE: "le",
    ast.Gt: "gt",
    ast.GtE: "ge",
    ast.BitOr: "bitwise_or",
    ast.BitXor: "bitwise_xor",
    ast.BitAnd: "bitwise_and",
    ast.LShift: "bitwise_left_shift",
    ast.RShift: "bitwise_right_shift",
    ast.Add: "add",
    ast.Sub: "subtract",
    ast.Mult: "multiply",
    ast.Div: "divide",
    ast.FloorDiv: "floor_divide",
    ast.Mod: "remainder",
    ast.UAdd: "positive",
    ast.USub: "negative",
    ast.Invert: "bitwise_invert",
    ast.Pow: "pow",
}
INFIXES = "or and == != < <= > >= | ^ & << >> + - * / // % **".split()


def pick(rng, choices):
    return choices[rng.integers(len(choices))]


def random_text(rng, depth, atoms, infixes, prefixes):
    """Brackets are rare, so precedence decides. Some of it is not Python."""

    def inner():
        return random_text(rng, depth - 1, atoms, infixes, prefixes)

    draw = rng.random()
    if depth == 0 or draw < 0.1:
        return pick(rng, atoms)
    if draw < 0.2:
        return f"({inner()})"
    if draw < 0.4:
        return pick(rng, prefixes) + inner()
    if draw < 0.47:
        return f"{inner()} if {inner()} else {inner()}"
    return f"{inner()} {pick(rng, infixes)} {inner()}"


def from_ast(node):
    def call(operator, *operands):
        return Expression.call(PYTHON_OPERATORS[type(operator)], operands)

    def fold(operator, operands):
        return (
            call(operator, fold(operator, operands[:-1]), operands[-1])
            if operands[1:]
            else operands[0]
        )

    match node:
        case ast.Name(name):
            return Expression.input(name)
        case ast.UnaryOp(operator, a):
            return call(operator, from_ast(a))
        case ast.BinOp(a, operator, b):
            return call(operator, from_ast(a), from_ast(b))
        case ast.BoolOp(operator, values):
            return fold(operator, list(map(from_ast, values)))
        case ast.Compare(first, operators, others):
            values = list(map(from_ast, [first, *others]))
            return fold(ast.And(), list(map(call, operators, values, values[1:])))
        case ast.IfExp(condition, a, b):
            return Expression.call("where", list(map(from_ast, [condition, a, b])))


def test_precedence_is_pythons(rng):
    n_refused = 0
    for _ in range(1500):
        text = random_text(rng, 4, "abcd", INFIXES, ["-", "+", "~", "not "])
        try:
            tree = ast.parse(text, mode="eval").body
        except SyntaxError:
            n_refused += 1
            with pytest.raises(GLib.Error, match=r"line 1, column \d+"):
                parse(text)
        else:
            assert parse(text).equal(from_ast(tree)), text
    assert 100 < n_refused < 750


def test_signed_numbers_mean_what_they_do_in_python(rng):
    atoms = ["2.0", "3.", ".5", "1_0.0", "25e-1", "-1.5", "0.25"]
    n_compared = 0
    for _ in range(500):
        text = random_text(rng, 3, atoms, ["+", "-", "*", "/", "**"], ["-", "+"])
        try:
            expected = eval(text)
        except (ArithmeticError, SyntaxError):
            continue
        if isinstance(expected, float) and " if " not in text:
            assert evaluate(text).item() == pytest.approx(expected, rel=1e-12), text
            n_compared += 1
    assert n_compared > 200


@pytest.mark.parametrize(
    "text",
    "0 0x_ff 0XFF 0o17 0b1_01 1_000 1e3 1E-3 1.e2 2j 1.5J 1e999 True 18446744073709551615 "
    "-9223372036854775808 -2**2 (-2)**2 2**-1.0 --3 5e-324".split(),
)
def test_numbers(text):
    value, expected = evaluate(text).item(), eval(text)
    assert (value, type(value)) == (expected, type(expected))


@pytest.mark.parametrize(
    "text",
    [
        "y = x + 1\n\ny * y\n",
        "\ufeff# squared\r\ny = x + 1  # shifted\r\n\r\n\ty * y;\r\n",
        "y = (x\n  + 1)\ry = y \\\n * y",
        "x = x + 1; unused = sin(z); (x * x,)",
        "größe\u00a0=\u00a0add(x, 1,); größe * größe",
    ],
)
def test_statements(text):
    assert parse(text).equal(parse("(x + 1) * (x + 1)"))


@pytest.mark.parametrize("name", ["'a\\tb'", '"it\'s"', "'\\\\n\\n\\r'", "'\\d'", "'\\''"])
@pytest.mark.filterwarnings("ignore:invalid escape")
def test_strings_are_read_as_python_reads_them(name):
    expected = Expression.input("x").reduce_axes("sum", [], [eval(name)], False)
    assert parse(f"sum(x, axis={name})").equal(expected)


def test_inputs_and_outputs():
    expression = parse("q = b // a; r = b % a; dead = c; q, r, q + z")
    assert expression.get_input_names() == ["b", "a", "z"]
    assert expression.get_output_names() == ["q", "r", ""]
    assert expression.get_output(1).equal(parse("b % a"))
    assert not expression.get_output(0).equal(parse("a // b"))
    assert not expression.equal(None)
    assert Expression().equal(parse("0"))


def test_substitution_is_simultaneous():
    swapped = parse("a - b * c").substitute(
        ["a", "b", "z"], [parse("b"), parse("a + 1"), parse("0")]
    )
    assert swapped.equal(parse("b - (a + 1) * c"))


def literals():
    doubles = [0.0, -0.0, 1.0, -1.5, 0.1, 1e22, 5e-324, math.pi, math.inf, -math.inf]
    doubles += [math.nan, -math.nan]
    return [
        *map(Scalar.from_boolean, [True, False]),
        *map(Scalar.from_int64, [0, 1, -1, 2**63 - 1, -(2**63)]),
        *map(Scalar.from_uint64, [0, 7, 2**63, 2**64 - 1]),
        *map(Scalar.from_double, doubles),
        *(Scalar.from_complex(a, b) for a, b in zip(doubles, reversed(doubles), strict=True)),
        *(Scalar.from_string(data_type(name), "3") for name in ALL[1:]),
    ]


AXIS_NAMES = ["row", "", "it's", 'a "b"', "\\", "\\n", "two\nlines\r", "\t", "größe", "#;)"]
INPUT_NAMES = ["x", "t1", "t2", "sum", "f32", "axis", "_", "e", "j", "größe", "_0"]
REDUCTIONS = "sum prod mean min max argmin all count_nonzero var std logsumexp nanmean".split()


def random_expression(rng, size):
    nodes = [*map(Expression.input, INPUT_NAMES), *map(Expression.literal, literals())]
    nodes = [nodes[i] for i in rng.permutation(len(nodes))[:6]]
    operators = list(PYTHON_OPERATORS.values())

    def operand():
        return pick(rng, nodes[-2:] if rng.random() < 0.5 else nodes)

    for draw in rng.random(size):
        name, keeps = pick(rng, REDUCTIONS), bool(rng.integers(2))
        if draw < 0.05:
            nodes.append(operand().astype(data_type(pick(rng, ALL))))
        elif draw < 0.1:
            nodes.append(operand().reduce(name, keeps))
        elif draw < 0.2:
            axes = rng.integers(-3, 3, rng.integers(3)).tolist()
            names = [pick(rng, AXIS_NAMES) for _ in range(rng.integers(3))]
            nodes.append(operand().reduce_axes(name, axes, names, keeps))
        else:
            name = pick(rng, operators if draw < 0.85 else list(OPERATIONS))
            nodes.append(Expression.call(name, [operand() for _ in range(OPERATIONS[name])]))
    outputs = [operand() for _ in range(rng.integers(1, 4))]
    return Expression.group(outputs, [pick(rng, ["", "", "x", "t1", "out"]) for _ in outputs])


def test_text_parses_back(rng):
    for _ in range(500):
        expression = random_expression(rng, rng.integers(25))
        text = expression.to_string()
        assert "\n" not in text and "\r" not in text
        assert parse(text).equal(expression), text


def test_every_literal_parses_back():
    for literal in map(Expression.literal, literals()):
        for expression in (literal, Expression.call("pow", [literal, literal])):
            assert parse(expression.to_string()).equal(expression), expression.to_string()


@pytest.mark.parametrize(
    "text",
    [
        "2 * a + 3 * b * c - a / (1 + b * b)",
        "a - (b - c), (a ** b) ** c, a ** -b, (a < b) < c, (not a) + 1",
        "m = max(x, axis=-1, keepdims=true); e = exp(x - m); e / sum(e, axis=-1, keepdims=true)",
        "var(astype(x, f64), axis=(0, 'time'), correction=1.0)",
    ],
)
def test_plain_text_prints_as_it_was_written(text):
    assert parse(text).to_string() == text


def test_graphviz():
    dot = parse("d = a - 2; y = sum(d * d, axis='\"'); y, d").to_graphviz()
    labels = dict(re.findall(r'(\w+) \[label="((?:[^"\\]|\\.)*)"', dot))
    edges = [(labels[a], labels[b]) for a, b in re.findall(r"(\w+) -> (\w+);", dot)]
    total = "y = sum, axis='\\\"'"
    assert dot.startswith("digraph ") and dot.endswith("}\n")
    assert edges == [
        ("a", "d = subtract"),
        ("2", "d = subtract"),
        ("d = subtract", "multiply"),
        ("d = subtract", "multiply"),
        ("multiply", total),
        (total, "y"),
        ("d = subtract", "d"),
    ]


# A ` marks the place that the message must give.
FAULTS = [
    ("`", "SYNTAX", "expected a value, but the text ends; did you mean a name"),
    ("x +`\ny", "SYNTAX", "the line ends"),
    ("y = x\r\n  y * (x + 1`", "SYNTAX", "close the bracket at line 2, column 7"),
    ("x + 1`)", "SYNTAX", "did you forget a '('"),
    ("2`x", "SYNTAX", "did you mean to put '*'"),
    ("größe = 1; größe `größe", "SYNTAX", "expected an operator, not 'größe'"),
    ("x + 1 `= 2", "SYNTAX", "did you mean '=='"),
    ("y = 1`,5; y", "SYNTAX", "a decimal point"),
    ("x`[0]", "SYNTAX", "index a tensor first"),
    ("np`.exp(x)", "SYNTAX", "plain names"),
    ("x `@ x", "SYNTAX", "multiply matrices first"),
    ("x `&& x", "SYNTAX", "did you mean 'and'"),
    ("`!x", "SYNTAX", "did you mean 'not'"),
    ("x `? 1 : 2", "SYNTAX", "did you mean where("),
    ("x `\u2212 1", "SYNTAX", "did you mean '-'"),
    ("x`²", "SYNTAX", "did you mean '** 2'"),
    ("x `\u200b+ 1", "SYNTAX", "invisible character U+200B"),
    ("x if x`", "SYNTAX", "expected 'else'"),
    ("x + `not x", "SYNTAX", "not the word 'not'"),
    ("`pi = 3; x", "SYNTAX", "'pi' is a reserved word"),
    ("`x + 1; x", "SYNTAX", "only the last statement"),
    ("`0x", "SYNTAX", "needs digits"),
    ("`18446744073709551616", "OVERFLOW", "did you mean a float"),
    ("-`9223372036854775809", "OVERFLOW", "did you mean a float"),
    ("1 + `sqr(x)", "SYNTAX", "unknown function 'sqr'; did you mean 'sqrt'"),
    ("`Exp(x)", "SYNTAX", "did you mean 'exp'"),
    ("`arctan2(x, x)", "SYNTAX", "did you mean 'atan2'"),
    ("`frobnicate(x)", "SYNTAX", "there are the elementwise operations"),
    ("`hypot(x)", "SYNTAX", "takes 2 operands, not 1; did you mean hypot(a, b)"),
    ("`exp(x, x, x, x, x)", "SYNTAX", "takes 1 operand, not 5"),
    ("max(x, `x)", "SYNTAX", "did you mean minimum or maximum"),
    ("sum(x, `keepdim=true)", "SYNTAX", "did you mean 'keepdims'"),
    ("sum(x, `correction=1)", "SYNTAX", "did you mean 'axis' or 'keepdims'"),
    ("sum(x, 0, `1)", "SYNTAX", "did you mean axis=(0, 1)"),
    ("sum(x, 0, `axis=1)", "SYNTAX", "given twice"),
    ("sum(x, keepdims=`1)", "SYNTAX", "expected true or false"),
    ("sum(x, axis=`row)", "SYNTAX", "a name in quotes"),
    ("sum(x, axis=`'row)", "SYNTAX", "did you forget its closing '"),
    ("sum(x, axis=`4294967296)", "AXIS", "out of range"),
    ("astype(x`)", "SYNTAX", "did you mean astype(x, f32)"),
    ("astype(x, `f33)", "TYPE", "did you mean 'f32'"),
    ("x + `wieght", "SYNTAX", "unknown input 'wieght'; did you mean 'weight'"),
    ("total = sum(x)\nx / `totl", "SYNTAX", "did you mean 'total'"),
    ("`something", "SYNTAX", "did you mean one of"),
    ("x `^ 2", "TYPE", "did you mean '**'"),
    ("x > 0 `& x < 1", "TYPE", "did you mean brackets"),
    ("`floor(x * 1j)", "TYPE", "convert it first"),
    ("ui8(x) `+ 256", "OVERFLOW", "widen the other operand"),
    ("x `- sum(x, axis=1)", "NAME", "did you mean keepdims=true"),
    ("x `* weight", "SHAPE", "[2, 3] and [4]"),
    ("`sum(x, axis=2)", "AXIS", "out of range"),
    ("`sum(x, axis=(0, 'row'))", "AXIS", "twice"),
    ("`sum(x, axis='colum')", "NAME", "did you mean 'column'"),
]


@pytest.mark.parametrize(("marked", "code", "hint"), FAULTS)
def test_a_fault_has_a_place_and_a_hint(marked, code, hint):
    before = marked.partition("`")[0].split("\n")
    x = tensor(np.ones((2, 3)), names=["row", "column"])
    with pytest.raises(GLib.Error) as raised:
        evaluate(marked.replace("`", ""), x=x, weight=np.ones(4))
    assert raised.value.code == getattr(GTensor.Error, code)
    assert f"line {len(before)}, column {len(before[-1]) + 1}: " in raised.value.message
    assert hint in raised.value.message


def test_damaged_text_is_refused_or_parses_back(rng):
    pieces = re.findall(r"\w+|.", " ".join(text for text, _, _ in FAULTS).replace("`", ""), re.S)
    whole = re.findall(r"\w+|.", "m = var(f32(x), (0, 'a'), correction=1); (-2**m, complex(1, 2))")
    n_parsed = 0
    for _ in range(3000):
        parts = list(whole)
        for _ in range(rng.integers(1, 4)):
            start = rng.integers(len(parts))
            parts[start : start + rng.integers(3)] = [pick(rng, pieces)] * rng.integers(2)
        try:
            expression = parse("".join(parts))
        except GLib.Error as error:
            assert re.match(r"parse: line \d+, column \d+: ", error.message), "".join(parts)
        else:
            assert parse(expression.to_string()).equal(expression), "".join(parts)
            n_parsed += 1
    assert n_parsed > 100


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda x: Expression.input("2x"), "'2x' is not a name"),
        (lambda x: Expression.input("nan"), "reserved word"),
        (lambda x: Expression.call("ad", [x, x]), "did you mean 'add'"),
        (lambda x: Expression.call("add", [x]), "takes 2 operands, not 1"),
        (lambda x: Expression.call("sum", [x]), "did you mean reduce"),
        (lambda x: Expression.call("exp", [parse("x, x")]), "choose one with get_output"),
        (lambda x: x.reduce("exp", False), "exp is not a reduction"),
        (lambda x: x.get_output(1), "out of range for 1 outputs"),
        (lambda x: x.substitute(["x", "x"], [x, x]), "given twice"),
        (lambda x: Expression.group([], []), "no outputs"),
        (lambda x: Expression.group([x], ["a", "b"]), "2 names for 1 outputs"),
        (lambda x: x.evaluate(["x"], [], None), "1 names for 0 inputs"),
        (lambda x: evaluate("1, 2"), "did you mean evaluate_all"),
    ],
)
def test_faulty_calls(attempt, message):
    with pytest.raises(GLib.Error, match=message):
        attempt(Expression.input("x"))
