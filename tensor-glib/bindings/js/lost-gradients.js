// Notices a gradient that is lost through a Number.
//
// JavaScript converts a tensor in the same way for `loss < 0.1`, which is harmless, and for
// `x.multiply(w * 2)`, which hides w from the backward pass. So the conversion succeeds, and the
// next pass fails if its result may have been computed from that Number. That is so if a plain
// number entered the result after the conversion, and the result has a leaf from before it.
//
// Time is counted in conversions since the last pass. While there are none, calls pay nothing.

import GTensor from 'gi://GTensor?version=1.0';

import {isComplex, isRow} from './nested-arrays.js';

const {Tensor} = GTensor;
const NUMERIC_KINDS = ['Expression', 'GLib.Bytes', 'Scalar', 'Tensor', 'float'];
const FOLDER = new Error().fileName.replace(/[^/]*$/, '');

let now = 0;
// Where the program made the latest conversion.
let place = '';
// For each object made since the first conversion, {leaf, number}: the time of its oldest leaf,
// or else of its own making, and the last time that a plain number entered it.
let histories = new WeakMap();

export function isFollowing() {
    return now > 0;
}

export function noteConversion(tensor) {
    if (!tensor.get_requires_grad() || !GTensor.is_grad_enabled() || tensor.is_graph_freed())
        return;
    const frames = new Error().stack.split('\n');
    place = (frames.find(each => !each.includes(FOLDER)) || '').replace(/^.*?@/, '');
    now++;
}

function timeOfLeaf(value) {
    if (!(value instanceof Tensor) || !value.get_requires_grad())
        return now;
    return histories.has(value) ? histories.get(value).leaf : 0;
}

function timeOfNumber(value) {
    return histories.has(value) ? histories.get(value).number : 0;
}

function holdsNumbers(value) {
    if (Array.isArray(value))
        return value.some(holdsNumbers);
    return typeof value === 'number' || isRow(value) || isComplex(value);
}

// `values` are a call's arguments in C's order, not yet converted.
export function follow(result, {parameters, writes}, receiver, values) {
    const inputs = [receiver, ...values].flat();
    const takesNumber = parameters.some(
        (each, i) => NUMERIC_KINDS.includes(each.kind) && holdsNumbers(values[i]));
    const history = {
        leaf: inputs.reduce((time, each) => Math.min(time, timeOfLeaf(each)), now),
        number: takesNumber ? now
            : inputs.reduce((time, each) => Math.max(time, timeOfNumber(each)), 0),
    };

    for (const each of writes ? [receiver] : [result].flat()) {
        if (typeof each === 'object' && each !== null)
            histories.set(each, history);
    }
}

function checkPass(name, result, targets) {
    const leaves = Array.isArray(targets) ? [result, ...targets] : [result];
    const isLost = leaves.some(each => timeOfLeaf(each) < timeOfNumber(result));

    now = 0;
    histories = new WeakMap();
    if (isLost) {
        throw new TypeError(`${name}: a tensor was used as a Number at ${place}, and a Number ` +
            'has no gradient: compute with multiply() and so on, or read the value with item()');
    }
}

export function guardPasses() {
    for (const name of ['backward', 'gradients', 'value_and_gradients']) {
        const pass = Tensor.prototype[name];

        Tensor.prototype[name] = function (...values) {
            if (isFollowing())
                checkPass(name, this, values[0]);
            return pass.apply(this, values);
        };
    }
}
