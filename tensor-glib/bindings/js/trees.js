// Values nested in arrays, maps and plain objects.

import {isComplex} from './nested-arrays.js';

// Gives a container's items and a function that builds such a container, or null for a leaf.
function takeApart(value) {
    const withKeys = (keys, items) => keys.map((key, i) => [key, items[i]]);

    if (Array.isArray(value))
        return {items: value, build: items => items};
    if (value instanceof Map) {
        const keys = [...value.keys()];
        return {items: [...value.values()], build: items => new Map(withKeys(keys, items))};
    }
    if (value && value.constructor === Object && !isComplex(value)) {
        const keys = Object.keys(value);
        const build = items => Object.fromEntries(withKeys(keys, items));
        return {items: Object.values(value), build};
    }
    return null;
}

// Copies the tree with `change` applied to each leaf. An explicit stack allows any depth.
export function mapLeaves(tree, change) {
    const stack = [{items: [tree], mapped: []}];
    const enclosing = new Set();

    while (stack[0].mapped.length === 0) {
        const {container, items, build, mapped} = stack[stack.length - 1];

        if (mapped.length === items.length) {
            enclosing.delete(container);
            stack.pop();
            stack[stack.length - 1].mapped.push(build(mapped));
            continue;
        }
        const item = items[mapped.length];
        const parts = takeApart(item);
        if (parts === null) {
            mapped.push(change(item));
        } else if (enclosing.has(item)) {
            throw new RangeError('an array, a map or an object contains itself');
        } else {
            enclosing.add(item);
            stack.push({container: item, items: parts.items, build: parts.build, mapped: []});
        }
    }
    return stack[0].mapped[0];
}

export function leavesOf(tree) {
    const leaves = [];
    mapLeaves(tree, leaf => leaves.push(leaf));
    return leaves;
}

// A tree like this one, with other leaves.
export function refill(tree, leaves) {
    let next = 0;
    return mapLeaves(tree, () => leaves[next++]);
}
