"""Fit a linear model three ways, and a logistic one by Newton's method."""

import numpy as np

n = 120
t = np.linspace(0, 6, n)
X = np.column_stack([np.ones(n), t, np.sin(3 * t)])
noise = 0.3 * np.sin(np.arange(n) ** 2)
y = X @ np.array([1.5, -2.0, 0.7]) + noise

beta, residuals, rank, sv = np.linalg.lstsq(X, y, rcond=None)
normal = np.linalg.inv(X.T @ X).dot(X.T).dot(y)
ridge = np.linalg.solve(X.T @ X + 0.1 * np.eye(3), X.T @ y)
print("beta", np.round(beta, 4), "rank", rank)
print("agree", np.allclose(beta, normal), "ridge", ridge.round(4))
resid = y - X @ beta
r2 = 1 - np.sum(resid**2) / np.sum((y - y.mean()) ** 2)
se = np.sqrt(np.diag(resid.var(ddof=3) * np.linalg.inv(X.T @ X)))
print(f"R2 {r2:.6f}", "se", se.round(5))


def sigmoid(z):
    return 1 / (1 + np.exp(-z))


labels = (t + 5 * noise > 3).astype(float)
A = np.column_stack([np.ones(n), (t - t.mean()) / t.std()])
w = np.zeros(A.shape[1])
for step in range(25):  # noqa: B007
    p = sigmoid(A @ w)
    gradient = A.T @ (p - labels)
    hessian = (A.T * (p * (1 - p))) @ A
    w -= np.linalg.solve(hessian, gradient)
    if np.abs(gradient).max() < 1e-8:
        break
p = np.clip(sigmoid(A @ w), 1e-12, 1 - 1e-12)
loss = -np.mean(labels * np.log(p) + (1 - labels) * np.log(1 - p))
print("steps", step, "w", w.round(4))
print("loss %.6f accuracy %.3f" % (loss, np.mean((p > 0.5) == labels)))  # noqa: UP031
