// Formulas that run in one pass.

import GTensor from 'gi://GTensor?version=1.0';

import {isComplex, isRow} from './nested-arrays.js';
import {readSource} from './source.js';
import {isTracing, trace} from './trace.js';
import {leavesOf, mapLeaves, refill} from './trees.js';

const {DataType, Device, Expression, Operation, Tensor} = GTensor;

const MAX_TRACES = 64;
const REDUCTIONS = ['all', 'any', 'argmax', 'argmin', 'count_nonzero', 'logsumexp', 'max', 'mean',
    'min', 'nanmax', 'nanmean', 'nanmin', 'nansum', 'prod', 'sum'];

function run(method, formula, inputs, cancellable) {
    const named = inputs instanceof Map ? inputs : new Map(Object.entries(inputs));
    const values = [[...named.keys()], [...named.values()], cancellable];
    return formula instanceof Expression
        ? formula[method](...values)
        : Tensor[method](formula, ...values);
}

function oneOrAll(outputs) {
    return outputs.length === 1 ? outputs[0] : outputs;
}

export function evaluate(formula, inputs = {}, cancellable = null) {
    return oneOrAll(run('evaluate_all', formula, inputs, cancellable));
}

export async function evaluateAsync(formula, inputs = {}, cancellable = null) {
    return oneOrAll(await run('evaluate_all_async', formula, inputs, cancellable));
}

function isTraced(value) {
    return value instanceof Tensor || ['number', 'bigint'].includes(typeof value) ||
        isRow(value) || isComplex(value);
}

// An object's properties, or what a function gives, may differ at the next call.
function isChangeable(value) {
    return Object(value) === value && !isTraced(value) &&
        !(value instanceof DataType || value instanceof Device);
}

function traceProgram(body, values, inputs, liftsNumbers) {
    const count = inputs.size;
    const standIns = values.map((each, i) =>
        inputs.has(`x${i}`) ? Expression.input(`x${i}`) : each);

    return trace(inputs, liftsNumbers, () => {
        const outputs = body(...standIns);
        const expression = Expression.group(leavesOf(outputs), []);
        return {expression, outputs: mapLeaves(outputs, () => null), captures: inputs.size > count};
    });
}

// The library's plans belong to the expression that it has seen, so an equal one is dropped.
// If the expression has changed, its numbers become inputs from now on, and need no new plans.
function traceAgain(program, body, values, inputs) {
    const {expression, ...rest} = traceProgram(body, values, inputs, program.liftsNumbers);

    Object.assign(program, rest,
        expression.equal(program.expression) ? {} : {expression, liftsNumbers: true});
}

export function fuse(body) {
    const {isClosed, takesExpression} = readSource(body);
    const programs = [];

    return (...values) => {
        if (isTracing() || values.some(each => each instanceof Expression))
            return body(...values);

        const inputs = new Map();
        // An argument that the function gets as itself makes it run at each call, unless it is one
        // of a few values, such as a flag.
        const key = values.map((each, i) => {
            const isNumber = typeof each === 'number' || typeof each === 'bigint';
            if (isChangeable(each) || isNumber && !takesExpression[i])
                return Object;
            if (!isTraced(each))
                return each;
            inputs.set(`x${i}`, each);
            return Expression;
        });
        let program = programs.find(each =>
            each.key.length === key.length && each.key.every((part, i) => part === key[i]));

        if (!program) {
            program = {key, liftsNumbers: false, ...traceProgram(body, values, inputs, false)};
            programs.unshift(program);
            programs.splice(MAX_TRACES);
        } else if (!isClosed || program.captures || key.includes(Object)) {
            traceAgain(program, body, values, inputs);
        }
        return refill(program.outputs, run('evaluate_all', program.expression, inputs, null));
    };
}

function reduceAxes(operand, name, axes, keepDimensions = false) {
    const names = Array.from(axes).filter(axis => typeof axis === 'string');
    const places = Array.from(axes).filter(axis => typeof axis !== 'string');
    return operand.reduce_axes(name, places, names, keepDimensions);
}

// Only text can give a variance its correction.
function spread(operand, correction, reduce) {
    const call = reduce(Expression.input('x')).to_string().slice(0, -1);
    return Expression.parse(`${call}, correction=${correction})`).substitute(['x'], [operand]);
}

// A tensor's methods for elementwise operations and reductions.
export const expressionMethods = Object.assign(
    {},
    ...Operation.list_names().map(name => ({
        [name](...operands) {
            return Expression.call(name, [this, ...operands]);
        },
    })),
    ...REDUCTIONS.map(name => ({
        [name]() {
            return this.reduce(name, false);
        },
        [`${name}_axes`](axes, keepDimensions) {
            return reduceAxes(this, name, axes, keepDimensions);
        },
    })),
    ...['std', 'var'].map(name => ({
        [name](correction = 0) {
            return spread(this, correction, x => x.reduce(name, false));
        },
        [`${name}_axes`](correction, axes, keepDimensions) {
            return spread(this, correction, x => reduceAxes(x, name, axes, keepDimensions));
        },
    })),
    {
        clip(low = null, high = null) {
            if (low === null)
                return this.minimum(high === null ? this : high);
            return high === null ? this.maximum(low) : Expression.call('clip', [this, low, high]);
        },
        toString() {
            return this.to_string();
        },
        [Symbol.toPrimitive](hint) {
            if (hint === 'string')
                return this.to_string();
            throw new TypeError('an expression has no value yet: use add(), where() and so on');
        },
    });
