"""Values on a GPU, against NumPy and the CPU. PoCL takes 0.3 s to compile each kernel, so cases
vary in what a kernel is launched with, and several operations share one formula."""

import math

import numpy as np
import pytest

import gtensor as gt
from devices.calls import IS_THOROUGH, ROWS, expected_error, results_and_gradients
from gradients.table import DERIVED
from support.arrays import (
    DTYPES,
    ORDERED,
    assert_close,
    assert_same,
    broadcastable,
    random_array,
    random_axes,
    random_shape,
    random_values,
    unwrap,
    widen,
    wrap,
)
from support.devices import place
from support.expressions import ARITHMETIC, RandomProgram, evaluate_all, interpret


def aligned(rng, name, shape, special=True):
    while not (array := random_array(rng, name, shape, special)).flags.aligned or any(
        stride % array.itemsize for stride in array.strides
    ):
        pass
    return array


def test_moves_keep_values_names_and_order(rng, gpu):
    for name in ORDERED:
        values = random_array(rng, name, (3, 4, 5))
        moved = wrap(values).rename(["a", "b", "c"]).to_device(gpu)
        assert (str(moved.device), moved.names) == (gpu, ("a", "b", "c"))
        assert_same(moved.to_device("cpu"), values, signed_zeros=True)
    assert wrap(np.ones((3, 4)).T).to_device(gpu).is_column_major()


def test_any_strides_and_broadcasts(rng, gpu):
    for _ in range(60):
        shape = random_shape(rng)
        a, b = aligned(rng, "f32", shape), aligned(rng, "f32", broadcastable(rng, shape))
        assert_same(place(a, gpu) / place(b, gpu), a / b, signed_zeros=True)


def test_unaligned_elements_and_many_axes(rng, gpu):
    odd = rng.normal(size=(2,) * 7).astype(np.float32)
    x = gt.empty(513, dtype=gt.uint8, device=gpu)[1:].bitcast(gt.float32).reshape(odd.shape)
    x[...] = wrap(odd).to_device(gpu)
    x += gt.permute_dims(x, range(6, -1, -1))
    assert_same(x, odd + odd.T)


def test_large_arrays(rng, gpu):
    a = rng.normal(size=(523, 617)).astype(np.float32)
    x = wrap(a).to_device(gpu)
    assert_same(x / x[::-1], a / a[::-1])
    x *= 3
    assert_same(x, a * 3)
    for axis in (None, 0, 1):
        exact = (a * 3).sum(axis, np.float64)
        assert_close(gt.sum(x, axis=axis), exact, "f32", abs(a * 3).sum(axis), ulps=1)


@pytest.mark.parametrize("source", ["f64", "i64"])
def test_casts(rng, gpu, source):
    values = random_values(rng, source, 500)
    values[0] = 1 + 2**-8 + 2**-40
    text = ", ".join(f"{name}(x)" for name in ORDERED)
    for got, expected in zip(
        evaluate_all(text, x=place(values, gpu)), interpret(text, x=values), strict=True
    ):
        assert_same(got, unwrap(expected), signed_zeros=True)


@pytest.mark.parametrize("seed", range(40 if IS_THOROUGH else 5))
def test_random_expressions(gpu, seed):
    rng = np.random.default_rng(seed)
    program = RandomProgram(rng)
    program.add_inputs(random_shape(rng, 1, min_length=1), ["f32", "f64", "i16", "ui8", "bool"], 3)
    for step in range(14):
        program.add_operation([*ARITHMETIC, "remainder", "lt", "where", "fmax", "floor"])
        if step % 5 == 2:
            program.add_literal()
        if step == 9:
            program.add_reduction(["max", "any", "argmin", "nanmin", "count_nonzero"])
    text, _ = program.finish()
    moved = {k: x if x.is_literal() else x.to_device(gpu) for k, x in program.inputs.items()}
    for got, expected in zip(
        evaluate_all(text, **moved), interpret(text, **program.inputs), strict=True
    ):
        assert_same(got, unwrap(expected))


def test_more_numbers_than_a_kernel_has_parameters(rng, gpu):
    values = {f"x{i}": rng.integers(-99, 99, (2, 3, 4, 5))[..., ::-1] for i in range(30)}
    text = " + ".join(f"{name} * {i + 2}" for i, name in enumerate(values))
    (got,) = evaluate_all(text, **{name: place(x, gpu) for name, x in values.items()})
    assert_same(got, eval(text, values))


