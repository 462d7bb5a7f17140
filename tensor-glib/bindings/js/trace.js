// What is known while fuse() runs a function on expressions.

import GTensor from 'gi://GTensor?version=1.0';

import {isRow} from './nested-arrays.js';
import {toScalar, toTensor} from './values.js';

const {Expression, Tensor} = GTensor;

let current = null;

export function isTracing() {
    return current !== null;
}

// Tensors that the function captures are added to the map of inputs. With `liftsNumbers`, so are
// the Numbers that it uses, which otherwise become constants.
export function trace(inputs, liftsNumbers, body) {
    current = {inputs, liftsNumbers};
    try {
        return body();
    } finally {
        current = null;
    }
}

export function toExpression(value, caller, asInteger = false) {
    if (value instanceof Expression)
        return value;
    const isLifted = typeof value === 'number' && isTracing() && current.liftsNumbers;
    if (!(value instanceof Tensor) && !isRow(value) && !isLifted)
        return Expression.literal(toScalar(value, caller, asInteger));
    if (!isTracing())
        throw new TypeError(`${caller}: an expression holds no tensors: name an input instead`);
    const name = `captured${current.inputs.size}`;
    current.inputs.set(name, toTensor(value, caller, asInteger));
    return Expression.input(name);
}
