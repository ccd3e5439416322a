"""The verdict, the parts of the change, and what the answer rests on."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace

from sdline.core import formulas
from sdline.core.findings import Finding
from sdline.core.moments import Interval
from sdline.core.options import option
from sdline.rtm.answer import Scale, interval_name, zone_phrase
from sdline.rtm.estimate import POWER, Estimate, Spanning
from sdline.rtm.treatment.parts import Parts
from sdline.rtm.treatment.unknown_mean import FARTHEST_SDS, OWN_BEND
from sdline.views import numbers
from sdline.views.document import Document, Facts, Heading, Paragraph, Table
from sdline.views.numbers import p_value

_FITS = {
    "weighted_line": "Straight, in the untreated alone",
    "near_line": "Straight, in the rows most like the treated",
    "near_curve": "Bent, in the rows most like the treated",
    "shaped_line": "Following the scale's skew, floor or ceiling",
    "shaped_curve": "The same, and bent",
    "line": "The textbook line, in the untreated alone",
    "ancova": "The textbook ANCOVA",
    "difference_in_differences": "If nothing regresses",
}
_NO_TREND = ", assuming no general trend"
MOST_WAVES = 12
_MOST_NAMED = 20
_TRIED_SDS = (-3, -2, -1, 0, 1, 2, 3)
_ALONE = (
    "It assumes selection and dropout by the first measurement alone. Any placebo response, and "
    "any trend that is not given, counts as effect."
)
_STRAIGHT = "It trusts a straight line from the group out to that mean, and one effect for all. "
_LEARNED = (
    "The untreated show how after follows from {before}, and so where the treated would have "
    "ended. The interval allows for a bend in that relation. "
)
_PICKED = "It assumes that {before} decided who was treated, and that the others were unaffected."
_DESIGNS = {
    "treated_extremes": "Treated extremes, with rows for everyone. " + _LEARNED + _PICKED,
    "several_periods": "Several periods. " + _LEARNED + _PICKED,
    "several_unexplained": "Several periods. " + _LEARNED + "No cut-off on those periods picks out "
    "the treated, so it also allows for their gap from the others being a lasting one. If chance "
    "decided who was treated, give {randomised}.",
    "staggered": "Staggered starts. Each wave is compared with all who were not yet treated, until "
    "the next wave begins; later periods would be biased, so they do not count. The effect is the "
    "mean for a treated unit over that time. It assumes that the periods before decided who began "
    "when, and that the others were unaffected. For one wave in full, give its {start}.",
    "line": "One straight regression on {before} is fitted to the untreated. It assumes that this "
    "stays straight out to the treated, which real data often do not, and that only {before} "
    "decided who was treated.",
    "unequal_groups": "Groups that began unequal (Lord's paradox). The interval spans both "
    "readings. Earlier periods would tell them apart. If chance or the first measurement alone "
    "did decide who was treated, give {randomised} or {ancova}.",
    "ancova": "Treated and control groups, compared at equal starting values (ANCOVA). It assumes "
    "parallel lines, and that chance or {before} decided who was treated. The controls show both "
    "the trend and any regression to the mean that the groups share.",
    "known_population": "The treated group alone, against the line of the population that it was "
    "picked from, with an allowance for bend. " + _ALONE,
    "mee_chua": "The treated group alone. Its own line is carried to the population's mean, with "
    "an allowance for bend. Give {population_sd} and {population_r} for a much sharper answer. "
    + _ALONE,
    "textbook_mee_chua": "The treated group alone, with a known population mean (Mee and Chua). "
    + _STRAIGHT
    + _ALONE,
    "unknown_mean": "The treated group alone, tested at every possible population mean (Ostermann "
    "and others). Give {population_mean} if you know it. " + _STRAIGHT + _ALONE,
}


def describe(result: Parts, *, steps: bool) -> Document:
    scale = scale_of(result)
    blocks = _by_mean(result, scale) if result.estimate is None else _verdict(result, scale)
    if result.design == "unequal_groups":
        blocks += _two_readings(result, scale)
    if result.by_wave:
        blocks.append(_waves(result, scale))
    blocks.append(_facts(result, scale))
    if steps and result.alternatives:
        gaps = {_FITS[name]: gap for name, gap in result.alternatives.items()}
        blocks.append(_table("Regression", gaps, result, scale))
    return [*blocks, Heading("Design"), Paragraph(_design(result))]


def _design(e: Parts) -> str:
    key: str = e.design
    if e.design == "mee_chua" and e.method == "line":
        key = "textbook_mee_chua"
    elif e.untreated is not None and e.method in ("line", "ancova") and not e.by_wave:
        key = e.method
    elif e.design == "several_periods" and isinstance(e.estimate, Spanning):
        key = "several_unexplained"
    is_several = len(e.periods_before or ()) > 1
    return _DESIGNS[key].format(
        before="the periods before" if is_several else "the first measurement",
        randomised=option("randomised", True),
        start=option("start"),
        ancova=option("method", "ancova"),
        **{name: option(name) for name in ("population_mean", "population_sd", "population_r")},
    )


def _table(title: str, gaps: Mapping[str, Estimate], e: Parts, scale: Scale) -> Table:
    rows = [
        [name, scale.signed(gap.value), scale.interval(gap.interval(e.level))]
        for name, gap in gaps.items()
    ]
    return Table([title, "Effect", interval_name(e.level)], rows)


def _waves(e: Parts, scale: Scale) -> Table:
    rows = [
        [
            wave_name(wave),
            f"{wave.n_treated:,}",
            f"{wave.n_untreated:,}",
            scale.signed(gap.value),
            scale.interval(gap.interval(e.level)),
        ]
        for wave in e.by_wave[:MOST_WAVES]
        if (gap := wave.estimate)
    ]
    if (more := len(e.by_wave) - MOST_WAVES) > 0:
        rows.append([f"and {more:,} more", *[""] * 4])
    return Table(
        ["Wave, as compared", "Treated", "Untreated", "Effect", interval_name(e.level)], rows
    )


def wave_name(wave: Parts) -> str:
    periods = wave.periods_after or ()
    return " to ".join(dict.fromkeys((periods[0], periods[-1])))


def per(e: Parts) -> str:
    return f" per {e.per[0]} per {e.per[1]}" if e.per else ""


def _two_readings(e: Parts, scale: Scale) -> Document:
    assert isinstance(e.estimate, Spanning)
    assert e.untreated is not None
    gap = e.mean_before - float(e.untreated.mean_x)
    size = scale.amount(abs(gap)) if e.same_scale else numbers.number(abs(gap), 3)
    story = f"The treated began {size} {'higher' if gap > 0 else 'lower'}"
    if e.pairs is not None:
        story += ", yet no cut-off parts the groups, so more than the first measurement picked them"
    story += ". Two measurements cannot settle how much of that gap would have lasted."
    weighted = "weighted " * (e.method == "curves")
    readings = {
        f"partly luck ({weighted}ANCOVA)": e.estimate.own,
        f"lasting (difference-in-differences{', in SDs' * (not e.same_scale)})": e.estimate.rival,
    }
    return [Paragraph(story), _table("If the gap was", readings, e, scale)]


def scale_of(e: Parts) -> Scale:
    noise = e.estimate or e.paired
    size = max(abs(e.observed_change or 0), abs(e.effect or 0))
    precision = 5 * noise.se if noise else 0
    return Scale(max(precision, size / 100) or 1, e.unit)


def part_names(e: Parts) -> tuple[str, str]:
    """Of the trend and the bounce. Without a population mean, controls share in both."""
    if e.design in ("ancova", "unequal_groups") and e.population_mean is None:
        return "Change shared with controls", "Regression from a different start"
    return "General trend", "Regression to the mean"


def untreated_parts(e: Parts) -> list[tuple[str, float | None]]:
    """What would have happened anyway, in two parts if it can be split."""
    if e.proportional_trend is None:
        return [*zip(part_names(e), (e.trend, e.rtm_change), strict=True)]
    return [("Trend and regression to the mean", (e.trend or 0) + (e.rtm_change or 0))]


def unsplit(e: Parts) -> Iterator[Finding]:
    if (trend := e.proportional_trend) is not None:
        scale, rtm_change = scale_of(e), e.rtm_change or 0
        yield Finding(
            "proportional_trend",
            f"Regression to the mean is {scale.signed(rtm_change)} if the trend is the same amount "
            f"for all, but {scale.signed(rtm_change + (e.trend or 0) - trend)} if it is the same "
            "percentage, so the two are shown together. The effect is the same either way.",
        )


def _what_happened(e: Parts, scale: Scale) -> str:
    since = until = ""
    if e.design == "several_periods" and e.periods_before and e.periods_after:
        count, since = len(e.periods_after), f" in {e.periods_before[-1]}"
        several = f" over the {count:,} {e.per[1] if e.per else 'period'}s after"
        until = f" in {e.periods_after[0]}" if count == 1 else several
    elif e.by_wave and e.per:
        since, until = f" in the {e.per[1]} before each began", f" in the {e.per[1]}s compared"
    if e.observed_change is None:
        return f"The treated group's mean after was {scale.amount(e.mean_after)}."
    if e.observed_change == 0:
        return f"The treated group's mean stayed at {scale.amount(e.mean_before)}."
    return (
        f"The treated group's mean {'rose' if e.observed_change > 0 else 'fell'} by "
        f"{scale.amount(abs(e.observed_change))}, from {scale.bare(e.mean_before)}{since} to "
        f"{scale.bare(e.mean_after)}{until}."
    )


def _verdict(e: Parts, scale: Scale) -> Document:
    assert e.estimate is not None
    effect, ends = e.estimate.value, e.estimate.interval(e.level)
    expected, detectable = e.mean_after - effect, e.estimate.detectable(e.level)
    story = (
        f"{_what_happened(e, scale)} Untreated, it would have been about {scale.bare(expected)}."
    )
    what = ("the result" if e.name_y in ("after", "y") else e.name_y) + per(e)
    likely = f"likely to be from {scale.interval(ends)}{per(e)} ({interval_name(e.level)})"
    if e.verdict == "no_evidence":
        lead = "There is no clear evidence that the treatment made a difference"
        missed = f"one smaller than about {scale.amount(detectable)} could easily be missed"
        story += " That does not show that there was no effect: "
        story += f"it is {likely}." if e.per else f"{missed}."
    else:
        story += f" The effect is {likely}." * bool(e.per)
        is_share = scale.is_money and expected > 0 and e.mean_after > 0
        share = f" ({numbers.percent(abs(effect) / expected, 2)})" if is_share else ""
        lead = (
            f"The treatment appears to have {e.verdict} {what} by about "
            f"{scale.amount(abs(effect))}{share}, beyond what would have happened anyway"
        )
    if e.design == "unequal_groups" and isinstance(e.estimate, Spanning):
        sizes = sorted((abs(effect), abs(e.estimate.rival.value)))
        if e.verdict != "no_evidence":
            lead = (
                f"The treatment appears to have {e.verdict} {what} by about "
                f"{scale.bare(sizes[0])} to {scale.amount(sizes[1])}, whichever way the groups' "
                "unequal start is allowed for"
            )
        elif min(e.estimate.own.p, e.estimate.rival.p) < 1 - e.level:
            lead = "The groups began unequal, and these data cannot settle whether the treatment "
            lead += "made a difference"
        story = f"{_what_happened(e, scale)} Untreated, it would have been about "
        ends_untreated = sorted((expected, e.mean_after - e.estimate.rival.value))
        story += " to ".join(map(scale.bare, ends_untreated)) + "."
    lead += _NO_TREND * e.assumes_no_trend + "."
    interval = f"{interval_name(e.level)} {scale.interval(ends)}, {p_value(e.p)}"
    parts = [
        *((name, part, "") for name, part in untreated_parts(e)),
        ("Effect of the treatment", effect, interval),
        ("Observed change", e.observed_change, ""),
    ]
    rows = [[name, scale.signed(part), note] for name, part, note in parts if part is not None]
    header = ["Part", "Change" if e.same_scale else "Size", ""]
    picked = [Paragraph(f"The treated are taken to be {e.picked}.")] * bool(e.picked)
    return [Paragraph(lead, lead=True), *picked, Paragraph(story), Table(header, rows)]


def _claims(raised: list[Interval], lowered: list[Interval], scale: Scale) -> str:
    return ", and that it ".join(
        f"{verb} the result if that mean is "
        + " or ".join(zone_phrase(zone, scale.size) for zone in zones)
        for verb, zones in (("raised", raised), ("lowered", lowered))
        if zones
    )


def _overlaps(zones: list[Interval], others: list[Interval]) -> list[Interval]:
    ends = ((max(a[0], b[0]), min(a[1], b[1])) for a in zones for b in others)
    return [(low, high) for low, high in ends if low < high]


def _by_mean(e: Parts, scale: Scale) -> Document:
    line = e.by_mean
    assert line is not None
    raised, lowered = line.significant(e.level)
    claims = _claims(raised, lowered, scale)
    story = _what_happened(e, scale)
    if claims:
        lead = "Whether the treatment worked depends on the mean of the population that the group "
        lead += "was picked from"
        story += f" There is evidence that the treatment {claims}."
    else:
        lead = "There is no clear evidence of an effect, whatever the population's mean"
        story += " That does not show that there was no effect."
    lead += _NO_TREND + "."
    if line.mean_of_no_effect is not None:
        story += (
            f" With a population mean of {scale.bare(line.mean_of_no_effect)}, regression to the "
            "mean explains the whole change."
        )
    if claims and e.method is None:
        low, high = formulas.around(line.mean_before, FARTHEST_SDS, line.sd_before)
        sides = replace(line, bend=OWN_BEND).significant(e.level)
        # That method also bounds the slope, which can narrow it; a bend can only weaken a claim.
        shared = map(_overlaps, sides, (raised, lowered))
        raised, lowered = ([z for z in side if z[0] < high and z[1] > low] for side in shared)
        bent = _claims(raised, lowered, scale)
        story += " Those ranges trust a straight line. Allowing for a bend, "
        story += f"the evidence is that it {bent}." if bent else "there is no clear evidence."
    places = -math.floor(math.log10(line.sd_before))
    means = [
        round(line.mean_before, places) + sds * round(line.sd_before, places) for sds in _TRIED_SDS
    ]
    rows = [
        [
            numbers.beside(mean, line.sd_before),
            scale.signed(line.change - there.value),
            scale.signed(there.value),
            scale.interval(there.interval(e.level)),
            scale.bare(there.detectable(e.level)),
        ]
        for mean, there in zip(means, map(line.at, means), strict=True)
    ]
    header = ["Population mean", "Regression", "Effect", interval_name(e.level), "Detectable"]
    return [Paragraph(lead, lead=True), Paragraph(story), Table(header, rows, labels=0)]


def _facts(e: Parts, scale: Scale) -> Facts:
    treated, untreated = (f", marked {name}" for name in e.arms) if e.arms else ("", "")
    if e.zone is not None:
        treated += f", starting at {zone_phrase(e.zone, scale.size)}"
    rows = [("Treated", f"{e.treated.n:,}{treated}")]
    if names := e.treated_units:
        more = f" and {len(names) - _MOST_NAMED:,} more" * (len(names) > _MOST_NAMED)
        rows.append(("Their names", ", ".join(names[:_MOST_NAMED]) + more))
    if e.untreated is not None and not e.by_wave:
        rows.append(("Untreated", f"{e.untreated.n:,}{untreated}"))
    if e.design == "several_periods" and e.periods_before and e.periods_after:
        rows.append(("Periods before", _run_of(e.periods_before)))
        rows.append(("Periods after", _run_of(e.periods_after)))
    if e.dropouts_treated or e.dropouts_untreated:
        lost = f"{e.dropouts_treated:,} treated"
        lost += f" and {e.dropouts_untreated:,} untreated" * (e.untreated is not None)
        rows.append(("No value after" if e.per else "No second measurement", f"{lost}, left out"))
    if e.detectable_effect is not None:
        chance = f"found {numbers.percent(POWER)} of the time"
        rows.append(("Smallest detectable effect", f"{scale.bare(e.detectable_effect)}, {chance}"))
    is_unequal = e.design == "unequal_groups"
    rivals = {
        "A naive paired t-test": e.paired,
        "Difference-in-differences": None if is_unequal or e.design == "ancova" else e.did,
        "Unweighted ANCOVA": e.alternatives["ancova"] if is_unequal and e.method else None,
    }
    for name, rival in rivals.items():
        if rival is not None:
            claim = f"would claim an effect of {scale.signed(rival.value)}"
            if rival.p >= 1 - e.level:
                claim = "would find no clear change"
                claim += f", at {scale.signed(rival.value)}" * (rival is not e.paired)
            rows.append((name, f"{claim} ({p_value(rival.p)})"))
    return Facts(rows)


def _run_of(periods: tuple[str, ...]) -> str:
    return periods[0] if len(periods) == 1 else f"{len(periods):,}, {periods[0]} to {periods[-1]}"
