import os
import re
import shlex
from typing import Annotated, Literal

from cyclopts import Group, Parameter

from sdline import rtm
from sdline.cli.file_options import PLAIN_READING, Reading
from sdline.cli.options import NO_LABELS, PLAIN_OUTPUT, Labels, Level, Output
from sdline.cli.rtm.options import (
    NO_PICKING,
    Argument,
    Columns,
    Number,
    Picking,
    Size,
    ask,
    columns,
)
from sdline.core.errors import SdlineError
from sdline.rtm import layouts
from sdline.sources import files

Method = Literal["curves", "line", "ancova"]
Figure = Literal["path", "waves", "parts", "cloud", "lines", "mean", "counts", "sites"]
_COUNTS = Parameter(group=Group("Counts of events: each is a column, or one number for all"))
_LONG = Parameter(group=Group("A long file, with a row for each unit and period"))
_POPULATION = Parameter(group=Group("For the treated alone: everyone who was screened"))


def effect(
    *file_or_summaries: Argument,
    before: Annotated[Columns, Parameter(name=["--before", "-x"])] = None,
    after: Annotated[Columns, Parameter(name=["--after", "-y"])] = None,
    id: Annotated[str | None, _LONG] = None,
    time: Annotated[Columns, _LONG] = None,
    value: Annotated[str | None, _LONG] = None,
    start: Annotated[str | None, _LONG, Parameter(allow_leading_hyphen=True)] = None,
    treated: str | None = None,
    treated_value: str | None = None,
    control_value: str | None = None,
    treated_units: Annotated[list[str] | None, Parameter(json_list=False)] = None,
    randomised: Annotated[bool, Parameter(name=["--randomised", "--randomized"])] = False,
    picking: Picking = NO_PICKING,
    earlier: str | None = None,
    earlier_after: str | None = None,
    population_mean: Annotated[Number, _POPULATION] = None,
    population_mean_after: Annotated[Number, _POPULATION] = None,
    population_sd: Annotated[Number, _POPULATION] = None,
    population_sd_after: Annotated[Number, _POPULATION] = None,
    population_r: Annotated[Number, _POPULATION] = None,
    exposure: Annotated[Size, _COUNTS] = None,
    exposure_after: Annotated[Size, _COUNTS] = None,
    predicted: Annotated[Size, _COUNTS] = None,
    predicted_after: Annotated[Size, _COUNTS] = None,
    overdispersion: Annotated[Size, _COUNTS] = None,
    method: Method | None = None,
    level: Level = "0.95",
    figure: Annotated[Figure | None, Parameter(group=Group("Output"))] = None,
    output: Output = PLAIN_OUTPUT,
    labels: Labels = NO_LABELS,
    reading: Reading = PLAIN_READING,
) -> None:
    """Did it work? Split a change into trend, regression to the mean and effect.

    For example:
      sdline rtm effect examples/stores.csv -x spring -y autumn --lowest 10%
      sdline rtm effect examples/stores.csv -x winter,spring -y autumn --lowest 10%
      sdline rtm effect examples/monthly.csv --id store --time month --value sales \\
        --treated coached
      sdline rtm effect trial.csv --before pre --after post --treated arm --randomised
      sdline rtm effect n=40 mean_x=150 sd_x=8 mean_y=140 sd_y=11 r=0.3

    Parameters
    ----------
    file_or_summaries
        A file, or - for standard input. Or the treated group's n, mean_x, sd_x, mean_y, sd_y and r
        (or sd_change or paired_t), and any control group's as control_n, control_mean_x and so on.
    before
        The column of first measurements, or several, oldest first: 2021,2022,2023.
    after
        The column of second measurements, or several, which are averaged.
    id
        The column that names each unit.
    time
        The column of periods: numbers, dates or names. Or a year and its part: year,month.
    value
        The column of measurements.
    start
        The first period treated, unless --treated shows it. If the starts are staggered, it picks
        one wave.
    treated
        A column that says who was treated: 0/1, yes/no, yes/blank or the names of arms. In a long
        file it may turn on at each unit's own start, or hold that period. If nothing says, every
        row was treated.
    treated_value
        The arm that was treated, where its name does not say.
    control_value
        The arm to compare it with, where there are several.
    treated_units
        The treated, by their names in --id: Ohio,Utah.
    randomised
        Chance decided who was treated, so use plain ANCOVA however the groups began.
    earlier
        An older period, put at the front of --before.
    earlier_after
        Another, between --earlier and --before.
    population_mean
        The mean of everyone screened, not of the treated group.
    population_mean_after
        Their mean the second time, if it moved without treatment.
    population_sd
        Their SD.
    population_sd_after
        Their SD the second time, if it differs.
    population_r
        Their correlation of before with after, untreated.
    exposure
        The traffic, patient-days or other size behind each count.
    exposure_after
        The same for the later count, if it differs.
    predicted
        The count before that a model of such sites predicts.
    predicted_after
        Its prediction for the later count.
    overdispersion
        That model's k, where a count's variance is mean + k × mean².
    method
        Each trusts that the measurements before decided who was treated: curves allows for a bent
        cloud; line is the textbook's straight one, which for the treated alone is Mee and Chua's
        test; ancova fits parallel lines.
    figure
        Which figure --plot saves: the path over time, the effect in each wave, the parts of the
        change, the cloud with the expected bounce, before-to-after lines, or the effect against the
        population's mean. For counts: the totals, or the sites.
    """
    arguments = locals() | {
        "before": columns(before),
        "after": columns(after),
        "time": columns(time),
    }
    if not (names_columns := before or after or time or value):
        _refuse_other_layouts(file_or_summaries, reading, long=True)
    try:
        ask(rtm.effect, arguments, words="file_or_summaries")
    except SdlineError:
        if names_columns:
            _refuse_other_layouts(file_or_summaries, reading, long=False)
        raise


def _refuse_other_layouts(words: tuple[str, ...], reading: Reading, *, long: bool) -> None:
    """Say what to type for a table of summaries, or for a `long` file."""
    if not (words and os.path.isfile(words[0])):  # noqa: PTH113  # Path raises on long text
        return
    try:
        read = files.preview(words[0], reading.options())
    except SdlineError:
        return
    if layouts.holds_summaries(read.rows):
        raise SdlineError(
            "These cells look like means and SDs, not a row for each unit. Type the treated's as "
            "n=... mean_x=... sd_x=... mean_y=... sd_y=... r=..., where x is before and y is "
            "after, and the controls' as control_n=... and so on."
        )
    if long and (time := layouts.periods_in_rows(read)):
        others = [name for name in read.columns if name != time]
        id = min(others, key=lambda name: not re.search(layouts.UNITS, name, re.I), default="")
        values = [name for name in others if name != id and read.columns[name] == "number"]
        values = [name for name in values if name not in layouts.two_valued(read)] or values
        if values:
            typed = shlex.join(["--id", id, "--time", time, "--value", values[0]])
            raise SdlineError(
                f"This looks like a row for each {id} and {time}. If so, give {typed}, and say who "
                "was treated. If before and after are two columns, give --before and --after."
            )
