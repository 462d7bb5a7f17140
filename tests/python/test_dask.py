"""Dask arrays whose chunks are tensors agree with NumPy, and this library does their arithmetic."""

import os
import pickle
import subprocess
import sys
from collections import Counter

import cloudpickle
import dask.array as da
import ml_dtypes
import numpy as np
import pytest
from dask.distributed import Client, LocalCluster

import gtensor
from gtensor import _numpy_calls
from gtensor.dask import Chunk, from_array, to_tensor

CASES = {
    "arithmetic": lambda x: (2 * x + 1) / 3 - x**2,
    "comparison": lambda x: (x > 3) & (x != 5),
    "ufunc": lambda x: np.sqrt(abs(x)),
    "with a NumPy array": lambda x: x * np.arange(10, dtype="f4"),
    "with a NumPy scalar": lambda x: np.float64(2) * x,
    "where": lambda x: np.where(x > 3, x, 0.5),
    "clip": lambda x: x.clip(2, 6.5),
    "mask": lambda x: x[x > 5],
    "astype": lambda x: x.astype("i2"),
    "sum": lambda x: x.sum(),
    "sum of an axis": lambda x: x.sum(axis=0, keepdims=True),
    "prod": lambda x: x[:3].prod(axis=0),
    "mean": lambda x: x.mean(axis=1),
    "mean of all": lambda x: x.mean(),
    "var": lambda x: x.var(axis=0),
    "std": lambda x: x.std(ddof=1),
    "max": lambda x: x.max(axis=0),
    "min": lambda x: x.min(),
    "argmax": lambda x: x.argmax(axis=0),
    "argmin": lambda x: x.argmin(),
    "any": lambda x: (x > 8).any(axis=1),
    "nansum": lambda x: np.nansum(x, axis=0),
    "nanmean": lambda x: np.nanmean(x, axis=0),
    "cumsum": lambda x: x.cumsum(axis=0),
    "matmul": lambda x: x @ x.T,
    "matrix and vector": lambda x: x @ x[0],
    "dot": lambda x: x.T.dot(x),
    "tensordot": lambda x: np.tensordot(x, x, axes=2),
    "einsum": lambda x: np.einsum("ij,kj->ik", x, x),
    "slice": lambda x: x[1:11:2, None, ::-1],
    "list of indices": lambda x: x[[7, 0, 3]],
    "reshape": lambda x: x.reshape(4, 3, 10),
    "concatenate": lambda x: np.concatenate([x, x], axis=1),
    "stack": lambda x: np.stack([x, x]),
}


@pytest.mark.parametrize("dtype", ["f8", "f4", "i4", "u1"])
@pytest.mark.parametrize("case", CASES)
def test_agrees_with_numpy(case, dtype, rng):
    data = rng.uniform(1, 10, (12, 10)).astype(dtype)
    lazy = CASES[case](from_array(gtensor.asarray(data), chunks=(3, 4)))
    result = lazy.compute(scheduler="threads")
    # Dask itself widens the sums in a product of small integers, so it is in both.
    expected = CASES[case](da.from_array(data, chunks=(3, 4))).compute(scheduler="sync")
    assert isinstance(result, Chunk)
    assert (result.dtype, result.shape) == (expected.dtype, expected.shape)
    tolerance = 1e-13 if expected.dtype == "f8" else 1e-6
    np.testing.assert_allclose(np.asarray(result), expected, rtol=tolerance)


@pytest.mark.parametrize("ufunc", _numpy_calls.UFUNCS, ids=lambda ufunc: ufunc.__name__)
def test_every_ufunc(ufunc, rng):
    inputs = rng.integers(1, 6, (ufunc.nin, 4, 4), "i4")
    result, expected = ufunc(*map(Chunk, inputs)), ufunc(*inputs)
    assert result.dtype == expected.dtype
    np.testing.assert_allclose(np.asarray(result), expected, rtol=1e-14)


def test_a_chunk_shares_memory():
    data = np.zeros(4)
    chunk = Chunk(data)
    chunk += 2
    assert data.tolist() == [2, 2, 2, 2]
    assert np.shares_memory(np.asarray(chunk), data)
    buffers = []
    pickled = pickle.dumps(chunk, protocol=5, buffer_callback=buffers.append)
    assert np.shares_memory(np.asarray(pickle.loads(pickled, buffers=buffers)), data)


def test_from_a_dask_array():
    x = from_array(da.arange(10, chunks=3))
    assert x.chunks == ((3, 3, 3, 1),)
    assert to_tensor(x.rechunk(4) * 2).tolist() == list(range(0, 20, 2))


def test_numpy_never_stands_in():
    with pytest.raises(TypeError, match="no implementation found"):
        np.sinc(Chunk([1.0]))
    with pytest.raises(TypeError, match="NotImplemented"):
        np.gcd(Chunk([4]), 6)


def count_library_calls():
    """Runs on a worker, and counts its calls of the library on tensors that have elements."""
    calls = gtensor.calls = Counter()

    def counting(name, function):
        def call(*arguments, **keywords):
            calls[name] += arguments[0].size > 1
            return function(*arguments, **keywords)

        return call

    _numpy_calls.UFUNCS[np.matmul] = counting("matmul", gtensor.matmul)
    gtensor.Tensor.sum = counting("sum", gtensor.Tensor.sum)


def test_cluster_of_two_processes(rng):
    cloudpickle.register_pickle_by_value(sys.modules[__name__])
    a, b = rng.integers(-9, 9, (2, 64, 64)).astype("f8")
    cluster = LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
    )
    with cluster, Client(cluster) as client:
        processes = client.run(os.getpid)
        assert len({os.getpid(), *processes.values()}) == 3
        client.run(count_library_calls)
        x, y = from_array(a, chunks=16), from_array(b, chunks=16)
        # Each worker is given a share, so that the scheduler can't leave one idle.
        first, second = processes
        top = client.compute(x[:32] @ y, workers=[first])
        bottom = client.compute(x[32:] @ y, workers=[second])
        assert np.array_equal(np.asarray(np.concatenate(client.gather([top, bottom]))), a @ b)
        products = client.run(lambda: gtensor.calls["matmul"])
        assert products == {first: 32, second: 32}

        assert to_tensor(x @ y).tolist() == (a @ b).tolist()
        assert to_tensor(x.sum(axis=0)).tolist() == a.sum(axis=0).tolist()
        assert sum(client.run(lambda: gtensor.calls["sum"]).values()) >= 16

        # NumPy adds in bf16, and stops counting at 256.
        ones = np.ones((1024, 2), ml_dtypes.bfloat16)
        assert ones.sum(axis=0).tolist() != [1024, 1024]
        assert to_tensor(from_array(ones, chunks=512).sum(axis=0)).tolist() == [1024, 1024]


def test_example(source_dir):
    example = source_dir / "examples/python/dask_cluster.py"
    output = subprocess.check_output([sys.executable, example], text=True, timeout=300)
    samples = np.sin(np.arange(8000 * 64) ** 2 % 1009).reshape(8000, 64)
    expected = [samples.mean(axis=0).max(), samples.var(axis=0, ddof=1).sum()]
    found = [float(line.split(":")[1]) for line in output.splitlines()]
    assert found == pytest.approx(expected, abs=1e-9)
