// Gradients of functions, switching their recording off, and rules of one's own.

import GTensor from 'gi://GTensor?version=1.0';

import {isTracing} from './trace.js';
import {leavesOf, mapLeaves, refill} from './trees.js';
import {toTensor} from './values.js';

const {Tensor} = GTensor;

function recording(enabled, body) {
    if (isTracing())
        throw new TypeError('gradients can\'t be controlled inside a fused function');
    const wasEnabled = GTensor.set_grad_enabled(enabled);
    try {
        const result = body();
        if (result instanceof Promise)
            throw new TypeError('the function must not be async, since gradient mode can\'t wait');
        return result;
    } finally {
        GTensor.set_grad_enabled(wasEnabled);
    }
}

export function noGrad(body) {
    return recording(false, body);
}

// A copy, so that other uses of the same tensor count as constants.
function toVariable(value) {
    const copy = value instanceof Tensor
        ? value.astype(value.get_value_data_type())
        : Tensor.fromArray(value);
    copy.set_requires_grad(true);
    return copy;
}

// Gives the value, and then each gradient. They are recorded only if something can use that.
function differentiate(value, variables) {
    if (value.get_size() !== 1)
        throw new RangeError(`grad: the function gave shape [${value.shape}], not a single value`);
    if (!value.get_requires_grad())
        return [value, ...variables.map(each => each.zeros_like())];
    const records = GTensor.is_grad_enabled() && !value.depends_only_on(variables);
    return [records ? value : value.detach(), ...value.gradients(variables, null, false, records)];
}

export function valueAndGrad(body, argnums = 0) {
    return (...values) => {
        const trees = [argnums].flat().map(place => {
            if (!(place in values))
                throw new RangeError(`grad: there is no argument ${place}`);
            values[place] = mapLeaves(values[place], toVariable);
            return values[place];
        });
        const result = toTensor(recording(true, () => body(...values)), 'grad');
        const [value, ...flat] = differentiate(result, leavesOf(trees));
        const gradients = refill(trees, flat);
        return [value, Array.isArray(argnums) ? gradients : gradients[0]];
    };
}

export function grad(body, argnums = 0) {
    const both = valueAndGrad(body, argnums);
    return (...values) => both(...values)[1];
}

// Made apart from the call, since a closure would keep all of the call's tensors alive.
function makeBackward(rule, constants) {
    return context => {
        if (context.needs_gradient(constants.filter(each => each === Tensor).length)) {
            throw new TypeError('customGradient: the function captured a tensor that requires a ' +
                'gradient; pass it as an argument, or detach it');
        }
        let next = 1;
        const values = constants.map(each => each === Tensor ? context.get_saved(next++) : each);
        const outputGradient = context.get_output_gradient();
        const gradients = [rule(outputGradient, context.get_saved(0), ...values)].flat();

        constants.flatMap((each, i) => each === Tensor ? [gradients[i]] : []).forEach((each, i) => {
            if (each !== null && each !== undefined)
                context.set_input_gradient(i, each);
        });
    };
}

export function customGradient(body, rule) {
    return (...values) => {
        const inputs = values.filter(each => each instanceof Tensor);
        const constants = values.map(each => each instanceof Tensor ? Tensor : each);
        if (leavesOf(constants).some(each => each instanceof Tensor && each.get_requires_grad()))
            throw new TypeError('a tensor that requires a gradient must be an argument by itself');
        const detached = values.map(
            each => each instanceof Tensor && each.get_requires_grad() ? each.detach() : each);
        const computed = toTensor(
            recording(GTensor.is_grad_enabled(), () => body(...detached)), 'customGradient');
        // Only a captured tensor can have made the result require a gradient.
        const captured = computed.get_requires_grad() ? [computed] : [];
        const result = captured.length > 0 ? computed.detach() : computed;
        return result.with_gradient_rule(
            [...inputs, ...captured], [result, ...inputs], makeBackward(rule, constants));
    };
}
