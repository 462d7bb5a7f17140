"""A backward rule lives as long as a tensor depends on it, and no longer, whatever it refers to."""

import gc
import threading
import weakref

import pytest
from gi.repository import Gio, GLib, GTensor

import gtensor as gt


def leaf(values=(1.0, 2.0)):
    x = gt.asarray(values)
    x.requires_grad = True
    return x


class Layer:
    """The identity, with a gradient of `slope`. It keeps `keep(output)`."""

    def __init__(self, slope=3, keep=lambda output: output):
        self.slope, self.keep = slope, keep

    def rule(self, gradient, result, x):
        return gradient * self.slope

    def __call__(self, x):
        output = gt.custom_gradient(self.rule)(gt.positive)(x)
        self.kept = self.keep(output)
        return output


def evaluate_later(y):
    results = []
    GTensor.Tensor.evaluate_async("y * 2", ["y"], [y], None, lambda _, task: results.append(task))
    while not results:
        GLib.MainContext.default().iteration(True)
    return GTensor.Tensor.evaluate_finish(results.pop())


KEPT = {
    "output": lambda y: y,
    "loss": lambda y: gt.sum((1 - y) ** 2),
    "operator": lambda y: y * y,
    "parts": lambda y: gt.unstack(gt.reshape(y, (2, -1))),
    "factors": lambda y: gt.linalg.qr(gt.reshape(y, (-1, 1))),
    "item": lambda y: y.iterate().next_value(),
    "join": lambda y: Layer()(y) + Layer()(y),
    "fused": gt.fuse(lambda y: y * 2 + 1),
    "async": evaluate_later,
    "gradient": lambda y: gt.sum(y**3).gradients([y], differentiable=True),
}


@pytest.mark.parametrize("keep", KEPT.values(), ids=KEPT)
def test_a_layer_that_keeps_what_it_computed_is_collected(keep):
    x = leaf([1.0] * 1000)
    gc.collect()
    before = GTensor.get_memory_in_use()
    layer = Layer(keep=keep)
    layer(x)
    gc.collect()
    assert GTensor.get_memory_in_use() >= before + 8000
    watched = weakref.ref(layer)
    del layer
    gc.collect()
    assert watched() is None
    assert GTensor.get_memory_in_use() == before


def test_closures_that_capture_results_are_collected():
    def build(x):
        def rule(context):
            context.set_input_gradient(0, second)

        first = x.detach().with_gradient_rule([x], [], rule)
        # The receiver has a record of its own here, and leads to the first rule.
        second = (first * 2).with_gradient_rule([first], [first], rule)
        return weakref.ref(rule)

    watched = build(leaf())
    gc.collect()
    assert watched() is None


def test_a_rule_may_keep_what_a_differentiable_pass_gives_it():
    class Spy(Layer):
        def rule(self, *arguments):
            self.seen = arguments
            return arguments[0]

    x, layer = leaf(), Spy()
    gt.sum(layer(x) ** 2).gradients([x], differentiable=True)
    assert layer.seen[0].requires_grad and layer.seen[1].requires_grad
    watched = weakref.ref(layer)
    del layer
    gc.collect()
    assert watched() is None


def in_bundle(y):
    bundle = GTensor.Bundle()
    bundle.insert("y", y)
    return lambda: bundle.lookup("y")


def in_list_store(y):
    store = Gio.ListStore()
    store.append(y)
    return lambda: store.get_item(0)


def in_iterator(y):
    return gt.reshape(y, (1, 2)).iterate().next_value


def in_variable(y):
    return lambda: y


@pytest.mark.parametrize("hold", [in_variable, in_bundle, in_list_store, in_iterator])
def test_dropped_layers_live_as_long_as_a_tensor_needs_them(hold):
    x, layers = leaf(), [Layer(2), Layer(3), Layer(5)]
    get = hold(layers[2](layers[0](x) + layers[1](x)) * 1)
    watched = [weakref.ref(layer) for layer in layers]
    del layers
    gc.collect()
    gt.sum(get()).backward(keep_graph=True)
    assert x.grad.tolist() == [25, 25]
    del get
    gc.collect()
    assert [each() for each in watched] == [None] * 3


def test_a_saved_tensor_keeps_its_own_rule_for_second_derivatives():
    def rule(context):
        context.set_input_gradient(0, context.get_output_gradient() * context.get_saved(0))

    x = leaf()
    y = x.detach().with_gradient_rule([x], [Layer(7)(x)], rule)
    gc.collect()
    [slope] = gt.sum(y).gradients([x], differentiable=True)
    del y
    gc.collect()
    assert gt.sum(slope).gradients([x])[0].tolist() == [7, 7]


def test_a_pass_on_another_thread_keeps_the_rules_ahead_of_it():
    started, collected = threading.Event(), threading.Event()

    def wait(gradient, result, x):
        started.set()
        collected.wait(60)
        return gradient

    x = leaf()
    loss = gt.sum(gt.custom_gradient(wait)(gt.positive)(Layer()(x)))
    thread = threading.Thread(target=loss.backward)
    thread.start()
    assert started.wait(60)
    # The thread's frame still has the wrapper, so this leaves only the pass to keep the rules.
    loss.release()
    vars(loss).clear()
    gc.collect()
    collected.set()
    thread.join()
    assert x.grad.tolist() == [3, 3]


def test_a_finaliser_may_run_the_pass():
    class Late(Layer):
        def __del__(self):
            gt.sum(self.kept).backward()

    x = leaf()
    Late()(x)
    gc.collect()
    assert x.grad.tolist() == [3, 3]


@pytest.mark.parametrize("ending", ["backward", "release"])
def test_a_rule_goes_with_its_graph_though_the_result_stays(ending):
    layer = Layer(keep=lambda _: None)
    loss, watched = gt.sum(layer(leaf())), weakref.ref(layer)
    del layer
    assert watched() is not None
    getattr(loss, ending)()
    assert watched() is None


def test_a_long_lived_result_keeps_no_later_rule():
    x, layer = leaf(), Layer()
    shared = Layer(2)(x)
    layer(shared + Layer()(x))
    watched = weakref.ref(layer)
    del layer
    gc.collect()
    assert watched() is None
    gt.sum(shared).backward()
    assert x.grad.tolist() == [2, 2]


def test_a_long_chain_of_rules():
    def rule(context):
        context.set_input_gradient(0, context.get_output_gradient())

    rule.last = x = leaf()
    for _ in range(20_000):
        rule.last = x.with_gradient_rule([rule.last], [], rule)
    gc.collect()
    gt.sum(rule.last).backward(keep_graph=True)
    assert x.grad.tolist() == [1, 1]
    watched = weakref.ref(rule)
    del rule
    gc.collect()
    assert watched() is None
