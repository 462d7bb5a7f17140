// A Number becomes a float whatever its value, so that no result's type depends on whether a number
// happens to be whole. The exceptions are the arguments that must be integers, such as indices.
// This file tells which those are.

import GTensor from 'gi://GTensor?version=1.0';

import {findShape} from './nested-arrays.js';

const {IntegerDataType, Operation, Tensor} = GTensor;

const ALWAYS = ['counts', 'index', 'indices', 'range'];
// In a kernel program, these store to something whose type is declared.
const STORES = ['add_assign', 'add_store', 'atomic'];
const BITWISE = new Set(Operation.list_names().filter(name => name.startsWith('bitwise')));

function holdsIntegers(tensor) {
    return tensor instanceof Tensor && tensor.get_value_data_type() instanceof IntegerDataType;
}

// Gives true, false, or a test of the call's receiver and all its arguments, not yet converted.
export function findIntegerTest({name: caller, writes}, parameter) {
    if (ALWAYS.includes(parameter.name) || BITWISE.has(caller) || STORES.includes(caller))
        return true;
    // A scatter writes too, but to a copy.
    if (writes || caller.startsWith('scatter'))
        return holdsIntegers;

    switch (caller) {
    case 'add_tensor':
        return true;
    case 'add_let':
    case 'add_var':
        return (receiver, values) => values[1] !== null && values[1] !== undefined;
    case 'call':
        return (receiver, values) => BITWISE.has(values[0]) || holdsIntegers(values[2]);
    // Labels have an axis less than the scores, and probabilities don't.
    case 'cross_entropy':
    case 'cross_entropy_full':
        return parameter.name === 'target' &&
            ((receiver, values) => findShape(values[0]).length < receiver.get_n_dimensions());
    default:
        return false;
    }
}
