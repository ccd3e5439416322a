"""The kinds of problem, from the easiest on, as a course would meet them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from random import Random

from sdline.core.courses import Course
from sdline.core.errors import SdlineError
from sdline.practice.kinds import backward, basics, lines, operations, sums
from sdline.practice.problems import Problem
from sdline.practice.scenes import Scene, Setting
from sdline.practice.stories import PAIRED, REPEATED

_CONVERTIBLE = tuple(setting for setting in PAIRED if setting.x.conversion or setting.y.conversion)
_SMALL = tuple(  # in the others, the squares run to six digits and more
    setting
    for setting in PAIRED
    if all(float(mean) < 100 for mean in f"{setting.x.means} {setting.y.means}".split())
)


@dataclass(frozen=True, slots=True, eq=False)
class Kind:
    topic: str
    about: str
    write: Callable[[Scene, Random], Problem]
    settings: tuple[Setting, ...] = PAIRED

    @property
    def name(self) -> str:
        return self.write.__name__.replace("_", "-")

    def problem(self, setting: Setting, rng: Random, course: Course) -> Problem:
        return self.write(Scene.draw(setting, rng, course), rng).worded()


KINDS = {
    kind.name: kind
    for kind in (
        Kind("basics", "Direction, r and an SD from a scatterplot", basics.scatterplot),
        Kind("lines", "Slope, intercept and a prediction", lines.line),
        Kind("basics", "The slope and the intercept in words", basics.interpret_slope),
        Kind("basics", "The line's equation, and a prediction", basics.equation),
        Kind("basics", "r and the line from five points", basics.raw_table, _SMALL),
        Kind("lines", "Predictions in z-scores, from r alone", lines.z_scores),
        Kind("lines", "The SD line against the regression line", lines.sd_line),
        Kind("lines", "A residual and the r.m.s. error", lines.residual),
        Kind("lines", "x from y, against the x that predicts a given y", lines.reverse),
        Kind("lines", "Regression to the mean, both ways", lines.regression_effect, REPEATED),
        Kind("backward", "r from a slope and the SDs", backward.r_from_slope),
        Kind("backward", "An SD from r and a slope", backward.sd_from_slope),
        Kind("backward", "r from r² and a sign", backward.r_squared),
        Kind("backward", "r from the two slopes", backward.two_slopes),
        Kind("backward", "A mean from the line", backward.missing_mean),
        Kind("backward", "The means and r from two equations", backward.two_equations),
        Kind("backward", "Can these numbers be right?", backward.impossible),
        Kind("normal", "Percentile to percentile", lines.percentile),
        Kind("normal", "The share of a vertical strip", lines.strip),
        Kind("sums", "From variances and the covariance", sums.covariance),
        Kind("sums", "From centred sums", sums.centred_sums),
        Kind("sums", "From raw sums", sums.raw_sums),
        Kind("sums", "n from sums and an SD", sums.missing_n),
        Kind("reports", "t, p and r from a slope and its SE", sums.regression_table),
        Kind("reports", "r from the SD of the changes", sums.change_sd, REPEATED),
        Kind("reports", "r from a paired t", sums.paired_t, REPEATED),
        Kind("operations", "A change of units", operations.units, _CONVERTIBLE),
        Kind("operations", "Adding a point", operations.add_point),
        Kind("operations", "Removing a point", operations.remove_point),
        Kind("operations", "Correcting a point", operations.correct_point),
        Kind("operations", "Pooling two samples", operations.pool),
    )
}
TOPICS = tuple(dict.fromkeys(kind.topic for kind in KINDS.values()))


def choose(names: Iterable[str]) -> list[Kind]:
    """The kinds that `names` call for: each is a kind, a topic, "all", or several with commas.

    >>> [kind.name for kind in choose(["normal,line"])]
    ['line', 'percentile', 'strip']
    """
    wanted = [name.lower().replace("_", "-") for name in " ".join(names).replace(",", " ").split()]
    for name in wanted:
        if name not in (known := ("all", *TOPICS, *KINDS)):
            raise SdlineError.unknown("kind of problem", name, known)
    return [kind for kind in KINDS.values() if {"all", kind.topic, kind.name} & set(wanted)]
