"""Code that a NumPy user types by habit gives what it gives in NumPy, or names the replacement."""

import functools
import io
import pickle

import numpy as np
import pytest
from gi.repository import GTensor

import gtensor as gt
from gtensor._numpy_names import REPLACEMENTS

RNG = np.random.default_rng(19)
ARRAYS = {
    "x": RNG.normal(size=(3, 4, 5)),
    "m": RNG.normal(size=(4, 6))[::-1, ::2],
    "v": RNG.normal(size=4),
    "i": RNG.integers(-9, 9, (3, 4)),
    "u": np.array([250, 7, 9, 200], "u1"),
    "z": RNG.normal(size=3) + 1j * RNG.normal(size=3),
    "k": np.array([True, False, True, True]),
    "e": np.zeros((0, 3)),
    "s": np.array(2.675),
}
REDUCTIONS = [
    f"{operand}.{name}({arguments})"
    for name in "sum prod mean max min all any std var".split()
    for operand, arguments in [
        ("x", ""),
        ("x", "1"),
        ("x", "axis=(0, -1), keepdims=True"),
        ("x", "None, keepdims=True"),
        ("i", "axis=np.int64(0)"),
        ("s", ""),
    ]
]
EXPRESSIONS = """
x.argmax(), x.argmin(1), x.argmax(axis=0, keepdims=True), x.cumsum(), x.cumprod(1), u.cumsum()
u.sum(dtype="uint8"), u.sum(0, float), u.cumsum(0, np.uint8), i.mean(dtype=np.float32)
x.std(0, None, None, 1), x.var(ddof=2), i.var(1, "float32"), i.prod(1, initial=2)
m.sum(0, where=m > 0), m.mean(1, where=[True, False, True]), m.prod(where=m < 0, initial=0.5)
m.max(0, initial=0.25), m.min(1, where=m > 0, initial=9), e.max(0, initial=-1), e.min(initial=3)
i.all(0, where=i > 0), (i > 7).any(where=i < 8), k.sum(where=[True, True, False, True])
m.sum(0, out=xp.zeros(3)), i.argmax(1, xp.zeros(3, int)), k.any(out=xp.zeros((), bool))
x.trace(), m.trace(1), x.trace(0, 1, 2), x.trace(axis1=2, axis2=0), i.trace(dtype=float)
x.diagonal(), x.diagonal(1, 1, 2), m.diagonal(offset=-1)
x.reshape(6, 10), x.reshape((2, -1)), x.reshape(-1), x.reshape([60]), s.reshape(()), s.reshape(1, 1)
m.reshape(2, 6, order="F"), m.T.reshape(12, order="F"), x.reshape(np.array([12, 5]))
m.ravel(), m.ravel("F"), x.T.ravel("K"), x.T.ravel("A"), m.flatten(), m.flatten(order="F")
x.transpose(), x.transpose(1, 0, 2), x.transpose((2, 0, 1)), v.transpose(0), x.transpose(None)
x.swapaxes(0, 2), x.swapaxes(-1, 1), x.swapaxes(2, -1), x.mT
x[:1, :, :1].squeeze(), x[:1].squeeze(0)
v.repeat(2), m.repeat(2), m.repeat([1, 0, 2], axis=1), m.repeat(repeats=2, axis=0)
m.take([0, 11]), m.take(2, 1), m.take([[1], [0]], axis=0), v.take([9, -7], mode="wrap"), v.take([])
v.take([9, -7], mode="clip"), v.take(u, mode="wrap"), m.compress([0, 1], 1), m.compress(k, axis=0)
(i % 2).choose([i, -i]), (i % 3).choose([v, 1.5, -v]), i.choose([i, 0], mode="clip")
i.nonzero(), i[i.nonzero()], x.argsort(), m.argsort(0), m.argsort(None), i.argsort(kind="stable")
v[v.argpartition(2)[2]], xp.sort(v).searchsorted(0), v.searchsorted([0, 1], "right", v.argsort())
x.round(), x.round(2), (i * 7).round(-1), x.clip(-1, 1)
x.clip(max=0), i.clip(0), x.clip(v[0], None)
xp.full(2, 6e4, "f2").sum(out=xp.zeros(())), xp.full(2, 2**62).cumsum(out=xp.zeros(2)), u.dot(2)
i.sum(initial=0.5), xp.diff(u, prepend=0), xp.diff(u, append=1000), xp.diff(v, 0, prepend=1)
u.clip(-1, 256), m.T.copy("F").tobytes("K"), xp.broadcast_to(v, (2, 4)).ravel("K"), i.flat == 1
z.conj(), z.conjugate(), m.dot(m.T), v.dot(m), v.dot(v), v.dot([1, 2, 3, 4]), m.T @ v, v @ m
x.astype("float32"), x.astype(int), x.astype(np.float16), x.astype("<f4"), i.astype(bool)
u.astype(np.dtype("i2"), casting="safe")
x.astype(dtype=complex), i.astype(v.dtype), u.astype("int")
m.copy(), m.copy("F").strides, x.T.copy("K").strides, x.T.astype("f4", order="C").strides
u.view("int8"), v.view(np.uint32), x.view(), i.byteswap(), z.byteswap().tobytes()
m.tobytes(), m.tobytes("F"), m.itemsize, m.nbytes, m.size, m.strides, len(m), e.tolist()
m.flags.c_contiguous, x.flags["C_CONTIGUOUS"], x.T.flags.f_contiguous, x.flags.writeable
m.item(7), m.item(-1), m.item(1, 2), m.item((3, 0)), s.item()
m.flat[4], m.flat[2:9:3], list(m.flat)
x.dtype.name, u.dtype.kind, z.dtype.itemsize, k.dtype.type is np.bool_
round(x.mean(), 2), round(x.max()), round(i.sum(), -1), f"{x.mean():.3f}", xp.float32(0.1)
xp.array([[1, 2], [3, 4]], float), xp.zeros(3, int), xp.ones((2, 2), "uint8"), xp.full(2, 7, float)
xp.eye(2, 3, 1), xp.arange(0, 6, 2, float), xp.linspace(0, 1), xp.linspace(0, 1, 4, False)
xp.zeros_like(i, float), xp.asarray(i, np.float32)
xp.result_type(np.int8, "int16"), xp.copy(m, "F")
xp.sum(x, 0), xp.prod(u, 0, float), xp.mean(x, 1, dtype="float32"), xp.max(m, 1, initial=0)
xp.concat([m, m], 1), xp.stack([v, v], 1), xp.split(m, 3, 1), xp.roll(m, 1, 0), xp.flip(m, 0)
xp.vstack([v, m.T]), xp.hstack([v, s]), xp.hstack([m, m])
xp.column_stack([v, m]), xp.vstack([s, s])
xp.sort(m, 0), xp.sort(m, None), xp.argsort(m, 0), xp.take(m, [1], 0), xp.repeat(m, 2, 1)
xp.diff(x, 2), xp.diff(m, 1, 0), xp.diff(v, prepend=0), xp.diff(i, append=0.5), xp.triu(m, 1)
xp.pad(v, 1, "edge"), xp.pad(v, (1, 2), constant_values=5), xp.where(k), xp.round(x, 1)
xp.transpose(x), xp.transpose(x, (1, 0, 2)), xp.reshape(m, (2, 6), "F"), xp.tensordot(m.T, m, 1)
xp.isclose(v, v + 0.01, 0, 0.1)
xp.allclose(v, v + 0.01, 0, 0.1), xp.take_along_axis(m, m.argsort(0), 0)
"""
STATEMENTS = """
m.sort(); x.sort(0); v.sort(kind="stable"); i.sort(axis=-2); m.fill(2); i.fill(np.int8(3))
m.put([0, 7], [8, 9]); x.put([1, 2, 3], 5); i.put([0, 1, 2], [7, 8]); v.put(9, 1, mode="clip")
m.flat[[1, 10]] = 0; x.flat[::7] = 1; i.flat[5] = 99; m.ravel()[0] = 1; x.ravel()[0] = 1
i[:, 0].ravel().sort(); v[::-1].ravel()[0] = 1; x.T.ravel("F")[0] = 1
x.flatten()[0] = 1; v.flatten().sort(); x.copy()[0] = 1; xp.array(x)[0] = 1; x.view()[0] = 1
x.reshape(-1)[0] = 1; x.astype(float, copy=False)[0] = 1; x.astype(float)[0] = 1; i.byteswap(True)
xp.divide(1, i, out=x[:, :, 0], where=i != 0); xp.negative(v, out=v, where=k)
x.clip(0, 1, out=x); x.round(1, x); v.cumsum(out=v); m[k] = 0; m[m > 0] = -1; i[i < 0] = 2.9
""".replace("\n", "; ").strip("; ")


