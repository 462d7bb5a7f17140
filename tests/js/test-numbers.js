import GLib from 'gi://GLib';

import {
    Generator, Optimizer, Program, Scalar, Tensor, evaluate, fuse, grad,
} from '../../tensor-glib/bindings/js/tensor-glib.js';
import {assertSame, assertThrows, run, test} from './tap.js';

const pixels = () => Tensor.fromArray([100, 200], 'ui8');
const typeOf = tensor => `${tensor.get_value_data_type()}`;

test('a Number is a float whatever its value', () => {
    const brighten = (x, g) => x.multiply(g).clip(0, 255).astype('ui8');

    for (const g of [1.5, 2, 2.5]) {
        const expected = [Math.min(100 * g, 255), 255];
        assertSame(evaluate('ui8(clip(x * g, 0, 255))', {x: pixels(), g}).toArray(), expected);
        assertSame(brighten(pixels(), g).toArray(), expected);
        assertSame(fuse(brighten)(pixels(), g).toArray(), expected);
        assertSame(fuse(x => brighten(x, g))(pixels()).toArray(), expected);
        assertSame(typeOf(pixels().multiply([g, g])), 'f64');
    }
    assertSame(fuse(x => x.multiply(2))(pixels()).toArray(), [200, 400]);
    assertSame(evaluate('2 ** -k', {k: 3}).item(), 0.125);
});

test('a BigInt is an integer', () => {
    assertSame(typeOf(pixels().add(1n)), 'ui8');
    assertSame(typeOf(evaluate('x + k', {x: pixels(), k: 1n})), 'ui8');
    assertSame(typeOf(fuse(x => x.add(1n))(pixels())), 'ui8');
});

test('where only an integer can stand, a whole Number is one', () => {
    const x = pixels();

    assertSame(x.bitwise_and(15).bitwise_left_shift([1, 2]).toArray(), [8n, 32n]);
    assertSame(evaluate('(x >> (k - 1)) * k', {x, k: 2}).toArray(), [100, 200]);
    assertSame(fuse((v, k) => v.bitwise_right_shift(k).bitwise_or(1))(x, 2).toArray(), [25, 51]);
    assertSame(x.take([1, 1], 0).repeat(2, 0).at([0]).toArray(), [200]);
    x.add_at([[0, 0]], 1);
    Tensor.call('add', [x, 1], x);
    assertSame(x.toArray(), [103, 201]);
    assertThrows(() => x.write_at([0], 300), GLib.Error, 'out of range');
    assertThrows(() => x.bitwise_and(1.5), GLib.Error, 'not defined');

    const scores = Tensor.zeros('f64', [2, 2]);
    for (const target of [[0, 1], [[1, 0], [0, 1]]])
        assertSame(scores.cross_entropy(target).item(), Math.LN2);

    const y = Tensor.zeros('i64', [1]);
    Program.parse('program version 1\nworkgroup_size 1\nread x: i64[]\nread_write y: i64[]\n' +
        'uniform n: i32\n\ny[0] = x[0] * n\n').run(1, {x: [3], y, n: 2});
    assertSame(y.toArray(), [6n]);
});

test('a fused function is never stale', () => {
    const x = Tensor.fromArray([1, 2]);
    const options = {k: 1};
    let k = 1;
    const byArgument = [(v, o) => v.multiply(o.k), (v, o) => o.k > 1 ? v.multiply(o.k) : v]
        .map(fuse);
    const byVariable = [v => v.multiply(k).add(0), v => v.multiply(k * 2).divide(2)].map(fuse);

    for (k of [1, 2, 2.5]) {
        options.k = k;
        for (const scale of byArgument)
            assertSame(scale(x, options).toArray(), [k, 2 * k]);
        for (const scale of byVariable)
            assertSame(scale(x).toArray(), [k, 2 * k]);
    }
});

test('a fused function follows every variable that it reads', () => {
    const x = Tensor.fromArray([[1, 2], [3, 7]]);
    let [axis, flag, gain, step, type] = [0, false, 0.5, 0, 'f64'];
    const bodies = [
        v => v.sum_axes([axis]), v => flag ? v.negative() : v, v => v.multiply(Math.max(gain, 1)),
        v => v.divide(3).astype(type), v => v.multiply(flag),
        v => {
            for (const gain of [1]) // eslint-disable-line no-shadow
                v = v.add(gain);
            return v.multiply(gain);
        },
    ];
    const fused = bodies.map(fuse);
    const stepping = fuse(v => v.multiply(++step));

    for (let turn = 1; turn <= 3; turn++) {
        bodies.forEach((body, i) => assertSame(fused[i](x).toArray(), body(x).toArray()));
        assertSame(stepping(x).toArray(), x.multiply(turn).toArray());
        [axis, flag, gain, type] = [1 - axis, !flag, gain + 2, 'i32'];
    }
});

