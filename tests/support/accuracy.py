"""What test_accuracy.py checks and write_accuracy.py publishes: operands, and their errors."""

import functools
import math
import re
import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from gi.repository import GTensor

from support import exact
from support.arrays import COMPLEX, DTYPES, HALVES, Tensor, data_type, unwrap, widen, wrap
from support.functions import ACTIVATIONS, ARITHMETIC, COMPLEX_FUNCTIONS, FUNCTIONS

PAGE = Path(__file__).parents[2] / "doc/accuracy.md"
PARTS = {"c64": "f32", "c128": "f64"}
# These references go through mpmath one element at a time, so they get fewer samples.
SLOW = {
    **dict.fromkeys([*HALVES, "f32"], ("fma", "floor_divide")),
    "f64": ("fma", "floor_divide", "erf", "erfc", "logaddexp", "gelu"),
    **dict.fromkeys(COMPLEX, ("exp2", "log1p", "pow", "sigmoid")),
}
# In ULP. The last bit of an x87 long double function may vary with the processor. That moves the
# references for doubles a little, and a complex power, which is computed with them, by more.
X87_ALLOWANCE = {"f64": 0.01, "c128": 0.1}
# Activations are measured over each of these ranges of x.
ACTIVATION_RANGES = {"from -2 up": (-2, np.inf), "from -9 to -2": (-9, -2)}


def samples(rng, name, n):
    """Any bit pattern, the ranges where functions bend, and where they overflow or vanish.

    Every CPU must get the same samples, and NumPy's powers and logarithms of doubles vary with
    the CPU. So this function and the next compute those in long double.
    """
    dtype = DTYPES[name]
    info = np.finfo(dtype)
    largest, least = math.log(info.max), math.log(info.smallest_subnormal)
    edges = [
        largest,
        largest + math.log(2),
        least,
        math.log(info.tiny),
        info.maxexp,
        info.minexp - info.nmant,
        np.sqrt(-least),
    ]
    ends = [0, -0.0, 1, -1, 2, np.inf, -np.inf, np.nan, info.max, -info.max, info.tiny]
    n //= 12
    signs = rng.choice([-1, 1], n)

    def uniform(low, high):
        return rng.uniform(low, high, n).astype(np.longdouble)

    parts = [
        np.frombuffer(rng.bytes(n * dtype.itemsize), dtype),
        *(uniform(-limit, limit) for limit in (1, 4, 10, 30, -least)),
        signs * 2 ** uniform(-info.nmant - 4, info.nmant + 4),
        signs * (rng.choice(edges, n) + rng.normal(0, 0.5, n) * uniform(0, 1) ** 8),
        signs * (1 + uniform(-1, 1) ** 15),
        signs * rng.choice([info.max, np.sqrt(info.max), info.tiny], n) * uniform(0, 1) ** 4,
        rng.integers(-2000, 2000, n) * np.pi / 2,
        np.resize([*ends, info.smallest_subnormal], n),
    ]
    return rng.permutation(np.concatenate([np.asarray(part).astype(dtype) for part in parts]))


def hard_partners(rng, function, a, b):
    """Last operands that independent samples would seldom give."""
    a, b = widen(a).astype(np.longdouble), widen(b).astype(np.longdouble)
    nudges = 1 + rng.normal(size=a.size) * np.longdouble(10) ** rng.integers(-18, 1, a.size)
    if function == "pow":
        return np.where(a > 0, np.log(abs(b)) / np.log(a), np.round(b))
    if function == "logaddexp":
        # Log probabilities that add up to nearly one.
        return np.where(a < 0, np.log(-np.expm1(a)), a) * nudges
    return a * nudges * rng.choice([-1, 1, 3, 0.001], a.size)


def real_operands(rng, function, name, arity, n):
    if name in HALVES:
        every = np.arange(65536, dtype=np.uint16).view(DTYPES[name])
        size = every.size if arity == 1 else n
        arrays = [np.resize(rng.permutation(every), size) for _ in range(arity)]
    else:
        arrays = [samples(rng, name, n) for _ in range(arity)]
    if arity > 1:
        first = arrays[0] * arrays[1] if function == "fma" else arrays[0]
        arrays[-1][::2] = hard_partners(rng, function, first[::2], arrays[-1][::2]).astype(float)
    return arrays


