"""SGD, Adam and AdamW against the formulas of their papers."""

import numpy as np
import pytest
from gi.repository import GTensor

import gtensor as gt
from gtensor import optim
from support.arrays import FLOATS, HALVES, tensor
from support.networks import adam, assert_accurate, draw, values_of


def sgd(p, g, state, lr, momentum=0.0, weight_decay=0.0, nesterov=False):
    g = g + weight_decay * p
    state["velocity"] = momentum * state.get("velocity", 0) + g
    return p - lr * (g + momentum * state["velocity"] if nesterov else state["velocity"])


def adamw(p, g, state, lr, weight_decay=0.01):
    return adam(p * (1 - lr * weight_decay), g, state, lr)


METHODS = [
    (optim.SGD, sgd, {}),
    (optim.SGD, sgd, {"momentum": 0.9}),
    (optim.SGD, sgd, {"momentum": 0.8, "weight_decay": 0.1, "nesterov": True}),
    (optim.Adam, adam, {}),
    (optim.Adam, adam, {"betas": (0.5, 0.7), "eps": 0.1, "weight_decay": 0.2}),
    (optim.AdamW, adamw, {}),
    (optim.AdamW, adamw, {"weight_decay": 0.5}),
]


def leaf(values, name="f64"):
    result = tensor(values, name)
    result.requires_grad = True
    return result


def descend(optimizer, *pairs):
    """Takes a step in which each parameter has the gradient beside it."""
    optimizer.zero_grad()
    for parameter, gradient in pairs:
        gt.sum(parameter * gradient).backward()
    optimizer.step()


def snapshot(optimizer, *parameters):
    tensors = {**optimizer.state_dict(), **dict(enumerate(parameters))}
    return {key: values_of(each).tolist() for key, each in tensors.items()}


@pytest.mark.parametrize("name", FLOATS)
@pytest.mark.parametrize(("kind", "formula", "options"), METHODS)
def test_steps_follow_the_formula(rng, name, kind, formula, options):
    parameter, expected = draw(rng, name, 9, 130)
    parameter.requires_grad = True
    optimizer, state = kind([parameter], **options), {}
    for lr in np.linspace(0.1, 0.01, 12):
        gradient, values = draw(rng, name, 9, 130)
        optimizer.lr = lr
        descend(optimizer, (parameter, gradient))
        expected = formula(expected, values, state, lr, **options)
    assert_accurate(parameter, expected, name, 10)
    assert optimizer.lr == 0.01


@pytest.mark.parametrize("name", HALVES)
def test_small_steps_add_up_in_a_half_type_and_writes_are_respected(name):
    parameter = leaf([1, 1], name)
    optimizer = optim.SGD([parameter], lr=2**-14)
    for step in range(256):
        if step == 128:
            with gt.no_grad():
                parameter[1] = 0.5
        descend(optimizer, (parameter, 1))
    assert values_of(parameter).tolist() == [1 - 2**-6, 0.5 - 2**-7]


def test_adam_squares_f16_gradients_in_f32():
    parameter = leaf([1, 1, 1], "f16")
    descend(optim.Adam([parameter], 0.25), (parameter, tensor([6e4, 1e-4, 0], "f16")))
    assert values_of(parameter).tolist() == [0.75, 0.75, 1]


def test_a_parameter_without_a_gradient_waits():
    busy, idle = leaf(1), leaf(1)
    optimizer = optim.AdamW([busy, idle], 0.1)
    descend(optimizer, (busy, 2))
    after_one_step = busy.item()
    assert idle.item() == 1
    descend(optimizer, (idle, 2))
    assert busy.item() == idle.item() == after_one_step


def test_state_outlives_scopes():
    parameter = leaf([1, 2])
    with gt.scope():
        optimizer = optim.SGD([parameter], 1, 0.5)
        descend(optimizer, (parameter, 1))
        optimizer.load_state_dict(optimizer.state_dict())
    descend(optimizer, (parameter, 1))
    assert values_of(parameter).tolist() == [-1.5, -0.5]


