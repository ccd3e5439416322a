"""Calibration and speed of sdline.rtm, on seeded made-up data: python benchmarks/rtm.py [RUNS]."""

import sys
import time
from collections.abc import Callable
from statistics import NormalDist
from typing import Any

import numpy as np

import sdline
from sdline import rtm
from sdline.core.reliability import is_too_low

Draw = Callable[[np.random.Generator, int], Any]
LASTING, LUCK = 0.6**0.5, 0.4**0.5
SHARE = 0.1
EFFECT_IN_SDS = 0.5


def normal(random: np.random.Generator, n: int, times: int = 2) -> Any:
    """Rows of standard normal readings of the same n units, correlated 0.6."""
    return LASTING * random.normal(size=n) + LUCK * random.normal(size=(times, n))


SHAPES: dict[str, Draw] = {
    "normal": normal,
    "skewed: lognormal": lambda g, n: np.exp(0.5 * normal(g, n)),
    "skewed: gamma": lambda g, n: g.gamma(2, size=n) + g.gamma(4 / 3, size=(2, n)),
    "heavy tails: t(4)": lambda g, n: normal(g, n) / np.sqrt(g.chisquare(4, n) / 4),
    "heavy tails: in the noise": lambda g, n: g.normal(size=n) + 0.58 * g.standard_t(4, (2, n)),
    "bounded: logistic": lambda g, n: 1 / (1 + np.exp(-1 - 1.2 * normal(g, n))),
    "bounded: 0 to 100, ceiling": lambda g, n: np.clip(np.round(70 + 20 * normal(g, n)), 0, 100),
    "counts: out of 20": lambda g, n: g.binomial(20, g.beta(5, 2, n), (2, n)),
    "counts: Poisson": lambda g, n: g.poisson(g.gamma(3, 1.5, n), (2, n)),
    # The rest bend mostly inside the treated zone, where no untreated row can show it.
    "skewed levels, even noise": lambda g, n: g.gamma(2, size=n) + 1.15 * g.normal(size=(2, n)),
    "counts, lognormal rates": lambda g, n: g.poisson(g.lognormal(1, 0.7, n), (2, n)),
    "normal levels, skewed noise": lambda g, n: g.normal(size=n) + 0.8 * g.exponential(size=(2, n)),
    "bounded levels, even noise": lambda g, n: g.random(n) + 0.24 * g.normal(size=(2, n)),
}


def extremes(draw: Draw, n: int, side: str, runs: int) -> dict[str, float]:
    """How often each interval covers a true 0 and finds half an SD; and the RMS error in SDs."""
    random, outcomes, errors = np.random.default_rng(1), [], []
    for _ in range(runs):
        before, after = draw(random, n)
        found = rtm.effect(before, after, **{side: SHARE})
        # An effect added to the treated moves each interval by just that much.
        sd = after.std(ddof=1)
        shift = EFFECT_IN_SDS * sd
        row = []
        for low, high in (found.effect_ci, found.alternatives["line"].interval(0.95)):
            row += [low <= 0 <= high, low + shift > 0 if side == "lowest" else high - shift < 0]
        outcomes.append([*row, found.paired.p < 0.05])
        errors.append(np.array([found.effect, found.alternatives["line"].value]) / sd)
    names = ("covers", "power", "line covers", "line power", "paired alarms", "rmse", "line rmse")
    values = *np.mean(outcomes, axis=0), *np.sqrt(np.mean(np.square(errors), axis=0))
    return dict(zip(names, values, strict=True))


def _mee_chua(random: np.random.Generator) -> tuple[float, bool]:
    before, after = normal(random, 150)
    low = np.argsort(before)[:15]
    found = rtm.effect(before[low], after[low], population_mean=0, method="line")
    return found.p, found.effect_ci[0] <= 0 <= found.effect_ci[1]


def _ancova(random: np.random.Generator) -> tuple[float, bool]:
    found = rtm.effect(*normal(random, 24), treated=np.arange(24) < 10, method="ancova")
    return found.p, found.effect_ci[0] <= 0 <= found.effect_ci[1]


