"""Settings for every Python test."""

import os
import zlib

import numpy as np
import pytest

import support  # noqa: F401 (chooses the version of the typelib)

# A GLib critical is a bug in the library, whatever the test goes on to assert.
os.environ["G_DEBUG"] = "fatal-criticals"


@pytest.fixture
def rng(request):
    """A generator whose seed depends on the test's name alone."""
    return np.random.default_rng(zlib.crc32(request.node.name.encode()))


@pytest.fixture(autouse=True)
def quiet_numpy():
    with np.errstate(all="ignore"):
        yield