def make_variables(xp):
    arrays = {name: array.copy("K") for name, array in ARRAYS.items()}
    arrays["m"] = np.repeat(arrays["m"][::-1], 2, axis=1)[::-1, ::2]
    return {name: xp.asarray(array) for name, array in arrays.items()} | {"xp": xp, "np": np}


def assert_alike(ours, expected):
    if isinstance(expected, tuple | list):
        assert isinstance(ours, tuple | list) and len(ours) == len(expected)
        for pair in zip(ours, expected, strict=True):
            assert_alike(*pair)
    elif isinstance(ours, gt.Tensor):
        rtol = 1e-6 if ours.dtype == "float32" else 1e-13
        np.testing.assert_allclose(np.asarray(ours), expected, rtol=rtol, strict=True)
    else:
        assert ours == expected


@pytest.mark.parametrize("code", REDUCTIONS + EXPRESSIONS.strip().splitlines())
def test_an_expression_gives_what_numpy_gives(code):
    assert_alike(eval(code, make_variables(gt)), eval(code, make_variables(np)))


@pytest.mark.parametrize("code", STATEMENTS.split("; "))
def test_a_statement_changes_what_numpy_changes(code):
    ours, expected = make_variables(gt), make_variables(np)
    exec(code, ours)
    exec(code, expected)
    assert_alike([ours[name] for name in ARRAYS], [expected[name] for name in ARRAYS])