def _case(random: np.random.Generator) -> tuple[float, bool]:
    x, z = 2.0, random.normal()
    found = rtm.case(sdline.fit(*normal(random, 12)), x, 0.6 * x + 0.8 * z, even_spread=True)
    low, high = found.share_below_ci
    return found.p, low <= NormalDist().cdf(z) <= high


def _pitman_morgan(random: np.random.Generator) -> tuple[float, bool]:
    found = rtm.change(sdline.fit(*normal(random, 20)), unselected=True)
    return found.spread_test.p, found.variance_ratio_ci[0] <= 1 <= found.variance_ratio_ci[1]


def _blomqvist(random: np.random.Generator) -> tuple[float, bool]:
    try:
        found = rtm.change(sdline.fit(*normal(random, 20)), reliability=0.6)
    except sdline.ContradictionError:  # an honest sample that is refused is a false alarm too
        return 0, False
    return found.blomqvist_p, found.blomqvist_ci[0] <= 0 <= found.blomqvist_ci[1]


EXACT_TESTS = {
    "Mee-Chua": _mee_chua,
    "ANCOVA": _ancova,
    "Crawford-Garthwaite": _case,
    "Pitman-Morgan": _pitman_morgan,
    "Blomqvist": _blomqvist,
}


def exact_test(name: str, runs: int) -> tuple[float, float]:
    """The share of true nulls rejected, and of intervals that cover the truth."""
    random = np.random.default_rng(1)
    p, covered = np.transpose([EXACT_TESTS[name](random) for _ in range(runs)])
    return float(np.mean(p < 0.05)), float(covered.mean())


def false_contradictions(n: int, reliability: float, second: float, runs: int) -> float:
    """The share of honest samples refused, where after has the reliability `second`.

    The true scores do not change, which makes r as large as those reliabilities allow.
    """
    random, r = np.random.default_rng(1), (reliability * second) ** 0.5
    # Bartlett's decomposition gives the sample's r without drawing its rows.
    along = r * np.sqrt(random.chisquare(n - 1, runs)) / (1 - r * r) ** 0.5
    along += random.normal(size=runs)
    drawn = along / np.sqrt(along**2 + random.chisquare(n - 2, runs))
    return float(np.mean([is_too_low((reliability,), each, n) for each in drawn.tolist()]))


def _panel(random: np.random.Generator, n: int, periods: int) -> Any:
    """A lasting level, luck that fades over a few periods, and a trend that all share."""
    luck = random.normal(size=(periods, n))
    for at in range(1, periods):
        luck[at] = 0.5 * luck[at - 1] + 0.75**0.5 * luck[at]
    return LASTING * random.normal(size=n) + LUCK * luck + 0.1 * np.arange(periods)[:, None]


PICKS: dict[str, Callable[[Any], Any]] = {
    "last": lambda before: before[-1],
    "two": lambda before: before[-2:].mean(axis=0),
    "first": lambda before: before[0],
    "long run": lambda before: before.mean(axis=0),
    "fall": lambda before: before[-1] - before[-2],
}
PANELS = {  # units, treated, periods before, periods after, and the share of values missing
    "200 units, 5 periods before": (200, 30, 5, 1, 0),
    "the same, 3 after, a fifth missing": (200, 30, 5, 3, 0.2),
    "20 units, 30 periods before": (20, 4, 30, 3, 0),
    "1 treated of 40, 20 periods before": (40, 1, 20, 3, 0),
}


def several_periods(name: str, pick: str, runs: int) -> tuple[float, float, float]:
    """How often the interval covers half an SD and finds it; and how often DiD's covers it."""
    random, outcomes = np.random.default_rng(1), []
    n, count, before, after, missing = PANELS[name]
    for _ in range(runs):
        values = _panel(random, n, before + after)
        gaps = random.random(values.shape) < missing
        seen = np.where(gaps, np.nan, values)[:before]
        score = np.nanmean(seen, axis=0) if pick == "long run" and missing else PICKS[pick](seen)
        treated = np.isin(np.arange(n), np.argsort(score)[:count])  # NaN sorts last
        values[before:, treated] += EFFECT_IN_SDS
        values[gaps] = np.nan
        found = rtm.effect(list(values[:before]), list(values[before:]), treated=treated)
        covers = (low <= EFFECT_IN_SDS <= high for low, high in (found.effect_ci, found.did_ci))
        outcomes.append([next(covers), found.verdict == "raised", next(covers)])
    covered, power, did_covered = np.mean(outcomes, axis=0)
    return covered, power, did_covered


