// Dropped tensors don't pile up, though the collector can't see their memory.
// Usage: gjs -m test-memory.js [FRAMES], where FRAMES makes every loop that long.

import GLib from 'gi://GLib';
import Gio from 'gi://Gio';
import System from 'system';

import {collect} from '../../tensor-glib/bindings/js/memory.js';
import SIGNATURES from '../../tensor-glib/bindings/js/signatures.js';
import GTensor, {
    Expression, Tensor, evaluate, evaluateAsync, grad, load, loadAsync, open, save, tidy,
} from '../../tensor-glib/bindings/js/tensor-glib.js';
import {assertBelow, assertSame, run, test} from './tap.js';

// 100 frames make twice the bound.
const FRAMES = Number(ARGV[0] || 100);
const BOUND = 500e6;
const LENGTH = 1.25e6;

const folder = GLib.dir_make_tmp(null);
const frame = Tensor.ones('f64', [LENGTH]);
const last = tensor => tensor.at(-1).item();

function readMemory(field) {
    const status = new TextDecoder().decode(GLib.file_get_contents('/proc/self/status')[1]);
    return 1024 * status.match(new RegExp(`${field}:\\s*(\\d+)`))[1];
}

function settle() {
    System.gc();
    return GTensor.get_memory_in_use();
}

function hasImages() {
    const options = GTensor.FileOptions.new();
    options.set_format(GTensor.Format.IMAGE);
    try {
        return Tensor.ones('ui8', [1, 1]).save_bytes(options) !== null;
    } catch (error) {
        if (error.matches(GTensor.Error, GTensor.Error.NOT_SUPPORTED))
            return false;
        throw error;
    }
}

// Counts the collections that the module asks for.
function countCollections(body) {
    const {gc} = System;
    let count = 0;

    System.gc = () => {
        count++;
        gc();
    };
    try {
        body();
    } finally {
        System.gc = gc;
    }
    return count;
}

const TWO = Expression.parse('x + 1, x + 2');
const ARRAY_FUNCTIONS = {
    'Expression.check': x => TWO.check(['x'], [x]),
    'Expression.evaluate_all': x => evaluate(TWO, {x}),
    'Expression.evaluate_all_finish': x => evaluateAsync(TWO, {x}),
    'Expression.interpret': x => TWO.interpret(['x'], [x]),
    'Expression.replay': x => Expression.parse('x0 + 1, x0 + 2').replay([x]),
    'Tensor.broadcast_arrays': x => Tensor.broadcast_arrays([x, x]),
    'Tensor.evaluate_all': x => evaluate('x, x', {x}),
    'Tensor.evaluate_all_finish': x => new Promise(resolve => Tensor.evaluate_all_async(
        'x + 1, x + 2', ['x'], [x], (_, result) => resolve(Tensor.evaluate_all_finish(result)))),
    'Tensor.gradients': x => {
        x.requiresGrad = true;
        return x.square().sum().gradients([x, x]);
    },
    'Tensor.meshgrid': x => Tensor.meshgrid([x.at(0), x.at(1)]),
    'Tensor.nonzero': x => x.nonzero(),
    'Tensor.split': x => x.split([1]),
    'Tensor.split_evenly': x => x.split_evenly(2),
    'Tensor.unravel_index': x => x.astype('i64').unravel_index([2, 2]),
    'Tensor.unstack': x => x.unstack(),
    'Tensor.value_and_gradients': x => {
        const variable = x.to_variable();
        return variable.square().sum().value_and_gradients([variable]);
    },
};

test('every function that gives an array of objects is tried', () => {
    const names = Object.entries(SIGNATURES).flatMap(([className, signatures]) =>
        signatures.filter(each => each.givesObjects).map(each => `${className}.${each.name}`));
    assertSame(names.sort(), Object.keys(ARRAY_FUNCTIONS).sort());
});

for (const [name, body] of Object.entries(ARRAY_FUNCTIONS)) {
    test(`JavaScript alone owns what ${name} gives`, async () => {
        const tensors = await body(Tensor.ones('f64', [2, 3]));
        assertSame(tensors.length, 2);
        for (const tensor of tensors)
            assertSame(System.refcount(tensor), 1);
    });
}

test('the memory of an array of tensors is freed', () => {
    const start = settle();
    (() => evaluate('x + 1, x + 2', {x: frame}).forEach(each => each.split_evenly(2)))();
    assertSame(settle(), start);
});

function testFrames(name, body, count = FRAMES) {
    test(`${count} frames ${name}`, () => {
        for (let i = 0; i < count; i++)
            assertSame(body(i), i + 1);
        assertBelow(readMemory('VmHWM'), BOUND);
    });
}

function testAsyncFrames(name, body) {
    test(`${FRAMES} frames ${name}`, async () => {
        for (let i = 0; i < FRAMES; i++)
            assertSame(await body(i), i + 1);
        assertBelow(readMemory('VmHWM'), BOUND);
    });
}

