// The function form of a scope.

import GTensor from 'gi://GTensor?version=1.0';

import {sparingLiterals} from './literals.js';

function contents(value) {
    if (value instanceof Map || value instanceof Set)
        return value.values();
    return ArrayBuffer.isView(value) ? [] : Object.values(value);
}

function keepWithin(scope, result) {
    // A set's iterator also visits what is added on the way, and each object once.
    const found = new Set([result]);

    for (const value of found) {
        if (value instanceof GTensor.Tensor) {
            scope.keep(value);
        } else if (typeof value === 'object' && value !== null) {
            for (const item of contents(value))
                found.add(item);
        }
    }
}

export function tidy(body) {
    const scope = GTensor.Scope.new();
    try {
        const result = sparingLiterals(scope, () => body(scope));
        if (result instanceof Promise)
            throw new TypeError('tidy: the function must not be async, since a scope can\'t wait');
        keepWithin(scope, result);
        return result;
    } finally {
        scope.close();
    }
}
