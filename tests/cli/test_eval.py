import io
import os

import numpy as np
import pytest

from cli.program import failure, output, run

A = np.array([[10, -7, 3], [4, 5, 60]])


@pytest.fixture(autouse=True)
def inputs(in_empty_folder):
    np.save("x.npy", A)
    np.savez("m.npz", scale=[1.0, 2.0], other=1)


def test_files_of_two_formats():
    np.savetxt("y.csv", A * 0.5 + 1, delimiter=",")
    assert output("eval", "a / b", "b=y.csv", "a=x.npy", "-o", "out.npy") == ""
    np.testing.assert_array_equal(np.load("out.npy"), A / (A * 0.5 + 1), strict=True)


def test_several_outputs_keep_their_names():
    run("eval", "q = a // 7; r = a % 7; q, r, a + 1", "a=x.npy", "-o", "out.npz")
    found = {name: array.tolist() for name, array in np.load("out.npz").items()}
    assert found == {"q": (A // 7).tolist(), "r": (A % 7).tolist(), "2": (A + 1).tolist()}


def test_results_are_printed_or_piped():
    assert (
        output("eval", "--", "-a", "a=x.npy")
        == "i64 [2, 3]\n[[-10,   7,  -3],\n [ -4,  -5, -60]]\n"
    )
    assert output("eval", "sum(s)", "s=m.npz:scale") == "f64 []\n3.\n"
    data, _ = run("eval", "a * a", "a=-", "-o", "-", "--to", "npy", input=b"1.5,2\n3,4\n")
    assert np.load(io.BytesIO(data)).tolist() == [[2.25, 4], [9, 16]]


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("a+ a=x.npy", 2, "column 3"),
        ("a+b a=x.npy", 2, "needs b=FILE"),
        ("a a=x.npy b=x.npy", 2, "no input 'b'"),
        ("a a=x.npy a=x.npy", 2, "given twice"),
        ("a*g a=x.npy g=2", 2, "write it into the expression, as in 'g = 2; ...'"),
        ("a a=m.npz", 1, "holds 2 tensors"),
        ("a+b a=x.npy b=m.npz:scale", 1, "don't broadcast"),
        ("a+1,a+2 a=x.npy", 1, "one tensor"),
    ],
)
def test_mistakes(arguments, status, message):
    assert message in failure("eval", *arguments.split(), "-o", "out.npy", status=status)
    assert not os.path.exists("out.npy")
