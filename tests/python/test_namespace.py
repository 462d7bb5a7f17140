"""The functions of `gtensor`, against NumPy's. tests/numerics checks the arithmetic in depth."""

import array
import copy
from types import SimpleNamespace

import numpy as np
import pytest
from gi.repository import GTensor

import gtensor as gt
from support.arrays import assert_same, unwrap, wrap

# Each runs with `xp` as NumPy and as gtensor.
SHARED = """
xp.arange(5), xp.arange(2**60, 2**60 + 4, 2), xp.arange(1, 0, -0.25, dtype=xp.float32)
xp.linspace(0, 1, 4, endpoint=False), xp.linspace(0, 1j, 3), xp.eye(2, 3, k=1)
xp.zeros(2), xp.ones((), dtype=xp.int8), xp.empty((0, 2)), xp.empty_like(v[:0])
xp.full((2,), True), xp.full(2, 1j), xp.full(2, 2**70, dtype=xp.float32), xp.full_like(i, 3)
xp.zeros_like(i), xp.ones_like(i, dtype=xp.bool), xp.tril(x, k=1), xp.triu(x, k=-1)
*xp.meshgrid(v, v[:2]), *xp.meshgrid(v, v[:2], indexing="ij")
xp.asarray([v, -v]), xp.asarray([[v[0], 2], range(2)]), xp.asarray([i[0], i[1]], dtype=xp.int8)
xp.asarray([v, [1, 2, 3]]), xp.asarray([[1, 2, 3], v])
xp.astype(x, xp.int16), xp.clip(x, min=-1), xp.clip(i, max=2), xp.where(x > 0, x, 0.5)
xp.add(1, 2), xp.maximum(0, x), xp.less(1, i), xp.isclose(v, v + 0.5, rtol=0, atol=0.6)
xp.sum(x), xp.sum(x, axis=(0, -1), keepdims=True), xp.sum(x, axis=()), xp.prod(x, axis=1)
xp.sum(i * 100, dtype=xp.int8), xp.prod(i, axis=0, dtype=xp.float32)
xp.cumulative_sum(v, include_initial=True), xp.cumulative_prod(i, axis=1, dtype=xp.int16)
xp.var(x, axis=1, correction=1), xp.std(x, axis=(0, 1), keepdims=True), xp.mean(i, axis=0)
xp.max(x, axis=1), xp.min(x), xp.argmax(x, keepdims=True), xp.argmin(x, axis=0)
xp.all(i, axis=1), xp.any(i), xp.count_nonzero(i, axis=0), xp.median(x, axis=2)
xp.nanmax(n), xp.nanmin(n), xp.nansum(n), xp.nanmean(n)
xp.quantile(x, 0.3, axis=1), xp.quantile(x, [0.1, 0.5], axis=(0, 2), keepdims=True)
xp.diff(x, axis=1, n=2), xp.diff(v, prepend=v[:1], append=v[:2])
xp.bincount(i[0], minlength=6), xp.bincount(i[0], weights=v)
*xp.histogram(x, 3), *xp.histogram(v, 2, range=(-1, 1), weights=v), *xp.histogram(x, [-9, 0, 1])
xp.sort(x, axis=1), xp.argsort(x), *xp.nonzero(i), xp.isin(i, i[0, :1], invert=True)
xp.searchsorted(v, v, side="right", sorter=xp.argsort(v)), xp.searchsorted(xp.sort(v), 0.0)
*xp.unique_all(i), *xp.unique_counts(i), *xp.unique_inverse(i), xp.sort(xp.unique_values(i))
xp.take(v, i), xp.take(x, i[0], axis=2), xp.take_along_axis(m, i, axis=0)
*xp.broadcast_arrays(v, m), xp.broadcast_to(v, (2, 3)), *xp.unstack(x, axis=1)
xp.concat([m, i], axis=1), xp.concat([v, m], axis=None), xp.stack([m, m.T], axis=-1)
*xp.split(x, 2, axis=2), *xp.split(x, [1, 2], axis=1)
xp.expand_dims(v, (0, 2)), xp.squeeze(x[:1, :1], 1), xp.squeeze(x[:1, :1]), xp.flip(x)
xp.flip(x, axis=1), xp.moveaxis(x, (0, 1), (2, 0)), xp.permute_dims(x, (1, 2, 0))
xp.reshape(x.mT, (-1, 2), copy=True), xp.diagonal(x, offset=1, axis1=0, axis2=2), xp.copy(x)
xp.repeat(m, 2), xp.repeat(m, i[0], axis=1), xp.tile(v, (2, 2))
xp.roll(x, 5), xp.roll(x, (1, -1), axis=(0, 2))
xp.pad(m, 1), xp.pad(m, (1, 2), mode="reflect"), xp.pad(m, [(0, 1), (2, 0)], mode="wrap")
xp.matmul(m, x), xp.dot(m, x), xp.vecdot(x, x, axis=-2), xp.einsum("ij,bjk->bik", m, x)
xp.tensordot(m, m), xp.tensordot(x, m, axes=([1], [0])), xp.matrix_transpose(x)
la.cholesky(m @ m.T, upper=True), la.cross(m, v), la.det(m), la.inv(m), la.outer(v, v)
la.diagonal(x, offset=1), la.trace(i, offset=-1, dtype=xp.int8), la.matrix_power(m, -2)
la.matrix_rank(m, rtol=0.5), la.pinv(x), la.solve(m, v), la.svdvals(x), *la.slogdet(m)
*(la.matrix_norm(x, ord=o, keepdims=True) for o in ("fro", "nuc", 1, -1, 2, -2, xp.inf, -xp.inf))
la.vector_norm(x), la.vector_norm(x, axis=(0, 2), ord=3), la.vector_norm(v, ord=-xp.inf)
*map(abs, la.qr(x.mT, mode="complete") + la.svd(x, full_matrices=False) + la.eigh(m + m.T))
la.eigvalsh(m + m.T), xp.sort(abs(la.eigvals(m))), xp.sort(abs(la.eig(m).eigenvalues))
la.lstsq(x[0].T, x[1].T)[0], la.lstsq(x[0].T, x[1].T)[1], la.lstsq(x[0].T, x[1].T)[3]
""".strip().splitlines()

