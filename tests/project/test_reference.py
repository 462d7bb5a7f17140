"""The gtk-doc reference is complete."""

import re
import subprocess

import pytest

from support.declarations import FUNCTIONS

# Links to GLib's manual resolve only where that is installed. The warnings about tensor-glib.args
# are of properties with no blurb: their text is in comments, which the coverage report counts.
HARMLESS = re.compile(r'no link for: "(?!(?i:gtensor))|^\./tensor-glib\.args:')


@pytest.fixture(scope="module")
def log(build_dir):
    command = ["ninja", "-C", build_dir, "tensor-glib-doc"]
    return subprocess.check_output(command, stderr=subprocess.STDOUT, text=True)


@pytest.fixture
def reference(build_dir, log):
    return build_dir / "doc/reference"


def test_every_symbol_is_documented(reference, log):
    report = (reference / "tensor-glib-undocumented.txt").read_text()
    assert report.splitlines()[2:4] == ["0 symbols incomplete.", "0 not documented."], report
    assert report.split("not documented.")[1].split() == []
    assert (reference / "tensor-glib-undeclared.txt").read_text().split() == []
    assert (reference / "tensor-glib-unused.txt").read_text().split() == []
    assert [line for line in re.findall(r".*: warning: .*", log) if not HARMLESS.search(line)] == []


def test_every_exported_function_is_in_the_index(build_dir, reference):
    library = build_dir / "tensor-glib/libtensor-glib.so"
    symbols = subprocess.check_output(["nm", "-D", "--defined-only", library], text=True)
    names = re.findall(r" T (\w+)", symbols)
    exported = {name for name in names if not re.search("_get_type$|^gtensor_private_", name)}
    indexed = set(re.findall(r"gtensor_\w+", (reference / "html/api-index-full.html").read_text()))
    assert "gtensor_new" in exported
    assert exported - indexed == set()


def test_defaults_are_shown(reference):
    html = "".join(path.read_text() for path in reference.glob("html/*.html"))
    text = " ".join(re.sub("<[^>]*>", "", html).split())
    functions = dict(re.findall(r"(gtensor_\w+) \(\) \w[\w *]+ \1 \((.*?)Since", text))
    assert "The default is 1e-6." in functions["gtensor_rms_norm"]
    assert "The default is row_major." in functions["gtensor_to_bytes"]
    assert "attributes" not in functions["gtensor_to_bytes"]
    for function in FUNCTIONS.values():
        n_defaults = sum(each.has_default for each in function.inputs)
        assert functions[function.symbol].count("The default is ") == n_defaults, function.symbol


def test_every_header_has_its_section_in_the_book(source_dir):
    book = (source_dir / "doc/reference/tensor-glib-docs.xml").read_text()
    headers = [path.name.split(".")[0] for path in source_dir.glob("tensor-glib/gtensor-*.h*")]
    assert sorted(re.findall(r'"xml/(gtensor-[\w-]+)\.xml"', book)) == sorted(headers)
