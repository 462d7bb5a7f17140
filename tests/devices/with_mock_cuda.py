"""Run by test_cuda.py, in a process where mock-cuda.c is the driver."""

import contextlib
import ctypes
import itertools
import os
import pickle
import threading
from pathlib import Path

import numpy as np
import pytest
from gi.repository import Gio, GLib, GTensor

import gtensor as gt
from devices.calls import MOCKABLE, ROWS, expected_error, results_and_gradients, rows_on
from devices.on_host import running_kernels
from support.arrays import DTYPES, ORDERED, assert_same, fails, unwrap, wrap
from support.devices import place

GPU = "cuda:0"
MOCK = ctypes.CDLL("libcuda.so.1")
CACHE = Path(os.environ["GTENSOR_KERNEL_CACHE"])
EACH_ROW = pytest.mark.parametrize("index", MOCKABLE, ids=[ROWS[index].name for index in MOCKABLE])


def count(name):
    return ctypes.c_int.in_dll(MOCK, f"n_{name}").value


def last_option():
    return (ctypes.c_char * 64).in_dll(MOCK, "last_option").value


@contextlib.contextmanager
def setting(name, value, kind=ctypes.c_int):
    variable = kind.in_dll(MOCK, name)
    change = value - variable.value
    variable.value += change
    try:
        yield
    finally:
        variable.value -= change


@pytest.fixture(autouse=True)
def leaves_no_context_current():
    yield
    assert count("pushed") == 0


def test_listing():
    found = [(str(d), d.get_description(), d.get_memory_size()) for d in gt.Device.list()[1:3]]
    assert found == [("cuda:0", "Mock 0", 2**30), ("cuda:1", "Mock 1", 2**30)]
    with fails("NOT_SUPPORTED", "'cuda:2'", "has 2"):
        gt.Device.from_name("cuda:2")


def test_moves_between_gpus_and_threads(rng):
    values = rng.normal(size=(5, 7))
    moved = []
    x = gt.asarray(values, device=GPU)
    thread = threading.Thread(target=lambda: moved.append(x.to_device("cuda:1")))
    thread.start()
    thread.join()
    assert str(moved[0].device) == "cuda:1"
    np.testing.assert_array_equal(unwrap(pickle.loads(pickle.dumps(moved[0]))), values)
    assert moved[0][3, 2, ...].item() == values[3, 2]
    with fails("DEVICE", "add: ", "cuda:0", "cuda:1"):
        x + moved[0]


def test_a_gpu_newer_than_the_compiler_gets_ptx():
    gt.cbrt(gt.empty(3, dtype=gt.float16, device=GPU))
    assert last_option() == b"--gpu-architecture=sm_90"
    gt.cbrt(gt.empty(3, dtype=gt.float16, device="cuda:1"))
    assert last_option() == b"--gpu-architecture=compute_120"


def test_kernels_are_keyed_by_structure():
    def compute(*shape):
        x = gt.empty(shape, device=GPU)
        gt.evaluate("var(x * n, axis=-1) + 0.25", x=x, n=shape[0])
        gt.sinh(x.T)

    compute(3, 5)
    before = count("compiled")
    compute(7, 11)
    compute(100, 30)
    assert count("compiled") == before


@pytest.mark.parametrize(
    "damage", [lambda data: data[:-1], lambda data: b"x" + data, lambda _: b""]
)
def test_a_damaged_kernel_on_disk_is_compiled_again(rng, damage):
    text = "x" + " + x * x" * int(rng.integers(3, 6))
    for path in CACHE.glob("*"):
        if b"tanh" in path.read_bytes():
            path.unlink()
    known = set(CACHE.glob("*"))

    def count_compilations():
        GTensor.trim_cache()
        before = count("compiled")
        gt.evaluate(f"tanh({text})", x=gt.empty(3, device=GPU))
        return count("compiled") - before

    assert [count_compilations(), count_compilations()] == [1, 0]
    (path,) = set(CACHE.glob("*")) - known
    path.write_bytes(damage(path.read_bytes()))
    assert [count_compilations(), count_compilations()] == [1, 0]


def test_the_kernels_used_longest_ago_make_room_on_disk():
    def run(text):
        GTensor.trim_cache()
        known = set(CACHE.glob("*"))
        gt.evaluate(text, x=gt.empty(3, device=GPU))
        return set(CACHE.glob("*")) - known

    (used,) = run("cosh(sinh(x))")
    os.utime(used, (0, 0))
    older, newer = (CACHE / (digit * 64 + used.suffix) for digit in "01")
    foreign = CACHE / ("2" * 64)
    for time, path in enumerate([foreign, older, newer], 1):
        with path.open("wb") as file:
            file.truncate(130 << 20)
        os.utime(path, (time, time))
    assert not run("cosh(sinh(x))")
    assert run("sinh(cosh(x))")
    assert [path.exists() for path in (used, foreign, older, newer)] == [True, True, False, True]
    foreign.unlink()
    newer.unlink()


