// Puts a conversion of arguments in front of the library's functions. It reads their signatures
// from the typelib, so whatever the library gains takes plain values with no code here.

import GI from 'gi://GIRepository?version=2.0';
import GTensor from 'gi://GTensor?version=1.0';

import {isRow} from './nested-arrays.js';
import {toSubscript} from './subscripts.js';
import {bytesOf, isTypedArray} from './typed-arrays.js';
import {describe, toDataType, toScalar, toTensor} from './values.js';

const AXES = ['axis', 'axes', 'axis1', 'axis2', 'sources'];
const CONVERSIONS = {
    Bytes: value => isTypedArray(value) ? bytesOf(value) : value,
    DataType: toDataType,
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

// The parameters that JavaScript passes: neither results nor the lengths of arrays.
function findParameters(info) {
    const count = GI.callable_info_get_n_args(info);
    const all = range(count).map(i => GI.callable_info_get_arg(info, i));
    const lengths = all.map(each => GI.type_info_get_array_length(GI.arg_info_get_type(each)));

    return all.filter((each, i) => {
        return GI.arg_info_get_direction(each) === GI.Direction.IN && !lengths.includes(i);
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

function convertOne(value, parameter, caller, subject) {
    const {kind, name} = parameter;

    if (kind in CONVERSIONS)
        return CONVERSIONS[kind](value, caller);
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

function wrap(owner, name, info) {
    const raw = owner[name];
    let parameters;

    owner[name] = function (...values) {
        parameters = parameters || findParameters(info);
        if (values.length > parameters.length) {
            throw new TypeError(
                `${name}: takes ${parameters.length} arguments, but got ${values.length}`);
        }
        // In concat and stack, names are those of the first tensor.
        const subject = typeof this === 'function' && isRow(values[0]) ? values[0][0] : this;
        const converted = parameters.map((each, i) => convert(values[i], each, name, subject));
        return raw.apply(this, converted);
    };
}

export function wrapMethods(className) {
    const classInfo = GI.Repository.get_default().find_by_name('GTensor', className);

    for (const i of range(GI.object_info_get_n_methods(classInfo))) {
        const info = GI.object_info_get_method(classInfo, i);
        const isMethod = GI.function_info_get_flags(info) & GI.FunctionInfoFlags.IS_METHOD;
        const name = info.get_name();

        // A plain number is never equal to a tensor, and shouldn't be made into one.
        if (name !== 'equal')
            wrap(isMethod ? GTensor[className].prototype : GTensor[className], name, info);
    }
}
