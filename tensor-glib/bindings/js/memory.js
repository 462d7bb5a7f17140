// Runs the collector when enough may have become garbage.
//
// To SpiderMonkey a tensor of 10 MB is an object of a few dozen bytes, and GJS has no way to tell
// it otherwise. So each call that gives new objects reports here, and a collection is due when
// either of two budgets is spent: one of bytes, which the library counts, and one of objects.
//
// A collection takes time in proportion to all that the program holds. Both budgets therefore grow
// with what survives, which keeps the total cost linear.

import GLib from 'gi://GLib';
import GTensor from 'gi://GTensor?version=1.0';
import System from 'system';

import {sizeOfBytes} from './leaks.js';

const MIN_BYTES = 64 * 2 ** 20;
// GJS 1.74 searches a list of all its wrappers to add or remove one, so garbage slows every call.
const MIN_OBJECTS = 4000;
// A collection is due when new bytes reach this share of those that survived the last one.
const GROWTH = 0.5;
// The time that a collection takes is the only measure of the JavaScript heap that GJS offers. Each
// microsecond past this many adds to the budgets.
const QUICK_MICROSECONDS = 20000;
const BYTES_PER_MICROSECOND = 2048;
const OBJECTS_PER_MICROSECOND = 2;
// Asking for the bytes in use is a tenth of a small call. After this many calls that each added
// little, only every few calls ask, and any call that ends in another millisecond than the last.
const QUIET_CALLS = 1000;
const QUIET_BYTES = 64 * 2 ** 10;
const CALLS_PER_READING = 8;

const getMemoryInUse = GTensor.get_memory_in_use;
const countedBuffers = new WeakSet();
// The durations of the last few collections. A busy machine makes some longer, so the least counts.
const durations = [0, 0, 0, 0];

let byteLimit = MIN_BYTES;
let objectsLeft = MIN_OBJECTS;
let nQuietCalls = 0;
let lastBytes = 0;
let lastTime = 0;

function timeCollection() {
    const start = GLib.get_monotonic_time();
    System.gc();
    return GLib.get_monotonic_time() - start;
}

// Tells whether any tensor's memory was freed.
export function collect() {
    const before = getMemoryInUse();
    let duration = timeCollection();

    // Freeing garbage takes time too, which must not earn a budget for more garbage.
    if (duration > QUICK_MICROSECONDS)
        duration = Math.min(duration, timeCollection());
    durations.shift();
    durations.push(duration);

    const excess = Math.max(0, Math.min(...durations) - QUICK_MICROSECONDS);
    const survivors = getMemoryInUse();
    byteLimit = survivors + Math.max(MIN_BYTES, GROWTH * survivors, BYTES_PER_MICROSECOND * excess);
    objectsLeft = MIN_OBJECTS + OBJECTS_PER_MICROSECOND * excess;
    lastBytes = survivors;
    return survivors < before;
}

function areBytesSpent() {
    const time = Date.now();

    if (++nQuietCalls > QUIET_CALLS && nQuietCalls % CALLS_PER_READING !== 0 && time === lastTime)
        return false;
    const bytes = getMemoryInUse();

    if (bytes - lastBytes > QUIET_BYTES)
        nQuietCalls = 0;
    lastBytes = bytes;
    lastTime = time;
    return bytes > byteLimit;
}

// Call this after making wrappers of the library's objects.
export function countObjects(count) {
    objectsLeft -= count;
    if (objectsLeft < 0 || areBytesSpent())
        collect();
}

// For memory that the library doesn't count: a GLib.Bytes that isn't a tensor's, or the one that
// GJS is about to make of a typed array.
export function countBytes(bytes) {
    nQuietCalls = 0;
    if (ArrayBuffer.isView(bytes)) {
        byteLimit -= bytes.byteLength;
    } else if (!countedBuffers.has(bytes)) {
        countedBuffers.add(bytes);
        byteLimit -= sizeOfBytes(bytes);
    }
}
