"""What a question asks for: a quantity, under any of its names, or a topic such as the line."""

import re
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from sdline.core.courses import NO_COURSE, Course
from sdline.core.errors import SdlineError
from sdline.relations.parsing import typed_number
from sdline.relations.quantities import VOCABULARY
from sdline.relations.spellings import known_name, without_formulas

TOPICS = {
    "line": ("slope", "intercept"),
    "line_x_on_y": ("slope_x_on_y", "intercept_x_on_y"),
    "sd_line": ("sd_line_slope", "sd_line_intercept"),
    "meaning": ("slope", "intercept", "r", "r_squared", "residual_sd"),
    "residuals": ("slope", "intercept"),
    "test": (),
    "solved_line": (),
    "margin_of_error": ("slope_ci",),
    "angle": ("slope", "slope_x_on_y"),
    "probable_error": ("r_squared", "n"),
    "unexplained": ("r_squared",),
    "adjusted_r_squared": ("r_squared", "n"),
    "df": ("n",),
    "critical_t": ("n",),
    "outliers": ("slope", "intercept", "residual_sd"),
    "by_change_x": ("slope",),
    "by_critical_r": ("r",),
    "by_critical_t": ("t",),
}
"""Answers that are more than one number, each with the quantities that its working leads to."""
LINES = {"line": "y_on_x", "line_x_on_y": "x_on_y", "sd_line": "sd_line"}
"""Each with its name in the table of courses."""
PREDICTIONS = {name: f"predicted_{name}" for v in "xy" for name in (v, f"z_{v}", f"percentile_{v}")}
_OTHER_WORDS = {
    **dict.fromkeys(("equation", "lsrl", "regression_line", "line_y_on_x"), ("line",)),
    **dict.fromkeys(("regression_equation", "least_squares_line", "line_of_best_fit"), ("line",)),
    **dict.fromkeys(("standard_error_of_estimate", "see"), ("residual_sd",)),
    **dict.fromkeys(("correlation_coefficient", "coefficient_of_correlation"), ("r",)),
    **dict.fromkeys(("ci", "confidence_interval"), ("ci",)),
    "coefficient_of_determination": ("r_squared",),
    "critical_value": ("critical_r",),
    "margin": ("margin_of_error",),
    "pi": ("prediction_interval",),
    **dict.fromkeys(("interpret", "interpretation"), ("meaning",)),
    **dict.fromkeys(("conclusion", "hypotheses"), ("test",)),
    "lines": ("line", "line_x_on_y"),
    **dict.fromkeys(("means", "mean", "mean_point", "point_of_averages"), ("mean_x", "mean_y")),
    **dict.fromkeys(("sds", "sd"), ("sd_x", "sd_y")),
    **dict.fromkeys(("slopes", "regression_coefficients"), ("slope", "slope_x_on_y")),
    **dict.fromkeys(("syx", "s_yx", "s_est", "standard_error_of_regression"), ("residual_sd",)),
    **dict.fromkeys(("adj_r2", "adjusted_r2", "r2_adj"), ("adjusted_r_squared",)),
    **dict.fromkeys(("t*", "t_star", "t_critical", "t_crit"), ("critical_t",)),
    **dict.fromkeys(("r_critical", "r_crit"), ("critical_r",)),
    **dict.fromkeys(("fitted", "fitted_values", "predicted", "predictions"), ("predicted_y",)),
    "sums": ("sum_x", "sum_y", "sum_xx", "sum_yy", "sum_xy"),
    "explained_variation": ("ssr",),
    "unexplained_variation": ("sse",),
    "total_variation": ("sst",),
    "new_average": ("predicted_y",),
    **dict.fromkeys(("new_sd", "rmse"), ("rms_error",)),
    "standard_error": ("slope_se",),
    "degrees_of_freedom": ("df",),
    "test_statistic": ("t",),
    "outlier": ("outliers",),
    "pe": ("probable_error",),
    **dict.fromkeys(("ranks", "spearman", "spearmans", "spearman_rank"), ("spearman",)),
    **dict.fromkeys(("pearson", "pearson_r"), ("r",)),
    **dict.fromkeys(("variance", "variances"), ("var_x", "var_y")),
    "anova": ("ssr", "sse", "sst", "mse", "f", "p"),
    "prediction": ("predicted_y",),
    "rank_correlation": ("spearman",),
}
_QUOTED = {
    "change_x": r"(?:Δ|d|delta_?|change_(?:in_)?)x|x_change",
    "critical_r": r"critical(?:_(?:rs?|value|spearman))?|r_?crit(?:ical)?",
    "critical_t": r"t ?\*|t_?star|critical_t|t_?crit(?:ical)?",
}
_COEFFICIENT = r"[-+−]?(?:\d+\.?\d*|\.\d+)(?:/\d+)?"
_UNKNOWN, _OTHER = "(?P<unknown>[abckmpqαβ])", "(?!(?P=v))[xy]"
_HALF_KNOWN = tuple(
    rf"(?P<v>[xyŷ])={form}"
    for form in (
        rf"{_UNKNOWN}(?=[-+−])(?P<slope>{_COEFFICIENT})\*?{_OTHER}",
        rf"(?P<slope>{_COEFFICIENT})\*?{_OTHER}\+{_UNKNOWN}",
        rf"(?P<intercept>{_COEFFICIENT})\+{_UNKNOWN}\*?{_OTHER}",
        rf"{_UNKNOWN}\*?{_OTHER}(?=[-+−])(?P<intercept>{_COEFFICIENT})",
    )
)
REGRESSION = re.compile(r"(?:line[ _](?:of[ _])?)?(.+?)[ _]on[ _](.+)")


