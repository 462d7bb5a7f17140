// fuse(), which traces a function: it calls the function with expressions in place of its tensors,
// and keeps the expression that comes back.
//
// C names the inputs, reuses compiled plans and runs the expression (ops/evaluate/trace.c). This
// module decides what only JavaScript can know: which arguments are tensors, and whether a trace is
// still valid.

import GTensor from 'gi://GTensor?version=1.0';

import {isComplex, isRow} from './nested-arrays.js';
import {readSource} from './source.js';
import {leavesOf, mapLeaves, refill} from './trees.js';
import {toScalar, toTensor} from './values.js';

const {DataType, Device, Expression, Tensor} = GTensor;

const MAX_TRACES = 64;

// While a function is traced, its traced arguments and then the tensors that it has captured.
let currentInputs = null;

export function isTracing() {
    return currentInputs !== null;
}

// A number becomes a literal, and a tensor that a traced function captures becomes another input.
export function toExpression(value, caller, asInteger = false) {
    if (value instanceof Expression)
        return value;
    if (!(value instanceof Tensor) && !isRow(value))
        return Expression.literal(toScalar(value, caller, asInteger));
    if (!isTracing())
        throw new TypeError(`${caller}: an expression holds no tensors: name an input instead`);
    return Expression.argument(currentInputs.push(toTensor(value, caller, asInteger)) - 1);
}

// An argument's part of the key under which a trace is kept. The class Expression stands for a
// traced argument, and Object for one that makes the function run at each call. Any other value,
// such as a flag, stands for itself.
function toKey(value, takesExpression) {
    if (typeof value === 'number' || typeof value === 'bigint')
        return takesExpression ? Expression : Object;
    if (value instanceof Tensor || isRow(value) || isComplex(value))
        return Expression;
    // An object's properties, or what a function returns, may differ at the next call.
    const isConstant = value instanceof DataType || value instanceof Device;
    return Object(value) === value && !isConstant ? Object : value;
}

// Updates the program, and adds the tensors that the function captures to `inputs`.
function trace(program, body, values, inputs) {
    let place = 0;

    currentInputs = inputs;
    try {
        const outputs = body(...values.map(
            (each, i) => program.key[i] === Expression ? Expression.argument(place++) : each));
        program.expression = Expression.from_trace(leavesOf(outputs), program.expression);
        program.outputs = mapLeaves(outputs, () => null);
        program.isReusable = inputs.length === place && !program.key.includes(Object);
    } finally {
        currentInputs = null;
    }
}

export function fuse(body) {
    const {isClosed, takesExpression} = readSource(body);
    const programs = [];

    return (...values) => {
        if (isTracing() || values.some(each => each instanceof Expression))
            return body(...values);

        const key = values.map((each, i) => toKey(each, takesExpression[i]));
        const inputs = values.filter((each, i) => key[i] === Expression);
        let program = programs.find(each =>
            each.key.length === key.length && each.key.every((part, i) => part === key[i]));

        if (!program) {
            program = {key, expression: null, isReusable: false};
            programs.unshift(program);
            programs.splice(MAX_TRACES);
        }
        if (!isClosed || !program.isReusable)
            trace(program, body, values, inputs);
        return refill(program.outputs, program.expression.replay(inputs));
    };
}
