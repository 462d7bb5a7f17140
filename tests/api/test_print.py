"""to_string lays tensors out as NumPy does."""

import numpy as np
import pytest

from support.arrays import random_array, random_shape, tensor, wrap


def numpy_text(array):
    return np.array2string(array, separator=", ")


@pytest.mark.parametrize("name", ["i8", "i64", "ui64", "f64", "c128"])
def test_like_numpy(rng, name):
    for _ in range(150):
        array = random_array(rng, name, random_shape(rng, min_rank=1), special=rng.random() < 0.4)
        if name == "f64" and rng.random() < 0.5:
            array = np.round(array * 10.0 ** rng.integers(-3, 9), rng.integers(5))
        assert wrap(array).to_string() == numpy_text(array)


def test_narrow_floats_show_their_own_shortest_digits():
    assert tensor([0.1, 1.25], "f32").to_string() == "[0.1 , 1.25]"
    assert tensor([0.1, 3], "bf16").to_string() == "[0.1, 3. ]"
    assert tensor([[True], [False]], "bool").to_string() == "[[ true],\n [false]]"
    assert tensor(1.5).to_string() == "1.5"


def test_huge_tensors_print_briefly():
    assert tensor(7, "i8").broadcast_to([2**60]).to_string() == "[7, 7, 7, ..., 7, 7, 7]"
    text = tensor(7, "i8").broadcast_to([2] * 60).to_string()
    assert text.count("7") == 10000
    assert text.count("[") == text.count("]")
