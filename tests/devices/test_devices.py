"""Finding devices, reading from them, and what they refuse."""

import copy
import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from gi.repository import GTensor

import gtensor as gt
from devices.processes import run_python
from support.arrays import fails, unwrap, wrap
from support.devices import gpus


def test_the_cpu_comes_first_and_has_every_type():
    cpu = gt.Device.list()[0]
    assert cpu == gt.Device() and cpu.supports(gt.complex128) and cpu.get_memory_size() > 0
    assert cpu.synchronize()
    assert gt.Device().zeros(gt.int8, [2]).device is gt.Device.get_cpu()


@pytest.mark.parametrize("name", ["", "gpu", "opencl:", "opencl:-1", "opencl:999", "cudas:0"])
def test_names_of_nothing(name):
    with fails("NOT_SUPPORTED", f"'{name}'"):
        gt.Device.from_name(name)


def test_no_driver_is_loaded_unasked():
    maps = run_python(
        "gt.exp(gt.ones(3, device='cpu')); gt.trim_cache(); print(open('/proc/self/maps').read())"
    )
    assert "libtensor-glib" in maps and "libOpenCL" not in maps and "libcuda" not in maps


@pytest.mark.skipif(not os.path.exists("/etc/OpenCL/vendors/pocl.icd"), reason="there is no PoCL")
def test_pocl_is_found_so_that_tests_on_a_gpu_are_not_skipped():
    assert gt.Device.from_name("opencl") is gt.Device.from_name("opencl:0")
    assert "opencl:0" in gpus()


def test_a_missing_driver(tmp_path):
    code = "try: gt.ones(3, device='opencl:0')\nexcept NotImplementedError as error: print(error)"
    message = run_python(code, OCL_ICD_VENDORS=str(tmp_path))
    assert "there is no device 'opencl:0'" in message and "OpenCL" in message


def test_reading_and_writing_elements(gpu, tmp_path):
    values = np.arange(2000.0).reshape(40, 50)
    x = wrap(values).rename(["row", "column"]).to_device(gpu)
    x.set_element([1, -1], GTensor.Scalar.from_double(0.5))
    values[1, -1] = 0.5
    assert x.get_element([1, 49]).get_double() == x[1, 49].item() == 0.5
    assert x.tolist() == values.tolist() and x.T[2].tolist() == values.T[2].tolist()
    assert str(x.T) == str(wrap(values.T)) and f"device='{gpu}'" in repr(x)
    assert gt.Tensor.from_variant(x.to_variant()).tolist() == values.tolist()
    assert copy.deepcopy(x).device == x.device
    gt.save(tmp_path / "x.npy", x)
    np.testing.assert_array_equal(np.load(tmp_path / "x.npy"), values)
    np.testing.assert_array_equal(np.from_dlpack(x, device="cpu"), values)
    assert not x.equal(x.to_device("cpu"))


def test_memory_is_not_shared_with_the_host(gpu):
    x = gt.empty((2, 3), device=gpu)
    assert x.get_buffer() is None and x.get_address() == 0
    with pytest.raises(TypeError, match=gpu):
        np.asarray(x)
    with pytest.raises(BufferError, match=gpu):
        x.__dlpack__()
    with pytest.raises(NotImplementedError, match=gpu):
        x.__arrow_c_array__()
    with pytest.raises(ValueError, match="copy"):
        gt.asarray(np.ones(1), device=gpu, copy=False)


def test_writes_refuse_another_device(any_device, gpu):
    target = gt.asarray([1.0, 2.0], device=any_device)
    other = "cpu" if any_device == gpu else gpu
    source, index = gt.asarray([3.0, 4.0], device=other), gt.asarray([0, 1], device=other)
    for write in [
        lambda: target.assign(source),
        lambda: gt.Tensor.call("add", [source, source], target),
        lambda: target.put_along_axis(index, target, 0),
        lambda: target.put_masked(source > 0, gt.Tensor.literal_int64(0)),
        lambda: gt.add_at(target, ..., source),
    ]:
        with fails("DEVICE", any_device, other):
            write()
    assert target.tolist() == [1, 2]


def test_a_type_that_the_device_lacks(gpu):
    x = gt.empty(3, dtype=gt.float32, device=gpu)
    assert x.device.supports(gt.bfloat16) and not x.device.supports(gt.complex64)
    for attempt in [
        lambda: gt.asarray([1j], device=gpu),
        lambda: x * 1j,
        lambda: x == 1j,
        lambda: gt.evaluate("abs(x * 1j)", x=x),
    ]:
        with fails("NOT_SUPPORTED", gpu, "lacks the type c"):
            attempt()


def test_too_much_memory(gpu):
    with fails("NO_MEMORY", "empty: ", gpu):
        gt.empty(gt.Device.from_name(gpu).get_memory_size() + 1, dtype=gt.uint8, device=gpu)


def test_gradients_cross_devices(gpu):
    x = gt.asarray([1.0, 2.0])
    x.requires_grad = True
    moved = x.to_device(gpu)
    gt.sum((moved * moved).to_device("cpu") * x).backward()
    assert (str(x.grad.device), x.grad.tolist()) == ("cpu", [3, 12])


def test_threads_share_a_device(gpu):
    def count(step):
        x = gt.asarray(np.zeros(100), device=gpu)
        for _ in range(100):
            x = x + step
        return unwrap(x)[-1]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(count, range(8))) == [100 * step for step in range(8)]


def test_a_forked_child_gets_errors_and_the_parent_goes_on(gpu, tmp_path):
    code = f"""
x = gt.asarray([1.0], device='{gpu}') + 1
if os.fork() == 0:
    try: x + 1
    except gt.DeviceError as error: print(error, flush=True)
    del x
    gt.trim_cache()
    raise SystemExit(int(gt.sum(gt.ones(3))))
print(os.waitstatus_to_exitcode(os.wait()[1]), (x + 1).item())
"""
    # The second run loads the kernel that the first has stored.
    for _ in range(2):
        error, results = run_python(code, GTENSOR_KERNEL_CACHE=str(tmp_path)).splitlines()
        assert error.startswith(f"add: {gpu} ") and "fork" in error
        assert results == "3 3.0"
        assert len(list(tmp_path.iterdir())) == 1