def complex_operands(rng, function, name, arity, n):
    """Infinities and NaN are left to the tests of special values."""
    arrays = []
    for _ in range(arity):
        parts = np.stack([samples(rng, PARTS[name], n) for _ in range(2)], -1)
        arrays.append(np.where(np.isfinite(parts), parts, 0.5).view(DTYPES[name])[:, 0])
    if function in ("pow", "exp2"):
        is_large = abs(arrays[-1]) > 64
        arrays[-1][is_large] = rng.integers(-64, 65, is_large.sum())
    if function == "pow":
        # With a nearly imaginary exponent, even a huge or tiny base has a power in range. Its angle
        # is then thousands of turns, which magnifies any error in the base's logarithm.
        count = arrays[-1][::2].size
        arrays[-1][::2] = rng.uniform(-0.5, 0.5, count) + 1j * rng.uniform(-63, 63, count)
    return arrays


def compute(function, arrays):
    return unwrap(getattr(Tensor, function)(*map(wrap, arrays)))


@dataclass
class Trial:
    """A batch of operands of one function and type, and the right results.

    The tests take batch 0. The manual's figures are the worst of that batch and several more.
    """

    function: str
    name: str
    batch: int = 0

    def __post_init__(self):
        function, name = self.function, self.name
        rng = np.random.default_rng([zlib.crc32(f"{function} {name}".encode()), self.batch])
        arity = 1 if function in ACTIVATIONS else GTensor.Operation.from_name(function).get_arity()
        n = 3_000 if function in SLOW[name] else 12_000 if name in COMPLEX else 120_000
        references = ARITHMETIC | FUNCTIONS | ACTIVATIONS
        if name in COMPLEX:
            self.operands = complex_operands(rng, function, name, arity, n)
            references |= COMPLEX_FUNCTIONS
        else:
            self.operands = real_operands(rng, function, name, arity, n)
        self.expected = references[function](*map(widen, self.operands))

    def worst(self, actual, low=None, high=None):
        """The largest error and its operands, optionally where the first is within a range."""
        errors = self.errors(actual)
        if low is not None:
            x = widen(self.operands[0])
            errors = np.where((x >= low) & (x <= high), errors, 0)
        place = errors.argmax()
        return float(errors[place]), [array[place] for array in self.operands]

    def errors(self, actual):
        """In ULP. For a complex result, the distance from the right one in ULP of its modulus."""
        if self.name not in COMPLEX:
            return exact.ulp_errors(actual, self.expected, self.name)
        modulus = abs(self.expected)
        errors = abs(actual - self.expected) / exact.spacing(modulus, PARTS[self.name])
        fits = modulus < np.finfo(DTYPES[self.name]).max * 0.999
        return np.where(fits, np.where(np.isnan(errors), np.inf, errors), 0)


def error_bound(function, name):
    return GTensor.Operation.from_name(function).get_error_bound(data_type(name))


REAL_ROWS = [name for name in GTensor.Operation.list_names() if error_bound(name, "f64") > 0]
# A complex fma is a product and then a sum, which may cancel.
COMPLEX_ROWS = [
    name
    for name in GTensor.Operation.list_names()
    if GTensor.Operation.from_name(name).computes_in(data_type("c64"))
    and (name in REAL_ROWS or name in COMPLEX_FUNCTIONS)
    and name != "fma"
]


@functools.cache
def read_figures():
    """Gives the manual's worst error for each row's label and type, over its instruction sets."""
    figures, heads = {}, []
    for line in re.findall(r"^\| (.*) \|$", PAGE.read_text(), re.MULTILINE):
        labels, *cells = line.split(" | ")
        if labels == "Function":
            heads = [head.strip("`") for head in cells]
        elif labels.startswith("`"):
            for function, span in re.findall(r"`(\w+)` ?([^`]*)", labels):
                for name, cell in zip(heads, cells, strict=True):
                    figures[function, span.strip(), name] = max(map(float, cell.split(" / ")))
    return figures


def published_error(function, name, span=""):
    """The manual's figure, which is rounded up for an instruction set that it doesn't list."""
    figure = read_figures()[function, span, name]
    measured = re.search("<!-- sets -->\n(.*)", PAGE.read_text())[1]
    if f"`{GTensor.get_instruction_set()}`" in measured:
        return figure + X87_ALLOWANCE.get(name, 0)
    return 0.501 if name in HALVES else math.ceil(figure)
