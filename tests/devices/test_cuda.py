"""The CUDA driver, with a mock in the place of NVIDIA's libraries."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from devices.calls import ROWS
from support import nvrtc

FOLDER = Path(__file__).parent


@pytest.fixture(scope="module")
def mock_library(tmp_path_factory):
    path = tmp_path_factory.mktemp("mock") / "mock.so"
    flags = ["-shared", "-fPIC", "-O1", "-Wall", "-Werror"]
    subprocess.run(["cc", *flags, "-o", path, FOLDER / "mock-cuda.c"], check=True)
    return path


def run_with(mock_library, names, folder, *arguments):
    for name in names:
        (folder / name).symlink_to(mock_library)
    changes = {
        "LD_LIBRARY_PATH": f"{folder}:{os.environ.get('LD_LIBRARY_PATH', '')}",
        "GTENSOR_KERNEL_CACHE": str(folder / "kernels"),
    }
    command = [sys.executable, *arguments]
    return subprocess.run(command, env=os.environ | changes, capture_output=True, text=True)


@pytest.fixture(scope="module")
def mocked_run(mock_library):
    names = ["libcuda.so.1", "libnvrtc.so.13", "libcublas.so.13"]
    options = ["-m", "pytest", "-q", "--tb=short", "-p", "no:cacheprovider"]
    return run_with(
        mock_library, names, mock_library.parent, *options, FOLDER / "with_mock_cuda.py"
    )


def test_the_driver_and_every_function(mocked_run):
    assert mocked_run.returncode == 0, mocked_run.stdout + mocked_run.stderr


def test_nvrtc_compiles_every_kernel_of_that_run(mocked_run, mock_library):
    # The mock's binaries are the sources.
    paths = sorted((mock_library.parent / "kernels").iterdir())
    sources = [path.read_bytes().split(b"\0")[0].decode() for path in paths]
    assert len(sources) > len(ROWS)
    assert "gt_main" in nvrtc.compile_to_ptx(sources[0])
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        assert all(".entry gt_main" in ptx for ptx in pool.map(nvrtc.compile_to_ptx, sources))


def test_the_driver_calls_the_real_nvrtc(mock_library, tmp_path):
    if nvrtc.load() is None:
        pytest.skip("NVRTC is not installed")
    code = "import gtensor as gt\nfor d in 'cuda:0', 'cuda:1': gt.exp(gt.empty(3, device=d))"
    done = run_with(mock_library, ["libcuda.so.1"], tmp_path, "-c", code)
    assert done.returncode == 0, done.stderr
    binaries = [path.read_bytes() for path in (tmp_path / "kernels").iterdir()]
    assert sorted(each.startswith(b"\x7fELF") for each in binaries) == [False, True]
    assert any(b".entry gt_main" in each for each in binaries)
