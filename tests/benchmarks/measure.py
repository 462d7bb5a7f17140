"""Times the library beside NumPy, and prints a Markdown table."""

import argparse
import statistics
import sys
import time
from pathlib import Path

import numpy as np
from gi.repository import GTensor

from benchmarks.cases import FAMILIES
from support.arrays import unwrap, widen, wrap

ROUNDS = 9
ROUND_SECONDS = 0.03
# Both sides' threads spin for a while after a call, OpenBLAS's for about this long.
SETTLE_SECONDS = 0.12


def seconds_per_call(function, inputs):
    function(*inputs)
    start, calls = time.perf_counter(), 0
    while (elapsed := time.perf_counter() - start) < ROUND_SECONDS:
        function(*inputs)
        calls += 1
    return elapsed / calls


def check(case, tensors):
    expected = widen(np.asarray(case.numpy(*case.inputs)))
    actual = widen(unwrap(case.ours(*tensors)))
    if case.tolerance is None:
        np.testing.assert_allclose(
            [actual.mean(), actual.std()], [expected.mean(), expected.std()], atol=0.01
        )
    else:
        np.testing.assert_allclose(
            actual, expected, case.tolerance, case.tolerance * np.abs(expected).mean()
        )


def measure(case):
    tensors = [wrap(array) for array in case.inputs]
    check(case, tensors)
    theirs, ours, alone = [], [], []
    for _ in range(ROUNDS):
        theirs.append(seconds_per_call(case.numpy, case.inputs))
        time.sleep(SETTLE_SECONDS)
        ours.append(seconds_per_call(case.ours, tensors))
        GTensor.set_n_threads(1)
        alone.append(seconds_per_call(case.ours, tensors))
        GTensor.set_n_threads(0)
        time.sleep(SETTLE_SECONDS)
    return [statistics.median(times) for times in (theirs, ours, alone)]


def processor():
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    return next((line.split(": ")[1] for line in lines if line.startswith("model name")), "?")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("families", nargs="*", help=f"any of: {', '.join(FAMILIES)}")
    names = parser.parse_args().families or FAMILIES
    if unknown := set(names) - set(FAMILIES):
        sys.exit(f"unknown families: {', '.join(unknown)}")

    print(
        f"{processor()}, {GTensor.get_instruction_set()}, {GTensor.get_n_threads()} threads,",
        end=" ",
    )
    print(f"NumPy {np.__version__}\n")
    print("| Case | NumPy (µs) | Ours (µs) | Ratio | Ratio, one thread |\n|---|--:|--:|--:|--:|")
    for name in names:
        for case in FAMILIES[name]():
            theirs, ours, alone = measure(case)
            ratios = f"{theirs / ours:.2f} | {theirs / alone:.2f}"
            print(
                f"| {case.name} | {theirs * 1e6:,.1f} | {ours * 1e6:,.1f} | {ratios} |", flush=True
            )


if __name__ == "__main__":
    main()
