import GLib from 'gi://GLib';

import {
    Expression, Program, ProgramBuilder, Tensor,
} from '../../tensor-glib/bindings/js/tensor-glib.js';
import {assertSame, assertThrows, run, test} from './tap.js';

const TEXT = `program version 1
workgroup_size 2
read x: f32[]
read_write y: f32[]
uniform größe: f32

for i in range(global_id(0), len(x), 4):
    y[i] = x[i] * größe
`;

test('run', () => {
    const program = Program.parse(TEXT);
    const y = Tensor.zeros('f32', [5]);

    program.run(2, {x: Float32Array.of(1, 2, 3, 4, 5), y, größe: 2});
    assertSame(y.toArray(), [2, 4, 6, 8, 10]);
    program.run([1, 1], new Map([['x', y], ['y', y], ['größe', 0.5]]));
    assertSame(y.toArray(), [1, 2, 6, 8, 5]);
    assertThrows(() => program.run(1, {x: y, y: new Float32Array(5), größe: 1}),
        TypeError, 'needs a tensor');
    assertThrows(() => program.run(1, {y, größe: 1}), GLib.Error, 'nothing is given');
});

test('runAsync', () => {
    const y = Tensor.zeros('f32', [1]);
    let outcome;

    Program.parse(TEXT).runAsync(1, {x: Float32Array.of(3), y, größe: 2})
        .then(() => outcome = y.toArray(), error => outcome = error);
    while (!outcome)
        GLib.MainContext.default().iteration(true);
    assertSame(outcome, [6]);
});

test('reading a program', () => {
    const program = Program.parse(TEXT);

    assertSame(`${program}`, TEXT);
    assertSame(program.get_workgroup_size(), [2, 1, 1]);
    assertSame(program.to_source('opencl').includes('__kernel'), true);
    assertSame(Program.validate(TEXT.replace('y[i]', 'x[i]')).map(fault => fault.split(':')[0]),
        ['line 8, column 5']);
});

test('building a program', () => {
    const builder = new ProgramBuilder();
    const i = Expression.input('i');

    builder.set_workgroup_size([2]);
    for (const [name, kind] of [['x', 'read'], ['y', 'read_write'], ['größe', 'uniform']])
        builder.add_buffer(name, kind, 'f32', 0);
    builder.begin_for('i',
        [ProgramBuilder.id('global_id', 0), ProgramBuilder.buffer_length('x'), 4]);
    builder.add_store('y', i, ProgramBuilder.element('x', i).multiply(Expression.input('größe')));
    builder.end_block();
    assertSame(builder.build().to_string(), TEXT);
});

run();
