"""Rows that summarise other rows. A label alone is not enough: Average may be a grade, and SD a
state, so the row's place and its arithmetic count too."""

import re
from collections import Counter

import numpy as np
from numpy.typing import NDArray

_TOTAL = (
    r"(?:grand |sub[- ]?|sous-|overall )?totals?|sum|overall|totale|totaal|totalt|totaux|totales"
    r"|(?:ins)?gesamt|(?:gesamt|zwischen)?summe|summa|suma|somme|soma|total général|total general"
    r"|gesamtergebnis|celkem|razem|итого|всего|合计|合計|总计|σ"
)
_AVERAGE = (
    r"(?:overall |grand |weighted )?(?:averages?|avg|means?)|median|mittelwert|durchschnitt|moyenne"
    r"|promedio|média|gemiddelde|st(?:andar)?d?\.? ?dev(?:iation)?"
)
_MAYBE = (
    r"all|min(?:imum)?|max(?:imum)?|s\.?d|s\.?e|std|var(?:iance)?|n|count|range|media"
    r"|(?:totals?|subtotal|sum|average|mean|all)[ ,(].*|.* (?:totals?|subtotal|average|mean)"
)
_NOTE = r"(?:sources?|notes?|quelle|fuente)\s*:.*"
SUMMARY_LABEL = rf"(?i)^[*_ ]*(?:{_TOTAL}|{_AVERAGE}|{_MAYBE}|{_NOTE})[*_ .:]*$"
_SURE = re.compile(rf"(?i)[*_ ]*(?:(?P<total>{_TOTAL})|{_AVERAGE}|{_NOTE})[*_ .:]*").fullmatch

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]


def is_total(label: str) -> bool:
    return bool((sure := _SURE(label)) and sure["total"])


class Totals:
    """Follows the running sums of the numeric columns through a file."""

    def __init__(self, columns: int) -> None:
        self._sums = np.zeros((2, columns))  # the sums, and the counts
        self._at_last_summary = np.zeros((2, columns))
        self._kept: Counter[str] = Counter()

    def add(self, sums: list[float], counts: list[int]) -> None:
        self._sums += [sums, counts]

    def judge(self, values: Floats, labels: dict[int, str], trailing: int) -> list[int]:
        """Those of the labelled rows that are summaries. Rows from `trailing` on end the file."""
        at = np.array(list(labels), dtype=np.intp)
        data = values.copy()
        data[at] = np.nan
        at_start = not self._sums[1].any()
        present = np.isfinite(data)
        running = self._sums + np.cumsum(np.stack([np.where(present, data, 0), present], 1), 0)
        if len(values):
            self._sums = running[-1]
        if not labels:
            return []
        so_far = running[at]
        section = np.diff(so_far, axis=0, prepend=[self._at_last_summary])
        self._at_last_summary = so_far[-1]
        adds_up = np.zeros(len(at), dtype=bool)
        for sums in (so_far, section, self._sums[None]):
            is_sum, is_mean = _matches(values[at], sums)
            adds_up |= is_sum.any(1) | ((is_mean | np.isnan(values[at])).all(1) & is_mean.any(1))
        names = [label.casefold() for label in labels.values()]
        seen, agreeing = (
            Counter(names),
            Counter(n for n, ok in zip(names, adds_up, strict=True) if ok),
        )
        inside = Counter(name for name, row in zip(names, at, strict=True) if row < trailing)
        sure = {name for name in seen if _SURE(name)}
        ending = {name for name in seen if not inside[name] + self._kept[name] and seen[name] < 3}
        summaries = []
        block_of_statistics = False
        for name, row in zip(names, at.tolist(), strict=True):
            opens = at_start and row == 0 and seen[name] == 1
            plausible = (
                name in sure or row >= trailing or bool(re.search("total|average|mean", name))
            )
            if (
                (plausible and 2 * agreeing[name] > seen[name] + self._kept[name])
                or (name in sure and (opens or name in ending))
                or (name in ending and (block_of_statistics or len(ending) > 2))
                or re.match("sub[- ]?total|grand total", name)
            ):
                summaries.append(row)
                block_of_statistics = row >= trailing
        left_out = set(summaries)
        self._kept.update(
            n for n, row in zip(names, at.tolist(), strict=True) if row not in left_out
        )
        return summaries

    def closes(self, last: Floats) -> tuple[bool, bool]:
        """Whether the last row that was added is the sum of the others, and whether their mean."""
        others = self._sums - [np.nan_to_num(last), np.isfinite(last)]
        if len(last) < 2 or others[1].min() < 3:
            return False, False
        is_sum, is_mean = _matches(last[None], others[None])
        return bool(is_sum.all()), bool(is_mean.all())


def _matches(values: Floats, sums: Floats) -> tuple[Mask, Mask]:
    """Whether each value is the sum, and whether the mean, to the places that it shows."""
    slack = np.full(values.shape, 5e-7)
    with np.errstate(all="ignore"):
        for places in range(5, -1, -1):
            slack[np.round(values, places) == values] = 0.5001 * 10.0**-places
        slack += 1e-9 * abs(values)
        total, count = sums[:, 0], sums[:, 1]
        several = (count > 1) & np.isfinite(values)
        is_sum = (abs(values - total) <= slack) & (abs(values) > 4 * slack)
        return several & is_sum, several & (abs(values - total / count) <= slack)
