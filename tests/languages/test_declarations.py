"""The TypeScript declarations describe the module that GJS runs."""

import json
import os
import shutil
import subprocess

import pytest

from languages.calls import CALLS
from languages.programs import build_folder, run_program
from languages.writers import WRITERS

IMPORT = "import GTensor, * as exported from './tensor-glib/tensor-glib.js';\n"
CLASSES = [
    "Bundle",
    "DataType",
    "Device",
    "Expression",
    "Generator",
    "GradientContext",
    "Iterator",
    "Operation",
    "Optimizer",
    "Program",
    "ProgramBuilder",
    "Reader",
    "Scope",
    "Subscript",
    "Tensor",
    "Writer",
]
LIST_MEMBERS = """
import GObject from 'gi://GObject';
const own = object => Object.getOwnPropertyNames(object).filter(name =>
    !/^[_$]|^(constructor|prototype|length|name)$/.test(name));
const members = {'typeof exported': Object.keys(exported), 'typeof GTensor': Object.keys(GTensor)};
for (const name of %s) {
    const properties = GObject.Object.list_properties.call(GTensor[name]);
    members[`GTensor.${name}`] = [...own(GTensor[name].prototype),
        ...properties.map(each => each.name.replaceAll('-', '_'))];
    members[`typeof GTensor.${name}`] = [...own(GTensor[name]), 'prototype'];
}
members['GTensor.Scalar'] = own(GTensor.Scalar.prototype);
print(JSON.stringify(members));
"""
HABITS = """
const t = Tensor.zeros([2, 3], 'f32').add(Tensor.arange(3)).add(Tensor.eye(1, {dtype: 'f32'}));
t.sum(0).mean('batch', true).max([0, 1]).std(0, {ddof: 1}).sum({axis: 0, keepdims: true});
t.take([0], {axis: 1}).max_pool2d(2).clip({min: 0}).astype(t.dtype).sum().toFixed(t.ndim);
Tensor.fromArray(t.toJSON(), t.dtype).scaled_dot_product_attention(t, t, {isCausal: true});
GTensor.Expression.input('x').std(0, {ddof: 1}).sum({keepdims: true}).clip({max: 1}).add(1);
"""


@pytest.fixture
def type_check(tmp_path):
    folder = tmp_path / "checked"
    (folder / "tensor-glib").mkdir(parents=True)
    shutil.copy(build_folder() / "tensor-glib/bindings/tensor-glib.d.ts", folder / "tensor-glib")
    (folder / "gjs.d.ts").write_text("declare function print(...values: unknown[]): void;")

    def check(name, code):
        (folder / name).write_text(code)
        options = "--noEmit --strict --checkJs --target es2020 --lib es2020 --moduleResolution node"
        result = subprocess.run(
            ["tsc", *options.split(), "--noErrorTruncation", "gjs.d.ts", name],
            cwd=folder,
            env=os.environ | {"NODE_PATH": "/usr/share/nodejs"},
            capture_output=True,
            text=True,
        )
        assert result.returncode == 0, result.stdout + result.stderr

    return check


def test_the_same_members(type_check, tmp_path):
    members = json.loads(run_program("js", IMPORT + LIST_MEMBERS % CLASSES, tmp_path))
    assert {"matmul", "toTypedArray", "size"} <= set(members["GTensor.Tensor"])
    code = IMPORT + "declare function none<Unmatched extends never>(): void;\n"
    for declared, names in members.items():
        found = " | ".join(json.dumps(name) for name in names if not name.endswith("Class"))
        keys = f"Extract<keyof {declared}, string>"
        code += f"none<Exclude<{keys}, {found}>>();\nnone<Exclude<{found}, {keys}>>();\n"
    type_check("members.ts", code)


def test_calls_that_run_are_accepted(type_check):
    type_check("calls.js", WRITERS["js"].program(CALLS) + HABITS)


def test_mistakes_are_refused(type_check):
    mistakes = ["t.add('1')", "t.reshape(3)", "t.svd(true)[3]", "t.at(null)", "t.size = 1"]
    mistakes += ["t.sum({dim: 0})", "t.std(0, true)", "t.sum(0, 1)", "t.sum(0, {axis: 1})"]
    code = "".join(f"// @ts-expect-error\n{mistake};\n" for mistake in mistakes)
    type_check(
        "mistakes.ts", f"{IMPORT}const t = GTensor.tidy(() => GTensor.Tensor.fromArray(1));\n{code}"
    )


def test_fused_functions_take_and_give_tensors(type_check):
    code = """
        type Term = GTensor.Expression;
        const scale = GTensor.fuse((x: Term, k: Term, how: string) => x.multiply(k).sum_axes([0]));
        scale([1, 2], 3, 'up').matmul(GTensor.evaluate('a + 1', {a: [1, 2]}));
        GTensor.fuse((x: Term) => [x.exp(), x.var(1)])(1)[1].item();
        GTensor.fuse((x: Term) => ({low: x.min()}))(1).low.item();
        GTensor.evaluateAsync<GTensor.Tensor[]>('1, 2').then(([a, b]) => a.add(b));
        // @ts-expect-error
        GTensor.fuse((x: Term) => x.matmul(x));
        // @ts-expect-error
        scale('1', 3, 'up');
    """
    type_check("fused.ts", IMPORT + code)


def test_gradients_have_the_form_of_their_arguments(type_check):
    code = """
        type Tensor = GTensor.Tensor;
        const cube = GTensor.customGradient((x: Tensor) => x.pow(3), (g, y, x) => g.multiply(x));
        GTensor.grad(GTensor.grad(cube))(2).backward();
        const both = GTensor.valueAndGrad((n: string, p: {w: Tensor[]}) => p.w[0].sum(), 1);
        both('a', {w: []})[1].w[0].grad = GTensor.noGrad(() => null);
        GTensor.grad((a: Tensor, b: Tensor) => a.add(b), [0, 1])(1, 2)[1].requiresGrad = true;
        declare const t: Tensor;
        t.with_gradient_rule([t], [], it => it.set_input_gradient(0, 1)).gradients([t])[0].sum();
        // @ts-expect-error
        both('a', {w: []})[1].b;
    """
    type_check("gradients.ts", IMPORT + code)


def test_asynchronous_calls_give_promises(type_check):
    code = """
        declare const file: {get_uri(): string};
        const tensor: Promise<GTensor.Tensor> = GTensor.Tensor.load_file_async(file);
        const names: Promise<string[]> = GTensor.Reader.open_file_async(file).then(
            reader => reader.get_names());
        GTensor.Tensor.load_file_async(file, null, null, (_, result) =>
            GTensor.Tensor.load_file_finish(result).sum());
        GTensor.save('a.npz', {a: [1, 2]}, {format: 'npz', progress: (done, all) => done / all});
        // @ts-expect-error
        GTensor.Tensor.load_file_async('a.npy');
        // @ts-expect-error
        GTensor.load('a.npy', {format: 'zip'});
    """
    type_check("promises.ts", IMPORT + code)
