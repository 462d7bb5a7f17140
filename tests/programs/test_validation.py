"""Every fault has its place and a hint."""

import re

import numpy as np
import pytest
from gi.repository import GTensor

from support.arrays import fails
from support.programs import HEADER
from support.random_programs import RandomProgram

Program = GTensor.Program
# The body starts at line 10.
START = f"""{HEADER}workgroup_size 8
read x: f32[]
read n: i32[]
read_write out: f32[]
read_write counts: i32[]
read_write bytes: ui8[]
uniform scale: f32
workgroup tile: i32[8]
"""

# The body, the place, the code, and part of the message.
BODIES = [
    ("let = 1", "10:5", "SYNTAX", "expected a name"),
    ("let a", "10:6", "SYNTAX", "needs a value from the start"),
    ("let for = 1", "10:5", "SYNTAX", "'for' is a reserved word"),
    ("var a: f33 = 1", "10:8", "TYPE", "did you mean 'f32'"),
    ("lte a = 1", "10:1", "SYNTAX", "did you mean 'let'"),
    ("out[0] == 1", "10:8", "SYNTAX", "did you mean 'buffer[i] = value'"),
    ("out[0, 1] = 1", "10:6", "SYNTAX", "takes one index"),
    ("out[0] = x[1:2]", "10:13", "SYNTAX", "takes one index"),
    ("out[0] = x[1][2]", "10:14", "SYNTAX", "takes one index"),
    ("out[0] = 1 2", "10:12", "SYNTAX", "forget an operator"),
    ("out[0] = (1", "10:12", "SYNTAX", "close the bracket at line 10, column 10"),
    ("out[0] = max(1, 2)", "10:10", "SYNTAX", "did you mean 'maximum'"),
    ("out[0] = sum(x)", "10:10", "SYNTAX", "write a loop"),
    ("out[0] = globalid(0)", "10:10", "SYNTAX", "did you mean 'global_id'"),
    ("out[0] = global_id()", "10:20", "SYNTAX", "expected an axis"),
    ("out[0] = len(1)", "10:14", "SYNTAX", "expected a buffer"),
    ("3 = 4", "10:1", "SYNTAX", "expected a statement"),
    ("exp(1)", "10:1", "SYNTAX", "this value is not used"),
    ("atomic_add(counts, 1)", "10:18", "SYNTAX", "as in x[i]"),
    ("atomic_compare_exchange(counts[0], 1)", "10:37", "SYNTAX", "the expected value and"),
    ("barrier", "10:8", "SYNTAX", "did you mean 'barrier()'"),
    ("return 1", "10:8", "SYNTAX", "by storing them"),
    ("while true:\n    pass", "10:1", "SYNTAX", "loops are bounded"),
    ("for i in 3:\n    pass", "10:10", "SYNTAX", "range(start, stop, step)"),
    ("if scale = 1:\n    pass\nelse:\n    pass", "10:10", "SYNTAX", "did you mean '=='"),
    ("if true\n    pass", "10:8", "SYNTAX", "a colon"),
    ("if true:\npass", "10:1", "SYNTAX", "write 'pass'"),
    ("if true: if true: pass", "10:10", "SYNTAX", "a line of its own"),
    ("if true: pass\nelse if true:\n    pass", "11:6", "SYNTAX", "did you mean 'elif'"),
    ("else:\n    pass", "10:1", "SYNTAX", "as far as its 'if'"),
    ("pass\n    pass\n    pass\npass", "11:5", "SYNTAX", "start at column 1"),
    ("if true:\n    pass\n  pass", "12:3", "SYNTAX", "start at column 5"),
    ("if true:\n\tpass\nelse:\n    pass", "13:5", "SYNTAX", "tabs and spaces"),
    ("return\nread y: f32[]", "11:1", "SYNTAX", "move it to the top"),
    ("read y: f32", "10:12", "SYNTAX", "such as f32[]"),
    ("read y: f32[4]", "10:13", "SYNTAX", "gives the length at launch"),
    ("read y: f32[bytes]", "10:13", "SYNTAX", "gives the length at launch"),
    ("unchecked", "10:1", "SYNTAX", "starts no statement"),
    ("uniform y: f32[]", "10:15", "SYNTAX", "a uniform is one number"),
    ("workgroup y: f32[0]", "10:18", "SYNTAX", "a fixed length"),
    ("workgroup_size 4", "10:1", "SYNTAX", "remove this or line 2"),
    ("read x: i8[]", "10:6", "SYNTAX", "already defined, at line 3"),
    ("var a = 1\nvar a = 2", "11:1", "SYNTAX", "assign to it with '=' alone"),
    ("for scale in range(2): pass", "10:1", "SYNTAX", "already defined, at line 8"),
    ("out[0] = scael", "10:10", "SYNTAX", "unknown name 'scael'; did you mean 'scale'"),
    ("out[global_id] = 1", "10:5", "SYNTAX", "did you mean 'global_id(0)'"),
    ("total = 1", "10:1", "SYNTAX", "define it with 'let' or 'var'"),
    ("if true: let inner = 1\nout[0] = inner", "11:10", "SYNTAX", "unknown name 'inner'"),
    ("break", "10:1", "SYNTAX", "in no loop"),
    ("out[0] = 1 + atomic_add(counts[0], 1)", "10:14", "SYNTAX", "name its result first"),
    ("out[0] = atomic_add(counts[0], 1)", "10:10", "SYNTAX", "name its result first"),
    ("x[0] = 1", "10:1", "READ_ONLY", "did you mean 'read_write' at line 3"),
    ("atomic_add(n[0], 1)", "10:1", "READ_ONLY", "'n' is read-only"),
    ("let a = 1\na = 2", "11:1", "READ_ONLY", "did you mean 'var'"),
    ("scale = 2", "10:1", "READ_ONLY", "copy it to a 'var'"),
    ("for i in range(2): i += 1", "10:20", "READ_ONLY", "copy it to a 'var'"),
    ("out = 2", "10:1", "READ_ONLY", "store to an element"),
    ("out[0] = x", "10:10", "TYPE", "as in x[i]"),
    ("out[0] = scale[0]", "10:10", "TYPE", "use its name alone"),
    ("out[0] = len(scale)", "10:10", "TYPE", "has no elements"),
    ("out[4 / 2] = 1", "10:7", "TYPE", "did you mean '//'"),
    ("out[0] = x[true]", "10:12", "TYPE", "an index is an integer, not bool"),
    ("counts[0] = x[0]", "10:1", "TYPE", "convert it with i32(...)"),
    ("var total = 0\ntotal += x[0]", "11:1", "TYPE", "'total' holds i64, and this value is f32"),
    ("out[0] = x[0] ^ 2", "10:15", "TYPE", "did you mean '**'"),
    ("if n[0]: pass", "10:1", "TYPE", "as with '!= 0'"),
    ("for i in range(scale): pass", "10:1", "TYPE", "range takes integers, not f32"),
    ("for i in range(bytes[0], 0, -1): pass", "10:1", "TYPE", "no integer type in common"),
    ("for i in range(n[0], ui64(3)): pass", "10:1", "TYPE", "no integer type in common"),
    ("atomic_add(bytes[0], 1)", "10:1", "TYPE", "doesn't take the ui8 of 'bytes'"),
    ("atomic_or(out[0], 1)", "10:1", "TYPE", "doesn't take the f32 of 'out'"),
    ("out[0] = bitcast(x[0], i64)", "10:10", "TYPE", "of one width"),
    ("bytes[0] = 256", "10:1", "OVERFLOW", "out of range for the ui8"),
    ("out[0] = bytes[0] + 256", "10:19", "OVERFLOW", "widen the other operand"),
    ("out[global_id(3)] = 1", "10:5", "AXIS", "0, 1 or 2"),
    ("out[local_id(n[0])] = 1", "10:5", "AXIS", "0, 1 or 2"),
    ("for i in range(1, 2, 0): pass", "10:1", "INVALID_ARGUMENT", "step is 0"),
    ("workgroup big: f64[4093]", "10:11", "LIMIT", "32768 bytes"),
    ("workgroup big: f64[18446744073709551615]", "10:11", "LIMIT", "32768 bytes"),
    ("".join(f"uniform u{i}: i8\n" for i in range(35)), "43:9", "LIMIT", "40 buffers"),
    (f"out[0] = {'x[' * 300}0{']' * 300}", "10:522", "LIMIT", "limit of 256"),
    ("".join(f"{' ' * i}if true:\n" for i in range(900)), "111:102", "LIMIT", "limit of 100"),
    ("if true: pass\n" + "elif true: pass\n" * 9000, "110:12", "LIMIT", "limit of 100"),
    ("out[0]=-1\n" * 60000, "50010:1", "LIMIT", "100000 nodes"),
]
TEXTS = [
    ("", "1:1", "SYNTAX", "starts with the line 'program version 1'"),
    ("read x: f32[]", "1:1", "SYNTAX", "starts with the line 'program version 1'"),
    ("program version 1.5", "1:17", "SYNTAX", "expected a version"),
    ("program version 2\n$ new syntax", "1:17", "NOT_SUPPORTED", "version 1, not 2"),
    (f"{HEADER}workgroup_size 0", "2:16", "SYNTAX", "a size of 1 or more"),
    (f"{HEADER}workgroup_size 1, 1, 1, 1", "2:23", "SYNTAX", "at most three axes"),
    (f"{HEADER}workgroup_size 33, 32", "2:1", "LIMIT", "1024 invocations"),
    (f"{HEADER}workgroup_size 4294967296, 4294967296", "2:1", "LIMIT", "1024 invocations"),
    (f"{HEADER}workgroup_size 1, 1, 65", "2:1", "LIMIT", "third axis"),
    *[(START + body, *rest) for body, *rest in BODIES],
]


