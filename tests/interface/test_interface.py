"""Nothing public is removed or changed unless NEWS explains it, or becomes public unrecorded."""

import functools
import json
import re

import pytest

import gtensor
from interface import compiled, news, record


@functools.cache
def present(name):
    return set(record.LISTERS[name]())


@pytest.mark.parametrize("name", record.LISTERS)
def test_nothing_is_removed_or_changed_unexplained(name):
    assert record.find_broken(record.FOLDER / f"{name}.txt", present(name)) == []


@pytest.mark.parametrize("name", record.LISTERS)
def test_additions_are_recorded(name):
    assert sorted(present(name) - record.read(record.FOLDER / f"{name}.txt")) == [], record.__doc__


def test_the_library_exports_just_what_the_headers_declare():
    symbols = compiled.output_of("nm", "-D", "--defined-only", "-j", compiled.library()).split()
    declared = re.findall(r"^function (\w+)", "\n".join(present("c")), re.MULTILINE)
    classes = re.findall(r"G_DECLARE_\w+ \(\w+, (\w+)", "\n".join(present("c")))
    expected = {*declared, *(f"{name}_get_type" for name in classes)}
    for_layers = ("always_stop", "define_methods", "get_marker_type", "watch")
    assert set(symbols) == expected | {f"gtensor_private_{name}" for name in for_layers}
    assert all(name.startswith("gtensor_") for name in symbols)


def defaults_in(name):
    """Gives a value for each function and parameter, spelled the same way in every language."""
    found = {}
    for function, parameter, value in re.findall(
        r"(\w+) default (\w+) = (.*)", "\n".join(present(name))
    ):
        member = re.fullmatch(r"(?::|'|GTensor\.(?:\w+\.)?)(\w+)'?", value)
        found[function, parameter] = member[1].lower() if member else json.loads(value)
    return found


def test_the_languages_have_the_same_defaults():
    """Vala has none for an argument that a required one follows."""
    ruby, last = defaults_in("ruby"), {}
    for function in compiled.read_namespace().iterfind("class/*[parameters]"):
        for each in reversed(compiled.parameters_of(function)):
            key = function.get("name"), each.get("name")
            is_object = each.get("nullable") and each.find("array") is None
            if key in ruby:
                last[key] = ruby[key]
            elif not is_object and each.get("direction") != "out":
                break
    assert len(last) > 100

    # Vala's empty array is null.
    vala = {key: value for key, value in last.items() if value != []}
    assert defaults_in("javascript") == ruby
    assert {key: value for key, value in defaults_in("vala").items() if value is not None} == vala


@pytest.fixture
def write_news(tmp_path, monkeypatch):
    monkeypatch.setattr(record, "NEWS", tmp_path / "NEWS")

    def write(new="", upgrading="", older=""):
        record.NEWS.write_text(
            f"2.0.0\n=====\n\nUpgrading\n---------\n{upgrading}\n\nWhat is new\n---\n{new}\n\n"
            f"1.0.0\n=====\n\nUpgrading\n---------\n{older}\n"
        )

    return write


@pytest.mark.parametrize(
    ("header", "old", "new", "broken"),
    [
        ("views", "gint64 start, gint64 stop, GError", "gint start, gint stop, GError", "_slice "),
        ("views", "gtensor_flatten", "gtensor_ravel", "gtensor_flatten"),
        ("sort", "  GTENSOR_SEARCH_SIDE_RIGHT,", "  MIDDLE, GTENSOR_SEARCH_SIDE_RIGHT,", "RIGHT"),
        ("tensor", "MAX_DIMENSIONS 64", "MAX_DIMENSIONS 32", "MAX_DIMENSIONS"),
        ("data-type", "parent_class;", "parent_class; gint extra;", "_GTensorDataTypeClass"),
    ],
)
def test_a_change_to_a_header_is_refused(
    header, old, new, broken, source_dir, tmp_path, write_news
):
    write_news()
    text = (source_dir / f"tensor-glib/gtensor-{header}.h").read_text()
    path = tmp_path / "c.txt"
    path.touch()
    assert record.add(path, list(compiled.list_header(text))) == []
    before = path.read_text()

    (line,) = record.add(path, list(compiled.list_header(text.replace(old, new))))
    assert broken in line and path.read_text() == before


def test_an_addition_is_accepted(tmp_path):
    path = tmp_path / "c.txt"
    path.write_text("enum Side LEFT = 0\n")
    assert record.add(path, list(compiled.list_header("typedef enum { LEFT, UP } Side;"))) == []
    assert path.read_text() == "enum Side LEFT = 0\nenum Side UP = 1\n"


@pytest.mark.parametrize(
    ("name", "line", "mention"),
    [
        ("c", "function gtensor_std (GTensor *, gdouble) -> GTensor *", "gtensor_std ()"),
        ("c", "enum GTensorOrder GTENSOR_ORDER_ROW = 0", "GTENSOR_ORDER_ROW"),
        ("c", "macro GTENSOR_CHECK_VERSION(major, minor) (1)", "GTENSOR_CHECK_VERSION"),
        ("c", "type struct _GTensorDataTypeClass { GObjectClass parent; }", "GTensorDataTypeClass"),
        ("commands", "gtensor show --skip-lines VALUE", "gtensor show --skip-lines=2"),
        ("commands", "gtensor convert IN[:NAME] OUT", "gtensor convert"),
        ("commands", "variable GTENSOR_CPU", "GTENSOR_CPU=avx2"),
        ("introspection", "Tensor.triu method (offset: gint64) -> Tensor owned", "x.triu(1)"),
        ("javascript", "GTensor: function save(file: Target): void", "save"),
        ("javascript", "GTensor.FileSettings: durable?: boolean", "{durable: false}"),
        ("javascript", "sgd default learning_rate = 1e-3", "Optimizer.sgd"),
        ("python", "gtensor.Tensor.std optional 1:correction = 0", "x.std(0)"),
        ("ruby", "GTensor::Tensor#floor_divide! (*)", "floor_divide!"),
        ("ruby", "GTensor::Tensor#<< (*)", "a << b"),
        ("vala", "Tensor.shape: int64[] shape", "tensor.shape"),
    ],
)
def test_a_change_needs_its_upgrade_step(name, line, mention, tmp_path, write_news):
    path = tmp_path / f"{name}.txt"
    path.write_text(f"{line}\n")
    step = f"- In place of `{mention}`, write `other`."
    for unexplained in (
        {"new": step},
        {"older": step},
        {"upgrading": step.replace("`", "")},
        {"upgrading": "- `GTensor.Tensor`, `gtensor show`, `GTensorOrder` and `VALUE` change."},
        {"upgrading": f"- `{news.name_in(name, line)}_axes` changes."},
    ):
        write_news(**unexplained)
        assert record.add(path, ["other"]) == [line] and record.read(path) == {line}

    write_news(upgrading=step)
    assert record.add(path, ["other"]) == [] and record.read(path) == {"other"}


@pytest.mark.parametrize("name", record.LISTERS)
def test_news_could_explain_any_line(name, write_news):
    path = record.FOLDER / f"{name}.txt"
    names = {news.name_in(name, line) for line in record.read(path)}
    write_news(upgrading=" ".join(f"`{each}`" for each in names))
    assert record.find_broken(path, []) == []


def test_news_starts_with_this_version():
    assert news.newest_release(record.NEWS.read_text())[0] == gtensor.__version__
