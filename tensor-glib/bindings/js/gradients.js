// Gradients of functions, noGrad(), and functions with a backward rule of their own.
//
// C decides how a function is differentiated, in gtensor_to_variable() and
// gtensor_value_and_gradients(). This module only flattens the arguments and calls the function.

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

function toVariable(value) {
    return (value instanceof Tensor ? value : Tensor.fromArray(value)).to_variable();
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
        // C refuses this too, but not with a RangeError.
        if (result.get_size() !== 1) {
            throw new RangeError(
                `grad: the function gave shape [${result.shape}], not a single value`);
        }
        const [value, ...flat] = result.value_and_gradients(leavesOf(trees));
        const gradients = refill(trees, flat);
        return [value, Array.isArray(argnums) ? gradients : gradients[0]];
    };
}

export function grad(body, argnums = 0) {
    const both = valueAndGrad(body, argnums);
    return (...values) => both(...values)[1];
}

// Makes the rule in a function of its own, since a closure in customGradient() would keep all of
// that call's tensors alive. In `constants`, the class Tensor marks the place of each tensor.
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
        // If the result requires a gradient, the function captured a tensor that does. That result
        // becomes an extra input, so that the rule can refuse a pass that needs it.
        const captured = computed.get_requires_grad() ? [computed] : [];
        const result = captured.length > 0 ? computed.detach() : computed;
        return result.with_gradient_rule(
            [...inputs, ...captured], [result, ...inputs], makeBackward(rule, constants));
    };
}