@pytest.mark.parametrize("name", ["bf16", "f32"])
@pytest.mark.parametrize(("kind", "formula", "options"), METHODS)
def test_resuming_changes_no_bit(rng, tmp_path, name, kind, formula, options):
    first = leaf(rng.normal(size=50), name)
    optimizer = kind([first], 0.003, **options)
    for _ in range(3):
        descend(optimizer, (first, first.detach()))
    gt.save(tmp_path / "run.safetensors", {"weight": first, **optimizer.state_dict()})

    saved = gt.load(tmp_path / "run.safetensors")
    second = leaf(values_of(saved["weight"]), name)
    resumed = kind([second], 1, weight_decay=0.3)
    resumed.load_state_dict(saved)
    for _ in range(3):
        descend(optimizer, (first, first.detach()))
        descend(resumed, (second, second.detach()))
    assert snapshot(resumed, second) == snapshot(optimizer, first)


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("optimizer.1.second_moment", None, "the state lacks 'optimizer.1.second_moment'"),
        ("optimizer.1.first_moment", gt.ones(1), r"must have shape \[3\], not \[1\]"),
        ("optimizer.1.steps", gt.asarray(-1), "optimizer.1.steps must be from 0"),
        ("optimizer.1.steps", gt.asarray(1.5), "optimizer.1.steps can't be f64"),
        ("optimizer.2.steps", gt.asarray(1), "for more than 2 parameters"),
        ("optimizer.learning_rate", gt.asarray(np.nan), "must be finite"),
        ("optimizer.beta2", None, "the state lacks 'optimizer.beta2'"),
        ("optimizer.beta2", gt.asarray(1.0), "beta2 must be from 0 up to below 1"),
        ("optimizer.method", None, "the state lacks 'optimizer.method'"),
        ("optimizer.method", gt.asarray(2), "the state is for AdamW, not Adam"),
        ("optimizer.method", gt.asarray(3), "optimizer.method must be from 0"),
    ],
)
def test_a_bad_state_changes_nothing(key, value, message):
    a, b = leaf([1, 2]), leaf([1, 2, 3])
    optimizer = optim.Adam([a, b])
    state = {name: each for name, each in optimizer.state_dict().items() if name != key}
    optimizer.lr = 0.5
    descend(optimizer, (a, 1), (b, 1))
    before = snapshot(optimizer)
    with pytest.raises(gt.Error, match=message):
        optimizer.load_state_dict(state if value is None else {**state, key: value})
    assert snapshot(optimizer) == before


def as_release_1_0_wrote(state):
    endings = ("learning_rate", "steps", "velocity", "_moment", "master")
    return {key: each for key, each in state.items() if key.endswith(endings)}


@pytest.mark.parametrize(("kind", "formula", "options"), METHODS)
def test_a_state_without_settings_keeps_those_of_the_constructor(kind, formula, options):
    first = leaf([1, 2])
    optimizer = kind([first], 0.1, **options)
    descend(optimizer, (first, 3))
    second = leaf(values_of(first))
    resumed = kind([second], 1, **options)
    resumed.load_state_dict(as_release_1_0_wrote(optimizer.state_dict()))
    descend(optimizer, (first, 2))
    descend(resumed, (second, 2))
    assert snapshot(resumed, second) == snapshot(optimizer, first)


def test_the_state_of_another_method_or_shape_is_refused():
    parameters = [leaf([1, 2])]
    plain, of_adam = optim.SGD(parameters), optim.Adam(parameters).state_dict()
    for state, message in [
        (of_adam, "the state is for Adam, not SGD"),
        (optim.SGD([leaf([1, 2, 3])]).state_dict(), "0.shape is not the parameter's shape"),
        (optim.SGD([leaf(1)]).state_dict(), "0.shape is not the parameter's shape"),
        (as_release_1_0_wrote(of_adam), "no use for 'optimizer.0.first_moment'"),
        (as_release_1_0_wrote(optim.SGD(parameters, momentum=0.9).state_dict()), "0.velocity"),
    ]:
        with pytest.raises(gt.Error, match=message):
            plain.load_state_dict(state)


def test_a_failed_step_changes_nothing():
    a, b = leaf([1, 2]), leaf([3])
    optimizer = optim.Adam([a, b])
    (gt.sum(a) * gt.sum(b)).backward()
    pending = gt.sum(a * a)
    before = snapshot(optimizer, a)
    b.release()
    with pytest.raises(ValueError, match="step: parameter 1 has been released"):
        optimizer.step()
    assert snapshot(optimizer, a) == before
    pending.backward()
    assert values_of(a.grad).tolist() == [5, 7]


def test_a_step_spoils_the_graphs_before_it():
    a = leaf([1, 2])
    stale = gt.sum(a * a)
    descend(optim.SGD([a]), (a, 1))
    with pytest.raises(ValueError, match="overwritten"):
        stale.backward()


