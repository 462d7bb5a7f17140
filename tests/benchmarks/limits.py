"""The machine's bandwidth and arithmetic peak, and each case's share of them."""

import ctypes
import math
import mmap
import os
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from benchmarks.case import K, M
from benchmarks.from_c import HERE, compile_library
from benchmarks.team import processors

SECONDS = 0.01
N_TRIES = 8
# No cache holds this much.
MEMORY_SIZE = 256 * M


class Limits:
    """Each is the best of all its tries so far, with all threads."""

    def __init__(self, folder, n_threads):
        flags = ["-O3", "-march=native", "-ffp-contract=fast"]
        self.library = ctypes.CDLL(
            compile_library(folder / "limits.so", [HERE / "limits.c"], flags)
        )
        self.n_threads, self.rates, self.n_passes = n_threads, {}, {}
        self.tries_again = True
        memory = mmap.mmap(-1, MEMORY_SIZE, mmap.MAP_PRIVATE)
        memory.madvise(mmap.MADV_HUGEPAGE)
        self.memory = np.frombuffer(memory, np.float32)
        self.memory[:] = 0

    def _rate(self, name, size):
        """Every question tries again, so that one disturbed moment doesn't set a limit."""
        function = self.library[name]
        function.restype = ctypes.c_int64
        function.argtypes = [ctypes.c_void_p, ctypes.c_int64, ctypes.c_int64]
        for _ in range(int(self.tries_again) if (name, size) in self.rates else N_TRIES):
            n_passes = self.n_passes.get((name, size), 1)
            work, starts, ends = self._run(function, size, n_passes)
            rate = sum(work) / (max(ends) - min(starts))
            self.rates[name, size] = max(self.rates.get((name, size), 0), rate)
            # The first tries are too short, and find how many passes fill the time.
            quickest = min(end - start for start, end in zip(starts, ends, strict=True))
            self.n_passes[name, size] = math.ceil(n_passes * SECONDS / quickest)
        return self.rates[name, size]

    def _run(self, function, size, n_passes):
        part, barrier = size // self.n_threads // K * K, threading.Barrier(self.n_threads)

        def run_part(thread):
            os.sched_setaffinity(0, [cpus[thread]])
            barrier.wait()
            start = time.perf_counter()
            work = function(self.memory.ctypes.data + thread * part, part, n_passes)
            return work, start, time.perf_counter()

        cpus = processors()
        with ThreadPoolExecutor(self.n_threads) as pool:
            return zip(*pool.map(run_part, range(self.n_threads)), strict=True)

    def flops(self):
        """In f32."""
        return self._rate("multiply_add", self.n_threads * K)

    def bandwidth(self, size=MEMORY_SIZE):
        """The bytes a second of reading or copying about so much, in whatever cache holds it."""
        size = min(1 << (size.bit_length() - 1), MEMORY_SIZE)
        return max(self._rate(f"{way}_memory", size) for way in ("read", "copy", "stream"))

    def share(self, result):
        """Gives our share of the limit that bounds a case, and that limit's name."""
        timings, case = result.all_threads, result.case
        if not result.is_large and not case.flops:
            return None
        if case.origin and not case.origin.setting.in_memory and not case.flops:
            return None
        seconds = timings.median("c" if "c" in timings.rounds else "ours")
        shares = []
        if result.traffic >= self.n_threads * 16 * K:
            shares.append((result.traffic / self.bandwidth(result.traffic) / seconds, "bandwidth"))
        if case.flops:
            is_wide = any(described.dtype == "f64" for described in case.inputs.values())
            shares.append((case.flops * (2 if is_wide else 1) / self.flops() / seconds, "FMA"))
        return max(shares, default=None)
