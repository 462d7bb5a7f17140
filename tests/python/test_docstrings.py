"""The build writes most functions' docstrings from C's doc comments, in Python's words."""

import inspect
import re

import pytest

import gtensor as gt


@pytest.mark.parametrize("module", [gt, gt.linalg, gt.nn])
def test_a_docstring_has_none_of_the_names_of_c(module):
    for name, function in inspect.getmembers(module, inspect.isfunction):
        if function.__module__.startswith("_gtensor"):
            continue
        doc = function.__doc__ or ""
        assert not re.search(r"gtensor_|[%#][A-Z]", doc), name
        code = " ".join(re.findall(r"`([^`]*)`", doc))
        assert not re.search(r"\b(self|other|keep_dimensions|data_type)\b", code), name


def test_a_docstring_is_of_the_function_with_axes():
    assert gt.flip.__doc__.startswith("Reverses the elements along some axes.")
    assert "`axis`: the axes to work along, or None for all" in gt.mean.__doc__
    assert "as for `vector_norm`" not in gt.linalg.vector_norm.__doc__
