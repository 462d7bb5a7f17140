// Values nested in arrays, maps and plain objects.

import {isComplex} from './nested-arrays.js';

// Far beyond any model's parameters, and well within the stack.
const MAX_DEPTH = 256;

export function mapLeaves(tree, change, depth = 0) {
    if (depth > MAX_DEPTH)
        throw new RangeError(`the values contain themselves or are more than ${MAX_DEPTH} deep`);
    const mapItem = item => mapLeaves(item, change, depth + 1);
    const mapEntries = entries => entries.map(([key, item]) => [key, mapItem(item)]);

    if (Array.isArray(tree))
        return tree.map(mapItem);
    if (tree instanceof Map)
        return new Map(mapEntries([...tree]));
    if (tree && tree.constructor === Object && !isComplex(tree))
        return Object.fromEntries(mapEntries(Object.entries(tree)));
    return change(tree);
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
