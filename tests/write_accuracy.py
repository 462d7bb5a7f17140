"""Measures the worst errors on each instruction set, and writes the tables of doc/accuracy.md."""

import argparse
import os
import pickle
import re
import shlex
import subprocess
import sys

import numpy as np

import gtensor as gt
from support import accuracy
from support.accuracy import PAGE
from support.arrays import COMPLEX, FLOATS, HALVES
from support.functions import ACTIVATIONS

N_BATCHES = 5
INSTRUCTION_SETS = ["baseline", "avx2", "avx512", "neon"]


def send(file, message):
    pickle.dump(message, file)
    file.flush()


def serve():
    """A process has one instruction set for life, so each gets its own."""
    send(sys.stdout.buffer, gt.get_instruction_set())
    while request := pickle.load(sys.stdin.buffer):
        send(sys.stdout.buffer, accuracy.compute(*request))


def start_workers(pythons):
    workers = {}
    for python, name in pythons:
        worker = subprocess.Popen(
            [*python, __file__, "--serve"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            pipesize=1 << 20,
            env=os.environ | {"GTENSOR_CPU": name},
        )
        if workers.setdefault(pickle.load(worker.stdout), worker) is not worker:
            stop(worker)
    return workers


def stop(worker):
    send(worker.stdin, None)
    worker.wait()


def measure_batch(workers, trial, ranges):
    """Gives the worst error of each set, in each range."""
    for worker in workers.values():
        send(worker.stdin, (trial.function, trial.operands))
    results = [pickle.load(worker.stdout) for worker in workers.values()]
    distinct = {result.tobytes(): result for result in results}
    worst = {
        key: [trial.worst(result, *limits)[0] for limits in ranges]
        for key, result in distinct.items()
    }
    return [worst[result.tobytes()] for result in results]


def measure(workers, function, name, ranges=((),)):
    """For each range, a cell with each set's figure, or with one if they agree."""
    batches = []
    for batch in range(N_BATCHES):
        trial = accuracy.Trial(function, name, batch)
        batches.append(measure_batch(workers, trial, ranges))
        if name in HALVES and len(trial.operands) == 1:
            # One batch has every input.
            break
    cells = []
    for errors in np.max(batches, axis=0).T:
        figures = list(map(format_error, errors))
        cells.append(" / ".join(figures if len(set(figures)) > 1 else figures[:1]))
    return cells


def format_error(error):
    """Rounds up, so that no figure flatters."""
    digits = 3 if error < 0.501 else 2 if error < 10 else 0
    return f"{np.ceil(error * 10**digits) / 10**digits:g}"


def table(heads, rows):
    """Functions whose figures are the same share a row."""
    groups = {}
    for label, *cells in rows:
        groups.setdefault(tuple(cells), []).append(label)
    lines = [heads, *([" ".join(labels), *cells] for cells, labels in groups.items())]
    lines = [f"| {' | '.join(line)} |" for line in lines]
    return "\n".join([lines[0], "|---|" + "--:|" * (len(heads) - 1), *lines[1:]])


def real_table(workers):
    rows = []
    for function in accuracy.REAL_ROWS:
        rows.append([f"`{function}`"])
        for name in FLOATS:
            rows[-1] += measure(workers, function, name)
            if name in ("f32", "f64"):
                rows[-1].append(f"{accuracy.error_bound(function, name):g}")
    return table(["Function", "`f16`", "`bf16`", "`f32`", "Bound", "`f64`", "Bound"], rows)


def complex_table(workers):
    rows = [
        [
            f"`{function}`",
            *(measure(workers, function, name)[0] for name in COMPLEX),
        ]
        for function in accuracy.COMPLEX_ROWS
    ]
    return table(["Function", "`c64`", "`c128`"], rows)


def activation_table(workers):
    ranges, rows = accuracy.ACTIVATION_RANGES, []
    for function in ACTIVATIONS:
        columns = [measure(workers, function, name, ranges.values()) for name in FLOATS]
        for span, *cells in zip(ranges, *columns, strict=True):
            rows.append([f"`{function}` {span}", *cells])
    return table(["Function", *(f"`{name}`" for name in FLOATS)], rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--also",
        action="append",
        default=[],
        metavar="COMMAND",
        help="another Python with its own build, such as one under an emulator",
    )
    parser.add_argument("--serve", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.serve:
        return serve()

    np.seterr(all="ignore")
    workers = start_workers(
        [([sys.executable], name) for name in INSTRUCTION_SETS]
        + [(shlex.split(command), "") for command in options.also]
    )
    names = " / ".join(f"`{name}`" for name in workers)
    parts = {
        "sets": f"The instruction sets are {names}. Where they differ, a cell has each.",
        "real": real_table(workers),
        "complex": complex_table(workers),
        "activations": activation_table(workers),
    }
    for worker in workers.values():
        stop(worker)
    pattern = re.compile(r"(<!-- (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)
    PAGE.write_text(pattern.sub(lambda m: f"{m[1]}{parts[m[2]]}\n{m[3]}", PAGE.read_text()))


if __name__ == "__main__":
    main()
