"""Evaluating from other threads, cancelling, and the lifetimes of inputs and results."""

import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from gi.repository import Gio, GLib, GTensor

from support.arrays import Tensor, assert_same, fails, tensor, wrap
from support.expressions import Expression, evaluate, evaluate_all, interpret


def wait_for(start, *arguments):
    """Starts a call, and gives a function that waits for its result."""
    results = []
    start(*arguments, lambda source, result: results.append(result))
    assert not results

    def wait():
        while not results:
            GLib.MainContext.default().iteration(True)
        return results[0]

    return wait


def test_every_asynchronous_form():
    inputs = ["x"], [tensor([1, 2])], None
    one, two = Expression.parse("x + 1"), Expression.parse("x + 1, -x")
    results = [
        Tensor.evaluate_finish(wait_for(Tensor.evaluate_async, "x + 1", *inputs)()),
        one.evaluate_finish(wait_for(one.evaluate_async, *inputs)()),
        *Tensor.evaluate_all_finish(wait_for(Tensor.evaluate_all_async, "x + 1, -x", *inputs)()),
        *two.evaluate_all_finish(wait_for(two.evaluate_all_async, *inputs)()),
    ]
    assert [each.tolist() for each in results] == [[2, 3], [2, 3], *[[2, 3], [-1, -2]] * 2]


@pytest.mark.parametrize(
    ("text", "code"), [("x +", "SYNTAX"), ("x + y", "SYNTAX"), ("x, x", "INVALID_ARGUMENT")]
)
def test_faults_reach_the_callback(text, code):
    result = wait_for(Tensor.evaluate_async, text, ["x"], [tensor([1])], None)()
    with fails(code, "did you mean"):
        Tensor.evaluate_finish(result)


def test_work_under_way_outlives_its_inputs_and_their_scope():
    with GTensor.Scope.new():
        x = tensor(np.arange(500_000)).copy(GTensor.Order.ROW_MAJOR)
        rate = Tensor.literal_int64(2)
        wait = wait_for(Tensor.evaluate_async, "x * rate", ["x", "rate"], [x, rate], None)
    assert x.is_released()
    with GTensor.Scope.new():
        result = Tensor.evaluate_finish(wait())
        assert_same(result, np.arange(500_000) * 2.0)
    assert result.is_released()


def test_results_belong_to_the_scope_and_constants_do_not():
    x = tensor([1, 2])
    for _ in range(2):
        with GTensor.Scope.new() as scope:
            dropped, kept = evaluate_all("x + 1, x * 3", x=x)
            scope.keep(kept)
        assert dropped.is_released() and kept.tolist() == [3, 6]


def test_a_released_input_is_an_error_unless_it_is_unused():
    gone = tensor([1])
    gone.release()
    with fails("RELEASED"):
        evaluate("x + 1", x=gone)
    with fails("RELEASED"):
        Tensor.evaluate_finish(wait_for(Tensor.evaluate_async, "x", ["x"], [gone], None)())
    assert evaluate("y", x=gone, y=tensor(2)).item() == 2


def test_every_result_has_memory_of_its_own():
    x = tensor([1, 2])
    results = evaluate_all("y = x * 1; x, y, y", x=x)
    for i, result in enumerate(results):
        result += i + 1
    assert [each.tolist() for each in (x, *results)] == [[1, 2], [2, 3], [3, 4], [4, 5]]


def assert_cancelled(attempt):
    with pytest.raises(GLib.Error) as raised:
        attempt()
    assert raised.value.matches(Gio.io_error_quark(), Gio.IOErrorEnum.CANCELLED)


def test_cancelling_beforehand():
    cancellable = Gio.Cancellable()
    cancellable.cancel()
    assert_cancelled(lambda: Tensor.evaluate("1", [], [], cancellable))
    wait = wait_for(Tensor.evaluate_async, "1", [], [], cancellable)
    assert_cancelled(lambda: Tensor.evaluate_finish(wait()))


@pytest.mark.parametrize(
    ("text", "shape"),
    [
        ("sum(x)", [10**13]),
        ("max(sin(x) * x)", [10**7, 10**7]),
        ("sum(exp(x), axis=0)", [10**12, 8]),
        ("sum(exp(x), axis=1)", [10**5, 10**8]),
        ("argmax(x + 1, axis=1)", [2, 10**13]),
        ("sum(sin(x - max(x, axis=1, keepdims=true)), axis=1)", [10**7, 50_000]),
        ("y = x\n" + "y = sin(y) + x\n" * 20_000 + "y", [10**7]),
    ],
    ids=range(7),
)
def test_cancelling_work_that_would_take_hours(text, shape):
    x, cancellable = tensor(1, "f32").broadcast_to(shape), Gio.Cancellable()
    Expression.parse(text).check(["x"], [x])
    threading.Timer(0.1, cancellable.cancel).start()
    assert_cancelled(lambda: Tensor.evaluate(text, ["x"], [x], cancellable))
    assert evaluate("x + 1", x=tensor(1)).item() == 2


def test_threads_share_an_expression():
    def work(expression, seed):
        x = np.random.default_rng(seed).integers(-9, 9, (seed % 3 + 1, 20_000))
        result = expression.evaluate(["x"], [wrap(x)], None)
        assert_same(result, (x * x - x).sum(-1))

    x = Expression.input("x")
    with ThreadPoolExecutor(6) as pool:
        for _ in range(10):
            fresh = (x * x - x).reduce_axes("sum", [-1], [], False)
            list(pool.map(work, [fresh] * 12, range(12)))


def test_an_input_too_large_to_cast_is_refused():
    huge = tensor(1, "ui8").broadcast_to([2**61])
    for run in evaluate, interpret:
        with fails("OVERFLOW", "overflows 64 bits"):
            run("sum(f64(x))", x=huge)


def test_with_correction():
    x = np.array([[1.0, 2, 6], [0, 5, 7]])
    built = Expression.input("x").reduce_axes("var", [1], [], False)
    parsed = Expression.parse("var(x, axis=1, correction=2)")
    for variance in (built, parsed, Expression.input("y").substitute(["y"], [built])):
        corrected = variance.with_correction(1)
        assert corrected.equal(Expression.parse("var(x, axis=1, correction=1)"))
        assert_same(corrected.evaluate(["x"], [wrap(x)], None), x.var(1, ddof=1))
    for text in ("x", "sum(x)", "var(x), x"):
        with pytest.raises(GLib.Error, match="only a var or a std takes a correction"):
            Expression.parse(text).with_correction(1)


@pytest.mark.parametrize(
    "text", ["_mean_square(x)", "_root_mean_square(x)", "mean_square(x)", "wide(x)", "sum(x, axes)"]
)
def test_users_text_has_none_of_the_parameters_of_formulas(text):
    with pytest.raises(GLib.Error, match=r"unknown function|expected an axis"):
        Expression.parse(text)
