"""The compiled module keeps objects alive as long as they are needed, and no longer."""

import gc
import sys
import weakref
from fractions import Fraction

import numpy as np
import pytest
from gi.repository import GTensor

import gtensor as gt

CALLS = """x + x; x * 2.5; 2**70 - x; -x; x == None; x < [1, 2]; x + "text"; x += 1; x @ x; x[0]
x[5]; x[[1, 0]]; x[::-1, None]; x[x > 1]; x[0.5]; x[0] = 1; x[:] = [1, 2]; x[:] = "text"; x[::0]
x[0] += 1; x.tolist(); x.astype("f16").tolist(); float(x[0]); float(x); x.shape; x.dtype
gt.asarray([[1, 2.5]]); gt.asarray([[1], [2, 3]]); gt.asarray([2**70]); gt.asarray([third, 1])
x.T; x.softmax(0); x.softmax("no"); x.softmax(0, 1); x.top_k(1); x.top_k(9); x.sum([0])
x.tile(counts=2)"""


@pytest.mark.parametrize("code", CALLS.replace("\n", "; ").split("; "))
def test_a_call_leaves_nothing_behind(code):
    variables = {"gt": gt, "x": gt.asarray([1.0, 2.0]), "third": Fraction(1, 3)}
    program = compile(code, "<call>", "exec")

    def measure():
        for _ in range(100):
            try:
                exec(program, variables)
            except (TypeError, ValueError, IndexError, OverflowError):
                pass
        counts = [sys.getrefcount(each) for each in (variables["x"], variables["third"])]
        return GTensor.get_memory_in_use(), counts, sys.getallocatedblocks()

    gc.disable()
    try:
        *before, n_before = measure()
        *after, n_after = measure()
    finally:
        gc.enable()
    assert after == before and n_after - n_before < 50


def test_a_tensor_outlives_its_wrapper_while_c_holds_it():
    bundle, x = GTensor.Bundle.new(), gt.ones(2) + 1
    bundle.insert("x", x)
    assert bundle.lookup("x") is x
    del x
    assert bundle.lookup("x").tolist() == [2, 2]


def test_weak_references_of_both_kinds_end_with_a_tensor():
    x, ended = gt.ones(2) + 1, []
    references = weakref.ref(x, ended.append), x.weak_ref(ended.append, "object")
    del x
    assert len(ended) == 2 and [each() for each in references] == [None, None]


def test_a_weak_reference_never_gives_a_tensor_that_is_being_freed():
    array, seen = np.ones(3), []
    x = gt.asarray(array)
    reference = weakref.ref(x)
    weakref.finalize(array, lambda: seen.append(reference()))
    del array, x
    assert seen == [None]


def test_a_finalizer_in_a_cycle_can_use_a_tensor():
    class Holder:
        def __del__(self):
            seen.append(self.x.tolist())

    seen, x = [], gt.ones(2) + 1
    holder = Holder()
    holder.x, holder.itself = x, holder
    del x, holder
    gc.collect()
    assert seen == [[2, 2]]


def test_a_list_that_changes_while_it_is_read():
    class Shrinking(Fraction):
        def __float__(self):
            numbers.clear()
            return 1.0

    numbers = [0.5, Shrinking(1, 2), 2.5]
    with pytest.raises(IndexError):
        gt.asarray(numbers)


def test_an_index_may_itself_use_brackets():
    class Lookup:
        def __index__(self):
            return int(x[0, 1])

    x = gt.asarray([[0, 1], [2, 3]])
    assert int(x[0, Lookup()]) == 1 and int(x[Lookup(), 0]) == 2


def test_a_tensor_that_was_never_initialised_is_refused():
    x = gt.Tensor.__new__(gt.Tensor)
    for call in len, float, gt.Tensor.tolist, gt.Tensor.exp, lambda x: x + x, lambda x: x[0]:
        with pytest.raises((TypeError, RuntimeError)):
            call(x)


@pytest.mark.parametrize("name", ["bool", "int8", "uint64", "float16", "float32", "complex64"])
@pytest.mark.parametrize("shape", [(), (5,), (3, 4), (40, 40)])
def test_a_number_goes_where_a_mask_is_true(rng, name, shape):
    a, mask = rng.integers(0, 9, shape).astype(name), rng.random(shape) < 0.5
    x = gt.array(a)
    for value in 1, 0.0, np.array(True):
        a[mask], x[gt.asarray(mask)] = value, value
        np.testing.assert_array_equal(x, a, strict=True)


@pytest.mark.parametrize("name", ["float32", "float64"])
def test_products_of_small_vectors(rng, name):
    m, v, w = (rng.integers(-9, 9, shape).astype(name) for shape in [(5, 6), 10, 3])
    m, v = m[:, ::-2], v[::2]
    for a, b in (v, m), (m, w), (m.T, v), (v, v), (w[:1], m[:1]), (m[:1, :1], w[:1]):
        for result in gt.asarray(a) @ gt.asarray(b), gt.dot(a, b):
            np.testing.assert_array_equal(result, a @ b, strict=True)
