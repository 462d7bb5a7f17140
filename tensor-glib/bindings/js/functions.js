// Wraps the library's functions. A wrapper converts the arguments, carries exceptions out of
// callbacks, and reports new objects to memory.js. It works from the function's signature, so
// whatever the library gains needs no code here.

import GLib from 'gi://GLib';
import GTensor from 'gi://GTensor?version=1.0';

import {makeArgumentConverter} from './arguments.js';
import {runAsync, runBlocking, throwAsyncFailure} from './callbacks.js';
import {addAdvice, findMisreadings} from './habits.js';
import {findIntegerTest} from './integer-places.js';
import {dropSpareReferences, mendBytes} from './leaks.js';
import {follow, isFollowing} from './lost-gradients.js';
import {collect, countBytes, countObjects} from './memory.js';
import {makeArranger} from './options.js';
import {adopt} from './rules.js';
import SIGNATURES from './signatures.js';
import {toExpression} from './trace.js';
import {joinTwins} from './twins.js';
import {SymbolicError} from './values.js';

const callWithNumber = GTensor.Operation.prototype.call_with_number;

// A reader or a writer keeps the FileOptions that it was opened with, and signals progress on them.
const FILE_CLASSES = ['Reader', 'Writer'];
const optionsOfFiles = new WeakMap();
// For each Gio.AsyncResult, the options of its call.
const optionsOfResults = new WeakMap();

function placeOf(kind, {parameters}) {
    return parameters.findIndex(each => each.kind === kind);
}

function findOptions(signature, receiver, values) {
    return values[placeOf('FileOptions', signature)] || optionsOfFiles.get(receiver) || null;
}

function isOutOfMemory(error) {
    return error instanceof GLib.Error && error.matches(GTensor.Error, GTensor.Error.NO_MEMORY);
}

// A failed call changes nothing, so it can run again once garbage has made room for it.
function callInMemory(raw, receiver, values) {
    try {
        return runBlocking(raw, receiver, values, null);
    } catch (error) {
        if (isOutOfMemory(error) && collect())
            return runBlocking(raw, receiver, values, null);
        throw error;
    }
}

// A call on a file is never repeated, since it may have used up part of a stream.
function callOnFile(raw, receiver, values, signature) {
    const options = findOptions(signature, receiver, values);
    const result = runBlocking(raw, receiver, values, options);

    if (result instanceof GTensor.Reader || result instanceof GTensor.Writer)
        optionsOfFiles.set(result, options);
    else if (result instanceof GLib.Bytes)
        countBytes(result);
    return result;
}

function callFinish(raw, receiver, values) {
    let result;

    try {
        result = raw.apply(receiver, values);
    } finally {
        throwAsyncFailure(values[0]);
    }
    if (result instanceof GTensor.Reader)
        optionsOfFiles.set(result, optionsOfResults.get(values[0]));
    return result;
}

// For a function that may have done part of its work when it fails: written to tensors, freed some
// of a graph, or run the user's rules.
function callOnce(raw, receiver, values) {
    return runBlocking(raw, receiver, values, null);
}

function chooseCall(className, signature) {
    if (!signature.isRepeatable)
        return callOnce;
    if (signature.name.endsWith('_finish'))
        return callFinish;
    const usesFile = FILE_CLASSES.includes(className) || placeOf('FileOptions', signature) >= 0;
    return usesFile ? callOnFile : callInMemory;
}

// Makes the function that takes a receiver and the arguments in C's order, and calls `raw`.
function makeCall(raw, className, signature) {
    const {name, parameters, converts, givesBytes, givesObject, givesObjects} = signature;
    const convert = converts && parameters.length > 0 ? makeArgumentConverter(signature) : null;
    const call = chooseCall(className, signature);

    return (receiver, values) => {
        let converted;

        try {
            converted = convert === null ? values : convert(receiver, values);
        } catch (error) {
            if (error instanceof SymbolicError && signature.isElementwise)
                return toExpression(receiver, name)[name](...values);
            throw error;
        }
        const result = call(raw, receiver, converted, signature);
        if (givesObjects) {
            dropSpareReferences(result);
            countObjects(result.length);
        } else if (givesObject) {
            if (givesBytes)
                mendBytes(result);
            countObjects(1);
        }
        if (isFollowing() && (typeof result === 'object' || signature.writes))
            follow(result, signature, receiver, values);
        return adopt(result);
    };
}

