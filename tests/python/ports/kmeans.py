"""Cluster three blobs with Lloyd's algorithm and k-means++ seeding."""

import numpy as np

rng = np.random.default_rng(0)
true_centers = np.array([[0, 0], [10, 10], [-10, 12]])
X = np.vstack([rng.normal(c, 0.5, size=(200, 2)) for c in true_centers])
truth = np.repeat(np.arange(3), 200)
order = rng.permutation(len(X))
X, truth = X[order], truth[order]


def seed_centers(X, k):
    centers = [X[rng.integers(len(X))]]
    for _ in range(k - 1):
        d2 = np.min([np.sum((X - c) ** 2, axis=1) for c in centers], axis=0)
        centers.append(X[rng.choice(len(X), p=d2 / d2.sum())])
    return np.array(centers)


def kmeans(X, k, iterations=50):
    centers = seed_centers(X, k)
    for _ in range(iterations):
        dist = np.linalg.norm(X[:, np.newaxis] - centers, axis=2)
        labels = dist.argmin(axis=1)
        new = np.array([X[labels == j].mean(axis=0) for j in range(k)])
        if np.allclose(new, centers):
            break
        centers = new
    return centers, labels, (dist.min(axis=1) ** 2).sum()


centers, labels, inertia = min((kmeans(X, 3) for _ in range(4)), key=lambda r: r[2])
print("centers", np.round(centers[np.argsort(centers[:, 0])]).astype(int).tolist())
print("sizes", np.bincount(labels))
confusion = np.zeros((3, 3), dtype=int)
confusion += np.bincount(3 * truth + labels, minlength=9).reshape(3, 3)
print("purity", confusion.max(axis=1).sum() / len(X))
print("inertia in range", 0.4 < inertia / len(X) < 0.6)
