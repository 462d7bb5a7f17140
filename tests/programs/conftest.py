"""The devices that programs are tested on."""

import pytest
from gi.repository import GTensor

# tests/run installs PoCL, so the tests fail, rather than vanish, where that isn't found.
GPUS = sorted({"opencl:0", *map(str, GTensor.Device.list())} - {"cpu"})


@pytest.fixture(params=GPUS)
def device(request):
    return request.param


@pytest.fixture(params=["cpu", *GPUS])
def any_device(request):
    return request.param
