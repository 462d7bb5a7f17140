"""Each way of installing runs the main job outside the checkout.

pip fetches its build tools, so those tests need the package index.
"""

import json
import math
import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest

from support.fashion import assert_trains_alike, train_in_numpy, write_small_set

CONSUMER = Path(__file__).with_name("consumer")
SUM_OF_SINES = pytest.approx(math.fsum(map(math.sin, range(100))), abs=1e-13)
# These lead to the build folder, and would hide a file that isn't installed.
SEARCH_PATHS = {"GI_TYPELIB_PATH", "LD_LIBRARY_PATH", "PKG_CONFIG_PATH", "PYTHONPATH", "RUBYLIB"}
NO_SIMD = "--config-settings=setup-args=-Dsimd=disabled"


def run(*command, cwd="/", **variables):
    env = {
        name: value
        for name, value in os.environ.items()
        if name not in SEARCH_PATHS and not name.startswith("GIT_")
    }
    result = subprocess.run(command, cwd=cwd, env=env | variables, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def find(root, name):
    [path] = root.rglob(name)
    return path


@pytest.fixture(scope="module")
def quick_cc(tmp_path_factory):
    path = tmp_path_factory.mktemp("compiler") / "cc"
    script = Path(__file__).with_name("quick-cc.sh")
    path.write_text(f'#!/bin/sh\nexec "{script}" "{path.parent}" "$@"\n')
    path.chmod(0o755)
    return path


@pytest.fixture(scope="module")
def repository(source_dir, tmp_path_factory):
    """A git repository of the files as they are now, committed or not."""
    path = tmp_path_factory.mktemp("repository") / "tensor-glib"
    ignored = shutil.ignore_patterns(".git", "_build", ".*_cache", "__pycache__")
    shutil.copytree(source_dir, path, ignore=ignored, symlinks=True)
    settings = ["-c", "user.name=test", "-c", "user.email=test@localhost"]
    for command in ["init", "add --all", "commit --no-gpg-sign --message=Snapshot"]:
        run("git", *settings, *command.split(), cwd=path)
    return path


@pytest.fixture(scope="module")
def examples(source_dir, tmp_path_factory):
    return shutil.copytree(source_dir / "examples", tmp_path_factory.mktemp("user") / "examples")


@pytest.fixture(scope="module")
def check_job(tmp_path_factory):
    data = tmp_path_factory.mktemp("data")
    write_small_set(data, np.random.default_rng(0), n_images=20)
    expected = train_in_numpy(data)

    def check(*command, **variables):
        assert_trains_alike(run(*command, data, **variables), expected)

    return check


WITHOUT_IMAGES = """
import gi
gi.require_version("GTensor", "1.0")
from gi.repository import GLib, GTensor
Tensor = GTensor.Tensor
image = Tensor.zeros(GTensor.DataType.from_name("ui8"), [2, 2, 3])
for call in (
    image.to_pixbuf,
    lambda: Tensor.from_pixbuf(image),
    lambda: Tensor.load_bytes(GLib.Bytes(b"GIF89a"), None, None),
):
    try:
        call()
    except GLib.Error as error:
        assert error.code == GTensor.Error.NOT_SUPPORTED
        print(error.message)
"""


def test_wrap_with_every_option_off(repository, build_dir, examples, quick_cc, check_job, tmp_path):
    project, build = shutil.copytree(CONSUMER, tmp_path / "consumer"), tmp_path / "build"
    shutil.copy(examples / "c/train.c", project)
    (project / "subprojects").mkdir()
    (project / "subprojects/tensor-glib.wrap").write_text(
        f"[wrap-git]\nurl = {repository.as_uri()}\nrevision = HEAD\n\n"
        "[provide]\ndependency_names = tensor-glib\n"
    )
    options = ["--force-fallback-for=tensor-glib", "-Dauto_features=disabled"]
    run("meson", "setup", build, project, *options, "-Dtensor-glib:werror=true", CC=quick_cc)
    run("ninja", "-C", build)
    check_job(build / "train")
    total, instruction_set = run(build / "consumer").split()
    assert (float(total), instruction_set) == (SUM_OF_SINES, "baseline")
    library = find(build, "libtensor-glib.so")
    assert not re.search("lapack|blas|pixbuf|png|tiff|python", run("readelf", "-d", library))

    options = ["-Dtensor-glib:introspection=enabled", "-Dtensor-glib:vapi=enabled"]
    run("meson", "configure", build, *options)
    run("ninja", "-C", build)
    assert "gtensor_new" in find(build, "tensor-glib.vapi").read_text()
    typelib = find(build, "GTensor-1.0.typelib")
    assert typelib.read_bytes() == (build_dir / "tensor-glib" / typelib.name).read_bytes()
    paths = {"GI_TYPELIB_PATH": typelib.parent, "LD_LIBRARY_PATH": library.parent}
    assert run(sys.executable, "-c", WITHOUT_IMAGES, **paths).count("-Dgdk_pixbuf=enabled") == 3


@pytest.fixture(scope="module")
def prefix(repository, quick_cc, tmp_path_factory):
    """An installation from a `meson dist` archive, whose sources and build are gone."""
    work, prefix = tmp_path_factory.mktemp("dist"), tmp_path_factory.mktemp("prefix")
    options = ["-Dsimd=disabled", "-Dtests=disabled", "-Dexamples=disabled"]
    run("meson", "setup", work / "release", repository, *options)
    run("meson", "dist", "-C", work / "release", "--no-tests")
    run("tar", "-xf", find(work, "tensor-glib-*.tar.xz"), "-C", work)
    [sources] = work.glob("tensor-glib-*")
    run("meson", "setup", work / "build", sources, f"--prefix={prefix}", *options, CC=quick_cc)
    run("meson", "install", "-C", work / "build")
    shutil.rmtree(work)
    return prefix


@pytest.fixture
def paths(prefix):
    return {
        "GI_TYPELIB_PATH": find(prefix, "GTensor-1.0.typelib").parent,
        "LD_LIBRARY_PATH": find(prefix, "libtensor-glib.so.1").parent,
        "PKG_CONFIG_PATH": find(prefix, "tensor-glib.pc").parent,
        "PYTHONPATH": find(prefix, "GTensor.py").parents[2],
        "RUBYLIB": find(prefix, "tensor-glib.rb").parent,
    }


def test_installed_files(prefix, source_dir):
    library = find(prefix, "libtensor-glib.so")
    assert "soname: [libtensor-glib.so.1]" in run("readelf", "-d", library)
    public = {path.name.removesuffix(".in") for path in source_dir.glob("tensor-glib/*.h*")}
    assert {path.name for path in prefix.rglob("*.h")} == public | {"gtensor-enum-types.h"}
    assert 'shared-library="libtensor-glib.so.1"' in find(prefix, "GTensor-1.0.gir").read_text()
    assert list(prefix.rglob("*.pth")) == []


def test_installed_program(prefix, paths):
    assert run(prefix / "bin/gtensor", "devices", **paths).startswith("cpu ")
    assert find(prefix, "gtensor.1").parent.name == "man1"


def test_installed_for_c(paths, examples, check_job, tmp_path):
    flags = run("pkg-config", "--cflags", "--libs", "tensor-glib", **paths).split()
    source, program = examples / "c/train.c", tmp_path / "train"
    run("cc", "-std=c11", "-Wall", "-Werror", source, "-o", program, *flags)
    check_job(program, **paths)


def test_installed_for_vala(prefix, paths, examples, check_job, tmp_path):
    source, program = examples / "vala/train.vala", tmp_path / "train"
    vapi_dir = find(prefix, "tensor-glib.vapi").parent
    packages = ["--vapidir", vapi_dir, "--pkg=tensor-glib"]
    run("valac", *packages, source, "-o", program, cwd=tmp_path, **paths)
    check_job(program, **paths)


def test_installed_for_python(paths, examples, check_job):
    check_job(sys.executable, examples / "python/train.py", **paths)
    program = "import gtensor; print(gtensor.sum(gtensor.asarray([1, 2])))"
    assert run(sys.executable, "-c", program, **paths) == "3\n"


def test_installed_for_ruby(paths, examples, check_job):
    check_job("ruby", examples / "ruby/train.rb", **paths)


def test_installed_for_gjs(prefix, paths, examples, check_job):
    module = find(prefix, "tensor-glib.js").parent
    assert (module / "tensor-glib.d.ts").is_file()
    # The example imports the module by a relative path.
    link = examples.parent / "tensor-glib/bindings/js"
    link.parent.mkdir(parents=True)
    link.symlink_to(module)
    check_job("gjs", "-m", examples / "js/train.js", **paths)


@pytest.fixture
def python(tmp_path):
    """A new virtual environment's Python, which has the system's PyGObject."""
    venv = tmp_path / "venv"
    run(sys.executable, "-m", "venv", "--system-site-packages", "--without-pip", venv)
    return venv / "bin/python"


def pip(python, *arguments, **variables):
    run(sys.executable, "-m", "pip", "--python", python, *arguments, **variables)


WITHOUT_NUMPY = """
import os, sys
assert "gi" not in sys.modules
sys.modules["numpy"] = None
import gtensor
print(gtensor.sum(gtensor.asarray([1, 2])), os.environ.get("GI_TYPELIB_PATH"))
print(next(line for line in open("/proc/self/maps") if "libtensor-glib" in line).split()[-1])
"""
THROUGH_GI = """
import gi
gi.require_version("GTensor", "1.0")
from gi.repository import GTensor
print(GTensor.Tensor.from_list([1, 2]) * 2)
"""


def check_pip_installation(python, examples, check_job):
    check_job(python, examples / "python/train.py")
    assert run(python, "-c", THROUGH_GI) == "[2, 4]\n"
    total, search_path, library = run(python, "-c", WITHOUT_NUMPY).split()
    assert (total, search_path) == ("3", "None")
    assert Path(library).is_relative_to(python.parents[1].resolve())


def test_pip_installs_a_wheel(python, repository, quick_cc, examples, check_job, tmp_path):
    pip(python, "wheel", "--no-deps", "--wheel-dir", tmp_path, NO_SIMD, repository, CC=quick_cc)
    wheel = find(tmp_path, "tensor_glib-*.whl")
    with zipfile.ZipFile(wheel) as archive:
        names = archive.namelist()
    assert {"gtensor/py.typed", "_gtensor_native/__init__.pyi"} <= set(names)
    assert [name for name in names if name.endswith((".h", ".rb", ".js", ".pyc"))] == []
    pip(python, "install", "--no-index", wheel)
    check_pip_installation(python, examples, check_job)


def test_pip_installs_a_git_url(python, repository, quick_cc, examples, check_job):
    pip(python, "install", NO_SIMD, f"git+{repository.as_uri()}", CC=quick_cc)
    check_pip_installation(python, examples, check_job)


def test_the_bindings_declarations_are_installed_for_development(build_dir):
    plan = json.loads(run("meson", "introspect", build_dir, "--install-plan"))["targets"]
    tags = {path.rpartition("/")[2]: each["tag"] for path, each in plan.items()}
    assert tags["tensor-glib.vapi"] == tags["tensor-glib.d.ts"] == "devel"
    assert tags["signatures.js"] != "devel"
