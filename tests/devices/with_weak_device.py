"""Run by test_opencl.py, in a process whose PoCL has no f64 and rounds f32 division and roots
loosely, as Intel's GPUs and Mesa's drivers may."""

import pickle

import numpy as np
import pytest
from gi.repository import GTensor

import gtensor as gt
from devices import pocl
from devices.calls import IS_THOROUGH, MOCKABLE, ROWS, expected_error, results_and_gradients
from gtensor import nn, optim
from programs.test_on_devices import assert_identical, awkward_values, near_ties
from support import exact
from support.arrays import (
    DTYPES,
    ORDERED,
    assert_close,
    assert_same,
    fails,
    type_name,
    unwrap,
    widen,
    wrap,
)
from support.programs import launch, parse

GPU = "opencl:0"
NARROW = ["f32", "f16", "bf16"]
EACH_TYPE = pytest.mark.parametrize("name", NARROW if IS_THOROUGH else ["f32"])
N = 1 << (20 if IS_THOROUGH else 14)

with pocl.claiming({pocl.EXTENSIONS: "cl_khr_icd", pocl.SINGLE_FP_CONFIG: 0b111}):
    assert not gt.Device.from_name(GPU).supports(gt.float64)


@pytest.fixture(autouse=True, scope="module")
def loose_arithmetic():
    with pocl.rewriting(pocl.loosen):
        yield


def on(values, name="f32"):
    return wrap(np.array(values, DTYPES[name])).to_device(GPU)


