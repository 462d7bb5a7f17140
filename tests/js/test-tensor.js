import GLib from 'gi://GLib';

import GTensor from '../../tensor-glib/bindings/js/tensor-glib.js';
import {assertSame, assertThrows, run, test} from './tap.js';

const {Tensor} = GTensor;
const type = name => GTensor.DataType.from_name(name);
const fromArray = (data, name) => Tensor.fromArray(data, name && type(name));
const complex = (real, imag) => ({real, imag});

// The values, and a typed array with their bytes.
const SAMPLES = {
    bool: [[true, false], Uint8Array.of(1, 0)],
    f16: [[1.5, -2], Uint16Array.of(0x3e00, 0xc000)],
    bf16: [[1.5, -2], Uint16Array.of(0x3fc0, 0xc000)],
    f32: [[-0, -Infinity], Float32Array.of(-0, -Infinity)],
    f64: [[0.1, 1e300], Float64Array.of(0.1, 1e300)],
    c64: [[complex(1, 2), complex(3, -4)], Float32Array.of(1, 2, 3, -4)],
    c128: [[complex(0.1, 2), complex(3, -4)], Float64Array.of(0.1, 2, 3, -4)],
};
const INTEGERS = {
    i8: Int8Array.of(-128, 127),
    i16: Int16Array.of(-32768, 32767),
    i32: Int32Array.of(-(2 ** 31), 2 ** 31 - 1),
    i64: BigInt64Array.of(-(2n ** 63n), 2n ** 63n - 1n),
    ui8: Uint8Array.of(0, 255),
    ui16: Uint16Array.of(0, 65535),
    ui32: Uint32Array.of(0, 2 ** 32 - 1),
    ui64: BigUint64Array.of(0n, 2n ** 64n - 1n),
};

for (const [name, ends] of Object.entries(INTEGERS)) {
    SAMPLES[name] = [[...ends], ends];
    test(`range of ${name}`, () => {
        for (const value of [BigInt(ends[0]) - 1n, BigInt(ends[1]) + 1n]) {
            assertThrows(() => fromArray([0n, value], name), RangeError,
                `${value} is out of range for ${name}`);
        }
    });
}

for (const [name, [values, typed]] of Object.entries(SAMPLES)) {
    test(`${name} both ways`, () => {
        const bytes = new Uint8Array(typed.buffer);
        const packed = fromArray(values, name).to_bytes(GTensor.Order.ROW_MAJOR);
        assertSame([...packed.toArray()], [...bytes]);
        assertSame(Tensor.new(type(name), bytes, [2], [], []).toArray(), values);
    });
}

test('linspace keeps every digit of a BigInt', () => {
    const last = 2n ** 53n + 1n;
    assertSame(Tensor.linspace('i64', 0, last, 2).toArray(), [0n, last]);
});

test('inferred types', () => {
    const cases = [[true], [true, 2n], [2n ** 63n], [1n, 2], [], [1, complex(0, 1)]];
    assertSame(cases.map(data => fromArray(data).get_value_data_type().get_name()),
        ['bool', 'i64', 'ui64', 'f64', 'f64', 'c128']);
});

test('conversions', () => {
    assertSame(fromArray([1.9, -1.9, 2n ** 62n + 1n], 'i64').toArray(), [1n, -1n, 2n ** 62n + 1n]);
    assertSame(fromArray([10n ** 30n, true], 'f64').toArray(), [1e30, 1]);
    assertSame(fromArray([0, -2], 'bool').toArray(), [false, true]);
    assertSame(fromArray([Float32Array.of(1, 2)]).toArray(), [[1, 2]]);
});

test('shapes', () => {
    const cases = [[7, []], [[], [0]], [[[], []], [2, 0]], [[[[1], [2]], [[3], [4]]], [2, 2, 1]]];
    for (const [data, shape] of cases) {
        const result = fromArray(data, 'i8');
        assertSame([result.get_shape(), result.toArray()], [shape, data]);
    }
    assertSame(fromArray([[1, 2], [3, 4]]).transpose().toArray(), [[1, 3], [2, 4]]);
});

test('bad arrays', () => {
    const cycle = [];
    cycle.push(cycle, cycle);
    assertThrows(() => fromArray(cycle), RangeError, 'contain themselves');
    for (const data of [[[1, 2], [3]], [[1], 2], [1, [2]]])
        assertThrows(() => fromArray(data), RangeError, 'ragged');
    for (const data of [[1, '2'], null, new Array(2), {real: 1}])
        assertThrows(() => fromArray(data), TypeError, 'expected a number');
    for (const data of [[2n ** 64n], [-1n, 2n ** 63n]])
        assertThrows(() => fromArray(data), RangeError, 'out of range for i64');
    assertThrows(() => fromArray([NaN], 'i32'), RangeError, 'NaN is out of range for i32');
    assertThrows(() => fromArray(complex(0, 1), 'f64'), TypeError, 'complex');
    assertThrows(() => Tensor.fromArray([1], 32), TypeError, 'DataType');
});

function tensor(shape, strides = [], names = []) {
    return Tensor.new(type('i8'), new Uint8Array(6), shape, strides, names);
}

function released() {
    const result = tensor([6]);
    result.release();
    return result;
}

const BAD_INPUT = {
    'short buffer': ['SHAPE', '7', () => tensor([7])],
    'overflow': ['OVERFLOW', `${2 ** 40}`, () => tensor([2 ** 40, 2 ** 40])],
    'negative dimension': ['SHAPE', '-2', () => tensor([-2])],
    'count of strides': ['SHAPE', '2', () => tensor([6], [1, 1])],
    'count of names': ['NAME', '2', () => tensor([6], [], ['a', 'b'])],
    'axis': ['AXIS', '3', () => tensor([6]).sum_axes([3], false)],
    'index': ['INDEX', '9', () => tensor([6]).get_element([9])],
    'broadcast': ['SHAPE', '[4]', () => tensor([6]).add(tensor([4]))],
    'type name': ['TYPE', 'f24', () => type('f24')],
    'immutable': ['READ_ONLY', 'read-only', () => tensor([6]).assign(tensor([1]))],
    'released': ['RELEASED', 'released', () => released().toArray()],
    'allocation': ['NO_MEMORY', `${2 ** 50}`, () => Tensor.zeros(type('i8'), [2 ** 50])],
};

for (const [name, [code, fragment, attempt]] of Object.entries(BAD_INPUT)) {
    test(`error for ${name}`, () => {
        const error = assertThrows(attempt, GLib.Error, fragment);
        assertSame(error.matches(GTensor.Error, GTensor.Error[code]), true);
    });
}

run();
