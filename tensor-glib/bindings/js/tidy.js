// The function form of a scope.

import GTensor from 'gi://GTensor?version=1.0';
import System from 'system';

// A released tensor still has a wrapper, whose size the collector doesn't see either. In a loop
// that never returns to the main loop, over 100 MB of those would pile up, and slow every call.
const SCOPES_PER_COLLECTION = 500;

let scopesClosed = 0;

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
    const scope = new GTensor.Scope();
    try {
        const result = body(scope);
        if (result instanceof Promise)
            throw new TypeError('tidy: the function must not be async, since a scope can\'t wait');
        keepWithin(scope, result);
        return result;
    } finally {
        scope.close();
        if (++scopesClosed % SCOPES_PER_COLLECTION === 0)
            System.gc();
    }
}
