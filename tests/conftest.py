"""Settings for every Python test."""

import os
import zlib
from pathlib import Path

import numpy as np
import pytest

# A GLib critical is a bug in the library, whatever the test goes on to assert. GLib reads this as
# it loads, so it comes before the import.
os.environ["G_DEBUG"] = "fatal-criticals"

import support  # noqa: F401 (chooses the version of the typelib)


@pytest.fixture(scope="session")
def source_dir():
    return Path(__file__).resolve().parent.parent


@pytest.fixture(scope="session")
def build_dir():
    """The build under test, which `meson devenv` names."""
    return Path(os.environ["GTENSOR_BUILD_DIR"])


@pytest.fixture
def rng(request):
    """A generator whose seed depends on the test's name alone."""
    return np.random.default_rng(zlib.crc32(request.node.name.encode()))


@pytest.fixture(autouse=True)
def quiet_numpy():
    with np.errstate(all="ignore"):
        yield