def test_bad_arguments():
    a = leaf([1, 2])
    for parameters, options, message in [
        ([], {}, "there are no parameters"),
        ([a, a], {}, "parameters 0 and 1 share memory"),
        ([a, a * 2], {}, "parameter 1 is computed from others"),
        ([gt.broadcast_to(gt.ones(1), (2,))], {}, "parameter 0 is read-only"),
        ([gt.arange(3)], {}, "must be of a real float type, not i64"),
        ([a], {"lr": -1}, "the learning rate must be finite and at least 0"),
        ([a], {"betas": (0.9, 1)}, "beta2 must be from 0 up to below 1"),
    ]:
        with pytest.raises(gt.Error, match=f"adam: .*{message}"):
            optim.Adam(parameters, **options)
    with pytest.raises(TypeError, match="takes a list of tensors"):
        optim.SGD(a)
    with pytest.raises(ValueError, match="must be finite"):
        optim.SGD([a]).lr = np.inf


def test_an_optimizer_made_with_no_arguments_is_empty():
    optimizer = GTensor.Optimizer()
    assert optimizer.step()
    assert optimizer.get_state().get_names() == ["optimizer.learning_rate"]


def test_the_stored_names_of_the_state():
    parameters = [gt.ones(1), gt.ones(1, dtype=gt.float16)]
    for each in parameters:
        each.requires_grad, each.grad = True, gt.ones_like(each)
    for optimizer, parts, settings in [
        (gt.optim.SGD(parameters, momentum=0.9), ["steps", "velocity"], ["momentum", "nesterov"]),
        (
            gt.optim.Adam(parameters),
            ["steps", "first_moment", "second_moment"],
            ["beta1", "beta2", "epsilon"],
        ),
    ]:
        optimizer.step()
        names = [f"optimizer.{place}.{part}" for place in (0, 1) for part in parts]
        assert {*optimizer.state_dict()} == {
            *names,
            "optimizer.1.master",
            *(
                f"optimizer.{each}"
                for each in ["method", "learning_rate", "weight_decay", *settings]
            ),
        }


def grouped(kind, options, name="f64", values=([1, 2], [3], [4, 5])):
    """Three parameters in four groups, of which the first and the third are empty."""
    a, b, c = (leaf(each, name) for each in values)
    groups = [{"params": [], "lr": 9}, {"params": iter([a, b]), **options}, {"params": []}]
    return kind([*groups, {"params": c, "lr": 0.5, "weight_decay": 0.25}], 0.1), [a, b, c]


@pytest.mark.parametrize(("kind", "formula", "options"), METHODS)
def test_each_group_follows_its_own_settings(kind, formula, options):
    optimizer, parameters = grouped(kind, options)
    expected, states = list(map(values_of, parameters)), [{}, {}, {}]
    for step in range(4):
        optimizer.param_groups[3]["lr"] /= 2
        descend(optimizer, *((each, each.detach()) for each in parameters))
        settings = [{"lr": 0.1, **options}] * 2 + [{"lr": 0.25 / 2**step, "weight_decay": 0.25}]
        expected = [
            formula(p, p, state, **own)
            for p, state, own in zip(expected, states, settings, strict=True)
        ]
    for parameter, values in zip(parameters, expected, strict=True):
        assert_accurate(parameter, values, "f64", 10)
    assert [group["lr"] for group in optimizer.param_groups] == [9, 0.1, 0.1, 0.5 / 16]


@pytest.mark.parametrize(("kind", "formula", "options"), METHODS)
def test_groups_are_saved_whole(tmp_path, kind, formula, options):
    optimizer, first = grouped(kind, options, "bf16")
    optimizer.param_groups[2]["lr"] = 0.75
    descend(optimizer, *((each, 0.3) for each in first))
    gt.save(tmp_path / "run.safetensors", optimizer.state_dict())
    resumed, second = grouped(kind, {}, "bf16", map(values_of, first))
    resumed.load_state_dict(gt.load(tmp_path / "run.safetensors"))
    descend(optimizer, *((each, 0.7) for each in first))
    descend(resumed, *((each, 0.7) for each in second))
    assert snapshot(resumed, *second) == snapshot(optimizer, *first)
    assert list(map(repr, resumed.param_groups)) == list(map(repr, optimizer.param_groups))


