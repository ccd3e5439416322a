from typing import Annotated, Literal

from cyclopts import Group, Parameter

from sdline import rtm
from sdline.cli.file_options import PLAIN_READING, Reading
from sdline.cli.options import NO_LABELS, PLAIN_OUTPUT, Labels, Level, Output
from sdline.cli.rtm.options import (
    Argument,
    Columns,
    Number,
    Size,
    TablePath,
    ask,
    columns,
)


def shrink(
    *file_or_score: Argument,
    scores: Annotated[str | None, Parameter(name=["--score", "--scores", "--mean", "-x"])] = None,
    reliability: Number = None,
    se: Size = None,
    successes: str | None = None,
    trials: Size = None,
    counts: Annotated[str | None, Parameter(name=["--count", "--counts"])] = None,
    exposure: Size = None,
    label: str | None = None,
    id: str | None = None,
    time: Columns = None,
    level: Level = "0.95",
    table: TablePath = None,
    figure: Annotated[
        Literal["units", "cloud", "funnel"] | None, Parameter(group=Group("Output"))
    ] = None,
    output: Output = PLAIN_OUTPUT,
    labels: Labels = NO_LABELS,
    reading: Reading = PLAIN_READING,
) -> None:
    """Who is really best or worst?

    For example:
      sdline rtm shrink x=130 mean_x=100 sd_x=15 reliability=0.9
      sdline rtm shrink examples/stores.csv --successes returns --trials orders
      sdline rtm shrink schools.csv --mean gain --se gain_se --output ranked.csv
      sdline rtm shrink junctions.csv --count crashes --exposure years
      sdline rtm shrink wards.csv --count falls --exposure beds --id ward --time month

    Parameters
    ----------
    file_or_score
        A file of ALL the units, or one score as x=130. With a reliability, mean_x and sd_x
        describe the population; a file's own are used if they are left out.
    scores
        The column of scores or means.
    reliability
        The reliability of the scores, from 0 to 1.
    se
        The column of their standard errors, or one number for all.
    successes
        The column of successes.
    trials
        The column of trials, or one number for all.
    counts
        The column of counts of events.
    exposure
        The column of time or size at risk. Without it, all are equal.
    label
        The column of names.
    id
        The same as --label.
    time
        The column of periods, or two as in year,month, in a file with a row for each unit and
        period. They are pooled, and show how noisy the values really are.
    figure
        Which figure --plot saves: each unit before and after shrinking, shrunk against raw, or a
        funnel.
    """
    ask(rtm.shrink, locals() | {"time": columns(time)}, words="file_or_score")