@pytest.mark.parametrize(
    "code",
    """x.reshape(); x.reshape(7); x.reshape(2.5, 24); x.sum(3); x.sum(1.0); x.sum((0, 0))
    x.transpose(0, 1); x.squeeze(0); x.swapaxes(0, 3); x.swapaxes(3, 3); x.swapaxes(0, -6)
    v.take(4); e.take(0); v.item(); m.item(12); m.flat[12]; x.copy("Z"); x.sort(kind="fast")
    x.astype(int, casting="same_kind"); i.astype("float32", casting="safe"); x.astype("nonsense")
    m.max(where=m > 0); m.sum(0, out=xp.zeros(4)); v.fill([1, 2]); v.partition(4); x.round(1.5)
    i.astype("complex64", casting="safe"); x.sum(keepdims="no")
    xp.random.normal(5, loc=0); xp.random.normal(0, 2, 3, size=4)
    i.choose([i, i]); v.compress([1] * 5); x.flatten(1); m.T.reshape(12, copy=False)""".replace(
        "\n    ", "; "
    ).split("; "),
)
def test_what_numpy_refuses_is_refused(code):
    for xp in np, gt:
        with pytest.raises((TypeError, ValueError, IndexError)):
            eval(code, make_variables(xp))


def test_a_computed_number_is_a_value():
    def run(xp):
        a, history, total = xp.asarray([1.5, -2.25, 3.0]), [], 0.0
        for each in a:
            total += each
            history.append(total)
        low = high = a.argmin()
        high += 2
        count = xp.count_nonzero(a)
        count /= 2
        cell = alias = xp.zeros(())
        cell += 1
        return [
            *history,
            a[low:high],
            count,
            alias,
            str(a[0] / 7),
            str(a.astype("f4")[0] / 7),
            f"{a.any()}",
        ]

    assert_alike(run(gt), run(np))
    with pytest.raises(TypeError, match=r"int\(n\)"):
        [0.0] * gt.arange(3).max()


def test_a_loss_can_be_added_to():
    def loss(x):
        total, first = x.sum(), x[0]
        total += (x * x).sum()
        first *= 3
        return total + first

    assert gt.grad(loss)(gt.asarray([1.0, 2.0])).tolist() == [6, 5]


