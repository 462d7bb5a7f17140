"""Integrate a few gravitating bodies with the leapfrog method."""

import numpy as np

G, softening, dt = 1.0, 0.01, 0.005
n = 6
mass = np.array([100] + [1] * (n - 1), dtype=float)
angle = np.linspace(0, 2 * np.pi, n - 1, endpoint=False)
radius = np.arange(2, n + 1)
pos, vel = np.zeros((n, 3)), np.zeros((n, 3))
pos[1:, 0], pos[1:, 1] = radius * np.cos(angle), radius * np.sin(angle)
vel[1:] = np.linalg.cross([0, 0.1, 1], pos[1:]) * np.sqrt(G * mass[0] / radius**3)[:, None]
vel -= np.average(vel, axis=0, weights=mass)


def acceleration(pos):
    d = pos[None, :, :] - pos[:, None, :]
    r2 = (d**2).sum(-1) + softening**2
    r2[range(n), range(n)] = np.inf
    return G * np.einsum("ijk,ij,j->ik", d, r2**-1.5, mass)


def energy(pos, vel):
    i, j = np.nonzero(np.triu(np.ones((n, n)), k=1))
    r = np.sqrt(np.sum(np.square(pos[i] - pos[j]), axis=1) + softening**2)
    return 0.5 * np.sum(mass * np.sum(vel**2, axis=1)) - G * np.sum(mass[i] * mass[j] / r)


e0 = energy(pos, vel)
acc = acceleration(pos)
heights = []
for step in range(300):
    vel += 0.5 * dt * acc
    pos += dt * vel
    acc = acceleration(pos)
    vel += 0.5 * dt * acc
    if step % 60 == 0:
        heights.append(pos[1, 2])

print(f"energy {e0:.8f} drift {abs(energy(pos, vel) / e0 - 1):.2e}")
print("angular momentum", (mass[:, None] * np.linalg.cross(pos, vel)).sum(axis=0).round(5))
print("heights", np.round(heights, 5))
print(np.round(pos, 4))
