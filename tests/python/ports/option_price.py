"""Price options by Monte Carlo and by a binomial tree."""

import math

import numpy as np

S0, K, r, sigma, T = 100.0, 105.0, 0.03, 0.2, 1.0
paths, steps = 20_000, 12
np.random.seed(42)
dt = T / steps
Z = np.random.standard_normal((paths // 2, steps))
Z = np.concat([Z, -Z])
log_returns = (r - 0.5 * sigma**2) * dt + sigma * np.sqrt(dt) * Z
S = S0 * np.exp(np.cumulative_sum(log_returns, axis=1))
S = np.hstack([np.full((paths, 1), S0), S])
payoff = np.exp(-r * T) * np.maximum(S[:, -1] - K, 0)
price, error = payoff.mean(), payoff.std(ddof=1) / np.sqrt(paths)


def cdf(x):
    return 0.5 * (1 + math.erf(x / math.sqrt(2)))


d1 = (np.log(S0 / K) + (r + sigma**2 / 2) * T) / (sigma * np.sqrt(T))
exact = S0 * cdf(d1) - K * np.exp(-r * T) * cdf(d1 - sigma * np.sqrt(T))
print(f"Black-Scholes {exact:.10f}")
print("within five errors", abs(price - exact) < 5 * error)
asian = np.exp(-r * T) * np.maximum(S[:, 1:].mean(axis=1) - K, 0).mean()
print("Asian is cheaper", asian < price)
drawdown = 1 - S / np.column_stack([S[:, : i + 1].max(axis=1) for i in range(steps + 1)])
print("median drawdown in range", 0.1 < np.median(drawdown.max(axis=1)) < 0.2)
low, high = np.percentile(S[:, -1], [5, 95])
print("5% and 95% in range", 70 < low < 75, 137 < high < 143)

N = 100
up = np.exp(sigma * np.sqrt(T / N))
q = (np.exp(r * T / N) - 1 / up) / (up - 1 / up)
value = np.maximum(K - S0 * up ** np.arange(-N, N + 1, 2), 0)
for i in range(N - 1, -1, -1):
    value = np.exp(-r * T / N) * (q * value[1:] + (1 - q) * value[:-1])
    value = np.maximum(value, K - S0 * up ** np.arange(-i, i + 1, 2))
print(f"American put {value[0]:.10f}")
