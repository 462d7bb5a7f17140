"""How the library shares a machine: while idle, and beside a process that wants every core."""

import statistics

from benchmarks import cases
from benchmarks.team import Member, ask_together

CASES = [("arithmetic", "divide, 64k"), ("arithmetic", "divide, 1M"), ("products", "matmul 256")]
SECONDS = 0.2
N_ROUNDS = 3


def measure_sharing(inputs, n_threads):
    """Gives the idle share of a core, and for each case two processes' joint speed over one's."""
    speeds = {}
    with Member("ours", n_threads) as one, Member("ours", n_threads) as other:
        for family, name in CASES:
            files = inputs.store(cases.find(family, name))
            ask_together([one, other], "prepare", family, name, files)
            speeds[name] = statistics.median(
                one.ask("time", "ours", SECONDS / 4)
                * sum(1 / time for time in ask_together([one, other], "time", "ours", SECONDS))
                for _ in range(N_ROUNDS)
            )
        return one.ask("idle_share", 1.0), speeds
