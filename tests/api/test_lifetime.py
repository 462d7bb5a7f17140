"""Releasing tensors, scopes, and the cache of memory."""

import gc
import threading

import numpy as np
import pytest
from gi.repository import GTensor

from support.arrays import Tensor, data_type, fails, type_name, unwrap


def ones(length=3):
    return Tensor.ones(data_type("f32"), [length])


def test_a_released_tensor_answers_only_about_itself():
    values = ones()
    view = values.slice(1, 3)
    rows = values.iterate()
    values.release()
    values.release()
    assert values.is_released()
    assert (values.get_shape(), values.get_size(), type_name(values)) == ([3], 3, "f32")
    assert values.get_buffer() is None
    assert not values.equal(values)
    assert not ones().equal(values)
    assert values.to_string() == "<released f32 [3]>"
    assert unwrap(view).tolist() == [1, 1]
    assert unwrap(rows.next_value()) == 1
    for use in (
        values.sum,
        values.flip,
        values.to_doubles,
        lambda: ones().add(values),
        lambda: ones().assign(values),
        lambda: values.get_element([0]),
    ):
        with fails("RELEASED", "f32", "[3]"):
            use()


def test_scopes_release_all_but_what_is_kept():
    before = ones()
    outer = GTensor.Scope()
    inner = GTensor.Scope.new()
    dropped = before.add(before)
    kept = inner.keep(dropped.slice(0, 2))
    inner.keep(before)
    inner.close()
    inner.close()
    assert dropped.is_released()
    assert unwrap(kept).tolist() == [2, 2]
    outer.close()
    assert kept.is_released()
    assert not before.is_released()
    assert not ones().is_released()


def test_scopes_close_in_any_order():
    outer = GTensor.Scope()
    first = ones()
    inner = GTensor.Scope()
    second = ones()
    outer.close()
    assert (first.is_released(), second.is_released()) == (True, False)
    inner.close()
    assert second.is_released()


def test_a_dropped_scope_releases_nothing():
    outer = GTensor.Scope()
    inner = GTensor.Scope()
    values = ones()
    del inner
    gc.collect()
    assert not values.is_released()
    outer.close()
    assert values.is_released()


def test_scopes_belong_to_one_thread():
    made = []
    scope = GTensor.Scope()
    thread = threading.Thread(target=lambda: made.append(ones()))
    thread.start()
    thread.join()
    scope.close()
    assert not made[0].is_released()


@pytest.fixture
def empty_cache():
    limit = GTensor.get_cache_limit()
    gc.collect()
    GTensor.trim_cache()
    yield
    GTensor.set_cache_limit(limit)


def test_memory_in_use_follows_the_last_holder(empty_cache, tmp_path):
    start = GTensor.get_memory_in_use()
    large, small = ones(1 << 18), ones(3)
    view, lent = large.slice(0, 1), Tensor.new(data_type("f32"), small.get_buffer(), [3], [], [])
    large.save(str(tmp_path / "large.npy"), None, None)
    assert GTensor.get_memory_in_use() - start == (1 << 20) + 12
    for tensor, left in [(large, (1 << 20) + 12), (view, 12), (lent, 12), (small, 0)]:
        tensor.release()
        assert GTensor.get_memory_in_use() - start == left

    reader = GTensor.Reader.open(str(tmp_path / "large.npy"), None, None)
    mapped = reader.map(None)
    reader.close()
    assert GTensor.get_memory_in_use() - start == (tmp_path / "large.npy").stat().st_size
    mapped.release()
    assert GTensor.get_memory_in_use() == start


def test_freed_memory_is_reused_within_a_bound(empty_cache):
    first = ones(1 << 18)
    address = first.get_address()
    first.release()
    assert GTensor.get_cache_size() == 1 << 20
    again = Tensor.zeros(data_type("f32"), [(1 << 18) - 5])
    assert again.get_address() == address
    assert not np.any(unwrap(again))

    GTensor.set_cache_limit(3 << 20)
    for values in [*(ones(1 << 18) for _ in range(10)), ones(1 << 22)]:
        values.release()
    assert GTensor.get_cache_size() == 3 << 20
    GTensor.trim_cache()
    assert GTensor.get_cache_size() == 0
