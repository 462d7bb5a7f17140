"""The process of one library. It runs the methods of `Worker` that team.py asks for."""

import ctypes
import gc
import re
import signal
import sys
import time
import traceback
import warnings
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pathlib import Path

import numpy as np

from benchmarks import cases
from benchmarks.case import Unavailable, numpy_dtype
from benchmarks.from_c import Driver
from benchmarks.libraries import CLASSES, first, take_views
from benchmarks.ways import Writing

HALVES = (numpy_dtype("f16"), numpy_dtype("bf16"))
WARM_UP_CALLS, WARM_UP_SECONDS = 12, 0.05
PR_SET_PDEATHSIG = 1
LIBC = ctypes.CDLL(None)


@dataclass(frozen=True)
class Stored:
    """An array in a file, which is how processes share one."""

    path: Path
    dtype: np.dtype
    shape: tuple

    @classmethod
    def write(cls, path, array):
        path.unlink(missing_ok=True)
        np.ascontiguousarray(array).tofile(path)
        return cls(path, array.dtype, array.shape)

    def read(self):
        return np.asarray(np.memmap(self.path, self.dtype, "c")).reshape(self.shape)


def time_calls(function, n_calls):
    start = time.perf_counter()
    for _ in range(n_calls):
        function()
    return time.perf_counter() - start


def seconds_per_call(run, seconds):
    """Times `run(n_calls)` for about so long, after a quarter of that as a warm-up."""
    n_calls, spent = 1, 0
    while (spent := spent + (elapsed := run(n_calls))) < seconds / 4:
        n_calls *= 2
    if n_calls == 1 and elapsed > 4 * seconds:
        return elapsed
    n_calls = max(round(seconds / elapsed * n_calls), 1)
    return run(n_calls) / n_calls


def status_bytes(field):
    return 1024 * int(re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[1])


class Worker:
    def __init__(self, name, n_threads):
        self.name, self.library = name, CLASSES[name](n_threads)
        self.adopted, self.runs = {}, {}
        self.case = self.function = self.result = self.files = self.inputs = None

    def version(self):
        return self.library.version

    def prepare(self, family, name, files):
        """Sets a case up and runs it. Gives None, or why the library can't."""
        self.case, self.function, self.runs = cases.find(family, name), None, {}
        self.adopted = {file: self.adopted.get(file) for file in files.values()}
        for file, array in self.adopted.items():
            if array is None:
                self.adopted[file] = self.library.adopt(file.read())
        self.files = files
        self.inputs = {name: self.adopted[file] for name, file in files.items()}
        try:
            self.function = self._bind(self.case.ways[self.name])
            self.result = self._warm_up()
        except Unavailable as reason:
            return str(reason)
        except (RuntimeError, TypeError, NotImplementedError) as reason:
            # A generated case tries every type on every peer, and some lack it.
            if self.name == "ours" or self.case.origin is None:
                raise
            return str(reason).splitlines()[0].rstrip(".")
        self.runs[self.name] = lambda n_calls: time_calls(self.function, n_calls)
        return None

    def _warm_up(self):
        """Gives the first result. Allocators take several more calls to settle."""
        result = first(self.function())
        if isinstance(self.case.ways[self.name], Writing):
            result = self.library.xp.asarray(result, copy=True)
        deadline = time.perf_counter() + WARM_UP_SECONDS / (5 if self.case.origin else 1)
        for _ in range(0 if self.case.rounds else WARM_UP_CALLS):
            if time.perf_counter() < deadline:
                self.function()
        return result

    def _views(self):
        return {name: described.view for name, described in self.case.inputs.items()}

    def _bind(self, way):
        return self.library.bind(way, self.inputs, self._views())

    def prepare_c(self, path, text):
        """Tells whether the call in C gives just what the one in Python did."""
        call = Driver(path).bind(text, take_views(self.inputs, self._views()))
        self.runs["c"] = call.time
        return call.gives(self.result)

    def store_reference(self, path, expression):
        result = self.result if expression is None else first(self._bind(expression)())
        return Stored.write(path, self.library.to_numpy(result))

    def store_wide_reference(self, path):
        """Runs a case of a half type in f32, since a peer's sums of halves may be far off."""
        files = {name: file.read() for name, file in self.files.items()}
        wide = {
            name: self.library.adopt(x.astype(np.float32) if x.dtype in HALVES else x)
            for name, x in files.items()
        }
        result = first(self.library.bind(self.case.ways[self.name], wide, self._views())())
        return Stored.write(path, self.library.to_numpy(result))

    def check(self, reference):
        """Gives whether the result is right, and its size in bytes."""
        actual, self.result = self.library.to_numpy(self.result), None
        return self.case.accepts(actual, reference.read()), actual.nbytes

    def time(self, entrant, seconds):
        if self.case.warms_up:
            self.runs[entrant](1)
        return seconds_per_call(self.runs[entrant], seconds)

    def peak_memory(self):
        """Gives how far one call raises the resident memory, its result included."""
        gc.collect()
        self.library.release_memory()
        LIBC.malloc_trim(0)
        Path("/proc/self/clear_refs").write_text("5")
        before = status_bytes("VmRSS")
        self.function()
        return status_bytes("VmHWM") - before

    def idle_share(self, seconds):
        """Gives the share of a processor that the process uses just after a call."""
        self.function()
        before = time.process_time()
        time.sleep(seconds)
        return (time.process_time() - before) / seconds

    def apply(self, function, *arguments):
        return function(*arguments)


def main():
    # A worker is stopped while others are timed, and would stay so if its parent were killed.
    LIBC.prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
    # Such as of a sum that overflows in f16. The check of results finds those that matter.
    warnings.simplefilter("ignore", RuntimeWarning)
    name, n_threads, descriptor = sys.argv[1:]
    connection, worker = Connection(int(descriptor)), Worker(name, int(n_threads))
    while True:
        method, arguments = connection.recv()
        try:
            connection.send((None, getattr(worker, method)(*arguments)))
        except Exception:
            connection.send((traceback.format_exc(), None))
