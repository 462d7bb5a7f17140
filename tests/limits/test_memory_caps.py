"""Under a cap on its address space, a process gets each result or a MemoryError, and lives."""

import os
import subprocess
import sys

import pytest

# Each attempt is a child of its own, whose cap leaves it so many megabytes. Spinning ends it too.
PROGRAM = """
import io, os, pickle, re, resource, sys
import gtensor as gt, numpy
from gtensor import optim

def attempt(call, limit, megabytes):
    if os.fork() == 0:
        field = "VmSize" if limit == resource.RLIMIT_AS else "VmData"
        used = int(re.search(field + r":\\s*(\\d+)", open("/proc/self/status").read())[1]) << 10
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
        resource.setrlimit(limit, (used + (megabytes << 20),) * 2)
        try:
            os._exit(0 if call() else 2)
        except MemoryError:
            os._exit(1)
    status = os.waitstatus_to_exitcode(os.wait()[1])
    return {0: "right", 1: "refused"}.get(status, f"{status} at {megabytes} MB")

def with_threads():
    gt.set_n_threads(64)
    return float(gt.sum(gt.ones(2_000_000) + 1)) == 4_000_000

def built():
    total = x = gt.Expression.parse("x")
    for i in range(8000):
        total = total + x * i
    return total.evaluate(["x"], [gt.ones(())], None).item() == 1 + 8000 * 7999 // 2

def programmed():
    lines = "".join(f"y[{i}] += {i}\\n" for i in range(8000))
    return gt.Program.parse(f"program version 1\\nread_write y: i32[]\\n{lines}") is not None

def recorded():
    x = gt.ones(50)
    x.requires_grad = True
    results = [getattr(gt, name)(x[:n]) for n in range(50) for name in ("sin", "erf", "tanh") * 30]
    return all(each.requires_grad for each in results)

def with_rules():
    y = x = gt.ones(())
    x.requires_grad = True
    increment = gt.custom_gradient(lambda gradient, *_: gradient)(lambda x: x + 1)
    for _ in range(8000):
        y = increment(y)
    return y.item() == 8001

def stepped():
    parameters = [gt.zeros(n) for n in range(1, 400)]
    elements = [numpy.asarray(each) for each in parameters]
    for each in parameters:
        each.requires_grad = True
        each.grad = gt.ones_like(each)
    optimizer = optim.SGD(parameters, 1)
    try:
        optimizer.step()
    except MemoryError:
        if any(each[0] != 0 for each in elements):
            return False
        raise
    return all(each[0] == -1 for each in elements)

polynomial = "+".join(f"x*{i}" for i in range(15000))
table = b"1,2\\n" * 2_000_000
call = eval("lambda: " + sys.argv[1])
for limit in (resource.RLIMIT_AS, resource.RLIMIT_DATA):
    for megabytes in map(int, sys.argv[2:]):
        outcome = attempt(call, limit, megabytes)
        print(outcome, flush=True)
        if outcome == "right":
            break
"""

SMALL = (1, 9, 12, 18, 28, 45, 70, 110, 400)
# OpenBLAS takes 128 MiB for each of its two threads.
LARGE = (1, 30, 100, 200, 300, 340, 380, 420, 500, 800)

CASES = {
    "threads": ("with_threads()", SMALL),
    "small tensors": ("len([gt.ones(1000) for _ in range(5000)]) == 5000", SMALL),
    "views": ("len(list(gt.ones(30_000))) == 30_000", SMALL),
    "expression": ("gt.evaluate(polynomial, x=gt.ones(())).item() == 15000 * 14999 // 2", SMALL),
    "explain": ("gt.Expression.parse(polynomial).explain(['x'], [gt.ones(2)])", SMALL),
    "built expression": ("built()", SMALL),
    "program": ("programmed()", SMALL),
    "recording": ("recorded()", (*range(12), *SMALL)),
    "rules": ("with_rules()", SMALL),
    "step": ("stepped()", (*range(8, 20), *SMALL)),
    "list": ("gt.asarray([1.5] * 500_000)[-1].item() == 1.5", SMALL),
    "pickle": ("pickle.loads(pickle.dumps(gt.ones(2_000_000))).size == 2_000_000", SMALL),
    "file object": ("gt.load(io.BytesIO(table)).shape == (2_000_000, 2)", SMALL),
    "elimination": ("gt.linalg.det(gt.eye(400)).item() == 1", SMALL),
    "cholesky": ("gt.linalg.cholesky(4 * gt.eye(3)).equal(2 * gt.eye(3))", LARGE),
    "svd": ("gt.linalg.svd(gt.eye(300)).S.equal(gt.ones(300))", LARGE),
}


@pytest.mark.parametrize("name", CASES)
def test_a_call_under_a_cap(name):
    call, caps = CASES[name]
    outcomes = subprocess.run(
        [sys.executable, "-c", PROGRAM, call, *map(str, caps)],
        env={**os.environ, "OPENBLAS_NUM_THREADS": "2"},
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    ).stdout.splitlines()
    assert set(outcomes) == {"refused", "right"}
    assert outcomes.count("right") == 2