def test_memory_is_pooled_and_trimmed():
    GTensor.trim_cache()
    allocations, blocks = count("allocations"), count("blocks")
    for length in range(100_000, 100_020):
        gt.empty(length, device=GPU).release()
    assert (count("allocations"), count("blocks")) == (allocations + 1, blocks + 1)
    GTensor.trim_cache()
    assert count("blocks") == blocks


def test_exhaustion_empties_the_pool_before_it_fails():
    GTensor.trim_cache()
    with setting("room", 10 << 20, ctypes.c_int64):
        gt.empty(6 << 20, dtype=gt.uint8, device=GPU).release()
        held = gt.empty(8 << 20, dtype=gt.uint8, device=GPU)
        with fails("NO_MEMORY", "add: ", GPU, "out of memory"):
            held + held
        held.release()
        GTensor.trim_cache()


@pytest.mark.parametrize("step", ["load a kernel", "launch a kernel", "start", "multiply"])
def test_the_driver_gets_the_memory_of_idle_blocks(step):
    # The second GPU has yet to start its cuBLAS.
    device = "cuda:1" if step == "start" else GPU
    x = gt.empty((4, 4), device=device)
    compute = (lambda: gt.erf(x)) if "kernel" in step else (lambda: x @ x)
    GTensor.trim_cache()
    if step in ("launch a kernel", "multiply"):
        compute()

    with setting("room", 10 << 20, ctypes.c_int64):
        held = gt.empty(8 << 20, dtype=gt.uint8, device=device)
        with setting("room_for_driver", 4 << 20, ctypes.c_int64):
            code = ("DEVICE", "cuBLAS error 1") if step == "start" else ("NO_MEMORY", step)
            with fails(*code, device):
                compute()
            held.release()
            before = count("launches") + count("products")
            compute()
            assert count("launches") + count("products") == before + 1


@pytest.mark.parametrize(
    "wait",
    [
        lambda x: x.device.synchronize(),
        lambda x: x.to_device("cpu"),
        lambda x: x.get_element([0]),
        lambda x: wrap(np.ones(3)).to_device(GPU),
        lambda x: gt.acosh(gt.astype(x, gt.float16)),
        lambda x: gt.empty(2**30, dtype=gt.uint8, device=GPU),
    ],
    ids=["synchronize", "read", "element", "write", "first launch", "allocate"],
)
def test_waiting_for_the_queue_is_cancelled(wait):
    GTensor.trim_cache()
    x = wrap(np.arange(3.0)).to_device(GPU)
    x + x
    cancellable = Gio.Cancellable()
    timer = threading.Timer(0.03, cancellable.cancel)
    cancellable.push_current()
    try:
        with setting("is_busy", 1), pytest.raises(GLib.Error) as caught:
            timer.start()
            wait(x)
    finally:
        cancellable.pop_current()
    assert caught.value.matches(Gio.io_error_quark(), Gio.IOErrorEnum.CANCELLED)
    assert x.tolist() == [0, 1, 2]


def test_a_sequence_of_launches_is_cancelled_unless_it_writes_in_place():
    x, indices = (gt.empty(4096, dtype=gt.int64, device=GPU) for _ in range(2))
    hook = ctypes.c_void_p.in_dll(MOCK, "run_kernel")

    def count_launches(compute, n_before_cancelling):
        cancellable, first = Gio.Cancellable(), count("launches")

        @ctypes.CFUNCTYPE(None)
        def on_launch():
            if count("launches") - first == n_before_cancelling:
                cancellable.cancel()

        hook.value = ctypes.cast(on_launch, ctypes.c_void_p).value
        cancellable.push_current()
        try:
            with setting("reads_zeros", 1):
                compute()
        except GLib.Error as error:
            assert error.matches(Gio.io_error_quark(), Gio.IOErrorEnum.CANCELLED)
            return count("launches") - first, "cancelled"
        finally:
            cancellable.pop_current()
            hook.value = None
        return count("launches") - first, "done"

    assert count_launches(lambda: gt.sort(x), 20) == (20, "cancelled")
    n_launches, outcome = count_launches(lambda: x.put_along_axis(indices, indices, 0), 20)
    assert n_launches > 70 and outcome == "done"


def test_failures_of_the_driver_are_errors():
    x = gt.empty(3, dtype=gt.bfloat16, device=GPU)
    with setting("fails_to_compile", 1), fails("DEVICE", "atanh: ", GPU, "NVRTC_ERROR", "gt_main"):
        gt.atanh(x)
    with setting("launch_status", 719), fails("DEVICE", "atanh: ", GPU, "719"):
        gt.atanh(x)
    assert gt.atanh(x).shape == (3,)


