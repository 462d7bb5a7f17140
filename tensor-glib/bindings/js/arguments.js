// Turns the arguments of a call into what the C function takes, as its signature says.

import GLib from 'gi://GLib';
import GTensor from 'gi://GTensor?version=1.0';

import {DEFAULTS} from './defaults.js';
import {toBundle} from './files.js';
import {countBytes} from './memory.js';
import {isRow} from './nested-arrays.js';
import {toSubscript} from './subscripts.js';
import {bytesOf, isTypedArray} from './typed-arrays.js';
import {toExpression} from './trace.js';
import {describe, toDataType, toDevice, toScalar, toTensor} from './values.js';

const AXES = ['axis', 'axes', 'axis1', 'axis2', 'sources'];
const CONVERSIONS = {
    'Bundle': value => value instanceof Map ? toBundle(value) : value,
    'DataType': toDataType,
    'Device': toDevice,
    'Expression': toExpression,
    'GLib.Bytes': toBytes,
    'Scalar': toScalar,
    'Subscript': toSubscript,
    'Tensor': toTensor,
    'float': toFloat,
    'integer': toInteger,
};

// GJS copies an array into a GBytes of its own, which only from_bytes is sure not to keep.
function toBytes(value, caller) {
    if (value instanceof GLib.Bytes || isTypedArray(value) && caller !== 'from_bytes')
        countBytes(value);
    return isTypedArray(value) ? bytesOf(value) : value;
}

function toFloat(value, caller, {name}) {
    if (typeof value !== 'number')
        throw new TypeError(`${caller}: expected a number for ${name}, not ${describe(value)}`);
    return value;
}

// GJS would make 0 of a string or NaN, and truncate a fraction.
function toInteger(value, caller, {name}, subject) {
    if (typeof value === 'string' && AXES.includes(name) && subject instanceof GTensor.Tensor)
        return subject.find_axis(value);
    if (typeof value === 'bigint' || Number.isInteger(value))
        return value;
    const found = typeof value === 'number' ? value : describe(value);
    throw new TypeError(`${caller}: expected an integer for ${name}, but found ${found}`);
}

// GJS would make 0 of a string.
function toMember(value, caller, {kind, name}) {
    const choices = Object.keys(GTensor[kind]).filter(key => /^[A-Z]/.test(key));
    if (choices.includes(value.toUpperCase()))
        return GTensor[kind][value.toUpperCase()];
    throw new TypeError(
        `${caller}: ${name} is '${value}', not one of ${choices.join(', ').toLowerCase()}`);
}

function convertOne(value, caller, parameter, subject) {
    const conversion = CONVERSIONS[parameter.kind];

    if (conversion)
        return conversion(value, caller, parameter, subject);
    if (typeof value === 'string' && typeof GTensor[parameter.kind] === 'object')
        return toMember(value, caller, parameter);
    return value;
}

function convert(value, caller, parameter, subject) {
    const {name, isList, nullable} = parameter;

    if (value === undefined && name === 'keep_dimensions')
        return false;
    if (value === undefined && (isList || !nullable))
        throw new TypeError(`${caller}: ${name} is missing`);
    if (nullable && (value === undefined || value === null))
        return isList ? [] : null;
    if (!isList)
        return convertOne(value, caller, parameter, subject);
    if (!isRow(value))
        throw new TypeError(`${caller}: expected an array for ${name}, not ${describe(value)}`);
    const items = [];
    for (let i = 0; i < value.length; i++)
        items.push(convertOne(value[i], caller, parameter, subject));
    return items;
}

export function convertArguments({name, isMethod, parameters}, receiver, values) {
    if (values.length > parameters.length) {
        throw new TypeError(
            `${name}: takes ${parameters.length} arguments, but got ${values.length}`);
    }
    // In concat and stack, names are those of the first tensor.
    const subject = !isMethod && isRow(values[0]) ? values[0][0] : receiver;
    const converted = [];

    for (let i = 0; i < parameters.length; i++) {
        const parameter = parameters[i];
        const value = values[i] === undefined ? (DEFAULTS[name] || {})[parameter.name] : values[i];
        converted.push(convert(value, name, parameter, subject));
    }
    return converted;
}
