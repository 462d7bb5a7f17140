// JavaScript lets any property be added to an object. So `optimizer.learning_rate = 0.1` or
// `tensor[0] = 5` would pass, and the library would never hear of it. Here they throw instead.
// So does reading `tensor[0]` or `tensor.length`, whose `undefined` would spread as NaN.

import GTensor from 'gi://GTensor?version=1.0';

import {findReplacement, missingFunctions} from './habits.js';
import SIGNATURES from './signatures.js';

const CLASSES = ['Bundle', 'Expression', 'FileOptions', 'Generator', 'Optimizer', 'Tensor'];

function advise(className, key) {
    const name = key.replace(/[A-Z]/g, letter => `_${letter.toLowerCase()}`);
    const setter = `set_${name === 'lr' ? 'learning_rate' : name}`;

    if (SIGNATURES[className].some(each => each.name === setter))
        return `call ${setter}()`;
    if (className === 'Optimizer')
        return `for a setting, call set_setting(group, '${name}', value)`;
    return className === 'Tensor'
        ? 'to write elements, call assign() or write_at()'
        : 'keep your own data in a WeakMap';
}

// Other keys stay undefined, since `await` and the like look for theirs on any object.
function refuseReading(className, key) {
    const replacement = ['GTensor', 'Tensor'].includes(className) && findReplacement(key);

    if (replacement)
        throw new TypeError(`${className} has no property ${key}: use ${replacement}`);
    if (className === 'Expression' && ['dtype', 'ndim', 'shape', 'size'].includes(key))
        throw new TypeError(`an expression has no ${key} yet: pass that as an argument`);
}

function read(className, target, key, receiver) {
    if (typeof key === 'string' && !(key in target))
        refuseReading(className, key);
    return Reflect.get(target, key, receiver);
}

// A Proxy above the class would slow every `instanceof`, so these are plain getters.
function guardStatics(constructor) {
    const guard = Object.create(Object.getPrototypeOf(constructor));

    for (const key of missingFunctions.keys())
        Object.defineProperty(guard, key, {get: () => refuseReading('Tensor', key)});
    Object.setPrototypeOf(constructor, guard);
}

function guardNamespace() {
    Object.setPrototypeOf(GTensor, new Proxy(Object.create(Object.getPrototypeOf(GTensor)), {
        get: (...access) => read('GTensor', ...access),
    }));
}

// A key that the class doesn't have goes up the chain of prototypes, and meets this.
function makeGuard(className, parent) {
    return new Proxy(Object.create(parent), {
        get: (...access) => read(className, ...access),
        set(target, key, value, receiver) {
            if (typeof key === 'symbol' || key in target)
                return Reflect.set(target, key, value, receiver);
            throw new TypeError(`${className} has no property ${key}: ${advise(className, key)}`);
        },
    });
}

export function guardProperties() {
    for (const name of CLASSES) {
        const {prototype} = GTensor[name];
        Object.setPrototypeOf(prototype, makeGuard(name, Object.getPrototypeOf(prototype)));
    }
    guardStatics(GTensor.Tensor);
    guardNamespace();
}