# Ours, and the same in NumPy.
RENAMED = {
    "gt.fma(v, 2, m)": "v * 2 + m",
    "gt.logsumexp(x, axis=1)": "np.log(np.exp(x).sum(1))",
    "gt.max_magnitude(x, axis=0)": "abs(x).max(0)",
    "gt.min_magnitude(x)": "abs(x).min()",
    "gt.one_hot(i, 4)": "np.eye(4)[i]",
    "gt.top_k(x, 2, largest=False).indices": "np.argsort(x)[..., :2]",
    "gt.sort(x, descending=True)": "-np.sort(-x)",
    "gt.bitcast(v, gt.uint32)": "v.view(np.uint32)",
    "gt.flatten(m.T)": "m.T.ravel()",
    "gt.pad(v, 1, value=7)": "np.pad(v, 1, constant_values=7)",
    "gt.sliding_window(x, 2, step=2)": "x.reshape(2, 3, 2, 2)",
    "gt.scatter(v, [2], 9)": "np.array([v[0], v[1], 9])",
    "gt.scatter_add(v, [2, 2], 1)": "v + [0, 0, 2]",
}

# Each runs with names for the axes a, b and c of x, and with their numbers.
BY_NAME = """
gt.sum(x, axis=(c, a)), gt.std(x, axis=b), gt.argmax(x, axis=b), gt.quantile(x, 0.5, axis=a)
gt.cumulative_sum(x, axis=b), gt.diff(x, axis=a), gt.sort(x, axis=b), *gt.top_k(x, 1, axis=a)
gt.take(x, [1], axis=b), gt.take_along_axis(x, gt.argsort(x, axis=b), axis=b)
gt.concat([x, x], axis=b), *gt.unstack(x, axis=b), *gt.split(x, 2, axis=c), gt.flip(x, axis=b)
gt.squeeze(x[:, :1], b), gt.moveaxis(x, b, 0), gt.permute_dims(x, (c, a, b))
gt.repeat(x, 2, axis=b), gt.roll(x, 1, axis=b), gt.sliding_window(x, 2, axis=b)
gt.vecdot(x[0], x, axis=b), gt.linalg.cross(x, x[0], axis=b), gt.linalg.vector_norm(x, axis=a)
gt.tensordot(x, x[0], axes=([c, b], [1, 0])), gt.diagonal(x, axis1=a, axis2=c)
""".strip().splitlines()


