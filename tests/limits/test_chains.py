"""Whatever a user can link into a long chain is freed, on a thread with a small stack."""

import threading
import weakref

import numpy as np
import pyarrow as pa
import pytest
from gi.repository import GTensor

import gtensor as gt
from support.caps import in_child

# With recursion, each link would take hundreds of bytes of the stack, or tens if it is all in C.
LENGTH, STACK = 3000, 160 << 10
Tensor = GTensor.Tensor


def with_rule(y):
    return y.with_gradient_rule([y], [y], lambda context: None)


LINKS = {
    "Arrow": lambda y: gt.asarray(pa.array(y)),
    "NumPy": lambda y: gt.asarray(np.asarray(y)),
    "a buffer": lambda y: gt.asarray(memoryview(np.asarray(y))),
    "DLPack": lambda y: gt.from_dlpack(np.from_dlpack(y)),
    "DLPack in C": lambda y: Tensor.from_dlpack(y.to_dlpack(False)),
    "GBytes": lambda y: Tensor.new(y.dtype, y.get_buffer(), [3], [], []),
    "from_memory": lambda y: Tensor.from_memory(y.dtype, y.get_address(), 24, True, y, [3], []),
    "views": lambda y: y[:],
}
RECORDED_LINKS = {
    "views": lambda y: y[:],
    "operations": lambda y: gt.maximum(y, 0),
    "joins": lambda y: gt.concat([y[:1], y[1:]]),
    "rules": with_rule,
    "gradients": lambda y: (y * y / 2).sum().gradients([y], differentiable=True)[0],
}


def on_small_stack(function):
    results = []
    threading.stack_size(STACK)
    thread = threading.Thread(target=lambda: results.append(function()))
    thread.start()
    thread.join()
    return results[0]


def is_chain_freed(link, requires_grad, length=LENGTH):
    values = np.arange(1.0, 4.0)
    watch = weakref.ref(values)
    y = gt.asarray(values)
    y.requires_grad = requires_grad
    del values
    for _ in range(length):
        y = link(y)
    assert (y.tolist(), watch() is None) == ([1, 2, 3], False)
    del y
    return watch() is None


@pytest.mark.parametrize("name", LINKS)
@in_child(seconds=30)
def test_round_trips(name):
    length = 8 * LENGTH if name in ("DLPack in C", "GBytes") else LENGTH
    assert on_small_stack(lambda: is_chain_freed(LINKS[name], False, length))


@pytest.mark.parametrize("name", RECORDED_LINKS)
@in_child(seconds=30)
def test_records(name):
    assert on_small_stack(lambda: is_chain_freed(RECORDED_LINKS[name], True))


@in_child(seconds=30)
def test_expressions():
    def count_up():
        value = gt.Expression.input("x")
        for _ in range(LENGTH):
            value = value + 1
        return gt.evaluate(value, x=gt.zeros(())).item()

    assert on_small_stack(count_up) == LENGTH


@in_child(seconds=30)
def test_nested_arguments():
    def differentiate():
        def innermost(tree):
            while isinstance(tree, dict):
                tree = tree["next"][0]
            return tree

        tree = 3.0
        for _ in range(LENGTH):
            tree = {"next": [tree]}
        slopes = gt.grad(lambda tree: innermost(tree) ** 2)(tree)
        return innermost(slopes).item(), gt.fuse(lambda tree: innermost(tree) * 2)(tree).item()

    assert on_small_stack(differentiate) == (6, 6)


def test_arguments_that_contain_themselves():
    shared = [1.0]
    assert gt.grad(lambda pair: pair[0][0] * 2)([shared, shared])[0][0].item() == 2
    shared.append({"back": shared})
    with pytest.raises(ValueError, match="contains itself"):
        gt.grad(lambda tree: tree[0])(shared)
