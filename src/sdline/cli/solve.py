"""`sdline solve`."""

import inspect
import os
import re
import sys
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Annotated

from cyclopts import Group, Parameter

from sdline.cli.figure_options import PLAIN_DRAWING, Drawing
from sdline.cli.options import (
    NO_LABELS,
    NOTHING_FURTHER,
    PLAIN_OUTPUT,
    Further,
    Labels,
    Level,
    Output,
)
from sdline.cli.pasted import pasted_text
from sdline.core.errors import SdlineError
from sdline.core.options import as_flag
from sdline.line.summary import Summary
from sdline.relations.sentences import is_equation
from sdline.relations.spellings import known_name
from sdline.solver import solving
from sdline.solver.asking import TOPICS
from sdline.solver.editing import Changes, givens_of

_HYPHEN = Parameter(allow_leading_hyphen=True)


@Parameter(name="*", group=Group("Changes to the sample, made in this order"), show_default=False)
@dataclass(frozen=True, kw_only=True)
class Edits:
    correct_point: Annotated[tuple[str, ...], _HYPHEN] = ()
    """Replace a wrong point by the right one, as 3,40:3,4."""
    remove_point: Annotated[tuple[str, ...], _HYPHEN] = ()
    """Remove a point, as 3,4."""
    add_point: Annotated[tuple[str, ...], _HYPHEN] = ()
    """Add a point, as 3,4."""
    pool: tuple[str, ...] = ()
    """Pool with another sample: its givens in quotes, or a saved summary's file."""
    rescale_x: Annotated[str | None, _HYPHEN] = None
    """Change the units of x, as 1.8x+32 or as a factor. --unit-x names the new unit."""
    rescale_y: Annotated[str | None, _HYPHEN] = None
    """Change the units of y."""
    swap: bool = False
    """Exchange x and y."""
    standardize: bool = False
    """Change both to z-scores."""

    @property
    def files(self) -> list[str]:
        return [sample for sample in self.pool if "=" not in sample]

    def changes(self) -> Changes:
        samples = [Summary.load(sample) if sample in self.files else sample for sample in self.pool]
        return replace(Changes(**vars(self)), pool=samples)


@Parameter(name="*", group=Group("How the answer is written"), show_default=False)
@dataclass(frozen=True, kw_only=True)
class Manner:
    course: str | None = None
    """freedman, ap, alevel, ib or cbse. It sets the divisor, the notation and the working."""
    route: str | None = None
    """The route of the working: z-scores, sd-ratio, centred-sums or covariance."""
    all: bool = False
    """After the answer, give all the other usual results."""
    digits: int | None = None
    """Round the answer to this many significant figures."""


@Parameter(name="*", group=Group("Tests, codings and comparisons"), show_default=False)
@dataclass(frozen=True, kw_only=True)
class Homework:
    alpha: str | None = None
    """The test's significance level, as 0.01 or 1%. The default is 1 less the confidence level."""
    interpret: bool = False
    """Say what the slope, the intercept, r and r² mean."""
    compare_line: Annotated[str | None, _HYPHEN] = None
    """Try another line on the points, as y=7+1.5x."""
    coded_x: Annotated[str | None, _HYPHEN] = None
    """The givens describe x in this code, as (x-5)/10 or v=(t-5)/10. The answer is decoded."""
    coded_y: Annotated[str | None, _HYPHEN] = None
    """The givens describe y in this code."""


_NO_EDITS, _NO_HOMEWORK, _USUAL_MANNER = Edits(), Homework(), Manner()


