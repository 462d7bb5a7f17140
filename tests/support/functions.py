"""The real functions that aren't exact, in long double or better."""

import mpmath
import numpy as np


def in_long_double(function):
    return lambda *arrays: np.asarray(
        function(*(np.asarray(array, np.longdouble) for array in arrays))
    )


def in_mpmath(function, fallback):
    """Uses `fallback`, in long double, for operands so large or special that it is exact enough."""

    def one(*values):
        with mpmath.workprec(200):
            return np.longdouble(mpmath.nstr(function(*map(mpmath.mpf, values)), 25))

    def apply(*arrays):
        arrays = np.broadcast_arrays(*(np.asarray(array, np.float64) for array in arrays))
        is_moderate = np.logical_and.reduce([(abs(array) < 900) & (array != 0) for array in arrays])
        result = np.array(in_long_double(fallback)(*arrays), np.longdouble)
        result[is_moderate] = [
            one(*values)
            for values in zip(*(array[is_moderate].tolist() for array in arrays), strict=True)
        ]
        return result

    return apply


def mpmath_logaddexp(a, b):
    return max(a, b) + mpmath.log1p(mpmath.exp(-abs(a - b)))


FUNCTIONS = {
    name: in_long_double(getattr(np, name))
    for name in """pow cbrt hypot exp exp2 expm1 log log2 log10 log1p sin cos tan asin acos atan
    atan2 sinh cosh tanh asinh acosh atanh""".split()
} | {
    "rsqrt": in_long_double(lambda a: 1 / np.sqrt(a)),
    "sigmoid": in_long_double(lambda a: 1 / (1 + np.exp(-a))),
    "erf": in_mpmath(mpmath.erf, lambda a: np.where(a == 0, a, np.sign(a))),
    "erfc": in_mpmath(lambda a: mpmath.erfc(min(a, 100)), lambda a: 1 - np.sign(a)),
    "logaddexp": in_mpmath(mpmath_logaddexp, np.logaddexp),
}
