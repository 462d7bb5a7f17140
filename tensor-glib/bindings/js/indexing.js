// Short cuts for the commonest indices, which need no Subscript. Making that object would cost as
// much as the call itself.

import GTensor from 'gi://GTensor?version=1.0';

import {findEnds, isSlice} from './subscripts.js';

const {Tensor} = GTensor;

function areIntegers(entries) {
    for (let i = 0; i < entries.length; i++) {
        if (!Number.isSafeInteger(entries[i]))
            return false;
    }
    return true;
}

function at(...entries) {
    if (areIntegers(entries))
        return this.read_at_integers(entries);
    if (entries.length === 1 && isSlice(entries[0]))
        return this.slice_axis(0, ...findEnds(entries[0]));
    return this.read_at(entries);
}

// A whole Number goes to set_element as an integer, and every float type's range has these.
function isSafeElement(value) {
    return typeof value === 'number' && (Math.abs(value) < 2 ** 15 || !Number.isInteger(value));
}

export function addIndexing() {
    const write = Tensor.prototype.write_at;

    Object.defineProperty(Tensor.prototype, 'at', {value: at, configurable: true, writable: true});
    Tensor.prototype.write_at = function (...values) {
        const entries = values[0];
        const value = values[1];
        const isElement = values.length === 2 && isSafeElement(value) && Array.isArray(entries) &&
            areIntegers(entries) && entries.length === this.get_n_dimensions();

        return isElement ? this.set_element(entries, value) : write.apply(this, values);
    };
}
