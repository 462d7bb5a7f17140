// Puts a conversion of arguments in front of the library's functions. It reads their signatures
// from the typelib, so whatever the library gains takes plain values with no code here.

import GI from 'gi://GIRepository?version=2.0';
import GTensor from 'gi://GTensor?version=1.0';

import {DEFAULTS} from './defaults.js';
import {toBundle} from './files.js';
import {isRow} from './nested-arrays.js';
import {toSubscript} from './subscripts.js';
import {bytesOf, isTypedArray} from './typed-arrays.js';
import {toExpression} from './trace.js';
import {SymbolicError, describe, toDataType, toDevice, toScalar, toTensor} from './values.js';

const AXES = ['axis', 'axes', 'axis1', 'axis2', 'sources'];
const CONVERSIONS = {
    Bundle: value => value instanceof Map ? toBundle(value) : value,
    Bytes: value => isTypedArray(value) ? bytesOf(value) : value,
    DataType: toDataType,
    Device: toDevice,
    Expression: toExpression,
    Scalar: toScalar,
    Subscript: toSubscript,
    Tensor: toTensor,
};

function range(length) {
    return Array.from({length}, (_, i) => i);
}

function kindOf(type) {
    const tag = GI.type_info_get_tag(type);
    return tag === GI.TypeTag.INTERFACE
        ? GI.type_info_get_interface(type).get_name()
        : GI.type_tag_to_string(tag);
}

// The parameters that are converted: neither results, the lengths of arrays, nor a callback.
function findParameters(info) {
    const count = GI.callable_info_get_n_args(info);
    const all = range(count).map(i => GI.callable_info_get_arg(info, i));
    const lengths = all.map(each => GI.type_info_get_array_length(GI.arg_info_get_type(each)));

    return all.filter((each, i) => {
        const isCallback = ['callback', 'user_data', 'destroy'].includes(each.get_name());
        return GI.arg_info_get_direction(each) === GI.Direction.IN && !lengths.includes(i) &&
            !isCallback;
    }).map(each => {
        const type = GI.arg_info_get_type(each);
        const isList = GI.type_info_get_tag(type) === GI.TypeTag.ARRAY;
        const kind = kindOf(isList ? GI.type_info_get_param_type(type, 0) : type);
        return {name: each.get_name(), kind, isList, nullable: GI.arg_info_may_be_null(each)};
    });
}

// GJS would make 0 of a string or NaN, and truncate a fraction.
function toInteger(value, {name}, caller, subject) {
    if (typeof value === 'string' && AXES.includes(name) && subject instanceof GTensor.Tensor)
        return subject.find_axis(value);
    if (typeof value === 'bigint' || Number.isInteger(value))
        return value;
    const found = typeof value === 'number' ? value : describe(value);
    throw new TypeError(`${caller}: expected an integer for ${name}, but found ${found}`);
}

// GJS would make 0 of a string.
function toMember(value, {kind, name}, caller) {
    const choices = Object.keys(GTensor[kind]).filter(key => /^[A-Z]/.test(key));
    if (choices.includes(value.toUpperCase()))
        return GTensor[kind][value.toUpperCase()];
    throw new TypeError(
        `${caller}: ${name} is '${value}', not one of ${choices.join(', ').toLowerCase()}`);
}

function convertOne(value, parameter, caller, subject) {
    const {kind, name} = parameter;

    if (kind in CONVERSIONS)
        return CONVERSIONS[kind](value, caller);
    if (typeof value === 'string' && typeof GTensor[kind] === 'object')
        return toMember(value, parameter, caller);
    if (/^gu?int/.test(kind))
        return toInteger(value, parameter, caller, subject);
    if ((kind === 'gdouble' || kind === 'gfloat') && typeof value !== 'number')
        throw new TypeError(`${caller}: expected a number for ${name}, not ${describe(value)}`);
    return value;
}

