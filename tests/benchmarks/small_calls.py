"""Times calls on tiny tensors: from Python beside PyTorch and NumPy, and from Ruby and JavaScript
beside a bare introspected call."""

import importlib
import json
import shutil
import statistics
import subprocess
import timeit
from pathlib import Path

import numpy as np

from benchmarks import report
from benchmarks.libraries import TITLES

HERE = Path(__file__).parent
PYTHON_TARGET, PYTHON_FLOOR, BINDING_LIMIT = 1.5, 1.0, 1.5

# The target is for these.
SYNTAX = {
    "Operators": [
        *("a + b", "a * 2.0", "2.0 - a", "-a", "a < b", "a ** 2", "s * s", "m @ m", "m @ v"),
        *("c += b", "c *= 1.0"),
    ],
    "Indexing": [
        *("a[3]", "m[1]", "m[1, 2]", "a[1:5]", "m[:, 1]", "m[..., None]", "a[[1, 2]]", "a[i]"),
        "a[k]",
    ],
    "Assignment": [
        *("c[3] = 1.5", "c[3] = s", "n[1, 2] = 2.0", "c[1:5] = 0.0", "c[:] = b", "c[i] = 0.0"),
        "c[k] = 0.0",
    ],
    "Lists and numbers": [
        *("xp.asarray([1.0, 2.0, 3.0, 4.0])", "xp.asarray([[1, 2], [3, 4]])", "a.tolist()"),
        *("m.tolist()", "float(s)", "s.item()"),
    ],
}
OTHERS = {
    "Methods and functions": [
        *("a.sum()", "m.sum(0)", "a.reshape(2, 4)", "m.T", "xp.exp(a)", "xp.maximum(a, b)"),
        *("xp.sum(a)", "xp.zeros(8)", "list(a)"),
    ],
    "A tridiagonal solver of 8 rows": ["solve(b, a + 4, b, a + 1)"],
}
VALUES = {
    "a": np.arange(8.0),
    "b": np.ones(8),
    "c": np.ones(8),
    "m": np.arange(16.0).reshape(4, 4),
    "n": np.ones((4, 4)),
    "v": np.arange(4.0),
    "s": np.array(1.5),
    "i": np.array([1, 2]),
    "k": np.arange(8) > 4,
}
SCRIPTS = {"Ruby": ["ruby", "small_calls.rb"], "JavaScript": ["gjs", "-m", "small_calls.js"]}


def solve(below, diagonal, above, x):
    """The Thomas algorithm, element by element. It overwrites `diagonal` and `x`."""
    for i in range(1, len(x)):
        factor = below[i] / diagonal[i - 1]
        diagonal[i] -= factor * above[i - 1]
        x[i] -= factor * x[i - 1]
    x[-1] /= diagonal[-1]
    for i in range(len(x) - 2, -1, -1):
        x[i] = (x[i] - above[i] * x[i + 1]) / diagonal[i]
    return x


def make_variables(module):
    xp = importlib.import_module(module)
    arrays = {name: xp.asarray(value.copy()) for name, value in VALUES.items()}
    return arrays | {"xp": xp, "solve": solve}


def find_outcome(module, code):
    """What the code gives, and what it leaves in the arrays that it may write to."""
    variables = make_variables(module)
    exec(code if "= " in code else f"result = {code}", variables)
    return [np.asarray(variables.get(name, 0), float) for name in ("result", "c", "n")]


def time_code(code, modules, n_rounds, seconds):
    """Gives each library's median time, over rounds in which they take turns."""
    expected = find_outcome("numpy", code)
    timers = {}
    for module in modules:
        for found, wanted in zip(find_outcome(module, code), expected, strict=True):
            np.testing.assert_allclose(found, wanted, rtol=1e-6, err_msg=f"{module}: {code}")
        # An augmented assignment needs a local variable.
        timer = timeit.Timer(code, "c = globals()['c']", globals=make_variables(module))
        timers[module] = timer, max(1, int(seconds / min(timer.repeat(3, 1))))
    rounds = [[timer.timeit(n) / n for timer, n in timers.values()] for _ in range(n_rounds)]
    return dict(zip(modules, map(statistics.median, zip(*rounds, strict=True)), strict=True))


