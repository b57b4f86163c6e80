"""Constants and polynomials of the elementary functions. Run with Python 3, mpmath and rustfmt installed."""

from mpmath import asin, atan, atanh, cbrt, cos, exp, floor, ldexp, log, mpf, pi, sin, sqrt, tan, workprec

from tables import Module

THIRD = mpf(1) / 3


def odd_tail(module, name, function, bound, terms, cubic=None):
    """Fits P in `f(x) = x + x^3 P(x^2)`, or in `x + cubic x^3 + x^5 P(x^2)`, for the relative error of f."""
    power, form = (5, "x + x^3 / 3 + x^5 P(x^2)") if cubic else (3, "x + x^3 P(x^2)")

    def tail(z):
        x = sqrt(z)
        return (function(x) - x - (cubic or 0) * x**3) / x**power

    doc = f"P in `{name.lower().removesuffix('_precise')}(x) = {form}` for `|x| <= {float(bound):.3f}`."
    module.polynomial(name, doc, tail, [0, bound**2], terms, lambda z: sqrt(z) ** power / function(sqrt(z)))


def two_over_pi_words(leading_zeros, count, width):
    """The binary fraction 2/pi, shifted right by `leading_zeros`, as an array of `width`-bit words."""
    with workprec(count * width + 64):
        bits = int(floor(ldexp(2 / pi, count * width - leading_zeros)))
    words = [(bits >> (width * i)) % 2**width for i in reversed(range(count))]
    return "[" + ", ".join(f"0x{word:0{width // 4 * 5 // 4 - 1}_x}" for word in words) + "]"


with Module("constants", "Mathematical constants.") as module:
    module.wide("PI", "π.", +pi)
    module.wide("LN_2", "ln 2.", log(2))
    module.wide("LN_10", "ln 10.", log(10))
    module.wide("LOG2_E", "1 / ln 2.", 1 / log(2))
    module.wide("LOG10_E", "1 / ln 10.", 1 / log(10))
    module.wide("THIRD", "1 / 3.", THIRD)
    module.constant("SQRT_2", "√2.", sqrt(2))
    module.constant("CBRT_HALF", "∛½.", cbrt(0.5))
    module.constant("CBRT_QUARTER", "∛¼.", cbrt(0.25))
    module.constant("FRAC_2_PI", "2 / π.", 2 / pi)
    module.pieces(
        "LN_2_PIECES",
        "ln 2; the first piece has exact products with integers below 2^9 (`f32`) or 2^12 (`f64`).",
        log(2),
        [(15, 41)],
    )
    module.pieces(
        "HALF_PI_PIECES",
        "π / 2; all pieces but the last have exact products with integers below 2^12 (`f32`) or 2^22 (`f64`).",
        pi / 2,
        [(11, 30), (24, 53), (37, 84)],
    )
    module.item("TWO_OVER_PI_SINGLE", "The bits of 2 / π after 24 zeros.", "[u32; 7]", two_over_pi_words(24, 7, 32))
    module.item("TWO_OVER_PI_DOUBLE", "The bits of 2 / π after 32 zeros.", "[u64; 19]", two_over_pi_words(32, 19, 64))

with Module("elementary", "Minimax polynomials of the elementary functions.") as module:
    module.polynomial(
        "EXP",
        "P in `exp(x) = 1 + x + x^2 / 2 + x^3 P(x)` for `|x| <= 0.347`.",
        lambda x: (exp(x) - 1 - x - x * x / 2) / x**3,
        [-0.347, 0.347],
        (5, 10),
        lambda x: x**3 / (exp(x) - 1),
    )
    odd_tail(module, "ATANH", atanh, mpf(0.1716), (3, 7))
    module.polynomial(
        "LOG",
        "P in `2 atanh(x) = 2 x + x^3 P(x^2)` for `|x| <= 0.172`.",
        lambda z: 2 * (atanh(sqrt(z)) - sqrt(z)) / sqrt(z) ** 3,
        [0, 0.1716**2],
        (3, 7),
        lambda z: sqrt(z) ** 3 / (2 * atanh(sqrt(z))),
    )
    odd_tail(module, "ATANH_PRECISE", atanh, mpf(0.1716), (3, 8), THIRD)
    odd_tail(module, "SIN", sin, mpf(0.787), (3, 6))
    odd_tail(module, "TAN", tan, mpf(0.787), (7, 14), THIRD)
    odd_tail(module, "ATAN", atan, mpf(0.4143), (5, 11))
    odd_tail(module, "ASIN", asin, mpf(0.5), (6, 13))
    module.polynomial(
        "COS",
        "P in `cos(x) = 1 - x^2 / 2 + x^4 P(x^2)` for `|x| <= 0.787`.",
        lambda z: (cos(sqrt(z)) - 1 + z / 2) / z**2,
        [0, 0.787**2],
        (3, 6),
        lambda z: z**2 / cos(sqrt(z)),
    )
    module.polynomial("RCBRT", "`1 / cbrt(1 + x)` for `x` in [0, 1].", lambda x: 1 / cbrt(1 + x), [0, 1], (6, 7))
