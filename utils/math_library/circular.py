"""Circular functions and their inverses.

An angle's size is first reduced to k pi/2 + r + r_low, with |r| up to pi/4.
"""

import itertools
import math

import mpmath as mp  # type: ignore
from arithmetic import (
    ROUNDER,
    Pair,
    divide,
    exact_sum,
    flip,
    multiply,
    ordered_sum,
    polynomial,
    root,
    split,
)
from exponential import as_pair
from tracing import (
    Value,
    convert,
    emit,
    function,
    maximum,
    minimum,
    select,
    shift_unsigned,
    to_bits,
    to_float,
)

Reduced = tuple[Value, Value, Value]

TABLE_WORDS = 21
TABLE_TYPE = f"memref<{TABLE_WORDS}xi64>"
LOW_HALF = 2**32 - 1


def table() -> str:
    """2/pi in fixed point, with two words before the point."""
    with mp.workprec(64 * TABLE_WORDS + 64):
        bits = int(mp.ldexp(2 / mp.pi, 64 * (TABLE_WORDS - 2)))
    digits = bits.to_bytes(8 * TABLE_WORDS, "big").hex(" ", 8).split()
    words = ",\n".join(f"  0x{word.upper()}" for word in digits)
    return (
        f'memref.global "private" constant @espalier.two_over_pi : {TABLE_TYPE}'
        f" = dense<[\n{words}]>\n"
    )


@function
def is_far(x: Value) -> Value:
    return abs(x) > 2.0**20


@function
def reduce_near(x: Value) -> Reduced:
    """Subtracts pi/2 in four parts. Three have exact products with k."""
    first, second, third, fourth = split(mp.pi / 2, 32, 53, 86)
    a = abs(x)
    rounded = a * float(2 / mp.pi) + ROUNDER
    k = rounded - ROUNDER
    r, r_low = ordered_sum((a - k * first) - k * second, k * -third)
    return to_bits(rounded), r, r_low - k * fourth


@function
def multiply_high(m: Value, word: Value) -> Value:
    """The top half of an unsigned product, where m has 53 bits."""
    m_high, m_low = m >> 32, m & LOW_HALF
    high, low = shift_unsigned(word, 32), word & LOW_HALF
    middle = m_low * high + shift_unsigned(m_low * low, 32)
    carry = (m_high * low + (middle & LOW_HALF)) >> 32
    return m_high * high + shift_unsigned(middle, 32) + carry


@function
def reduce(x: Value) -> Reduced:
    """Multiplies a far angle by the 192 bits of 2/pi that matter to it."""
    bits = to_bits(maximum(abs(x), 1.0)) & (2**63 - 1)
    m, start = (bits & (2**52 - 1)) | 2**52, (bits >> 52) - (1075 - 126)
    array = emit(f"memref.get_global @espalier.two_over_pi : {TABLE_TYPE}", TABLE_TYPE)
    indices = [convert("index_cast", (start >> 6) + i, "index") for i in range(4)]
    words = [
        emit(f"memref.load {array.name}[{index.name}] : {TABLE_TYPE}", "i64")
        for index in indices
    ]
    shift = start & 63
    first, second, third = (
        (high << shift) | shift_unsigned(shift_unsigned(low, 1), 63 - shift)
        for high, low in itertools.pairwise(words)
    )
    # The angle in quarter turns modulo 4, with 126 bits after the point.
    partial = m * second
    low = partial + multiply_high(m, third)
    carry = select(low.compare("", "ult", partial), 1, 0)
    high = m * first + multiply_high(m, second) + carry
    k = (high + 2**61) >> 62
    high -= k << 62
    middle = ((high & (2**20 - 1)) << 32) | shift_unsigned(low, 32)
    f, f_low = exact_sum(to_float(high >> 20) * 2.0**-42, to_float(middle) * 2.0**-94)
    fraction = exact_sum(f, f_low + to_float(low & LOW_HALF) * 2.0**-126)
    r, r_low = multiply(*fraction, *as_pair(mp.pi / 2))
    far, not_finite = is_far(x), x - x
    pairs = zip((k, r + not_finite, r_low), reduce_near(x))
    k, r, r_low = (select(far, a, b) for a, b in pairs)
    return k, r, r_low


def sine_excess(r: Value, r_low: Value) -> Value:
    """sin(r + r_low) - r, but for the r_low r^2 / 2 that only tan needs."""
    z = r * r
    series = polynomial(z, lambda z: -mp.hyper([1], [2, 2.5], -z / 4) / 6, 0, 0.617, 7)
    return r * z * series + r_low


