import GLib from 'gi://GLib';

import SIGNATURES from '../../tensor-glib/bindings/js/signatures.js';
import GTensor, {
    Generator, Optimizer, Scope, Tensor, fuse, load, tidy,
} from '../../tensor-glib/bindings/js/tensor-glib.js';
import {assertSame, assertThrows, run, test} from './tap.js';

const grid = () => Tensor.fromArray([[0, 1, 2], [3, 4, 5]], 'i32').rename(['y', 'x']);
const typeOf = tensor => tensor.get_value_data_type().get_name();

for (const [name, Typed] of Object.entries({
    i8: Int8Array, i16: Int16Array, i32: Int32Array, i64: BigInt64Array, f32: Float32Array,
    ui8: Uint8Array, ui16: Uint16Array, ui32: Uint32Array, ui64: BigUint64Array, f64: Float64Array,
})) {
    test(`${Typed.name} both ways`, () => {
        const make = values => Typed.from(values, name.endsWith('i64') ? BigInt : Number);
        const source = make([9, 1, 2, 3, 4, 9]);
        const tensor = Tensor.fromTypedArray(source.subarray(1, 5), [2, -1]);
        source.fill(source[0]);
        tensor.toTypedArray().fill(source[0]);
        const result = tensor.transpose().toTypedArray();
        assertSame([typeOf(tensor), typeOf(Tensor.fromArray(source))], [name, name]);
        assertSame([result instanceof Typed, [...result]], [true, [...make([1, 3, 2, 4])]]);
        assertSame(Tensor.fromTypedArray(make([])).toTypedArray().length, 0);
    });
}

test('types that have no typed array', () => {
    assertSame(Tensor.fromArray([1.5], 'bf16').toTypedArray(), Float32Array.of(1.5));
    assertSame(Tensor.fromArray([true, false]).toTypedArray(), Uint8Array.of(1, 0));
    assertSame(Tensor.fromArray([{real: 1, imag: 2}]).toTypedArray(), Float64Array.of(1, 2));
    assertSame(Tensor.fromArray(Uint8ClampedArray.of(7), 'f16').toArray(), [7]);
});

test('bad typed arrays', () => {
    assertThrows(() => Tensor.fromTypedArray([1]), TypeError, 'typed array');
    assertThrows(() => Tensor.fromTypedArray(new Int8Array(3), [2]), GLib.Error, '[2]');
    assertThrows(() => Tensor.fromArray(Int32Array.of(1, 300), 'i8'), RangeError, '300');
    assertThrows(() => Tensor.fromArray(Float32Array.of(1, NaN), 'i8'), RangeError, 'NaN');
});

test('plain values as operands', () => {
    const bytes = Tensor.fromArray([1, 2], 'ui8');
    assertSame([typeOf(bytes.add(1n)), bytes.add(1n).toArray()], ['ui8', [2, 3]]);
    assertSame(bytes.multiply(0.5).toArray(), [0.5, 1]);
    assertSame(bytes.multiply(-0).toArray(), [-0, -0]);
    assertSame(bytes.gt(1).where(10, [20, 30]).toArray(), [20, 10]);
    assertSame(bytes.clip(2).toArray(), [2, 2]);
    assertSame(bytes.multiply({real: 0, imag: 1}).at(1).item(), {real: 0, imag: 2});
    assertSame(Tensor.full('bool', [1], true).toArray(), [true]);
});

test('64-bit values are exact', () => {
    const big = 2n ** 62n + 1n;
    assertSame(Tensor.fromArray([big]).add(2n).item(), big + 2n);
    assertSame(Tensor.full('ui64', [1], 2n ** 64n - 1n).get_element([0]).toValue(), 2n ** 64n - 1n);
    const draw = seed => Generator.new(seed).uniform('f64', [], 0, 1).item();
    assertSame([draw(big) === draw(big), draw(big) === draw(big - 1n)], [true, false]);
    assertThrows(() => grid().add(2n ** 64n), RangeError, '64 bits');
});

test('axes by name', () => {
    assertSame(grid().sum_axes(['y']).toArray(), [3n, 5n, 7n]);
    assertSame(Tensor.concat([grid(), grid()], 'x').shape, [2, 6]);
    assertThrows(() => grid().sum_axes(['z']), GLib.Error, 'z');
});

test('defaults', () => {
    assertSame(grid().flip().sort().toArray(), [[3, 4, 5], [0, 1, 2]]);
    assertSame(Tensor.concat([grid(), grid()]).copy().shape, [4, 3]);
    assertSame(Tensor.fromArray([1, 5]).std().item(), 2);
    const image = Tensor.arange('f32', 0, 9).reshape([1, 3, 3]);
    assertSame(image.conv2d(Tensor.ones('f32', [1, 1, 2, 2])).max_pool2d([2]).item(), 24);
});

