"""JavaScript repeats a call that ran out of memory, and Ruby one that proved long. Neither may
apply a write twice."""

import json

import pytest

from languages.programs import run_program

# The first call of each function does its work and then fails, as one that ran out of memory half
# way would. The garbage makes a second try seem worthwhile.
FAILING_ONCE = """import GLib from 'gi://GLib';
import GTensor from 'gi://GTensor?version=1.0';

const {prototype} = GTensor.%(owner)s;
const raw = prototype.%(name)s;
let count = 0;
prototype.%(name)s = function (...values) {
    const result = raw.apply(this, values);
    if (++count > 1)
        return result;
    GTensor.Tensor.ones('f64', [1000]);
    throw new GLib.Error(GTensor.error_quark(), GTensor.Error.NO_MEMORY, 'out of memory');
};
const {Optimizer, Program, Tensor} = await import('./tensor-glib/tensor-glib.js');
const ones = (...shape) => Tensor.ones('f64', shape);
const x = ones(1);
x.requiresGrad = true;
x.grad = ones(1);
let threw = false;
try {
    %(call)s;
} catch (error) {
    threw = error.matches(GTensor.Error, GTensor.Error.NO_MEMORY);
}
print(JSON.stringify([count, threw]));
"""
PROGRAM = "program version 1\nworkgroup_size 1\nread_write y: f64[]\ny[0] = y[0] + 1\n"


@pytest.mark.parametrize(
    ("owner", "name", "call", "repeats"),
    [
        ("Tensor", "exp", "x.exp()", True),
        ("Tensor", "backward", "x.exp().backward(null, true)", False),
        (
            "Tensor",
            "batch_norm",
            "ones(2, 1).batch_norm(ones(1), ones(1), null, null, true)",
            False,
        ),
        ("Tensor", "value_and_gradients", "x.exp().value_and_gradients([x])", False),
        ("Optimizer", "step", "Optimizer.sgd([x]).step()", False),
        ("Program", "launch", f"Program.parse({PROGRAM!r}).launch([1], ['y'], [ones(1)])", False),
    ],
)
def test_javascript_repeats_only_a_call_that_changed_nothing(owner, name, call, repeats, tmp_path):
    output = run_program(
        "js", FAILING_ONCE % {"owner": owner, "name": name, "call": call}, tmp_path
    )
    assert json.loads(output) == ([2, False] if repeats else [1, True])


def test_both_languages_leave_out_the_same_functions(tmp_path):
    ruby = """require "tensor-glib"
        infos = GObjectIntrospection::Repository.default.to_enum(:each, "GTensor")
        functions = infos.grep(GObjectIntrospection::ObjectInfo).flat_map(&:methods)
        puts functions.select { _1["repeatable"] == "false" }.map(&:name)"""
    js = """import SIGNATURES from './tensor-glib/signatures.js';
        for (const each of Object.values(SIGNATURES).flat().filter(f => !f.isRepeatable))
            print(each.name);"""
    for language, code in [("ruby", ruby), ("js", js)]:
        names = sorted(run_program(language, code, tmp_path).split())
        expected = "backward batch_norm clip_grad_norm gradients launch step value_and_gradients"
        assert names == expected.split()
