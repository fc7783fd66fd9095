"""Polynomials, signs, rounding, and pairs: unevaluated sums of two doubles."""

import math
from collections.abc import Callable

import mpmath  # type: ignore
from tracing import (
    Operand,
    Value,
    from_bits,
    function,
    lift,
    maximum,
    minimum,
    roundeven,
    select,
    sqrt,
    to_bits,
)

mpmath.mp.prec = 200

Pair = tuple[Value, Value]
SIGN = -(2**63)
ROUNDER = 1.5 * 2.0**52
"""Adding this rounds to a whole number, which lands in the sum's low bits."""


def split(x: mpmath.mpf, *grids: int) -> list[float]:
    """Parts of x that are multiples of 2^-grid, and the rest."""
    parts = []
    for grid in grids:
        parts.append(float(mpmath.nint(x * 2**grid) / 2**grid))
        x -= parts[-1]
    return [*parts, float(x)]


def polynomial(
    x: Value, f: Callable[[mpmath.mpf], mpmath.mpf], low: float, high: float, terms: int
) -> Value:
    """Interpolates f at Chebyshev's nodes, which is nearly minimax.

    Estrin's scheme gives a depth that is logarithmic in the number of terms.
    The constant term is added last, so that only one rounding is at its scale.
    """
    first, *others = (float(c) for c in mpmath.chebyfit(f, [low, high], terms)[::-1])
    level, power = [lift(c) for c in others], x
    while len(level) > 1:
        odd = level[-1:] if len(level) % 2 else []
        level = [a + b * power for a, b in zip(level[::2], level[1::2])] + odd
        power = power * power if len(level) > 1 else power
    return level[0] * x + first


def clamp(x: Value, low: float, high: float) -> Value:
    return minimum(maximum(x, low), high)


def flip(x: Value, bits: Value) -> Value:
    """Negates x if the top one of `bits` is set."""
    return from_bits(to_bits(x) ^ (bits & SIGN))


def head(x: Value) -> Value:
    """The top 26 bits of x. The product of two heads is exact."""
    return from_bits(to_bits(x) & -(2**27))


def ordered_sum(a: Operand, b: Operand) -> Pair:
    """The exact sum, if a is 0 or has no smaller exponent than b (Dekker)."""
    total = lift(a) + b
    return total, (a - total) + b


@function
def exact_sum(a: Value, b: Value) -> Pair:
    """Knuth's two-sum."""
    total = a + b
    part = total - a
    return total, (a - (total - part)) + (b - part)


@function
def multiply(a: Value, a_low: Value, b: Value, b_low: Value) -> Pair:
    """Good to 75 bits, as are `divide` and `root`."""
    x, y = head(a), head(b)
    return ordered_sum(x * y, x * ((b - y) + b_low) + ((a - x) + a_low) * b)


@function
def divide(a: Value, a_low: Value, b: Value, b_low: Value) -> Pair:
    q, y = head(a / b), head(b)
    return ordered_sum(q, ((a - q * y) + (a_low - q * ((b - y) + b_low))) / b)


@function
def root(a: Value, a_low: Value) -> Pair:
    s = sqrt(a)
    x = head(s)
    return ordered_sum(x, ((a - x * x) + a_low) / maximum(s + x, 1e-300))


@function
def copysign(x: Value, sign: Value) -> Value:
    return flip(abs(x), to_bits(sign))


@function
def floor(x: Value) -> Value:
    nearest = roundeven(x)
    return select(nearest > x, nearest - 1.0, nearest)


@function
def ceil(x: Value) -> Value:
    return -floor(-x)


@function
def trunc(x: Value) -> Value:
    return flip(floor(abs(x)), to_bits(x))


@function
def round_(x: Value) -> Value:
    a = abs(x)
    whole = floor(a)
    return flip(select(a - whole < 0.5, whole, whole + 1.0), to_bits(x))


@function
def rsqrt(x: Value) -> Value:
    return 1.0 / sqrt(x)


@function
def clampf(x: Value, low: Value, high: Value) -> Value:
    return maximum(minimum(x, high), low)


@function
def fma(a: Value, b: Value, c: Value) -> Value:
    """Exact by rounding to odd (Boldo and Melquiond), away from the range's ends."""
    x, y = (from_bits((to_bits(v) + 2**26) & -(2**27)) for v in (a, b))
    x_low, y_low, product = a - x, b - y, a * b
    error = (((x * y - product) + x * y_low) + x_low * y) + x_low * y_low
    total, rest = exact_sum(c, product)
    tail, lost = exact_sum(rest, error)
    odd = from_bits((to_bits(tail) + ((to_bits(tail) ^ to_bits(lost)) >> 63)) | 1)
    corrected = total + select(lost.equals(0.0), tail, odd)
    return select((abs(tail) > 0.0) & (abs(tail) < math.inf), corrected, total)
