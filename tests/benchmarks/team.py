"""Starts a process for each library and thread count, and keeps idle ones off the processors."""

import os
import signal
import subprocess
import sys
from multiprocessing import Pipe

# Affinity is set before any import, since libraries count the processors as they load.
START = "import os; os.sched_setaffinity(0, {}); from benchmarks.worker import main; main()"
# Left to itself, glibc keeps giving freed results back and faulting them in again, which at random
# costs a peer ten times its arithmetic. 32 MiB is the highest threshold that it allows.
ALLOCATOR = {"MALLOC_MMAP_THRESHOLD_": str(32 << 20), "MALLOC_TRIM_THRESHOLD_": str(256 << 20)}


def processors():
    return sorted(os.sched_getaffinity(0))


class WorkerError(Exception):
    pass


class Member:
    """A worker runs only between a request and its answer: thread pools spin long after a call."""

    def __init__(self, library, n_threads):
        self.library, self.n_threads = library, n_threads
        self.connection, theirs = Pipe()
        counts = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
        start = START.format(processors()[-n_threads:])
        self.process = subprocess.Popen(
            [sys.executable, "-c", start, library, str(n_threads), str(theirs.fileno())],
            env=os.environ | ALLOCATOR | dict.fromkeys(counts, str(n_threads)),
            pass_fds=[theirs.fileno()],
            stdout=sys.__stderr__,
            # Otherwise Linux hangs up on a stopped worker when the shell that began the run exits.
            start_new_session=True,
        )
        theirs.close()

    def request(self, method, *arguments):
        self.process.send_signal(signal.SIGCONT)
        self.connection.send((method, arguments))

    def answer(self):
        try:
            failure, value = self.connection.recv()
        except (EOFError, ConnectionError):
            failure, value = f"its process ended with status {self.process.wait()}", None
        self.process.send_signal(signal.SIGSTOP)
        if failure is not None:
            raise WorkerError(f"{self.library} failed: {failure}")
        return value

    def ask(self, method, *arguments):
        self.request(method, *arguments)
        return self.answer()

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.process.kill()
        self.process.wait()
        self.connection.close()


def ask_together(members, method, *arguments):
    for member in members:
        member.request(method, *arguments)
    answers, failures = [], []
    for member in members:
        try:
            answers.append(member.answer())
        except WorkerError as failure:
            failures.append(failure)
    if failures:
        raise failures[0]
    return answers
