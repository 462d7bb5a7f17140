// evaluate(), which runs a formula in one pass, and the methods that build expressions.

import GTensor from 'gi://GTensor?version=1.0';

const {Expression, Operation, Tensor} = GTensor;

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

function reduceAxes(operand, name, axes, keepDimensions) {
    const names = Array.from(axes).filter(axis => typeof axis === 'string');
    const places = Array.from(axes).filter(axis => typeof axis !== 'string');
    return operand.reduce_axes(name, places, names, keepDimensions);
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
            return this.reduce(name, false).with_correction(correction);
        },
        [`${name}_axes`](correction, axes, keepDimensions) {
            return reduceAxes(this, name, axes, keepDimensions).with_correction(correction);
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
