import pytest


@pytest.fixture(params=["cpu"])
def any_device(request):
    return request.param