// The twin's errors name the method that the program called.
function makeTwinCall(raw, className, {name, form}) {
    const twin = SIGNATURES[className].find(each => each.name === form.twin);
    const call = makeCall(raw, className, {...twin, name});
    const place = twin.parameters.findIndex(each => each.name === 'axes');

    return (receiver, values) => {
        if (place >= 0 && values[place] === undefined)
            values[place] = [...Array(receiver.get_n_dimensions()).keys()];
        return call(receiver, values);
    };
}

// For arithmetic, the call with a Number that makes no literal in JavaScript. Otherwise null.
function makeNumberCall(signature) {
    const {name, isElementwise, parameters} = signature;

    if (!isElementwise || parameters.length !== 1 || findIntegerTest(signature, parameters[0]))
        return null;
    const operation = GTensor.Operation.from_name(name);

    return makeCall(function (number) {
        return callWithNumber.call(operation, this, number);
    }, 'Tensor', {...signature, converts: false});
}

function makeMethod(raws, className, signature) {
    const {name, converts, form} = signature;
    const call = makeCall(raws.get(name), className, signature);

    if (form) {
        return joinTwins(signature, call,
            form.twin && makeTwinCall(raws.get(form.twin), className, signature));
    }
    const arrange = converts ? makeArranger(signature) : values => values;
    const refuseMisreadings = findMisreadings(signature);
    const numberCall = makeNumberCall(signature);

    return function (...values) {
        if (numberCall !== null && values.length === 1 && typeof values[0] === 'number')
            return numberCall(this, values);
        if (refuseMisreadings !== null)
            refuseMisreadings(this, values);
        return call(this, values.length === 0 ? values : arrange(values));
    };
}

// Without a callback as its last argument, it gives a promise of what the _finish function returns.
function wrapAsync(raw, className, signature) {
    const finishName = signature.name.replace(/async$/, 'finish');
    const finish = SIGNATURES[className].find(each => each.name === finishName);
    const place = placeOf('Gio.Cancellable', signature);
    const arrange = makeArranger(signature);
    const convert = makeArgumentConverter(signature);

    function start(receiver, values, callback) {
        const converted = convert(receiver, arrange(values));
        const options = findOptions(signature, receiver, converted);

        runAsync((cancellable, done) => {
            converted[place] = cancellable;
            raw.call(receiver, ...converted, done);
        }, options, converted[place], (source, result) => {
            optionsOfResults.set(result, options);
            callback(source, result);
        });
        // The new object is the call's Gio.AsyncResult.
        countObjects(1);
    }

    return function (...values) {
        if (typeof values[values.length - 1] === 'function')
            return start(this, values.slice(0, -1), values[values.length - 1]);
        return new Promise((resolve, reject) => start(this, values, (source, result) => {
            try {
                resolve((finish.isMethod ? this : GTensor[className])[finishName](result));
            } catch (error) {
                reject(error);
            }
        }));
    };
}

// Most programs call few of the functions, and the closures of all would double the time that a
// collection takes.
function wrapLazily(owner, raws, className, signature) {
    const {name} = signature;
    let method = null;

    owner[name] = function stub(...values) {
        if (method === null) {
            method = name.endsWith('_async') ? wrapAsync(raws.get(name), className, signature)
                : addAdvice(makeMethod(raws, className, signature), name);
            // The stub stays only where another wrapper has been put in front of it.
            if (owner[name] === stub)
                owner[name] = method;
        }
        return method.apply(this, values);
    };
}

export function wrapFunctions() {
    for (const [className, signatures] of Object.entries(SIGNATURES)) {
        const ownerOf = each => each.isMethod ? GTensor[className].prototype : GTensor[className];
        const raws = new Map(signatures.map(each => [each.name, ownerOf(each)[each.name]]));

        for (const signature of signatures) {
            const {name, converts, givesObject, givesObjects} = signature;

            if (converts || givesObject || givesObjects || name.endsWith('_async'))
                wrapLazily(ownerOf(signature), raws, className, signature);
        }
    }
}
