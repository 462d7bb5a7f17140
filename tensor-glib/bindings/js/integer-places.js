// A Number is a float whatever its value, so that no result's type depends on whether a number
// happens to be whole. This tells where only an integer can stand, and a whole Number is one.

import GTensor from 'gi://GTensor?version=1.0';

import {findShape} from './nested-arrays.js';

const {IntegerDataType, Operation, Tensor} = GTensor;

const ALWAYS = ['counts', 'index', 'indices', 'range'];
const WRITES = ['add_at', 'assign', 'put_along_axis', 'put_masked', 'scatter', 'scatter_add',
    'write_at'];
// In a kernel program, these store to something whose type is declared.
const STORES = ['add_assign', 'add_store', 'atomic'];
const BITWISE = new Set(Operation.list_names().filter(name => name.startsWith('bitwise')));

function holdsIntegers(tensor) {
    return tensor instanceof Tensor && tensor.get_value_data_type() instanceof IntegerDataType;
}

// `values` are all of the call's arguments, not yet converted.
export function takesIntegers(caller, parameter, receiver, values) {
    if (ALWAYS.includes(parameter) || BITWISE.has(caller) || STORES.includes(caller))
        return true;
    if (WRITES.includes(caller))
        return holdsIntegers(receiver);

    switch (caller) {
    case 'add_tensor':
        return true;
    case 'add_let':
    case 'add_var':
        return values[1] !== null && values[1] !== undefined;
    case 'call':
        return BITWISE.has(values[0]) || holdsIntegers(values[2]);
    // Labels have an axis less than the scores, and probabilities don't.
    case 'cross_entropy':
        return findShape(values[0]).length < receiver.get_n_dimensions();
    default:
        return false;
    }
}
