// A backward rule lives as long as a tensor depends on it, and no longer, whatever it refers to.

import GLib from 'gi://GLib';
import Gio from 'gi://Gio';
import System from 'system';

import GTensor, {
    Tensor, customGradient, evaluateAsync, tidy,
} from '../../tensor-glib/bindings/js/tensor-glib.js';
import {assertSame, assertThrows, run, test} from './tap.js';

const leaf = values => Object.assign(Tensor.fromArray(values), {requiresGrad: true});

// GJS 1.74 has no WeakRef. A binding refers weakly to its source, which here only `owner` keeps.
function watch(owner) {
    const target = new Gio.SimpleAction({name: 'target'});

    owner.source = new Gio.SimpleAction({name: 'source'});
    const binding = owner.source.bind_property('enabled', target, 'enabled', 0);
    return {target, binding};
}

// What C refers to is freed only by the collection after the one that frees its owner.
function collect() {
    for (let i = 0; i < 3; i++)
        System.gc();
    return GTensor.get_memory_in_use();
}

function countAlive(watched) {
    collect();
    return watched.filter(({binding}) => binding.dup_source() !== null).length;
}

// The identity, with a gradient of `slope`. It keeps `keep(output)`.
class Layer {
    constructor(slope = 3, keep = output => output) {
        Object.assign(this, {slope, keep});
    }

    rule(gradient) {
        return gradient.multiply(this.slope);
    }

    call(x) {
        const output = customGradient(each => each.positive(), this.rule.bind(this))(x);
        this.kept = this.keep(output);
        return output;
    }
}

function runLayer(x, keep) {
    const layer = new Layer(3, keep);
    layer.call(x);
    return watch(layer);
}

const KEPT = {
    'its output': y => y,
    'its loss': y => y.subtract(1).square().sum(),
    'parts': y => y.reshape([2, -1]).unstack(0),
    'items': y => [...y.reshape([2, -1])],
    'a join': y => new Layer().call(y).add(new Layer().call(y)),
    'a gradient': y => y.pow(3).sum().gradients([y], null, false, true),
};

for (const [name, keep] of Object.entries(KEPT)) {
    test(`a layer that keeps ${name} is collected`, () => {
        const x = leaf(new Array(1000).fill(1));
        const before = collect();
        assertSame(countAlive([runLayer(x, keep), runLayer(x, keep)]), 0);
        assertSame([collect(), x.shape], [before, [1000]]);
    });
}

test('a layer that keeps an asynchronous result is collected', async () => {
    const promises = [];
    const watched = runLayer(leaf([1, 2]), y => {
        promises.push(evaluateAsync('y * 2', {y}));
        return promises[0];
    });

    await promises[0].then(result => assertSame(result.toArray(), [2, 4]));
    assertSame(countAlive([watched]), 1);
    promises.pop();
    assertSame(countAlive([watched]), 0);
});

test('a closure that captures its result is collected', () => {
    function build(x) {
        const rule = () => [first, second];
        const first = x.detach().with_gradient_rule([x], [], rule);
        // The receiver has a record of its own here, and leads to the first rule.
        const second = first.multiply(2).with_gradient_rule([first], [first], rule);
        return watch(rule);
    }

    assertSame(countAlive([build(leaf([1, 2]))]), 0);
});

function threeLayers(x, watched) {
    const layers = [2, 3, 5].map(slope => new Layer(slope));
    watched.push(...layers.map(watch));
    return layers[2].call(layers[0].call(x).add(layers[1].call(x))).multiply(1);
}

// Each gives an object that holds the tensor, and a function that takes it out again.
const HOLDERS = {
    'an array': [y => [y], array => array[0]],
    'a bundle': [y => {
        const bundle = new GTensor.Bundle();
        bundle.insert('y', y);
        return bundle;
    }, bundle => bundle.lookup('y')],
    'a list store': [y => {
        const store = new Gio.ListStore();
        store.append(y);
        return store;
    }, store => store.get_item(0)],
    'an iterator': [y => y.reshape([1, 2]).iterate(), iterator => iterator.next_value()],
};

for (const [name, [hold, get]] of Object.entries(HOLDERS)) {
    test(`dropped layers live as long as a tensor in ${name} needs them`, () => {
        const [x, watched] = [leaf([1, 2]), []];
        const holders = [() => hold(threeLayers(x, watched))].map(make => make());

        collect();
        holders.splice(0).forEach(holder => get(holder).sum().backward(null, true));
        assertSame([x.grad.toArray(), countAlive(watched)], [[25, 25], 0]);
    });
}

test('rules and activations go with the graph, though the loss stays', () => {
    const [x, watched] = [leaf(new Array(1000).fill(1)), []];
    const before = collect();
    const loss = tidy(() => threeLayers(x, watched).sum());

    collect();
    loss.backward();
    assertSame([x.grad.sum().item(), countAlive(watched)], [25000, 0]);
    x.grad = null;
    assertSame([collect() - before, loss.item()], [8, 2000]);
});

test('a pass whose rule runs out of memory is not started again', () => {
    let calls = 0;
    const greedy = customGradient(x => x.positive(), () => {
        calls++;
        Tensor.ones('f64', [1000]);
        return Tensor.ones('f64', [2 ** 50]);
    });

    assertThrows(() => greedy(leaf([1, 2])).square().sum().backward(), GTensor.Error, 'allocate');
    assertSame(calls, 1);
});

// Compiled code remembers a few of the closures that it has called, which would blur the counts.
if (GLib.getenv('GJS_DISABLE_JIT') === null) {
    GLib.setenv('GJS_DISABLE_JIT', '1', true);
    const child = Gio.Subprocess.new(['gjs', '-m', System.programPath], Gio.SubprocessFlags.NONE);
    child.wait_check(null);
} else {
    run();
}
