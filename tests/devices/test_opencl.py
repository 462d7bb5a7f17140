"""The OpenCL driver, with PoCL made to act as lesser drivers do."""

import os

import pytest

from cli.program import PROGRAM
from devices.processes import run, run_python, run_tests

pytestmark = pytest.mark.skipif(
    not os.path.exists("/etc/OpenCL/vendors/pocl.icd"), reason="there is no PoCL"
)
ONLY_POCL = {"OCL_ICD_VENDORS": "pocl.icd"}


def test_a_device_with_no_f64_and_loose_division():
    run_tests("with_weak_device.py", **ONLY_POCL)


def test_a_device_with_little_memory():
    run_tests("with_small_device.py", **ONLY_POCL)


@pytest.mark.parametrize(
    ("claim", "reason"),
    [
        ("pocl.COMPILER_AVAILABLE: 0", "its driver has no compiler for OpenCL C"),
        ("pocl.VERSION: 'OpenCL 1.1'", "it needs OpenCL 1.2, and its driver has 'OpenCL 1.1'"),
    ],
)
def test_a_device_that_cant_be_used_gives_its_reason(claim, reason):
    code = f"""from devices import pocl
with pocl.claiming({{{claim}}}): print(*gt.Device.list())
try: gt.ones(3, device='opencl:0')
except NotImplementedError as error: print(error)"""
    names, message = run_python(code, **ONLY_POCL).splitlines()
    assert "opencl" not in names
    assert "opencl:0 (" in message and message.endswith(f") can't be used: {reason}")


# Each step is tried with ever more room, so it runs with nearly the least that is accepted.
UNDER_CAPS = """import re, resource
def cap(megabytes):
    used = int(re.search("{field}:(.*)kB", open("/proc/self/status").read())[1]) << 10
    resource.setrlimit(resource.{limit}, (used + (megabytes << 20), resource.RLIM_INFINITY))

def with_least_room(step):
    for megabytes in range(12, 2000, 12):
        cap(megabytes)
        try:
            return step()
        except MemoryError as error:
            print(error)

device = with_least_room(lambda: gt.Device.from_name("opencl:0"))
with_least_room(device.synchronize)
x = with_least_room(lambda: gt.ones((600, 600), dtype=gt.float32, device=device))
assert gt.all(with_least_room(lambda: (x @ x).to_device("cpu")) == 600)

cap(400)
held = []
try:
    while True:
        held.append(gt.ones(20_000_000, dtype=gt.float32, device=device))
except MemoryError:
    assert len(held) >= 2
try:
    while True:
        held.append(gt.empty(2_000_000, dtype=gt.float32, device=device))
except MemoryError as error:
    print(error)
assert float(held[1][-1, ...]) == 1
held.clear()
assert float(gt.ones(30_000_000, dtype=gt.float32, device=device)[-1, ...]) == 1
"""


@pytest.mark.parametrize(("limit", "field"), [("RLIMIT_AS", "VmSize"), ("RLIMIT_DATA", "VmData")])
def test_each_step_under_a_cap_on_memory(tmp_path, limit, field):
    refusals = run_python(
        UNDER_CAPS.format(limit=limit, field=field),
        POCL_CACHE_DIR=str(tmp_path),
        POCL_MAX_PTHREAD_COUNT="2",
        GTENSOR_KERNEL_CACHE="",
        **ONLY_POCL,
    )
    for action in ("load its drivers", "start", "compile a kernel"):
        assert f"MiB of address space to {action}, which this process can't have" in refusals
    assert "can't allocate 8000000 bytes on opencl:0: out of memory" in refusals


def test_the_program_says_that_a_cap_keeps_the_driver_out():
    done = run(["sh", "-c", 'ulimit -v 300000; exec "$0" devices', PROGRAM], **ONLY_POCL)
    assert done.returncode == 0 and "opencl" not in done.stdout
    assert done.stderr.count("opencl can't be used: OpenCL needs ") == 1
