"""Find principal components by the covariance matrix and by the SVD."""

import numpy as np

i = np.arange(150)
latent = np.stack([3 * np.sin(0.37 * i), np.cos(1.3 * i)], axis=1)
mixing = np.array([[1, 0.5, -1, 2, 0], [0, 1, 1, -0.5, 2]])
X = latent @ mixing + 0.05 * np.sin(np.linalg.outer(i, [2.1, 3.3, 4.7, 5.9, 7.7])) + 10

Xc = X - X.mean(axis=0)
cov = np.cov(Xc, rowvar=False)
values, vectors = np.linalg.eigh(cov)
idx = np.argsort(values)[::-1]
values, vectors = values[idx], vectors[:, idx]
signs = np.sign(vectors[np.abs(vectors).argmax(axis=0), range(5)])
vectors *= signs

ratio = values / values.sum()
k = int(np.searchsorted(np.cumulative_sum(ratio), 0.99) + 1)
print("explained", ratio)
print("components kept", k)
print(vectors[:, :k].T)

U, S, Vt = np.linalg.svd(Xc, full_matrices=False)
print("same variances", np.allclose(S**2 / (len(X) - 1), values))
scores = Xc @ vectors[:, :k]
rebuilt = U[:, :k] @ np.diag(S[:k]) @ Vt[:k]
print("error", round(np.linalg.norm(Xc - rebuilt, "fro"), 6))
print("first scores", scores[:3])
print("uncorrelated", abs(np.corrcoef(scores.T)[0, 1]) < 1e-10)
