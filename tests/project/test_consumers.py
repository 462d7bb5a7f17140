"""Other projects can use the library, as a Meson subproject or installed."""

import math
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

CONSUMER = Path(__file__).with_name("consumer")
SUM_OF_SINES = pytest.approx(math.fsum(map(math.sin, range(100))), abs=1e-13)
# These lead to the build folder, and would hide a file that isn't installed.
SEARCH_PATHS = {"GI_TYPELIB_PATH", "LD_LIBRARY_PATH", "PKG_CONFIG_PATH", "PYTHONPATH", "RUBYLIB"}


def run(*command, **variables):
    env = {name: value for name, value in os.environ.items() if name not in SEARCH_PATHS}
    result = subprocess.run(command, env=env | variables, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def find(root, name):
    [path] = root.rglob(name)
    return path


def test_subproject_with_every_option_off(source_dir, tmp_path):
    project, build = shutil.copytree(CONSUMER, tmp_path / "consumer"), tmp_path / "build"
    (project / "subprojects").mkdir()
    (project / "subprojects/tensor-glib").symlink_to(source_dir)
    options = ["--wrap-mode=forcefallback", "-Dauto_features=disabled", "-Dtensor-glib:werror=true"]
    run("meson", "setup", build, project, *options)
    run("ninja", "-C", build)
    total, instruction_set = run(build / "consumer").split()
    assert (float(total), instruction_set) == (SUM_OF_SINES, "baseline")
    library = find(build, "libtensor-glib.so")
    assert not re.search("sleef|lapack|blas|gio", run("readelf", "-d", library))

    options = ["-Dtensor-glib:introspection=enabled", "-Dtensor-glib:vapi=enabled"]
    run("meson", "configure", build, *options)
    run("ninja", "-C", build)
    assert "gtensor_new" in find(build, "tensor-glib.vapi").read_text()


@pytest.fixture(scope="module")
def root(build_dir, tmp_path_factory):
    """The DESTDIR of an installation, whose pkg-config file is corrected to point into it."""
    root = tmp_path_factory.mktemp("root")
    run("meson", "install", "-C", build_dir, "--no-rebuild", "--destdir", root)
    pc = find(root, "tensor-glib.pc")
    pc.write_text(pc.read_text().replace("prefix=", f"prefix={root}", 1))
    return root


@pytest.fixture
def paths(root):
    return {
        "GI_TYPELIB_PATH": find(root, "GTensor-1.0.typelib").parent,
        "LD_LIBRARY_PATH": find(root, "libtensor-glib.so.1").parent,
        "PKG_CONFIG_PATH": find(root, "tensor-glib.pc").parent,
        "PYTHONPATH": find(root, "GTensor.py").parents[2],
        "RUBYLIB": find(root, "tensor-glib.rb").parent,
    }


def test_installed_files(root, source_dir):
    assert "soname: [libtensor-glib.so.1]" in run("readelf", "-d", find(root, "libtensor-glib.so"))
    public = {path.name.removesuffix(".in") for path in source_dir.glob("tensor-glib/*.h*")}
    assert {path.name for path in root.rglob("*.h")} == public | {"gtensor-enum-types.h"}
    assert 'shared-library="libtensor-glib.so.1"' in find(root, "GTensor-1.0.gir").read_text()


def test_installed_for_c(paths, tmp_path):
    flags = run("pkg-config", "--cflags", "--libs", "tensor-glib", **paths).split()
    program = tmp_path / "consumer"
    run("cc", "-std=c11", "-Wall", "-Werror", CONSUMER / "consumer.c", "-o", program, *flags)
    assert float(run(program, **paths).split()[0]) == SUM_OF_SINES


def test_installed_for_vala(root, paths, tmp_path):
    source, program = tmp_path / "sum.vala", tmp_path / "sum"
    source.write_text(
        "void main () {  print (GTensor.Tensor.from_int64s ({ 1, 2 }, { 2 }).sum ().to_string ());}"
    )
    vapi_dir = find(root, "tensor-glib.vapi").parent
    run("valac", "--vapidir", vapi_dir, "--pkg=tensor-glib", source, "-o", program, **paths)
    assert run(program, **paths) == "3"


def test_installed_for_python(paths):
    program = "from gi.repository import GTensor; print(GTensor.Tensor.from_list([1, 2]).sum())"
    assert run(sys.executable, "-c", program, **paths) == "3\n"


def test_installed_for_ruby(paths):
    program = "puts GTensor::Tensor.from_array([1, 2]).sum"
    assert run("ruby", "-rtensor-glib", "-e", program, **paths) == "3\n"


def test_installed_for_gjs(root, paths, tmp_path):
    program = tmp_path / "sum.js"
    program.write_text(
        f"import GTensor from '{find(root, 'tensor-glib.js').as_uri()}';"
        "print(GTensor.Tensor.fromArray([1, 2]).sum().toArray());"
    )
    assert run("gjs", "-m", program, **paths) == "3\n"
