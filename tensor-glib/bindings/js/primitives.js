// A tensor where JavaScript expects a number, a string or JSON.

import {noteConversion} from './lost-gradients.js';
import {toArray} from './nested-arrays.js';

function readReal(tensor, problem) {
    if (tensor.get_size() !== 1)
        throw new TypeError(problem(`a tensor of shape [${tensor.shape.join(', ')}]`));
    const value = tensor.item();
    if (typeof value === 'object')
        throw new TypeError('a complex tensor is no Number: use abs(), real() or item()');
    return typeof value === 'bigint' && Number.isSafeInteger(Number(value)) ? Number(value) : value;
}

function format(tensor, name, values) {
    const value = readReal(tensor, subject => `${name}: ${subject} is not one number: ` +
        'use round(digits), or format each element of toArray()');

    if (typeof value !== 'bigint')
        return Number(value)[name](...values);
    if (name === 'toString')
        return value.toString(...values);
    if (name === 'toFixed')
        return `${value}${(0).toFixed(...values).slice(1)}`;
    throw new RangeError(`${name}: a Number can't hold ${value}: use item()`);
}

// A 0-d float reads as a Number does, with the digits that its own type needs.
function toText(tensor) {
    if (tensor.ndim > 0 || tensor.is_released() || !tensor.get_value_data_type().is_float())
        return tensor.to_string();
    const scalar = tensor.to_scalar();
    const value = scalar.get_double();
    return `${Number.isFinite(value) ? Number(scalar.to_string()) : value}`;
}

// JSON has no NaN and no infinities, and its readers round integers past 2^53. Those become
// strings, which fromArray() reads back.
function toJSONValue(value) {
    if (Array.isArray(value))
        return value.map(toJSONValue);
    switch (typeof value) {
    case 'number':
        return Number.isFinite(value) ? value : `${value}`;
    case 'bigint':
        return Number.isSafeInteger(Number(value)) ? Number(value) : `${value}`;
    case 'object':
        return {real: toJSONValue(value.real), imag: toJSONValue(value.imag)};
    default:
        return value;
    }
}

export const primitiveMethods = {
    toExponential(...values) {
        return format(this, 'toExponential', values);
    },
    toFixed(...values) {
        return format(this, 'toFixed', values);
    },
    toPrecision(...values) {
        return format(this, 'toPrecision', values);
    },
    toLocaleString(...values) {
        return this.get_size() === 1 && !this.get_value_data_type().is_complex()
            ? this.item().toLocaleString(...values) : this.to_string();
    },
    toJSON() {
        return toJSONValue(toArray(this));
    },
    toString(radix) {
        return radix === undefined ? toText(this) : format(this, 'toString', [radix]);
    },
    // Without this, `a + b` would join two texts and `a < b` would compare them.
    [Symbol.toPrimitive](hint) {
        if (hint === 'string')
            return toText(this);
        const value = readReal(this, subject => `${subject} is not one number, so operators and ` +
            'Math don\'t take it: use add(), lt(), sqrt() and so on, or `${x}` for its text');
        noteConversion(this);
        return value;
    },
};
