// Turns an array of index entries into a Subscript.

import GTensor from 'gi://GTensor?version=1.0';

import {isRow} from './nested-arrays.js';
import {describe} from './values.js';

const {Subscript, Tensor} = GTensor;
const FIRST = -(2n ** 63n);
const LAST = 2n ** 63n - 1n;
const KINDS_OF_INDEX =
    'use an integer, {start, stop, step}, an array, a tensor, \'new_axis\' or \'ellipsis\'';
const MAX_SUBSCRIPTS = 256;

// The latest subscripts that have no tensors in them, by their text.
const subscripts = new Map();

export function isSlice(entry) {
    return typeof entry === 'object' && entry !== null &&
        Object.getPrototypeOf(entry) === Object.prototype &&
        Object.keys(entry).every(key => key === 'start' || key === 'stop' || key === 'step');
}

export function findEnds({start, stop, step = 1}) {
    const [from, to] = step < 0 ? [LAST, FIRST] : [FIRST, LAST];
    return [start === undefined ? from : start, stop === undefined ? to : stop, step];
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
        subscript.add_slice(...findEnds(entry));
    else
        throw new TypeError(`index: this ${describe(entry)} isn't an index: ${KINDS_OF_INDEX}`);
}

function isEnd(value) {
    return value === undefined || typeof value === 'number';
}

// Gives null for entries that aren't all plain.
function toText(entries) {
    let text = '';

    for (let i = 0; i < entries.length; i++) {
        const entry = entries[i];

        if (typeof entry === 'number' || entry === 'new_axis' || entry === 'ellipsis')
            text += `${entry},`;
        else if (isSlice(entry) && isEnd(entry.start) && isEnd(entry.stop) && isEnd(entry.step))
            text += `${entry.start}:${entry.stop}:${entry.step},`;
        else
            return null;
    }
    return text;
}

function build(entries) {
    const subscript = Subscript.new();
    for (const entry of entries)
        add(subscript, entry);
    return subscript;
}

export function toSubscript(entries, caller) {
    if (entries instanceof Subscript)
        return entries;
    if (!Array.isArray(entries))
        throw new TypeError(`${caller}: expected an array of indices, not ${describe(entries)}`);
    const text = toText(entries);
    let subscript = subscripts.get(text);

    if (subscript === undefined) {
        subscript = build(entries);
        if (subscripts.size >= MAX_SUBSCRIPTS)
            subscripts.clear();
        if (text !== null)
            subscripts.set(text, subscript);
    }
    return subscript;
}
