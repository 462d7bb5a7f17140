"""Gradients as Python writes them, against derivatives worked out by hand."""

import copy
import math
import pickle
import threading
import weakref

import numpy as np
import pytest

import gtensor as gt


def leaf(values):
    x = gt.asarray(values, dtype=gt.float64)
    x.requires_grad = True
    return x


def test_attributes():
    x = leaf([1, 2])
    loss = gt.sum(x * x)
    assert (x.is_leaf, x.grad, loss.is_leaf, loss.requires_grad) == (True, None, False, True)
    loss.backward(keep_graph=True)
    loss.backward(0.5)
    assert x.grad.tolist() == [3, 6]
    x.grad = np.array([1.0, 1.0])
    x.grad *= 2
    (x * 3).backward([1, 0])
    assert x.grad.tolist() == [5, 2]
    x.grad = None
    assert x.grad is None
    with pytest.raises(ValueError, match="keep"):
        loss.backward()
    with pytest.raises(TypeError, match="real float"):
        gt.arange(3).requires_grad = True


def test_gradients_change_no_leaf():
    x, y = leaf([1, 2]), leaf(3)
    assert [each.tolist() for each in gt.sum(x * y).gradients([x, y])] == [[3, 3], 3]
    assert x.grad is None
    with pytest.raises(TypeError, match="a list"):
        gt.sum(x).gradients(x)


def test_no_grad_nests_survives_exceptions_and_is_for_one_thread():
    x, seen = leaf(1), []

    @gt.no_grad()
    def double(depth):
        return 2 * (double(depth - 1) if depth else x)

    assert not double(2).requires_grad and gt.is_grad_enabled()
    with pytest.raises(KeyError), gt.no_grad():
        double(0)
        thread = threading.Thread(target=lambda: seen.append((x * 2).requires_grad))
        thread.start()
        thread.join()
        seen.append((x * 2).requires_grad)
        raise KeyError
    assert seen == [True, False] and gt.is_grad_enabled()


def test_in_place_operators_need_no_grad():
    x, total = leaf([1, 2]), gt.zeros(2)
    with pytest.raises(ValueError, match="gradient"):
        x -= 1
    with pytest.raises(ValueError, match="gradient"):
        total += x
    with pytest.raises(ValueError, match="gradient"):
        total[0] = x[0]
    loss, same = gt.sum(x * x), x
    with gt.no_grad():
        x -= 1
    assert x is same and x.is_leaf and x.requires_grad
    assert (x.tolist(), total.tolist()) == ([0, 1], [0, 0])
    with pytest.raises(ValueError, match="written"):
        loss.backward()


def repickle(x):
    return pickle.loads(pickle.dumps(x))


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, repickle])
def test_the_copy_of_a_leaf_is_another_leaf(duplicate):
    x = leaf([1, 2])
    twin = duplicate(x)
    gt.sum(twin * twin).backward()
    assert (twin.grad.tolist(), x.grad) == ([2, 4], None)


def test_the_copy_of_a_result_is_recorded_and_its_pickle_is_not():
    x = leaf(3)
    copy.copy(x * x).backward()
    assert x.grad.item() == 6
    assert repr(repickle(x * x)) == "Tensor(9., dtype=float64)"
    assert repr(x * x) == "Tensor(9., dtype=float64, requires_grad=True)"
    assert (str(x), f"{x:.1f}", float(x)) == ("3.0", "3.0", 3)


@pytest.mark.parametrize("export", [np.asarray, np.exp, np.from_dlpack])
def test_other_libraries_get_only_unrecorded_tensors(export):
    x, expected = leaf([1, 2]), export(np.array([1.0, 2.0])).tolist()
    with pytest.raises((ValueError, BufferError), match=r"use detach\(\)"):
        export(x)
    assert export(x.detach()).tolist() == expected
    with gt.no_grad():
        assert export(x).tolist() == expected


def test_grad_nests():
    function, found = lambda x: x**3, []
    for _ in range(5):
        function = gt.grad(function)
        found.append(function(2).item())
    assert found == [12, 12, 6, 0, 0]
    assert gt.grad(gt.grad(gt.sin))(1.0).item() == pytest.approx(-math.sin(1))


def test_an_inner_gradient_takes_the_outer_variable_for_a_constant():
    assert gt.grad(lambda x: x * gt.grad(lambda y: x + y)(x))(1.0).item() == 1
    assert gt.grad(lambda x: x * gt.grad(lambda y: x * y)(2.0))(3.0).item() == 6


def test_argnums_and_containers():
    def loss(parameters, x, scale=1):
        return scale * gt.sum(parameters["w"] * x + parameters["b"][0])

    parameters, x = {"w": np.array([1.0, 2.0]), "b": [3.0], "idle": gt.ones(1)}, gt.ones(2) * 5
    value, (of_x, named) = gt.value_and_grad(loss, argnums=(-1, 0))(parameters, x, scale=2)
    assert (value.item(), of_x.tolist()) == (42, [2, 4])
    assert (named["w"].tolist(), named["b"][0].item()) == ([10, 10], 4)
    assert named["idle"].tolist() == [0]
    assert not any(each.requires_grad for each in (value, of_x, x))
    x += 1


