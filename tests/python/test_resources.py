"""Memory and the GIL."""

import subprocess
import sys
import threading

import numpy as np
import pytest

import gtensor as gt


def test_dropped_tensors_are_freed_without_the_collector():
    program = """
import gc, re
import gtensor as gt
gc.disable()
x = gt.ones(1_000_000)
for _ in range(2000):
    x = (x + 1)[::-1]
print(int(x[0]), re.search(r"VmHWM:\\s*(\\d+) kB", open("/proc/self/status").read())[1])
"""
    value, peak = map(int, subprocess.check_output([sys.executable, "-c", program]).split())
    assert value == 2001
    assert peak * 1024 < 500e6


def test_scope():
    outside = gt.ones(2)
    with pytest.raises(KeyError), gt.scope() as scope:
        dropped = outside + 1
        kept = scope.keep(dropped * 2)
        raise KeyError
    assert (outside.tolist(), kept.tolist()) == ([1, 1], [4, 4])
    with pytest.raises(ValueError, match="released"):
        dropped + 1


def watch(array, finished, sightings):
    while not finished.is_set():
        if array[0] != 0 and array[-1] == 0:
            sightings.append(True)
            return


@pytest.mark.parametrize(
    "write", [lambda x: gt.cos(x, out=x), lambda x: x.__iadd__(1), lambda x: x.__setitem__(..., 1)]
)
def test_python_runs_in_the_middle_of_an_operation(write):
    """Another thread can see a half-written result only if the call has released the GIL."""
    sightings = []
    for _ in range(200):
        array, finished = np.zeros(8_000_000), threading.Event()
        watcher = threading.Thread(target=watch, args=(array, finished, sightings))
        watcher.start()
        try:
            write(gt.asarray(array))
        finally:
            finished.set()
            watcher.join()
        if sightings:
            break
    assert sightings
