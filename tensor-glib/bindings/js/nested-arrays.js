// Converts between tensors and nested arrays. Elements cross as the widest type of their kind, and
// the library converts them.

import GTensor from 'gi://GTensor?version=1.0';

import {TYPED_ARRAYS, fromTypedArray, isTypedArray, toTypedArray} from './typed-arrays.js';

const {DataType, Tensor} = GTensor;

// The kinds of value, from narrowest to widest. An array takes the widest kind among its values.
const KINDS = ['bool', 'i64', 'f64', 'c128'];
// Fewer elements than this cross faster one by one than as a block of bytes.
const FEW = 128;

export function isRow(item) {
    return Array.isArray(item) || isTypedArray(item);
}

export function findShape(data) {
    const shape = [];
    for (let item = data; isRow(item); item = item[0]) {
        if (shape.length === GTensor.MAX_DIMENSIONS) {
            throw new RangeError(
                `fromArray: the arrays contain themselves or are more than ${shape.length} deep`);
        }
        shape.push(item.length);
    }
    return shape;
}

function hasFew(shape) {
    const size = shape.reduce((product, length) => product * Number(length), 1);
    return size > 0 && size < FEW;
}

function isShortVector(data) {
    if (!Array.isArray(data) || data.length === 0 || data.length >= FEW)
        return false;
    for (let i = 0; i < data.length; i++) {
        if (typeof data[i] !== 'number')
            return false;
    }
    return true;
}

function packNumbers(values, shape, asIntegers) {
    return asIntegers && values.every(isWhole)
        ? Tensor.from_int64s(values, shape) : Tensor.from_doubles(values, shape);
}

function flatten(data, shape) {
    return shape.reduce((rows, length, axis) => {
        const items = [];
        for (const row of rows) {
            const found = isRow(row) ? row.length : typeof row;
            if (found !== length) {
                throw new RangeError('fromArray: ragged arrays: ' +
                    `axis ${axis} has length ${length}, but found ${found}`);
            }
            for (const item of row)
                items.push(item);
        }
        return items;
    }, [data]);
}

export function isComplex(value) {
    return Boolean(value) && typeof value.real === 'number' && typeof value.imag === 'number';
}

// Whether a number can stand for an integer. No integer is a negative zero.
export function isWhole(value) {
    return Number.isSafeInteger(value) && !Object.is(value, -0);
}

function kindOf(value) {
    switch (typeof value) {
    case 'boolean':
        return 'bool';
    case 'bigint':
        return 'i64';
    case 'number':
        return 'f64';
    }
    if (isRow(value))
        throw new RangeError('fromArray: ragged arrays: found an array where a number belongs');
    if (isComplex(value))
        return 'c128';
    const stored = fromJSONValue(value);
    if (typeof value === 'string' ? stored !== value : isComplex(stored)) {
        throw new TypeError(`fromArray: ${JSON.stringify(value)} is read as a number only if you ` +
            'pass the type, as in fromArray(data, \'f64\')');
    }
    throw new TypeError(
        `fromArray: expected a number, but found ${value === null ? 'null' : typeof value}`);
}

// Reads the strings that toJSON() writes for what JSON's numbers can't hold.
function fromJSONValue(value) {
    if (typeof value === 'string') {
        if (/^(NaN|-?Infinity)$/.test(value))
            return Number(value);
        return /^-?\d{16,20}$/.test(value) ? BigInt(value) : value;
    }
    if (value && (typeof value.real === 'string' || typeof value.imag === 'string'))
        return {real: fromJSONValue(value.real), imag: fromJSONValue(value.imag)};
    return value;
}

function findKind(values) {
    const kinds = new Set(values.map(kindOf));
    return KINDS.filter(kind => kinds.has(kind)).pop() || 'f64';
}

function outOfRange(value, dataType) {
    return new RangeError(`fromArray: ${value} is out of range for ${dataType.get_name()}`);
}

function toInteger(value, dataType) {
    if (typeof value !== 'number')
        return BigInt(value);
    if (!Number.isFinite(value))
        throw outOfRange(value, dataType);
    return BigInt(Math.trunc(value));
}

