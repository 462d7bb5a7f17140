"""What a signal handler may do while a call is half done beneath it."""

import subprocess
import sys

import pytest

SETUP = """
import os, signal
import gtensor as gt
x = gt.ones((700, 700))

def during_calls(handler, call):
    '''Repeats the call until the handler has run inside one, and gives that one's result.'''
    ran = []

    def handle(number, frame):
        if frame.f_code.co_filename.endswith("callbacks.py"):
            ran.append(handler())
        else:
            signal.setitimer(signal.ITIMER_REAL, 0.01)

    signal.signal(signal.SIGALRM, handle)
    signal.setitimer(signal.ITIMER_REAL, 0.01)
    while not ran:
        result = call()
    return result, ran[0]
"""


def run(program):
    done = subprocess.run(
        [sys.executable, "-W", "ignore", "-c", SETUP + program],
        capture_output=True,
        text=True,
        timeout=200,
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.split()


@pytest.mark.parametrize("handler", ["a.release", "scope.close"])
def test_releasing_an_operand(handler):
    program = f"""
scope = gt.scope()
a = x + 1
scope.suspend()
print(int(gt.sum(during_calls({handler}, lambda: a @ a)[0])))
"""
    assert run(program) == [str(4 * 700**3)]


def test_recording_gradients():
    program = """
x.requires_grad = True
print(during_calls(lambda: gt.sum(x).requires_grad, lambda: x @ x)[1])
"""
    assert run(program) == ["True"]


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        ("gt.sum(gt.broadcast_to(gt.ones(()), (2**30,)))", 2**30),
        ("gt.sum(gt.linalg.eigvalsh(x))", 700),
    ],
)
def test_forking_fails_the_call_in_the_child_alone(call, expected):
    program = f"""
try:
    result, child = during_calls(os.fork, lambda: {call})
except OSError:
    print("cancelled", int(gt.linalg.cholesky(4 * gt.eye(2))[0, 0]))
else:
    print(os.waitpid(child, 0)[1], round(float(result)))
"""
    assert run(program) == ["cancelled", "2", "0", str(expected)]


def test_forking_after_a_cancelled_factorization():
    """LAPACK is loaded before the first large tensor. Their fork handlers mustn't deadlock."""
    program = """
try:
    during_calls(lambda: 1 / 0, lambda: gt.linalg.eigh(gt.ones((1200, 1200))))
except ZeroDivisionError:
    child = os.fork()
    if child == 0:
        os._exit(0)
    print(os.waitpid(child, 0)[1])
"""
    early = "import gtensor as gt; gt.linalg.cholesky(gt.eye(3))\n"
    done = subprocess.run(
        [sys.executable, "-c", early + SETUP + program], capture_output=True, timeout=200
    )
    assert done.stdout == b"0\n"