def places(text):
    return [":".join(re.findall(r"\d+", fault)[:2]) for fault in Program.validate(text)]


@pytest.mark.parametrize(("text", "place", "code", "part"), TEXTS, ids=[row[3] for row in TEXTS])
def test_fault(text, place, code, part):
    assert places(text) == [place], Program.validate(text)
    assert re.fullmatch(r"line \d+, column \d+: .+; .+", Program.validate(text)[0])
    with fails(code, part, "parse: line"):
        Program.parse(text)


def test_all_faults_are_listed_in_order_with_none_that_follows_from_another():
    body = """let a = first + second
var b = a * 2
b += x[a]
if local_id(0) > 0: barrier()
for i in range(a):
    x[0.5] = i
    if b: counts[i] = 0.5
"""
    assert places(START + body) == ["10:9", "10:17", "13:21", "15:5", "15:7", "16:11"]
    with fails("SYNTAX", "\n".join(Program.validate(START + body))):
        Program.parse(START + body)


def test_reading_goes_on_after_a_fault_of_syntax():
    body = "let a = * 2\nif a >:\n    out[0] = 1 +\n    ? b\nelse:\n    return 3\nout[1] = a"
    assert places(START + body) == ["10:9", "11:7", "12:17", "13:5", "15:12"]


def test_the_list_has_an_end():
    faults = Program.validate(START + "x[0] = unknown\n" * 20000)
    assert (len(faults), faults[-1]) == (101, "there are more faults than these 100")
    with fails("LIMIT", "1 MB"):
        Program.parse(HEADER + " " * 2**20)
    with fails("LIMIT", "once printed"):
        Program.parse(
            f"{START}let {'a' * 1000}=1\n"
            + "".join(f"out[0]=1<{'a' * 1000}<2\n" for _ in range(600))
        )


