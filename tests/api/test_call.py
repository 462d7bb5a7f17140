"""Calling an operation that isn't elementwise by its name."""

import numpy as np
import pytest

from support.arrays import Tensor, assert_same, fails, tensor

A = np.array([[3.0, 1.0], [2.0, 4.0]])
ROW = np.array([10.0, 20.0])


@pytest.mark.parametrize(
    ("name", "inputs", "expected"),
    [
        ("matmul", [A, ROW], A @ ROW),
        ("sum", [A], np.array(10.0)),
        ("sort", [A], np.sort(A)),
        ("tril", [A], np.tril(A)),
        ("linear", [A, A], A @ A.T),
        ("linear", [A, A, ROW], A @ A.T + ROW),
    ],
)
def test_inputs_fill_the_tensor_parameters_and_defaults_the_rest(name, inputs, expected):
    assert_same(Tensor.call(name, [tensor(each) for each in inputs], None), expected)


def test_the_result_is_broadcast_and_converted_to_the_output():
    output = tensor(np.zeros(3), "f32")
    assert Tensor.call("sum", [tensor(A)], output) is output
    assert_same(output, np.full(3, 10, np.float32))


@pytest.mark.parametrize(("name", "expected"), [("transpose", A.T), ("matmul", A @ A)])
def test_the_output_may_be_an_input(name, expected):
    a = tensor(A)
    Tensor.call(name, [a] * (2 if name == "matmul" else 1), a)
    assert_same(a, expected)


def test_gradients_flow_through_a_call():
    a = tensor(A)
    a.set_requires_grad(True)
    Tensor.call("trace", [a], None).backward(None, False)
    assert_same(a.get_grad(), np.eye(2))
    with fails("GRADIENT", "can't be written"):
        Tensor.call("trace", [a], tensor(ROW))


def test_refusals_leave_the_output_alone():
    a, whole = tensor(A), tensor([1, 2], "i32")
    for name in ["reshape", "svd", "unstack", "assign"]:
        with fails("INVALID_ARGUMENT", f"'{name}'", "use its function"):
            Tensor.call(name, [a], None)
    with fails("INVALID_ARGUMENT", "matmul: takes 2 operands, not 1"):
        Tensor.call("matmul", [a], None)
    with fails("INVALID_ARGUMENT", "linear: takes 2 to 3 operands, not 4"):
        Tensor.call("linear", [a] * 4, None)
    with fails("TYPE", "f64", "i32"):
        Tensor.call("sum", [a], whole)
    with fails("SHAPE", "[2, 2]", "[2]"):
        Tensor.call("transpose", [tensor(A, "i32")], whole)
    with fails("READ_ONLY"):
        Tensor.call("sum", [a], a.broadcast_to([2, 2, 2]))
    assert_same(whole, np.array([1, 2], np.int32))
    assert_same(a, A)
