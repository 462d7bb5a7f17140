"""The generator gives Philox's bits, in the right distributions."""

import math

import numpy as np
import pytest
from gi.repository import GTensor

from support.arrays import (
    FLOATS,
    HALVES,
    INTEGERS,
    assert_same,
    at_any_thread_count,
    data_type,
    fails,
    type_name,
    unwrap,
)

Generator = GTensor.Generator
N = 200000


def philox(seed, stream, position):
    words, keys = (
        [position % 2**32, position >> 32, stream % 2**32, stream >> 32],
        [seed % 2**32, seed >> 32],
    )
    for _ in range(10):
        first, third = divmod(words[0] * 0xD2511F53, 2**32), divmod(words[2] * 0xCD9E8D57, 2**32)
        words = [third[0] ^ words[1] ^ keys[0], third[1], first[0] ^ words[3] ^ keys[1], first[1]]
        keys = [(keys[0] + 0x9E3779B9) % 2**32, (keys[1] + 0xBB67AE85) % 2**32]
    return words


def distance_from(cdf, values):
    """The statistic of Kolmogorov and Smirnov; above 1.95 one time in a thousand."""
    return abs(cdf(np.sort(values)) - np.arange(len(values)) / len(values)).max() * math.sqrt(
        len(values)
    )


def test_the_values_are_those_of_philox():
    # The answer that Random123 publishes for a zero counter and key.
    assert philox(0, 0, 0) == [0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8]
    seed = 0x123456789ABCDEF0
    generator = Generator.new(seed)
    floats = [word >> 8 for i in range(300) for word in philox(seed, 0, i)]
    assert_same(
        generator.uniform(data_type("f32"), [1199], 0, 1), np.float32(floats[:1199]) / 2**24
    )

    def fraction(stream, position):
        return sum(word << 32 * i for i, word in enumerate(philox(seed, stream, position)))

    doubles = [(fraction(1, i // 2) >> 64 * (i % 2)) % 2**64 >> 11 for i in range(601)]
    assert_same(generator.uniform(data_type("f64"), [601], 0, 1), np.array(doubles) / 2**53)
    low, high = -(2**62), 2**63 - 1
    assert generator.integers(data_type("i64"), [300], low, high).to_int64s() == [
        low + (fraction(2, i) * (high - low) >> 128) for i in range(300)
    ]


def test_the_state_is_the_seed_and_the_counter():
    generator = Generator.new(7)
    first, second = generator.permutation(50), generator.permutation(50)
    with fails("NO_MEMORY"):
        generator.permutation(2**50)
    assert (generator.get_seed(), generator.get_counter()) == (7, 2)
    generator.set_counter(1)
    assert generator.permutation(50).equal(second)
    assert not first.equal(second)
    assert not first.equal(Generator().permutation(50))


@pytest.mark.parametrize("name", FLOATS)
def test_floats(name):
    kind = data_type(name)
    uniform = unwrap(
        at_any_thread_count(lambda: Generator.new(1).uniform(kind, [N], -1, 3))
    ).astype(float)
    normal = unwrap(
        at_any_thread_count(lambda: Generator.new(2).normal(kind, [N + 1], 0.5, 2))
    ).astype(float)
    assert uniform.min() >= -1
    assert uniform.max() < 3
    # Few enough that the steps of a half type don't show.
    n = 2000 if name in HALVES else N
    assert distance_from(lambda x: (x + 1) / 4, uniform[:n]) < 1.95
    assert (
        distance_from(
            np.vectorize(lambda x: (1 + math.erf((x - 0.5) / 2 / math.sqrt(2))) / 2), normal[-n:]
        )
        < 1.95
    )
    assert abs(np.corrcoef(normal[: N // 2], normal[N // 2 + 1 :])[0, 1]) < 0.012
    for shape in ([], [0, 3], [3, 1, 5]):
        assert (
            Generator().normal(kind, shape, 0, 1).get_shape()
            == Generator().uniform(kind, shape, 1, 2).get_shape()
            == shape
        )


@pytest.mark.parametrize("name", INTEGERS)
def test_integers(name):
    low = 0 if name.startswith("u") else -3
    values = at_any_thread_count(
        lambda: Generator.new(3).integers(data_type(name), [N], low, low + 7)
    )
    counts = np.bincount(unwrap(values).astype(int) - low)
    assert (type_name(values), len(counts)) == (name, 7)
    assert ((counts - N / 7) ** 2 / (N / 7)).sum() < 22.5


def test_permutations():
    order = unwrap(at_any_thread_count(lambda: Generator.new(4).permutation(N)))
    np.testing.assert_array_equal(np.sort(order), np.arange(N))
    generator = Generator.new(5)
    _, counts = np.unique(
        [generator.permutation(3).to_int64s() for _ in range(1200)], axis=0, return_counts=True
    )
    assert len(counts) == 6
    assert ((counts - 200) ** 2 / 200).sum() < 20.5


def test_bad_arguments():
    generator = Generator()
    cases = [
        (lambda: generator.uniform(data_type("i8"), [1], 0, 1), "TYPE", "i8"),
        (lambda: generator.uniform(data_type("f16"), [1], 0, 1e6), "INVALID_ARGUMENT", "f16"),
        (lambda: generator.normal(data_type("f32"), [1], 0, -1), "INVALID_ARGUMENT", "-1"),
        (lambda: generator.integers(data_type("i8"), [1], 5, 5), "INVALID_ARGUMENT", "5"),
        (lambda: generator.integers(data_type("i8"), [1], 0, 129), "OVERFLOW", "128"),
        (lambda: generator.permutation(-1), "SHAPE", "-1"),
    ]
    for use, code, fragment in cases:
        with fails(code, fragment):
            use()
    assert generator.get_counter() == 0
