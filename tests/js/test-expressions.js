import GLib from 'gi://GLib';
import Gio from 'gi://Gio';

import {
    Expression, Tensor, evaluate, evaluateAsync, fuse, tidy,
} from '../../tensor-glib/bindings/js/tensor-glib.js';
import {assertSame, assertThrows, run, test} from './tap.js';

const X = Tensor.fromArray([[1.5, -2, 3], [0.25, 5, -6.5]]).rename(['row', 'column']);

function settle(promise) {
    let outcome;
    promise.then(value => outcome = {value}, error => outcome = {error});
    while (!outcome)
        GLib.MainContext.default().iteration(true);
    return outcome;
}

test('evaluate', () => {
    const inputs = {a: [1, 2], b: Float64Array.of(3, 4), c: 2};
    assertSame(evaluate('2*a + b/c', inputs).toArray(), [3.5, 6]);
    assertSame(evaluate('a // 2, a % 2', new Map([['a', 7n]])).map(each => each.item()), [3n, 1n]);
    assertSame(evaluate(Expression.parse('-1.5')).item(), -1.5);
    assertThrows(() => evaluate('bais', {bias: 1}), GLib.Error, 'did you mean \'bias\'');
});

test('promises', () => {
    const cancellable = new Gio.Cancellable();
    assertSame(settle(evaluateAsync('sum(x)', {x: X})).value.item(), 1.25);
    assertSame(settle(evaluateAsync(Expression.parse('1.0, 2.0'))).value.map(Number), [1, 2]);
    assertSame(settle(evaluateAsync('1 +')).error.message.includes('column 4'), true);

    const endless = evaluateAsync('sum(x * x)', {x: X.max().broadcast_to([1e7, 1e7])}, cancellable);
    cancellable.cancel();
    assertSame(settle(endless).error.matches(Gio.IOErrorEnum, Gio.IOErrorEnum.CANCELLED), true);
});

test('methods build what text does', () => {
    const x = Expression.input('x');
    const built = x.multiply(2n).subtract(x.exp()).sum_axes([0, 'column'], true).astype('f32');
    assertSame(`${built}`, 'astype(sum(x * 2 - exp(x), axis=(0, \'column\'), keepdims=true), f32)');
    assertThrows(() => x.add(X), TypeError, 'holds no tensors');
});

test('fused equals eager', () => {
    for (const body of [
        x => [x.reciprocal().add(x.clip(0)).add(x.clip(null, 1)).add(x.clip(-1, 2))],
        x => [x.gt(0).where(x.exp(), 2).subtract(x.max_axes(['column'], true))],
        x => ({low: x.min(), place: x.argmax_axes([0]), spread: x.var_axes(1, [0])}),
        x => [X.hypot(fuse(y => y.multiply(2))(x)).add([1, 2, 3])],
    ]) {
        const read = results => Object.entries(results).map(([key, each]) => [key, each.toArray()]);
        assertSame(read(fuse(body)(X)), read(body(X)));
    }
});

test('numbers need no new trace, and strings do', () => {
    let count = 0;
    const total = fuse((x, rate, axis) => ++count && x.multiply(rate).sum_axes([axis]));
    for (const [rate, axis] of [[0.5, 'row'], [2, 'row'], [0.25, 'column'], [4, 'column']])
        assertSame(total(X, rate, axis).toArray(), X.multiply(rate).sum_axes([axis]).toArray());
    assertSame(count, 2);
});

test('captured tensors are never stale', () => {
    const weights = Tensor.fromArray([1, 2]);
    const scale = fuse(x => weights.add(1).multiply(x));
    assertSame(tidy(() => scale(2).toArray()), [4, 6]);
    weights.assign([2, 3]);
    assertSame(scale(2).toArray(), [6, 8]);
});

test('what can\'t be traced', () => {
    assertThrows(() => fuse(x => x > 0 ? x : 0)(X), TypeError, 'has no value yet');
    assertThrows(() => fuse(x => X.matmul(x))(X), TypeError, 'matmul: only elementwise');
});

run();