test('a number that a fused function tests or computes with is itself', () => {
    const x = Tensor.fromArray([2, 4]);

    for (const body of [
        (v, g) => g === 0 ? v : v.divide(g), (v, g) => v.multiply(g || 1), (v, g) => v.add(g * 2),
        (v, g) => v.add(Math.exp(g)), (v, g) => v.sum_axes([g - g]),
        (v, g = 1) => g === 0 ? v : v.divide(g), (v, g) => v.add(Math.pow(10, g)),
        (v, g) => Number.isInteger(g) ? v : v.negative(), (...both) => both[0].add(both[1] || 7),
    ]) {
        const fused = fuse(body);
        for (const g of [0, 2, 0.5])
            assertSame(fused(x, g).toArray(), body(x, g).toArray());
    }
});

test('one element is a number to operators and Math', () => {
    const [x, one] = [Tensor.fromArray([1, 9, 4]), Tensor.fromArray([[0.25]], 'f32')];

    assertSame([one < 0.5, one >= 1, Math.sqrt(one), Number(one), one + 1],
        [true, false, 0.5, 0.25, 1.25]);
    assertSame([x.argmax() + 1, x.gt(1).sum() / x.gt(0).sum(), Math.max(...x)], [2, 2 / 3, 9]);
    const big = Tensor.fromArray(2n ** 62n + 1n);
    assertSame([big > 2 ** 62, big + 1n], [true, 2n ** 62n + 2n]);
    for (const attempt of [() => x + x, () => x < 1, () => Math.sqrt(x), () => x.toFixed(1)])
        assertThrows(attempt, TypeError, 'shape [3] is not one number');
    assertThrows(() => Math.abs(Tensor.fromArray({real: 3, imag: 4})), TypeError, 'abs()');
});

test('one element is formatted as a Number is', () => {
    const x = Tensor.fromArray([1234.5678]);

    assertSame([x.toFixed(2), x.toPrecision(2), x.toExponential(1), x.toLocaleString('de')],
        ['1234.57', '1.2e+3', '1.2e+3', (1234.5678).toLocaleString('de')]);
    assertSame(Tensor.fromArray(2n ** 62n + 1n).toFixed(1), '4611686018427387905.0');
    assertSame([x.round(2), x.round({decimals: -2}), x.round()].map(Number), [1234.57, 1200, 1235]);
    assertThrows(() => fuse((v, digits) => v.round(digits))(x, 2), TypeError, 'fuse');
    for (const value of [3, 1 / 3, 1e21, NaN, -Infinity])
        assertSame(`${Tensor.fromArray(value)}`, `${value}`);
    assertSame([`${Tensor.fromArray(0.1, 'f32')}`, `${pixels()}`], ['0.1', '[100, 200]']);
});

test('a few elements and many are converted alike', () => {
    for (const length of [1, 127, 128]) {
        const places = Array.from({length}, (_, i) => length - 1 - i);
        const values = places.map(i => i / 4 - 3);
        const x = Tensor.fromArray(values);

        assertSame([x.dtype, x.is_mutable(), x.astype('f16').toArray()], ['f64', true, values]);
        assertSame(x.at(places).toArray(), [...values].reverse());
        assertSame(Tensor.fromArray([values]).toArray(), [values]);
    }
    assertSame(Tensor.fromArray([-0, NaN]).toArray().map(value => 1 / value), [-Infinity, NaN]);
});

test('JSON loses no element', () => {
    for (const [values, type, text] of [
        [[0.1, NaN, -Infinity], 'f64', '[0.1,"NaN","-Infinity"]'],
        [[[3n], [-(2n ** 53n) - 1n]], 'i64', '[[3],["-9007199254740993"]]'],
        [2n ** 64n - 1n, 'ui64', '"18446744073709551615"'],
        [[{real: Infinity, imag: 2}], 'c64', '[{"real":"Infinity","imag":2}]'],
        [[true], 'bool', '[true]'],
    ]) {
        assertSame(JSON.stringify(Tensor.fromArray(values, type)), text);
        assertSame(Tensor.fromArray(JSON.parse(text), type).toArray(), values);
    }
    assertThrows(() => Tensor.fromArray(['2'], 'f64'), TypeError, 'expected a number');
});

