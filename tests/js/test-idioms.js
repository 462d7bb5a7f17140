import GLib from 'gi://GLib';

import {Generator, Tensor, tidy} from '../../tensor-glib/bindings/js/tensor-glib.js';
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

test('as text', () => {
    assertSame(`${grid().value_data_type} on ${grid().device}`, 'i32 on cpu');
    assertSame(JSON.stringify({grid: grid()}), '{"grid":[[0,1,2],[3,4,5]]}');
});

test('bad arguments', () => {
    assertThrows(() => grid().add('1'), TypeError, 'add: expected a number');
    assertThrows(() => grid().add(), TypeError, 'other is missing');
    assertThrows(() => grid().sum(0), TypeError, 'takes 0 arguments');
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

test('iteration', () => {
    const [top, bottom] = grid();
    assertSame([top.toArray(), Array.from(bottom, each => each.item())], [[0, 1, 2], [3, 4, 5]]);
    assertThrows(() => [...grid().sum()], GLib.Error, 'iterate');
});

test('primitives', () => {
    assertSame([`${grid().at(0)}`, grid().max() + 1, grid().max() > 10], ['[0, 1, 2]', 6, false]);
    assertThrows(() => grid() + grid(), TypeError, 'operators');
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