const scores = () => Tensor.fromArray([[1, 2, 3], [5, 8, 3]]).rename(['batch', 'class']);

test('an axis comes first', () => {
    const x = scores();

    assertSame([x.sum(0), x.sum('batch'), x.mean(0), x.std(0), x.var(0), x.median(-1)]
        .map(each => each.toArray()),
    [[6, 10, 6], [6, 10, 6], [3, 5, 3], [2, 3, 0], [4, 9, 0], [2, 5]]);
    assertSame([x.argmax(1).toArray(), x.sum([0, 1]).toArray()], [[2n, 1n], 22]);
    assertSame([x.sum(1, true).toArray(), x.sum(null, true).toArray()], [[[6], [16]], [[22]]]);
    assertSame([x.quantile(1, 0).toArray(), x.vector_norm(1).item()], [[5, 8, 3], 22]);
    for (const mean of [x.average(0, {weights: [3, 1]}), x.average([0], {weights: [3, 1]}),
        x.average([3, 1], 'batch')])
        assertSame(mean.toArray(), [2, 3.5, 3]);
    assertSame(x.flip(0).roll(1, 'class').toArray(), [[3, 5, 8], [3, 1, 2]]);
    assertSame(Tensor.ones([1, 2, 1]).squeeze(0).shape, [2, 1]);
});

test('every reduction takes an axis and keepdims, eager or fused', () => {
    const x = scores();
    const twins = SIGNATURES.Tensor.filter(({name, parameters}) =>
        name.endsWith('_axes') && parameters.some(each => each.name === 'keep_dimensions'));

    assertSame(twins.length > 20, true);
    for (const {name, parameters, isReduction} of twins) {
        const before = parameters.slice(0, parameters.findIndex(each => each.name === 'axes'));
        const sample = ({kind, isList}) => kind === 'Tensor' ? x : isList ? [0.5] : 0.5;
        const inC = before.map(each => 'default' in each ? undefined : sample(each));
        const required = inC.filter(each => each !== undefined);
        const method = name.slice(0, -5);

        for (const [axis, axes] of [[1, [1]], ['batch', [0]], [undefined, [0, 1]]]) {
            const body = v => v[method](...required, {axis, keepdims: true});
            const expected = x[name](...inC, axes, true).toArray();
            for (const call of isReduction ? [body, fuse(body)] : [body])
                assertSame([method, call(x).toArray()], [method, expected]);
        }
        if (method !== 'vector_norm')
            assertSame(x[method](...required, 0).toArray(), x[name](...inC, [0]).toArray());
    }
});

test('options by name', () => {
    const x = scores();

    for (const options of [{ddof: 1}, {correction: 1, keepDims: false}])
        assertSame(x.var(0, options).toArray(), [8, 18, 0]);
    assertSame(fuse(v => v.var('batch', {ddof: 1}).clip({max: 9}))(x).toArray(), [8, 9, 0]);
    assertSame(x.sort({descending: true}).take([0], {axis: 'class'}).toArray(), [[3], [8]]);
    assertSame(Tensor.concat([x, x], {axis: 'class'}).shape, [2, 6]);
    assertSame(Tensor.ones([1, 4, 4]).max_pool2d(2, {ceilMode: true, stride: 3}).shape, [1, 2, 2]);
    assertSame(Optimizer.sgd([x], {lr: 0.25}).get_learning_rate(), 0.25);
    assertSame(Tensor.linspace(0, 2n ** 53n + 1n, {num: 2, dtype: 'i64'}).at(1).item(),
        2n ** 53n + 1n);
});

test('the options of training', () => {
    const logits = Tensor.fromArray([[0, 0], [0, 0], [0, Math.log(3)]]);
    const loss = options => logits.cross_entropy([0, 9, 1], {ignoreIndex: 9, ...options});
    const [a, b] = [Tensor.fromArray([1]), Tensor.fromArray([1])];
    const optimizer = Optimizer.sgd([a], {lr: 0.5});

    assertSame(loss({weight: [2, 0], reduction: 'sum'}).toFixed(12), (2 * Math.LN2).toFixed(12));
    assertSame(loss({label_smoothing: 1, reduction: 'none'}).at(2).toFixed(12),
        (Math.log(16 / 3) / 2).toFixed(12));
    assertSame(Generator.new(0).kaiming_normal([2, 3], {fan: 'out', dtype: 'f32'}).dtype, 'f32');

    assertThrows(() => optimizer.add_group([b], {rate: 1}), GLib.Error, 'learning_rate');
    optimizer.add_group([b], {nesterov: true, learningRate: 0.25, momentum: 0.5});
    a.requiresGrad = b.requiresGrad = true;
    a.add(b).sum().backward();
    assertSame(Tensor.clip_grad_norm([a, b], {maxNorm: 1, ord: 1}), 2);
    optimizer.step();
    assertSame([optimizer.get_n_groups(), a.item(), b.item()], [2, 0.75, 1 - 0.25 * 0.75]);
});

