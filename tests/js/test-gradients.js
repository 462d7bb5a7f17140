import GLib from 'gi://GLib';
import System from 'system';

import {
    Tensor, customGradient, grad, noGrad, tidy, valueAndGrad,
} from '../../tensor-glib/bindings/js/tensor-glib.js';
import {assertSame, assertThrows, run, test} from './tap.js';

const leaf = values => Object.assign(Tensor.fromArray(values), {requiresGrad: true});
const cube = customGradient(x => x.pow(3),
    (gradient, result, x) => gradient.multiply(3).multiply(result).divide(x));

test('attributes', () => {
    const x = leaf([1, 2]);
    const loss = x.square().sum();
    assertSame([x.is_leaf(), x.grad === null, loss.is_leaf(), loss.requiresGrad],
        [true, true, false, true]);
    loss.backward(null, true);
    assertSame(loss.gradients([x], null, true)[0].toArray(), [2, 4]);
    loss.backward(0.5);
    assertSame(x.grad.toArray(), [3, 6]);
    x.grad = null;
    assertSame(x.grad === null, true);
    assertThrows(() => loss.backward(), GLib.Error, 'keep');
});

test('a captured tensor does not lose its gradient silently', () => {
    const weight = leaf(3);
    const scale = customGradient(x => x.multiply(weight), gradient => gradient.multiply(3));
    assertSame(grad(scale)(2).item(), 3);
    assertThrows(() => scale(leaf(2)).backward(), TypeError, 'captured a tensor');
});

test('noGrad', () => {
    const x = leaf([1, 2]);
    assertThrows(() => x.assign(0), GLib.Error, 'gradient');
    noGrad(() => x.assign(x.subtract(1)));
    assertThrows(() => noGrad(async () => {}), TypeError, 'async');
    assertSame([x.toArray(), x.add(1).requiresGrad], [[0, 1], true]);
});

test('tidy spares gradients, and the graph of what it keeps', () => {
    const x = leaf([1, 2]);
    const loss = tidy(() => cube(x.multiply(2)).sum());
    System.gc();
    tidy(() => void loss.backward());
    tidy(() => void x.grad);
    assertSame(x.grad.toArray(), [24, 96]);
});

test('grad nests', () => {
    let body = x => x.pow(3);
    assertSame([0, 1, 2, 3, 4].map(() => (body = grad(body))(2).item() + 0), [12, 12, 6, 0, 0]);
    assertSame(grad(x => x.multiply(grad(y => x.add(y))(x)))(1).item(), 1);
});

test('argnums and containers', () => {
    const model = {w: Float64Array.of(1, 2), b: [3]};
    const both = valueAndGrad(({w, b}, x, k) => w.multiply(x).add(b[0]).sum().multiply(k), [1, 0]);
    const [value, [ofX, {w, b}]] = both(model, Tensor.fromArray([5, 5]), 2);
    assertSame([value, ofX, w, b[0]].map(each => each.toArray()), [42, [2, 4], [10, 10], 4]);
    assertSame(value.requiresGrad || ofX.requiresGrad, false);
    assertThrows(() => grad(x => x)(ofX), RangeError, 'not a single value');
});

test('a rule of one\'s own, to second order', () => {
    assertSame([grad(cube)(2).item(), grad(grad(cube))(4).item()], [12, 24]);
});

test('a rule gets every argument', () => {
    const [a, b] = [leaf([1, 2]), leaf(3)];
    const product = customGradient((n, x, y) => x.multiply(y).multiply(n),
        (g, result, n, x, y) => [null, g.multiply(n).multiply(y), g.multiply(n).multiply(x)]);
    product(20, a, b).sum().backward();
    assertSame([a.grad.toArray(), b.grad.item()], [[60, 60], 60]);
});

test('what a rule throws reaches the caller', () => {
    const x = leaf(1);
    const broken = customGradient(y => y.exp(), () => {
        throw new SyntaxError('lost');
    });
    assertThrows(() => broken(x).add(x).backward(), SyntaxError, 'lost');
    assertThrows(() => grad(broken)(1), SyntaxError, 'lost');
    assertSame(x.grad === null, true);
    assertThrows(() => x.exp().with_gradient_rule([x], [], () => {}).backward(), GLib.Error,
        'set no gradient');
});

test('arguments nest to any depth, but not in a circle', () => {
    const innermost = chain => {
        while (chain.next !== undefined)
            chain = chain.next[0];
        return chain.get('x');
    };
    let chain = new Map([['x', 3]]);
    for (let i = 0; i < 20000; i++)
        chain = {next: [chain]};
    const slope = grad(each => innermost(each).square());
    assertSame(innermost(slope(chain)).item(), 6);

    const shared = [2];
    assertSame(grad(([[a], [b]]) => a.multiply(b))([shared, shared])[1][0].item(), 2);
    chain.next.push(chain);
    assertThrows(() => slope(chain), RangeError, 'contains itself');
});

run();
