"""The CUDA driver, with a mock in the place of NVIDIA's libraries."""

import os
import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from devices.calls import ROWS
from devices.processes import FOLDER, run, run_python, run_tests
from support import nvrtc


@pytest.fixture(scope="module")
def mock_library(tmp_path_factory):
    path = tmp_path_factory.mktemp("mock") / "mock.so"
    flags = ["-shared", "-fPIC", "-O1", "-Wall", "-Werror"]
    subprocess.run(["cc", *flags, "-o", path, FOLDER / "mock-cuda.c"], check=True)
    return path


def install(mock_library, names, folder):
    """Gives the variables with which a process finds the mock under these names."""
    for name in names:
        (folder / name).symlink_to(mock_library)
    return {
        "LD_LIBRARY_PATH": f"{folder}:{os.environ.get('LD_LIBRARY_PATH', '')}",
        "GTENSOR_KERNEL_CACHE": str(folder / "kernels"),
    }


def hide_other_toolkits(folder):
    """A file that is no library ends the search for its name."""
    for version in ("13", "12", "11.2", "11"):
        for path in (folder / f"libnvrtc.so.{version}", folder / f"libcublas.so.{version}"):
            if not path.exists():
                path.write_text("hidden")


@pytest.fixture(scope="module")
def mocked_run(mock_library):
    names = ["libcuda.so.1", "libnvrtc.so.13", "libcublas.so.13"]
    run_tests("with_mock_cuda.py", **install(mock_library, names, mock_library.parent))


def test_the_driver_and_every_function(mocked_run, mock_library):
    assert any((mock_library.parent / "kernels").iterdir())


def in_namespaces(sources):
    """Several kernels as one source, since starting NVRTC takes as long as a kernel does."""
    parts = []
    for i, source in enumerate(sources):
        macros = ["gt_main", *re.findall(r"^#define (\w+)", source, re.MULTILINE)]
        parts += [f"#define gt_main gt_main{i}", f"namespace kernel{i} {{", source, "}"]
        parts += [f"#undef {name}" for name in macros]
    return "\n".join(parts)


def test_nvrtc_compiles_every_kernel_of_that_run(mocked_run, mock_library):
    # The mock's binaries are the sources.
    paths = sorted((mock_library.parent / "kernels").iterdir())
    sources = [path.read_bytes().split(b"\0")[0].decode() for path in paths]
    assert len(sources) > len(ROWS)
    assert "gt_main" in nvrtc.compile_to_ptx(sources[0])

    # A namespace would hide a clash with CUDA's own names, so each definition is also seen without.
    seen, alone, others = set(), [], []
    for source in sources:
        definitions = set(re.findall(r"^(?!.*gt_main)\S.*", source, re.MULTILINE))
        (others if definitions <= seen else alone).append(source)
        seen |= definitions
    batches = [in_namespaces(others[i : i + 24]) for i in range(0, len(others), 24)]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        compiled = pool.map(nvrtc.compile_to_ptx, batches + alone)
        assert sum(ptx.count(".entry gt_main") for ptx in compiled) == len(sources)


def test_the_driver_calls_the_real_nvrtc(mock_library, tmp_path):
    if nvrtc.load() is None:
        pytest.skip("NVRTC is not installed")
    code = "for d in 'cuda:0', 'cuda:1': gt.exp(gt.empty(3, device=d))"
    run_python(code, **install(mock_library, ["libcuda.so.1"], tmp_path))
    binaries = [path.read_bytes() for path in (tmp_path / "kernels").iterdir()]
    assert sorted(each.startswith(b"\x7fELF") for each in binaries) == [False, True]
    assert any(b".entry gt_main" in each for each in binaries)


SETTING = """import ctypes
def variable(library, name, kind=ctypes.c_int):
    return kind.in_dll(ctypes.CDLL(library), name)
"""


@pytest.mark.parametrize(
    ("driver", "architectures", "expected"),
    [
        (13, [61, 90], ["nvrtc.so.12 sm_61 cublas.so.12", "nvrtc.so.13 sm_90 cublas.so.13"]),
        (13, [75, 70], ["nvrtc.so.13 sm_75 cublas.so.13", "nvrtc.so.12 sm_70 cublas.so.12"]),
        (12, [90, 86], ["nvrtc.so.12 sm_90 cublas.so.12", "nvrtc.so.12 compute_70 cublas.so.12"]),
    ],
)
def test_each_gpu_gets_a_toolkit_that_supports_it(
    mock_library, tmp_path, driver, architectures, expected
):
    # Copies, unlike links, each have variables of their own. Blocks are the driver's, so a copy of
    # cuBLAS only tells that it was called.
    variables = install(mock_library, ["libcuda.so.1"], tmp_path)
    names = [f"lib{name}.so.{version}" for name in ("nvrtc", "cublas") for version in (12, 13)]
    for name in names:
        shutil.copy(mock_library, tmp_path / name)
    code = f"""
variable('libcuda.so.1', 'driver_version').value = {driver}
variable('libcuda.so.1', 'architectures', ctypes.c_int * 2)[:] = {architectures}
variable('libnvrtc.so.12', 'toolkit_version').value = 12
for name in {names}: variable(name, 'only_counts_products').value = 1
for device in 'cuda:0', 'cuda:1':
    x = gt.empty((4, 4), device=device)
    x @ gt.exp(x)
    for name in {names}:
        option = variable(name, 'last_option', ctypes.c_char * 64)
        n_products = variable(name, 'n_products')
        if option.value: print(name[3:], option.value.decode().split('=')[1], end=' ')
        if n_products.value: print(name[3:])
        option.value, n_products.value = b'', 0
"""
    assert run_python(SETTING + code, **variables).splitlines() == expected


@pytest.mark.parametrize(
    ("change", "usable", "words"),
    [
        ("'architectures').value = 61", "cuda:1", ["capability 6.1", "can't load libnvrtc.so.12"]),
        ("'driver_version').value = 12", "", ["CUDA 12"]),
        ("'init_status').value = 803", "", ["CUDA doesn't start", "803"]),
    ],
)
def test_a_gpu_that_cant_be_used_gives_its_reason(mock_library, tmp_path, change, usable, words):
    variables = install(mock_library, ["libcuda.so.1", "libnvrtc.so.13"], tmp_path)
    hide_other_toolkits(tmp_path)
    code = f"""variable('libcuda.so.1', {change}
print(*(each for each in gt.Device.list() if 'cuda' in str(each)))
try: gt.empty(3, device='cuda')
except NotImplementedError as error: print(error)"""
    listed, message = run_python(SETTING + code, **variables).splitlines()
    assert listed == usable
    assert all(each in message for each in ["cuda:0 (", "can't be used: ", *words]), message


def test_the_program_says_that_the_compiler_is_missing(mock_library, tmp_path):
    variables = install(mock_library, ["libcuda.so.1"], tmp_path)
    hide_other_toolkits(tmp_path)
    done = run(["gtensor", "devices"], **variables)
    assert done.returncode == 0 and "cuda" not in done.stdout
    for index, line in zip((0, 1), done.stderr.splitlines(), strict=True):
        assert line.startswith(f"cuda:{index} (Mock {index}) can't be used: it needs an NVRTC")
        assert "can't load libnvrtc.so.13" in line
