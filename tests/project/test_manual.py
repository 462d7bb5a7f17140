"""The manual's links resolve, and the names in it are the library's."""

import re

import pytest
from gi.repository import GTensor

from interface import manual
from languages.programs import PAGES, ROOT

PAGE = (ROOT / "doc/operations.md").read_text()


def listed(text):
    rows = re.findall(r"^\| [A-Z][\w ]* \| (`.*) \|$", text, re.MULTILINE)
    return set(re.findall(r"`(\w+)`", " ".join(rows))) - {"f32", "f64"}


def test_every_listed_operation_exists():
    assert len(listed(PAGE)) > 150
    assert [name for name in listed(PAGE) if not hasattr(GTensor.Tensor, name)] == []


def test_every_operation_is_listed():
    assert manual.with_current_lists(PAGE) == PAGE, manual.__doc__


def test_a_new_operation_is_listed_beside_its_neighbour():
    shorter = PAGE.replace(" `triu`", "").replace(" `exp2`", "")
    assert shorter != PAGE and manual.with_current_lists(shorter) == PAGE


def prose(page):
    return re.sub(r"(?ms)^ *```.*?```$", "", page.read_text())


def links_in(page):
    """Gives the file and the anchor of each link that stays within the project."""
    for target in re.findall(r"\]\((?!https?:)([^)]+)\)", re.sub(r"`[^`]*`", "", prose(page))):
        path, _, anchor = target.partition("#")
        yield (page.parent / path).resolve() if path else page, anchor


def anchors_in(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_resolve(page):
    for path, anchor in links_in(page):
        assert path.exists()
        assert not anchor or anchor in anchors_in(path), path


def test_the_readme_lists_every_page():
    assert set(PAGES[1:]) - {path for path, _ in links_in(PAGES[0])} == set()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_c_names_exist(page):
    """A name that ends in an underscore or a star stands for a family."""
    known = "".join(path.read_text() for path in ROOT.glob("tests/interface/records/c*.txt"))
    named = set(re.findall(r"`((?:gtensor|GTENSOR)_\w+)", prose(page))) - {"gtensor_private_"}
    named -= {name for name in named if name.startswith("GTENSOR_TEST_")}
    assert [name for name in named if not re.search(rf"\b{name}(\b|(?<=_))", known)] == []
