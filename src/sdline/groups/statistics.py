"""The numbers of `GroupFits`: a line for every group, and the lines of all groups together."""

import math
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from fractions import Fraction
from functools import cached_property
from typing import Any, Unpack, cast

import numpy as np
from numpy.typing import NDArray

from sdline.core.blocks import Block
from sdline.core.columns import Indices
from sdline.core.errors import SdlineError
from sdline.core.findings import Finding
from sdline.core.moments import Estimates, Interval, Moments
from sdline.core.options import option
from sdline.core.points import Labels
from sdline.core.provenance import NO_PROVENANCE, Provenance
from sdline.core.threads import in_threads
from sdline.groups import overall
from sdline.groups.equal_slopes import EqualSlopes, SharedSdLine, equal_slopes, shared_sd_line
from sdline.groups.estimates import Corrections, Units, estimates_at, estimates_of
from sdline.groups.robust import errors_of_groups, within_interval
from sdline.groups.rows import Grouped, GroupPoints, Rows, RowsInMemory, Sorted, by_group
from sdline.groups.table import Columns
from sdline.line.fitting import over_sample, summary_of
from sdline.line.questions import NOTHING_ASKED, Answers, Asked
from sdline.line.robust.errors import Errors
from sdline.line.robust.result import Robust
from sdline.line.sampling import SAMPLE_ROWS, Sample
from sdline.line.shape.checking import check_shape
from sdline.line.shape.result import Shape
from sdline.line.summary import Summary, SummaryFields
from sdline.line.weighting import Weights
from sdline.sources.keys import hashable, listed, take_keys
from sdline.sums.grouped.moments import take
from sdline.sums.reduction import sample_moments
from sdline.sums.two_pass import keeps_line, keeps_spread
from sdline.views.result import Result

MOST_CHECKED = 200

_MOST_ASKED = 2000
_ROWS_CHECKED = 500_000
_GROUPS_AT_A_TIME, _MOST_PASSES = 2**14, 24