def test_the_stored_names_of_groups_and_a_state_with_other_groups():
    a, b, c = leaf(1), leaf(2), leaf(3)
    plain = optim.SGD([a, b, c])
    assert snapshot(optim.SGD([{"params": [a, b, c]}])) == snapshot(plain)
    split = optim.SGD([{"params": [a]}, {"params": [b, c], "lr": 2, "weight_decay": 3}])
    added = {"start": 1, "learning_rate": 2, "weight_decay": 3, "momentum": 0, "nesterov": 0}
    added = {f"optimizer.groups.1.{key}": value for key, value in added.items()}
    assert snapshot(split) == snapshot(plain) | added
    for optimizer, other, message in [
        (plain, split, "groups is 2 in the state, but 1 here"),
        (split, plain, "groups is 1 in the state, but 2 here"),
        (split, optim.SGD([{"params": [a, b]}, {"params": c}]), "starts at parameter 2 in the"),
    ]:
        with pytest.raises(ValueError, match=message):
            optimizer.load_state_dict(other.state_dict())


def test_a_later_group_has_the_constructors_settings():
    a, b = leaf(0), leaf(0)
    optimizer = optim.SGD([{"params": a, "lr": 2, "momentum": 0.5, "name": "body"}], 1)
    descend(optimizer, (a, 1))
    optimizer.add_param_group({"params": b})
    descend(optimizer, (a, 1), (b, 1))
    assert (a.item(), b.item(), optimizer.param_groups[0]["name"]) == (-5, -1, "body")
    assert optimizer.param_groups[1]["params"][0] is b


def test_momentum_may_start_and_stop_and_the_master_stays():
    parameter = leaf(1024, "bf16")
    optimizer = optim.SGD([parameter], 1)
    for momentum in 0, 0.5, 0.25, 0, 0.5, 0.5:
        optimizer.param_groups[0]["momentum"] = momentum
        descend(optimizer, (parameter, 1))
    assert optimizer.state_dict()["optimizer.0.master"].item() == 1024 - 6.75


def test_one_rate_for_all_groups_loses_no_difference():
    optimizer = optim.Adam([{"params": leaf(1)}, {"params": leaf(2), "weight_decay": 1}])
    optimizer.lr = 0.5
    optimizer.param_groups[1]["lr"] *= 4
    with pytest.raises(ValueError, match=r"different rates, 0\.5 and 2; set the rate of each"):
        optimizer.lr = 1
    assert [group["lr"] for group in optimizer.param_groups] == [0.5, 2]


def test_settings_have_two_spellings():
    first = {"parameters": leaf(1), "epsilon": 0.25, "beta2": 0.5}
    optimizer = optim.Adam(params=[first, {"params": leaf(2)}], learning_rate=2, epsilon=3)
    found = [(each["learning_rate"], each["eps"], each["betas"]) for each in optimizer.param_groups]
    assert found == [(2, 0.25, (0.9, 0.5)), (2, 3, (0.9, 0.999))]
    assert list(optimizer.param_groups[0]) == ["params", "lr", "betas", "eps", "weight_decay"]


def test_a_bad_group_or_setting_changes_nothing():
    a, b = leaf([1, 2]), leaf(3)
    optimizer = optim.Adam([a])
    before = snapshot(optimizer)
    for group, message in [
        ({"params": [b, a]}, "parameters 0 and 2 share memory; list each tensor once"),
        ({"params": [b, b]}, "parameters 1 and 2 share memory"),
        ({"params": b, "lr": -1}, "the learning rate must be finite"),
        ({"params": b, "momentum": 0.9}, "no setting 'momentum', only learning_rate"),
        ({"params": b, "weight_decy": 0}, "no setting 'weight_decy'"),
        ({"lr": 1}, 'has them under "params"'),
    ]:
        with pytest.raises((TypeError, ValueError), match=message):
            optimizer.add_param_group(group)
    with pytest.raises(ValueError, match="beta2 must be from 0"):
        optimizer.param_groups[0]["betas"] = 0.5, 1
    with pytest.raises(TypeError, match="parameters are fixed"):
        optimizer.param_groups[0]["params"] = [b]
    assert snapshot(optimizer) == before
    with pytest.raises(ValueError, match="there are no parameters"):
        optim.SGD([{"params": []}])
    with pytest.raises(IndexError, match="there is no group 1 among 1"):
        GTensor.Optimizer.sgd([a], 1, 0, 0, False).get_setting(1, "lr")
