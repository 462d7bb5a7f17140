"""Training that is cancelled, or runs out of memory, stops cleanly and changes nothing."""

import contextlib
import threading

import numpy as np
import pytest
from gi.repository import Gio, GLib

import gtensor as gt
from gradients.case import leaf
from support.arrays import unwrap
from support.caps import cap_memory, in_child


@contextlib.contextmanager
def cancelled_by(cancellable):
    cancellable.push_current()
    try:
        with pytest.raises(GLib.Error) as caught:
            yield
    finally:
        cancellable.pop_current()
    assert caught.value.matches(Gio.io_error_quark(), Gio.IOErrorEnum.CANCELLED)


def passing_on(x, effect):
    def rule(context):
        context.set_input_gradient(0, context.get_output_gradient())
        effect()

    return x.with_gradient_rule([x], [], rule)


@pytest.mark.parametrize("step", range(3))
def test_a_pass_is_cancelled_between_steps(step):
    """None of these steps allocates or computes anything, which would notice by itself."""
    cancellable, steps = Gio.Cancellable(), []
    x, other = leaf(np.ones(2)), leaf(np.ones(2))
    x.grad = gt.full(2, 7.0)

    def count():
        steps.append(len(steps))
        if len(steps) > step:
            cancellable.cancel()

    y = x
    for _ in range(3):
        y = passing_on(y, count)
    loss = gt.stack([y, other]).sum()
    with cancelled_by(cancellable):
        loss.backward(keep_graph=True)
    assert (len(steps), x.grad.tolist(), other.grad) == (step + 1, [7, 7], None)
    loss.backward()
    assert (x.grad.tolist(), other.grad.tolist()) == ([8, 8], [1, 1])


@pytest.mark.parametrize("delay", [0.002, 0.01, 0.03])
def test_a_step_is_never_cancelled_half_way(delay):
    values = np.zeros((1000, 2))
    parameters = [gt.asarray(row) for row in values]
    for parameter in parameters:
        parameter.requires_grad = True
    gt.stack(parameters).sum().backward()
    optimizer, cancellable, n_steps = gt.optim.SGD(parameters, lr=1), Gio.Cancellable(), 0
    threading.Timer(delay, cancellable.cancel).start()
    with cancelled_by(cancellable):
        while True:
            optimizer.step()
            n_steps += 1
    assert (values == -n_steps).all()


N = 30_000


def many_leaves(n):
    leaves = gt.unstack(gt.zeros((n, 2)))
    for each in leaves:
        each.requires_grad = True
    return leaves


def long_chain():
    x = y = leaf(np.zeros(2))
    for _ in range(N):
        y = y.flip().negative()
    return y.sum(), x, 1


def many_rows():
    x = leaf(np.zeros((N, 2)))
    return gt.stack(gt.unstack(x)).sum(), x, 1


def wide_join():
    leaves = many_leaves(N)
    return gt.stack(leaves).sum(), leaves[0], 1


def long_formula():
    x = leaf(np.zeros(2))
    text = "y0 = x;" + "".join(f"y{i + 1} = sin(y{i});" for i in range(3000)) + "y3000, x"
    return gt.evaluate(text, x=x)[0].sum(), x, 1


def under_each_cap(call, check):
    """Each try is in a process of its own, which gives the result or raises MemoryError."""

    @in_child(seconds=20)
    def attempt(megabytes):
        cap_memory(megabytes)
        try:
            result = call()
        except MemoryError:
            result = MemoryError
        cap_memory(None)
        assert result is not MemoryError or megabytes < 1000
        check(result)

    for megabytes in (1, 10, 14, 22, 1000):
        attempt(megabytes)


@pytest.mark.parametrize("build", [long_chain, many_rows, wide_join, long_formula])
@in_child(seconds=20)
def test_a_large_graph_under_a_memory_cap(build):
    loss, x, slope = build()
    x.grad = gt.full_like(x, 7.0)

    def check(result):
        assert (unwrap(x.grad) == (7 if result is MemoryError else 7 + slope)).all()

    under_each_cap(loss.backward, check)


@in_child(seconds=20)
def test_a_recorded_pass_under_a_memory_cap():
    loss, x, slope = many_rows()

    def check(result):
        assert result is MemoryError or (unwrap(result[0].detach()) == slope).all()

    seed = leaf(np.ones(()))
    under_each_cap(lambda: loss.gradients([x], seed, differentiable=True), check)


@in_child(seconds=20)
def test_many_views_under_a_memory_cap():
    x = gt.arange(4 * N)

    def check(result):
        assert result is MemoryError or (len(result), result[-1].item()) == (4 * N, 4 * N - 1)

    under_each_cap(lambda: gt.unstack(x), check)


@in_child(seconds=20)
def test_an_optimiser_under_a_memory_cap():
    leaves = many_leaves(N // 4)
    gt.stack(leaves).sum().backward()

    def train():
        optimizer = gt.optim.SGD(leaves, lr=1, momentum=0.5)
        optimizer.load_state_dict(optimizer.state_dict())
        optimizer.step()

    def check(result):
        values = unwrap(gt.stack(leaves).detach())
        assert (values == (0 if result is MemoryError else -1)).all()

    under_each_cap(train, check)


@in_child(seconds=20)
def test_a_gradient_is_read_and_dropped_with_no_memory_to_spare():
    x = leaf(np.zeros(2))
    x.sum().backward()
    cap_memory(4)
    with pytest.raises(MemoryError):
        gt.unstack(gt.broadcast_to(x[0], (4_000_000,)))
    gradient = x.grad
    x.grad = None
    is_dropped = x.grad is None
    cap_memory(None)
    assert (gradient.tolist(), is_dropped) == ([1, 1], True)