def test_a_gradient_is_recorded_if_it_depends_on_a_parameter():
    w = leaf(3)
    slope = gt.grad(lambda x: w * x * x)
    slope(2.0).backward()
    assert w.grad.item() == 4
    with gt.no_grad():
        assert slope(w).item() == 18 and not slope(w).requires_grad


@pytest.mark.parametrize(
    ("attempt", "error", "message"),
    [
        (lambda: gt.grad(gt.exp)(gt.ones(2)), ValueError, r"\(2,\), not a single value"),
        (lambda: gt.grad(gt.exp)(gt.arange(1)), TypeError, "real float"),
        (lambda: gt.grad(gt.exp, 1)(1.0), TypeError, "argnums=1"),
        (lambda: gt.grad(gt.add, (0, -2))(1.0, 2.0), TypeError, "argnums"),
        (lambda: gt.fuse(gt.no_grad()(gt.exp))(1.0), TypeError, "inside a fused function"),
        (lambda: gt.fuse(softplus)(1.0), TypeError, "inside a fused function"),
        (lambda: softplus(x=leaf(1)), TypeError, "positional"),
    ],
)
def test_mistakes(attempt, error, message):
    with pytest.raises(error, match=message):
        attempt()
    assert gt.is_grad_enabled()


def test_fused_functions_are_differentiated():
    w = leaf([1, 2])
    function = gt.fuse(lambda x: gt.sum(x * x * w + x * (w * w)))
    for _ in range(2):
        w.grad = None
        function(gt.asarray([3.0, 4.0])).backward()
        assert w.grad.tolist() == [15, 32]


@gt.custom_gradient(lambda gradient, result, x: -gradient * gt.expm1(-result))
def softplus(x):
    return np.logaddexp(0, x)


def test_a_rule_of_ones_own_to_second_order():
    slope = 1 / (1 + math.exp(-0.5))
    assert gt.grad(softplus)(0.5).item() == pytest.approx(slope)
    assert gt.grad(gt.grad(softplus))(0.5).item() == pytest.approx(slope * (1 - slope))
    assert softplus(0.0).item() == pytest.approx(math.log(2))


def test_a_rule_gets_every_argument_and_may_use_numpy():
    def rule(gradient, result, n, a, b, *, scale):
        return None, np.asarray(gradient) * n * scale * np.asarray(b), gradient * n * scale * a

    product = gt.custom_gradient(rule)(lambda n, a, b, *, scale: n * scale * a * b)
    a, b = leaf([1, 2]), leaf(3)
    gt.sum(product(2, a, b, scale=10)).backward()
    assert (a.grad.tolist(), b.grad.item()) == ([60, 60], 60)


@pytest.mark.parametrize("exception", [KeyError("lost"), KeyboardInterrupt()])
def test_what_a_rule_raises_reaches_the_caller(exception):
    def rule(gradient, result, x):
        raise exception

    x, broken = leaf(1), gt.custom_gradient(rule)(gt.exp)
    for attempt in (lambda: (broken(x) + x).backward(), lambda: gt.grad(broken)(1.0)):
        with pytest.raises(type(exception)) as raised:
            attempt()
        assert raised.value is exception and raised.traceback[-1].name == "rule"
    assert x.grad is None and gt.is_grad_enabled()
    with pytest.raises(ValueError, match="not a single value"):
        (x * gt.ones(2)).backward()


@pytest.mark.parametrize(
    ("given", "message"),
    [(None, "set no gradient"), (np.ones(3), r"shape \[3\]"), ((1.0, 1.0), "2 gradients for 1")],
)
def test_a_rule_that_gives_the_wrong_thing(given, message):
    with pytest.raises(ValueError, match=message):
        gt.sum(gt.custom_gradient(lambda *_: given)(gt.exp)(leaf([1, 2]))).backward()


def test_a_rule_is_freed_with_its_graph():
    def rule(gradient, result, x):
        return gradient

    result, watched = gt.custom_gradient(rule)(gt.round)(leaf(1.5) * 2), weakref.ref(rule)
    del rule
    assert watched() is not None
    del result
    assert watched() is None


def test_a_captured_tensor_does_not_lose_its_gradient_silently():
    x, weight = gt.asarray(2.0), gt.asarray(3.0)
    x.requires_grad = weight.requires_grad = True
    scale = gt.custom_gradient(lambda gradient, result, t: gradient * 3)(lambda t: t * weight)
    assert gt.grad(scale)(2.0).item() == 3
    with pytest.raises(ValueError, match="captured a tensor"):
        scale(x).backward()
    with pytest.raises(ValueError, match="captured a tensor"):
        (scale(gt.asarray(2.0)) + weight).backward()
