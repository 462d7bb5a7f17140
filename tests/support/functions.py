"""The functions that aren't exact, in long double or better."""

import math
from fractions import Fraction

import mpmath
import numpy as np


def in_long_double(function):
    def apply(*arrays):
        wide = np.result_type(*arrays, np.longdouble)
        return np.asarray(function(*(np.asarray(array, wide) for array in arrays)))

    return apply


def to_long_double(value):
    if isinstance(value, mpmath.mpc):
        return to_long_double(value.real) + 1j * to_long_double(value.imag)
    sign, mantissa, exponent, n_bits = value._mpf_
    excess = max(n_bits - 64, 0)
    # Rounded to odd, so that a later rounding to a narrower type is the only one that counts.
    odd = np.longdouble(np.uint64(mantissa >> excess | (excess > 0)))
    return np.ldexp(-odd if sign else odd, min(max(exponent + excess, -20000), 20000))


def in_mpmath(function, rough, is_needed):
    """Corrects `rough`, a function of long doubles, where is_needed(its result, *operands)."""

    def apply(*arrays):
        arrays = np.broadcast_arrays(*arrays)
        result = in_long_double(rough)(*arrays)
        places = np.logical_and.reduce([is_needed(result, *arrays), *map(np.isfinite, arrays)])
        with mpmath.workprec(200):
            result[places] = [
                to_long_double(function(*map(mpmath.mpmathify, values)))
                for values in zip(*(array[places].tolist() for array in arrays), strict=True)
            ]
        return result

    return apply


def error_function(name):
    """Python's own is precise enough to judge f32."""
    rough = np.vectorize(getattr(math, name), [np.longdouble])
    return in_mpmath(
        getattr(mpmath, name),
        lambda a: rough(a.astype(np.float64)),
        lambda _, a: (a.dtype == np.float64) & (abs(a) < 30) & (a != 0),
    )


FUNCTIONS = {
    name: in_long_double(getattr(np, name))
    for name in """pow cbrt hypot exp exp2 expm1 log log2 log10 log1p sin cos tan asin acos atan
    atan2 sinh cosh tanh asinh acosh atanh""".split()
} | {
    "rsqrt": in_long_double(lambda a: 1 / np.sqrt(a)),
    "sigmoid": in_long_double(lambda a: 1 / (1 + np.exp(-a))),
    "erf": error_function("erf"),
    "erfc": error_function("erfc"),
    "logaddexp": in_mpmath(
        lambda a, b: max(a, b) + mpmath.log1p(mpmath.exp(-abs(a - b))),
        np.logaddexp,
        lambda result, a, b: (
            abs(result - np.maximum(a, b)) > abs(result) * (1e-3 if a.dtype == np.float64 else 1e3)
        ),
    ),
}

# Those that are correctly rounded, or nearly.
ARITHMETIC = {
    name: in_long_double(getattr(np, name))
    for name in "add subtract multiply divide remainder reciprocal square sqrt".split()
} | {
    "abs_diff": in_long_double(lambda a, b: abs(a - b)),
    "fma": in_mpmath(
        lambda a, b, c: mpmath.fadd(a * b, c, exact=True),
        lambda a, b, c: a * b + c,
        lambda _, a, b, c: (a != 0) & (b != 0) & (c != 0),
    ),
    "floor_divide": in_mpmath(
        lambda a, b: mpmath.mpf(Fraction(float(a)) // Fraction(float(b))),
        np.divide,
        lambda _, a, b: (a != 0) & (b != 0),
    ),
}


def complex_power(a, b):
    """mpmath has no negative zero, so a base below the real axis is mirrored, and its power too."""
    above = in_mpmath(mpmath.power, np.pow, lambda _, a, b: (a != 0) & (b != 0))
    is_below = np.signbit(a.imag)
    power = above(np.where(is_below, a.conj(), a), np.where(is_below, b.conj(), b))
    return np.where(is_below, power.conj(), power)


# For complex operands, these replace or add to the above.
COMPLEX_FUNCTIONS = {
    "abs": in_long_double(np.abs),
    "sign": in_long_double(np.sign),
    "exp2": in_mpmath(lambda a: 2**a, np.exp2, lambda _, a: abs(a.imag) > 1),
    "log1p": in_mpmath(mpmath.log1p, np.log1p, lambda _, a: (abs(a) < 0.9) & (a != 0)),
    "pow": complex_power,
    "sigmoid": in_mpmath(
        lambda a: 1 / (1 + mpmath.exp(-a)), FUNCTIONS["sigmoid"], lambda _, a: abs(a.real) < 1
    ),
}


def normal_cdf(x):
    return np.vectorize(math.erfc, [np.longdouble])((x * -math.sqrt(0.5)).astype(np.float64)) / 2


def gelu_tanh(x):
    scale = np.sqrt(2 / np.acos(np.longdouble(-1)))
    return x * FUNCTIONS["sigmoid"](2 * scale * (x + np.longdouble("0.044715") * x * x * x))


ACTIVATIONS = {
    "gelu": in_mpmath(
        lambda x: x * mpmath.ncdf(x),
        lambda x: x * normal_cdf(x),
        lambda _, x: (x.dtype == np.float64) & (abs(x) < 40) & (x != 0),
    ),
    "gelu_tanh": in_long_double(gelu_tanh),
    "silu": in_long_double(lambda x: x * FUNCTIONS["sigmoid"](x)),
}
