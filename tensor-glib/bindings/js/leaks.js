// Stops two leaks in GJS 1.74, which Debian 12 has. On later versions nothing here has any effect.

import GTensor from 'gi://GTensor?version=1.0';
import System from 'system';

// That GJS never drops the references that come with an array of objects. Dropping one twice would
// crash, so this inspects such an array and doesn't trust the version number.
const leaksArrays = System.refcount(GTensor.Tensor.broadcast_arrays([new GTensor.Tensor()])[0]) > 1;

// Each C method of a GLib.Bytes takes a reference to it for good. toArray() doesn't, and in these
// versions it doesn't copy either.
const leaksBytes = System.version < 17700;

export function dropSpareReferences(objects) {
    if (leaksArrays)
        objects.forEach(each => each.unref());
}

export function sizeOfBytes(bytes) {
    return leaksBytes ? bytes.toArray().length : bytes.get_size();
}

const BYTES_METHODS = {
    get_size: {
        value() {
            return sizeOfBytes(this);
        },
    },
    get_data: {
        value() {
            return this.toArray().slice();
        },
    },
};

// Makes the usual ways to read a GLib.Bytes of the library's safe.
export function mendBytes(bytes) {
    if (leaksBytes)
        Object.defineProperties(bytes, BYTES_METHODS);
}
