"""Numbers and NAME=VALUE pairs as people type them. Nothing typed is ever evaluated."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from fractions import Fraction

from sdline.core.errors import SdlineError

_LONGEST_NUMBER = 100
_LARGEST_EXPONENT = 300
_LARGEST = 10**_LARGEST_EXPONENT
PLAIN_SIGNS = str.maketrans(dict.fromkeys("−–—‒‐‑﹣－", "-") | {"＋": "+", "⁄": "/"})
_DECIMAL = re.compile(r"([+-]?)\s*(?=\.?[0-9])([0-9]*)(?:\.([0-9]*))?(?:e([+-]?[0-9]+))?")

_SPELLINGS = {
    "mean_x": "xbar x_bar x̄ mx m_x x_mean mu_x avg_x average_x",
    "mean_y": "ybar y_bar ȳ my m_y y_mean mu_y avg_y average_y",
    "sd_x": "σx σ_x sx s_x sdx x_sd sigma_x std_x",
    "sd_y": "σy σ_y sy s_y sdy y_sd sigma_y std_y",
    "r": "rho corr correlation rxy r_xy",
    "r_squared": "r2 r^2 r² rsq r_sq",
    "slope": "b b1 byx b_yx",
    "intercept": "a b0",
    "slope_x_on_y": "bxy b_xy",
    "cov": "covariance cov_xy",
    "z_x": "zx",
    "z_y": "zy",
    "predicted_y": "yhat y_hat ŷ",
    "predicted_x": "xhat x_hat",
    "slope_se": "se se_b se_slope",
    "intercept_se": "se_a se_intercept",
    "residual_sd": "s_e",
    "beta": "β",
    "p": "p_value pvalue",
    "sum_xx": "sum_x2",
    "sum_yy": "sum_y2",
}
_MEANINGS = {other: name for name, others in _SPELLINGS.items() for other in others.split()}


@dataclass(frozen=True, slots=True)
class Typed:
    """A number with the digits that it was typed to."""

    text: str
    exact: Fraction
    half_unit: Fraction
    """Half a unit in the last typed place; 0 for a fraction such as 32/17."""
    percent: bool = False

    @property
    def value(self) -> float:
        return float(self.exact)


def parse_number(name: str, text: str) -> Typed:
    """Read `-0.8`, `−.8`, `1e3`, `32/17` or `72%` (which is 0.72).

    >>> typed = parse_number("r", "−.80")
    >>> typed.value, float(typed.half_unit)
    (-0.8, 0.005)
    """
    if len(text) > _LONGEST_NUMBER:
        raise SdlineError(f"{name} has over {_LONGEST_NUMBER} characters; shorten it.", about=name)
    tidy = text.translate(PLAIN_SIGNS).strip().lower()
    percent = tidy.endswith("%")
    top, slash, bottom = tidy.removesuffix("%").partition("/")
    exact, half_unit = _decimal(name, text, top)
    if slash:
        divisor, _ = _decimal(name, text, bottom)
        if divisor == 0:
            raise SdlineError(f"{name} is {text!r}, which divides by 0.", about=name)
        exact, half_unit = exact / divisor, Fraction(0)
    size, denominator = abs(exact.numerator), exact.denominator
    if size and (size > denominator * _LARGEST or denominator > size * _LARGEST):
        raise _out_of_range(name, text)
    if percent:
        exact, half_unit = exact / 100, half_unit / 100
    return Typed(text.strip(), exact, half_unit, percent)


def _decimal(name: str, text: str, part: str) -> tuple[Fraction, Fraction]:
    match = _DECIMAL.fullmatch(part.strip())
    if match is None:
        remedy = "Type it like 2.5, -0.8 or 32/17."
        if re.search(r"[$£€₹°]|\d ?(?![eE][-+]?\d)[^\W\d]", text):
            remedy = "Type it in digits alone: leave out any unit, and write 3k as 3000."
        elif "," in text:
            remedy = "Use a decimal point and no thousands separator."
        raise SdlineError(f"{name} is {text!r}, which is not a number. {remedy}", about=name)
    sign, whole, places, power = match.groups("")
    if abs(int(power or 0)) > _LARGEST_EXPONENT + _LONGEST_NUMBER:
        raise _out_of_range(name, text)
    last_place = int(power or 0) - len(places)
    up, down = 10 ** max(last_place, 0), 10 ** max(-last_place, 0)
    return Fraction(int(sign + whole + places) * up, down), Fraction(up, 2 * down)


def _out_of_range(name: str, text: str) -> SdlineError:
    return SdlineError(
        f"{name} is {text!r}; sizes run from 1e-{_LARGEST_EXPONENT} to 1e{_LARGEST_EXPONENT}. "
        "Change its units.",
        about=name,
    )


def canonical_name(name: str, known: Collection[str]) -> str:
    """The vocabulary's name for a common spelling, or a refusal with the nearest match.

    >>> [canonical_name(name, ["mean_x", "sd_x", "sum_xx"]) for name in ("xbar", "σx", "Σx²")]
    ['mean_x', 'sd_x', 'sum_xx']
    """
    if found := name_among(name, known):
        return found
    raise SdlineError.unknown("quantity", _sum_spelled_out(name), known)


def name_among(name: str, known: Collection[str]) -> str | None:
    tidy = _sum_spelled_out(name).strip().lower().replace("-", "_").replace(" ", "_")
    return next((each for each in (tidy, _MEANINGS.get(tidy)) if each in known), None)


def _sum_spelled_out(name: str) -> str:
    """Σx² as sum_x2. In lower case, Σ would be an SD's σ."""
    if name.strip()[:1] not in ("Σ", "∑"):
        return name
    return "sum_" + name.strip()[1:].replace("²", "2").replace("^", "")


def split_pairs(tokens: Iterable[str]) -> list[tuple[str, str]]:
    """NAME=VALUE tokens as (name, text), forgiving spaces round `=` and a trailing comma.

    >>> split_pairs(["r", "=", "0.8,", "n=12"])
    [('r', '0.8'), ('n', '12')]
    """
    joined: list[str] = []
    for token in tokens:
        continues = token.startswith("=") or (bool(joined) and joined[-1].endswith("="))
        if joined and continues and "=" not in token[1:]:
            joined[-1] += token
        else:
            joined.append(token)
    pairs = []
    for token in joined:
        name, equals, text = token.partition("=")
        if not (equals and name.strip() and text.strip()):
            raise SdlineError(f"{token!r} is not NAME=VALUE. Type it like r=0.85.", about=name)
        pairs.append((name.strip(), text.strip().rstrip(",;")))
    return pairs


def parse_givens(pairs: Iterable[tuple[str, str]], known: Collection[str]) -> dict[str, Typed]:
    """Typed numbers under their canonical names, each given once."""
    givens: dict[str, Typed] = {}
    for spelling, text in pairs:
        name = canonical_name(spelling, known)
        if name in givens:
            raise SdlineError(
                f"{name} is given twice, as {givens[name].text} and {text}. Keep one.", about=name
            )
        givens[name] = parse_number(name, text)
    return givens
