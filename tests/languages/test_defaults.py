"""In each language, a call that leaves out its last arguments is the call with their defaults.

The required arguments come from the gradients' table, so a new operation is tested unasked.
"""

import contextlib
import inspect
import json

import numpy as np
import pytest
from gi.repository import GLib, GTensor

import gtensor
from gradients import table
from gradients.case import case, x
from languages.calls import Call, Enum, Type
from languages.programs import run_program
from languages.writers import TYPE_NAMES, WRITERS
from support.arrays import Tensor, c_method, data_type, unwrap, wrap
from support.declarations import FUNCTIONS, GIR

# With arguments left out, these would look like NumPy's or PyTorch's methods but do otherwise.
REFUSED_BY_PYTHON = {"diff", "split", "svd"}
# These have NumPy's defaults instead, which tests/python/test_ndarray_methods.py checks.
AS_IN_NUMPY = {"diagonal", "sort", "trace"}
# The table's own rows of these have shapes that suit only their own settings.
MORE_ROWS = [
    case("concat", [x(2, 3), x(1, 3)]),
    case("conv1d", x(2, 3, 7), x(4, 3, 2)),
    case("nan_to_num", x(3)),
    *(case(name, x(2, 3), 1, [0]) for name in ("nanstd_axes", "nanvar_axes")),
    case("svd", x(3, 2)),
    case("vecdot", x(2, 3), x(3)),
    case("take_along_axis", x(2, 4), table.REPEATED),
    *(case(name, x(2, 4), table.REPEATED, x(2, 4)) for name in ("scatter", "scatter_add")),
]
ROWS = [*table.DIFFERENTIABLE, *table.WITHOUT_RULE, *table.CONSTANT, *table.DISCRETE, *MORE_ROWS]


def list_optional(function):
    required = [i for i, each in enumerate(function.inputs) if not each.has_default]
    return function.inputs[max(required, default=-1) + 1 :]


def default_for_c(parameter):
    if parameter.type in GIR.enumerations:
        return getattr(getattr(GTensor, parameter.type), parameter.default.upper())
    is_type = parameter.type == "DataType" and parameter.default is not None
    return data_type(parameter.default) if is_type else parameter.default


def as_arrays(result):
    return [unwrap(each) for each in ([result] if isinstance(result, Tensor) else result)]


def find_call(name):
    """The required arguments of the first row with which the defaults make a valid call."""
    function = FUNCTIONS[name]
    optional = list_optional(function)
    for row in ROWS:
        if row.name == name and row.function is None:
            rng = np.random.default_rng(0)
            required = row.with_inputs([wrap(spec.draw(rng)) for spec in row.inputs])
            required = required[: function.is_method + len(function.inputs) - len(optional)]
            try:
                expected = c_method(name)(*required, *map(default_for_c, optional))
            except GLib.Error:
                continue
            return required, as_arrays(expected)
    return None


WITH_DEFAULTS = [name for name, each in FUNCTIONS.items() if list_optional(each)]
CALLS = {name: call for name in WITH_DEFAULTS if name != "empty_like" and (call := find_call(name))}


def test_nothing_is_left_out():
    """These make tensors from nothing, leave elements unset, write, or need optional tensors."""
    assert set(WITH_DEFAULTS) - set(CALLS) == set(
        """arange arange_int64 eye linspace linspace_complex logspace empty_like
        put_along_axis batch_norm""".split()
    )


def assert_same(found, expected):
    for actual, wanted in zip(found, expected, strict=True):
        np.testing.assert_array_equal(actual, wanted, strict=True)


@pytest.mark.parametrize("name", [name for name in CALLS if name not in AS_IN_NUMPY])
def test_a_python_method(name):
    required, expected = CALLS[name]
    if name in REFUSED_BY_PYTHON:
        with pytest.raises(TypeError):
            getattr(Tensor, name)(*required)
    else:
        assert_same(as_arrays(getattr(Tensor, name)(*required)), expected)


def find_python_function(name):
    """That of `gtensor`, if it has C's required arguments and result."""
    for module in (gtensor, gtensor.linalg, gtensor.nn):
        if hasattr(module, name) and name not in ("allclose", "meshgrid", "pad"):
            parameters = inspect.signature(getattr(module, name)).parameters.values()
            if sum(each.default is each.empty for each in parameters) == len(CALLS[name][0]):
                return getattr(module, name)
    return None


@pytest.mark.parametrize("name", list(filter(find_python_function, CALLS)))
def test_a_python_function(name):
    required, expected = CALLS[name]
    assert_same(as_arrays(find_python_function(name)(*required)), expected)


def for_writer(value):
    if isinstance(value, list):
        return list(map(for_writer, value))
    if type(value).__name__ in GIR.enumerations:
        return Enum(type(value).__name__, value.value_nick.replace("-", "_"))
    if isinstance(value, GTensor.DataType):
        return Type(value.get_name())
    return unwrap(value) if isinstance(value, Tensor) else value


def write_call(name, language):
    """Vala's out parameters follow the optional ones, and it has no default for a data type."""
    function, required = FUNCTIONS[name], CALLS[name][0]
    needs_more = function.outputs or any(
        each.type == "DataType" for each in list_optional(function)
    )
    if language == "vala" and needs_more:
        required = [*required, *map(default_for_c, list_optional(function))]
    return Call(name, for_writer(required), [], False)


@pytest.mark.parametrize("language", WRITERS)
def test_another_language(language, tmp_path):
    code = WRITERS[language].program([write_call(name, language) for name in CALLS])
    lines = run_program(language, code, tmp_path).splitlines()
    for line, (name, (_, expected)) in zip(lines, CALLS.items(), strict=True):
        for (type_name, shape, elements), wanted in zip(json.loads(line), expected, strict=True):
            assert (type_name, tuple(shape)) == (TYPE_NAMES[wanted.dtype.name], wanted.shape), name
            np.testing.assert_allclose(elements, wanted.ravel(), 1e-13, 1e-14, err_msg=name)


REDUCE_EXPRESSIONS = {
    "ruby": """require "tensor-glib"
        x = GTensor::Expression.input(:x)
        %s.each { |name| puts x.public_send(name), x.public_send(name, axis: [0, "row"]) }""",
    "js": """import GTensor from './tensor-glib/tensor-glib.js';
        const x = GTensor.Expression.input('x');
        for (const name of %s) {
            const correction = ['std', 'var'].includes(name) ? [undefined] : [];
            print(`${x[name]()}\\n${x[`${name}_axes`](...correction, [0, 'row'])}`);
        }""",
}


@pytest.mark.parametrize("language", REDUCE_EXPRESSIONS)
def test_an_expression_has_each_reduction_of_text(language, tmp_path):
    expected = {}
    for name in FUNCTIONS:
        if f"{name}_axes" in FUNCTIONS:
            with contextlib.suppress(ValueError):
                texts = f"{name}(x)", f'{name}(x, axis=(0, "row"))'
                expected[name] = [str(gtensor.Expression.parse(text)) for text in texts]
    assert {"sum", "nanmean", "var"} < set(expected)
    code = REDUCE_EXPRESSIONS[language] % json.dumps(list(expected))
    lines = run_program(language, code, tmp_path).splitlines()
    assert lines == [line for pair in expected.values() for line in pair]