@pytest.fixture
def arrays(rng):
    return {
        "x": rng.normal(size=(2, 3, 4)),
        "m": rng.normal(size=(3, 3)) + 2 * np.eye(3),
        "v": rng.normal(size=3),
        "i": np.array([[2, 0, 2], [1, 1, 0], [0, 2, 1]]),
        "n": np.array([1, np.nan, 4]),
    }


@pytest.fixture
def tensors(arrays):
    return {name: wrap(each) for name, each in arrays.items()}


def assert_agree(result, expected):
    np.testing.assert_allclose(unwrap(result), expected, rtol=1e-10, atol=1e-12, strict=True)


@pytest.mark.parametrize("code", SHARED)
def test_same_call_as_in_numpy(arrays, tensors, code):
    results = eval(f"[{code}]", {"xp": gt, "la": gt.linalg, **tensors})
    expected = eval(f"[{code}]", {"xp": np, "la": np.linalg, **arrays})
    for pair in zip(results, expected, strict=True):
        assert_agree(*pair)


@pytest.mark.parametrize("code", RENAMED)
def test_another_call_in_numpy(arrays, tensors, code):
    assert_agree(eval(code, {"gt": gt, **tensors}), eval(RENAMED[code], {"np": np, **arrays}))


@pytest.mark.parametrize("code", BY_NAME)
def test_axes_by_name(arrays, code):
    x = gt.asarray(arrays["x"], names=("a", "b", "c"))
    results = eval(f"[{code}]", {"gt": gt, "x": x, "a": "a", "b": "b", "c": "c"})
    expected = eval(f"[{code}]", {"gt": gt, "x": x, "a": -3, "b": -2, "c": -1})
    for result, other in zip(results, expected, strict=True):
        assert_same(result, unwrap(other))


@pytest.mark.parametrize("k", [2**70, -(2**70)])
def test_a_diagonal_far_outside(k):
    x = gt.ones((2, 3))
    assert_same(gt.eye(2, 3, k=k), np.zeros((2, 3)))
    assert_same(gt.tril(x, k=k), np.full((2, 3), float(k > 0)))
    assert_same(gt.triu(x, k=k), np.full((2, 3), float(k < 0)))
    assert_same(gt.diagonal(x, offset=k), np.zeros(0))
    assert_same(gt.linalg.trace(x, offset=k), 0.0)


@pytest.mark.parametrize("dtype", [gt.complex64, gt.complex128])
def test_tanh_at_infinity_follows_the_standard(dtype):
    x = gt.asarray([complex(gt.inf, 2), complex(-gt.inf, -2)], dtype=dtype)
    assert repr(gt.tanh(x).tolist()) == "[(1+0j), (-1-0j)]"


def test_names():
    x = gt.zeros((2, 3), names=("row", "column"))
    assert gt.sum(x, axis="row").names == ("column",)
    assert gt.align_to(x, ("column", "depth", "row")).shape == (3, 1, 2)
    assert gt.rename(x, None).names == ("", "")
    assert gt.asarray([1], names="time").names == ("time",)


