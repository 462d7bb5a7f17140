"""The cases that a GPU has targets for, timed with the device's queue drained."""

import importlib.util
import math
import statistics
import time

import numpy as np

FORMULA = "2*a + b/c - sqrt(abs(a*b))"

# Each has its text for tensor-glib and for PyTorch, and how many arrays' worth of memory it moves.
CASES = {
    "copy": ("xp.copy(a)", "a.clone()", 2),
    "add": ("a + b", "a + b", 3),
    "divide": ("a / c", "a / c", 3),
    "exp": ("xp.exp(a)", "a.exp()", 2),
    "add a row": ("a + b[0]", "a + b[0]", 2),
    "sum": ("xp.sum(a)", "a.sum()", 1),
    "sum of rows": ("xp.sum(a, axis=1)", "a.sum(1)", 1),
    "sum of columns": ("xp.sum(a, axis=0)", "a.sum(0)", 1),
    "max": ("xp.max(a)", "a.max()", 1),
    "fused formula": (f"xp.evaluate({FORMULA!r}, a=a, b=b, c=c)", FORMULA, 4),
    "softmax": ("xp.nn.softmax(a, axis=-1)", "a.softmax(-1)", 2),
    "matrix product": ("a @ b", "a @ b", None),
}


def seconds_per_call(function, synchronize, seconds):
    """The median of three rounds, each of which queues calls for about so long and then waits."""

    def run(n_calls):
        synchronize()
        start = time.perf_counter()
        for _ in range(n_calls):
            function()
        synchronize()
        return (time.perf_counter() - start) / n_calls

    n_calls = math.ceil(seconds / run(1))
    return statistics.median(run(n_calls) for _ in range(3))


def names_for_torch(name, arrays):
    """None unless PyTorch can use that very device."""
    if not name.startswith("cuda") or importlib.util.find_spec("torch") is None:
        return None
    import torch

    if not torch.cuda.is_available():
        return None
    tensors = {key: torch.tensor(array, device=name) for key, array in arrays.items()}
    return {"sqrt": torch.sqrt, "wait": lambda: torch.cuda.synchronize(name), **tensors}


def measure(name, is_short, wants_torch):
    """Gives the lines of a table. Each result is first checked against the CPU's."""
    import gtensor as gt

    device = gt.Device.from_name(name)
    length, seconds = (600, 0.01) if is_short else (8192, 0.2)
    rng = np.random.default_rng(0)
    arrays = {key: rng.random((length, length), np.float32) + 1 for key in "abc"}
    on_cpu = {"xp": gt, **{key: gt.asarray(array) for key, array in arrays.items()}}
    ours = {"xp": gt, **{key: on_cpu[key].to_device(device) for key in arrays}}
    theirs = names_for_torch(device.get_name(), arrays) if wants_torch else None

    yield f"{device}: {device.get_description()}; f32, {length} x {length}\n"
    yield "| Case | Time | Rate | Share of copy | PyTorch / ours |\n|---|--:|--:|--:|--:|"
    rates = {}
    for case, (text, torch_text, n_arrays) in CASES.items():
        function = eval(f"lambda: {text}", ours)
        np.testing.assert_allclose(function().to_device("cpu"), eval(text, on_cpu), rtol=1e-4)
        taken = seconds_per_call(function, device.synchronize, seconds)
        if n_arrays is None:
            rate, share = f"{2 * length**3 / taken / 1e9:.1f} GFLOP/s", ""
        else:
            rates[case] = n_arrays * arrays["a"].nbytes / taken
            rate, share = f"{rates[case] / 1e9:.1f} GB/s", f"{rates[case] / rates['copy']:.0%}"
        ratio = ""
        if theirs is not None:
            peer = eval(f"lambda: {torch_text}", theirs)
            peer()
            ratio = f"{seconds_per_call(peer, theirs['wait'], seconds) / taken:.2f}"
        yield f"| {case} | {taken * 1e3:.3f} ms | {rate} | {share} | {ratio} |"
