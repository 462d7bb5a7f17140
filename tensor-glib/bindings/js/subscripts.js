// Turns an array of index entries into a Subscript.

import GTensor from 'gi://GTensor?version=1.0';

import {isRow} from './nested-arrays.js';
import {describe} from './values.js';

const {Subscript, Tensor} = GTensor;
const FIRST = -(2n ** 63n);
const LAST = 2n ** 63n - 1n;

function isSlice(entry) {
    return describe(entry) === 'object' && Object.getPrototypeOf(entry) === Object.prototype &&
        Object.keys(entry).every(key => ['start', 'stop', 'step'].includes(key));
}

function addSlice(subscript, {start, stop, step = 1}) {
    const [from, to] = step < 0 ? [LAST, FIRST] : [FIRST, LAST];
    subscript.add_slice(start === undefined ? from : start, stop === undefined ? to : stop, step);
}

function add(subscript, entry) {
    if (typeof entry === 'number' || typeof entry === 'bigint')
        subscript.add_index(entry);
    else if (entry instanceof Tensor || isRow(entry))
        subscript.add_tensor(entry);
    else if (entry === 'new_axis')
        subscript.add_new_axis();
    else if (entry === 'ellipsis')
        subscript.add_ellipsis();
    else if (isSlice(entry))
        addSlice(subscript, entry);
    else
        throw new TypeError(`index: this ${describe(entry)} isn't an index`);
}

export function toSubscript(entries, caller) {
    if (entries instanceof Subscript)
        return entries;
    if (!Array.isArray(entries))
        throw new TypeError(`${caller}: expected an array of indices, not ${describe(entries)}`);
    const subscript = Subscript.new();
    for (const entry of entries)
        add(subscript, entry);
    return subscript;
}
