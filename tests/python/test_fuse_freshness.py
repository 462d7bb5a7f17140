"""A fused function gives what the plain one would, whatever has changed since it was traced."""

import functools
import gc
import math
import random
import types
import weakref

import numpy as np
import pytest

import gtensor as gt

X = gt.asarray([1.0, 2.0])
GAIN = 1.0


class Settings:
    shared = 1.0

    def __init__(self):
        self.gain = 1.0

    @property
    def double(self):
        return 2 * self.gain

    def apply(self, x):
        return x * self.gain


class Slotted:
    __slots__ = ("gain",)


def global_gain():
    return GAIN


def assert_fresh(function, change, *arguments):
    fused = gt.fuse(function)
    for value in (2.0, 2.0, 3.0, 0.5):
        change(value)
        assert fused(X, *arguments).tolist() == function(X, *arguments).tolist()


def test_an_arguments_attributes():
    for holder in (Settings(), Slotted()):
        assert_fresh(lambda x, o: x * o.gain, functools.partial(setattr, holder, "gain"), holder)


def test_captured_objects():
    settings, space, module = Settings(), types.SimpleNamespace(), types.ModuleType("config")
    for holder, name, function in [
        (settings, "gain", lambda x: x * settings.double),
        (settings, "gain", settings.apply),
        (settings, "gain", gt.fuse(settings.apply)),
        (settings, "gain", functools.partial(Settings.apply, settings)),
        (settings, "gain", lambda x: x if settings.gain > 2 else -x),
        (Settings, "shared", lambda x: x * settings.shared),
        (space, "gain", lambda x: x * space.gain),
        (module, "gain", lambda x: x * module.gain),
    ]:
        assert_fresh(function, functools.partial(setattr, holder, name))


def test_variables_and_containers(monkeypatch):
    gain, weights, kept = 1.0, X, []

    def rebind(value):
        nonlocal gain, weights
        kept.append(weights)
        gain, weights = value, gt.full(2, value)

    assert_fresh(lambda x: x * gain, rebind)
    assert_fresh(lambda x: x * weights, rebind)
    assert_fresh(
        lambda x: x * global_gain(), functools.partial(monkeypatch.setitem, globals(), "GAIN")
    )
    for container in ([1.0], {0: 1.0}, np.ones(1), gt.ones(1)):
        change = functools.partial(container.__setitem__, 0)
        assert_fresh(lambda x, c=container: x * float(c[0]), change)


@pytest.mark.parametrize("draw", [random.random, lambda: np.random.rand()])
def test_what_cannot_be_watched_is_read_at_each_call(draw):
    fused = gt.fuse(lambda x: x * draw())
    assert len({fused(X).tolist()[0] for _ in range(3)}) == 3


class Stepper:
    def __init__(self):
        self.calls, self.step, self.gain, self.lazy = 0, 0, 1.0, None

    def counted(self, x):
        self.calls += 1
        return x * self.gain

    def stepping(self, x):
        self.step += 1
        return x / (1 - 0.9**self.step)

    def lazily(self, x):
        if self.lazy is None:
            self.lazy = 2.0
        return x * self.lazy * self.gain

    def __float__(self):
        return GAIN


@pytest.mark.parametrize("name", ["counted", "stepping", "lazily"])
def test_a_function_that_changes_what_it_reads(name):
    plain, traced = Stepper(), Stepper()
    fused = gt.fuse(getattr(traced, name))
    for plain.gain in (1.0, 1.0, 7.0, 7.0):
        traced.gain = plain.gain
        assert fused(X).tolist() == getattr(plain, name)(X).tolist()


def test_an_array_that_is_an_operand_and_is_read_too():
    array, tensor = np.ones(2), gt.ones(2)
    for function in (
        lambda x: x * array / array.sum(),
        lambda x: x * array / float(array @ array),
        lambda x: x * array / math.prod([*array]),
    ):
        assert_fresh(function, functools.partial(array.__setitem__, 0))
    assert_fresh(
        lambda x: x * tensor / tensor.max().item(), functools.partial(tensor.__setitem__, 0)
    )


def test_reads_that_no_attribute_name_shows(monkeypatch):
    def importing(x):
        import random as module

        return x * module.trial_gain

    stepper = Stepper()
    assert_fresh(importing, lambda value: monkeypatch.setattr(random, "trial_gain", value, False))
    assert_fresh(
        lambda x: x * float(stepper), functools.partial(monkeypatch.setitem, globals(), "GAIN")
    )
    assert_fresh(
        lambda x: x * getattr(Settings, "shared", 1), functools.partial(setattr, Settings, "shared")
    )


def test_nothing_is_traced_again_while_nothing_changes():
    settings, count = Settings(), 0

    @gt.fuse
    def function(x, o):
        nonlocal count
        count += 1
        return gt.exp(x) * o.double * math.sqrt(GAIN) * np.sqrt(2) * float(len("ab"))

    for _ in range(3):
        function(X, settings)
    assert count == 1


def test_arrays_that_are_only_operands_or_unused_need_no_new_trace():
    model, array, calls = types.SimpleNamespace(used=X, unused=X + 1), np.ones(2), []

    @gt.fuse
    def function(x):
        calls.append(None)
        return gt.sum(x * model.used * array)

    assert [function(X).item() for _ in range(3)] == [5] * 3 and len(calls) == 1


def test_a_function_that_tests_a_numbers_type_gets_the_number():
    fused = gt.fuse(lambda x, n: x * (n if isinstance(n, int) else 0))
    assert [fused(X, n).tolist() for n in (3, 3.0, 4)] == [[3, 6], [0, 0], [4, 8]]


def test_a_trace_keeps_no_tensor_alive():
    weights = gt.ones(2)
    fused, reference = gt.fuse(lambda x: x * weights), weakref.ref(weights)
    fused(X)
    weights = None
    gc.collect()
    assert reference() is None


@pytest.mark.parametrize("dtype", [gt.float16, gt.float32, gt.float64, gt.uint8, gt.bool])
def test_a_changed_number_gives_what_a_first_trace_would(dtype):
    """The library makes such a number an input, which must change no value, type or error."""
    x = gt.astype(gt.asarray([0, 1, 3, 200]), dtype)

    def outcome(function, *arguments):
        try:
            result = function(x, *arguments)
        except (OverflowError, TypeError, ValueError) as error:
            return str(error)
        return result.dtype, repr(result.tolist())

    numbers = [3.0, 2.0, 0.0, -0.0, 0.1, 8.0, 1e-50, 1e40, math.inf, 2, 300, -1, True, 2**70, 1.0]
    for apply in (gt.multiply, gt.divide, gt.pow, gt.less, gt.maximum, gt.bitwise_and):
        for argument in (0, 2, 0.5):
            settings = Settings()

            def function(x, n, apply=apply, settings=settings):
                return apply(x, settings.gain), x * (settings.gain / (n + 1) + n // settings.gain)

            for output in (lambda *a, f=function: f(*a)[0], lambda *a, f=function: f(*a)[1]):
                fused = gt.fuse(output)
                for settings.gain in numbers:
                    assert outcome(fused, argument) == outcome(gt.fuse(output), argument)
