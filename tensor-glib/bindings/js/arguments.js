// Turns the arguments of a call into what the C function takes, as its signature says.

import GLib from 'gi://GLib';
import GTensor from 'gi://GTensor?version=1.0';

import {toBundle} from './files.js';
import {takesIntegers} from './integer-places.js';
import {countBytes} from './memory.js';
import {isRow} from './nested-arrays.js';
import {toSubscript} from './subscripts.js';
import {bytesOf, isTypedArray} from './typed-arrays.js';
import {toExpression} from './trace.js';
import {describe, toDataType, toDevice, toScalar, toTensor} from './values.js';

const CONVERSIONS = {
    'Bundle': value => value instanceof Map ? toBundle(value) : value,
    'DataType': toDataType,
    'Device': toDevice,
    'Expression': (value, caller, parameter, call) =>
        toExpression(value, caller, isIntegerPlace(value, caller, parameter, call)),
    'GLib.Bytes': toBytes,
    'Scalar': (value, caller) => toScalar(value, caller, caller !== 'literal'),
    'Subscript': toSubscript,
    'Tensor': (value, caller, parameter, call) =>
        toTensor(value, caller, isIntegerPlace(value, caller, parameter, call)),
    'float': toFloat,
    'integer': toInteger,
};

function isIntegerPlace(value, caller, {name}, call) {
    return (typeof value === 'number' || Array.isArray(value)) &&
        takesIntegers(caller, name, call);
}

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

// GJS would make 0 of a string or NaN, truncate a fraction, and wrap some large integers.
function toInteger(value, caller, {name, width, isSigned, isAxis}, {subject}) {
    if (typeof value === 'string' && isAxis && subject instanceof GTensor.Tensor)
        return subject.find_axis(value);
    if (typeof value === 'bigint' || Number.isInteger(value)) {
        const end = 2 ** (isSigned ? width - 1 : width);
        if (value < (isSigned ? -end : 0) || value >= end)
            throw new RangeError(`${caller}: ${value} is out of range for ${name}`);
        return width === 64 ? value : Number(value);
    }
    const found = typeof value === 'number' ? value : describe(value);
    throw new TypeError(`${caller}: expected an integer for ${name}, but found ${found}`);
}

// Takes a member of an enumeration by its name. GJS itself would turn any string into 0.
function toMember(value, caller, {kind, name}) {
    const choices = Object.keys(GTensor[kind]).filter(key => /^[A-Z]/.test(key));
    if (choices.includes(value.toUpperCase()))
        return GTensor[kind][value.toUpperCase()];
    throw new TypeError(
        `${caller}: ${name} is '${value}', not one of ${choices.join(', ').toLowerCase()}`);
}

function convertOne(value, caller, parameter, call) {
    const conversion = CONVERSIONS[parameter.kind];

    if (conversion)
        return conversion(value, caller, parameter, call);
    if (typeof value === 'string' && typeof GTensor[parameter.kind] === 'object')
        return toMember(value, caller, parameter);
    return value;
}

function convert(value, caller, parameter, call) {
    const {name, isList, nullable} = parameter;

    if (value === undefined && (isList || !nullable))
        throw new TypeError(`${caller}: ${name} is missing`);
    if (nullable && (value === undefined || value === null))
        return isList ? [] : null;
    if (!isList)
        return convertOne(value, caller, parameter, call);
    if (!isRow(value))
        throw new TypeError(`${caller}: expected an array for ${name}, not ${describe(value)}`);
    const items = [];
    for (let i = 0; i < value.length; i++)
        items.push(convertOne(value[i], caller, parameter, call));
    return items;
}

export function convertArguments({name, isMethod, parameters, writes}, receiver, values) {
    if (values.length > parameters.length) {
        throw new TypeError(
            `${name}: takes ${parameters.length} arguments, but got ${values.length}`);
    }
    // A name of an axis is looked up in the receiver, or for concat and stack in the first tensor.
    const subject = !isMethod && isRow(values[0]) ? values[0][0] : receiver;
    const call = {receiver, subject, values, writes};
    const converted = [];

    for (let i = 0; i < parameters.length; i++) {
        const parameter = parameters[i];
        const value = values[i] === undefined ? parameter.default : values[i];
        converted.push(convert(value, name, parameter, call));
    }
    return converted;
}
