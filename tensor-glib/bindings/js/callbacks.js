// An exception can't cross C: GJS would log it and carry on. So what a progress handler, a
// backward rule or an interrupt function throws is caught here, cancels the call, and is thrown
// when that has ended.

import GTensor from 'gi://GTensor?version=1.0';
import Gio from 'gi://Gio';

const {FileOptions} = GTensor;

const cancelled = new Gio.Cancellable();
cancelled.cancel();

// The options of each blocking call that is running, or null. Callbacks make these calls nest.
const blockingCalls = [];
// What a callback of the innermost blocking call threw, as {error}. While this is set, `cancelled`
// is the thread's current cancellable, which stops the call.
let blockingFailure = null;

// For each FileOptions, the set of asynchronous calls that are using it.
const asyncCalls = new WeakMap();
// For a Gio.AsyncResult, what a handler threw during its call.
const asyncFailures = new WeakMap();

function failBlockingCall(error) {
    if (blockingFailure === null) {
        blockingFailure = {error};
        cancelled.push_current();
    }
}

function endBlockingCall() {
    blockingCalls.pop();
    if (blockingFailure !== null) {
        const {error} = blockingFailure;
        blockingFailure = null;
        cancelled.pop_current();
        throw error;
    }
}

export function runBlocking(raw, receiver, values, options) {
    blockingCalls.push(options);
    try {
        return raw.apply(receiver, values);
    } finally {
        endBlockingCall();
    }
}

// Calls `start` with the cancellable and the callback to give C. That cancellable is the call's
// own, since the caller's may be shared with work that should go on.
export function runAsync(start, options, cancellable, callback) {
    if (options === null)
        return start(cancellable, callback);

    const call = {cancellable: new Gio.Cancellable(), failure: null};
    const link = cancellable === null ? 0 : cancellable.connect(() => call.cancellable.cancel());
    const calls = asyncCalls.get(options) || new Set();
    const end = () => {
        calls.delete(call);
        if (link !== 0)
            cancellable.disconnect(link);
    };

    asyncCalls.set(options, calls.add(call));
    try {
        return start(call.cancellable, (source, result) => {
            end();
            if (call.failure !== null)
                asyncFailures.set(result, call.failure);
            callback(source, result);
        });
    } catch (error) {
        end();
        throw error;
    }
}

export function throwAsyncFailure(result) {
    if (asyncFailures.has(result))
        throw asyncFailures.get(result).error;
}

// The signal doesn't say which call it is about, so asynchronous calls that share options all fail.
function guardProgress(handler) {
    return (options, ...counts) => {
        const isBlocking = blockingCalls.includes(options);
        const calls = asyncCalls.get(options) || new Set();

        // Signals may already be on their way when a call is cancelled.
        if (isBlocking ? blockingFailure !== null : calls.size > 0 && haveAllFailed(calls))
            return;
        try {
            handler(options, ...counts);
        } catch (error) {
            if (isBlocking)
                failBlockingCall(error);
            else if (calls.size > 0)
                calls.forEach(call => failAsyncCall(call, error));
            else
                throw error;
        }
    };
}

function haveAllFailed(calls) {
    for (const call of calls) {
        if (call.failure === null)
            return false;
    }
    return true;
}

function failAsyncCall(call, error) {
    call.failure = call.failure || {error};
    call.cancellable.cancel();
}

export function guardRule(rule) {
    return context => {
        try {
            rule(context);
        } catch (error) {
            context.fail('it threw an exception');
            if (blockingCalls.length === 0)
                throw error;
            failBlockingCall(error);
        }
    };
}

function guardInterrupt(func) {
    return () => {
        try {
            return Boolean(func());
        } catch (error) {
            // Other C code on this thread may use the library too, and has no caller here.
            if (blockingCalls.length === 0)
                throw error;
            failBlockingCall(error);
            return true;
        }
    };
}

export function guardCallbacks() {
    const setInterruptFunc = GTensor.set_interrupt_func;
    GTensor.set_interrupt_func = func =>
        setInterruptFunc(typeof func === 'function' ? guardInterrupt(func) : func);

    // Newer versions of GJS add connect_object.
    for (const name of ['connect', 'connect_after', 'connect_object']) {
        const connect = FileOptions.prototype[name];
        if (connect === undefined)
            continue;
        Object.defineProperty(FileOptions.prototype, name, {
            value(signal, handler, ...rest) {
                const guards = signal === 'progress' && typeof handler === 'function';
                const given = guards ? guardProgress(handler) : handler;
                return connect.call(this, signal, given, ...rest);
            },
            configurable: true,
            writable: true,
        });
    }
}
