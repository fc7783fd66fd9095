"""Exponentials, logarithms, and what is built on them."""

import math

import mpmath as mp  # type: ignore
from arithmetic import (
    ROUNDER,
    Pair,
    clamp,
    copysign,
    divide,
    exact_sum,
    flip,
    multiply,
    ordered_sum,
    polynomial,
    root,
    split,
)
from tracing import (
    Value,
    from_bits,
    function,
    maximum,
    minimum,
    roundeven,
    select,
    to_bits,
    to_float,
)

Scaled = tuple[Value, Value, Value]
"""k, and a pair that is to be multiplied by 2^k."""

LN2_HIGH, LN2_LOW = split(mp.ln2, 42)
ONE_BITS = 1023 << 52


def as_pair(x: mp.mpf) -> tuple[float, float]:
    return float(x), float(x - float(x))


def power_of_two(k: Value) -> Value:
    return from_bits((k << 52) + ONE_BITS)


@function
def scale(x: Value, k: Value) -> Value:
    """x 2^k, in two steps that reach both ends of the range."""
    half = k >> 1
    return x * power_of_two(half) * power_of_two(k - half)


@function
def exp_parts(x: Value, x_low: Value) -> Scaled:
    """k, r and tail, where e^x = 2^k (1 + r + tail)."""
    rounded = x * float(1 / mp.ln2) + ROUNDER
    k = rounded - ROUNDER
    exact, rest = x - k * LN2_HIGH, k * LN2_LOW - x_low
    r = exact - rest
    series = polynomial(r, lambda r: mp.hyp1f1(1, 3, r) / 2, -0.3466, 0.3466, 11)
    return to_bits(rounded) - 0x4338 * 2**48, exact, r * r * series - rest


@function
def exp(x: Value) -> Value:
    k, r, tail = exp_parts(clamp(x, -750.0, 750.0), 0.0)
    return scale(1.0 + (r + tail), k)


def add_parts(base: Value | float, r: Value, tail: Value) -> Pair:
    high, low = ordered_sum(base, r)
    return ordered_sum(high, low + tail)


@function
def exp_of_pair(x: Value, x_low: Value) -> Value:
    k, r, tail = exp_parts(clamp(x, -750.0, 750.0), clamp(x_low, -1e-9, 1e-9))
    high, low = ordered_sum(1.0, r)
    return scale(high + (low + tail), k)


@function
def exp2(x: Value) -> Value:
    return exp_of_pair(*multiply(clamp(x, -1100.0, 1100.0), 0.0, *as_pair(mp.ln2)))


@function
def expm1_parts(x: Value) -> tuple[Value, ...]:
    """k; then 1, e^x - 1 as a pair, and e^x as a pair, each over 2^k."""
    k, r, tail = exp_parts(x, 0.0)
    one = power_of_two(0 - select(k < 200, k, 200))
    base, lost = exact_sum(1.0, -one)
    return k, one, *add_parts(base, r, tail + lost), *add_parts(1.0, r, tail)


@function
def expm1(x: Value) -> Value:
    k, _, less, *_ = expm1_parts(clamp(x, -40.0, 750.0))
    return copysign(scale(less, k), x)


@function
def sinh(x: Value) -> Value:
    """With m = e^x - 1, it is (m + m / e^x) / 2, in which nothing cancels."""
    k, one, less, less_low, *whole = expm1_parts(minimum(abs(x), 750.0))
    q, q_low = divide(less, less_low, *whole)
    high, low = ordered_sum(less, one * q)
    return flip(scale(high + (low + (less_low + one * q_low)), k - 1), to_bits(x))


@function
def cosh(x: Value) -> Value:
    k, one, _, _, whole, whole_low = expm1_parts(minimum(abs(x), 750.0))
    return scale(whole + (one * one / whole + whole_low), k - 1)


@function
def tanh(x: Value) -> Value:
    _, one, *less, whole, whole_low = expm1_parts(minimum(abs(x), 20.0) * 2.0)
    more, more_low = exact_sum(whole, one)
    return copysign(divide(*less, more, more_low + whole_low)[0], x)


@function
def log_parts(x: Value) -> Pair:
    """e and f, where x = 2^e (1 + f) and 1 + f is within sqrt(2) of 1."""
    is_subnormal = x < 2.0**-1022
    bits = to_bits(select(is_subnormal, x * 2.0**54, x))
    e = (bits - 0x3FE6A09E667F3BCD) >> 52
    return to_float(e - select(is_subnormal, 54, 0)), from_bits(bits - (e << 52)) - 1.0


def atanh_series(z: Value, skipped: int, terms: int) -> Value:
    """What follows the first terms of 2 atanh(s) / s, in z = s^2."""
    n = skipped + mp.mpf(0.5)
    return polynomial(z, lambda z: mp.hyp2f1(1, n, n + 1, z) / n, 0, 0.02944, terms)


@function
def log_plus(x: Value, small: Value) -> Value:
    """log(1 + f) is 2 atanh(s) for s = f / (2 + f), and 2s is f - sf."""
    e, f = log_parts(x)
    s, half_square = f / (f + 2.0), 0.5 * f * f
    z = s * s
    rest = s * (half_square + z * atanh_series(z, 1, 7)) + (e * LN2_LOW + small)
    return e * LN2_HIGH + (f - (half_square - rest))


@function
def log_of_any(x: Value, usual: Value) -> Value:
    """`usual`, if x is positive and finite."""
    outside = select(x.equals(0.0), -math.inf, math.nan)
    return select(x > 0.0, select(x < math.inf, usual, x), outside)


