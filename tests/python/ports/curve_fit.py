"""Fit a damped wave by Levenberg-Marquardt, and its envelope by a polynomial."""

import numpy as np


def model(t, p):
    amplitude, decay, frequency, phase = p
    return amplitude * np.exp(-decay * t) * np.cos(frequency * t + phase)


def jacobian(t, p, h=1e-6):
    J = np.empty((t.size, p.size))
    for i in range(p.size):
        saved = p[i]
        p[i] = saved + h
        above = model(t, p)
        p[i] = saved - h
        below = model(t, p)
        p[i] = saved
        J[:, i] = (above - below) / (2 * h)
    return J


t = np.arange(0, 10, 0.05)
y = model(t, [2.5, 0.3, 3.0, 0.4]) + 0.002 * np.sin(977 * t**2)
p, damping = np.array([2, 0.2, 2.9, 0]), 1e-2
cost = np.sum((y - model(t, p)) ** 2)
for _ in range(15):
    J = jacobian(t, p)
    JTJ = J.T @ J
    delta = np.linalg.solve(JTJ + damping * np.diag(np.diag(JTJ)), J.T @ (y - model(t, p)))
    trial = np.sum((y - model(t, p + delta)) ** 2)
    if trial < cost:
        p, cost, damping = p + delta, trial, damping / 10
    else:
        damping *= 10
print("parameters", np.round(p, 5), f"cost {cost:.6e}")

peaks = np.where((y[1:-1] > y[:-2]) & (y[1:-1] > y[2:]))[0] + 1
slope, intercept = np.polyfit(t[peaks], np.log(y[peaks]), 1)
print("peaks", peaks, f"period {np.diff(t[peaks]).mean():.4f}")
print(f"decay {-slope:.5f} envelope at 5 {np.exp(np.polyval([slope, intercept], 5)):.5f}")
print("crossings", np.sum(np.diff(np.sign(y)) != 0))
print("resampled", np.interp([0.12, 3.33, 7.77], t, y).round(5))