def compute(name, formulas, a, b):
    """Each formula of a and b, by a program that takes and gives their bits."""
    bits = {"f32": "ui32", "f64": "ui64"}[name]
    text = f"read x: {bits}[]\nread y: {bits}[]\nread_write out: {bits}[]\nlet i = global_id(0)\n"
    text += f"let a = bitcast(x[i], {name})\nlet b = bitcast(y[i], {name})\n"
    for row, formula in enumerate(formulas):
        text += f"out[{row} * len(x) + i] = bitcast({name}({formula}), {bits})\n"
    buffers = {"x": a.view(DTYPES[bits]), "y": b.view(DTYPES[bits])}
    buffers["out"] = np.zeros((len(formulas), len(a)), DTYPES[bits])
    return launch(parse(text), len(a) // 64, buffers, GPU)["out"].view(DTYPES[name])


def draw_pairs(rng, name):
    """Any numbers, and those that nearly cancel, nearly divide, or nearly underflow."""
    a, b = awkward_values(rng, name, N), awkward_values(rng, name, N)
    info, part = np.finfo(DTYPES[name]), N // 8
    b[:part] = a[:part] * rng.choice([-1, 1], part) * (1 + rng.integers(-3, 4, part) * info.eps)
    a[part : 2 * part] = b[part : 2 * part] * rng.integers(-999, 999, part).astype(b.dtype)
    a[2 * part : 3 * part] = b[2 * part : 3 * part] ** 2
    a[3 * part : 4 * part] *= info.smallest_normal
    return a, b


def test_the_device_does_divide_loosely(rng):
    a = rng.uniform(1, 2, 64).astype(np.float32)
    with pocl.rewriting(lambda source: source.replace("= gt_divide_f32 (", "= DIVIDE (")):
        (quotients,) = compute("f32", ["-a / -b"], a, a)
    assert 0 < np.count_nonzero(quotients < 1) < 64


def test_f32_division_and_roots_are_correctly_rounded(rng):
    a, b = draw_pairs(rng, "f32")
    expected = {
        "a / b": a / b,
        "reciprocal(a)": 1 / a,
        "sqrt(a)": np.sqrt(a),
        "rsqrt(a)": 1 / np.sqrt(a),
        "a % b": a % b,
        "a // b": unwrap(wrap(a) // wrap(b)),
    }
    for row, formula in zip(compute("f32", expected, a, b), expected, strict=True):
        assert_identical(row, expected[formula], formula)


@EACH_TYPE
def test_a_number_goes_into_itself_once(rng, name):
    x = on(rng.uniform(-100, 100, 1000), name)
    assert set((x // x).tolist()) == {1}
    assert set(gt.mean(on(np.ones((1000, 41)), name), axis=1).tolist()) == {1}


def test_emulated_f64_has_the_cpus_bits(rng):
    a, b = draw_pairs(rng, "f64")
    binary = "add subtract multiply divide copysign nextafter minimum maximum fmin fmax abs_diff"
    unary = "negative abs sign square reciprocal sqrt floor ceil trunc round"
    formulas = [f"{name}(a, b)" for name in f"{binary} eq ne lt le gt ge".split()]
    formulas += [f"{name}(a)" for name in f"{unary} isnan isinf isfinite signbit".split()]
    formulas += ["clip(a, b, 2.5)", "where(a < -0.1, a, b)"]
    for row, formula in zip(compute("f64", formulas, a, b), formulas, strict=True):
        expected = gt.evaluate(f"f64({formula}), a, b", a=wrap(a), b=wrap(b))[0]
        assert_identical(row, unwrap(expected), formula)


def test_emulated_casts(rng):
    a = np.concatenate([awkward_values(rng, "f64", N // 2), near_ties(rng, "f64", N // 2)])
    bits = np.concatenate([awkward_values(rng, "i64", N // 2), near_ties(rng, "i64", N // 2)])
    bits[::4] = (bits[::4] >> 10 | 1 << 62) << rng.integers(0, 10, N // 4)
    expected = {f"{name}(a)": exact.cast(a, name) for name in ORDERED}
    expected["bitcast(b, i64)"], expected["bitcast(b, ui64)"] = bits, bits.view(np.uint64)
    expected["bitcast(i32(bitcast(b, i64)), f32)"] = bits.astype(np.int32).view(np.float32)
    rows = compute("f64", expected, a, bits.view(np.float64))
    for row, formula in zip(rows, expected, strict=True):
        assert_identical(row, widen(expected[formula]).astype(np.float64), formula)


def test_emulated_functions(rng):
    a, b = draw_pairs(rng, "f64")
    a[-999:], b[-999:] = rng.uniform(-750, 750, 999), rng.uniform(-150, 150, 999)
    a[-99:] = 1 + rng.normal(size=99) * 10.0 ** rng.integers(-15, 0, 99)
    x, y = a.astype(np.longdouble), b.astype(np.longdouble)
    bounds = {
        "exp(a)": (np.exp(x), 3),
        "log(a)": (np.log(x), 3),
        "rsqrt(a)": (1 / np.sqrt(x), 2),
        "a ** b": (x**y, 2**12),
    }
    for row, (truth, bound) in zip(compute("f64", bounds, a, b), bounds.values(), strict=True):
        assert exact.ulp_errors(row, truth, "f64").max() <= bound


def test_f64_itself_is_refused():
    x, whole = on([1, 2, 4]), on([1, 2, 4], "i32")
    for attempt in [
        lambda: gt.ones(3, device=GPU),
        lambda: gt.linspace(0, 1, 3, device=GPU),
        lambda: wrap(np.ones(3)).to_device(GPU),
        lambda: gt.astype(x, gt.float64),
        lambda: whole / whole,
        lambda: gt.mean(whole),
        lambda: gt.std(whole),
        lambda: whole.median(),
        lambda: whole.vector_norm(2),
        lambda: whole.bincount(whole, 0),
    ]:
        with fails("NOT_SUPPORTED", f"{GPU} lacks the type f64"):
            attempt()
    with fails("NOT_SUPPORTED", f"this computes sin in f64, which {GPU} lacks"):
        gt.evaluate("f32(sin(f64(x)))", x=x)


@pytest.mark.parametrize("name", NARROW)
def test_elements_reach_the_host(name, tmp_path):
    values = [[1.5, -2.0], [0.25, 8.0]]
    x, same = gt.asarray(values, dtype=name, device=GPU), gt.asarray(values, dtype=name)
    assert x.tolist() == values and x.to_doubles() == same.to_doubles() and str(x) == str(same)
    assert x[1, 0].item() == float(x[1, 0]) == 0.25
    assert pickle.loads(pickle.dumps(x)).tolist() == values
    gt.save(tmp_path / "x.csv", x)
    assert np.loadtxt(tmp_path / "x.csv", delimiter=",").tolist() == values


def test_moments_of_values_that_are_huge_tiny_or_far_from_zero(rng):
    noise = rng.normal(size=(4, 300))
    values = (noise * [[1e37], [1e-30], [1], [1]] + [[0], [0], [1e6], [0]]).astype(np.float32)
    wide = values.astype(np.float64)
    assert_close(gt.std(on(values), axis=1), wide.std(1), "f32", ulps=0.5)
    normal = (wide - wide.mean(1, keepdims=True)) / wide.std(1, keepdims=True)
    assert_close(nn.layer_norm(on(values), eps=0), normal, "f32", np.maximum(abs(normal), 1), 2)


def test_statistics_near_the_ends_of_the_range():
    x = on([[3e38, 3e38, -3e38, -3e38], [2.0**-120, 2.0**-120, -(2.0**-120), -(2.0**-120)]])
    assert gt.std(x, axis=1).tolist() == x[:, 0].tolist()
    assert gt.mean(abs(x), axis=1).tolist() == x[:, 0].tolist()
    assert_close(x.layer_norm(None, None, 0, []), np.array([[1.0, 1, -1, -1]] * 2), "f32", ulps=2)
    factors = on([2.0**100] * 40 + [2.0**-100] * 40)
    assert gt.prod(factors).item() == gt.cumulative_prod(factors)[-1].item() == 1
    assert gt.grad(gt.prod)(factors).tolist() == (1 / factors).tolist()
    assert gt.grad(lambda y: gt.cumulative_prod(y)[-1])(factors).tolist() == (1 / factors).tolist()


def test_ranges_and_comparisons_are_exact():
    for ends in [(0.1, 7), (-3e38, 3e38), (1, 1 + 1e-5)]:
        expected = np.linspace(*ends, 1000)
        assert_close(gt.linspace(*ends, 1000, dtype="f32", device=GPU), expected, "f32", ulps=0.5)
    whole = gt.linspace(0, 2**40, 9, dtype="i64", device=GPU)
    assert whole.tolist() == list(range(0, 2**40 + 1, 2**37))
    assert (on([2**24, 2**24 + 1], "i32") < 2**24 + 0.5).tolist() == [True, False]


def train(kind, options, name, device):
    """Three steps, with batch normalization's running statistics."""
    values = np.cos(np.arange(24)).reshape(4, 3, 2).astype(DTYPES[name])
    x = wrap(values).to_device(device)
    mean, variance, weight = (gt.ones(3, dtype=name, device=device) for _ in range(3))
    weight.requires_grad = True
    optimizer = kind([weight], lr=0.125, **options)
    for _ in range(3):
        optimizer.zero_grad()
        gt.sum(nn.batch_norm(x, mean, variance, weight, training=True) * x).backward()
        optimizer.step()
        optimizer.load_state_dict(optimizer.state_dict())
    return [weight, mean, variance]


def create(name, device):
    generator = gt.random.Generator(7, device)
    options = {"dtype": name, "device": device}
    return [
        *(make((2, 3), **options) for make in (gt.zeros, gt.ones)),
        gt.full(3, 0.1, **options),
        gt.eye(3, **options),
        gt.arange(0.1, 9, 0.7, **options),
        gt.linspace(0.1, 9, 13, **options),
        generator.uniform(-1, 3, 99, dtype=name),
        generator.normal(1, 2, 99, dtype=name),
        generator.integers(-5, 99, 99),
        generator.permutation(99),
    ]


def make_row(index):
    def run(name, device):
        rng = np.random.default_rng(index)
        values = [spec.draw(rng).astype(DTYPES[name]) for spec in ROWS[index].inputs]
        return results_and_gradients(index, values, device, "f32")

    return pytest.param(run, ROWS[index], id=ROWS[index].name)


def make_training(kind, **options):
    return pytest.param(lambda *given: train(kind, options, *given), None, id=kind.__name__)


OTHERS = [
    make_training(optim.SGD, momentum=0.9, weight_decay=0.1, nesterov=True),
    make_training(optim.Adam, weight_decay=0.1),
    make_training(optim.AdamW),
    pytest.param(create, None, id="creation"),
]
CASES = [*map(make_row, range(len(ROWS))), *OTHERS]
USUAL = ["logsumexp", "median", "bincount", "resize_bilinear"]
CHOSEN = CASES if IS_THOROUGH else [next(c for c in CASES if c.id == name) for name in USUAL]


def type_on_gpu(result):
    """Only sums of weights are f64 on the CPU."""
    return "f32" if type_name(result) == "f64" else type_name(result)


@EACH_TYPE
@pytest.mark.parametrize(("run", "row"), CHOSEN)
def test_values_and_gradients(run, row, name):
    if row is not None and (error := expected_error(row, GPU)):
        with error:
            run(name, GPU)
        return
    for got, expected in zip(run(name, GPU), run(name, "cpu"), strict=True):
        kind, truth = type_on_gpu(expected), widen(unwrap(expected))
        if row is not None and row.name in ("empty_like", "Expression.check"):
            assert (type_name(got), got.shape) == (kind, truth.shape)
        elif kind in NARROW:
            # The gradient of a bias sums dozens of seeds near 1, which mostly cancel.
            least = 1 if row is not None and row.name == "conv2d" else 0
            scale = abs(truth[np.isfinite(truth)]).max(initial=least)
            assert_close(got, truth, kind, scale, ulps=16 if kind == "f32" else 2)
        else:
            assert_same(got, truth)


@pytest.fixture(scope="module")
def sources():
    """From here on nothing is computed, which is quick enough to call every function."""
    GTensor.trim_cache()
    with pocl.computing_nothing() as sources:
        yield sources


@EACH_TYPE
@pytest.mark.parametrize(("run", "row"), [*map(make_row, MOCKABLE), *OTHERS])
def test_no_function_needs_f64(sources, run, row, name):
    if row is not None and (error := expected_error(row, GPU, reads_zeros=True)):
        with error:
            run(name, GPU)
        return
    assert [type_name(each) for each in run(name, GPU)] == list(map(type_on_gpu, run(name, "cpu")))
    assert not any("double" in source or "fp64" in source for source in sources)
    sources.clear()
