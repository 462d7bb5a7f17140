"""`evaluate`, the operators of expressions, and `fuse`."""

import math
import operator
import pickle
from collections import namedtuple

import numpy as np
import pytest

import gtensor as gt
from gtensor import _elementwise

Expression = gt.Expression
A = np.array([[1.5, -2.0, 3.0], [0.25, 5.0, -6.5]], np.float32)
B = np.array([2.0, 0.5, -4.0], np.float32)


def same(actual, expected):
    np.testing.assert_array_equal(np.asarray(actual), np.asarray(expected), strict=True)


def counted(function):
    """Fuses a function, and lists the calls that reach it."""
    calls = []

    def noting(*arguments, **keywords):
        calls.append(None)
        return function(*arguments, **keywords)

    return gt.fuse(noting), calls


def test_evaluate_takes_tensors_arrays_lists_and_numbers():
    same(gt.evaluate("2*a + b/c", a=gt.asarray(A), b=B, c=4), 2 * A + B / 4)
    same(gt.evaluate("text + formula", text=[1, 2], formula=True), np.array([2, 3]))
    same(gt.evaluate(Expression.parse("-a"), a=A), -A)


def test_several_outputs_make_a_tuple():
    outputs = gt.evaluate("a // 2, a % 2", a=A)
    assert type(outputs) is tuple
    same(np.stack(outputs), np.stack(divmod(A, 2)))


def test_evaluate_raises_pythons_exceptions():
    with pytest.raises(ValueError, match=r"column 5: unknown input 'bais'; did you mean 'bias'"):
        gt.evaluate("a + bais", a=A, bias=B)
    with pytest.raises(TypeError, match="column 3"):
        gt.evaluate("a << 1", a=A)
    with pytest.raises(TypeError, match="str"):
        gt.evaluate("a", a="1")


@pytest.mark.parametrize(
    "name",
    "add sub mul truediv floordiv mod pow and_ or_ xor lshift rshift eq ne lt le gt ge".split(),
)
def test_operators(name):
    function, a, b = getattr(operator, name), Expression.input("a"), Expression.input("b")
    values = {"a": np.array([7, 2, 3]), "b": np.array([2, 5, 3])}
    same(gt.evaluate(function(a, b), **values), function(values["a"], values["b"]))
    same(gt.evaluate(function(a, 2), **values), function(values["a"], 2))
    same(gt.evaluate(function(3, b), **values), function(3, values["b"]))


def test_an_expression_prints_pickles_and_holds_no_tensor():
    x = Expression.input("x")
    built = gt.sum(abs(-x) * ~(+x > 1.5), axis=(0, "row")).sqrt()
    assert str(built) == "sqrt(sum(abs(-x) * ~(+x > 1.5), axis=(0, 'row')))"
    assert eval(repr(built)).equal(built)
    assert pickle.loads(pickle.dumps(built)).equal(built)
    with pytest.raises(TypeError, match="holds no tensors"):
        x + gt.ones(2)
    with pytest.raises(TypeError, match="depend on its inputs"):
        _ = x.shape


@pytest.mark.parametrize("name", [*_elementwise.OPERATIONS, "clip", "where"])
def test_every_elementwise_function_is_traced(name):
    function, n_compared = getattr(gt, name), 0
    for values in (A, A.astype(np.int32), A > 0):
        for arguments in ([values], [values, values[::-1]], [values > 0, values, values[0]]):
            try:
                expected = function(*arguments)
            except TypeError:
                continue
            # With the condition alone, `where` gives indices.
            if name == "where" and len(arguments) == 1:
                continue
            same(gt.fuse(function)(*arguments), expected)
            n_compared += 1
    assert n_compared > 0


@pytest.mark.parametrize(
    "name",
    """all any argmax argmin count_nonzero logsumexp max mean min nanmax nanmean nanmin nansum prod
    std sum var""".split(),
)
@pytest.mark.parametrize("axis", [None, -1, "row", (1, "row"), ()])
def test_every_reduction_is_traced(name, axis):
    function, x = getattr(gt, name), gt.asarray(A, names=("row", "column"))
    options = {"correction": 0.5} if name in ("std", "var") else {}
    expected = function(x, axis=axis, keepdims=True, **options)
    actual = gt.fuse(function)(x, axis=axis, keepdims=True, **options)
    assert actual.names == expected.names
    np.testing.assert_allclose(actual, expected, rtol=1e-6, strict=True)