def measure_python(peers, n_rounds, seconds):
    modules = ["gtensor", *(peer for peer in ("torch", "numpy") if peer in peers)]
    codes = [code for codes in (SYNTAX | OTHERS).values() for code in codes]
    return {code: time_code(code, modules, n_rounds, seconds) for code in codes}


def describe_python(times):
    peers = [module for module in next(iter(times.values())) if module != "gtensor"]

    def ratio(code, peer):
        return times[code][peer] / times[code]["gtensor"]

    def cells(codes):
        yield str(len(codes))
        yield report.duration(statistics.geometric_mean(times[code]["gtensor"] for code in codes))
        for peer in peers:
            worst = min(codes, key=lambda code, peer=peer: ratio(code, peer))
            yield f"{statistics.geometric_mean(ratio(code, peer) for code in codes):.2f}"
            yield f"{ratio(worst, peer):.2f}" + f" in `{worst}`" * (
                peer == "torch" and len(codes) > 1
            )

    if "torch" in peers:
        ratios = [ratio(code, "torch") for codes in SYNTAX.values() for code in codes]
        yield report.paragraph(
            f"Over the {len(ratios)} calls of the first four kinds below, Python's geometric mean "
            f"is **{statistics.geometric_mean(ratios):.2f}** times PyTorch's speed (the target is "
            f"{PYTHON_TARGET}), and {sum(each < PYTHON_FLOOR for each in ratios)} are slower."
        )
    titles = [title for peer in peers for title in (f"Beside {TITLES[peer]}", "Worst")]
    rows = [report.row([kind, *cells(codes)]) for kind, codes in (SYNTAX | OTHERS).items()]
    yield "\n".join([report.header(["Kind", "Calls", "Ours", *titles]), *rows])


def measure_binding(language, seconds):
    """Gives the nanoseconds of the bare call, and those of each case."""
    command = [*SCRIPTS[language], str(seconds)]
    output = subprocess.run(command, cwd=HERE, check=True, capture_output=True, text=True).stdout
    figures = json.loads(output)
    return figures["bare"], figures["cases"]


def describe_bindings(measured):
    def cells(bare, cases):
        over = [
            f"`{name}` {time / bare:.2f}" for name, time in cases.items() if time > limit * bare
        ]
        mean = statistics.geometric_mean(cases.values())
        return [
            str(len(cases)),
            report.duration(bare / 1e9),
            f"{mean / bare:.2f}",
            f"{max(cases.values()) / bare:.2f}",
            ", ".join(over) or "none",
        ]

    limit = BINDING_LIMIT
    columns = [
        "Language",
        "Calls",
        "The bare call",
        "Mean time over that",
        "Worst",
        f"Over {limit}",
    ]
    rows = [report.row([language, *cells(*each)]) for language, each in measured.items()]
    return "\n".join([report.header(columns), *rows])


def run(peers, is_short, is_verbose):
    """Gives paragraphs and tables. A language that isn't installed is left out."""
    times = measure_python(peers, 5 if is_short else 15, 0.004)
    languages = [language for language, command in SCRIPTS.items() if shutil.which(command[0])]
    measured = {
        language: measure_binding(language, 4 if is_short else 12) for language in languages
    }
    if is_verbose:
        for code, each in times.items():
            print(f"    {code}:", ", ".join(f"{k} {report.duration(v)}" for k, v in each.items()))
        print(*(f"    {language}: {each}" for language, each in measured.items()), sep="\n")
    return [*describe_python(times), *([describe_bindings(measured)] if measured else [])]
