"""A folder uses only those above it in doc/architecture.md, and no C files form a circle."""

import re
import subprocess
from collections import Counter, defaultdict
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
LIBRARY = ROOT / "tensor-glib"
PYTHON = LIBRARY / "bindings/python/_gtensor_native"
KERNELS = list((LIBRARY / "backends/cpu").rglob("kernels"))
LAYERS = ["runtime", "core", "ir", "backends", "ops", "autograd", "nn", "registry", "io"]

# The one symbol that goes the other way. core/device.h says why.
CPU_BACKEND = "gt_cpu_backend"


def c_files(folder):
    return sorted(path for path in folder.rglob("*") if path.suffix in (".c", ".h", ".inc", ".def"))


def included(path):
    """The headers that a file includes, and the templates that it instantiates."""
    pattern = r'^\s*#\s*(?:include|define\s+TEMPLATE)\s+["<](.+?)[">]'
    return re.findall(pattern, path.read_text(), re.MULTILINE)


def layer_of(name):
    """That of a path, or of an object file, in whose name Meson writes `_` for `/`."""
    return next((each for each in LAYERS if re.match(f"{each}/".replace("/", "[/_]"), name)), None)


def list_symbols(objects, option):
    command = ["nm", "--portability", "--print-file-name", "--extern-only", option, *objects]
    lines = subprocess.run(command, check=True, capture_output=True, text=True).stdout.splitlines()
    return [(Path(file).name, rest.split()[0]) for file, rest in (x.split(": ") for x in lines)]


@pytest.fixture(scope="module")
def objects(build_dir):
    """Found from the sources, since a build keeps the objects of files that are gone."""
    (folder,) = (build_dir / "tensor-glib").glob("libtensor-glib.*.p")
    names = [
        str(path.relative_to(LIBRARY)).replace("/", "_") + ".o"
        for layer in LAYERS
        for path in (LIBRARY / layer).rglob("*.c")
    ]
    return [folder / name for name in names if (folder / name).exists()]


@pytest.fixture(scope="module")
def uses(objects):
    """Each use of another file's symbol, as (user, symbol, definer).

    Any file can include the public headers, so this reads what the compiler made.
    """
    homes = {symbol: file for file, symbol in list_symbols(objects, "--defined-only")}
    used = list_symbols(objects, "--undefined-only")
    return [(file, symbol, homes[symbol]) for file, symbol in used if symbol in homes]


def test_the_layers_are_the_folders_in_the_order_of_the_manual():
    page = (ROOT / "doc/architecture.md").read_text()
    listed = re.findall(r"^\| `([\w/]+)/` \|", page[: page.index("## How")], re.MULTILINE)
    assert [name for name in listed if name in LAYERS] == LAYERS
    folders = {path.parent for path in c_files(LIBRARY)} - {LIBRARY, LIBRARY / "cli", PYTHON}
    assert [path for path in folders if not layer_of(f"{path.relative_to(LIBRARY)}/")] == []


@pytest.mark.parametrize("layer", LAYERS)
def test_a_layer_includes_no_later_one(layer):
    later = LAYERS[LAYERS.index(layer) + 1 :]
    faults = [
        (path.name, name)
        for path in c_files(LIBRARY / layer)
        for name in included(path)
        if layer_of(name) in later or name.startswith(("cli/", "../"))
    ]
    assert faults == []


@pytest.mark.parametrize(("own", "other"), [("cpu", "gpu"), ("gpu", "cpu")])
def test_neither_back_end_includes_the_other(own, other):
    names = {name for path in c_files(LIBRARY / "backends" / own) for name in included(path)}
    assert "backends/jobs.h" in names
    assert [name for name in names if name.startswith(f"backends/{other}/")] == []


def test_a_layer_calls_no_later_one(uses):
    assert {layer_of(file) for file, _, _ in uses} == set(LAYERS)
    faults = [
        (file, symbol)
        for file, symbol, home in uses
        if LAYERS.index(layer_of(home)) > LAYERS.index(layer_of(file)) and symbol != CPU_BACKEND
    ]
    assert faults == []


def test_no_files_use_each_other_in_a_circle(uses):
    graph = defaultdict(set)
    for file, _, home in uses:
        graph[file].add(home)
    assert "core_storage.c.o" in graph["core_tensor.c.o"]
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        pytest.fail("each of these is used by the next: " + ", ".join(error.args[1]))


def test_kernels_include_no_glib_even_indirectly():
    reached = {path for folder in KERNELS for path in c_files(folder)}
    waiting = list(reached)
    outside = set()
    while waiting:
        for name in included(waiting.pop()):
            if not (LIBRARY / name).exists():
                outside.add(name)
            elif LIBRARY / name not in reached:
                reached.add(LIBRARY / name)
                waiting.append(LIBRARY / name)
    assert LIBRARY / "core/types.h" in reached
    assert [
        name for name in outside if re.match("glib|gio|gmodule|gobject|tensor-glib", name)
    ] == []


def test_public_headers_include_no_private_one():
    names = {name for path in LIBRARY.glob("*.h") for name in included(path)}
    assert "tensor-glib/gtensor-tensor.h" in names
    assert [name for name in names if layer_of(name.removeprefix("tensor-glib/"))] == []


@pytest.mark.parametrize("folder", ["tensor-glib/cli", "examples"])
def test_programs_use_the_public_header_alone(folder):
    names = {name for path in c_files(ROOT / folder) for name in included(path)}
    ours = [name for name in names if layer_of(name) or name.startswith(("tensor-glib/", "../"))]
    assert ours == ["tensor-glib/tensor-glib.h"]


def test_pythons_module_takes_only_other_projects_structs_from_the_private_headers():
    names = {name for path in c_files(PYTHON) for name in included(path)}
    private = sorted(name for name in names if layer_of(name))
    assert private == ["io/exchange/arrow-abi.h", "io/exchange/dlpack-abi.h"]


def test_a_private_type_name_has_one_meaning():
    pattern = r"^(?:\} |typedef [\w ]+ |typedef [\w *]+\(\*)(Gt\w+)[;)]"
    headers = [path for path in c_files(LIBRARY) if path.suffix == ".h"]
    counts = Counter(
        name
        for path in headers
        for name in set(re.findall(pattern, path.read_text(), re.MULTILINE))
    )
    assert {"GtCall", "GtStorage", "GtWork"} <= set(counts)
    assert [name for name, count in counts.items() if count > 1] == []


def test_the_files_that_the_architecture_names_exist():
    page = (ROOT / "doc/architecture.md").read_text()
    names = set(re.findall(r"`([\w/-]+\.(?:c|h|inc|def|cl|kernel|py|rb))`", page))
    folders = ("tensor-glib", "tests", "build-aux")
    paths = [path.as_posix() for folder in folders for path in (ROOT / folder).rglob("*.*")]
    assert len(names) > 50
    assert [name for name in names if not any(path.endswith(f"/{name}") for path in paths)] == []
