"""The Before and after tab: the five `rtm` questions, and a simulation of the trap."""

from collections.abc import Callable
from typing import Any

import sdline
from sdline import rtm
from sdline.core import validation
from sdline.core.errors import SdlineError
from sdline.rtm import givens
from sdline.views import numbers
from sdline.views.document import Document, Paragraph
from sdline.web.form import Form, Reply

_SUMMARIES = ("mean_x", "sd_x", "mean_y", "sd_y", "r", "n")
_SELECTIONS = ("lowest", "highest", "below", "above")
_MOST_SIMULATED = 100_000


def reply(form: Form) -> Reply:
    question = form.text("question") or "simulate"
    if question not in _QUESTIONS:
        raise SdlineError.unknown("question", question, _QUESTIONS)
    if question != "simulate" and form.upload is None and not form.texts(_SUMMARIES):
        return Reply(lead=[Paragraph("Fill in the form, or try the example.")])
    return _QUESTIONS[question](form)


def _selection(form: Form) -> dict[str, Any]:
    """As the library's keyword, such as lowest=0.1. A share is typed as a percentage."""
    rule, typed = form.text("rule"), form.text("cut")
    if rule not in _SELECTIONS or typed is None:
        return {}
    value = form.numbers("cut")["cut"]
    return {rule: value / 100 if rule in _SELECTIONS[:2] and "%" not in typed else value}


def _rows(form: Form, numeric: list[str]) -> dict[str, Any]:
    before, after = form.column("before", numeric, 0), form.column("after", numeric, 1)
    return {"before": before, "after": after, "data": form.upload, "reading": form.reading()}


def _simulate(form: Form) -> Reply:
    typed = {"sim_r": 0.6, "units": 200, "seed": 1} | form.numbers("sim_r", "units", "seed")
    r = validation.between("sim_r", typed["sim_r"], 0, 0.99)
    units = int(validation.between("units", typed["units"], 50, _MOST_SIMULATED))
    seed = validation.count("seed", typed["seed"], 0)
    scores = sdline.simulate(
        mean_x=60, sd_x=15, mean_y=60, sd_y=15, r=r, n=units, population=True, seed=seed
    )
    effect = rtm.effect(scores.x, scores.y, lowest=0.1)
    before, after = (numbers.fixed(mean, 1) for mean in (effect.mean_before, effect.mean_after))
    story = (
        f"{units:,} made-up schools were tested twice. The worst tenth were picked and nothing was "
        f"done. Their average went from {before} to {after}."
    )
    moral = (
        "Bad luck helped to put them at the bottom, and luck does not repeat. This is what sdline "
        "says when asked whether the “treatment” worked:"
    )
    lead: Document = [Paragraph(story, lead=True), Paragraph(moral)]
    return Reply(result=effect, lead=lead, figure={"kind": "lines"})


def _expect(form: Form) -> Reply:
    population = givens.population_of(form.numbers(*_SUMMARIES))
    if not (selection := _selection(form)):
        raise SdlineError("Say who is selected, such as the lowest 10%.", about="cut")
    return Reply(result=rtm.expect(population, **selection, **form.numbers("baselines")))


def _effect(form: Form) -> Reply:
    options = form.numbers("population_mean")
    if form.upload is None:
        names = (*_SUMMARIES, *(f"control_{name}" for name in _SUMMARIES))
        treated, control = givens.arms_of(list(form.texts(names).items()))
        return Reply(result=rtm.effect(treated, control=control, **options))
    numeric, everything = form.columns()
    rows, column = _rows(form, numeric), form.column("treated", everything)
    options |= form.texts(["treated_value"]) | {"treated": column} if column else _selection(form)
    return Reply(result=rtm.effect(**rows, **options))


def _case(form: Form) -> Reply:
    controls = givens.summary_of(form.numbers(*_SUMMARIES), "the controls")
    person = form.numbers("x", "y")
    givens.require(person, ("x", "y"), "the person")
    return Reply(result=rtm.case(controls, person["x"], person["y"]))


def _change(form: Form) -> Reply:
    options = form.numbers("reliability")
    if form.upload is not None:
        numeric, _ = form.columns()
        return Reply(result=rtm.change(**_rows(form, numeric), **options))
    group = givens.summary_of(form.numbers(*_SUMMARIES), "the group")
    return Reply(result=rtm.change(group, **options))


def _shrink(form: Form) -> Reply:
    if form.upload is None:
        raise SdlineError("Drop a file or paste cells, with a row for each unit.", about="cells")
    numeric, everything = form.columns()
    value, size = form.column("value", numeric, 0), form.column("size", numeric, 1)
    options: dict[str, Any] = {"data": form.upload, "reading": form.reading()}
    options["label"] = form.column("label", everything)
    match form.text("measure"):
        case "scores":
            return Reply(result=rtm.shrink(value, **form.numbers("reliability"), **options))
        case "means":
            return Reply(result=rtm.shrink(value, se=size, **options))
        case "counts":
            return Reply(result=rtm.shrink(counts=value, exposure=size, **options))
    return Reply(result=rtm.shrink(successes=value, trials=size, **options))


_QUESTIONS: dict[str, Callable[[Form], Reply]] = {
    "simulate": _simulate,
    "expect": _expect,
    "effect": _effect,
    "case": _case,
    "change": _change,
    "shrink": _shrink,
}
