// evaluate(), which runs a formula in one pass, and the methods that build expressions.

import GTensor from 'gi://GTensor?version=1.0';

import SIGNATURES from './signatures.js';

const {Expression, Operation, Tensor} = GTensor;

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
    const select = isName => Array.from(given.axes).filter(
        axis => isName === (typeof axis === 'string'));
    const reduced = 'axes' in given
        ? operand.reduce_axes(
            name.replace('_axes', ''), select(false), select(true), given.keep_dimensions)
        : operand.reduce(name);

    return 'correction' in given ? reduced.with_correction(given.correction) : reduced;
}

// A tensor's methods for elementwise operations and reductions.
export const expressionMethods = Object.assign(
    {},
    ...Operation.list_names().map(name => ({
        [name](...operands) {
            return Expression.call(name, [this, ...operands]);
        },
    })),
    ...SIGNATURES.Tensor.filter(each => each.isReduction).map(signature => ({
        [signature.name](...values) {
            return reduce(signature, this, values);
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
