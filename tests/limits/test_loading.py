"""What the library loads into a process, and when."""

import subprocess
import sys

STATE = """
import os
def state():
    maps = open("/proc/self/maps").read()
    return len(os.listdir("/proc/self/task")), "blas" in maps or "lapack" in maps
"""


def run(program, **options):
    return subprocess.check_output([sys.executable, "-c", program], text=True, **options).split()


def test_lapack_and_threads_come_on_first_use():
    program = """
import gtensor as gt
print(*state())
matrix = gt.asarray([[4.0, 2], [2, 2]])
print(gt.linalg.det(matrix).item(), gt.linalg.inv(matrix)[1, 1].item(), *state())
print(gt.linalg.cholesky(matrix)[0, 0].item(), state()[1])
"""
    assert run(STATE + program) == ["1", "False", "4.0", "1.0", "1", "False", "2.0", "True"]


def test_nothing_is_loaded_from_the_working_folder(tmp_path):
    source = '#include <stdio.h>\n__attribute__((constructor)) void f(void) { puts("planted"); }'
    planted = tmp_path / "planted.so"
    compile_it = ["cc", "-shared", "-fPIC", "-xc", "-", "-o", planted]
    subprocess.run(compile_it, input=source, text=True, check=True)
    for name in ("libcuda.so.1", "libOpenCL.so.1", "liblapacke.so.3"):
        (tmp_path / name).symlink_to(planted)
        (tmp_path / f"{name}.so").symlink_to(planted)
        (tmp_path / f"{name}.la").write_text(f"dlname='planted.so'\nlibdir='{tmp_path}'\n")
    program = """
import gtensor as gt
print(gt.Device.list()[0], gt.linalg.cholesky(4 * gt.eye(1)).item())
"""
    assert run(program, cwd=tmp_path) == ["cpu", "2.0"]


def test_elimination_needs_no_lapack(tmp_path, monkeypatch):
    (tmp_path / "liblapacke.so.3").write_text("not a library")
    monkeypatch.setenv("LD_LIBRARY_PATH", str(tmp_path), prepend=":")
    program = """
import gtensor as gt
print(gt.linalg.solve(2 * gt.eye(300), gt.ones(300))[-1].item())
print(gt.linalg.det(2j * gt.eye(4)).item())
try:
    gt.linalg.qr(gt.eye(2))
except NotImplementedError as error:
    print("liblapacke.so.3" in str(error))
"""
    assert run(program) == ["0.5", "(16+0j)", "True"]
