"""Track a moving point with a Kalman filter."""

import numpy as np

dt, steps = 0.1, 80
F = np.vstack([np.hstack([np.eye(2), dt * np.eye(2)]), np.hstack([np.zeros((2, 2)), np.eye(2)])])
H = np.eye(2, 4)
Q = 0.05 * np.kron([[dt**3 / 3, dt**2 / 2], [dt**2 / 2, dt]], np.eye(2))
R = np.diag([0.25, 0.25])

t = np.arange(steps) * dt
truth = np.array([2 * t, 5 + t - 0.05 * t**2]).T
k = np.arange(steps)
measured = truth + 0.7 * np.array([np.sin(k * k), np.cos(3 * k * k)]).T
measured[30:35] = np.nan

x = np.zeros(4)
P = np.eye(4) * 100
history, log_likelihood = [], 0.0
for z in measured:
    x = F @ x
    P = F @ P @ F.T + Q
    if not np.isnan(z).any():
        innovation = z - H @ x
        S = H @ P @ H.T + R
        gain = P @ H.T @ np.linalg.inv(S)
        x += gain @ innovation
        P = (np.eye(4) - gain @ H) @ P
        log_likelihood -= 0.5 * (
            innovation @ np.linalg.solve(S, innovation) + np.log(np.linalg.det(2 * np.pi * S))
        )
    history.append(x.copy())

history = np.array(history)
print("state", np.round(x, 5))
print(f"trace {P.trace():.8f} log likelihood {log_likelihood:.6f}")
print(f"raw {np.sqrt(np.nanmean((measured - truth) ** 2)):.6f}")
print(f"filtered {np.sqrt(np.mean((history[:, :2] - truth) ** 2)):.6f}")
print("positive definite", np.all(np.linalg.eigvalsh(P) > 0))