@pytest.mark.parametrize(
    "function",
    [
        lambda x: gt.astype(x, gt.int8) + gt.sum(x, dtype=gt.int16),
        lambda x: gt.clip(x, max=1) + gt.clip(x, 0) + gt.clip(x, -1, 2) + gt.clip(x),
        lambda x: gt.where(x > 0, 1.0, 0),
        lambda x: x.exp().maximum(x).max_axes([0], True) * x.max(),
        lambda x: x.__array_namespace__().abs(x) + gt.finfo(x.dtype).eps,
        lambda x: gt.evaluate("a * a - b", a=x, b=2),
        lambda x: gt.fuse(operator.neg)(x) + 1,
    ],
)
def test_fused_equals_eager(function):
    same(gt.fuse(function)(gt.asarray(A)), function(gt.asarray(A)))


def test_new_numbers_shapes_and_types_need_no_new_trace():
    step, calls = counted(lambda x, rate: x - rate * x)
    for x, rate in [(A, 0.5), (A, 0.1), (B, 3), (B.astype(float), 0.7)]:
        same(step(x, rate), x - rate * x)
    assert len(calls) == 1


def test_other_arguments_are_static():
    choose, calls = counted(lambda x, how, flip=False: getattr(gt, how)(-x if flip else x))
    for _ in range(2):
        same(choose(A, "floor"), np.floor(A))
        same(choose(A, "ceil"), np.ceil(A))
        same(choose(A, "ceil", flip=True), np.ceil(-A))
    assert len(calls) == 3
    same(gt.fuse(gt.astype)(A, gt.int8), A.astype(np.int8))
    same(gt.fuse(lambda x, kind: x + np.iinfo(kind).max)(A, np.int8), A + 127)
    with pytest.raises(TypeError, match="unhashable"):
        choose(A, {"floor"})


def test_what_a_function_looks_at_joins_its_signature():
    average, calls = counted(lambda x, axis: gt.sum(x, axis=axis) / x.shape[axis])
    for x, axis in [(A, 0), (A, 1), (A.T, 0), (A + 1, 0)]:
        same(average(x, axis), x.sum(axis) / x.shape[axis])
    assert len(calls) == 3
    scale = gt.fuse(lambda x, n: x * math.sqrt(n + 1))
    same(np.stack([scale(B, 3), scale(B, 8.0)]), np.stack([B * 2, B * 3]))


def test_containers_go_in_and_come_out():
    Pair = namedtuple("Pair", "low high")
    split = gt.fuse(lambda p: {"pair": Pair(p["x"][0] - 1, p["x"][1] + p["shift"]), "n": [2]})
    result = split({"x": [A, B], "shift": 2})
    same(result["pair"].low, A - 1)
    same(result["pair"].high, B + 2)
    assert int(result["n"][0]) == 2


def test_captured_arrays_are_read_at_each_call():
    weights, shift = gt.asarray(B, copy=True), B.copy()
    direct, direct_calls = counted(lambda x: shift + weights * x * weights)
    derived = gt.fuse(lambda x: x * (weights + 1))
    for _ in range(3):
        with gt.scope():
            same(direct(A), shift + np.asarray(weights) * A * np.asarray(weights))
            same(derived(A), A * (np.asarray(weights) + 1))
        weights += 1
        shift *= 2
    assert len(direct_calls) == 1
    weights = gt.asarray(B)
    same(direct(A), shift + B * A * B)


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda x, n: x if gt.sum(x) > 0 else -x, "can't branch.*gtensor.where"),
        (lambda x, n: x if n else -x, "can't branch"),
        (lambda x, n: 0 < x < 1, "can't branch"),
        (lambda x, n: float(gt.sum(x)), "no value until"),
        (lambda x, n: x @ x, "matrix product can't be part"),
        (lambda x, n: x[0], "indexing can't be part"),
        (lambda x, n: gt.sort(x), "can be fused"),
        (lambda x, n: gt.exp(x, out=x), "can't write to `out`"),
        (lambda x, n: None, "from NoneType"),
    ],
)
def test_what_cannot_be_traced(function, message):
    with pytest.raises(TypeError, match=message):
        gt.fuse(function)(A, 1)
    same(gt.fuse(operator.neg)(A), -A)
