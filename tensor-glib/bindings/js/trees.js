// Values nested in arrays, maps and plain objects.

import {isComplex} from './nested-arrays.js';

export function mapLeaves(tree, change) {
    const mapEntries = entries => entries.map(([key, item]) => [key, mapLeaves(item, change)]);

    if (Array.isArray(tree))
        return tree.map(item => mapLeaves(item, change));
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