def split(find: str | Iterable[str] | None) -> list[str]:
    listed = [find] if isinstance(find, str) else find or ()
    parts = (part for text in listed for part in re.split(",| and ", without_formulas(text)))
    return [part.strip() for part in parts if part.strip()]


def without_quoted(items: Iterable[Any]) -> tuple[list[Any], dict[str, float]]:
    """The givens less those that do not describe the sample: a table's entry, or a step in x.

    >>> without_quoted(["r=0.7", "t*=2.101"])
    (['r=0.7'], {'critical_t': 2.101})
    """
    rest, quoted = [], {}
    for item in items:
        spelling, value = item.partition("=")[::2] if isinstance(item, str) else item
        name = next((n for n, p in _QUOTED.items() if re.fullmatch(p, spelling.strip(), re.I)), "")
        if not name or name in quoted or not re.fullmatch(r" ?[-−±]?[\d.]+ ?[^\W\d]*", str(value)):
            rest.append(item)
            continue
        quoted[name] = typed_number(name, str(value).replace("±", "")).value
        if name == "critical_r" and abs(quoted[name]) > 1:
            raise SdlineError(f"{spelling} is past ±1. Give a critical t as t*=…", about=name)
    return rest, quoted


def without_unknowns(items: Iterable[Any]) -> tuple[list[Any], dict[str, str]]:
    """With a line that has a letter for one coefficient as the other; and what each letter is.

    >>> without_unknowns(["y = a - 0.5x", "x = ky + 4"])
    (['slope=-0.5', 'intercept_x_on_y=4'], {'a': 'intercept', 'k': 'slope_x_on_y'})
    """
    rest, unknowns = [], {}
    for item in items:
        text = item.replace(" ", "").lower().removeprefix("line=") if isinstance(item, str) else ""
        forms = _HALF_KNOWN if re.match("[xyŷ]=.*[xy]", text) else ()
        if line := next(filter(None, (re.fullmatch(form, text) for form in forms)), None):
            known, unknown = TOPICS["line"][:: 1 if "slope" in line.groupdict() else -1]
            which = "_x_on_y" * (line["v"] == "x")
            unknowns[line["unknown"]] = unknown + which
            rest.append(f"{known}{which}={line[known].removeprefix('+')}")
        else:
            rest.append(item)
    return rest, unknowns


def names_for(
    spelling: str, roles: Mapping[str, str], course: Course = NO_COURSE
) -> tuple[str, ...]:
    """`roles` holds x or y for each of the question's own names.

    >>> names_for("t on h", {"h": "x", "t": "y"}), names_for("Sht", {"h": "x", "t": "y"})
    (('line',), ('sxy',))
    """
    word, known = (
        re.sub("[ -](?:the )?", "_", re.sub("['’]s", "", spelling.lower())),
        known_name(spelling),
    )
    roles = {"x": "x", "y": "y", **roles}
    if spelling.lower() in roles and spelling not in ("n", "r"):
        return (roles[spelling.lower()],)
    if spelling in course.letters:
        return (course.letters[spelling],)
    if word in TOPICS or word in _OTHER_WORDS:
        return _OTHER_WORDS.get(word, (word,))
    both = REGRESSION.fullmatch(spelling.lower())
    if both and {roles.get(both[1]), roles.get(both[2])} == {"x", "y"}:
        return ("line" if roles[both[1]] == "y" else "line_x_on_y",)
    if len(roles) > 2:
        from sdline.solver.own_letters import symbols_among

        symbol = symbols_among([spelling], roles).get(spelling)
        if symbol and all(letter.lower() in roles for letter in symbol.letters):
            known = known_name(symbol.in_x_and_y(roles))
    if known is None or known not in VOCABULARY:
        raise SdlineError.unknown("quantity", spelling, (*VOCABULARY, *TOPICS))
    return (known,)


def runs_back(known: Collection[str], given: Collection[str]) -> bool:
    """Whether a value is given for what the only known line predicts."""
    return any(
        v in given and {*TOPICS[line]} <= {*known} and not {u, f"predicted_{u}"} & {*known}
        for line, (u, v) in (("line", "xy"), ("line_x_on_y", "yx"))
    )


def as_meant(name: str, known: Collection[str], given: Collection[str]) -> str:
    """Whoever gives x and asks for y wants the prediction, unless y itself follows."""
    if name == "ci":
        return "mean_ci" if "x" in given else "slope_ci" if "slope" in known else "r_ci"
    if name in ("residual", "predicted_y") and name not in known and "xs" in given:
        return "residuals"
    is_asked_at = any(other in given for other in PREDICTIONS if other[-1] != name[-1])
    is_open = name in PREDICTIONS and name not in known
    v = name.removeprefix("predicted_")
    is_unknown = v in ("x", "y") and not {v, PREDICTIONS[v]} & {*known}
    if is_unknown and is_asked_at and runs_back(known, given):
        return "solved_line"
    return PREDICTIONS[name] if is_open and (is_asked_at or PREDICTIONS[name] in known) else name
