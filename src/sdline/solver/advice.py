"""Which results a reader is after, and which further given would bring more of them."""

from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache
from itertools import combinations, islice

from sdline.core.findings import Finding
from sdline.solver.conflicts import listed
from sdline.solver.derivation import general_routes
from sdline.solver.quantities import FIVE, NORMAL_CLOUD, QUANTITIES, SETTINGS, VOCABULARY, ends
from sdline.solver.relations import Band

_LINES = (
    *("slope", "intercept", "slope_x_on_y", "intercept_x_on_y", "drawn_slope_x_on_y"),
    *("sd_line_slope", "sd_line_intercept", "r_squared", "rms_error", "rms_error_x"),
)
_INFERENCE = ("residual_sd", "slope_se", "intercept_se", "t", "p", "slope_ci")
_FROM_X = ("x", "z_x", "predicted_z_y", "predicted_y", "sd_line_y")
_AT_X = ("mean_ci", "prediction_interval")
_FROM_Y = ("y", "z_y", "predicted_z_x", "predicted_x")
_USUAL_GIVENS = (*FIVE, "n", "x", "y", "y_above")
_MOST_HINTS = 3


def usual_answers(given: Collection[str], known: Collection[str]) -> tuple[str, ...]:
    """What is worth showing of all that is `known`, in the order in which a teacher would."""
    spare = (name for name in known if name not in (*given, *SETTINGS, *NORMAL_CLOUD))
    return _main_results(given, known) or tuple(spare)


def _main_results(given: Collection[str], known: Collection[str]) -> tuple[str, ...]:
    from_x = any(name in known for name in _FROM_X)
    names = ["n", *FIVE, *_FROM_X]
    if "y" in known and "predicted_y" in known:
        names += ["y", "residual"]
    elif not from_x or "z_y" in given:
        names += _FROM_Y
    if "paired_t" in given:
        names.append("sd_change")
    for u, v in ("xy", "yx"):
        pair = (f"percentile_{u}", f"predicted_percentile_{v}")
        names += [f"z_{u}", f"predicted_z_{v}", *pair] if any(n in given for n in pair) else []
    names += ["y_above", "y_below", "share_overall", "share_in_strip"]
    names += [*_LINES, *_INFERENCE, *_AT_X]
    return tuple(name for name in dict.fromkeys(names) if name in known and name not in given)


@lru_cache(maxsize=1024)
def unlocks(
    given: tuple[str, ...], known: frozenset[str], band: Band | None
) -> Mapping[str, tuple[str, ...]]:
    """For each summary that is missing, the usual results that it would add."""
    stuck = known | set(general_routes(known, band))
    gains = {}
    for name in (name for name in (*FIVE, "n") if name not in stuck):
        reached = general_routes(known | {name}, band)
        results = _main_results(given, stuck | set(reached))
        new = tuple(each for each in results if each not in stuck)
        if not general_routes(frozenset([name]), band).keys() >= set(new):  # r alone gives r²
            gains[name] = new
    return gains


def hint(gains: Mapping[str, tuple[str, ...]], missing: Sequence[str]) -> Finding:
    """What one more given would do, where some of the five summaries are `missing`."""
    offers = [
        f"{name} would add {listed([*new[:3], 'more'] if len(new) > 4 else new)}"
        for name, new in sorted(gains.items(), key=lambda gain: -len(gain[1]))[:_MOST_HINTS]
    ]
    if offers:
        return Finding("incomplete", f"One more given would unlock more: {'; '.join(offers)}.")
    return Finding("incomplete", f"All three lines would follow with {listed(missing)} as well.")


@lru_cache(maxsize=1024)
def _keys_to(name: str, known: frozenset[str], band: Band | None) -> tuple[tuple[str, ...], ...]:
    """Each usual given that would yield `name`; or else a smallest set of them, and rarer ones."""

    def yields(more: Sequence[str]) -> bool:
        shares = band or ("above" if "y_above" in more else "below" if "y_below" in more else None)
        names = known | set(more)
        return ends(name)[0] in general_routes(names, shares)

    usual = [each for each in _USUAL_GIVENS if each not in known and each != name]
    if singles := tuple((each,) for each in usual if yields([each])):
        return singles
    sets = (more for size in range(2, len(usual) + 1) for more in combinations(usual, size))
    rare = [(each,) for each in VOCABULARY if each in QUANTITIES and each not in (*known, name)]
    several = islice(filter(yields, sets), 1) if yields(usual) else ()
    return (*several, *islice(filter(yields, rare), _MOST_HINTS - 1))


def lacking(name: str, known: frozenset[str], band: Band | None) -> Finding:
    if ends(name)[0] in general_routes(known, band):
        return Finding("undefined", f"{name} is undefined for these values.")
    keys = _keys_to(name, known, band)
    remedy = f" It would with {', or with '.join(map(listed, keys))}." if keys else ""
    return Finding("incomplete", f"{name} does not follow from these givens.{remedy}")
