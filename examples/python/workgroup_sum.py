#!/usr/bin/env python3
"""A sum as a hand-written workgroup reduction.

Each invocation adds up its share, and the workgroup then halves those totals until one is left. A
second launch, of one workgroup, does the same to the workgroups' totals.
"""

import argparse

import gtensor

SUM = gtensor.Program.parse("""
    program version 1
    workgroup_size 128
    read values: f32[]
    read_write totals: f32[]
    workgroup partial: f32[128]

    let lane = local_id(0)
    var total: f32 = 0
    for i in range(global_id(0), len(values), n_groups(0) * group_size(0)):
        total += values[i]
    partial[lane] = total
    for level in range(7):
        barrier()
        let half = 64 >> level
        if lane < half:
            partial[lane] += partial[lane + half]
    if lane == 0:
        totals[group_id(0)] = partial[0]
""")


def workgroup_sum(values: gtensor.Tensor) -> gtensor.Tensor:
    for n_groups in (64, 1):
        totals = gtensor.zeros(n_groups, dtype=gtensor.float32, device=values.device)
        SUM.run(n_groups, values=values, totals=totals)
        values = totals
    return values[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cpu", help="such as opencl:0 or cuda:0")
    device = parser.parse_args().device

    terms = 1 / gtensor.arange(1, 1_000_001, dtype=gtensor.float32)
    total = workgroup_sum(terms.to_device(device)).to_device("cpu").item()
    print(f"1 + 1/2 + ... + 1/1000000 = {total:.5f}")


if __name__ == "__main__":
    main()
