"""Solve the heat equation explicitly on a plate and implicitly on a rod."""

import numpy as np

n, alpha = 31, 1.0
x, dx = np.linspace(0, 1, n), 1 / (n - 1)
X, Y = np.meshgrid(x, x)
u = np.sin(np.pi * X) * np.sin(np.pi * Y)
u[(X - 0.25) ** 2 + (Y - 0.7) ** 2 < 0.011] += 1
dt = 0.2 * dx**2 / alpha
for _ in range(150):
    old = u.copy()
    u[1:-1, 1:-1] += (
        alpha
        * dt
        / dx**2
        * (old[2:, 1:-1] + old[:-2, 1:-1] + old[1:-1, 2:] + old[1:-1, :-2] - 4 * old[1:-1, 1:-1])
    )
    u[0, :] = u[-1, :] = u[:, 0] = u[:, -1] = 0
row, col = np.unravel_index(np.argmax(u), u.shape)
print(f"peak {u.max():.6f} at ({row}, {col})")
gy, gx = np.gradient(u, dx)
print(f"steepest {np.hypot(gx, gy).max():.6f}")
print(f"heat {np.trapezoid(np.trapezoid(u, x), x):.6f}")


def thomas(a, b, c, d):
    b, d = b.copy(), d.copy()
    for i in range(1, len(d)):
        m = a[i - 1] / b[i - 1]
        b[i] -= m * c[i - 1]
        d[i] -= m * d[i - 1]
    out = np.empty_like(d)
    out[-1] = d[-1] / b[-1]
    for i in range(len(d) - 2, -1, -1):
        out[i] = (d[i] - c[i] * out[i + 1]) / b[i]
    return out


r = 0.002 / dx**2
off, main = np.full(n - 3, -r), np.full(n - 2, 1 + 2 * r)
matrix = np.diag(main) + np.diag(off, 1) + np.diag(off, -1)
rod = dense = np.sin(np.pi * x[1:-1])
for _ in range(10):
    rod = thomas(off, main, off, rod)
    dense = np.linalg.solve(matrix, dense)
print("solvers agree", np.allclose(rod, dense))
print("rod", np.pad(rod, 1)[::6].round(5))
