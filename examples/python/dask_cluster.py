"""Computes column means and a covariance matrix, chunk by chunk, on two worker processes.

Usage: python3 dask_cluster.py
"""

from dask.distributed import Client, LocalCluster

import gtensor
import gtensor.dask

N_ROWS = 8_000
N_COLUMNS = 64
CHUNKS = (1_000, 32)


def main() -> None:
    angles = gtensor.arange(N_ROWS * N_COLUMNS, dtype=gtensor.float64)
    samples = gtensor.reshape(gtensor.sin(angles * angles % 1009), (N_ROWS, N_COLUMNS))

    # For several machines, give Client the address of a scheduler instead.
    cluster = LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
    )
    with cluster, Client(cluster):
        x = gtensor.dask.from_array(samples, chunks=CHUNKS).persist()
        means = x.mean(axis=0)
        centred = x - means
        covariance = centred.T @ centred / (N_ROWS - 1)
        print(f"largest mean: {gtensor.dask.to_tensor(means.max()):.9f}")
        print(f"total variance: {gtensor.linalg.trace(gtensor.dask.to_tensor(covariance)):.9f}")


# Each worker imports this file.
if __name__ == "__main__":
    main()