test('dtype is the type that a sum is computed in', () => {
    const halves = Tensor.fromArray([60000, 60000], 'f16');

    assertSame([halves.sum().item(), halves.sum({dtype: 'f32'}).item()], [Infinity, 120000]);
    assertSame(grid().cumulative_sum(0, {dtype: 'int16'}).dtype, 'i16');
    assertSame([grid().dtype, grid().ndim], ['i32', 2]);
});

test('a type may come last', () => {
    const made = [
        Tensor.zeros([2]), Tensor.ones([2], 'int32'), Tensor.full([1], 7, {dtype: 'f32'}),
        Tensor.arange(2), Tensor.arange('i8', 2), Tensor.arange(1, 3), Tensor.eye(1),
        Tensor.fromArray([1], {dtype: 'ui8'}),
    ];
    assertSame(made.map(each => [each.dtype, each.toArray()]), [
        ['f64', [0, 0]], ['i32', [1, 1]], ['f32', [7]], ['f64', [0, 1]], ['i8', [0, 1]],
        ['f64', [1, 2]], ['f64', [[1]]], ['ui8', [1]],
    ]);
});

test('a wrong option or a surplus argument names the right ones', () => {
    const x = scores();

    for (const [attempt, fragment] of [
        [() => x.sum({dim: 0}), 'sum: unknown option \'dim\' (known: axis, keepdims, dtype)'],
        [() => x.softmax({dim: 0}), '(known: axis)'],
        [() => fuse(v => v.sum({dim: 0}))(x), 'known: axis'],
        [() => load('a.npy', {skip: 1}), 'skipLines'],
        [() => x.sum(0, {axis: 1}), 'axis is given twice'],
        [() => x.std(0, true), 'std: takes at most 1 argument (axis), and by name {ddof'],
        [() => x.reshape(3, 2), 'one array'],
        [() => x.get_shape(0), 'no arguments'],
        [() => Tensor.arange({start: 5}), 'stop is missing'],
    ])
        assertThrows(attempt, TypeError, fragment);
});

test('a habit that would mean something else is refused', () => {
    const x = Tensor.fromArray([[1, 2], [5, 8]]);

    for (const [attempt, fragment] of [
        [() => x.sum(0, 1), 'several axes go in an array'],
        [() => x.scaled_dot_product_attention(x, x, true), 'is_causal'],
        [() => x.scaled_dot_product_attention(x, x, 0.1), 'dropout'],
        [() => x.layer_norm(1e-5), 'eps'],
        [() => x.layer_norm([2]), 'weight'],
        [() => x.trapezoid(0), 'spacing, axis'],
        [() => x.average(1), 'weights is missing'],
        [() => x.where(x.gt(2), 0), 'mask.where(x, y)'],
        [() => x.sort(0, 'ascending'), 'boolean'],
        [() => x.mse_loss(x, false), 'one of'],
        [() => x.split(2), 'split_evenly()'],
        [() => x.max(x), 'maximum()'],
        [() => x.length, 'shape[0]'],
        [() => x[0], 'at(0)'],
        [() => x.matMul(x), 'matmul()'],
        [() => x.dataSync(), 'toTypedArray()'],
        [() => GTensor.zeros([1]), 'Tensor.zeros()'],
        [() => Tensor.from([1]), 'fromArray()'],
        [() => fuse(v => v.dtype === 'f64' ? v : v.negative())(x), 'no dtype'],
    ])
        assertThrows(attempt, TypeError, fragment);
    assertSame(x.scaled_dot_product_attention(x, x, {isCausal: true}).at(0).toArray(), [1, 2]);
    assertSame(x.layer_norm({weight: 2, eps: 0}).toArray(), [[-2, 2], [-2, 2]]);
    assertSame([x.then, x.whatever], [undefined, undefined]);
});

test('as text', () => {
    assertSame(`${grid().value_data_type} on ${grid().device}`, 'i32 on cpu');
    assertSame(JSON.stringify({grid: grid()}), '{"grid":[[0,1,2],[3,4,5]]}');
});

