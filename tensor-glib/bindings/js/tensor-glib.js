// The introspected GTensor namespace, with what JavaScript adds to it. additions.d.ts documents the
// additions. functions.js wraps each C function. For x.softmax('class'), the wrapper finds the
// parameters in signatures.js, has arguments.js turn the axis's name into its number, calls C, and
// reports the result to memory.js.

import GTensor from 'gi://GTensor?version=1.0';

import {guardAssignments} from './assignments.js';
import {guardCallbacks} from './callbacks.js';
import {mendGetters} from './exact-getters.js';
import {evaluate, evaluateAsync, expressionMethods} from './expressions.js';
import {load, loadAsync, open, save, saveAsync} from './files.js';
import {wrapFunctions} from './functions.js';
import {customGradient, grad, noGrad, valueAndGrad} from './gradients.js';
import {fromArray, toArray} from './nested-arrays.js';
import {programMethods} from './programs.js';
import {acceptExactEnds} from './ranges.js';
import {wrapRules} from './rules.js';
import {tidy} from './tidy.js';
import {fuse} from './trace.js';
import {fromTypedArray, toTypedArray} from './typed-arrays.js';
import {fromScalar, toDataType} from './values.js';

const {DataType, Expression, Generator, Optimizer, Scalar, Scope, Subscript, Tensor} = GTensor;
const {Device, Program, ProgramBuilder} = GTensor;

function extend(target, additions) {
    const descriptors = Object.getOwnPropertyDescriptors(additions);
    for (const key of Reflect.ownKeys(descriptors))
        Object.defineProperty(target, key, {...descriptors[key], enumerable: false});
}

wrapFunctions();
guardCallbacks();
wrapRules();
mendGetters();
acceptExactEnds();

extend(Tensor, {
    fromArray(data, dataType = null) {
        return fromArray(data, dataType === null ? null : toDataType(dataType, 'fromArray'));
    },
    fromTypedArray,
});

extend(Tensor.prototype, {
    get shape() {
        return this.get_shape();
    },
    get requiresGrad() {
        return this.get_requires_grad();
    },
    set requiresGrad(value) {
        this.set_requires_grad(value);
    },
    get grad() {
        return this.get_grad();
    },
    set grad(value) {
        this.set_grad(value);
    },
    at(...entries) {
        return this.read_at(entries);
    },
    item() {
        return fromScalar(this.to_scalar());
    },
    toArray() {
        return toArray(this);
    },
    toTypedArray() {
        return toTypedArray(this);
    },
    toJSON() {
        return toArray(this);
    },
    toString() {
        return this.to_string();
    },
    *[Symbol.iterator]() {
        const iterator = this.iterate();
        for (let part = iterator.next_value(); part !== null; part = iterator.next_value())
            yield part;
    },
    // Without this, `a + b` would join two texts and `a < b` would compare them.
    [Symbol.toPrimitive](hint) {
        if (hint === 'string')
            return this.to_string();
        if (this.get_n_dimensions() > 0 || this.get_value_data_type().is_complex())
            throw new TypeError('a tensor has no operators: use add(), lt() and so on');
        if (this.get_requires_grad() && GTensor.is_grad_enabled())
            throw new TypeError('a number has no gradient: use multiply() and so on, or item()');
        return this.item();
    },
});

for (const named of [DataType, Device]) {
    extend(named.prototype, {
        toString() {
            return this.get_name();
        },
    });
}

extend(Expression.prototype, expressionMethods);
extend(Program.prototype, programMethods);

extend(GTensor.Bundle.prototype, {
    *[Symbol.iterator]() {
        for (const name of this.get_names())
            yield [name, this.lookup(name)];
    },
});

extend(Scalar.prototype, {
    toValue() {
        return fromScalar(this);
    },
});

guardAssignments();

Object.assign(GTensor, {evaluate, evaluateAsync, fuse, tidy});
Object.assign(GTensor, {customGradient, grad, noGrad, valueAndGrad});
Object.assign(GTensor, {load, loadAsync, open, save, saveAsync});

export {customGradient, grad, noGrad, valueAndGrad};
export {evaluate, evaluateAsync, fuse};
export {DataType, Expression, Generator, Optimizer, Scalar, Scope, Subscript, Tensor, tidy};
export {Device, Program, ProgramBuilder};
export {load, loadAsync, open, save, saveAsync};
export default GTensor;
