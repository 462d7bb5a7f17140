"""Every family of the C API gives NumPy's results in Ruby, JavaScript and Vala."""

import json
from pathlib import Path

import numpy as np
import pytest

from languages.calls import CALLS
from languages.programs import run_program
from languages.writers import FUNCTIONS, TYPE_NAMES, WRITERS, n_outputs, returns

# test_files.py covers files.
# tests/ruby, tests/js and tests/vala cover iterators and getters. DLPack and Arrow need pointers.
OTHER_HEADERS = {
    "gtensor-iterator.h",
    "gtensor-tensor.h",
    "gtensor-dlpack.h",
    "gtensor-files.h",
    "gtensor-arrow.h",
}
# tests/api/test_variant.py covers variants.
OTHER_HEADERS |= {"gtensor-variant.h"}
# test_tables_and_images.py covers pixbufs.
OTHER_HEADERS |= {"gtensor-pixbuf.h"}
# test_training.py and each language's own tests cover gradients.
# test_networks.py covers optimisers and clipping.
OTHER_HEADERS |= {"gtensor-optimizer.h", "gtensor-autograd.h", "gtensor-gradient-context.h"}


@pytest.fixture(scope="module", params=WRITERS)
def results(request, tmp_path_factory):
    code = WRITERS[request.param].program(CALLS)
    lines = run_program(request.param, code, tmp_path_factory.mktemp(request.param)).splitlines()
    assert len(lines) == len(CALLS)
    return [json.loads(line) for line in lines]


@pytest.mark.parametrize("index", range(len(CALLS)), ids=[call.name for call in CALLS])
def test_call(results, index):
    call = CALLS[index]
    for (name, shape, elements), expected in zip(results[index], call.expected, strict=True):
        assert (name, tuple(shape)) == (TYPE_NAMES[expected.dtype.name], expected.shape)
        if call.up_to_sign:
            elements, expected = np.abs(elements), np.abs(expected)
        np.testing.assert_allclose(elements, expected.ravel(), rtol=1e-13, atol=1e-14)


def header(name):
    return Path(FUNCTIONS[name].find("{*}source-position").get("filename")).name


def is_awkward(name):
    """Whether it has one of the shapes of signature that bindings get wrong."""
    kinds = ["GridIndexing", "MatrixNorm", "Order", "PadMode", "SearchSide", "Subscript"]
    paths = [f"{{*}}type[@name='{kind}']" for kind in kinds]
    paths += [f"{{*}}array/{{*}}type[@name='{kind}']" for kind in ("Tensor", "utf8")]
    takes = any(FUNCTIONS[name].find(f".//{{*}}parameter/{path}") is not None for path in paths)
    return takes or n_outputs(name) or returns(name, "{*}array/{*}type[@name='Tensor']")


def test_nothing_is_left_out():
    called = {call.name for call in CALLS}
    assert set(map(header, FUNCTIONS)) - set(map(header, called)) <= OTHER_HEADERS
    # These need a main loop, and are in each language's own tests.
    called |= {"evaluate_async", "evaluate_all_async", "evaluate_all_finish"}
    # These need a graph, and are in each language's tests of gradients.
    called |= {"depends_only_on", "gradients", "value_and_gradients", "with_gradient_rule"}
    called |= {"clip_grad_norm", "clip_grad_value"}
    # The results of these two aren't tensors.
    assert set(filter(is_awkward, FUNCTIONS)) - called == {"result_type", "to_bytes"}