@pytest.mark.parametrize("name", ["f32", "f64", "f16", "bf16"])
@pytest.mark.parametrize("batches", [((), ()), ((3,), (3,)), ((2, 3), ()), ((), (2,))])
@pytest.mark.parametrize("turns", ["", "a", "b", "ab"])
def test_cublas_takes_operands_as_they_lie(rng, name, batches, turns):
    def draw(batch, rows, columns, is_turned):
        inner = (columns, rows) if is_turned else (rows, columns)
        padded = rng.integers(-4, 5, (*batch, inner[0] + 1, inner[1] + 2)).astype(DTYPES[name])
        return padded[..., 1:, 2:].mT if is_turned else padded[..., 1:, 2:]

    def moved(view):
        base = wrap(view.base).to_device(GPU)[..., 1:, 2:]
        return base if base.shape == view.shape else base.mT

    a, b = draw(batches[0], 4, 5, "a" in turns), draw(batches[1], 5, 3, "b" in turns)
    products, launches = count("products"), count("launches")
    with running_kernels(MOCK):
        assert_same(moved(a) @ moved(b), (a @ b).astype(a.dtype))
    # The only kernel rounds a half result.
    assert (count("products"), count("launches")) == (products + 1, launches + (a.itemsize == 2))


def test_cublas_gets_copies_of_other_operands(rng):
    def draw(name, stored, batch):
        values = rng.integers(-4, 5, (*stored, 8, 16)).astype(DTYPES[name])
        values = values[..., :: rng.choice([-1, 1]), :: rng.choice([1, 2])][..., :8]
        return np.broadcast_to(values, (*batch, 8, 8))

    # The batch axes that an operand has in memory, and those that it is broadcast to.
    batches = [((), ()), ((), (3,)), ((3,), (3,)), ((2, 1), (2, 1)), ((2, 1), (2, 3)), ((), (2, 3))]
    batches += [((3,), (2, 3)), ((2, 3), (2, 3))]
    for first, second, name in itertools.product(batches, batches, ["f16", "f32"]):
        a, b = draw(name, *first), draw("f32", *second)
        with running_kernels(MOCK):
            x, y = place(a, GPU), place(b, GPU)
            products = count("products")
            assert_same(x @ y, a.astype(np.float32) @ b)
            assert_same(y @ x, b @ a.astype(np.float32))
        assert count("products") == products + 2


@EACH_ROW
def test_every_function_stays_on_the_device_or_names_it(rng, index):
    values = [spec.draw(rng) for spec in ROWS[index].inputs]
    if error := expected_error(ROWS[index], GPU, reads_zeros=True):
        with setting("reads_zeros", 1), error:
            results_and_gradients(index, values, GPU)
        return
    expected = results_and_gradients(index, values, "cpu")
    with setting("reads_zeros", 1):
        results = results_and_gradients(index, values, GPU)
    assert [each.dtype for each in results] == [each.dtype for each in expected]
    assert {str(each.device) for each in results} == {GPU} or ROWS[index].name.endswith("check")


# The two that are left out only make views, each of one input.
MIXABLE = [
    index
    for index, row in enumerate(ROWS)
    if len(row.inputs) > 1 and row.name not in ("broadcast_arrays", "meshgrid")
]


@pytest.mark.parametrize("index", MIXABLE, ids=[ROWS[index].name for index in MIXABLE])
def test_every_function_refuses_mixed_devices(rng, index):
    row = rows_on(GPU)[index]
    values = [wrap(spec.draw(rng)) for spec in row.inputs]
    for stray in range(len(values)):
        inputs = [each if i == stray else each.to_device(GPU) for i, each in enumerate(values)]
        with setting("reads_zeros", 1), fails("DEVICE", GPU, "cpu"):
            row(inputs)


@pytest.mark.parametrize("name", ORDERED)
def test_each_kind_of_kernel_is_written_for_every_type(name):
    """Nothing is computed, but the sources are left for NVRTC to compile."""
    before = count("launches")
    x = gt.empty((600, 600), dtype=name, device=GPU)
    odd = place(np.ndarray(3, DTYPES[name], bytearray(32), 1), GPU)
    huge = gt.broadcast_to(x[0], (2**23, 600))
    with setting("reads_zeros", 1):
        for each in (x, odd, huge):
            gt.argmax(each, axis=-1)
        gt.add_at(x, gt.zeros(300, dtype=gt.int64, device=GPU), x[0])
        results = [x.T * x, gt.sum(x), gt.cumulative_sum(x, axis=0), gt.sort(x[0]), x[:9] @ x]
    assert {str(each.device) for each in results} == {GPU} and count("launches") > before
