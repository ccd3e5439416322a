"""The form of the Before and after tab, with an example for each question."""

from sdline.rtm.layouts import PERIODS, UNITS
from sdline.web import made_up
from sdline.web.inputs import (
    CONSTANT,
    Column,
    Count,
    Fold,
    Help,
    Hidden,
    Input,
    Items,
    Menu,
    Number,
    Percent,
    Radio,
    Slider,
    Tick,
    When,
    examples,
    givens,
)
from sdline.web.made_up import typed
from sdline.web.shared_inputs import LEVEL, READING, SOURCE

_QUESTIONS = {
    "simulate": "See the trap",
    "effect": "Did it work?",
    "expect": "What change comes anyway?",
    "case": "Did one person change?",
    "change": "Does the start matter?",
    "shrink": "Who is really best?",
}
_HAVE = {"rows": "A row for each unit", "summaries": "Means and SDs"}
_HAVE_OF_A_CASE = {
    "summaries": "One person, and a test's manual",
    "rows": "Several people, and the manual",
    "controls": "The rows of untreated controls",
}
_HAVE_TO_RANK = {"rows": "A row for each unit", "summaries": "One score"}
WHO = {
    "rule": "The lowest or highest",
    "column": "A column says who",
    "names": "I will name them",
    "all": "Every row",
}
_RULES = {
    "lowest": "the lowest",
    "highest": "the highest",
    "below": "at or below",
    "above": "at or above",
    "between": "between",
}
_MEASURES = {
    "rates": "successes out of trials",
    "counts": "counts with exposures",
    "means": "means with standard errors",
    "scores": "scores of known reliability",
}
SUMMARIES = {
    "mean_x": "Mean before",
    "mean_y": "Mean after",
    "sd_x": "SD before",
    "sd_y": "SD after",
    "r": "Correlation r",
    "n": "Number n",
}
CONTROL = "control_"
_CONTROLS = {CONTROL + name: f"{label} (controls)" for name, label in SUMMARIES.items()}
_SELECTION = (
    Menu("rule", "Picked", "own", choices=_RULES, default="lowest"),
    When(
        "rule=lowest|highest",
        Percent("cut", "Percent", "own", example="10", also=("lowest", "highest")),
        Count("how_many", "Or how many", "own"),
    ),
    When("rule=below|above", Number("cut", "Cut-off", "own", also=("below", "above"))),
    When("rule=between", Number("above", "From"), Number("below", "To")),
)
_RANDOMISED = Tick("randomised", "Chance decided who was treated")
_POPULATION = Fold(
    "Everyone who was screened",
    Number("population_sd", "Their SD"),
    Number("population_r", "Their r, untreated"),
    Number("population_mean_after", "Their mean after"),
    Number("population_sd_after", "Their SD after"),
)
_COUNTS = Fold(
    "Counts of events",
    Column("exposure", "Exposure", may_be_constant=True),
    Column("exposure_after", "Exposure after"),
    Column("predicted", "Predicted count"),
    Column("predicted_after", "Predicted after"),
    Number("overdispersion", "The predictions' overdispersion, k", wide=True),
)


def _have(usually: str, choices: dict[str, str] = _HAVE) -> Radio:
    return Radio("have", "What do you have?", "own", choices=choices, default=usually, kept=True)


def _without_r(prefix: str = "", whose: str = "") -> list[Input]:
    labels = {"sd_change": "SD of the changes", "paired_t": "Paired t"}
    return givens(**{prefix + name: label + whose for name, label in labels.items()})