function leaf(values) {
    const tensor = Tensor.fromArray(values);
    tensor.requiresGrad = true;
    return tensor;
}

test('a loss can be compared before and after its backward pass', () => {
    const w = leaf([1, 2]);

    for (let step = 0; step < 2; step++) {
        const loss = w.multiply(3).sum();
        assertSame(loss < 0.1, false);
        loss.backward();
        assertSame(Math.sqrt(loss), 3);
    }
    assertSame(w.grad.toArray(), [6, 6]);
    assertSame([w.sum() > 1, grad(s => s.multiply(3))(1).item()], [true, 3]);
});

test('the terms of a loss can be logged after its backward pass', () => {
    const w = leaf([1, 2]);
    let total = 0;

    for (let step = 0; step < 2; step++) {
        const error = w.square().sum();
        const view = error.reshape([1]);
        error.divide(4).backward({keepGraph: false});
        total += error + view;
    }
    assertSame([total, w.grad.toArray()], [20, [1, 2]]);

    const kept = w.square().sum();
    kept.backward({keepGraph: true});
    assertSame([kept, w, w.detach()].map(each => each.is_graph_freed()), [false, false, false]);
    assertThrows(() => w.divide(+kept).sum().backward(), TypeError, 'used as a Number');
});

test('no gradient is lost through a Number', () => {
    const w = leaf([3, 4]);

    for (const attempt of [
        () => grad(s => s.multiply(s * 2))(1),
        () => grad(s => s * s)(1),
        () => w.divide(Math.sqrt(w.square().sum())).sum().backward(),
        () => w.add(Tensor.full([2], +w.max())).sum().gradients([w]),
        () => fuse((v, k) => v.multiply(k).sum())(w, w.max() * 2).backward(),
        () => w.dot([...w].map(Number)).backward(),
    ])
        assertThrows(attempt, TypeError, 'test-numbers.js');
    assertSame(w.grad === null, true);
    w.multiply(w.max().item()).sum().backward();
    assertSame(w.grad.toArray(), [4, 4]);
});

test('numbers in the source need no new trace', () => {
    let count = 0;
    const shift = fuse(v => ++count && v.clip(-1, 2.5e0).pow(2));

    for (const value of [1, 3])
        assertSame(shift(value).item(), Math.min(value, 2.5) ** 2);
    assertSame(count, 1);
});

test('getters are exact past 2^53', () => {
    const big = 2n ** 62n + 1n;
    const generator = Generator.new(big);

    generator.set_counter(2n ** 64n - 1n);
    assertSame([generator.get_seed(), generator.get_counter()], [big, 2n ** 64n - 1n]);
    assertSame([generator.seed, Generator.new(7).get_seed()], [big, 7]);
    assertSame(Tensor.fromArray([-big, 5n]).to_int64s(), [-big, 5]);
    assertSame([Scalar.from_int64(-big).get_int64(), Scalar.from_uint64(big).get_uint64()],
        [-big, big]);
    const long = Tensor.zeros('ui8', []).broadcast_to([2, 2n ** 55n + 1n]);
    assertSame([long.shape, long.size], [[2, 2n ** 55n + 1n], 2n ** 56n + 2n]);
});

test('an integer argument is never wrapped or cut', () => {
    assertThrows(() => pixels().sum_axes([2 ** 32]), RangeError, 'out of range');
    assertThrows(() => Tensor.from_int64s([2n ** 63n], [1]), RangeError, 'out of range');
    assertThrows(() => Scalar.from_int64(1.5), TypeError, 'expected an integer');
});

test('one element is a value', () => {
    const v = pixels();
    const [first, second] = [v.at(0), ...v.at({start: 1})];
    const view = v.at(0, 'ellipsis');

    v.write_at([0], second);
    v.write_at([1], first);
    assertSame(v.toArray(), [200, 100]);
    assertSame([first, second, view].map(Number), [100, 200, 200]);
});

test('an assignment takes effect or throws', () => {
    const p = Tensor.fromArray([1]);

    p.requiresGrad = true;
    const optimizer = Optimizer.sgd([p]);
    assertThrows(() => optimizer.learning_rate = 0.1, TypeError, 'call set_learning_rate()');
    assertThrows(() => p.data = p, TypeError, 'assign()');
    assertThrows(() => p[0] = 5, TypeError, 'write_at()');
    assertSame(p.get_requires_grad(), true);
});

run();
