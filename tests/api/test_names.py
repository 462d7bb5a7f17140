"""What each operation does with dimension names."""

import numpy as np
import pytest
from gi.repository import GTensor

from support.arrays import Tensor, assert_same, c_method, data_type, fails, tensor, wrap

F32 = data_type("f32")


def named(names, shape=None):
    """Identity-like matrices, with a letter for each axis's name and `_` for none."""
    values = np.ones(shape or [3] * len(names)) + (
        np.eye(3) * 9 if len(names) > 1 and not shape else 0
    )
    return wrap(values).rename([name.strip("_") for name in names])


def indices(names):
    return named(names).zeros_like(data_type("i64"))


def spelled(result):
    results = result if isinstance(result, list | tuple) else [result]
    return " ".join("".join(name or "_" for name in part.get_dimension_names()) for part in results)


def at(*entries):
    subscript = GTensor.Subscript()
    for entry in entries:
        subscript.add_tensor(entry) if isinstance(entry, Tensor) else subscript.add_slice(0, 2, 1)
    return subscript


CARRIED = [
    (lambda x: x.exp().add(named("_c")), "abc"),
    (lambda x: named("a__").where(named("b_"), named("c")), "abc"),
    (
        lambda x: [x.astype(F32), x.copy(GTensor.Order.COLUMN_MAJOR), x.zeros_like(None)],
        "abc abc abc",
    ),
    (
        lambda x: [x.transpose(), x.matrix_transpose(), x.moveaxis([0], [2]), x.flip()],
        "cba acb bca abc",
    ),
    (lambda x: [x.index_axis(1, 0), x.slice(0, 1).squeeze(), x.expand_dims(1)], "ac bc a_bc"),
    (
        lambda x: [x.reshape([3, 9]), x.reshape([9, 1, 3]), x.flatten(), x.diagonal(0, 0, 1)],
        "a_ __c _ c_",
    ),
    (
        lambda x: [x.broadcast_to([2, 3, 3, 3]), x.sliding_window(0, 2, 1), x.bitcast(F32)],
        "_abc abc_ abc",
    ),
    (
        lambda x: [x.iterate_axes([1]).next_value(), *x.unstack(0)[:1], *x.split([1], 0)],
        "ac bc abc abc",
    ),
    (
        lambda x: [x.sum_axes([1], False), x.argmax_axes([0], True), x.var_axes(0, [0, 2], False)],
        "ac abc b",
    ),
    (
        lambda x: [
            x.logsumexp_axes([0], False),
            x.nanmean_axes([1], False),
            x.vector_norm_axes(2, [2], False),
        ],
        "bc ac ab",
    ),
    (
        lambda x: [
            x.median_axes([1], False),
            x.median_axes([1], True),
            x.quantiles_axes([0], [0], True),
        ],
        "ac abc _abc",
    ),
    (
        lambda x: [x.cumulative_sum(0, True), x.diff(1, 1), x.sort(2, False), *x.top_k(1, 0, True)],
        "abc abc abc abc abc",
    ),
    (
        lambda x: [x.astype(data_type("c64")).argsort(0, False), x.isin(named("d"), False)],
        "abc abc",
    ),
    (
        lambda x: [*x.unique_inverse(), named("d").searchsorted(x, GTensor.SearchSide.LEFT)],
        "_ abc abc",
    ),
    (
        lambda x: [x.take(indices("_"), 1), x.take(indices("de"), 1), indices("a").one_hot(2, F32)],
        "abc adec a_",
    ),
    (
        lambda x: [x.take_along_axis(indices("_d_"), 1), x.scatter_add(indices("___"), x, 1)],
        "adc abc",
    ),
    (
        lambda x: [x.read_at(at(0, indices("_"))), x.read_at(at(indices("d"), 0, indices("_")))],
        "abc db",
    ),
    (
        lambda x: [x.take_masked(named("a").isfinite()), x.take_masked(named("ab").isfinite())],
        "abc _c",
    ),
    (
        lambda x: [Tensor.concat([named("a__"), named("_bc")], 0), Tensor.stack([x, x], 1)],
        "abc a_bc",
    ),
    (
        lambda x: [
            x.tile([2, 1, 1, 2]),
            x.repeat(tensor([1, 2, 3], "i8"), 0),
            x.roll(1),
            x.tril(0),
        ],
        "_abc abc abc abc",
    ),
    (lambda x: x.pad([1] * 6, GTensor.PadMode.REFLECT, None), "abc"),
    (lambda x: Tensor.meshgrid([named("a"), named("b")], GTensor.GridIndexing.XY), "ba ba"),
    (lambda x: [x.matmul(named("cd")), x.matmul(named("c")), named("b").matmul(x)], "abd ab ac"),
    (
        lambda x: [x.astype(data_type("c64")).matmul(named("cd")), x.cross(named("c"), -1)],
        "abd abc",
    ),
    (
        lambda x: [
            x.tensordot(named("bcd"), 2),
            x.vecdot(named("bc"), -1),
            c_method("trace")(x, 0),
        ],
        "ad ab a",
    ),
    (
        lambda x: [named("a").outer(named("b")), Tensor.einsum("ijk,kl->lj", [x, named("_d")])],
        "ab db",
    ),
    (
        lambda x: [x.inv(), x.pinv(None), x.det(), x.cholesky(True), x.matrix_power(2)],
        "acb acb a abc abc",
    ),
    (
        lambda x: [x.solve(named("bd")), x.solve(named("b")), *x.lstsq(named("bd"), None)],
        "acd ac acd ad a a_",
    ),
    (lambda x: [*x.qr(False), *x.svd(False), *x.eigh()], "ab_ a_c ab_ a_ a_c a_ ab_"),
    (
        lambda x: [x.matrix_norm(GTensor.MatrixNorm.NUCLEAR, keep) for keep in (False, True)],
        "a abc",
    ),
]


