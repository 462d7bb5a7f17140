"""NumPy's functions, pandas, xarray and einops take tensors as they take NumPy's arrays."""

import operator
import subprocess
import sys

import einops
import numpy as np
import pandas as pd
import pytest
import xarray as xr

import gtensor as gt

A = np.random.default_rng(0).normal(size=(3, 4))


def assert_same(ours, expected):
    np.testing.assert_allclose(np.asarray(ours), expected, rtol=1e-13, strict=True)


@pytest.mark.parametrize(
    "code",
    """sum(x); sum(x, 0); prod(x, axis=1); mean(x, 0, keepdims=True); std(x, ddof=1); var(x, 1)
    max(x); min(x, 1); argmax(x, 1); argmin(x); all(x > 0, 0); any(x > 0); cumsum(x, 1); cumprod(x)
    round(x, 1); clip(x, 0, 1); reshape(x, (4, 3)); transpose(x); squeeze(x[:1]); take(x, [0, 1], 1)
    repeat(x, 2); argsort(x); swapaxes(x, 0, 1); compress([1, 0, 1], x, 0); moveaxis(x, 0, 1)
    """.strip()
    .replace("\n    ", "; ")
    .split("; "),
)
def test_numpys_functions_give_tensors(code):
    result = eval(f"np.{code}", {"np": np, "x": gt.asarray(A)})
    assert isinstance(result, gt.Tensor)
    assert_same(result, eval(f"np.{code}", {"np": np, "x": A}))


def test_numpys_reductions_keep_the_gradient():
    assert_same(gt.grad(lambda x: np.sum(np.mean(x * x, axis=0)))(gt.asarray(A)), 2 * A / 3)


@pytest.mark.parametrize("scalar", [np.float64(1.5), np.float32(1.5), np.int64(2), np.True_])
@pytest.mark.parametrize("name", ["add", "sub", "mul", "truediv", "pow", "lt", "eq"])
def test_a_numpy_scalar_on_the_left_gives_a_tensor(scalar, name):
    apply, x = getattr(operator, name), gt.asarray(A.copy())
    x.requires_grad = True
    result = apply(scalar, x)
    assert_same(result.detach(), apply(scalar, A))
    if result.dtype.is_float():
        step = 1e-6
        slope = (apply(scalar, A + step) - apply(scalar, A - step)) / (2 * step)
        np.testing.assert_allclose(result.sum().gradients([x])[0], slope, rtol=1e-6, atol=1e-9)


def test_a_numpy_array_on_the_left_gives_an_array():
    assert type(A + gt.asarray(A)) is np.ndarray


def test_numpy_takes_our_types():
    assert np.zeros(2, gt.float32).dtype == np.float32 and np.issubdtype(gt.int8, np.integer)


@pytest.mark.parametrize(
    "code",
    """frame[mask]; frame.loc[mask]; frame.iloc[mask]; frame.loc[mask, "b"]; frame[~mask]
    frame.a[mask]; frame.a.iloc[mask]; frame.a.where(mask); frame.T.loc[:, mask]; pd.Series(mask)
    frame.assign(e=mask); (frame.a > -9) & mask""".replace("\n    ", "; ").split("; "),
)
def test_a_mask_picks_the_rows_of_a_frame(code):
    variables = {"pd": pd, "frame": pd.DataFrame(A, columns=list("abcd"))}
    mask = np.array([True, False, True])
    expected = eval(code, variables | {"mask": mask})
    assert eval(code, variables | {"mask": gt.asarray(mask)}).equals(expected)


def test_masks_go_both_ways_between_pandas_and_tensors():
    frame, x = pd.DataFrame(A.copy()), gt.asarray(A)
    assert_same(x[frame[0] > 0], A[A[:, 0] > 0])
    assert_same(x[frame > 0], A[A > 0])
    frame.loc[x[:, 0] > 0, 1] = 9
    assert_same(frame[1], np.where(A[:, 0] > 0, 9, A[:, 1]))


@pytest.mark.parametrize("name", "sum mean max min std var prod median cumsum argmax count".split())
@pytest.mark.parametrize("has_gaps", [False, True])
def test_xarrays_reductions(name, has_gaps):
    a = np.where(np.eye(3, 4) * has_gaps, np.nan, A)
    ours, expected = (xr.DataArray(each, dims=("row", "column")) for each in (gt.asarray(a), a))
    assert isinstance(ours.data, gt.Tensor)
    for dim in "row", "column", *([] if name == "argmax" else [None]):
        assert_same(getattr(ours, name)(dim), getattr(expected, name)(dim).values)


@pytest.mark.parametrize(
    "call",
    [
        lambda x: einops.rearrange(x, "a (b c) -> c (a b)", b=2),
        lambda x: einops.rearrange([x, x], "n a b -> a (n b)"),
        lambda x: einops.reduce(x, "a (b c) -> b", "mean", c=2),
        lambda x: einops.reduce(x, "a b -> 1 a", "max"),
        lambda x: einops.repeat(x, "a b -> a n b", n=2),
        lambda x: einops.einsum(x, x, "a b, c b -> a c"),
        lambda x: einops.pack([x, x[:, 0]], "a *")[0],
        lambda x: einops.unpack(x, [[3], []], "a *")[1],
    ],
)
def test_einops(call):
    result = call(gt.asarray(A))
    assert isinstance(result, gt.Tensor)
    assert_same(result, call(A))


@pytest.mark.parametrize("modules", ["gtensor, einops", "einops, gtensor"])
def test_einops_may_be_imported_before_or_after(modules):
    program = f"import {modules}; print(einops.rearrange(gtensor.ones((1, 2)), 'a b -> b a').shape)"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "(2, 1)\n"