function convert(value, parameter, caller, subject) {
    const {name, isList, nullable} = parameter;

    if (value === undefined && name === 'keep_dimensions')
        return false;
    if (value === undefined && (isList || !nullable))
        throw new TypeError(`${caller}: ${name} is missing`);
    if (nullable && (value === undefined || value === null))
        return isList ? [] : null;
    if (!isList)
        return convertOne(value, parameter, caller, subject);
    if (!isRow(value))
        throw new TypeError(`${caller}: expected an array for ${name}, not ${describe(value)}`);
    return Array.from(value, item => convertOne(item, parameter, caller, subject));
}

function converter(name, info) {
    let parameters;

    return (receiver, values) => {
        parameters = parameters || findParameters(info);
        if (values.length > parameters.length) {
            throw new TypeError(
                `${name}: takes ${parameters.length} arguments, but got ${values.length}`);
        }
        // In concat and stack, names are those of the first tensor.
        const isStatic = typeof receiver === 'function';
        const subject = isStatic && isRow(values[0]) ? values[0][0] : receiver;
        return parameters.map((each, i) => {
            const value = values[i] === undefined ? (DEFAULTS[name] || {})[each.name] : values[i];
            return convert(value, each, name, subject);
        });
    };
}

function wrap(owner, name, info) {
    const raw = owner[name];
    const convertAll = converter(name, info);

    owner[name] = function (...values) {
        try {
            return raw.apply(this, convertAll(this, values));
        } catch (error) {
            if (error instanceof SymbolicError && GTensor.Operation.list_names().includes(name))
                return toExpression(this, name)[name](...values);
            throw error;
        }
    };
}

// Without a callback as its last argument, it gives a promise of what `finish` returns.
function wrapAsync(owner, name, info, finish) {
    const raw = owner[name];
    const convertAll = converter(name, info);

    owner[name] = function (...values) {
        const start = callback => raw.call(this, ...convertAll(this, values), callback);

        if (typeof values[values.length - 1] === 'function')
            return start(values.pop());
        return new Promise((resolve, reject) => start((source, result) => {
            try {
                resolve(finish(this, result));
            } catch (error) {
                reject(error);
            }
        }));
    };
}

function methodsOf(className) {
    const classInfo = GI.Repository.get_default().find_by_name('GTensor', className);
    const count = GI.object_info_get_n_methods(classInfo);
    return range(count).map(i => GI.object_info_get_method(classInfo, i));
}

function isMethod(info) {
    return GI.function_info_get_flags(info) & GI.FunctionInfoFlags.IS_METHOD;
}

export function wrapMethods(className) {
    for (const info of methodsOf(className)) {
        const name = info.get_name();

        // A plain number is never equal to a tensor, and shouldn't be made into one.
        if (name !== 'equal' && !name.endsWith('_async'))
            wrap(isMethod(info) ? GTensor[className].prototype : GTensor[className], name, info);
    }
}

function wrapPairs(holder, functions) {
    for (const info of functions.filter(each => each.get_name().endsWith('_async'))) {
        const name = info.get_name();
        const end = functions.find(each => each.get_name() === name.replace(/async$/, 'finish'));
        const finish = (self, result) => (isMethod(end) ? self : holder)[end.get_name()](result);

        wrapAsync(isMethod(info) ? holder.prototype : holder, name, info, finish);
    }
}

// Does every pair of an _async and a _finish function, in the namespace and its classes.
export function wrapAsyncFunctions() {
    const repository = GI.Repository.get_default();
    const count = repository.get_n_infos('GTensor');
    const all = range(count).map(i => repository.get_info('GTensor', i));

    wrapPairs(GTensor, all.filter(info => info.get_type() === GI.InfoType.FUNCTION));
    for (const info of all.filter(each => each.get_type() === GI.InfoType.OBJECT))
        wrapPairs(GTensor[info.get_name()], methodsOf(info.get_name()));
}
