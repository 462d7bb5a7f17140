// Puts the arguments of a call, given by position or by name in a last object, in C's order.
//
// A *form* says how a function is called: {name, parameters, places}. Each parameter has the
// `names` that it answers to, and `places` has the index of the parameter that each position fills.
// For x.std(0, {ddof: 1}), the parameters are those of std_axes and then `dtype`, `places` is [1],
// and the result is [1, 0, undefined, undefined].

import GTensor from 'gi://GTensor?version=1.0';

import {isComplex} from './nested-arrays.js';

const {DataType, Tensor} = GTensor;

export function isOptions(value) {
    if (typeof value !== 'object' || value === null || value instanceof Tensor)
        return false;
    const prototype = Object.getPrototypeOf(value);
    return (prototype === Object.prototype || prototype === null) && !isComplex(value);
}

function listNames(parameters) {
    return parameters.map(each => each.names[0]).join(', ');
}

function refuseSurplus({name, parameters, places}, count) {
    const placed = places.map(i => parameters[i]);
    const others = parameters.filter(each => !placed.includes(each));
    const most = places.length === 0 ? 'no arguments'
        : `at most ${places.length} argument${places.length > 1 ? 's' : ''} (${listNames(placed)})`;
    const more = others.length > 0 ? `, and by name {${listNames(others)}}` : '';
    const list = placed.find(each => each.isList);
    const advice = list ? `; pass ${list.names[0]} as one array` : '';

    return new TypeError(`${name}: takes ${most}${more}, but got ${count}${advice}`);
}

function findParameter(parameters, key) {
    for (let i = 0; i < parameters.length; i++) {
        if (parameters[i].names.includes(key))
            return i;
    }
    return -1;
}

function addOptions({name, parameters}, options, given) {
    const keys = Object.keys(options);

    for (let i = 0; i < keys.length; i++) {
        const key = keys[i];
        const index = findParameter(parameters, key);

        if (index < 0) {
            const known = parameters.length > 0 ? `known: ${listNames(parameters)}` : 'it has none';
            throw new TypeError(`${name}: unknown option '${key}' (${known})`);
        }
        if (options[key] === undefined)
            continue;
        if (given[index] !== undefined)
            throw new TypeError(`${name}: ${parameters[index].names[0]} is given twice`);
        given[index] = options[key];
    }
}

// A parameter that gets no argument is left undefined.
export function arrange(form, values) {
    const {parameters, places} = form;
    const options = values.length > 0 && isOptions(values[values.length - 1]);
    const count = options ? values.length - 1 : values.length;
    const given = new Array(parameters.length);

    if (count > places.length)
        throw refuseSurplus(form, count);
    for (let i = 0; i < count; i++)
        given[places[i]] = values[i];
    if (options)
        addOptions(form, values[count], given);
    return given;
}

function mayBeType(value) {
    return value === undefined || value === null || typeof value === 'string' ||
        value instanceof DataType;
}

// Makes the function that arranges the arguments of a plain signature. Where C starts with a type
// that has a default, the type may come last instead, as in zeros([2, 3], 'f32').
export function makeArranger({name, parameters}) {
    const places = [...parameters.keys()];
    const form = {name, parameters, places};
    const [first, second] = parameters;

    if (second === undefined || first.kind !== 'DataType' || !('default' in first)) {
        return values => values.length > places.length ||
            values.length > 0 && isOptions(values[values.length - 1])
            ? arrange(form, values) : values;
    }
    const typeLast = {name, parameters, places: [...places.slice(1), 0]};
    const isRange = second.name === 'start' && 'default' in second;
    const isMatrix = second.name === 'n_rows';

    return values => {
        const given = arrange(mayBeType(values[0]) ? form : typeLast, values);

        // The only number in arange(5) is the stop.
        if (isRange && given[2] === undefined && values.includes(given[1]))
            given.splice(1, 2, undefined, given[1]);
        // And eye(3) is square.
        if (isMatrix && given[2] === undefined)
            given[2] = given[1];
        return given;
    };
}
