"""The Before and after tab: each `rtm` question, and a simulation of the trap."""

from dataclasses import replace
from typing import Any

import sdline
from sdline.core import validation
from sdline.core.errors import SdlineError
from sdline.core.typed import parse_number
from sdline.rtm import layouts
from sdline.views import numbers
from sdline.views.document import Paragraph
from sdline.web.before_after_inputs import CONTROL, INPUTS, SUMMARIES, WHO
from sdline.web.form import Form
from sdline.web.inputs import CONSTANT, Button
from sdline.web.reply import Reply

TITLE = "Before and after"
WELCOME = "The extreme drift back toward average on their own. Is your change more than that?"
FORM = INPUTS

_VALUES_AND_SIZES = {
    "rates": ("successes", "trials"),
    "counts": ("counts", "exposure"),
    "means": ("scores", "se"),
    "scores": ("scores",),
}
_MOST_LIKELY = 3
_MOST_SIMULATED = 100_000


def reply(form: Form) -> Reply:
    question = form.fields["question"]
    if question == "simulate":
        return _simulate(form)
    typed = form.givens()
    if form.upload is None and ("cells" in form.inputs or not typed):
        return Reply()
    options = form.options() | ({"givens": typed} if typed else {})
    if unsaid := _still_to_say(form):
        return unsaid
    if form.text("cut"):
        options[form.fields["rule"]] = form.value("cut")
    if form.text("how_many"):
        if form.text("cut"):
            raise SdlineError("Give a percent or how many, but not both.", about="how_many")
        options[form.fields["rule"]] = form.value("how_many")
    if form.text("earlier"):
        options["before"] = [*form.value("earlier"), options["before"]]
    if form.text("later"):
        options["after"] = [options["after"], *form.value("later")]
    if form.text("exposure") == CONSTANT:
        options["exposure"] = 1
    if "measure" in form.inputs:
        value, size = options.pop("value"), options.pop("size", None)
        size = form.value("each") if size == CONSTANT else size
        options |= zip(_VALUES_AND_SIZES[form.value("measure")], (value, size), strict=False)
    if form.text("have") == "controls":
        _take_as_controls(form, options)
    ask = getattr(sdline.rtm, question)
    try:
        result = ask(**options)
    except SdlineError as error:
        if _is_about_the_controls(error, ask, options):
            error.about = f"{CONTROL}{error.about}"
        raise
    per_unit = question in ("shrink", "case") and "data" in options
    return Reply(result=result, table=result if per_unit else None)


def _take_as_controls(form: Form, options: dict[str, Any]) -> None:
    """The data hold the controls, and also the people to test unless one is typed."""
    options["controls"] = options["data"]
    if people := form.value("people_where"):
        reading = options["reading"]
        options["control_where"] = [*reading.where, *options.get("control_where", ())]
        options["reading"] = replace(reading, where=(*reading.where, *people))
    else:
        del options["data"]
        options.pop("label", None)


def _still_to_say(form: Form) -> Reply | None:
    """A verdict turns on the rows' layout and on who was treated, so neither is guessed."""
    who, said = form.text("who"), form.text
    if "who" in form.inputs and not who and layouts.holds_summaries(form.read.rows):
        return _asking(
            "Are these means and SDs?",
            "A paper's table has no row for each unit, so type its numbers instead.",
            Button("Yes, type the means and SDs", {"have": "summaries"}, main=True),
        )
    undecided = "long" in form.inputs and not (said("long") or said("wide"))
    if undecided and (periods := layouts.periods_in_rows(form.read)):
        return _asking(
            f"Does each unit have a row for each {periods}?",
            "If so, its rows are lined up by period.",
            Button("Yes, each period has its own row", {"long": "on"}, main=True),
            Button("No, before and after are two columns", {"wide": "on"}),
        )
    if ("who" in form.inputs and who is None) or (who == "column" and not said("treated")):
        used = [said(name) for name in ("id", "time", "value", "before", "after")]
        likely = [
            Button(f"“{name}” says who", {"who": "column", "treated": name}, main=True)
            for name in layouts.two_valued(form.read)
            if name not in used
        ][:_MOST_LIKELY]
        if who:
            why = "It may hold yes and no, 1 and 0, or the names of the groups."
            why += " Or it may hold each unit's first period treated." * bool(said("long"))
            return _asking("Which column says who was treated?", why, *likely)
        ways = (Button(label, {"who": way}) for way, label in WHO.items())
        why = "The verdict depends on how they were picked, so choose one of the answers."
        return _asking("Who was treated?", why, *likely, *ways)
    if who == "names" and not said("treated_units"):
        return _asking("Which units were treated?", "Type their names, with semicolons between.")
    picks = ("cut", "how_many", "above", "below", "group_mean")
    if "rule" in form.inputs and not any(map(said, picks)):
        return _asking("Who was picked?", "Give the percent, how many, or the cut-off.")
    if said("have") == "controls" and not any(map(said, ("x", "y", "people_where"))):
        return _asking("Who is to be tested?", "Type the person's two scores, or say which rows.")
    if said("size") == CONSTANT and not said("each") and said("measure") != "counts":
        what = "number of trials" if said("measure") == "rates" else "standard error"
        asking = _asking(f"What is each unit's {what}?", "Type it, or choose its column.")
        return replace(asking, tidied={} if "each" in form.inputs else {"size": CONSTANT})
    return None


def _asking(question: str, why: str, *answers: Button) -> Reply:
    return Reply(lead=[Paragraph(question, lead=True), Paragraph(why)], buttons=answers)


def _is_about_the_controls(error: SdlineError, ask: Any, options: dict[str, Any]) -> bool:
    """Both groups' errors bear the same names, so see whether the treated alone give this one."""
    typed = options.get("givens", {})
    treated = {name: text for name, text in typed.items() if not name.startswith(CONTROL)}
    if error.about not in SUMMARIES or treated == typed:
        return False
    try:
        ask(givens=treated)
    except SdlineError as alone:
        return str(alone) != str(error)
    return True


def _simulate(form: Form) -> Reply:
    r = validation.between("sim_r", parse_number("sim_r", form.fields["sim_r"]).value, 0, 0.99)
    units = int(validation.between("units", form.value("units"), 50, _MOST_SIMULATED))
    seed = form.value("seed")
    scores = sdline.simulate(
        mean_x=60, sd_x=15, mean_y=60, sd_y=15, r=r, n=units, population=True, seed=seed
    )
    effect = sdline.rtm.effect(scores.x, scores.y, lowest=0.1)
    before, after = (numbers.fixed(mean, 1) for mean in (effect.mean_before, effect.mean_after))
    story = f"Nothing was done, and the worst tenth's average went from {before} to {after}."
    moral = (
        f"{units:,} made-up schools were tested twice. Bad luck helped to put these at the bottom, "
        "and luck does not repeat."
    )
    return Reply(
        result=effect,
        lead=[Paragraph(story, lead=True), Paragraph(moral)],
        first_figure="lines",
        buttons=[Button("Run it again", {"seed": str(seed + 1)}, main=True)],
    )
