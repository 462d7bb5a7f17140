// Times small calls from JavaScript, and prints {"bare": ns, "cases": {"name": ns, ...}}.
// Usage: gjs -m small_calls.js [SECONDS]
//
// The bare call is x.detach() as GJS itself introspects it. It takes no argument, computes nothing
// and returns a new tensor, so no call that gives a tensor does less. It is timed before the module
// is loaded, since the module's own objects make each collection longer. Every time includes
// collecting the objects that the calls made. The cases take turns, and each figure is the best of
// its turns.

import GLib from 'gi://GLib';
import GTensor from 'gi://GTensor?version=1.0';
import System from 'system';

const MODULES = '../../tensor-glib/bindings/js';
const SECONDS = Number(ARGV[0] || 4);
// The module collects after this many objects, so the bare call does too.
const N_CALLS = 4000;

const {Tensor} = GTensor;

function listCases() {
    const x = Tensor.fromArray([1, 2, 3, 4]);
    const y = x.copy();
    const m = Tensor.fromArray([[1, 2], [3, 4]]).rename(['row', 'column']);
    const long = Tensor.zeros('f64', [N_CALLS]);
    const one = x.sum();

    return {
        'x.add(y)': () => x.add(y),
        'x.multiply(2)': () => x.multiply(2),
        'x.multiply(i), each i new': i => x.multiply(i),
        'x.clip(0, 2)': () => x.clip(0, 2),
        'x.clip(0, i), each i new': i => x.clip(0, i),
        'x.astype(\'f32\')': () => x.astype('f32'),
        'x.exp()': () => x.exp(),
        'x.reshape([2, 2])': () => x.reshape([2, 2]),
        'x.sum()': () => x.sum(),
        'm.sum(0)': () => m.sum(0),
        'm.sum(\'row\')': () => m.sum('row'),
        'm.mean({axis: 0, keepdims: true})': () => m.mean({axis: 0, keepdims: true}),
        'm.std(0, {ddof: 1})': () => m.std(0, {ddof: 1}),
        'x.at(1)': () => x.at(1),
        'x.at(i), each i new': i => long.at(i),
        'm.at(1)': () => m.at(1),
        'm.at(1, 0)': () => m.at(1, 0),
        'x.at({start: 1})': () => x.at({start: 1}),
        'm.at({}, 1)': () => m.at({}, 1),
        'm.at(0, {stop: i}), each i new': i => m.at(0, {stop: i}),
        'x.at([1, 2])': () => x.at([1, 2]),
        'x.write_at([i], number)': i => long.write_at([i], i / 8),
        'x.write_at([1], tensor)': () => y.write_at([1], one),
        'y.assign(x)': () => y.assign(x),
        'x.item()': () => one.item(),
        'x.toArray()': () => x.toArray(),
        'Tensor.fromArray([1, 2, 3])': () => Tensor.fromArray([1, 2, 3]),
        'Tensor.zeros([2, 4])': () => Tensor.zeros([2, 4]),
    };
}

function time(call, collect) {
    const start = GLib.get_monotonic_time();

    for (let i = 0; i < N_CALLS; i++)
        call(i);
    collect();
    return 1000 * (GLib.get_monotonic_time() - start) / N_CALLS;
}

function measure(cases, collect, seconds) {
    const calls = Object.entries(cases);
    const times = calls.map(() => Infinity);
    const end = GLib.get_monotonic_time() + 1e6 * seconds;

    do
        calls.forEach(([, call], i) => times[i] = Math.min(times[i], time(call, collect)));
    while (GLib.get_monotonic_time() < end);
    return Object.fromEntries(calls.map(([name], i) => [name, Math.round(times[i])]));
}

const plain = Tensor.from_doubles([1, 2, 3, 4], [4]);
const {bare} = measure({bare: () => plain.detach()}, System.gc, SECONDS / 16);

let loaded = null;
import(`${MODULES}/tensor-glib.js`).then(() => import(`${MODULES}/memory.js`)).then(
    module => loaded = module, error => loaded = error);
while (loaded === null)
    GLib.MainContext.default().iteration(true);
if (loaded instanceof Error)
    throw loaded;

print(JSON.stringify({bare, cases: measure(listCases(), loaded.collect, SECONDS)}));
