"""Rank the nodes of a graph, and find the shortest paths between them."""

import numpy as np

names = ["home", "about", "blog", "shop", "cart", "help", "legal"]
edges = np.array(
    [(0, 1), (0, 2), (0, 3), (1, 0), (2, 0), (2, 3), (3, 4), (4, 3), (4, 5), (5, 0), (5, 6)]
)
n = edges.max() + 1
A = np.zeros((n, n))
A[edges[:, 0], edges[:, 1]] = 1
degree = A.sum(axis=1, keepdims=True)
M = np.where(degree != 0, A / np.maximum(degree, 1), 1 / n)
google = 0.85 * M + 0.15 / n

rank = np.ones(n) / n
for iteration in range(1, 200):  # noqa: B007
    previous, rank = rank, rank @ google
    if np.linalg.norm(rank - previous, 1) < 1e-10:
        break
print("iterations", iteration)
for i in np.argsort(-rank, kind="stable")[:4]:
    print(f"{names[i]:>6} {rank[i]:.8f}")

values, vectors = np.linalg.eig(google.T)
leading = np.real(vectors[:, np.argmax(values.real)])
print("eigenvector agrees", np.allclose(leading / leading.sum(), rank))
print("power agrees", np.allclose(np.linalg.matrix_power(google, 64)[0], rank))

dist = np.where(A > 0, 1, np.inf)
dist[range(n), range(n)] = 0
for k in range(n):
    dist = np.minimum(dist, dist[:, [k]] + dist[[k], :])
print("diameter", dist[np.isfinite(dist)].max())
print("dead ends", [names[i] for i in np.nonzero(degree.ravel() == 0)[0]])
print(dist[[0, 4]][:, [1, 5, 6]])
