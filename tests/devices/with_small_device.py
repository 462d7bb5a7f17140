"""Run by test_opencl.py, in a process whose PoCL has small blocks, and room for many parameters."""

import contextlib
import ctypes

import numpy as np
import pytest
from gi.repository import GTensor

import gtensor as gt
from devices import pocl
from support.arrays import assert_same, fails, wrap

GPU = "opencl:0"
MAX_BLOCK = 5 << 19

with pocl.claiming({pocl.MAX_MEM_ALLOC_SIZE: MAX_BLOCK, pocl.MAX_PARAMETER_SIZE: 4096}):
    gt.Device.from_name(GPU)


def on(values):
    return wrap(np.asarray(values, np.float32)).to_device(GPU)


@contextlib.contextmanager
def watching_buffers(room=MAX_BLOCK):
    """Gives the sizes that are asked for. CLBlast aborts if it is refused one of its own."""
    sizes = []

    def create(real, context, flags, size, host, status):
        sizes.append(size)
        if size <= room:
            return real(context, flags, size, host, status)
        status[0] = pocl.MEM_OBJECT_ALLOCATION_FAILURE
        return None

    with pocl.replacing("CreateBuffer", create):
        yield sizes


@pytest.fixture(scope="module")
def clblast():
    """Tunes CLBlast to copy matrices of any size, with a plain kernel that is quick to compile."""
    library, device = ctypes.CDLL("libclblast.so.1"), ctypes.c_void_p()
    ctypes.CDLL("libOpenCL.so.1").clGetDeviceIDs(
        None, ctypes.c_uint64(2**32 - 1), 1, ctypes.byref(device), None
    )
    plain = dict.fromkeys(["GEMMK", "SA", "SB", "STRM", "STRN"], 0)
    plain |= dict.fromkeys(["KREG", "KWI", "VWM", "VWN"], 1)
    plain |= dict.fromkeys(["KWG", "MDIMA", "MDIMC", "MWG", "NDIMB", "NDIMC", "NWG"], 8)
    for kernel, settings in [("GemmRoutine", {"XGEMM_MIN_INDIRECT_SIZE": 0}), ("Xgemm", plain)]:
        names = (ctypes.c_char_p * len(settings))(*map(str.encode, settings))
        values = (ctypes.c_size_t * len(settings))(*settings.values())
        count = ctypes.c_size_t(len(settings))
        status = library.CLBlastOverrideParameters(
            device, kernel.encode(), 32, count, names, values
        )
        assert status == 0


@pytest.mark.parametrize(("batch", "is_turned"), [((), False), ((), True), ((2,), False)])
def test_a_product_whose_workspace_exceeds_a_block(rng, clblast, batch, is_turned):
    a, b = (
        rng.integers(-3, 4, each).astype(np.float32) for each in [(*batch, 531, 519), (519, 523)]
    )
    x, y = (on(each.mT.copy()).mT if is_turned else on(each) for each in (a, b))
    GTensor.trim_cache()
    with watching_buffers() as sizes:
        assert_same(x[..., 1:, :] @ y, a[..., 1:, :] @ b)
    # The result and the workspace of a part, where the whole would need 3.3 MB.
    assert len(sizes) > 1 and max(sizes) <= MAX_BLOCK


def test_a_product_with_no_room_for_any_workspace(rng, clblast):
    a = rng.integers(-3, 4, (257, 2100)).astype(np.float32)
    x = on(a)
    GTensor.trim_cache()
    with watching_buffers(room=300_000):
        assert_same(x @ x.T, a @ a.T)


@contextlib.contextmanager
def failing(name, status, n_times):
    statuses = [status] * n_times
    with pocl.replacing(name, lambda real, *given: statuses.pop() if statuses else real(*given)):
        yield
    assert not statuses


@pytest.mark.parametrize("name", ["BuildProgram", "EnqueueNDRangeKernel", "EnqueueReadBuffer"])
@pytest.mark.parametrize("status", [pocl.MEM_OBJECT_ALLOCATION_FAILURE, pocl.OUT_OF_RESOURCES])
def test_a_step_that_lacks_memory_is_tried_again_after_a_trim(name, status):
    x = on([1, 2])
    GTensor.trim_cache()
    with failing(name, status, 2), fails("NO_MEMORY", GPU, "out of memory"):
        (x + x).to_device("cpu")

    GTensor.trim_cache()
    gt.empty(1000, device=GPU).release()
    with failing(name, status, 1):
        x += x
        assert x.tolist() == [2, 4]
    with watching_buffers() as sizes:
        gt.empty(1000, device=GPU)
    assert len(sizes) == 1


def test_work_that_is_queued_is_not_queued_again():
    x = on([1, 2])
    with failing("Flush", pocl.OUT_OF_HOST_MEMORY, 1), fails("DEVICE", GPU, "error -6"):
        x += x
    assert x.tolist() == [2, 4]


def test_a_kernel_has_at_most_255_parameters():
    def add_up(n):
        inputs = {f"x{i}": on([i, 1]) for i in range(n)}
        return gt.evaluate(" + ".join(inputs), **inputs).tolist()

    places = []

    def set_argument(real, kernel, place, *rest):
        places.append(place)
        return real(kernel, place, *rest)

    with pocl.replacing("SetKernelArg", set_argument):
        assert add_up(80) == [80 * 79 / 2, 80]
    assert 3 * 80 < max(places) < 255
    with fails("LIMIT", "too many tensors", GPU, "allows 255"):
        add_up(85)
