"""Draws Poisson and binomial counts, in a time that doesn't grow with their means.

Many draws from one distribution share a table of its chances. Any others come from Stadlober's
ratio of uniforms (Journal of Computational and Applied Mathematics 31, 1990): two uniform numbers u
and v give the count `centre + width * (v - 1/2) / u`, rounded down. That is kept if u² is at most
its chance over the chance of the mode. Over a fifth are kept, and the rest are drawn again.
"""

import math

from _gtensor.native import GTensor
from gtensor._classes import Tensor
from gtensor._data_types import float64
from gtensor._expressions import evaluate


def _log_factorials(a: str, b: str) -> str:
    """A formula for log(a! / b!) that doesn't cancel for large counts. Both are first raised by 7,
    from where Stirling's series is within 1e-9."""
    x, y = f"({a} + 8)", f"({b} + 8)"
    raised = [" * ".join(f"({each} + {i})" for i in range(1, 8)) for each in (a, b)]
    series = [f"(1 / 12 - (1 / 360 - 1 / (1260 * {z} * {z})) / ({z} * {z})) / {z}" for z in (x, y)]
    return (
        f"(({x} - 0.5) * log1p(({a} - {b}) / {y}) + ({a} - {b}) * (log({y}) - 1)"
        f" + {series[0]} - {series[1]} - log({raised[0]} / ({raised[1]})))"
    )


class Distribution:
    """A distribution, by formulas in its `mean` and any other parameters.

    `log_ratio` is the logarithm of the chance of `k` over that of the `mode`.
    """

    def __init__(self, variance: str, mode: str, log_ratio: str) -> None:
        self._logits = f"mode = floor({mode}); logit = where(k == mode, 0, {log_ratio})\n"
        self._attempt = (
            f"width = sqrt({8 / math.e} * ({variance} + 0.5)) + {3 - 2 * math.sqrt(3 / math.e)}\n"
            "k = floor(mean + 0.5 + width * (v - 0.5) / (1 - u))\n"
            f"{self._logits}i64(where(k >= 0 and 2 * log(1 - u) <= logit, k, -1))"
        )

    def draw(self, source: GTensor.Generator, lengths: list[int], **parameters: Tensor) -> Tensor:
        """The parameters are f64. All are 0-d, or all have the shape `lengths`."""
        parameters = {name: each.detach() for name, each in parameters.items()}
        if parameters["mean"].ndim > 0:
            flat = {name: each.ravel() for name, each in parameters.items()}
            return self._draw_by_ratio(source, math.prod(lengths), flat).reshape(lengths)

        # Beyond this distance from the mean, the chance is below 2^-100.
        mean = int(parameters["mean"])
        reach = math.ceil(12 * math.sqrt(mean + 1) + 50)
        if math.prod(lengths) < reach:
            return self._draw_by_ratio(source, math.prod(lengths), parameters).reshape(lengths)
        first = max(mean - reach, 0)
        k = source.get_device().arange(float64, first, mean + reach, 1)
        logits = evaluate(self._logits + "logit", k=k, **parameters)
        return source.categorical(logits, 0, lengths) + first

    def _draw_by_ratio(
        self, source: GTensor.Generator, size: int, parameters: dict[str, Tensor]
    ) -> Tensor:
        def attempt(size: int, inputs: dict[str, Tensor]) -> Tensor:
            u, v = (source.uniform(float64, [size], 0, 1) for _ in range(2))
            counts: Tensor = evaluate(self._attempt, u=u, v=v, **inputs)
            return counts

        counts = attempt(size, parameters)
        (places,) = (counts < 0).nonzero()
        while places.size > 0:
            left = {name: each[places] if each.ndim else each for name, each in parameters.items()}
            counts[places] = again = attempt(places.size, left)
            places = places[again < 0]
        return counts


POISSON = Distribution("mean", "mean", f"(k - mode) * log(mean) - {_log_factorials('k', 'mode')}")

# This has the parameters n and p too, where p is at most 1/2.
BINOMIAL = Distribution(
    "mean * (1 - p)",
    "mean + p",
    f"where(k > n, -inf, (k - mode) * log(p / (1 - p)) - {_log_factorials('k', 'mode')}"
    f" - {_log_factorials('(n - k)', '(n - mode)')})",
)