@pytest.mark.parametrize(
    "name, kind",
    [("sum", "i8"), ("prod", "ui8"), ("argmax", "f32"), ("nanmin", "f16"), ("all", "bool")],
)
def test_exact_reductions(rng, gpu, name, kind):
    for shape in [(0, 3), (1, 1), (3, 7), (70, 300), (300, 70), (5000, 3), (2, 40000)]:
        values = aligned(rng, kind, shape)
        for axes in ([0], [1], [0, 1]):
            if values.size > 0 or name in ("sum", "prod", "all"):
                reduce = lambda x: getattr(x, f"{name}_axes")(axes, False)  # noqa: B023, E731
                assert_same(reduce(place(values, gpu)), unwrap(reduce(wrap(values))))


def test_float_sums_and_variance(rng, gpu):
    for _ in range(25):
        values = aligned(rng, "f32", random_shape(rng, max_rank=3), special=False)
        axes = tuple(random_axes(rng, values.ndim))
        exact = values.sum(axes, np.float64)
        assert_close(gt.sum(place(values, gpu), axis=axes), exact, "f32", abs(values).sum(axes))

    small = rng.integers(0, 3, (2, 30000)).astype(np.float64)
    small[1, 7] = math.inf
    assert_close(gt.var(place(small + 1e15, gpu), axis=1), small.var(1), "f64", ulps=8)


def test_the_cases_that_other_libraries_get_wrong(gpu):
    def on(values, name):
        return gt.asarray(values, dtype=name, device=gpu)

    ones = gt.broadcast_to(on([1, 1], "f32"), (20_000_000, 2))
    assert gt.sum(ones, axis=0).tolist() == [2e7, 2e7]
    assert gt.sum(gt.ones(1000, dtype="bf16", device=gpu)).item() == 1000
    assert gt.astype(on([-2, 300, math.nan], "f32"), "ui8").tolist() == [0, 255, 0]
    assert (on([-(2**63), -135], "i64") % on([-1, 360], "i64")).tolist() == [0, 225]
    assert (on([2**31], "ui32") < on([0], "i32")).tolist() == [False]
    assert gt.argmax(on([3, math.nan, 1, 5], "f32")).item() == 1
    assert (on(np.ones((2, 0)), "f32") @ on(np.ones((0, 3)), "f32")).tolist() == [[0] * 3] * 2
    assert gt.einsum("iij->i", on(np.arange(12).reshape(2, 2, 3), "f32")).tolist() == [3, 30]