LOOP = "for i in range(4):\n    "
DIVERGENT = [
    ("if local_id(0) < 4: barrier()", "'if' at line 10 depends on local_id"),
    ("if global_id(0) < 4: pass\nelse: barrier()", "'if' at line 10 depends on global_id"),
    ("if x[local_id(0)] > 0:\n    if scale > 0: barrier()", "'if' at line 10 depends on local"),
    ("if tile[0] > 0: barrier()", "depends on the contents of 'tile'"),
    ("if counts[0] > 0: barrier()", "depends on the contents of 'counts'"),
    ("let a = atomic_add(tile[0], 1)\nif a > 0: barrier()", "the contents of 'tile'"),
    ("for i in range(local_id(0)): barrier()", "'for' at line 10 depends on local_id"),
    ("for i in range(0, 9, local_id(0)):\n    for k in range(2): barrier()", "'for' at line 10"),
    ("if local_id(0) > 0: return\nbarrier()", "'return' at line 10"),
    ("if local_id(0) > 0: return\nif scale > 0: return\nbarrier()", "'return' at line 1"),
    (f"{LOOP}barrier()\n    if local_id(0) > i: return", "'return' at line 12"),
    (f"{LOOP}barrier()\n    for k in range(local_id(0)): return", "'return' at line 12"),
    (f"{LOOP}barrier()\n    if local_id(0) > i: break", "'break' at line 12"),
    (f"{LOOP}if local_id(0) > i: continue\n    barrier()", "'continue' at line 11"),
    (f"{LOOP}barrier()\n    if local_id(0) > i: continue\n    break", "'break' at line 13"),
    ("var a = 0\nif local_id(0) > 0: a = 1\nif a > 0: barrier()", "'if' at line 12"),
    ("var a = 0\nfor i in range(local_id(0)): a += 1\nif a > 0: barrier()", "'if' at line 12"),
    (f"var a = 0\n{LOOP}a += 1\n    if local_id(0) > i: break\nif a > 1: barrier()", "line 14"),
    (f"var a = 0\n{LOOP}if local_id(0) > i: continue\n    a += 1\nif a > 1: barrier()", "line 14"),
    (f"var a = 0; var b = 0\n{LOOP}if a > 0: barrier()\n    a = b\n    b = local_id(0)", "line 12"),
    ("if false and local_id(0) > 0: barrier()", "'if' at line 10"),
]
UNIFORM = [
    "if group_id(0) < n_groups(0) - 1 and scale * len(x) > group_size(0): barrier()",
    "for i in range(n[group_id(0)]):\n    if i % 2 == 0: barrier()",
    "if local_id(0) > 0: tile[0] = 1\nbarrier()",
    "if group_id(0) > 0: return\nbarrier()",
    "var a = 2\nfor i in range(a): barrier()\nif local_id(0) > 0: return\na = 3",
    f"var a = 8\n{LOOP}a //= 2\n    if a < 2: break\n    barrier()",
    f"{LOOP}barrier()\n    if local_id(0) > i: continue\n    tile[i] = 1\nbarrier()",
    f"{LOOP}for k in range(4):\n        if local_id(0) > k: break\n    barrier()",
    f"{LOOP}for k in range(4):\n        if local_id(0) > k: continue\n    barrier()",
    f"{LOOP}barrier()\n{LOOP}if local_id(0) > i: return",
]