test('bad arguments', () => {
    assertThrows(() => grid().add('1'), TypeError, 'add: expected a number');
    assertThrows(() => grid().add(), TypeError, 'other is missing');
    assertThrows(() => grid().exp(0), TypeError, 'takes no arguments');
    assertThrows(() => grid().reshape([1.5, 4]), TypeError, '1.5');
    assertThrows(() => grid().reshape(6), TypeError, 'array');
    assertThrows(() => grid().quantile('x'), TypeError, 'number');
    for (const entry of [0.5, null, 'a', {end: 1}, {start: NaN}])
        assertThrows(() => grid().at(entry), TypeError, ': ');
});

test('slices agree with Array', () => {
    const items = [10, 11, 12, 13];
    const ends = [undefined, -6, -4, -1, 0, 1, 3, 6];
    const vector = Tensor.fromArray(items);
    for (const start of ends) {
        for (const stop of ends)
            assertSame(vector.at({start, stop}).toArray(), items.slice(start, stop));
    }
    assertSame(vector.at({step: -2}).toArray(), [13, 11]);
});

test('other indices', () => {
    const target = grid();
    assertSame([target.at(-1, 2n).item(), target.at('ellipsis', 1).toArray()], [5, [1, 4]]);
    assertSame([target.at({}, 'new_axis').shape, target.at([]).shape], [[2, 1, 3], [0, 3]]);
    assertSame(target.at([0, 1], [2, 0]).toArray(), [2, 3]);
    target.write_at([target.gt(3)], -1);
    target.add_at([0, [1, 1]], 10);
    assertSame(target.toArray(), [[0, 21, 2], [3, -1, -1]]);
});

test('integers pick what a subscript of them does', () => {
    const x = Tensor.arange(24).reshape([2, 3, 4]).copy().rename(['a', 'b', 'c']).detach();
    const describe = part => [part.toArray(), part.get_dimension_names(), part.get_strides(),
        part.sum().gradients([x])[0].toArray()];

    x.requiresGrad = true;
    for (const entries of [[], [-1], [1, -2], [1, 2, 3]])
        assertSame(describe(x.at(...entries)), describe(x.read_at(entries)));
    assertThrows(() => x.at(0, 3), GLib.Error, 'index 3 is out of range for axis 1');
    assertThrows(() => x.at(0, 0, 0, 0), GLib.Error, 'too many');
    assertThrows(() => GTensor.Operation.from_name('exp').call_with_number(x, 1), GLib.Error, '2');
});

test('an index means the same each time, and in each tensor', () => {
    const items = Array.from({length: 600}, (_, i) => i);
    const [vector, copy] = [Tensor.fromArray(items), Tensor.zeros('f16', [600])];

    for (const i of [...items, 1, 599])
        copy.write_at([i], vector.at(i).item());
    assertSame(copy.toArray(), items);
    assertSame([grid().at(1, {stop: 1}).toArray(), grid().at(1, {start: 1}).toArray()],
        [[3], [4, 5]]);
    assertThrows(() => grid().at(1, {stop: '1'}), TypeError, 'integer');
    copy.write_at([0], 70000);
    assertSame(copy.at(0).item(), Infinity);
});

test('a number serves again after a scope has released its literal', () => {
    const x = Tensor.fromArray([1]);
    const scope = Scope.new();

    x.add(0.125);
    scope.close();
    tidy(() => tidy(() => x.add(0.375)));
    assertSame([x.add(0.125).item(), x.add(0.375).item()], [1.125, 1.375]);
    assertSame([x.multiply(0).item(), x.multiply(-0).item()], [0, -0]);
    assertSame([grid().bitwise_or(8).dtype, grid().add(8).dtype === 'i32'], ['i32', false]);
});

test('iteration', () => {
    const [top, bottom] = grid();
    assertSame([top.toArray(), Array.from(bottom, each => each.item())], [[0, 1, 2], [3, 4, 5]]);
    assertThrows(() => [...grid().sum()], GLib.Error, 'iterate');
});

test('tidy keeps what is returned', () => {
    let dropped, kept;
    const result = tidy(scope => {
        dropped = grid();
        kept = scope.keep(dropped.add(1));
        const cycle = {rows: [tidy(() => dropped.at(0))], map: new Map([[1, dropped.max()]])};
        return Object.assign(cycle, {cycle});
    });
    assertSame([dropped.is_released(), kept.is_released()], [true, false]);
    assertSame([result.rows[0].toArray(), result.map.get(1).item()], [[0, 1, 2], 5]);
});

test('tidy closes on an error', () => {
    let made;
    assertThrows(() => tidy(() => (made = grid()).at(9)), GLib.Error, '9');
    assertSame(made.is_released(), true);
    assertThrows(() => tidy(() => Promise.resolve()), TypeError, 'async');
});

run();