def test_more_elements_than_32_bits_count(gpu):
    rows = gt.asarray([[1], [2], [3]], dtype=gt.uint8, device=gpu)
    assert gt.sum(gt.broadcast_to(rows, (3, 2**31 // 3 + 1))).item() == 6 * (2**31 // 3 + 1)


def test_laws(rng, gpu):
    a, b, c = (place(random_values(rng, "i32", (40, 40)), gpu) for _ in range(3))
    laws = """a + b == b + a and (a + b) + c == a + (b + c) and a * (b + c) == a * b + a * c
        and ~(a & b) == ~a | ~b and minimum(a, maximum(a, b)) == a and a ^ b ^ b == a
        and (b == 0 or a // b * b + a % b == a) and bit_reverse(bit_reverse(a)) == a"""
    assert unwrap(gt.evaluate(f"({laws})", a=a, b=b, c=c)).all()
    assert ((a @ b) @ c).equal(a @ (b @ c)) and (a @ b).T.equal(b.T @ a.T)
    assert not (a @ b).equal(b @ a)


@pytest.mark.parametrize("n_indices", [1, 40, 700])
def test_scatters_keep_row_major_order(rng, gpu, n_indices):
    base = rng.normal(size=(9, 3)).astype(np.float32)
    values = rng.normal(size=(n_indices, 3)).astype(np.float32)
    indices = rng.integers(-9, 9, n_indices)
    x, picks = wrap(base).to_device(gpu), place(indices, gpu)
    assert_same(x[picks], base[indices])

    gt.add_at(x, picks, place(values, gpu))
    np.add.at(base, indices, values)
    assert_same(x, base)

    each = rng.integers(0, 9, values.shape)
    x.put_along_axis(place(each, gpu), place(values, gpu), 0)
    np.put_along_axis(base, each, values, 0)
    assert_same(x, base)

    x[picks] = 7
    base[indices] = 7
    assert_same(x, base)


def test_scans_masks_and_sorts(rng, gpu):
    for shape in [(1, 1), (3, 32), (33, 5), (2, 1100)]:
        whole, real = aligned(rng, "i64", shape), aligned(rng, "f32", shape)
        x = place(real, gpu)
        for axis in (0, 1):
            assert_same(gt.cumulative_sum(place(whole, gpu), axis=axis), whole.cumsum(axis))
            assert_same(gt.cumulative_prod(place(whole, gpu), axis=axis), whole.cumprod(axis))
            assert_same(gt.argsort(x, axis=axis), real.argsort(axis, stable=True))
            falling = gt.argsort(wrap(real), axis=axis, descending=True)
            assert_same(gt.argsort(x, axis=axis, descending=True), unwrap(falling))
            assert_same(x.cumulative_max(axis), np.maximum.accumulate(real, axis))
        assert_same(x[x > 0], real[real > 0])
        for side in ("left", "right"):
            places = gt.searchsorted(gt.sort(x[0]), x, side=side)
            assert_same(places, np.sort(real[0]).searchsorted(real, side))


def test_rounding_to_decimals_gives_the_cpus_bits(rng, gpu):
    values = ((rng.integers(-999, 999, 500) + 0.5) / 100).astype(np.float32)
    assert_same(place(values, gpu).round_decimals(2), unwrap(wrap(values).round_decimals(2)))


def test_creation_and_random_bits_are_the_cpus(gpu):
    def create(device):
        generator = gt.random.Generator(2**63 + 5, device)
        return [
            gt.zeros((2, 3), dtype=gt.int8, device=device),
            gt.eye(3, 4, k=1, device=device),
            gt.arange(5, -9, -3, device=device),
            gt.linspace(0.1, 7, 11, device=device),
            generator.uniform(shape=1001, dtype=gt.float32),
            generator.uniform(shape=1001),
            generator.integers(0, 2**63 - 5, 1001, dtype=gt.uint64),
            generator.integers(0, 7, 1001, dtype=gt.uint64),
        ]

    for got, expected in zip(create(gpu), create("cpu"), strict=True):
        assert str(got.device) == gpu
        assert_same(got, unwrap(expected))


@pytest.mark.parametrize("name", ["f32", "bf16"])
def test_products(rng, gpu, name):
    for batches, sizes in [
        (((), ()), (65, 17, 130)),
        (((2, 1), (3,)), (5, 33, 4)),
        (((), ()), (70, 40, 1)),
    ]:
        a = aligned(rng, name, (*batches[0], *sizes[:2]), special=False)
        b = aligned(rng, name, (*batches[1], *sizes[1:]), special=False)
        exact, scale = (f(widen(a)).astype(np.float64) @ f(widen(b)) for f in (np.positive, abs))
        assert_close(place(a, gpu) @ place(b, gpu), exact, name, scale, ulps=2)


# Each has kernels of its own, which PoCL is slow to compile.
LARGE_PRODUCTS = [("f32", ()), ("f64", ()), ("f32", (2,)), ("f64", (2,))]


@pytest.mark.parametrize(("name", "batch"), LARGE_PRODUCTS if IS_THOROUGH else LARGE_PRODUCTS[:1])
def test_a_product_large_enough_for_the_vendors_library(rng, gpu, name, batch):
    a, b = (rng.integers(-3, 4, (*batch, 530, n)).astype(DTYPES[name]) for n in (520, 501))
    place(np.full((*batch, 519, 500), math.nan, DTYPES[name]), gpu).release()
    product = place(a, gpu).mT[..., 1:, :] @ place(b, gpu)[..., 1:]
    assert_same(product, a.mT[..., 1:, :] @ b[..., 1:])


def test_numbers_are_combined_before_a_large_pass(rng, gpu):
    x = rng.integers(-9, 9, 70_000).astype(DTYPES["f32"])
    for a, b in [(1.5, 2), (-4.0, 3)]:
        got = gt.evaluate("x * f32(a * b + 1)", x=place(x, gpu), a=a, b=b)
        assert_same(got, x * np.float32(a * b + 1))
        got.release()
        gt.trim_cache()


USUAL = {
    "layer_norm",
    "embedding",
    "dropout",
    "scaled_dot_product_attention",
    "max_axes",
    "unique_all",
}
FIRST_ROWS = {row.name: index for index, row in reversed(list(enumerate(ROWS)))}
CHOSEN = [
    index
    for index, row in enumerate(ROWS)
    if IS_THOROUGH or row.name in DERIVED or (row.name in USUAL and index == FIRST_ROWS[row.name])
]


@pytest.mark.parametrize("index", CHOSEN, ids=[ROWS[index].name for index in CHOSEN])
def test_functions_and_their_gradients(rng, gpu, index):
    values = [spec.draw(rng) for spec in ROWS[index].inputs]
    if error := expected_error(ROWS[index], gpu):
        with error:
            results_and_gradients(index, values, gpu)
        return
    results = results_and_gradients(index, values, gpu)
    for got, expected in zip(results, results_and_gradients(index, values, "cpu"), strict=True):
        if ROWS[index].name != "empty_like":
            np.testing.assert_allclose(unwrap(got), unwrap(expected), rtol=1e-9, atol=1e-11)