def cosine_excess(z: Value) -> Value:
    """cos(r) - (1 - z / 2), for z = r^2."""
    series = polynomial(z, lambda z: mp.hyper([1], [2.5, 3], -z / 4) / 24, 0, 0.617, 6)
    return z * z * series


@function
def sine_and_cosine(r: Value, r_low: Value) -> Pair:
    z = r * r
    return r + sine_excess(r, r_low), 1.0 - ((0.5 * z + r * r_low) - cosine_excess(z))


@function
def sin(x: Value, k: Value, r: Value, r_low: Value) -> Value:
    sine, cosine = sine_and_cosine(r, r_low)
    return flip(select((k & 1).equals(0), sine, cosine), (k << 62) ^ to_bits(x))


@function
def cos(x: Value, k: Value, r: Value, r_low: Value) -> Value:
    sine, cosine = sine_and_cosine(r, r_low)
    return flip(select((k & 1).equals(0), cosine, sine), (k + 1) << 62)


@function
def tan(x: Value, k: Value, r: Value, r_low: Value) -> Value:
    z, z_low = multiply(r, r_low, r, r_low)
    sine = ordered_sum(r, sine_excess(r, r_low - 0.5 * z * r_low))
    high, low = ordered_sum(1.0, -0.5 * z)
    cosine = ordered_sum(high, (low - 0.5 * z_low) + cosine_excess(z))
    is_even = (k & 1).equals(0)
    above = [select(is_even, s, c) for s, c in zip(sine, cosine)]
    below = [select(is_even, c, s) for s, c in zip(sine, cosine)]
    return flip(divide(*above, *below)[0], (k << 63) ^ to_bits(x))


@function
def add_eighths(eighths: Value, t: Value, tail: Value) -> Value:
    """A whole number of eighths of a turn, plus t + tail."""
    eighth, eighth_low = split(mp.pi / 4, 50)
    high, low = ordered_sum(eighths * eighth, t)
    return high + ((low + eighths * eighth_low) + tail)


@function
def fold_slope(y: Value, x: Value) -> Pair:
    """n and t, where atan(y / x) = n pi/4 + atan(t) and |t| is up to 1/2."""
    small, large = minimum(x, y), maximum(x, y)
    is_middle, is_steep = small + small > large, y > x
    # In the middle, y - x is exact.
    above = select(is_middle, y - x, select(is_steep, -x, y))
    t = above / select(is_middle, y + x, large)
    return select(is_middle, 1.0, select(is_steep, 2.0, 0.0)), t


@function
def add_arctangent(eighths: Value, t: Value) -> Value:
    z = t * t
    series = polynomial(z, lambda z: -mp.hyp2f1(1, 1.5, 2.5, -z) / 3, 0, 0.25, 13)
    return add_eighths(eighths, t, t * z * series)


@function
def atan(x: Value) -> Value:
    return flip(add_arctangent(*fold_slope(abs(x), 1.0)), to_bits(x))


@function
def atan2(y: Value, x: Value) -> Value:
    a, b = abs(y), abs(x)
    # Two huge sides are scaled down, and two infinite ones made equal.
    small = minimum(a, b)
    factor = select(small > 2.0**1000, 0.25, 1.0)
    limit = select(small.equals(math.inf), 1.0, math.inf)
    a, b = minimum(a * factor, limit), minimum(b * factor, limit)
    eighths, t = fold_slope(a, select(a.equals(0.0), b + 1.0, b))
    eighths = select(to_bits(x) < 0, 4.0 - eighths, eighths)
    return flip(add_arctangent(eighths, flip(t, to_bits(x))), to_bits(y))


@function
def arcsine_parts(a: Value) -> Pair:
    """asin(a) below 1/2, and else acos(a), which is 2 asin(sqrt((1 - a) / 2))."""
    is_small, w = a < 0.5, 0.5 - 0.5 * a
    s, s_low = root(4.0 * w, 0.0)
    t, z = select(is_small, a, s), select(is_small, a * a, w)
    series = polynomial(
        z, lambda z: mp.hyper([1, 1.5, 1.5], [2, 2.5], z) / 6, 0, 0.25, 13
    )
    return t, t * z * series + select(is_small, 0.0, s_low)


@function
def asin(x: Value) -> Value:
    is_small = abs(x) < 0.5
    t, tail = arcsine_parts(abs(x))
    return flip(select(is_small, t + tail, add_eighths(2.0, -t, -tail)), to_bits(x))


@function
def acos(x: Value) -> Value:
    is_small = abs(x) < 0.5
    sign = to_bits(select(is_small, -x, x))
    t, tail = (flip(part, sign) for part in arcsine_parts(abs(x)))
    return add_eighths(select(is_small, 2.0, select(x < 0.0, 4.0, 0.0)), t, tail)
