"""The OpenCL driver, with PoCL made to act as lesser drivers do."""

import os

import pytest

from devices.processes import run_python, run_tests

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