def test_every_attribute_of_an_ndarray_is_there_or_names_its_replacement():
    x = gt.ones((2, 2))
    for name in [name for name in dir(np.ndarray) if not name.startswith("_")] + ["unsqueeze"]:
        try:
            getattr(x, name)
        except AttributeError as error:
            assert str(error).startswith(f"a tensor has no {name!r}: ") and name not in dir(x)


def test_the_methods_still_take_the_arguments_of_c():
    a = ARRAYS["m"].copy()
    x, order = gt.asarray(a), GTensor.Order.COLUMN_MAJOR
    assert x.copy(order).is_column_major() and x.copy(order=order).is_column_major()
    assert x.copy(GTensor.Order.ROW_MAJOR).is_row_major()
    assert_alike(x.astype(data_type=gt.float32), a.astype("f4"))
    assert_alike(x.reshape(shape=[2, 6]), a.reshape(2, 6))
    assert_alike(x.clip(low=x[0], high=None), a.clip(a[0]))
    assert_alike(x.repeat(counts=gt.asarray(2), axis=1), a.repeat(2, 1))
    assert_alike(x.dot(other=x.T), a @ a.T)
    assert_alike(x.sort(axis=0, descending=True), np.sort(a, 0)[::-1])
    assert_alike(x.argsort(0, True), np.argsort(-a, 0))
    steps = gt.arange(3.0)
    assert_alike(steps.searchsorted(values=steps, side=GTensor.SearchSide.RIGHT), np.arange(1, 4))
    assert_alike(x, ARRAYS["m"])
    assert x.fill(GTensor.Scalar.from_double(2)) and (a == 2).all()


def test_any_method_takes_names_and_plain_values():
    a = ARRAYS["m"]
    x = gt.asarray(a, names=("t", "c"))
    assert_alike(x.softmax("t"), np.exp(a) / np.exp(a).sum(0))
    assert_alike(x.top_k(1, "t")[0], a.max(0, keepdims=True))
    assert_alike([x.median("c"), x.cumsum("t")], [np.median(a, 1), a.cumsum(0)])
    assert_alike([x.nanstd(0), x.nanvar("c", ddof=1)], [a.std(0), a.var(1, ddof=1)])
    assert_alike([x.add(1), x.maximum([0, 1, 2])], [a + 1, np.maximum(a, [0, 1, 2])])
    assert_alike(x[0].pad([1, 1], "edge"), np.pad(a[0], 1, "edge"))
    assert x.swapaxes("t", "c").names == x.transpose("c", "t").names == ("c", "t")


def test_methods_keep_the_gradient_and_can_be_fused():
    def loss(x):
        return x.astype("float64").clip(min=0).sum(axis=0, keepdims=True).mean(dtype=float)

    a = ARRAYS["m"]
    for function in loss, gt.fuse(loss):
        assert_alike(gt.grad(function)(gt.asarray(a)), (a > 0) / 3)


def test_a_tensor_writes_its_bytes_and_its_pickle(tmp_path):
    x, stream = gt.asarray(ARRAYS["m"]), io.BytesIO()
    x.tofile(tmp_path / "x")
    x.tofile(stream)
    assert (tmp_path / "x").read_bytes() == stream.getvalue() == ARRAYS["m"].tobytes()
    assert pickle.loads(x.dumps()).equal(x)


def find(module, name):
    return functools.reduce(getattr, name.split(".")[1:], module)


def test_a_name_that_is_spelled_differently_raises_with_ours():
    for name, advice in REPLACEMENTS.items():
        with pytest.raises(AttributeError) as caught:
            find(gt, name)
        assert str(caught.value).endswith(advice)
        for word in advice.replace("(", " ").replace(",", " ").replace(")", " ").split():
            assert not word.startswith("gtensor.") or find(gt, word) is not None
    with pytest.raises(AttributeError, match=r"use gtensor\.concat$"):
        gt.concatenate  # noqa: B018
    with pytest.raises(AttributeError, match=r"use gtensor\.cumulative_max$"):
        gt.maximum.accumulate(gt.ones(2))
    with pytest.raises(AttributeError, match=r"no attribute 'nonsense'$"):
        gt.nonsense  # noqa: B018
