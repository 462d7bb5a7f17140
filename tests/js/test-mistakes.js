// A call that would lose something is refused, and the error says what to write.

import GLib from 'gi://GLib';
import Gio from 'gi://Gio';

import {
    DataType, Generator, Optimizer, Tensor, load, save,
} from '../../tensor-glib/bindings/js/tensor-glib.js';
import {assertSame, assertThrows, run, test} from './tap.js';

const y = Tensor.fromArray([1, 3, 2]);
const leaf = () => Object.assign(Tensor.fromArray([1]), {requiresGrad: true});

test('a vector needs no axis, and a choice no brackets', () => {
    assertSame([y.cumulative_max().toArray(), y.cumulative_sum().toArray()],
        [[1, 3, 3], [1, 4, 6]]);
    assertThrows(() => y.reshape([1, 3]).cumulative_max(), TypeError, 'axis is missing');
    assertSame(Generator.new(1).choice(3, 2, {p: [0, 0, 1]}).toArray(), [2n, 2n]);
});

test('JSON writes no empty object', () => {
    const optimizer = Optimizer.adam([leaf()], {lr: 0.1});

    assertThrows(() => JSON.stringify({optimizer}), TypeError, 'get_state()');
    assertThrows(() => JSON.stringify(optimizer.get_state()), TypeError, 'save(');
    assertThrows(() => JSON.stringify(Generator.new(1)), TypeError, 'get_counter()');
    assertSame(JSON.stringify([DataType.from_name('f32'), y.get_device()]), '["f32","cpu"]');
});

test('an optimiser\'s state is saved as that error advises', () => {
    const [saved, restored] = [0.5, 0.1].map(lr => Optimizer.adam([leaf()], {lr}));
    const [file] = Gio.File.new_tmp('XXXXXX.safetensors');

    save(file, saved.get_state());
    restored.set_state(load(file));
    file.delete(null);
    assertSame(restored.get_learning_rate(), 0.5);
});

test('a method is the same before and after its first call', () => {
    const {hypot} = Tensor.prototype;
    const side = Tensor.fromArray(3);

    assertSame([hypot.call(side, 4), side.hypot(4), hypot.call(side, 4)].map(Number), [5, 5, 5]);
});

test('toString takes a radix', () => {
    assertSame([255, 0.5, 2n ** 60n + 1n].map(each => Tensor.fromArray(each).toString(16)),
        ['ff', '0.8', '1000000000000001']);
    assertThrows(() => y.toString(16), TypeError, 'not one number');
});

test('a group with a bad setting is not added', () => {
    const [sgd, adam] = ['sgd', 'adamw'].map(name => Optimizer[name]([leaf()], {lr: 0.1}));

    assertThrows(() => sgd.add_group([leaf()], {momentum: -1}), GLib.Error, 'momentum');
    assertThrows(() => sgd.add_group([leaf()], {lr: -1}), GLib.Error, 'learning rate');
    assertThrows(() => adam.add_group([leaf()], {beta1: 2}), GLib.Error, 'beta1');
    assertSame([sgd.get_n_groups(), adam.get_n_groups()], [1, 1]);
});

test('errors say what to write', () => {
    const optimizer = Optimizer.adam([leaf()], {lr: 0.1});

    for (const [attempt, advice] of [
        [() => optimizer.lr = 0.3, 'set_learning_rate()'],
        [() => optimizer.weightDecay = 0.3, 'set_setting(group, \'weight_decay\''],
        [() => Tensor.fromArray([1, 'NaN']), 'pass the type'],
        [() => Tensor.fromArray([{real: 'NaN', imag: 0}]), 'pass the type'],
        [() => y.cov(y), 'stack'],
        [() => y.corrcoef(y), 'stack'],
        [() => y.cummax(), 'cumulative_max'],
        [() => Tensor.ones([3, 2]).layer_norm([3, 2]), 'would be taken as the tensor'],
    ])
        assertThrows(attempt, TypeError, advice);
});

run();
