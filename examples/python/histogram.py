#!/usr/bin/env python3
"""A histogram as a hand-written kernel.

Each workgroup counts in memory of its own, where atomics are cheap, and adds to the result once.
"""

import argparse

import gtensor

HISTOGRAM = gtensor.Program.parse("""
    program version 1
    workgroup_size 128
    read values: f32[]
    read_write counts: i32[]
    uniform low: f32
    uniform high: f32
    workgroup own_counts: i32[256]

    for i in range(global_id(0), len(values), n_groups(0) * group_size(0)):
        if low <= values[i] < high:
            let bin = i32((values[i] - low) / (high - low) * len(counts))
            # Rounding may carry a value just below `high` past the last bin.
            atomic_add(own_counts[minimum(bin, len(counts) - 1)], 1)
    barrier()
    for bin in range(local_id(0), len(counts), group_size(0)):
        atomic_add(counts[bin], own_counts[bin])
""")
MAX_BINS = 256
N_GROUPS = 64


def histogram(values: gtensor.Tensor, n_bins: int, low: float, high: float) -> gtensor.Tensor:
    if n_bins > MAX_BINS:
        raise ValueError(f"at most {MAX_BINS} bins fit in a workgroup's memory")
    counts = gtensor.zeros(n_bins, dtype=gtensor.int32, device=values.device)
    HISTOGRAM.run(N_GROUPS, values=values, counts=counts, low=low, high=high)
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cpu", help="such as opencl:0 or cuda:0")
    device = parser.parse_args().device

    values = gtensor.sin(gtensor.arange(100_000, dtype=gtensor.float32)).to_device(device)
    counts = histogram(values, 16, -1, 1).to_device("cpu").tolist()
    for place, count in enumerate(counts):
        print(f"{place / 8 - 1:6.3f} {count:6} {'#' * (count // 300)}")


if __name__ == "__main__":
    main()
