"""Every declared operation is in the benchmark, in every setting that applies to it."""

import pytest

from benchmarks import generated
from benchmarks.case import PEERS
from benchmarks.generated import derived
from benchmarks.generated.recipe import SETTINGS
from benchmarks.libraries import CLASSES, first
from gradients.table import DIFFERENTIABLE
from support.declarations import DECLARATIONS

SMALL = (52, 60)
TIMED = sorted(DECLARATIONS.keys() - generated.REASONS.keys())
# These have a gradient, but no case for it.
WITHOUT_BACKWARD = {
    **dict.fromkeys(["floor", "ceil", "trunc", "round", "sign", "floor_divide"], "it is zero"),
    "round_decimals": "it is zero",
    **dict.fromkeys(["real", "imag", "conj"], "only real operands have one, and it is a copy"),
    **dict.fromkeys(["nextafter", "bincount", "histogram"], "PyTorch has none"),
    **dict.fromkeys(["histogram_range", "histogram_with_edges"], "PyTorch has none"),
    **{f"unique_{kind}": "PyTorch has none" for kind in ("values", "counts", "inverse", "all")},
}


def small_cases(name):
    return [
        case
        for recipe in generated.recipes(name)
        for setting in SETTINGS
        if not setting.in_memory and (case := recipe.case(setting, SMALL))
    ]


def run(library, case):
    inputs = {
        name: library.adopt(described.make(seed))
        for seed, (name, described) in enumerate(case.inputs.items())
    }
    views = {name: described.view for name, described in case.inputs.items()}
    way = case.ways["numpy" if isinstance(library, CLASSES["numpy"]) else "ours"]
    return library.to_numpy(first(library.bind(way, inputs, views)()))


@pytest.fixture(scope="module")
def libraries():
    import gtensor

    return CLASSES["ours"](gtensor.get_n_threads()), CLASSES["numpy"](1)


def test_every_operation_has_a_case_or_a_reason():
    missing = [name for name in TIMED if not generated.recipes(name)]
    assert missing == [], "each needs a recipe in tests/benchmarks/generated, or a reason"
    named = {recipe.operation for recipe in generated.WRITTEN} | generated.REASONS.keys()
    assert named <= DECLARATIONS.keys()


def test_every_gradient_has_a_case_or_a_reason():
    differentiable = {row.name for row in DIFFERENTIABLE}
    missing = {
        name
        for name in TIMED
        if differentiable
        & {each.removeprefix("gtensor_") for each in DECLARATIONS[name]["functions"]}
        and not any(recipe.gradient or recipe.is_view for recipe in generated.recipes(name))
    }
    assert missing == WITHOUT_BACKWARD.keys()


def test_a_new_declaration_brings_its_own_cases():
    tensor, axis = {"name": "self", "kind": "tensor"}, {"name": "axis", "kind": "axis"}
    layer = {"name": "softmin", "family": "nn", "parameters": [tensor, axis | {"default": "-1"}]}
    (recipe,) = derived.recipes(layer)
    cases = {case.name: case for setting in SETTINGS if (case := recipe.case(setting))}
    assert len(cases) == 10
    assert cases["softmin [first axis]"].ways["torch"] == "F.softmin(a, 0)"
    assert cases["softmin [strided]"].inputs["a"].shape == (500, 1040)
    assert derived.recipes(layer | {"parameters": [tensor, axis]}) == []


@pytest.mark.parametrize("name", TIMED)
def test_cases_run_and_agree_with_numpy(libraries, name):
    ours, numpy = libraries
    for case in small_cases(name):
        assert case.ways.keys() & set(PEERS), case.name
        actual = run(ours, case)
        # NumPy rounds to f16 at every step.
        if "numpy" in case.ways and case.origin.setting.dtype != "f16":
            assert case.accepts(actual, run(numpy, case)), case.name
