"""Numbers as people read them: rounded half away from zero, with no more digits than they need."""

import datetime as dt
import math
from collections.abc import Sequence
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction

from sdline.core.values import EPOCH

MINUS = "−"
UNDEFINED = "undefined"
DIGITS = 4

_MOST_DIGITS = 17
_SHORT_ENOUGH = 6  # a value that ends within this many digits, such as 0.53125, is shown whole
_PLAIN_EXPONENTS = range(-5, 15)
_HALF_UP = Context(prec=800, rounding=ROUND_HALF_UP)


def _decimal(value: float, digits: int = 0) -> Decimal:
    # Cutting to 15 digits first lets 2.675, stored as 2.67499…, round up as it would by hand.
    return Decimal(f"{value:.14e}" if digits < 15 else repr(float(value)))


def exponent(value: float) -> int:
    """The place of the first digit: 0 for units, −1 for tenths."""
    return _decimal(value).adjusted() if value else 0


def fixed(value: float, places: int) -> str:
    """With exactly `places` decimals.

    >>> fixed(2.675, 2), fixed(-0.001, 2)
    ('2.68', '0.00')
    """
    exact = _decimal(value, exponent(value) + 1 + places)
    rounded = exact.quantize(Decimal(1).scaleb(-places), context=_HALF_UP)
    return f"{rounded or abs(rounded):f}".replace("-", MINUS)


def number(value: float | None, digits: int = DIGITS, *, whole: bool = True) -> str:
    """To `digits` significant digits, without trailing zeros and never rounding off units.

    With `whole`, a value that ends within six digits is not rounded at all.

    >>> number(-6.400000000000001), number(0.53125), number(2 / 3), number(123456.78)
    ('−6.4', '0.53125', '0.6667', '123457')
    """
    if value is None or math.isnan(value):
        return UNDEFINED
    if math.isinf(value):
        return "∞" if value > 0 else f"{MINUS}∞"
    if value == 0:
        return "0"
    digits = min(digits, _MOST_DIGITS)
    if whole and len(Decimal(f"{value:.11e}").normalize().as_tuple().digits) <= _SHORT_ENOUGH:
        digits = max(digits, _SHORT_ENOUGH)
    first = exponent(value)
    if first in _PLAIN_EXPONENTS:
        text = fixed(value, max(digits - 1 - first, 0))
        return text.rstrip("0").rstrip(".") if "." in text else text
    rounded = Context(prec=digits, rounding=ROUND_HALF_UP).normalize(_decimal(value, digits))
    return f"{rounded:e}".replace("e+", "e").replace("-", MINUS)


def significant(value: float, digits: int) -> str:
    """To exactly `digits` significant figures, as an exam asks.

    >>> significant(0.85, 3), significant(-123456, 3), significant(9.996, 3)
    ('0.850', '−123000', '10.0')
    """
    if not value or not math.isfinite(value):
        return number(value)
    rounded = Context(prec=digits, rounding=ROUND_HALF_UP).plus(_decimal(value))
    text = f"{rounded:f}" if rounded.adjusted() in _PLAIN_EXPONENTS else f"{rounded:e}"
    return text.replace("e+", "e").replace("-", MINUS)


def fraction(value: Fraction) -> str:
    return str(value).replace("-", MINUS)


def digits_for(value: float, spread: float, digits: int = 3) -> int:
    """Enough significant digits for `value` to be read against `spread`, itself to `digits`."""
    return max(DIGITS, exponent(value) - exponent(spread) + digits) if value and spread else DIGITS


def beside(value: float | None, spread: float) -> str:
    """A location, with the digits that its spread calls for.

    >>> beside(1700000210.37, 112.2), beside(1951.2734, 41.4)
    ('1700000210', '1951.3')
    """
    return number(value, digits_for(value or 0, spread))


def correlation(r: float | None) -> str:
    """r or r², never rounded to 1 unless it is 1.

    >>> correlation(0.99999687), correlation(-0.5013383)
    ('0.9999969', '−0.5013')
    """
    if r is None or abs(r) == 1:
        return number(r)
    return number(r, max(DIGITS, 1 - exponent(1 - abs(r))))


def interval(ends: Sequence[float] | None) -> str:
    """With enough digits to tell the ends apart.

    >>> interval((0.4231278, 0.6393722))
    '0.4231 to 0.6394'
    """
    if ends is None:
        return UNDEFINED
    width = ends[1] - ends[0] if math.isfinite(ends[1] - ends[0]) else 0
    return " to ".join(number(end, digits_for(end, width, 2)) for end in ends)


def percent(share: float, digits: int = 3) -> str:
    """A share, never rounded to 100% unless it is all.

    >>> percent(0.7225), percent(0.95), percent(0.99996)
    ('72.3%', '95%', '99.996%')
    """
    if 0.99 < share < 1:
        digits = max(digits, -exponent(1 - share))
    return number(100 * share, digits, whole=False) + "%"


def p_value(p: float | None) -> str:
    """With its relation, and never rounded across 0.05 or 0.01.

    >>> p_value(0.0605), p_value(0.04996), p_value(4e-12)
    ('p = 0.061', 'p = 0.04996', 'p < 0.0001')
    """
    if p is None:
        return f"p {UNDEFINED}"
    if p < 0.0001:
        return "p < 0.0001"
    digits = 2
    while (text := number(p, digits, whole=False)) in ("0.05", "0.01") and digits < 8:
        digits += 1
    return f"p = {text}"


def date(days: float) -> str:
    """Days since 1970-01-01 as a date, with the time where there is one.

    >>> date(19784), date(19784.25)
    ('2024-03-02', '2024-03-02 06:00')
    """
    try:
        moment = EPOCH + dt.timedelta(seconds=round(days * 86_400))
    except OverflowError:
        return f"day {number(days)}"
    return moment.isoformat(" ").removesuffix(":00").removesuffix(" 00:00")


def with_unit(text: str, unit: str) -> str:
    """
    >>> with_unit("2.5", "kg"), with_unit("3", "day"), with_unit("45", "%")
    ('2.5 kg', '3 days', '45%')
    """
    if unit in ("day", "SD") and text.lstrip(f"+{MINUS}") != "1":
        unit += "s"
    return text + unit if unit in ("", "%") else f"{text} {unit}"


def equation(
    left: str, slope: float, intercept: float, right: str, *, reach: float, spread: float
) -> str:
    """A line, with digits enough to reproduce its predictions to about a thousandth of `spread`.

    `reach` is the largest size of `right` that the line will be used at.

    >>> equation("mass", -6.400000000000001, 282, "length", reach=35, spread=12)
    'mass = 282 − 6.4 × length'
    >>> equation("level", 0.9147321, -1845.0317, "year", reach=2030, spread=5)
    'level = −1845.032 + 0.914732 × year'
    """
    factor, constant = coefficients(abs(slope), intercept, reach=reach, spread=spread)
    if slope == 0:
        return f"{left} = {constant}"
    if intercept == 0:
        return f"{left} = {MINUS * (slope < 0)}{factor} × {right}"
    return f"{left} = {constant} {'+' if slope > 0 else MINUS} {factor} × {right}"


def coefficients(slope: float, intercept: float, *, reach: float, spread: float) -> tuple[str, str]:
    """With the digits that `equation` gives them."""
    needed = exponent(slope) + exponent(reach) + 1 - exponent(spread) + 3 if spread else DIGITS
    return number(slope, max(DIGITS, needed)), number(intercept, digits_for(intercept, spread, 4))
