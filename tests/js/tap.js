// Assertions, and a runner that prints TAP for Meson.

import GLib from 'gi://GLib';

const tests = [];

function show(value) {
    if (Array.isArray(value))
        return `[${value.map(show).join(', ')}]`;
    if (typeof value === 'object')
        return show(Object.entries(value));
    return `${typeof value} ${Object.is(value, -0) ? '-0' : value}`;
}

export function test(name, body) {
    tests.push([name, body]);
}

export function assertSame(actual, expected) {
    if (show(actual) !== show(expected))
        throw new Error(`${show(actual)} should be ${show(expected)}`);
}

export function assertThrows(attempt, errorClass, fragment) {
    try {
        attempt();
    } catch (error) {
        if (error instanceof errorClass && error.message.includes(fragment))
            return error;
        throw error;
    }
    throw new Error(`nothing was thrown about "${fragment}"`);
}

export async function assertRejects(promise, accepts) {
    const error = await promise.then(() => new Error('the promise was fulfilled'), each => each);
    if (!accepts(error))
        throw new Error(`it should not have ended with ${error}`);
}

export function assertBelow(actual, bound) {
    if (!(actual < bound))
        throw new Error(`${actual} should be below ${bound}`);
}

// A test may be async. The main loop runs while it waits.
export function run() {
    print(`1..${tests.length}`);
    tests.forEach(([name, body], i) => {
        let report = null;

        new Promise(resolve => resolve(body())).then(
            () => report = `ok ${i + 1} ${name}`,
            error => report = `not ok ${i + 1} ${name}\n${String(error).replace(/^/gm, '# ')}`);
        while (report === null)
            GLib.MainContext.default().iteration(true);
        print(report);
    });
}
