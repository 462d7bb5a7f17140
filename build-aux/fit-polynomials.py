"""Derives the polynomials, tables and constants of the CPU's elementary functions.

It rewrites coefficients-f32.h and coefficients-f64.h in tensor-glib/backends/cpu/functions/kernels.
Those are committed, so that a build needs neither mpmath nor NumPy.
"""

import textwrap
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypeVar

import mpmath as mp  # type: ignore[import-untyped]
import numpy as np

FOLDER = Path(__file__).parents[1] / "tensor-glib/backends/cpu/functions/kernels"
# One of mpmath's numbers, or one of Python's.
Real = Any
Function = Callable[[Real], Real]
V = TypeVar("V")


def to_multiple(value: Real, unit: Real) -> Real:
    return mp.nint(value / unit) * unit


class Header:
    """The text of one type's header."""

    def __init__(self, bits: int) -> None:
        self.bits = bits
        self.digits = self.either(24, 53)
        self.lines = [
            "#pragma once",
            "",
            "/* From build-aux/fit-polynomials.py. Polynomials start with the constant term. */",
            "",
            "/* clang-format off */",
        ]

    def either(self, for_f32: V, for_f64: V) -> V:
        return for_f32 if self.bits == 32 else for_f64

    def round(self, value: Real) -> Real:
        with mp.workprec(self.digits):
            return +mp.mpf(value)

    def split(self, value: Real, unit: Real = None) -> list[Real]:
        """Two numbers that add up to the value. The first may have to be a multiple of a unit."""
        high = self.round(value) if unit is None else to_multiple(value, unit)
        return [high, self.round(value - high)]

    def fit(self, f: Function, low: Real, high: Real, n: int, weight: Function) -> list[Real]:
        """Minimises the weighted error at Chebyshev's nodes, which is close to a minimax fit.

        Coefficients are rounded one at a time, and the later ones make up for the rounding.
        """
        count = 4 * n
        angles = [mp.pi * (i + 0.5) / count for i in range(count)]
        nodes = [(low + high + (high - low) * mp.cos(angle)) / 2 for angle in angles]
        reach = mp.mpf(max(abs(low), abs(high)))
        basis = np.array([[weight(x) * (x / reach) ** i for i in range(n)] for x in nodes])
        residuals = np.array([weight(x) * f(x) for x in nodes])
        result = [mp.mpf(0)] * n
        # The system is solved in doubles, so two rounds of refinement come first.
        for turn in range(-2, n):
            first = max(turn, 0)
            steps = np.linalg.lstsq(basis[:, first:].astype(float), residuals.astype(float))[0]
            for i, step in enumerate(steps, first):
                value = result[i] + float(step) / reach**i
                value = self.round(value) if i == turn else value
                residuals -= basis[:, i] * ((value - result[i]) * reach**i)
                result[i] = value
        return result

    def literal(self, value: Real) -> str:
        return self.either(str(np.float32(float(value))) + "f", repr(float(value)))

    def comment(self, text: str) -> None:
        lines = textwrap.wrap(text + " */", 100, initial_indent="/* ", subsequent_indent=" * ")
        self.lines += ["", *lines]

    def wrap(self, text: str, indent: str) -> None:
        self.lines += textwrap.wrap(
            text, 100, initial_indent="  ", subsequent_indent=indent, break_on_hyphens=False
        )

    def array(self, name: str, text: str, values: Iterable[Real]) -> None:
        self.comment(text)
        self.lines.append(f"static const T {name}[] = {{")
        self.wrap(", ".join(map(self.literal, values)), "  ")
        self.lines.append("};")

    def table(self, name: str, text: str, rows: list[list[Real]]) -> None:
        """Rows are padded to whole multiples of 16 bytes, which is how look_up() reads them."""
        width = len(rows[0]) + -len(rows[0]) % (128 // self.bits)
        self.comment(text)
        self.lines.append(f"static const _Alignas (16) T {name}[{len(rows)}][{width}] = {{")
        for row in rows:
            self.wrap("{ " + ", ".join(map(self.literal, row)) + " },", "    ")
        self.lines.append("};")

    def odd_tail(self, name: str, f: Function, reach: Real, n: int) -> None:
        def tail(z: Real) -> Real:
            return (f(mp.sqrt(z)) / mp.sqrt(z) - 1) / z

        self.array(
            f"{name}_tail",
            f"({name} (x) - x) / x^3, in x^2, for |x| <= {float(reach):.4g}.",
            self.fit(tail, 0, mp.mpf(reach) ** 2, n, lambda z: z),
        )

    def piece(self, f: Function, centre: Real, low: Real, high: Real, n: int) -> list[Real]:
        """The polynomial p of f (centre + r) = f (centre) + r p (r)."""
        base = f(centre)
        return self.fit(lambda r: (f(centre + r) - base) / r, low, high, n, lambda r: 1)

    def sigmoid_table(self, name: str, f: Function, step: float, n_rows: int, n: int) -> None:
        rows = []
        for j in range(n_rows):
            centre = mp.mpf(j * step)
            terms = self.piece(lambda x: f(x) - x, centre, -step / 2 if j > 0 else 0, step / 2, n)
            rows.append(self.split(f(centre))[: self.either(1, 2)] + terms)
        self.table(
            f"{name}_pieces",
            f"Row j is for x = c + r, where c is j times {name.upper()}_STEP. It has {name} (c)"
            f"{self.either('', ' in two parts')}, and then "
            f"({name} (x) - {name} (c) - r) / r, in r.",
            rows,
        )
        self.lines += [f"#define {name.upper()}_STEP {self.literal(step)}"]
        self.lines += [f"#define {name.upper()}_TERMS {n}"]


def add_exponentials(h: Header) -> None:
    def exp_tail(r: Real) -> Real:
        return (mp.expm1(r) - r) / r**2

    n_rows = h.either(8, 16)
    reach = mp.ln2 / (2 * n_rows) * 1.001
    h.array(
        "ln2",
        "In two parts. The first is so short that its product with an exponent in steps of "
        f"1/{n_rows} is exact.",
        h.split(mp.ln2, mp.ldexp(1, h.either(-12, -36))),
    )
    h.table(
        "exp_steps",
        f"2^(j / {n_rows}) in two parts.",
        [h.split(2 ** (mp.mpf(j) / n_rows)) for j in range(n_rows)],
    )
    h.array(
        "exp_tail",
        f"(exp (r) - 1 - r) / r^2 for |r| <= ln (2) / {2 * n_rows}.",
        h.fit(exp_tail, -reach, reach, h.either(3, 6), abs),
    )
    if h.bits == 32:
        h.array(
            "expm1_tail",
            "The same from ln (3/4) to ln (3/2).",
            h.fit(exp_tail, -0.288, 0.406, 6, abs),
        )
        h.array(
            "exp2_slope",
            "(2^r - 1) / r for |r| <= 1/2.",
            h.fit(lambda r: (2**r - 1) / r, -0.5, 0.5, 6, lambda r: abs(r) / 2**r),
        )
    h.odd_tail("sinh", mp.sinh, 1, h.either(3, 7))
    h.array(
        "cosh_tail",
        "(cosh (x) - 1) / x^2, in x^2, for |x| <= 1.",
        h.fit(lambda z: (mp.cosh(mp.sqrt(z)) - 1) / z, 0, 1, h.either(4, 8), lambda z: z),
    )
    h.odd_tail("tanh", mp.tanh, 0.625, h.either(5, 11))
    if h.bits == 32:
        h.sigmoid_table("tanh", mp.tanh, 5 / 16, 32, 6)


def short_inverse(low: Real, high: Real) -> Real:
    """The v nearest to 1 / m for which m v - 1 is exact, for every m from low to high."""
    choices = []
    for n_bits in range(3, 8):
        inverse = to_multiple(2 / (low + high), mp.ldexp(1, -n_bits))
        reach = max(abs(low * inverse - 1), abs(high * inverse - 1))
        if reach < mp.ldexp(1, (low >= 1) - n_bits):
            choices.append((reach, inverse))
    return min(choices)[1]


def add_logarithms(h: Header) -> None:
    rows, ends = {}, []
    for j in range(15, 31):
        low, high = mp.mpf(max((j - 0.501) / 20, 0.75)), mp.mpf(min((j + 0.501) / 20, 1.5))
        inverse = short_inverse(low, high)
        rows[j % 16] = [*h.split(-mp.log(inverse), mp.ldexp(1, h.either(-16, -42))), inverse]
        ends += [low * inverse - 1, high * inverse - 1]
    h.array(
        "log_of_two",
        "In two parts. The first is as short as those of log_steps.",
        h.split(mp.ln2, mp.ldexp(1, h.either(-16, -42))),
    )
    h.table(
        "log_steps",
        "Row j modulo 16 is for the m nearest to j / 20. It has -log (v) in two parts, and then v, "
        "which is near 1 / m and so short that m v - 1 is exact.",
        [rows[j] for j in range(16)],
    )
    low, high = h.either((-0.25, 0.5), (min(ends), max(ends)))
    h.array(
        "log_tail",
        f"(log1p (r) - r) / r^2 from {float(low):.3g} to {float(high):.3g}.",
        h.fit(lambda r: (mp.log1p(r) - r) / r**2, low, high, 9, abs),
    )
    low, high = min(ends), max(ends)
    h.array(
        "long_log_tail",
        f"(log1p (r) - r + r^2 / 2) / r^3 from {float(low):.3g} to {float(high):.3g}.",
        h.fit(
            lambda r: (mp.log1p(r) - r + r**2 / 2) / r**3, low, high, h.either(4, 10), lambda r: 1
        ),
    )
    if h.bits == 64:
        h.odd_tail("atanh", mp.atanh, 0.2, 8)
    h.array("log2_of_e", "In two parts.", h.split(1 / mp.ln2))
    h.array("log10_of_e", "In two parts.", h.split(1 / mp.ln10))


def add_trigonometry(h: Header) -> None:
    first, second = h.split(mp.pi / 2)
    h.array("half_pi", "In three parts.", [first, second, h.round(mp.pi / 2 - first - second)])
    # The quadrant of a large angle is found roughly, so the rest may be a little over pi / 4.
    reach = h.either(0.835, 0.7875)
    h.odd_tail("sin", mp.sin, reach, h.either(3, 6))
    h.array(
        "cos_tail",
        f"(cos (x) - 1 + x^2 / 2) / x^4, in x^2, for |x| <= {reach}.",
        h.fit(
            lambda z: (mp.cos(mp.sqrt(z)) - 1 + z / 2) / z**2,
            0,
            reach**2,
            h.either(3, 6),
            lambda z: z * z,
        ),
    )
    h.odd_tail("asin", mp.asin, 0.5, h.either(5, 12))
    h.odd_tail("atan", mp.atan, h.either(1, 0.0335), h.either(9, 4))
    if h.bits == 64:
        h.table(
            "atan_steps",
            "atan (j / 16) in two parts.",
            [h.split(mp.atan(mp.mpf(j) / 16)) for j in range(16)],
        )


def add_error_functions(h: Header) -> None:
    def scaled_erfc(x: Real) -> Real:
        return mp.erfc(x) * mp.exp(x * x)

    h.sigmoid_table("erf", mp.erf, *h.either((9 / 64, 32, 5), (25 / 64, 16, 13)))
    if h.bits == 32:
        h.array(
            "erf_slope",
            "(erf (x) - x) / x, in x^2, for |x| <= 1.",
            h.fit(lambda z: mp.erf(mp.sqrt(z)) / mp.sqrt(z) - 1, 0, 1, 7, lambda z: 1),
        )
        h.array(
            "erfc_root",
            "The fourth root of erfc (1 + r), for r from 0 to 3.",
            h.fit(lambda r: mp.erfc(1 + r) ** 0.25, 0, 3, 9, lambda r: mp.erfc(1 + r) ** 0.75),
        )
    per_octave, n = h.either((8, 5), (4, 14))
    centres = [
        mp.ldexp(2 + 2 * (j % per_octave) / per_octave, j // per_octave) - 2
        for j in range(4 * per_octave + 1)
    ]
    rows = [
        h.split(scaled_erfc(centre))
        + h.piece(
            scaled_erfc,
            centre,
            (centres[max(j - 1, 0)] - centre) / 2,
            (centres[j + 1] - centre) / 2,
            n,
        )
        for j, centre in enumerate(centres[:-1])
    ]
    h.table(
        "erfc_pieces",
        f"Let g (x) be erfc (x) exp (x^2). A row is for x = c + r, where c + 2 has {per_octave} "
        "even steps in each octave from 2 up. It has g (c) in two parts, and then "
        "(g (x) - g (c)) / r, in r.",
        rows,
    )
    h.lines += [f"#define ERFC_TERMS {n}"]


def add_roots(h: Header) -> None:
    h.array(
        "inverse_cbrt",
        "1 / cbrt (m) from 3/4 to 3/2, roughly.",
        h.fit(lambda m: 1 / mp.cbrt(m), 0.75, 1.5, 6, mp.cbrt),
    )
    up, down = mp.cbrt(0.5), mp.cbrt(2)
    h.array(
        "inverse_cbrt_of_power",
        "1 / cbrt (2^j) where j is -1, 0 or 1.",
        [1, (up - down) / 2, (up + down) / 2 - 1],
    )


def main() -> None:
    mp.mp.prec = 200
    for bits in (32, 64):
        header = Header(bits)
        add_exponentials(header)
        add_logarithms(header)
        add_trigonometry(header)
        add_error_functions(header)
        add_roots(header)
        text = "\n".join([*header.lines, "", "/* clang-format on */", ""])
        (FOLDER / f"coefficients-f{bits}.h").write_text(text)


if __name__ == "__main__":
    main()
