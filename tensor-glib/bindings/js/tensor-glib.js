// The introspected GTensor namespace, with what GJS adds to it.

import GTensor from 'gi://GTensor?version=1.0';

import {fromArray, toArray} from './nested-arrays.js';

/**
 * Makes a mutable tensor from a value, or from nested arrays or typed arrays of values. A value is
 * a boolean, a number, a BigInt or a complex `{real, imag}`.
 *
 * Throws RangeError for ragged arrays or an integer that the type can't hold, and TypeError for
 * what isn't a value of a suitable kind.
 *
 * @param {*} data - the values; numbers are truncated for an integer type
 * @param {?GTensor.DataType} [dataType] - by default bool for booleans, i64 or else ui64 for
 *   BigInts, f64 for numbers and c128 for complex values
 * @returns {GTensor.Tensor} the tensor
 */
GTensor.Tensor.fromArray = (data, dataType = null) => fromArray(data, dataType);

/**
 * Copies the elements out. Those of i64 and ui64 are BigInts, and complex ones `{real, imag}`.
 *
 * @returns {*} nested arrays; for a 0-d tensor, the value
 */
GTensor.Tensor.prototype.toArray = function () {
    return toArray(this);
};

export default GTensor;
