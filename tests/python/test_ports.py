"""Ordinary NumPy programs give NumPy's results when only their import is changed.

Each program in ports/ imports NumPy, and uses only names that both libraries have.
"""

import contextlib
import io
import re
from pathlib import Path

import numpy as np
import pytest

import gtensor as gt

PROGRAMS = sorted((Path(__file__).parent / "ports").glob("*.py"))
IMPORT = "import numpy as np\n"
NUMBER = re.compile(r"(-?\d+\.?\d*(?:e[-+]?\d+)?)")

# The libraries draw different numbers, so these programs print only what doesn't depend on them.
RANDOM = {"kmeans", "option_price"}

# Eigenvectors and singular vectors, whose signs and order a library may choose.
UNSPECIFIED = {"pca": {"U", "Vt", "signs"}, "pagerank": {"values", "vectors", "leading"}}


def run(path, library):
    """Give the variables that the program leaves, and the text that it prints."""
    source = path.read_text()
    assert source.count(IMPORT) == 1
    code = compile(source.replace(IMPORT, f"import {library} as np\n"), path, "exec")
    variables = {}
    with contextlib.redirect_stdout(io.StringIO()) as output:
        exec(code, variables)
    return variables, output.getvalue()


def parse(text):
    """Split printed text into words and numbers, without what the libraries spell differently."""
    parts = NUMBER.split(text.lower().replace(",", " "))
    return [part.split() for part in parts[::2]], [float(part) for part in parts[1::2]]


@pytest.mark.parametrize("path", PROGRAMS, ids=lambda path: path.stem)
def test_program_gives_numpys_results(path):
    expected, expected_text = run(path, "numpy")
    actual, actual_text = run(path, "gtensor")

    words, numbers = parse(actual_text)
    expected_words, expected_numbers = parse(expected_text)
    assert words == expected_words
    assert numbers == pytest.approx(expected_numbers, rel=1e-7, abs=1e-12)

    if path.stem in RANDOM:
        return
    arrays = {name for name, value in expected.items() if isinstance(value, np.ndarray)}
    compared = arrays - UNSPECIFIED.get(path.stem, set())
    assert compared
    for name in sorted(compared):
        assert isinstance(actual[name], gt.Tensor), name
        np.testing.assert_allclose(
            np.asarray(actual[name]), expected[name], 1e-7, 1e-9, err_msg=name, strict=True
        )
