"""Rows that come from a declaration alone are varied, valid, and in the right group."""

import pytest

from gradients.case import assert_derivatives
from gradients.derived import derive
from support.arrays import data_type
from support.declarations import FUNCTIONS


def rows_of(name):
    return list(derive(FUNCTIONS[name], data_type))


@pytest.mark.parametrize(
    ("name", "group", "settings"),
    [
        ("softmax", "DIFFERENTIABLE", [[-1], [0]]),
        ("tril", "DIFFERENTIABLE", [[0], [1]]),
        ("vector_norm", "DIFFERENTIABLE", [[2], [1.5]]),
        ("argsort", "DISCRETE", [[-1, False], [0, False], [-1, True]]),
        ("ones_like", "CONSTANT", [[None]]),
    ],
)
def test_each_argument_is_varied(name, group, settings):
    found = [(found_group, row.arguments[1:]) for found_group, row in rows_of(name)]
    assert found == [(group, each) for each in settings]


@pytest.mark.parametrize("name", ["binary_cross_entropy_with_logits", "concat", "max_axes", "sqrt"])
def test_the_rows_pass(rng, name):
    for _, row in rows_of(name):
        assert_derivatives(rng, row, [spec.draw(rng) for spec in row.inputs])


def test_a_refusal_of_empty_axes_is_expected():
    assert rows_of("max_axes")[0][1].needs == {3: ("SHAPE",)}
