// What users of arrays, TensorFlow.js, NumPy and PyTorch type by habit, and what to tell them.

import GTensor from 'gi://GTensor?version=1.0';

import SIGNATURES from './signatures.js';

const {Tensor} = GTensor;

// Members that a tensor lacks. Those that differ from ours only in case and underscores, such as
// matMul, need no entry.
const MEMBERS = {
    'T': 'transpose()',
    'array arraySync tolist toList': 'toArray()',
    'attention': 'scaled_dot_product_attention()',
    'cast toFloat toInt toBool': 'astype()',
    'clamp clipByValue': 'clip()',
    'clone': 'copy()',
    'cummax': 'cumulative_max()',
    'cummin': 'cumulative_min()',
    'cumprod': 'cumulative_prod()',
    'cumsum': 'cumulative_sum()',
    'data dataSync': 'toTypedArray()',
    'dispose': 'release()',
    'div': 'divide()',
    'filter': 'at(mask)',
    'floorDiv': 'floor_divide()',
    'forEach map reduce': 'elementwise methods and reductions, or [...x] for an array of rows',
    'gather': 'take()',
    'get': 'at()',
    'greater': 'gt()',
    'greaterEqual': 'ge()',
    'length': 'size, or shape[0]',
    'less': 'lt()',
    'lessEqual': 'le()',
    'mod': 'remainder()',
    'mul': 'multiply()',
    'neg': 'negative()',
    'norm': 'vector_norm() or matrix_norm()',
    'notEqual': 'ne()',
    'permute': 'permute_dims()',
    'print': 'print(`${x}`)',
    'rank': 'ndim',
    'requires_grad': 'requiresGrad',
    'reverse': 'flip()',
    'set': 'write_at()',
    'sub': 'subtract()',
    'unique': 'unique_values()',
    'unsqueeze': 'expand_dims()',
    'variance': 'var()',
};

// Functions that neither the class nor the namespace has.
const FUNCTIONS = {
    'from of scalar tensor tensor1d tensor2d': 'Tensor.fromArray()',
    'rand randomUniform': 'Generator.new(seed).uniform()',
    'randn randomNormal': 'Generator.new(seed).normal()',
    'range': 'Tensor.arange()',
};

// Added to the error for arguments that a method can't take.
const ADVICE = {
    concat: 'pass the tensors in an array',
    corrcoef: 'for two variables, write Tensor.stack([x, y]).corrcoef()',
    cov: 'for two variables, write Tensor.stack([x, y]).cov()',
    expand_dims: 'for several axes, use expand_dims_axes()',
    max: 'for the greater of two tensors, use maximum()',
    min: 'for the lesser of two tensors, use minimum()',
    pad: 'the widths are one flat array, with a pair for each axis',
    quantile: 'for several, use quantiles()',
    slice: 'for other slices, use at({start, stop, step}, ...)',
    split: 'for a number of parts, use split_evenly()',
    stack: 'pass the tensors in an array',
    transpose: 'for another order of axes, use permute_dims()',
};

const squash = name => name.replaceAll('_', '').toLowerCase();
const spread = table => new Map(Object.entries(table).flatMap(
    ([names, advice]) => names.split(' ').map(name => [name, advice])));
const members = spread(MEMBERS);
const signatures = new Map(SIGNATURES.Tensor.map(each => [squash(each.name), each]));

export const missingFunctions = spread(FUNCTIONS);

// What to use in place of a member that a tensor or the namespace lacks, or undefined.
export function findReplacement(key) {
    const signature = key.startsWith('_') ? undefined : signatures.get(squash(key));

    if (/^-?\d+$/.test(key))
        return `at(${key})`;
    if (signature !== undefined)
        return `${signature.isMethod ? 'x' : 'Tensor'}.${signature.name}()`;
    return members.get(key) || missingFunctions.get(key);
}

export function addAdvice(method, name) {
    if (!(name in ADVICE))
        return method;
    return function (...values) {
        try {
            return method.apply(this, values);
        } catch (error) {
            if (error instanceof TypeError)
                error.message += `; ${ADVICE[name]}`;
            throw error;
        }
    };
}

function isMask(value) {
    return value instanceof Tensor && value.get_value_data_type().is_bool();
}

function checkWhere(receiver, [first]) {
    if (isMask(first) && !isMask(receiver))
        throw new TypeError('where: the tensor is the condition: write mask.where(x, y)');
}

// A plain value at the place of an optional tensor is most often meant for a later parameter, as in
// q.scaled_dot_product_attention(k, v, true), x.layer_norm(1e-5) and x.trapezoid(0), or is
// PyTorch's shape, as in x.layer_norm([4]). By name it is taken as it is.
function checkOptionalTensors({name, parameters, isLayer}, places, receiver, values) {
    for (const place of places) {
        const [value, parameter] = [values[place], parameters[place]];
        const isShape = name.endsWith('_norm') && Array.isArray(value) &&
            value.some(length => length > 1) &&
            `${value}` === `${receiver.shape.slice(-value.length)}`;
        const isSetting = typeof value === 'number' && isLayer && parameter.name !== 'scale';
        const isAxis = values.length === 1 && Number.isInteger(value) &&
            parameters.some(each => each.isAxis) && Math.abs(value + 0.5) < receiver.ndim;

        if (typeof value === 'boolean' || isSetting || isShape || isAxis) {
            const known = parameters.filter(each => 'default' in each).map(each => each.names[0]);
            throw new TypeError(`${name}: ${JSON.stringify(value)} would be taken as the tensor ` +
                `${parameter.name}: name the one that you mean, of {${known.join(', ')}}`);
        }
    }
}

// Gives a function that refuses the calls which C would take, but in another sense than their
// writers', or null if the method has none.
export function findMisreadings(signature) {
    const {name, parameters, isOperation, isElementwise, form} = signature;

    if (isElementwise)
        return name === 'where' ? checkWhere : null;
    const places = [...parameters.keys()].filter(
        i => parameters[i].kind === 'Tensor' && parameters[i].nullable && !parameters[i].isList);

    if (!isOperation || form || places.length === 0)
        return null;
    return (receiver, values) => checkOptionalTensors(signature, places, receiver, values);
}
