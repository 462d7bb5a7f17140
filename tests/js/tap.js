// Assertions, and a runner that prints TAP for Meson.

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

export function run() {
    print(`1..${tests.length}`);
    tests.forEach(([name, body], i) => {
        try {
            body();
            print(`ok ${i + 1} ${name}`);
        } catch (error) {
            print(`not ok ${i + 1} ${name}\n${String(error).replace(/^/gm, '# ')}`);
        }
    });
}
