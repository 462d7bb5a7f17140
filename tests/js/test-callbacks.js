// What a callback throws, and stopping a call.

import GLib from 'gi://GLib';
import Gio from 'gi://Gio';

import GTensor, {
    Tensor, load, loadAsync, open, save, saveAsync,
} from '../../tensor-glib/bindings/js/tensor-glib.js';
import {assertBelow, assertRejects, assertSame, assertThrows, run, test} from './tap.js';

class Stop extends Error {}

const folder = GLib.dir_make_tmp(null);
const [source, target] = [`${folder}/source.npy`, `${folder}/target.npy`];
const gio = path => Gio.File.new_for_path(path);
const isCancelled = error =>
    error instanceof GLib.Error && error.matches(Gio.IOErrorEnum, Gio.IOErrorEnum.CANCELLED);

function stop() {
    throw new Stop('stop');
}

function optionsWith(progress) {
    const options = new GTensor.FileOptions();
    options.connect('progress', progress);
    return options;
}

function write(tensor, progress) {
    const writer = GTensor.Writer.open(target, optionsWith(progress));
    writer.declare(null, 'ui8', tensor.shape, []);
    writer.write(null, tensor);
    writer.commit();
}

function assertUntouched() {
    const names = [];
    const children = gio(folder).enumerate_children('standard::name', 0, null);
    for (let info; (info = children.next_file(null)) !== null;)
        names.push(info.get_name());
    assertSame(names.sort(), ['source.npy', 'target.npy']);
    assertSame(load(target).toArray(), [0.5]);
}

const BLOCKING = {
    save: (x, progress) => save(target, x, {progress}),
    save_file: (x, progress) => x.save_file(gio(target), optionsWith(progress)),
    load: (x, progress) => load(source, {progress}),
    Reader: (x, progress) => open(source, {progress}).read(null),
    Writer: write,
};
const ASYNC = {
    saveAsync: (x, progress) => saveAsync(target, x, {progress}),
    loadAsync: (x, progress) => loadAsync(source, {progress}),
    read_async: (x, progress) => open(source, {progress}).read_async(null),
    open_file_async: async (x, progress) =>
        (await GTensor.Reader.open_file_async(gio(source), optionsWith(progress))).read(null),
    save_file_finish: async (x, progress) => x.save_file_finish(await new Promise(resolve =>
        x.save_file_async(gio(target), optionsWith(progress), (_, result) => resolve(result)))),
};

// The only signal for a small file is the last one.
for (const size of [3, 40e6]) {
    const x = Tensor.zeros('ui8', [size]);
    const testThrowing = (name, check) => test(`${name} of ${size} bytes throws`, async () => {
        let nCalls = 0;
        save(source, x, {durable: false});
        save(target, [0.5], {durable: false});
        await check(() => stop(nCalls++));
        assertSame(nCalls, 1);
        assertUntouched();
    });

    for (const [name, call] of Object.entries(BLOCKING))
        testThrowing(name, progress => assertThrows(() => call(x, progress), Stop, 'stop'));
    for (const [name, call] of Object.entries(ASYNC))
        testThrowing(name, progress => assertRejects(call(x, progress), e => e instanceof Stop));
}

test('what is thrown need not be an error', () => assertRejects(loadAsync(source, {progress() {
    throw null;
}}), error => error === null));

test('a handler may catch what an inner call throws', () => {
    const progress = () => assertThrows(() => load(source, {progress: stop}), Stop, 'stop');
    assertSame(load(target, {progress}).toArray(), [0.5]);
});

test('a failure leaves the caller\'s cancellable and other calls alone', async () => {
    const cancellable = new Gio.Cancellable();
    const other = loadAsync(target, {cancellable, progress() {}});
    await assertRejects(loadAsync(source, {cancellable, progress: stop}), e => e instanceof Stop);
    assertThrows(() => load(source, {cancellable, progress: stop}), Stop, 'stop');
    assertSame([(await other).toArray(), cancellable.is_cancelled()], [[0.5], false]);
    assertSame(Gio.Cancellable.get_current() === null, true);
});

test('a handler may cancel', async () => {
    for (const call of [save, saveAsync]) {
        const cancellable = new Gio.Cancellable();
        const progress = () => cancellable.cancel();
        const attempt = async () => call(target, [8], {cancellable, progress});
        await assertRejects(attempt(), isCancelled);
        assertUntouched();
    }
});

// Its sum would take days.
const endless = Tensor.ones('f32', [1000]).broadcast_to([2 ** 40, 1000]);

async function interrupting(func, body) {
    GTensor.set_interrupt_func(func);
    try {
        body();
    } finally {
        GTensor.set_interrupt_func(null);
    }
}

test('the current cancellable stops a call that takes none', async () => {
    const cancellable = new Gio.Cancellable();
    cancellable.push_current();
    const ended = interrupting(() => cancellable.cancel(), () => endless.sum());
    cancellable.pop_current();
    await assertRejects(ended, isCancelled);
});

test('a cancellable stops a blocking formula', () => {
    const cancellable = new Gio.Cancellable();
    const body = () => GTensor.evaluate('sum(exp(x))', {x: endless}, cancellable);
    return assertRejects(interrupting(() => cancellable.cancel(), body), isCancelled);
});

test('a cancellable stops an awaited formula', () => {
    const cancellable = new Gio.Cancellable();
    GLib.timeout_add(GLib.PRIORITY_DEFAULT, 20, () => cancellable.cancel());
    return assertRejects(GTensor.evaluateAsync('sum(x)', {x: endless}, cancellable), isCancelled);
});

test('an interrupt function stops a call', async () => {
    let nCalls = 0;
    await assertRejects(interrupting(() => ++nCalls >= 2, () => endless.sum()), isCancelled);
    assertBelow(1, nCalls);
});

test('what an interrupt function throws reaches the caller', async () => {
    await assertRejects(interrupting(stop, () => endless.sum()), error => error instanceof Stop);
    assertSame(endless.at(0).sum().item(), 1000);
});

run();
for (const each of [source, target, folder])
    gio(each).delete(null);
