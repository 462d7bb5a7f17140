"""Programs made by calls."""

from pathlib import Path

import numpy as np
import pytest
from gi.repository import GTensor

from support.arrays import data_type, fails
from support.programs import launch

Builder, Expression, Kind = GTensor.ProgramBuilder, GTensor.Expression, GTensor.BufferKind
F32, F64, I32 = map(data_type, ["f32", "f64", "i32"])
name, element, value = Expression.input, Builder.element, Builder.parse_value


@pytest.fixture
def builder():
    builder = Builder.new()
    builder.add_buffer("x", Kind.READ, F32, 0)
    builder.add_buffer("out", Kind.READ_WRITE, F64, 0)
    return builder


def test_calls_make_what_text_does(builder):
    builder.set_workgroup_size([4, 2])
    builder.add_buffer("counts", Kind.READ_WRITE, I32, 0)
    builder.add_buffer("größe", Kind.UNIFORM, I32, 0)
    builder.add_buffer("tile", Kind.WORKGROUP, F32, 8)
    lane, half, group = name("lane"), name("half"), Builder.id("group_id", 0)
    builder.add_let("lane", None, value("local_id(1) * group_size(0)") + Builder.id("local_id", 0))
    builder.add_let("at", I32, group * Builder.buffer_length("tile") + lane)
    builder.add_var("total", F32, 0)
    builder.add_var("n_skipped", None, 0)
    with builder.loop(
        "i", name("at"), Builder.buffer_length("x"), Builder.id("n_groups", 0) * 8
    ) as i:
        x = element("x", i)
        with builder.when(x.isnan()):
            builder.add_assign("n_skipped", name("n_skipped") + 1)
            builder.add_continue()
            builder.begin_else()
            with builder.when((x < -1e30).logical_or(x.isfinite().logical_not())):
                builder.add_break()
                builder.begin_else()
                builder.add_assign("total", name("total") + (x > 0).where(x**2, -x))
    builder.add_store("tile", lane, name("total"))
    with builder.loop("level", 3) as level:
        builder.add_barrier()
        builder.add_let("half", None, 4 >> level)
        with builder.when(lane < half):
            builder.add_store("tile", lane, element("tile", lane) + element("tile", lane + half))
    builder.add_atomic(Builder.atomic("atomic_add", "counts", [0, name("n_skipped")]))
    with builder.when(
        Expression.parse("a != 0 or lane > 0").substitute(["a"], [value("global_id(1)")])
    ):
        builder.add_return()
    builder.add_let("ticket", None, Builder.atomic("atomic_max", "counts", [1, name("größe")]))
    with builder.loop("unused", 0, 2):
        pass
    builder.add_store("out", group, element("tile", 0).astype(F64) / 2)
    builder.add_store("counts", 2, Builder.bitcast(value("f32(1)"), I32) >> 23)

    text = (Path(__file__).parent / "version-1.kernel").read_text()
    for target in ("n_skipped", "tile[lane]"):
        text = text.replace(f"{target} +=", f"{target} = {target} +")
    assert str(builder) == str(builder.build()) == text


def test_shared_and_deep_values_stay_small(builder):
    total = element("x", 0).astype(F64)
    for _ in range(200):
        total = total + total
    for _ in range(5000):
        total = -total
    builder.add_store("out", 0, total)
    builder.add_let("t1", None, 1)
    assert len(str(builder)) < 20000
    assert (
        launch(builder.build(), 1, {"x": np.float32([3]), "out": np.zeros(1)})["out"]
        == 3 * 2.0**200
    )


def test_faults_have_the_places_of_the_printed_text(builder):
    builder.add_store("x", 0, name("missing"))
    with fails("READ_ONLY", "build: line 6, column 1: the buffer 'x'", "line 6, column 8: unknown"):
        builder.build()
    assert str(builder).splitlines()[5] == "x[0] = missing"


@pytest.mark.parametrize(
    ("call", "code", "part"),
    [
        (lambda b: b.set_workgroup_size([]), "SHAPE", "one to three sizes"),
        (lambda b: b.set_workgroup_size([2, 0]), "SHAPE", "[2, 0]"),
        (lambda b: b.add_buffer("t", Kind.WORKGROUP, F32, 0), "SHAPE", "1 or more"),
        (lambda b: b.add_buffer("t", Kind.READ, F32, 4), "SHAPE", "any other 0"),
        (lambda b: b.add_buffer("a\nreturn", Kind.READ, F32, 0), "SYNTAX", "is not a name"),
        (lambda b: b.add_let("break", None, 1), "SYNTAX", "reserved"),
        (
            lambda b: b.add_store("out", 0, Expression.parse("1, 2")),
            "INVALID_ARGUMENT",
            "2 outputs",
        ),
        (lambda b: b.add_atomic(name("a")), "INVALID_ARGUMENT", "not an atomic"),
        (lambda b: b.begin_for("i", []), "INVALID_ARGUMENT", "one to three"),
        (lambda b: b.begin_else(), "INVALID_ARGUMENT", "first of an if"),
        (lambda b: b.end_block(), "INVALID_ARGUMENT", "no block"),
        (lambda b: element("a b", 0), "SYNTAX", "is not a name"),
        (lambda b: Builder.id("exp", 0), "INVALID_ARGUMENT", "'global_id'"),
        (lambda b: Builder.atomic("atomic_ad", "out", [0, 1]), "SYNTAX", "'atomic_add'"),
        (lambda b: Builder.atomic("atomic_add", "out", [0]), "INVALID_ARGUMENT", "2 operands"),
        (lambda b: value("x[0] 1"), "SYNTAX", "column 6"),
        (lambda b: element("x", 0).evaluate([], [], None), "SYNTAX", "only a kernel program"),
    ],
)
def test_a_failed_call_adds_nothing(builder, call, code, part):
    before = str(builder)
    with fails(code, part):
        call(builder)
    assert str(builder.build()) == before


def test_blocks_must_pair_up(builder):
    builder.begin_if(True)
    builder.begin_else()
    with fails("INVALID_ARGUMENT", "first of an if"):
        builder.begin_else()
    with fails("INVALID_ARGUMENT", "end_block"):
        builder.build()
    for _ in range(99):
        builder.begin_if(True)
    with fails("LIMIT", "limit of 100"):
        builder.begin_if(True)
    builder.add_store("out", 0, 5)
    for _ in range(100):
        builder.end_block()
    assert "out[0] = 5" in str(builder.build())
