// Converts between plain values and the library's objects.

import GTensor from 'gi://GTensor?version=1.0';

import {fromArray, isComplex, isRow, isWhole} from './nested-arrays.js';

const {DataType, Device, Expression, Scalar, Tensor} = GTensor;

// Thrown when an expression is passed where a tensor is expected. functions.js catches it, and
// builds an expression instead.
export class SymbolicError extends TypeError {}

export function describe(value) {
    if (value instanceof Tensor)
        return 'tensor';
    if (Array.isArray(value))
        return 'array';
    return value === null ? 'null' : typeof value;
}

// Gives the suffix of the function that takes a value other than a Number, and its arguments.
function split(value, caller) {
    switch (typeof value) {
    case 'boolean':
        return ['boolean', value];
    case 'bigint':
        if (BigInt.asIntN(64, value) === value)
            return ['int64', value];
        if (BigInt.asUintN(64, value) === value)
            return ['uint64', value];
        throw new RangeError(`${caller}: ${value} doesn't fit in 64 bits`);
    }
    if (isComplex(value))
        return ['complex', value.real, value.imag];
    throw new TypeError(`${caller}: expected a number, but found ${describe(value)}`);
}

// `asInteger` says that only an integer can stand here, so that a whole Number is one.
export function toTensor(value, caller, asInteger = false) {
    if (value instanceof Tensor)
        return value;
    if (typeof value === 'number') {
        return asInteger && isWhole(value)
            ? Tensor.literal_int64(value) : Tensor.literal_number(value);
    }
    if (isRow(value))
        return fromArray(value, null, asInteger);
    if (value instanceof Expression)
        throw new SymbolicError(`${caller}: only elementwise work, casts and reductions fuse`);
    const [kind, ...parts] = split(value, caller);
    return Tensor[`literal_${kind}`](...parts);
}

// A scalar is usually stored in a given type, which takes a whole Number as it takes an integer.
export function toScalar(value, caller, asInteger = true) {
    if (value instanceof Scalar)
        return value;
    if (typeof value === 'number')
        return asInteger && isWhole(value) ? Scalar.from_int64(value) : Scalar.from_double(value);
    const [kind, ...parts] = split(value, caller);
    return Scalar[`from_${kind}`](...parts);
}

const typesByName = new Map();

export function toDataType(value, caller) {
    if (typeof value === 'string') {
        if (!typesByName.has(value))
            typesByName.set(value, DataType.from_name(value));
        return typesByName.get(value);
    }
    if (value instanceof DataType)
        return value;
    throw new TypeError(`${caller}: expected a DataType or its name, but found ${describe(value)}`);
}

export function toDevice(value, caller) {
    if (value instanceof Device)
        return value;
    if (typeof value === 'string')
        return Device.from_name(value);
    throw new TypeError(`${caller}: expected a Device or its name, but found ${describe(value)}`);
}

// For each type met so far, the function that reads a scalar of it.
const readers = new Map();

function chooseReader(dataType) {
    if (dataType.is_bool())
        return scalar => scalar.get_boolean();
    if (dataType.is_complex())
        return scalar => ({real: scalar.get_double(), imag: scalar.get_imag()});
    // GJS rounds a 64-bit result to a number, so these cross as text.
    if (!dataType.is_float() && dataType.get_bit_width() === 64)
        return scalar => BigInt(scalar.to_string());
    return scalar => scalar.get_double();
}

export function fromScalar(scalar) {
    const dataType = scalar.get_data_type();

    if (!readers.has(dataType))
        readers.set(dataType, chooseReader(dataType));
    return readers.get(dataType)(scalar);
}
