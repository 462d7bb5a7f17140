// GJS rounds a 64-bit result to a Number. These getters give a Number only where that is exact, and
// past 2^53 a BigInt.

import GObject from 'gi://GObject';
import GTensor from 'gi://GTensor?version=1.0';

const {Generator, Scalar, Tensor} = GTensor;

function narrow(integer) {
    return Number.isSafeInteger(Number(integer)) ? Number(integer) : integer;
}

// Reads a 64-bit property as text, so that GJS can't round it.
function readProperty(object, name, type) {
    const value = new GObject.Value();

    value.init(type);
    object.get_property(name, value);
    return BigInt(GObject.strdup_value_contents(value));
}

function replace(prototype, name, makeGetter) {
    prototype[name] = makeGetter(prototype[name]);
}

function mendScalarGetter(name, type) {
    replace(Scalar.prototype, name, () => function () {
        return narrow(Tensor.full(this.get_data_type(), [], this).astype(type).item());
    });
}

// All the lengths multiply to less than 2^63, so at most one is past 2^53.
function mendShape(tensor, shape) {
    const others = shape.filter(Number.isSafeInteger).reduce((a, b) => a * BigInt(b), 1n);

    if (others === 0n)
        throw new RangeError('get_shape: this empty tensor has an axis that is longer than 2^53');
    return shape.map(n => Number.isSafeInteger(n) ? n : BigInt(tensor.get_size()) / others);
}

export function mendGetters() {
    for (const name of ['counter', 'seed']) {
        replace(Generator.prototype, `get_${name}`, () => function () {
            return narrow(readProperty(this, name, GObject.TYPE_UINT64));
        });
        Object.defineProperty(Generator.prototype, name, {
            get() {
                return this[`get_${name}`]();
            },
        });
    }
    mendScalarGetter('get_int64', 'i64');
    mendScalarGetter('get_uint64', 'ui64');
    replace(Tensor.prototype, 'to_int64s', () => function () {
        const integers = this.detach().astype('i64');
        try {
            return Array.from(integers.toTypedArray(), narrow);
        } finally {
            integers.release();
        }
    });
    replace(Tensor.prototype, 'get_size', rounded => function (...values) {
        const size = rounded.apply(this, values);
        return Number.isSafeInteger(size) ? size : readProperty(this, 'size', GObject.TYPE_INT64);
    });
    Object.defineProperty(Tensor.prototype, 'size', {get: Tensor.prototype.get_size});
    replace(Tensor.prototype, 'get_shape', rounded => function (...values) {
        const shape = rounded.apply(this, values);
        return shape.every(Number.isSafeInteger) ? shape : mendShape(this, shape);
    });
}