@function
def log(x: Value) -> Value:
    return log_of_any(x, log_plus(x, -0.0))


@function
def log1p(x: Value) -> Value:
    high, low = exact_sum(1.0, x)
    return copysign(log_of_any(high, log_plus(high, low / high)), x)


@function
def log_pair(x: Value) -> Pair:
    """Good to 63 bits, because a power multiplies the error by up to 745."""
    e, f = log_parts(x)
    s, s_low = divide(f, 0.0, *ordered_sum(2.0, f))
    z, z_low = multiply(s, s_low, s, s_low)
    third, third_low = as_pair(mp.mpf(2) / 3)
    series = ordered_sum(third, z * atanh_series(z, 2, 9) + third_low)
    rest, rest_low = multiply(*multiply(z, z_low, s, s_low), *series)
    high, low = ordered_sum(e * LN2_HIGH, s + s)
    high, lower = ordered_sum(high, rest)
    return ordered_sum(
        high, (low + lower) + (e * LN2_LOW + ((s_low + s_low) + rest_low))
    )


@function
def log2(x: Value) -> Value:
    return log_of_any(x, multiply(*log_pair(x), *as_pair(1 / mp.ln2))[0])


@function
def log10(x: Value) -> Value:
    return log_of_any(x, multiply(*log_pair(x), *as_pair(1 / mp.ln10))[0])


@function
def powf(x: Value, exponent: Value) -> Value:
    # Beyond 2^70 all exponents are even, and give 0, 1 or infinity alike.
    a, y = abs(x), clamp(exponent, -(2.0**70), 2.0**70)
    usual = exp_of_pair(*multiply(*log_pair(a), y, 0.0))
    is_whole, half = roundeven(y).equals(y), y * 0.5
    usual = select(x < 0.0, select(is_whole, usual, math.nan), usual)
    # The remaining bases are 0, infinity and NaN.
    extreme = select(y < 0.0, 1.0 / a, select(y > 0.0, a, y))
    size = select((a > 0.0) & (a < math.inf), usual, extreme)
    is_odd = is_whole & roundeven(half).differs(half)
    result = flip(size, select(is_odd, to_bits(x), 0))
    return select(y.equals(0.0) | x.equals(1.0), 1.0, result)


@function
def cbrt(x: Value) -> Value:
    a = abs(x)
    usual = exp_of_pair(*multiply(*log_pair(a), *as_pair(mp.mpf(1) / 3)))
    return select((a > 0.0) & (a < math.inf), flip(usual, to_bits(x)), x)


@function
def log_of_sum_with_root(a: Value, square: Value, square_low: Value) -> Value:
    """log(a + sqrt(square)), where the square is a^2 + 1 or a^2 - 1."""
    r, r_low = root(square, square_low)
    high, low = exact_sum(a, r)
    is_large = a > 2.0**30
    small = select(is_large, float(mp.ln2), (low + r_low) / high)
    return select(a < math.inf, log_plus(select(is_large, a, high), small), a)


@function
def asinh(x: Value) -> Value:
    a = abs(x)
    square, square_low = multiply(a, 0.0, a, 0.0)
    high, low = exact_sum(square, 1.0)
    usual = log_of_sum_with_root(a, high, low + square_low)
    return flip(select(a < 2.0**-18, a - a * square * (1 / 6), usual), to_bits(x))


@function
def acosh(x: Value) -> Value:
    square = multiply(x - 1.0, 0.0, *ordered_sum(x, 1.0))
    return select(x < 1.0, math.nan, log_of_sum_with_root(x, *square))


@function
def atanh(x: Value) -> Value:
    a = abs(x)
    high, low = divide(*ordered_sum(1.0, a), *ordered_sum(1.0, -a))
    outside = select(a.equals(1.0), math.inf, math.nan)
    usual = select(a < 1.0, 0.5 * log_plus(high, low / high), outside)
    return flip(select(a < 2.0**-18, a + a * a * a * (1 / 3), usual), to_bits(x))


@function
def erf_excess(x: Value) -> Value:
    """erf(x) - x, for |x| up to 0.8."""
    return x * polynomial(x * x, lambda z: mp.erf(z**0.5) / z**0.5 - 1, 0, 0.64, 12)


@function
def erfc_from_half(x: Value) -> Value:
    """exp(q - x^2) / (1 + x sqrt(pi)), which leaves q small and smooth."""

    def excess(t: mp.mpf) -> mp.mpf:
        x = 3 * (1 + t) / (1 - t)
        return mp.log(mp.erfc(x) * (1 + x * mp.sqrt(mp.pi))) + x * x

    a = minimum(x, 28.0)
    q = polynomial((a - 3.0) / (a + 3.0), excess, -0.715, 0.807, 31)
    square, square_low = multiply(a, 0.0, a, 0.0)
    high, low = ordered_sum(-square, q)
    k, r, tail = exp_parts(high, low - square_low)
    slope, slope_low = multiply(a, 0.0, *as_pair(mp.sqrt(mp.pi)))
    high, low = exact_sum(1.0, slope)
    return scale(divide(*add_parts(1.0, r, tail), high, low + slope_low)[0], k)


@function
def erf(x: Value) -> Value:
    a = abs(x)
    return flip(select(a < 0.8, a + erf_excess(a), 1.0 - erfc_from_half(a)), to_bits(x))


@function
def erfc(x: Value) -> Value:
    high, low = ordered_sum(1.0, -x)
    far = erfc_from_half(maximum(abs(x), 0.5))
    far = select(x < 0.0, 2.0 - far, far)
    return select(abs(x) < 0.5, high + (low - erf_excess(x)), far)
