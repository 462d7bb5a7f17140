// Converts between plain values and the library's objects.

import GTensor from 'gi://GTensor?version=1.0';

import {fromArray, isComplex, isRow, isWhole} from './nested-arrays.js';

const {DataType, Device, Expression, Scalar, Tensor} = GTensor;

// Thrown when an expression is passed where a tensor is expected. functions.js catches it, and
// builds an expression instead.
export class SymbolicError extends TypeError {}

export function describe(value) {
    return value === null ? 'null' : typeof value;
}

// Gives the suffix of the function that takes the value, and that function's arguments.
function split(value, caller, asInteger) {
    switch (typeof value) {
    case 'boolean':
        return ['boolean', value];
    case 'number':
        return [asInteger && isWhole(value) ? 'int64' : 'double', value];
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
    if (isRow(value))
        return fromArray(value, null, asInteger);
    if (value instanceof Expression)
        throw new SymbolicError(`${caller}: only elementwise work, casts and reductions fuse`);
    const [kind, ...parts] = split(value, caller, asInteger);
    return Tensor[`literal_${kind === 'double' ? 'number' : kind}`](...parts);
}

// A scalar is usually stored in a given type, which takes a whole Number as it takes an integer.
export function toScalar(value, caller, asInteger = true) {
    if (value instanceof Scalar)
        return value;
    const [kind, ...parts] = split(value, caller, asInteger);
    return Scalar[`from_${kind}`](...parts);
}

export function toDataType(value, caller) {
    if (value instanceof DataType)
        return value;
    if (typeof value === 'string')
        return DataType.from_name(value);
    throw new TypeError(`${caller}: expected a DataType or its name, but found ${describe(value)}`);
}

export function toDevice(value, caller) {
    if (value instanceof Device)
        return value;
    if (typeof value === 'string')
        return Device.from_name(value);
    throw new TypeError(`${caller}: expected a Device or its name, but found ${describe(value)}`);
}

export function fromScalar(scalar) {
    const dataType = scalar.get_data_type();

    if (dataType.is_bool())
        return scalar.get_boolean();
    if (dataType.is_complex())
        return {real: scalar.get_double(), imag: scalar.get_imag()};
    // GJS rounds a 64-bit result to a number, so these cross as text.
    if (!dataType.is_float() && dataType.get_bit_width() === 64)
        return BigInt(scalar.to_string());
    return scalar.get_double();
}
