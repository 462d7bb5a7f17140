"""How a row of the table is written, and how it is checked against finite differences."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from support.arrays import FLOATS, Tensor, c_method, data_type, scramble, type_name, unwrap, wrap

STEP = 1e-6


@dataclass(frozen=True)
class Input:
    """Stands for a float tensor to differentiate for, among the arguments of a case."""

    shape: tuple
    low: float = -2
    high: float = 2
    # Makes drawn values into what the function needs, such as a positive definite matrix.
    prepare: Callable | None = None

    def draw(self, rng):
        values = np.asarray(rng.uniform(self.low, self.high, self.shape))
        return self.prepare(values) if self.prepare else values


def x(*shape, **options):
    return Input(shape, **options)


def substitute(argument, change):
    if isinstance(argument, list):
        return [substitute(item, change) for item in argument]
    return change(argument) if isinstance(argument, Input) else argument


@dataclass(frozen=True)
class Case:
    """A call of the public function `name`. One that takes more than a call brings `function`."""

    name: str
    arguments: list
    function: Callable | None = None
    # Whether elements that are equal, as those of a broadcast are, have a derivative too.
    allows_ties: bool = True
    # For a length that can't be 0, the code and the words of the error when it is.
    needs: dict = field(default_factory=dict)
    inputs: list = field(default_factory=list)

    def __post_init__(self):
        substitute(self.arguments, self.inputs.append)

    def with_inputs(self, values):
        """The arguments, with these values in the places of the inputs."""
        remaining = iter(values)
        return substitute(self.arguments, lambda _: next(remaining))

    def __call__(self, tensors):
        results = (self.function or c_method(self.name))(*self.with_inputs(tensors))
        return [results] if isinstance(results, Tensor) else list(results)

    def emptied(self, length):
        def change(spec):
            return replace(spec, shape=tuple(0 if n == length else n for n in spec.shape))

        return replace(self, arguments=substitute(self.arguments, change), inputs=[])


def case(name, *arguments, **options):
    return Case(name, list(arguments), **options)


def leaf(values):
    result = wrap(values)
    result.set_requires_grad(True)
    return result


def floats(tensors):
    return [tensor for tensor in tensors if type_name(tensor) in FLOATS]


def weighted_sum(tensors, weights):
    total = Tensor.literal_double(0)
    for tensor, weight in zip(tensors, weights, strict=True):
        total = total.add(tensor.astype(data_type("f64")).multiply(weight).sum())
    return total


def gradients(total, inputs, differentiable=False):
    return total.gradients(inputs, None, False, differentiable)


def assert_slopes(rng, scalar, arrays, marked):
    """Compares the gradient of `scalar` for each marked array with a slope in some direction."""
    tensors = [
        (leaf if i in marked else wrap)(scramble(rng, array)) for i, array in enumerate(arrays)
    ]
    found = gradients(scalar(tensors), [tensors[i] for i in marked])
    for i, gradient in zip(marked, found, strict=True):
        assert (gradient.shape, type_name(gradient)) == (arrays[i].shape, "f64")
        direction = rng.normal(size=arrays[i].shape)
        ends = [
            float(scalar([*tensors[:i], leaf(arrays[i] + step * direction), *tensors[i + 1 :]]))
            for step in (STEP, -STEP)
        ]
        terms = unwrap(gradient) * direction
        bound = 1e-6 * abs(terms).sum() + 1e-8 * (1 + abs(ends[0]))
        assert abs(terms.sum() - (ends[0] - ends[1]) / (2 * STEP)) <= bound, f"input {i}"


def assert_derivatives(rng, function, arrays, marked=None):
    """Checks both orders. The second includes how the first depends on the seeds."""
    n = len(arrays)
    marked = list(range(n)) if marked is None else marked
    results = floats(function([wrap(array) for array in arrays]))
    seeds = [np.asarray(rng.normal(size=result.shape)) for result in results]
    directions = [wrap(rng.normal(size=arrays[i].shape)) for i in marked]

    def value(tensors):
        return weighted_sum(floats(function(tensors[:n])), tensors[n:])

    def slope(tensors):
        return weighted_sum(
            gradients(value(tensors), [tensors[i] for i in marked], True), directions
        )

    assert_slopes(rng, value, [*arrays, *seeds], marked)
    assert_slopes(rng, slope, [*arrays, *seeds], [*marked, *range(n, n + len(seeds))])
