// JavaScript lets any property be added to an object. So `optimizer.learning_rate = 0.1` or
// `tensor[0] = 5` would pass, and the library would never hear of it. Here they throw instead.

import GTensor from 'gi://GTensor?version=1.0';

import SIGNATURES from './signatures.js';

const CLASSES = ['Bundle', 'Expression', 'FileOptions', 'Generator', 'Optimizer', 'Tensor'];

function advise(className, key) {
    const setter = `set_${key.replace(/[A-Z]/g, letter => `_${letter.toLowerCase()}`)}`;

    if (SIGNATURES[className].some(each => each.name === setter))
        return `call ${setter}()`;
    return className === 'Tensor'
        ? 'to write elements, call assign() or write_at()'
        : 'keep your own data in a WeakMap';
}

// An assignment that no setter of the class takes goes up the chain of prototypes, and meets this.
function makeGuard(className, parent) {
    return new Proxy(Object.create(parent), {
        set(target, key, value, receiver) {
            if (typeof key === 'symbol' || key in target)
                return Reflect.set(target, key, value, receiver);
            throw new TypeError(`a ${className} has no property ${key}: ${advise(className, key)}`);
        },
    });
}

export function guardAssignments() {
    for (const name of CLASSES) {
        const {prototype} = GTensor[name];
        Object.setPrototypeOf(prototype, makeGuard(name, Object.getPrototypeOf(prototype)));
    }
}