def staggered(runs: int, gain: float) -> tuple[float, float, float]:
    """How often a `gain` is covered and an effect is claimed; and the mean error, in SEs.

    Of 120 stores with 18 months of seasonal sales, the worst 8 left begin in each of three waves.
    """
    random, outcomes = np.random.default_rng(1), []
    month, store = np.indices((18, 120))
    for _ in range(runs):
        sales = np.exp(0.2 * _panel(random, 120, 18)) * (1 + 0.2 * np.sin(month / 2))
        starts, truth = np.full(120, 18), 0.0
        for start, end in ((9, 11), (11, 13), (13, 18)):
            worst = np.argsort(np.where(starts < start, np.inf, sales[start - 1]))[:8]
            starts[worst], truth = start, truth + gain * sales[start:end, worst].mean() / 3
        on = month >= starts
        sales *= 1 + gain * on
        found = rtm.effect(
            id=store.ravel(), time=month.ravel(), value=sales.ravel(), treated=on.ravel()
        )
        low, high = found.effect_ci
        error = (found.effect - truth) / found.effect_se
        outcomes.append([low <= truth <= high, found.verdict != "no_evidence", error])
    covered, claimed, error = np.mean(outcomes, axis=0)
    return covered, claimed, error


def million_rows() -> float:
    """The best of three times, in seconds."""
    before, after = normal(np.random.default_rng(1), 1_000_000)
    times = []
    for _ in range(3):
        start = time.perf_counter()
        rtm.effect(before, after, lowest=SHARE).to_dict()
        times.append(time.perf_counter() - start)
    return min(times)


def main(runs: int) -> None:
    print(f"| Exact test, {10 * runs:,} runs | Rejects | Covers |\n|---|---|---|")
    for name in EXACT_TESTS:
        print("| {} | {:.1%} | {:.1%} |".format(name, *exact_test(name, 10 * runs)))
    print(f"\n| Honest reliability of 0.6 refused, {100 * runs:,} runs | Retest | Exact after |")
    print("|---|---|---|")
    for n in (5, 10, 20, 100, 1000):
        shares = (false_contradictions(n, 0.6, second, 100 * runs) for second in (0.6, 1))
        print("| n = {} | {:.3%} | {:.3%} |".format(n, *shares))
    print(f"\nLowest / highest tenth treated, in percent (RMSE: of an SD), {runs:,} runs each\n")
    print("| Data | Rows | Covers | Power | Line covers | Line power | Paired t alarms |", end="")
    print(" RMSE | Line RMSE |")
    print("|---" * 9 + "|")
    for name, draw in SHAPES.items():
        for n in (48, 200, 1000):
            low, high = (extremes(draw, n, side, runs) for side in ("lowest", "highest"))
            cells = (f"{100 * low[key]:.0f} / {100 * high[key]:.0f}" for key in low)
            print(f"| {name} | {n} | {' | '.join(cells)} |", flush=True)
    print(f"\nCovers / power / difference-in-differences covers, in percent of {runs:,} runs\n")
    print(f"| Picked by | {' | '.join(PICKS)} |\n{'|---' * (len(PICKS) + 1)}|")
    for name in PANELS:
        shares = (100 * np.array(several_periods(name, pick, runs)) for pick in PICKS)
        cells = ("{:.0f} / {:.0f} / {:.0f}".format(*each) for each in shares)
        print(f"| {name} | {' | '.join(cells)} |", flush=True)
    print(f"\n| Staggered, {4 * runs:,} runs | Covers | Claims an effect | Mean error in SEs |")
    print("|---" * 4 + "|")
    for gain in (0, 0.1):
        print("| {:.0%} gain | {:.1%} | {:.1%} | {:.2f} |".format(gain, *staggered(4 * runs, gain)))
    print(f"\neffect on a million rows in memory: {million_rows():.2f} s")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 150)