_MANUAL = typed(n=60, mean_x=100, sd_x=15, mean_y=102, sd_y=14, r=0.7)
_EXAMPLES = {
    "question=expect have=summaries": typed(mean_x=60, sd_x=15, r=0.6, cut=10),
    "question=expect have=rows": {"cells": made_up.SCHOOLS, "cut": "10"},
    "question=effect have=rows": {"cells": made_up.SCHOOLS, "who": "rule", "cut": "20"},
    "question=effect have=summaries": typed(
        n=40, mean_x=150, sd_x=8, mean_y=140, sd_y=11, r=0.3, population_mean=130
    ),
    "question=case have=summaries": _MANUAL | typed(x=130, y=112),
    "question=case have=rows": _MANUAL | {"cells": made_up.CLIENTS, "label": "client"},
    "question=change have=rows": {"cells": made_up.SCHOOLS, "reliability": "0.65"},
    "question=change have=summaries": typed(
        n=30, mean_x=50, sd_x=10, mean_y=48, sd_y=8, r=0.9, reliability=0.9
    ),
    "question=case have=controls": {"cells": made_up.SCHOOLS, "x": "60", "y": "92"},
    "question=shrink have=summaries": typed(x=130, reliability=0.9, mean_x=100, sd_x=15),
    "question=shrink have=rows": {"cells": made_up.KICKERS, "label": "shirt"},
}
INPUTS = (
    Radio("question", "Question", "own", choices=_QUESTIONS, default="simulate", kept=True),
    When(
        "question=simulate",
        Slider(
            "sim_r",
            "How alike the two tests are, r",
            "own",
            default="0.6",
            ends=(0, 0.95),
            step=0.05,
        ),
        Count("units", "Schools", "own", default="200"),
        Count("seed", "Run", "own", default="1"),
        Help("Pick the worst, do nothing, and watch them improve."),
    ),
    When("question=effect|change", _have("rows")),
    When("question=expect", _have("summaries")),
    When("question=case", _have("summaries", _HAVE_OF_A_CASE)),
    When("question=shrink", _have("rows", _HAVE_TO_RANK)),
    When(
        "question=effect|change|expect|case|shrink have=rows|controls",
        SOURCE,
        When(
            "question=effect loaded=on",
            Tick("long", "Each period has its own row", "own"),
            Hidden("wide", "A column for each period", "own"),
        ),
        When(
            "long=on",
            Column("id", "Units", guess=UNITS, numeric=False),
            Column("time", "Periods", guess=PERIODS, numeric=False),
            Column("value", "Measurements", guess="value"),
            Input("start", "First period treated"),
        ),
        When(
            "question=effect|change|expect|case loaded=on long=",
            Column("before", "Before", guess=r"before|(^|[\W_])pre(?![d-sv])|baseline"),
            Column("after", "After", guess=r"after|(^|[\W_])post(?!code|al)|follow"),
        ),
        When(
            "have=controls loaded=on",
            Items(
                "control_where", "The controls' rows, if not all", example="arm=control", wide=True
            ),
            Items(
                "people_where",
                "Rows to test, or type one person below",
                "own",
                example="arm=treated",
                wide=True,
            ),
        ),
        When("question=case loaded=on", Column("label", "Names", numeric=False, wide=True)),
        When("question=effect loaded=on", Radio("who", "Who was treated?", "own", choices=WHO)),
        When("who=rule", *_SELECTION),
        When("who=names long=", Column("id", "Column of names", guess=UNITS, numeric=False)),
        When("who=names", Items("treated_units", "The treated", example="Ohio; Utah", wide=True)),
        When(
            "who=column",
            Column("treated", "Column of who was treated", numeric=False, wide=True),
            Input("treated_value", "Value for the treated"),
            Input("control_value", "Value for the untreated"),
            _RANDOMISED,
        ),
        When(
            "question=shrink loaded=on",
            Menu("measure", "The units have", "own", choices=_MEASURES, default="rates", wide=True),
            Column(
                "value",
                "Successes, count or score",
                guess="",
                also=("successes", "counts", "scores"),
            ),
            When(
                "measure=rates|counts|means",
                Column(
                    "size",
                    "Trials, exposure or SE",
                    guess="",
                    also=("trials", "exposure", "se"),
                    may_be_constant=True,
                ),
            ),
            When(f"size={CONSTANT}", Number("each", "Which for each unit is", "own", wide=True)),
            When("measure=scores", Number("reliability", "Reliability, 0 to 1")),
            Column("label", "Names", numeric=False, also=("id",)),
            Column("time", "Periods, if several", numeric=False),
        ),
    ),
    When(
        "question=expect", Help("Describe everyone screened, untreated, and not just those picked.")
    ),
    When("question=effect have=summaries", Help("Describe the treated group.")),
    When(
        "question=case have=summaries|rows",
        Help("Describe untreated people who were tested twice, as the test's manual does."),
    ),
    When("question=expect|effect|change have=summaries", *givens(**SUMMARIES)),
    When("question=case have=summaries|rows", *givens(**SUMMARIES)),
    When(
        "question=shrink have=summaries",
        *givens(x="The score", reliability="Reliability, 0 to 1"),
        *givens(mean_x="Everyone's mean", sd_x="Everyone's SD"),
    ),
    When("question=expect", *_SELECTION),
    When(
        "question=case have=summaries|controls",
        *givens(x="The person, before", y="The person, after"),
    ),
    When(
        "question=change",
        Number("reliability", "Reliability of the first measurement, 0 to 1", wide=True),
    ),
    When(
        "question=effect have=summaries",
        Number("population_mean", "Mean of everyone screened", wide=True),
    ),
    When("who=all", Number("population_mean", "Mean of everyone screened", wide=True)),
    When(
        "question=expect|effect|case|change|shrink",
        examples(_EXAMPLES),
        When("question=effect|change have=summaries", Fold("If r is not given", *_without_r())),
        When(
            "question=effect have=summaries",
            Fold(
                "A control group",
                *givens(**_CONTROLS),
                *_without_r(CONTROL, " (controls)"),
                _RANDOMISED,
            ),
            _POPULATION,
        ),
        When("who=all", _POPULATION),
        When(
            "question=effect loaded=on long=",
            Fold(
                "More periods",
                Items(
                    "earlier",
                    "Earlier columns, oldest first",
                    "own",
                    example="2021; 2022",
                    wide=True,
                ),
                Items("later", "Later columns", "own", wide=True),
            ),
        ),
        When("question=effect loaded=on", _COUNTS),
        Fold(
            "More options",
            When(
                "question=expect",
                Number("baselines", "Baseline readings averaged"),
                Number("under", "Keep the bounce under"),
                Number("group_mean", "Mean of those picked"),
                Number("group_size", "Number picked"),
            ),
            When(
                "question=effect",
                Menu(
                    "method",
                    "Method",
                    choices={"": "usual", "curves": "curves", "line": "line", "ancova": "ANCOVA"},
                ),
            ),
            When("question=case", Number("reliability", "Reliability, if not r")),
            When("have=controls", Tick("even_spread", "The spread is the same at every score")),
            When(
                "measure=scores",
                Number("population_mean", "Everyone's mean"),
                Number("population_sd", "Everyone's SD"),
            ),
            When(
                "question=change",
                Tick("selected", "They were picked for their start"),
                Tick("unselected", "They were not picked for their start"),
                Number("error_sd", "SD of measurement error"),
                Number("population_sd", "SD before they were picked"),
            ),
            LEVEL,
        ),
        Fold(
            "Names and units",
            When("question=shrink", Input("name_x", "Name"), Input("unit_x", "Unit")),
            When(
                "question=expect|effect|case|change",
                *(Input("name_x", "Name before"), Input("name_y", "Name after")),
                *(Input("unit_x", "Unit before"), Input("unit_y", "Unit after")),
            ),
        ),
        When("loaded=on", READING),
    ),
)
