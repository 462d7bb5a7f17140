"""Layers and optimisers have the same defaults in each language as in Python."""

import numpy as np
import pytest

import gtensor as gt
from gtensor import nn, optim
from languages.programs import run_program

# x is a matrix of probabilities, v a row of it, and y has a label for each row.
CALLS = {
    "x.softmax()": lambda x, v, y: nn.softmax(x),
    "x.log_softmax()": lambda x, v, y: nn.log_softmax(x),
    "x.linear(x)": lambda x, v, y: nn.linear(x, x),
    "x.layer_norm()": lambda x, v, y: nn.layer_norm(x),
    "x.rms_norm(v)": lambda x, v, y: nn.rms_norm(x, v),
    "x.batch_norm(v, v)": lambda x, v, y: nn.batch_norm(x, v, v),
    "x.scaled_dot_product_attention(x, x)": lambda x, v, y: nn.scaled_dot_product_attention(
        x, x, x
    ),
    "x.cross_entropy(y)": lambda x, v, y: nn.cross_entropy(x, y),
    "x.binary_cross_entropy(x)": lambda x, v, y: nn.binary_cross_entropy(x, x),
    "x.binary_cross_entropy_with_logits(x)": lambda x, v, y: nn.binary_cross_entropy_with_logits(
        x, x
    ),
    "x.mse_loss(x.square())": lambda x, v, y: nn.mse_loss(x, x * x),
}
OPTIMIZERS = {"sgd": optim.SGD, "adam": optim.Adam, "adamw": optim.AdamW}

# The start of a program, how it prints a tensor, and how it takes two steps with an optimiser.
TEMPLATES = {
    "ruby": (
        """require "tensor-glib"
        x = GTensor::Tensor.from_array([[0.1, 0.7, 0.4], [0.9, 0.2, 0.3]])
        v, y = x[0], x.argmin(axis: 1)""",
        "puts CALL.exp.square.sum.to_f",
        """w = v.copy
        w.requires_grad = true
        optimizer = GTensor::Optimizer.KIND([w])
        2.times do
          w.square.sum.backward
          GTensor::Tensor.clip_grad_norm([w], 1.2)
          GTensor::Tensor.clip_grad_value([w], 0.9)
          optimizer.step
        end
        puts w.exp.square.sum.to_f""",
    ),
    "js": (
        """import {Optimizer, Tensor} from './tensor-glib/tensor-glib.js';
        const x = Tensor.fromArray([[0.1, 0.7, 0.4], [0.9, 0.2, 0.3]]);
        const [v, y] = [x.at(0), x.argmin_axes([1])];""",
        "print(CALL.exp().square().sum().item());",
        """{
            const w = v.copy('row_major');
            w.set_requires_grad(true);
            const optimizer = Optimizer.KIND([w]);
            for (let i = 0; i < 2; i++) {
                w.square().sum().backward();
                Tensor.clip_grad_norm([w], 1.2);
                Tensor.clip_grad_value([w], 0.9);
                optimizer.step();
            }
            print(w.exp().square().sum().item());
        }""",
    ),
    "vala": (
        """var x = GTensor.Tensor.from_doubles ({ 0.1, 0.7, 0.4, 0.9, 0.2, 0.3 }, { 2, 3 });
        var v = x[0];
        var y = x.argmin_axes ({ 1 }, false);""",
        'print ("%.17g\\n", CALL.exp ().square ().sum ().to_double ());',
        """{
            var w = v.copy (ROW_MAJOR);
            w.set_requires_grad (true);
            var optimizer = GTensor.Optimizer.KIND ({ w });
            for (var i = 0; i < 2; i++) {
                w.square ().sum ().backward ();
                GTensor.Tensor.clip_grad_norm ({ w }, 1.2);
                GTensor.Tensor.clip_grad_value ({ w }, 0.9);
                optimizer.step ();
            }
            print ("%.17g\\n", w.exp ().square ().sum ().to_double ());
        }""",
    ),
}


def from_python():
    x = gt.asarray([[0.1, 0.7, 0.4], [0.9, 0.2, 0.3]])
    yield from (call(x, x[0], gt.argmin(x, axis=1)) for call in CALLS.values())
    for kind in OPTIMIZERS.values():
        w = gt.asarray(x[0], copy=True)
        w.requires_grad = True
        optimizer = kind([w])
        for _ in range(2):
            gt.sum(w * w).backward()
            nn.clip_grad_norm([w], 1.2)
            nn.clip_grad_value([w], 0.9)
            optimizer.step()
        yield w.detach()


@pytest.mark.parametrize("language", TEMPLATES)
def test_defaults(language, tmp_path):
    start, show, descend = TEMPLATES[language]
    lines = [start, *(show.replace("CALL", call) for call in CALLS)]
    code = "\n".join([*lines, *(descend.replace("KIND", kind) for kind in OPTIMIZERS)])
    if language == "vala":
        code = f"void main () {{ try {{ {code} }} catch (Error e) {{ error (e.message); }} }}"
    printed = np.array(run_program(language, code, tmp_path).split(), float)
    expected = [np.sum(np.exp(np.asarray(each)) ** 2) for each in from_python()]
    np.testing.assert_allclose(printed, expected, 1e-14)
