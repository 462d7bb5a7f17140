// What is known while fuse() runs a function on expressions.

import GTensor from 'gi://GTensor?version=1.0';

import {isRow} from './nested-arrays.js';
import {toScalar, toTensor} from './values.js';

const {Expression, Tensor} = GTensor;

let tracedInputs = null;

export function isTracing() {
    return tracedInputs !== null;
}

// Tensors that the function captures are added to the map of inputs.
export function trace(inputs, body) {
    tracedInputs = inputs;
    try {
        return body();
    } finally {
        tracedInputs = null;
    }
}

export function toExpression(value, caller) {
    if (value instanceof Expression)
        return value;
    if (!(value instanceof Tensor) && !isRow(value))
        return Expression.literal(toScalar(value, caller));
    if (!isTracing())
        throw new TypeError(`${caller}: an expression holds no tensors: name an input instead`);
    const name = `captured${tracedInputs.size}`;
    tracedInputs.set(name, toTensor(value, caller));
    return Expression.input(name);
}
