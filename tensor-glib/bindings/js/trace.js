// What is known while fuse() runs a function on expressions.

import GTensor from 'gi://GTensor?version=1.0';

import {isRow} from './nested-arrays.js';
import {toScalar, toTensor} from './values.js';

const {Expression, Tensor} = GTensor;

// A number that is a whole argument of a call, as in `x.clip(-1, 2.5)`.
const WRITTEN_NUMBER = /[(,]\s*(-?[\d.]+(?:e[+-]?\d+)?|0x[\da-f]+)n?\s*(?=[,)])/gi;

let current = null;

export function isTracing() {
    return current !== null;
}

// Runs `call`, which calls the function `body`. What that captures is added to the map of inputs.
export function trace(inputs, body, call) {
    const source = Function.prototype.toString.call(body);
    const constants = Array.from(source.matchAll(WRITTEN_NUMBER), match => Number(match[1]));

    current = {inputs, constants};
    try {
        return call();
    } finally {
        current = null;
    }
}

// Any number that the function's source doesn't spell out may come from a variable, and differ at
// the next call. Each one that it does spell out accounts for one use.
function takeConstant(number) {
    const place = current.constants.indexOf(Number(number));

    if (place >= 0)
        current.constants.splice(place, 1);
    return place >= 0;
}

export function toExpression(value, caller, asInteger = false) {
    if (value instanceof Expression)
        return value;
    if (!(value instanceof Tensor) && !isRow(value)) {
        const isNumber = typeof value === 'number' || typeof value === 'bigint';
        if (!isTracing() || !isNumber || takeConstant(value))
            return Expression.literal(toScalar(value, caller, asInteger));
    }
    if (!isTracing())
        throw new TypeError(`${caller}: an expression holds no tensors: name an input instead`);
    const name = `captured${current.inputs.size}`;
    current.inputs.set(name, toTensor(value, caller, asInteger));
    return Expression.input(name);
}
