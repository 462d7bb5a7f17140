// The introspected GTensor namespace, with what JavaScript adds to it. additions.d.ts documents the
// additions. functions.js wraps each C function. For x.softmax({axis: 'class'}), the wrapper finds
// the parameters in signatures.js, has options.js put the argument in its place and arguments.js
// turn the axis's name into its number, calls C, and reports the result to memory.js.

import GTensor from 'gi://GTensor?version=1.0';

import {guardCallbacks} from './callbacks.js';
import {mendGetters} from './exact-getters.js';
import {evaluate, evaluateAsync, expressionMethods} from './expressions.js';
import {load, loadAsync, open, save, saveAsync} from './files.js';
import {wrapFunctions} from './functions.js';
import {customGradient, grad, noGrad, valueAndGrad} from './gradients.js';
import {acceptGroupSettings} from './groups.js';
import {addIndexing} from './indexing.js';
import {watchScopes} from './literals.js';
import {guardPasses} from './lost-gradients.js';
import {fromArray, holdsFloats, toArray} from './nested-arrays.js';
import {makeArranger} from './options.js';
import {primitiveMethods} from './primitives.js';
import {programMethods} from './programs.js';
import {guardProperties} from './properties.js';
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
acceptGroupSettings();
addIndexing();
guardPasses();
watchScopes();

const arrangeType = makeArranger(
    {name: 'fromArray', parameters: [{names: ['dtype', 'data_type', 'dataType']}]});

extend(Tensor, {
    fromArray(data, ...values) {
        const [dataType = null] = arrangeType(values);
        return fromArray(data, dataType === null ? null : toDataType(dataType, 'fromArray'));
    },
    fromTypedArray,
});

extend(Tensor.prototype, {
    get shape() {
        return this.get_shape();
    },
    get ndim() {
        return this.get_n_dimensions();
    },
    get dtype() {
        return this.get_value_data_type().get_name();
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
    item() {
        // This way makes no object.
        if (holdsFloats(this) && this.get_size() === 1)
            return this.to_doubles()[0];
        return fromScalar(this.to_scalar());
    },
    toArray() {
        return toArray(this);
    },
    toTypedArray() {
        return toTypedArray(this);
    },
    *[Symbol.iterator]() {
        const iterator = this.iterate();
        for (let part = iterator.next_value(); part !== null; part = iterator.next_value())
            yield part;
    },
});
extend(Tensor.prototype, primitiveMethods);

for (const named of [DataType, Device]) {
    extend(named.prototype, {
        toString() {
            return this.get_name();
        },
    });
}

extend(Expression.prototype, expressionMethods);
extend(Program.prototype, programMethods);

// JSON.stringify would write each of these as {}.
for (const each of [DataType, Device, Expression, Program]) {
    extend(each.prototype, {
        toJSON() {
            return this.toString();
        },
    });
}
for (const [name, advice] of Object.entries({
    Bundle: 'use save(file, bundle), or for the values alone Object.fromEntries(bundle)',
    Generator: 'store its get_seed() and get_counter()',
    Optimizer: 'use save(file, optimizer.get_state())',
})) {
    extend(GTensor[name].prototype, {
        toJSON() {
            throw new TypeError(`JSON can't hold a GTensor.${name}: ${advice}`);
        },
    });
}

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

guardProperties();

Object.assign(GTensor, {evaluate, evaluateAsync, fuse, tidy});
Object.assign(GTensor, {customGradient, grad, noGrad, valueAndGrad});
Object.assign(GTensor, {load, loadAsync, open, save, saveAsync});

export {customGradient, grad, noGrad, valueAndGrad};
export {evaluate, evaluateAsync, fuse};
export {DataType, Expression, Generator, Optimizer, Scalar, Scope, Subscript, Tensor, tidy};
export {Device, Program, ProgramBuilder};
export {load, loadAsync, open, save, saveAsync};
export default GTensor;
