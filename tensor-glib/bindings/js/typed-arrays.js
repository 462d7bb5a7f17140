// Converts between tensors and typed arrays, as blocks of bytes.

import GTensor from 'gi://GTensor?version=1.0';

const {Tensor} = GTensor;

// The first name of each kind of array is the type that such an array holds.
export const TYPED_ARRAYS = {
    i8: Int8Array,
    i16: Int16Array,
    i32: Int32Array,
    i64: BigInt64Array,
    ui8: Uint8Array,
    ui16: Uint16Array,
    ui32: Uint32Array,
    ui64: BigUint64Array,
    f32: Float32Array,
    f64: Float64Array,
    bool: Uint8Array,
    c64: Float32Array,
    c128: Float64Array,
};

export function isTypedArray(value) {
    return ArrayBuffer.isView(value) && !(value instanceof DataView);
}

export function bytesOf(array) {
    return new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
}

export function fromTypedArray(array, shape) {
    const name = array instanceof Uint8ClampedArray
        ? 'ui8'
        : Object.keys(TYPED_ARRAYS).find(each => array instanceof TYPED_ARRAYS[each]);
    if (!name)
        throw new TypeError(`fromTypedArray: expected a typed array, but found ${typeof array}`);
    const flat = Tensor.from_bytes(name, array, [array.length]);
    try {
        return flat.reshape(shape || [array.length]);
    } finally {
        flat.release();
    }
}

export function toTypedArray(tensor) {
    const name = tensor.get_value_data_type().get_name();
    // JavaScript has no arrays of half types.
    const held = name in TYPED_ARRAYS ? name : 'f32';
    const source = held === name ? tensor : tensor.astype(held);
    try {
        // In GJS 1.74, toArray() shares the memory of the GBytes, which must not be written to.
        const {buffer} = source.to_bytes(GTensor.Order.ROW_MAJOR).toArray().slice();
        return new TYPED_ARRAYS[held](buffer);
    } finally {
        if (source !== tensor)
            source.release();
    }
}
