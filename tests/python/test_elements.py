"""One element is a value, as it is in a list or a NumPy array."""

import random

import pytest

import gtensor as gt


def test_swapping_and_shuffling_lose_nothing(any_device):
    v = gt.asarray([1.0, 2.0], device=any_device)
    v[0], v[1] = v[1], v[0]
    assert v.tolist() == [2, 1]

    v, expected = gt.arange(20, device=any_device), list(range(20))
    for sequence in (v, expected):
        random.Random(1).shuffle(sequence)
    assert v.tolist() == expected


@pytest.mark.parametrize(
    "pick",
    [
        lambda m: m[1, 2],
        lambda m: m[1][2],
        lambda m: m[1, 2, ...][()],
        lambda m: list(m[1])[2],
        lambda m: next(reversed(m[1])),
        lambda m: max(m[1]),
        lambda m: gt.unstack(m[1])[2],
    ],
)
def test_an_element_keeps_its_value(pick):
    m = gt.reshape(gt.arange(6.0), (2, 3))
    element = pick(m)
    m += 10
    assert element.item() == 5


def test_an_ellipsis_gives_the_view():
    v = gt.zeros(2)
    view = v[1, ...]
    view += 3
    v[0] += 1
    assert v.tolist() == [1, 3]


def test_adding_to_an_element_makes_a_new_one():
    v = gt.asarray([1, 2, 3], dtype=gt.int8)
    total, log = v[0], []
    for element in v:
        total += element
        log.append(total)
    assert gt.stack(log).tolist() == [2, 4, 7] and total.dtype == gt.int8


def test_iterating_sees_earlier_writes():
    v = gt.ones(4)
    for place, element in enumerate(v[:-1]):
        v[place + 1] += element
    assert v.tolist() == [1, 2, 3, 4]


def test_an_element_has_a_gradient():
    slopes = gt.grad(lambda v: v[0] * v[1] + sum(v))(gt.asarray([2.0, 3.0, 4.0]))
    assert slopes.tolist() == [4, 3, 1]