class GroupFields(Labels, total=False):
    """What `GroupFits` holds beside its numbers."""

    ddof: int
    level: float
    notes: tuple[Finding, ...]
    provenance: Provenance
    questions: Asked
    weights: Weights | None
    checks: bool
    independent: bool
    about_sd_lines: bool


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class GroupStatistics(Result):
    """All that the words, the figure and the records of `GroupFits` are made from."""

    ddof: int = 1
    """1 for SDs that divide by n − 1; 0 for n."""
    level: float = 0.95
    """The confidence level of the intervals."""
    name_x: str = "x"
    """What x is called."""
    name_y: str = "y"
    """What y is called."""
    unit_x: str = ""
    """The unit of x, if it has one."""
    unit_y: str = ""
    """The unit of y, if it has one."""
    dates_x: bool = False
    """Whether x holds dates, counted in days since 1970."""
    dates_y: bool = False
    """Whether y holds dates."""
    notes: tuple[Finding, ...] = ()
    """The findings that came from reading the data."""
    provenance: Provenance = NO_PROVENANCE
    """Where the rows came from."""
    questions: Asked = NOTHING_ASKED
    """What was asked of each group: see `Summary.asking`."""
    weights: Weights | None = None
    """The column of counts or precisions, if the rows had one."""
    independent: bool = False
    """Whether the rows were declared independent, so that `robust` ignores their order."""
    checks: bool = True
    """Whether `shapes` are wanted."""
    about_sd_lines: bool = False
    """Whether the words and the figure are about the SD lines, and not those of y on x."""
    _grouped: Grouped
    _units: Units
    _corrections: Corrections
    _rows: Rows | None = None
    _ranges: NDArray[np.float64] | None = None
    """Without rows: for each group, its lowest and highest x, then y."""

    @property
    def by(self) -> tuple[Any, ...]:
        """The names of the keys."""
        return tuple(self._grouped.keys)

    @cached_property
    def estimates(self) -> Estimates:
        """The arrays from which all the columns are derived."""
        return estimates_of(self._grouped.moments, self._units, self.ddof, self._corrections)

    @cached_property
    def columns(self) -> Columns:
        """NumPy arrays by name, with NaN for what is undefined."""
        refusals = self._corrections.refusals
        dropped, errors = self._grouped.dropped, self._errors_at
        return Columns(self.estimates, dropped, self.level, self.name_x, refusals, errors)

    @property
    def robust(self) -> Robust | None:
        """As for one fit, in arrays. Its first use goes back to the rows; None without them."""
        return self.columns.robust

    @cached_property
    def _errors(self) -> Errors | None:
        return self._errors_at(np.arange(len(self)))

    def _errors_at(self, groups: Indices | None) -> Errors | None:
        if groups is None:
            return self._errors
        if "_errors" in vars(self):
            return self._errors and self._errors.at(groups)
        if self._rows is None or not len(groups):
            return None
        rows = self._rows
        # Rows in memory are quick to go back to, and the sums of fewer groups stay in the cache.
        count = min(len(groups) // _GROUPS_AT_A_TIME, _MOST_PASSES) * isinstance(rows, RowsInMemory)
        parts = in_threads(
            lambda some: self._errors_from(some, by_group(rows, some)),
            np.array_split(groups, count or 1),
        )
        return Errors.joined(cast("list[Errors]", parts)) if all(parts) else None

    def _errors_from(self, groups: Indices, batches: Iterable[Sorted]) -> Errors | None:
        own = take(self._grouped.moments, groups), estimates_at(self.estimates, groups)
        mean = None if self._mean_precisions is None else self._mean_precisions[groups]
        return errors_of_groups(batches, *own, self._units, self.dates_x, self.independent, mean)

    @property
    def _mean_precisions(self) -> Any:
        """Each group's average precision. None unless the rows have precisions."""
        return self.weights.mean if self.weights and self.weights.precision else None

    @cached_property
    def _precisions(self) -> tuple[float, Any]:
        """The average precision of all rows, and each group's as a multiple of it."""
        if self._mean_precisions is None or not self.estimates.n.any():
            return 1.0, 1
        own = np.nan_to_num(self._mean_precisions)
        mean = float(np.average(own, weights=self.estimates.n))
        return mean, own / mean

    def key_columns(self, places: Indices | None = None) -> list[list[Any]]:
        """For each name in `by`, the keys of all groups, or of those at these rows of the table."""
        keys = self._grouped.keys if places is None else take_keys(self._grouped.keys, places)
        return [listed(column) for column in keys.values()]

    def __getstate__(self) -> dict[str, Any]:
        """Pickle the numbers alone, as a `Summary` does: not the rows behind them."""
        kept = {part.name: getattr(self, part.name) for part in fields(self)}
        return kept | {
            "_rows": None,
            "provenance": replace(self.provenance, index=None),
            "pooled": self.pooled,
            "robust_pooled": self.robust_pooled,
            "_errors": self._errors,
            "answers": self.answers,
            "shapes": self.shapes,
        }

    def __len__(self) -> int:
        return len(self._grouped.dropped)

    def __iter__(self) -> Iterator[Any]:
        return iter(self._places)

    def __contains__(self, key: Any) -> bool:
        return key in self._places

    def keys(self) -> list[Any]:
        """Each group's key, or a tuple of keys where there are several. A missing key is None."""
        return list(self._places)

    @cached_property
    def _places(self) -> dict[Any, int]:
        columns = [map(hashable, column) for column in self.key_columns()]
        keys = columns[0] if len(columns) == 1 else zip(*columns, strict=True)
        return {key: place for place, key in enumerate(keys)}

    def __getitem__(self, key: Any) -> Summary:
        if key not in self._places:
            raise SdlineError.unknown("group", key, self._places)
        (summary,) = self.summaries([self._places[key]])
        if summary is None:
            raise SdlineError(f"In group {key!r}: {self.columns['reason'][self._places[key]]}")
        return summary

    def summaries(self, places: Iterable[int] | None = None) -> list[Summary | None]:
        """The groups at these rows of the table, with their points. None where there is no line."""
        wanted = list(range(len(self)) if places is None else places)
        fitted = np.array([at for at in wanted if not np.isnan(self.estimates.slope[at])], np.int64)
        found = {at: self._line(at, own) for at, own in self._points(np.unique(fitted)).items()}
        if self._mean_precisions is not None:
            cut = [at for at, s in found.items() if isinstance(s.cloud, Sample) and s.cloud.sampled]
            errors = self._errors_at(np.array(cut, np.int64))
            for place, at in enumerate(cut):
                found[at] = found[at].over(found[at].cloud, errors and errors.at(place))
        return [found.get(at) for at in wanted]

    def _line(self, at: int, points: SummaryFields) -> Summary:
        fields = self._fields(points | {"dropped": int(self._grouped.dropped[at])}, at)
        return Summary.from_moments(
            overall.moments_of_group(self.estimates, at), self.ddof, **fields
        )

    @cached_property
    def shapes(self) -> list[Shape | None]:
        """Each group's `check_shape`. Its first use goes back to the rows.

        It is empty without `checks` or the rows, or for more than 200 groups.
        """
        if not self.checks or self._rows is None or not 0 < len(self) <= MOST_CHECKED:
            return []
        fits_whole = np.minimum(self.estimates.n, SAMPLE_ROWS).sum() <= _ROWS_CHECKED
        sample = SAMPLE_ROWS if fits_whole else min(_ROWS_CHECKED // len(self), SAMPLE_ROWS)
        groups = np.arange(len(self))
        points = GroupPoints(self._rows, groups, sample)
        batches = map(points.add, by_group(self._rows, groups, as_points=True))
        # The one pass gives both, and shows whether the rows are still those that were fitted.
        if (errors := self._errors_from(groups, batches)) is None:
            return []
        vars(self).setdefault("_errors", errors)
        return [
            None
            if np.isnan(errors.method[at] + self.estimates.slope[at])
            else check_shape(self._line(at, own).over(own["cloud"], errors.at(at)), sample=sample)
            for at, own in points.found.items()
        ]

    @cached_property
    def answers(self) -> list[Answers]:
        """Each group's, to the `questions`. Where a group can give none, a finding says why."""
        if not self.questions.given:
            return []
        if len(self) > _MOST_ASKED:
            raise SdlineError(
                f"{option(next(iter(self.questions.given)))} takes up to {_MOST_ASKED:,} groups, "
                f"and there are {len(self):,}."
            )
        found, refusals = [], []
        for summary in self.summaries():
            try:
                found.append(self.questions.answers(summary) if summary else Answers())
            except SdlineError as error:
                refusals.append(error)
                found.append(Answers(findings=[Finding("not_answered", str(error))]))
        if refusals and not any(each.values for each in found):
            raise refusals[0]
        return found

    @cached_property
    def lacks_key(self) -> NDArray[np.bool_]:
        """Which groups have a missing key. They may mix any others, so no test compares them."""
        return np.array([None in key for key in zip(*self.key_columns(), strict=True)], bool)

    @cached_property
    def _compared(self) -> Estimates:
        b, left_out = self.estimates, np.where(self.lacks_key, np.nan, 1)
        return b._replace(slope=b.slope * left_out, rms_ratio=b.rms_ratio * left_out)

    @cached_property
    def comparison(self) -> EqualSlopes:
        """Tests that all the groups share one slope."""
        return equal_slopes(self._compared, self._errors, self._precisions[1])

    @cached_property
    def shared_sd_line(self) -> SharedSdLine:
        """The SD lines' test statistics, their common slope's interval, and each pair's test."""
        return shared_sd_line(self._compared, self._errors, self.level)

    def _points(self, groups: Indices) -> dict[int, SummaryFields]:
        if self._rows is not None and len(groups):
            points = GroupPoints(self._rows, groups)
            for batch in by_group(self._rows, groups, as_points=True):
                points.add(batch)
            return points.found
        if self._ranges is None:
            return {at: {} for at in groups.tolist()}
        ranges = zip(groups.tolist(), self._ranges[groups].tolist(), strict=True)
        return {at: {"range_x": (a, b), "range_y": (c, d)} for at, (a, b, c, d) in ranges}

    def _fields(self, own: SummaryFields, group: int | None = None) -> SummaryFields:
        shared = {
            name: getattr(self, name) for name in ("level", "independent", *Labels.__annotations__)
        }
        weights = shared["weights"] = self.weights
        if weights and weights.precision:
            mean = self._precisions[0] if group is None else float(weights.mean[group])
            shared["weights"] = weights._replace(mean=mean)
        index, cloud = self.provenance.index, own.get("cloud")
        if index is not None and isinstance(cloud, Block) and cloud.rows is not None:
            index = index[cloud.rows]
        shared["provenance"] = Provenance(library=self.provenance.library, index=index)
        return cast("SummaryFields", shared) | own

    @cached_property
    def _parts(self) -> tuple[Moments, Moments] | None:
        if self._corrections.refusals:  # a group's spread is beyond floats, and so unknown
            return None
        precisions = self._precisions[1]
        between = overall.between(self._grouped.moments, self._units, self.estimates, precisions)
        if between is None:
            return None
        within = overall.within(self.estimates, between, precisions)
        return overall.clear_of_rounding(between, within), within

    def _summary(
        self, moments: Moments, counted: bool = True, **own: Unpack[SummaryFields]
    ) -> Summary | None:
        with suppress(SdlineError):  # too few points, or a constant x
            return Summary.from_moments(moments, self.ddof, counted=counted, **self._fields(own))
        return None

    @cached_property
    def pooled(self) -> Summary | None:
        """All points as one sample, as `fit` gives it. None where there is no line."""
        moments, rows = self._parts and overall.pooled(*self._parts), self._rows
        cloud: Block | None = rows.block if isinstance(rows, RowsInMemory) else None
        if rows is not None and (cloud is not None or moments is None or not _precise(moments)):
            with suppress(SdlineError):
                return summary_of(
                    sample_moments(rows.blocks), self.ddof, **self._fields({"cloud": cloud})
                )
            return None
        return moments and self._summary(moments, dropped=int(self._grouped.dropped.sum()))

    @property
    def robust_pooled_slope_ci(self) -> Interval | None:
        """As `fit` gives it. Its first use reads a file again; None without the rows."""
        return self.robust_pooled.slope_ci if self.robust_pooled else None

    @cached_property
    def robust_pooled(self) -> Robust | None:
        """The pooled line's robust intervals, and their method."""
        line, rows = self.pooled, self._rows
        if line and rows and line.cloud is None:
            sample = Sample()
            try:
                for block in rows.blocks():
                    sample.add(block)
                line = over_sample(line, sample, rows.blocks)
            except (SdlineError, OSError):  # the file has gone
                return None
        return line.robust if line else None

    @cached_property
    def _within_counted(self) -> Summary | None:
        """Every mean but one costs a degree of freedom, as a point fewer would."""
        if self._parts is None:
            return None
        within = self._parts[1]
        return self._summary(within._replace(n=within.n + 1 - int((self.estimates.n > 0).sum())))

    @cached_property
    def within(self) -> Summary | None:
        """The one slope that best fits all groups at their own heights. It has no n."""
        counted = self._within_counted
        return counted and self._summary(counted.exact_moments(), counted=False)

    @property
    def within_slope_ci(self) -> Interval | None:
        """That of the analysis of covariance, which takes the groups to share slope and spread."""
        return None if self._within_counted is None else self._within_counted.slope_ci

    @property
    def robust_within_slope_ci(self) -> Interval | None:
        """From the groups' `robust` errors, unless `within_slope_ci` is wider."""
        if self.within is None or self.robust is None or self.within_slope_ci is None:
            return None
        own = self.estimates, self.robust.errors, self._precisions[1], self.level
        ends = within_interval(self.within.slope, *own)
        return ends and max(ends, self.within_slope_ci, key=lambda both: both[1] - both[0])

    @cached_property
    def between(self) -> Summary | None:
        """The line through the groups' means, each weighted by its group's size. It has no n."""
        return self._parts and self._summary(self._parts[0], counted=False)


def means_sd_lines(lines: str | None) -> bool:
    if lines is None:
        return False
    from sdline.line.figures.lines import chosen_lines

    if (chosen := chosen_lines(lines)) not in (["sd_line"], ["y_on_x"]):
        either = f"{option('lines', 'sd')} or {option('lines', 'y-on-x')}"
        raise SdlineError(f"Groups are compared on one kind of line. Give {either}.", about="lines")
    return chosen == ["sd_line"]


def _precise(moments: Moments) -> bool:
    if max(map(abs, moments)) > Fraction(math.sqrt(np.finfo(float).max)):
        return False
    rounded = Moments(*map(float, moments))
    return bool(keeps_spread(rounded) and keeps_line(rounded))
