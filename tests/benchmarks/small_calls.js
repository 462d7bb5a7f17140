// Times small calls from JavaScript, and prints {"bare": ns, "cases": {"name": ns, ...}}.
// Usage: gjs -m small_calls.js [SECONDS]
//
// The bare call is x.detach() as GJS itself introspects it, with none of the module's wrapping. It
// takes no argument, computes nothing and returns a new tensor, so no call that gives a tensor does
// less. Every time includes collecting the objects that the calls made. The cases take turns, and
// each figure is the best of its turns.

import GLib from 'gi://GLib';
import GTensor from 'gi://GTensor?version=1.0';

const MODULES = '../../tensor-glib/bindings/js';
const SECONDS = Number(ARGV[0] || 4);
// The module collects after this many objects, so the bare call does too.
const N_CALLS = 4000;

const {Tensor} = GTensor;
Tensor.prototype.bareDetach = Tensor.prototype.detach;

function listCases() {
    const x = Tensor.fromArray([1, 2, 3, 4]);
    const y = x.copy();
    const m = Tensor.fromArray([[1, 2], [3, 4]]).rename(['row', 'column']);
    const long = Tensor.zeros('f64', [N_CALLS]);
    const one = x.sum();

    return {
        'bare': () => x.bareDetach(),
        'x.add(y)': () => x.add(y),
        'x.multiply(2)': () => x.multiply(2),
        'x.multiply(i), each i new': i => x.multiply(i),
        'x.clip(0, 2)': () => x.clip(0, 2),
        'x.exp()': () => x.exp(),
        'x.reshape([2, 2])': () => x.reshape([2, 2]),
        'x.sum()': () => x.sum(),
        'm.sum(0)': () => m.sum(0),
        'm.sum(\'row\')': () => m.sum('row'),
        'm.mean({axis: 0, keepdims: true})': () => m.mean({axis: 0, keepdims: true}),
        'x.at(1)': () => x.at(1),
        'x.at(i), each i new': i => long.at(i),
        'm.at(1)': () => m.at(1),
        'm.at(1, 0)': () => m.at(1, 0),
        'x.at({start: 1})': () => x.at({start: 1}),
        'x.write_at([i], number)': i => long.write_at([i], i / 8),
        'x.write_at([1], tensor)': () => y.write_at([1], one),
        'y.assign(x)': () => y.assign(x),
        'x.item()': () => one.item(),
    };
}

function time(call, collect) {
    const start = GLib.get_monotonic_time();

    for (let i = 0; i < N_CALLS; i++)
        call(i);
    collect();
    return 1000 * (GLib.get_monotonic_time() - start) / N_CALLS;
}

function measure(collect) {
    const calls = Object.entries(listCases());
    const times = calls.map(() => Infinity);
    const end = GLib.get_monotonic_time() + 1e6 * SECONDS;

    do
        calls.forEach(([, call], i) => times[i] = Math.min(times[i], time(call, collect)));
    while (GLib.get_monotonic_time() < end);
    return Object.fromEntries(calls.map(([name], i) => [name, Math.round(times[i])]));
}

// The module wraps the methods as it loads, so it comes only once the bare one has been saved.
let loaded = null;
import(`${MODULES}/tensor-glib.js`).then(() => import(`${MODULES}/memory.js`)).then(
    module => loaded = module, error => loaded = error);
while (loaded === null)
    GLib.MainContext.default().iteration(true);
if (loaded instanceof Error)
    throw loaded;

const {bare, ...cases} = measure(loaded.collect);
print(JSON.stringify({bare, cases}));