@pytest.mark.parametrize(("body", "cause"), DIVERGENT)
def test_a_barrier_in_divergent_flow(body, cause):
    line = 10 + body[: body.index("barrier")].count("\n")
    assert [place.partition(":")[0] for place in places(START + body)] == [str(line)]
    with fails("INVALID_ARGUMENT", "only part of a workgroup may reach this barrier", cause):
        Program.parse(START + body)


@pytest.mark.parametrize("body", UNIFORM)
def test_a_barrier_in_uniform_flow(body):
    assert Program.validate(START + body) == []


def test_damaged_programs_are_refused_or_print_back(rng):
    text = RandomProgram(np.random.default_rng(0), length=6).text
    tokens = re.findall(r"\w+|\n *|.", text)
    n_valid = 0
    for _ in range(1500):
        damaged = list(tokens)
        for at in rng.integers(len(tokens) - 9, size=rng.integers(1, 3)):
            damaged[at : at + rng.integers(3)] = rng.choice(tokens, rng.integers(2))
        faults = Program.validate("".join(damaged))
        assert all(re.match(r"line \d+, column \d+: ", fault) for fault in faults)
        if not faults:
            n_valid += 1
            program = Program.parse("".join(damaged))
            assert Program.parse(str(program)) == program
    assert 50 < n_valid < 1000