function checkRange(integers, dataType) {
    if (dataType.is_bool())
        return;
    const [low, high] = [dataType.get_min().toValue(), dataType.get_max().toValue()];
    const stray = integers.find(value => value < low || value > high);
    if (stray !== undefined)
        throw outOfRange(stray, dataType);
}

function pack(values, kind, shape, dataType) {
    const wide = Tensor.from_bytes(kind, TYPED_ARRAYS[kind].from(values), shape);
    try {
        return wide.astype(dataType || kind);
    } finally {
        wide.release();
    }
}

function packIntegers(values, shape, dataType) {
    const integers = values.map(value => toInteger(value, dataType));
    const signed = integers.every(value => BigInt.asIntN(64, value) === value);
    const unsigned = !signed && integers.every(value => BigInt.asUintN(64, value) === value);
    const kind = unsigned ? 'ui64' : 'i64';

    checkRange(integers, dataType || DataType.from_name(kind));
    if (signed || unsigned)
        return pack(integers, kind, shape, dataType);
    return pack(integers.map(Number), 'f64', shape, dataType);
}

function packComplex(values, shape, dataType) {
    if (dataType && !dataType.is_complex())
        throw new TypeError(`fromArray: ${dataType.get_name()} can't hold a complex number`);
    const parts = values.flatMap(value =>
        typeof value === 'object' ? [value.real, value.imag] : [Number(value), 0]);
    return pack(parts, 'c128', shape, dataType);
}

function convertTypedArray(array, dataType) {
    const tensor = fromTypedArray(array);
    if (!dataType)
        return tensor;
    try {
        if (dataType instanceof GTensor.IntegerDataType && array.length > 0) {
            const ends = [tensor.min(), tensor.max()];
            checkRange(ends.map(end => toInteger(end.item(), dataType)), dataType);
        }
        return tensor.astype(dataType);
    } finally {
        tensor.release();
    }
}

// With `asIntegers`, whole numbers make an i64 tensor, which can serve as indices.
export function fromArray(data, dataType, asIntegers = false) {
    if (!dataType && isShortVector(data))
        return packNumbers(data, [data.length], asIntegers);
    if (isTypedArray(data))
        return convertTypedArray(data, dataType);
    const shape = findShape(data);
    const isSmall = hasFew(shape);
    // Arrays that repeat one row can describe more elements than fit in memory. This trial
    // allocation then fails at once, before they are flattened.
    if (!isSmall)
        Tensor.empty('f64', shape).release();
    const values = dataType ? flatten(data, shape).map(fromJSONValue) : flatten(data, shape);

    if (!dataType && isShortVector(values))
        return packNumbers(values, shape, asIntegers);
    const kind = asIntegers && values.every(isWhole) ? 'i64' : findKind(values);

    if (kind === 'c128')
        return packComplex(values, shape, dataType);
    if (kind === 'i64' || dataType instanceof GTensor.IntegerDataType)
        return packIntegers(values, shape, dataType);
    return pack(values.map(Number), kind, shape, dataType);
}

// For each type met so far, whether it is a float.
const floatTypes = new Map();

export function holdsFloats(tensor) {
    const dataType = tensor.get_value_data_type();

    if (!floatTypes.has(dataType))
        floatTypes.set(dataType, dataType.is_float());
    return floatTypes.get(dataType);
}

function unpack(tensor, shape) {
    if (hasFew(shape) && holdsFloats(tensor))
        return tensor.to_doubles();
    const dataType = tensor.get_value_data_type();
    const values = toTypedArray(tensor);

    if (dataType.is_complex()) {
        return Array.from({length: values.length / 2},
            (_, i) => ({real: values[2 * i], imag: values[2 * i + 1]}));
    }
    return dataType.is_bool() ? Array.from(values, Boolean) : Array.from(values);
}

export function toArray(tensor) {
    const shape = tensor.get_shape();

    if (shape.length === 1)
        return unpack(tensor, shape);
    return shape.reduceRight((items, length, axis) => {
        const nRows = shape.slice(0, axis).reduce((a, b) => a * b, 1);
        return Array.from({length: nRows}, (_, i) => items.slice(i * length, (i + 1) * length));
    }, unpack(tensor, shape))[0];
}