const path = `${folder}/frame.npy`;
const compressed = `${folder}/frame.npy.gz`;
[path, compressed].forEach(each => save(each, frame));
const fileBytes = GLib.file_get_contents(path)[1];
const array = frame.toTypedArray();

testFrames('in a plain loop', i => last(frame.add(i)), Math.max(FRAMES, 2000));
testFrames('split in two', i => last(frame.add(i).split_evenly(2)[1]));
testFrames('as typed arrays', i => frame.toTypedArray()[LENGTH - 1] + i);
testFrames('from typed arrays', i => last(Tensor.fromTypedArray(array.slice())) + i);
testFrames('as GBytes', i => frame.to_bytes().get_size() / 8 / LENGTH + i);
testFrames('read from GBytes', i => new Float64Array(frame.to_bytes().get_data().buffer)[9] + i);
testFrames('over typed arrays', i => last(Tensor.new('f64', array, [LENGTH], [], [])) + i);
testFrames('over GBytes', i => {
    const bytes = new GLib.Bytes(new Uint8Array(array.buffer));
    return last(Tensor.new('f64', bytes, [LENGTH], [], [])) + i;
});
testFrames('saved as GBytes', i => {
    const options = new GTensor.FileOptions();
    options.set_format('npy');
    return frame.save_bytes(options).get_size() / fileBytes.length + i;
});
testFrames('as variants', i => Number(frame.to_variant() instanceof GLib.Variant) + i);
testFrames('from variants', i => last(Tensor.from_variant(frame.to_variant())) + i);
const image = Tensor.ones('ui8', [LENGTH / 500, 1000, 4]);
if (hasImages()) {
    // An `await import` would leave the tests' own promises waiting behind it.
    const {Pixbuf} = imports.gi.GdkPixbuf; // eslint-disable-line no-undef
    testFrames('as pixbufs', i => Number(image.to_pixbuf() instanceof Pixbuf) + i);
}
testFrames('loaded', i => last(load(path)) + i);
testFrames('decompressed', i => last(load(compressed)) + i);
testFrames('mapped', i => open(path).map(null).min().item() + i);
testFrames('mapped from bytes', i => last(open(fileBytes).map(null)) + i);
testFrames('of gradients', i => last(grad(x => x.multiply(i + 1).sum())(frame)));
testFrames('of graphs that are never differentiated', i => {
    const x = frame.copy();
    x.requiresGrad = true;
    return last(x.square()) + i;
});
testAsyncFrames('awaited', async i => last(await evaluateAsync('x + i', {x: frame, i})));
testAsyncFrames('loaded from awaited bytes', async i =>
    last(await loadAsync(fileBytes, {progress() {}})) + i);

test(`${FRAMES} frames from a timeout`, async () => {
    let total = 0;
    await new Promise(resolve => GLib.timeout_add(GLib.PRIORITY_DEFAULT, 0, () => {
        total += last(frame.multiply(1));
        return total < FRAMES || resolve();
    }));
    assertBelow(readMemory('VmHWM'), BOUND);
});

test('a long forward pass in one tidy', () => {
    const result = tidy(() => {
        let x = frame;
        for (let i = 0; i < FRAMES; i++)
            x = x.add(1);
        return x;
    });
    assertSame(last(result), FRAMES + 1);
    assertBelow(readMemory('VmHWM'), BOUND);
});

test('tiny tensors don\'t pile up', () => {
    const [start, one] = [settle(), Tensor.ones('f64', [1])];
    let most = 0;

    for (let i = 0; i < 100000; i++) {
        one.negative();
        most = Math.max(most, GTensor.get_memory_in_use() - start);
    }
    assertBelow(most / 8, 50000);
});

test('views aren\'t allocations', () => {
    assertBelow(countCollections(() => {
        for (let i = 0; i < 1000; i++)
            frame.reshape([2, -1]);
    }), 3);
});

test('a program that holds more is collected less often', () => {
    // Pages that are never written take no memory. A fixed budget would run out 50 times. This one
    // does 10 times, and on a busy machine each can take two collections.
    const held = [];
    const count = countCollections(() => {
        for (let i = 0; i < 400; i++)
            held.push(Tensor.empty('f64', [1e6]));
    });
    assertBelow(0, count);
    assertBelow(count, 23);
    held.forEach(each => each.release());
});

test('large tensors are noticed after a long run of small calls', () => {
    const small = Tensor.ones([1]);
    const start = settle();
    let peak = 0;

    // The budget must not be that of an earlier test's survivors.
    collect();
    for (let i = 0; i < 1500; i++)
        small.negative();
    for (let i = 0; i < 40; i++) {
        Tensor.empty([LENGTH]);
        peak = Math.max(peak, GTensor.get_memory_in_use() - start);
    }
    assertBelow(peak, 200e6);
});

run();
print(`# peak resident memory: ${Math.round(readMemory('VmHWM') / 1e6)} MB`);
for (const each of [path, compressed, folder])
    Gio.File.new_for_path(each).delete(null);
