// One method for two C functions. sum() has the *twin* sum_axes(), which takes more, and round()
// has round_decimals(). x.sum() calls the first of its pair, and x.sum(0) the second. The build
// finds the pairs, and gives each such method a form (options.js).

import {arrange, isOptions} from './options.js';
import {describe} from './values.js';

// An array is the weights, unless those are given by name.
function isAxis(values) {
    const last = values[values.length - 1];
    return typeof values[0] === 'number' || typeof values[0] === 'string' ||
        isOptions(last) && 'weights' in last;
}

// Both calls take a receiver and the arguments in C's order. The twin gets undefined for its axes
// if they are all to be reduced and kept. `callTwin` is null for a method that only gains `dtype`.
export function joinTwins(signature, callPlain, callTwin) {
    const {name, form} = signature;
    const indexOf = wanted => form.parameters.findIndex(each => each.name === wanted);
    const shared = signature.parameters.map(
        each => Math.max(indexOf(each.name), indexOf(`${each.name}s`)));
    const [axes, keep] = ['axes', 'keep_dimensions'].map(indexOf);
    const type = form.casts ? form.parameters.length - 1 : -1;
    const added = [...form.parameters.keys()].filter(i => i !== type && !shared.includes(i));
    // In x.average(1, {weights}), the number is an axis, though C starts with the weights.
    const axisFirst = axes > 0 && signature.parameters[0].kind === 'Tensor'
        ? {...form, places: form.places.slice(1)} : null;

    function call(receiver, given) {
        for (let i = 0; i < added.length; i++) {
            if (given[added[i]] !== undefined)
                return callTwin(receiver, given);
        }
        return callPlain(receiver, shared.map(i => given[i]));
    }

    return function (...values) {
        if (values.length === 0)
            return callPlain(this, values);
        const given = arrange(axisFirst !== null && isAxis(values) ? axisFirst : form, values);

        if (axes >= 0 && given[axes] === null)
            given[axes] = undefined;
        // Elsewhere 1 is true, but the writer of x.sum(0, 1) means two axes.
        if (keep >= 0 && given[keep] !== undefined && typeof given[keep] !== 'boolean') {
            throw new TypeError(`${name}: expected a boolean for keepdims, not ` +
                `${describe(given[keep])}; several axes go in an array`);
        }
        if (type < 0 || given[type] === undefined || given[type] === null)
            return call(this, given);
        return call(this.astype(given[type]), given).astype(given[type]);
    };
}
