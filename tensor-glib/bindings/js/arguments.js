// Turns the arguments of a call into what the C function takes, as its signature says. All that
// the signature decides is decided once, when a *converter* is made for each parameter. A converter
// takes the argument, the call's receiver and all its arguments.

import GLib from 'gi://GLib';
import GTensor from 'gi://GTensor?version=1.0';

import {toBundle} from './files.js';
import {findIntegerTest} from './integer-places.js';
import {toLiteral} from './literals.js';
import {countBytes} from './memory.js';
import {isRow} from './nested-arrays.js';
import {toSubscript} from './subscripts.js';
import {bytesOf, isTypedArray} from './typed-arrays.js';
import {toExpression} from './trace.js';
import {describe, toDataType, toDevice, toScalar, toTensor} from './values.js';

const {Tensor} = GTensor;
// As GJS has it, since a string needs no converting.
const findAxis = Tensor.prototype.find_axis;

// GJS copies an array into a GBytes of its own, which only from_bytes is sure not to keep.
function toBytes(value, caller) {
    if (value instanceof GLib.Bytes || isTypedArray(value) && caller !== 'from_bytes')
        countBytes(value);
    return isTypedArray(value) ? bytesOf(value) : value;
}

function toFloat(value, caller, name) {
    if (typeof value !== 'number') {
        const advice = value instanceof Tensor ? 'a tensor: use item()' : describe(value);
        throw new TypeError(`${caller}: expected a number for ${name}, not ${advice}`);
    }
    return value;
}

// GJS would take any value by its truth.
function toFlag(value, caller, name) {
    if (typeof value !== 'boolean' && value !== 0 && value !== 1)
        throw new TypeError(`${caller}: expected a boolean for ${name}, not ${describe(value)}`);
    return value;
}

// GJS would make 0 of a string or NaN, truncate a fraction, and wrap some large integers.
function makeIntegerConverter({name: caller, isMethod}, {width, isSigned, isAxis}, name) {
    const end = 2 ** (isSigned ? width - 1 : width);
    const start = isSigned ? -end : 0;

    return (value, receiver, values) => {
        if (Number.isInteger(value) || typeof value === 'bigint') {
            if (value < start || value >= end)
                throw new RangeError(`${caller}: ${value} is out of range for ${name}`);
            return width === 64 ? value : Number(value);
        }
        // A name of an axis is looked up in the receiver, or for concat and stack in the first
        // tensor.
        const subject = !isMethod && isRow(values[0]) ? values[0][0] : receiver;
        if (typeof value === 'string' && isAxis && subject instanceof Tensor)
            return findAxis.call(subject, value);
        const found = typeof value === 'number' ? value : describe(value);
        throw new TypeError(`${caller}: expected an integer for ${name}, but found ${found}`);
    };
}

// Takes a member of an enumeration by its name. GJS itself would turn any string into 0.
function toMember(value, caller, kind, name) {
    if (typeof value === 'number')
        return value;
    const choices = Object.keys(GTensor[kind]).filter(key => /^[A-Z]/.test(key));
    if (typeof value === 'string' && choices.includes(value.toUpperCase()))
        return GTensor[kind][value.toUpperCase()];
    const found = typeof value === 'string' ? `'${value}'` : describe(value);
    throw new TypeError(
        `${caller}: ${name} is ${found}, not one of ${choices.join(', ').toLowerCase()}`);
}

function makeOperandConverter(signature, parameter) {
    const {name: caller} = signature;
    const test = findIntegerTest(signature, parameter);
    const isInteger = (value, receiver, values) =>
        (typeof value === 'number' || Array.isArray(value)) &&
        (typeof test === 'boolean' ? test : test(receiver, values));
    const sharesLiterals = signature.isOperation && !parameter.isList;

    if (parameter.kind === 'Expression')
        return (value, ...call) => toExpression(value, caller, isInteger(value, ...call));
    return (value, receiver, values) => {
        if (value instanceof Tensor)
            return value;
        return sharesLiterals && (typeof value === 'number' || typeof value === 'bigint')
            ? toLiteral(value, caller, isInteger(value, receiver, values))
            : toTensor(value, caller, isInteger(value, receiver, values));
    };
}

function makeItemConverter(signature, parameter, name) {
    const {name: caller} = signature;
    const {kind} = parameter;

    switch (kind) {
    case 'Bundle':
        return value => value instanceof Map ? toBundle(value) : value;
    case 'DataType':
        return value => toDataType(value, caller);
    case 'Device':
        return value => toDevice(value, caller);
    case 'Expression':
    case 'Tensor':
        return makeOperandConverter(signature, parameter);
    case 'GLib.Bytes':
        return value => toBytes(value, caller);
    case 'Scalar':
        return value => toScalar(value, caller, caller !== 'literal');
    case 'Subscript':
        return value => toSubscript(value, caller);
    case 'float':
        return value => toFloat(value, caller, name);
    case 'gboolean':
        return value => toFlag(value, caller, name);
    case 'integer':
        return makeIntegerConverter(signature, parameter, name);
    default:
        return parameter.isEnumeration
            ? value => toMember(value, caller, kind, name) : value => value;
    }
}

function isVector(value) {
    return value instanceof Tensor && value.get_n_dimensions() === 1;
}

function makeConverter(signature, parameter) {
    const {name: caller} = signature;
    const {names: [name], isList, nullable, takesOne, default: usual} = parameter;
    const convertItem = makeItemConverter(signature, parameter, name);

    return (given, receiver, values) => {
        const value = given === undefined ? usual : given;

        // A vector has only one axis to mean.
        if (value === undefined && parameter.name === 'axis' && isVector(receiver))
            return 0;
        if (value === undefined && (isList || !nullable))
            throw new TypeError(`${caller}: ${name} is missing`);
        if (nullable && (value === undefined || value === null))
            return isList ? [] : null;
        if (!isList)
            return convertItem(value, receiver, values);
        if (takesOne && (typeof value !== 'object' || !isRow(value)))
            return [convertItem(value, receiver, values)];
        if (!isRow(value))
            throw new TypeError(`${caller}: expected an array for ${name}, not ${describe(value)}`);
        const items = new Array(value.length);
        for (let i = 0; i < value.length; i++)
            items[i] = convertItem(value[i], receiver, values);
        return items;
    };
}

function areTensors(values) {
    for (let i = 0; i < values.length; i++) {
        if (!(values[i] instanceof Tensor))
            return false;
    }
    return true;
}

// Makes the function that converts a call's arguments, once they are in C's order.
export function makeArgumentConverter(signature) {
    const converters = signature.parameters.map(each => makeConverter(signature, each));
    const takesTensors = signature.parameters.every(each => each.kind === 'Tensor' && !each.isList);

    return (receiver, values) => {
        if (takesTensors && values.length === converters.length && areTensors(values))
            return values;
        const converted = new Array(converters.length);
        for (let i = 0; i < converters.length; i++)
            converted[i] = converters[i](values[i], receiver, values);
        return converted;
    };
}
