"""Settings for every Python test."""

import os
import zlib
from pathlib import Path

import numpy as np
import pytest

# A GLib critical is a bug in the library, whatever the test goes on to assert. GLib reads this as
# it loads, so it comes before the import.
os.environ["G_DEBUG"] = "fatal-criticals"

# Compiled kernels stay with the build.
if (build := os.environ.get("GTENSOR_BUILD_DIR")) is not None:
    os.environ.setdefault("POCL_CACHE_DIR", f"{build}/pocl")
    # Asking PoCL for a binary to store doubles its time, and it has a cache of its own.
    os.environ.setdefault("GTENSOR_KERNEL_CACHE", "")

# PoCL takes longer to vectorise the tests' kernels than to run them.
os.environ.setdefault("POCL_WORK_GROUP_METHOD", "loops")

from support.devices import gpus


def pytest_generate_tests(metafunc):
    """A test that takes `gpu` runs on each driver's first device; `any_device` adds the CPU."""
    if "any_device" in metafunc.fixturenames:
        metafunc.parametrize("any_device", ["cpu", *gpus()])
    if "gpu" in metafunc.fixturenames:
        absent = pytest.param(None, marks=pytest.mark.skip(reason="there is no GPU, nor PoCL"))
        metafunc.parametrize("gpu", gpus() or [absent])


@pytest.fixture(scope="session")
def source_dir():
    return Path(__file__).resolve().parent.parent


@pytest.fixture(scope="session")
def build_dir():
    """The build under test, which `meson devenv` names."""
    return Path(os.environ["GTENSOR_BUILD_DIR"])


@pytest.fixture
def rng(request):
    """A generator whose seed depends on the test's name alone."""
    return np.random.default_rng(zlib.crc32(request.node.name.encode()))


@pytest.fixture(autouse=True)
def quiet_numpy():
    with np.errstate(all="ignore"):
        yield
