// evaluate(), which runs a formula in one pass, and the methods that build expressions.

import GTensor from 'gi://GTensor?version=1.0';

import {isRow} from './nested-arrays.js';
import {makeArranger} from './options.js';
import SIGNATURES from './signatures.js';
import {joinTwins} from './twins.js';

const {Expression, Tensor} = GTensor;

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

// Takes the arguments of the tensor's method that has this signature, such as sum or var_axes.
function reduce({name, parameters}, operand, values) {
    const given = Object.fromEntries(parameters.map(
        (each, i) => [each.name, values[i] === undefined ? each.default : values[i]]));
    const reduction = name.replace('_axes', '');
    const select = isName => (isRow(given.axes) ? [...given.axes] : [given.axes]).filter(
        axis => isName === (typeof axis === 'string'));
    const reduced = given.axes === undefined
        ? operand.reduce(reduction, given.keep_dimensions)
        : operand.reduce_axes(reduction, select(false), select(true), given.keep_dimensions);

    return 'correction' in given ? reduced.with_correction(given.correction) : reduced;
}

function clip(operand, [low = null, high = null]) {
    if (low === null)
        return operand.minimum(high === null ? operand : high);
    return high === null ? operand.maximum(low) : Expression.call('clip', [operand, low, high]);
}

// Makes the function that takes an expression and the method's arguments in C's order.
function makeCall(signature) {
    const {name, isElementwise, isReduction} = signature;

    if (isReduction)
        return (operand, values) => reduce(signature, operand, values);
    if (name === 'clip')
        return clip;
    return (operand, values) => {
        if (!isElementwise)
            throw new TypeError(`${name}: only elementwise work, casts and reductions fuse`);
        return Expression.call(name, [operand, ...values]);
    };
}

function makeMethod(signature) {
    const call = makeCall(signature);

    if (signature.form) {
        const twin = SIGNATURES.Tensor.find(each => each.name === signature.form.twin);
        return joinTwins(signature, call, twin && makeCall(twin));
    }
    const arrange = makeArranger(signature);
    return function (...values) {
        return call(this, arrange(values));
    };
}

// A tensor's methods for elementwise operations and reductions.
export const expressionMethods = Object.assign(
    {},
    ...SIGNATURES.Tensor.filter(each => each.isElementwise || each.isReduction).map(
        signature => ({[signature.name]: makeMethod(signature)})),
    {
        toString() {
            return this.to_string();
        },
        [Symbol.toPrimitive](hint) {
            if (hint === 'string')
                return this.to_string();
            throw new TypeError('an expression has no value yet: use add(), where() and so on');
        },
    });