def solve(
    *givens: Annotated[
        str,
        Parameter(
            help="What is known: NAME=VALUE, an equation, a pasted table, a file, or -.",
            allow_leading_hyphen=True,
        ),
    ],
    find: Annotated[
        tuple[str, ...],
        Parameter(help="Answer with these names only, as r,line,y.", show_default=False),
    ] = (),
    answer: Annotated[
        tuple[str, ...],
        _HYPHEN,
        Parameter(help="Mark an answer, given as NAME=VALUE.", show_default=False),
    ] = (),
    load: Annotated[Path | None, Parameter(help="Start from a saved summary.")] = None,
    save: Annotated[Path | None, Parameter(help="Save the summary, as JSON.")] = None,
    level: Level | None = None,
    manner: Manner = _USUAL_MANNER,
    homework: Homework = _NO_HOMEWORK,
    further: Further = NOTHING_FURTHER,
    edits: Edits = _NO_EDITS,
    labels: Labels = NO_LABELS,
    output: Output = PLAIN_OUTPUT,
    drawing: Drawing = PLAIN_DRAWING,
) -> int:
    """Answer a question from whatever is known, with the working.

    Names:
      summaries    n mean_x mean_y sd_x sd_y r ddof
      lines        slope intercept slope_x_on_y intercept_x_on_y sd_line_slope line
      data         xs ys spearman sum_d2
      spread       r_squared rms_error residual_sd sse ssr sst
      inference    slope_se intercept_se t f p slope_ci p_one_sided
      one case     x y z_x z_y predicted_y predicted_x residual
      normal cloud percentile_x y_above y_below
      sums         var_x var_y cov sxx syy sxy sum_x sum_y sum_xx sum_yy sum_xy
      changes      sd_change se_change change_ci paired_t paired_p
      to find      line lines residuals outliers test meaning ci pi anova angle
      from a book  critical_r critical_t change_x

    For example:
      sdline solve mean_x=30 sd_x=4 mean_y=9 sd_y=2.5 r=0.85 x=34
      sdline solve slope=0.32 sd_x=5 sd_y=2 --find r --steps
      sdline solve xs=2,4,5,7,9 ys=11,14,13,19,22 x=6,8 --course alevel --steps
      sdline solve "8x - 10y + 66 = 0" "40x - 18y = 214" var_x=9
      sdline solve "cost = 12 + 3.5 hours" hours=4 cost=30 --interpret
      sdline solve n=12 r=-0.456 --tail less
      sdline solve sd_x=4 sd_y=2.5 r=0.85 --answer slope=1.36
      sdline solve n=10 mean_x=30 sd_x=4 mean_y=9 sd_y=2.5 r=0.85 --add-point 36,14
    """
    _refuse_unknown_options(givens)
    givens, find = _with_further_names(givens, find)
    files = [given for at, given in enumerate(givens) if _is_file(given, givens[at + 1 :])]
    output.check([*files, *edits.files, *filter(None, [load])], summary=save)
    options = drawing.options(output)
    pairs: list[str | tuple[str, object]] = [
        *(pasted_text(given) if given in files else given for given in givens),
        ("level", level),
    ]
    names = labels.given()
    if load is not None:
        saved = Summary.load(load)
        pairs += givens_of(saved).items()
        stale = {"unit_x": edits.rescale_x, "unit_y": edits.rescale_y}
        names = {key: getattr(saved, key) for key in vars(labels) if not stale.get(key)} | names
    solved = partial(
        solving.solve,
        pairs,
        find=find,
        answer=answer,
        changes=edits.changes(),
        **vars(manner),
        **vars(homework),
        **vars(further),
        **names,
    )
    solution = solved()
    if solution.conflicts:
        replace(output, plot=None).emit(solution)
        for path in filter(None, (output.plot, save)):
            print(f"{path} was not saved, since the givens contradict each other.", file=sys.stderr)
        return 1
    if save is not None and solution.summary is None:
        raise SdlineError("--save needs both means, both SDs and r, and not all of them follow.")
    output.emit(solution, solved(all=True) if output.report and not find else None, **options)
    if save is not None and solution.summary is not None:
        solution.summary.save(save)
    return 0


def _refuse_unknown_options(givens: tuple[str, ...]) -> None:
    """A given may start with a minus sign, so the parser lets a mistyped option through."""
    if unknown := next((given for given in givens if re.match("--[a-z]", given)), None):
        names = [
            name
            for parameter in inspect.signature(solve).parameters.values()
            for name in getattr(parameter.default, "__dataclass_fields__", [parameter.name])
        ]
        flags = (as_flag(name, None) for name in names[1:])
        raise SdlineError.unknown("option", unknown.partition("=")[0], flags)


def _with_further_names(
    givens: tuple[str, ...], find: tuple[str, ...]
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """In --find r cov, the parser takes cov for a given."""
    count = len(givens)
    while find and count and (known_name(givens[count - 1]) or givens[count - 1] in TOPICS):
        count -= 1
    are_whole = all(re.search(r".=.*[\dxy]%?$|\n|^-$", given) for given in givens[:count])
    is_term = count < len(givens) and givens[count] not in TOPICS
    is_term = is_term and is_equation(" ".join(givens[count - 1 : count + 1]))
    return (givens[:count], find + givens[count:]) if are_whole and not is_term else (givens, find)


def _is_file(given: str, following: tuple[str, ...]) -> bool:
    """A lone - is standard input, unless a term follows it, as in an equation without quotes."""
    if given == "-":
        return not following or bool(re.match(r"[^\W\d]\w*=.", following[0]))
    is_path = re.fullmatch(r"[^=\n]*[^\W\d][^=\n]*\.[a-z]{2,4}|/dev/\S+", given)
    return bool(is_path) or (len(given) > 2 and "=" not in following[:1] and os.path.isfile(given))  # noqa: PTH113