@pytest.mark.parametrize("name", GTensor.Operation.list_names())
def test_every_operation_is_a_function(name):
    comparisons = {"eq": "equal", "ne": "not_equal", "lt": "less", "gt": "greater"}
    comparisons |= {"le": "less_equal", "ge": "greater_equal"}
    operation = GTensor.Operation.from_name(name)
    dtype = gt.float32 if operation.computes_in(gt.float32) else gt.int8
    operands = [gt.asarray(row, dtype=dtype) for row in ([0, 1, 6], [2, 1, 3], [4, 5, 5])]
    operands = operands[: operation.get_arity()]
    result = getattr(gt, comparisons.get(name, name))(*operands)
    assert_same(result, unwrap(GTensor.Tensor.call(name, operands, None)))


def test_writing_functions():
    x = gt.asarray([1.0, 4.0, 9.0])
    assert gt.sqrt(x, out=x) is x
    gt.subtract(10, x, out=x)
    gt.add_at(x, [0, 0], 0.5)
    gt.put_along_axis(x, [2], -1)
    assert x.tolist() == [10, 8, -1]


def test_asarray_shares_unless_told_to_copy():
    source = array.array("i", [1, 2])
    holder = SimpleNamespace(__array__=lambda: np.asarray(source))
    shared = [gt.asarray(source, copy=False), gt.asarray(np.asarray(source)), gt.asarray(holder)]
    copies = [gt.asarray(source, copy=True), gt.asarray(source, dtype="f32")]
    source[0] = 7
    assert [x.tolist() for x in shared + copies] == [[7, 2]] * 3 + [[1, 2]] * 2
    assert gt.asarray(shared[0]) is shared[0] is gt.astype(shared[0], gt.int32, copy=False)


def test_questions_about_types():
    info = gt.__array_namespace_info__()
    assert len(info.dtypes()) == 13
    assert list(info.dtypes(kind=("bool", "real floating"))) == ["bool", "float32", "float64"]
    assert info.default_dtypes()["real floating"] == gt.asarray(1.0).dtype
    assert info.devices()[0] == info.default_device() == gt.asarray(1).device
    for name, dtype in info.dtypes().items():
        for kind in ("integral", "numeric", "unsigned integer", "complex floating"):
            assert gt.isdtype(dtype, kind) == np.isdtype(np.dtype(name), kind)
        if name != "bool":
            limits = "iinfo" if "int" in name else "finfo"
            for key, value in vars(getattr(gt, limits)(dtype)).items():
                assert str(value) == str(np.array(getattr(getattr(np, limits)(name), key)).item())
    assert gt.result_type(gt.int8, gt.ones(1, dtype=gt.uint8), 10**30) == gt.int16
    assert gt.result_type(gt.float32, 1j) == gt.complex64
    assert (gt.can_cast(gt.uint8, gt.int16), gt.can_cast(gt.uint8, gt.int8)) == (True, False)
    assert gt.broadcast_shapes((2, 1), (3,), ()) == (2, 3)


def test_random():
    generator = gt.random.Generator(7)
    normal = unwrap(generator.normal(5, 2, 10_000, dtype=gt.float32))
    assert normal.dtype == np.float32
    assert (normal.mean(), normal.std()) == pytest.approx((5, 2), abs=0.1)
    uniform = unwrap(generator.uniform(2, 3, (100, 100)))
    assert 2 <= uniform.min() < 2.01 and 2.99 < uniform.max() < 3
    assert set(generator.integers(-1, 2, 100).tolist()) == {-1, 0, 1}
    twin = copy.copy(generator)
    order = generator.permutation(20).tolist()
    assert order == twin.permutation(20).tolist() != sorted(order) == list(range(20))


def test_threads_and_cache():
    limit = gt.get_cache_limit()
    try:
        gt.set_n_threads(3)
        gt.set_cache_limit(12345)
        gt.trim_cache()
        assert (gt.get_n_threads(), gt.get_cache_limit(), gt.get_cache_size()) == (3, 12345, 0)
    finally:
        gt.set_n_threads(0)
        gt.set_cache_limit(limit)
