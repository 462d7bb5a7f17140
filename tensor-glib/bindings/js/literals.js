// Keeps the literals that numbers were last turned into. Making an object is most of what a small
// call costs, so x.clip(0, 1) would otherwise take three times as long as x.clip(a, b).

import GTensor from 'gi://GTensor?version=1.0';

import {isWhole} from './nested-arrays.js';
import {toTensor} from './values.js';

const {Scope} = GTensor;
const MAX_LITERALS = 64;

// Each maps a value to {literal, nClosed}, which has the count below as it was at the last use.
const floats = new Map();
const integers = new Map();
let nClosed = 0;
let outermostScope = null;

// Literals that are made during `body` outlive this scope.
export function sparingLiterals(scope, body) {
    if (outermostScope !== null)
        return body();
    outermostScope = scope;
    try {
        return body();
    } finally {
        outermostScope = null;
    }
}

// Only for an operand, which the call neither keeps nor gives back.
export function toLiteral(value, caller, asInteger) {
    // A Map takes -0 for 0.
    if (Object.is(value, -0))
        return toTensor(value, caller, asInteger);
    const cache = asInteger && isWhole(value) ? integers : floats;
    let entry = cache.get(value);

    // A scope that the program opened by itself releases the literals that were made in it.
    if (entry === undefined || entry.nClosed !== nClosed && entry.literal.is_released()) {
        if (cache.size >= MAX_LITERALS)
            cache.clear();
        entry = {literal: toTensor(value, caller, asInteger), nClosed};
        cache.set(value, entry);
        if (outermostScope !== null)
            outermostScope.keep(entry.literal);
    }
    entry.nClosed = nClosed;
    return entry.literal;
}

export function watchScopes() {
    const {close} = Scope.prototype;

    Scope.prototype.close = function () {
        nClosed++;
        close.call(this);
    };
}
