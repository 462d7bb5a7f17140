"""Running a test in a process that has little memory and CPU time."""

import functools
import math
import multiprocessing
import resource
import time
from pathlib import Path

import gtensor as gt


def cap_memory(megabytes):
    """Leaves this process only so much more address space. Lift the cap with None."""
    in_use = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    hard = resource.getrlimit(resource.RLIMIT_AS)[1]
    soft = hard if megabytes is None else in_use + int(megabytes * 2**20)
    resource.setrlimit(resource.RLIMIT_AS, (soft, hard))


def in_child(seconds):
    """Decorates a test, which then fails if it crashes or takes more CPU time than this."""

    def decorate(test):
        def run(*arguments, **keywords):
            gt.set_n_threads(1)
            limit = math.ceil(time.process_time()) + seconds
            resource.setrlimit(resource.RLIMIT_CPU, (limit, limit))
            test(*arguments, **keywords)

        @functools.wraps(test)
        def forked(*arguments, **keywords):
            context = multiprocessing.get_context("fork")
            child = context.Process(target=run, args=arguments, kwargs=keywords)
            child.start()
            child.join()
            assert child.exitcode == 0

        return forked

    return decorate