@pytest.mark.parametrize(("compute", "expected"), CARRIED)
def test_names_are_carried(compute, expected):
    assert spelled(compute(named("abc"))) == expected


CHECKED = [
    lambda x: x.add(named("b")),
    lambda x: x.add(named("a")),
    lambda x: named("a_").add(named("a")),
    lambda x: x.assign(named("cb")),
    lambda x: Tensor.call("exp", [named("cb")], x),
    lambda x: x.isclose(named("cb"), 0, 0, False),
    lambda x: Tensor.concat([x, named("acb")], 0),
    lambda x: Tensor.stack([x, named("acb")], 0),
    lambda x: Tensor.broadcast_arrays([x, named("b")]),
    lambda x: x.take(indices("a"), 1),
    lambda x: x.take_along_axis(indices("b__"), 1),
    lambda x: x.take_masked(named("b").isfinite()),
    lambda x: x.write_at(at(indices("_")), named("cb")),
    lambda x: x.matmul(named("de")),
    lambda x: x.matmul(named("cb")),
    lambda x: x.tensordot(named("cbd"), 2),
    lambda x: x.vecdot(named("b"), -1),
    lambda x: Tensor.einsum("ijk,k", [x, named("d")]),
    lambda x: x.solve(named("c")),
    lambda x: x.histogram(2, named("acb")),
    lambda x: x.rename(["a", "a", ""]),
    lambda x: x.rename(["a"]),
    lambda x: x.rename_axis(0, "b"),
    lambda x: x.align_to(["a", "b"]),
    lambda x: x.align_to(["a", "a", "..."]),
    lambda x: x.align_to(["...", "..."]),
]


@pytest.mark.parametrize("compute", CHECKED)
def test_names_are_checked(compute):
    with fails("NAME"):
        compute(named("abc"))


def test_swapped_axes_are_an_error_that_shows_both():
    for shape in ([3, 3], [2, 5]):
        values = named(["batch", "channel"], shape)
        with fails("NAME", "[batch, channel]", "[channel, batch]"):
            values.add(values.transpose())


def test_finding_renaming_and_aligning(rng):
    array = rng.random((2, 3, 4))
    values = wrap(array).rename(["a", "b", "c"])
    assert_same(values.max_axes([values.find_axis("b")], False), array.max(1))
    with fails("NAME", "'d'", "[a, b, c]"):
        values.find_axis("d")
    assert (
        spelled([values.rename([]), values.rename_axis(-1, "z"), values.rename_axis(0, "")])
        == "___ abz _bc"
    )

    aligned = values.align_to(["c", "new", "a", "b"])
    assert aligned.get_dimension_names() == ["c", "new", "a", "b"]
    assert_same(aligned, array.transpose(2, 0, 1)[:, None])
    assert_same(values.rename_axis(0, "").align_to(["b", "..."]), array.transpose(1, 0, 2))
