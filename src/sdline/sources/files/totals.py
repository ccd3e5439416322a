"""Rows that summarise other rows. A label alone is not enough: Average may be a grade, and SD a
state, so the row's place and its arithmetic count too."""

import re
from collections import Counter
from collections.abc import Container, Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from sdline.core.columns import Floats
from sdline.sources.files.spelling import kind_of

_TOTAL = (
    r"(?:grand |sub[- ]?|sous-|overall )?totals?|sum|overall|totale|totaal|totalt|totaux|totales"
    r"|(?:ins)?gesamt|(?:gesamt|zwischen)?summe|summa|suma|somme|soma|total général|total general"
    r"|gesamtergebnis|celkem|razem|итого|всего|合计|合計|总计|σ"
    r"|totals?(?:,| ?[(/]).*|.* (?:sub)?totals?"
)
_AVERAGE = (
    r"(?:overall |grand |weighted )?(?:averages?|avg|means?)|median|mittelwert|durchschnitt|moyenne"
    r"|promedio|média|gemiddelde|st(?:andar)?d?\.? ?dev(?:iation)?"
    r"|.* average"
)
_MAYBE = (
    r"min(?:imum)?|max(?:imum)?|s\.?d|s\.?e(?:\.?m)?|std|var(?:iance)?|n|count|range|media|mode|cv"
    r"|iqr|st(?:andar)?d\.? err(?:or)?|correlation|slope|intercept"
    r"|(?:totals?|subtotal|sum|average|mean|all)[ ,(].*|.* mean"
)
_NOTE = r"(?:sources?|notes?|quelle|fuente)\s*:.*"
_POINTS = (
    r"(?:points?|pts|marks?|scores?|grades?|punkt(?:e|zahl|y)|punt(?:en|os|aje|i|eggio|uación)"
    r"|pontos|pontuação|poäng|poeng|балл(?:ы|ов)?)"
)
_MOST = (
    r"(?:m[aá]x(?:im(?:um|a|o|ale?))?|massim[oi]|höchst|макс(?:имальный)?"
    r"|poss?[ií][bv](?:les?|eis|ili)|mögliche|erreichbare|available)\.?"
)
_MAXIMUM = (
    rf"(?:(?:total|max(?:imum)?\.?)[ _])?{_POINTS}\.?[ _](?:{_MOST}|out of)"
    rf"|(?:{_MOST}|full|perfect)[ _]?{_POINTS}|not[ae] {_MOST}|(?:marked |total )?out of"
    rf"|(?:total|max(?:imum)?\.?|highest)[ _]possible(?: {_POINTS})?|point values?|answer key"
    r"|rubric (?:numbers|type)|scoring method|due dates?|barème|[满滿]分|満点|만점"
)
MAXIMUM_LABEL = rf"(?i)^[*_ (\[]*(?:{_MAXIMUM})(?: ?\(.*)?[*_ .:)\]>=→-]*$".replace(" ", r"\s")
"""A gradebook's row that describes each assignment, as by the points possible."""
_MAY_BE_MAXIMUM = (
    rf"(?:(?P<name>max|marks|key|worth|hps)|(?P<vague>value|(?!mark){_POINTS})"
    rf"|(?P<weight>weight(?:ing)?s?)|maxim(?:um|a)|possible|total {_POINTS})\W*"
)
SUMMARY_LABEL = rf"{MAXIMUM_LABEL}|^[*_ ]*(?:{_TOTAL}|{_AVERAGE}|all|{_MAYBE}|{_NOTE})[*_ .:]*$"
FURTHER_STATISTIC = (
    rf"{SUMMARY_LABEL}|high(?:est)?|low(?:est)?|best|worst|q[1-3]|.*(?:quart|percent)ile"
)
"""Under a summary these are statistics too, though elsewhere they may name groups."""
_SURE = (
    rf"(?i)(?!.*(?:above|below) average)"
    rf"[*_ ]*(?:(?P<total>{_TOTAL})|{_AVERAGE}|all|{_NOTE})[*_ .:]*"
)
_OF_ALL_UNITS = r"(?i)all (?!saints|souls|hallows)\w+s|(?!above|below|high|low)\w+ average"

FEW_BLANKS = 3
FEW_ROWS = 5

Mask = NDArray[np.bool_]


def is_maximum_label(cell: str) -> bool:
    """The long pattern is compiled only for a cell that has a word."""
    return any(map(str.isalpha, cell)) and bool(re.match(MAXIMUM_LABEL, cell))


def _is_total(label: str) -> bool:
    return bool((sure := re.fullmatch(_SURE, label)) and sure["total"])


def gives_maxima(cells: list[str], sample: Sequence[list[str]]) -> bool | None:
    """Whether a first or last row holds the points possible, or weights; None if it is unclear."""

    def size(cell: str) -> float:
        digits = re.search(r"\d*[.,]?\d+", cell)
        return float(digits[0].replace(",", ".")) if digits else 0

    def label_of(row: Sequence[str]) -> str:
        return next((cell.casefold() for cell in row if kind_of(cell) == "text"), "")

    numbers = {at: size(cell) for at, cell in enumerate(cells) if kind_of(cell) == "number"}
    leading = cells[: max(numbers, default=0)]  # words after the last number are a remark
    label = " ".join(cell for cell in leading if kind_of(cell) == "text").casefold()
    if len(numbers) < 2 or is_maximum_label(label):
        return len(numbers) > 1
    known = re.fullmatch(_MAY_BE_MAXIMUM, label)
    # Every student has a name, and perhaps a number and a section.
    blanks = [at for at in range(min(numbers)) if not cells[at]]
    if not (known or blanks):
        return False
    others = [
        row for row in sample if row != cells and not re.fullmatch(_MAY_BE_MAXIMUM, label_of(row))
    ]
    others = [row for row in others if not re.match(SUMMARY_LABEL, label_of(row))]
    blanks = [at for at in blanks if len(others) > 2 and all(row[at] for row in others)]
    highest = all(size(row[at]) <= value for at, value in numbers.items() for row in others)
    far = all(2 * size(row[at]) < value for at, value in numbers.items() for row in others)
    is_round = all(value % 5 == 0 for value in numbers.values())
    # One blank word, such as a name or an address, may simply be missing.
    is_no_student = len(blanks) > 1 or any(kind_of(others[0][at]) == "number" for at in blanks)
    if not known:
        nameless = not label and any(kind_of(others[0][at]) == "text" for at in blanks)
        if not (blanks and highest and is_round and (label or nameless)):
            return False
        if label:
            return False if re.match(SUMMARY_LABEL, label) else None
        return is_no_student or far or None
    if known["weight"]:
        whole = 100 if "%" in "".join(cells) else 1
        return bool(blanks) or round(sum(numbers.values()), 6) == whole
    if known["name"]:
        return highest and (is_no_student or (None if is_round or blanks else False))
    if known["vague"] and not blanks and (far or any(value % 0.25 for value in numbers.values())):
        return None if is_round else False  # a team's points, over its rebounds and assists
    return bool(blanks) or (highest and (None if known["vague"] and not is_round else True))


class Totals:
    """Follows the running sums of the numeric columns through a file."""

    def __init__(self, columns: int) -> None:
        self._sums = np.zeros((2, columns))  # the sums, and the counts
        self._at_last_summary = np.zeros((2, columns))
        self._kept: Counter[str] = Counter()
        self._weakly_agreeing: set[str] = set()

    def add(self, sums_and_counts: list[tuple[float, int]]) -> None:
        with np.errstate(all="ignore"):
            self._sums = self._sums + np.transpose(sums_and_counts)

    def judge(
        self,
        values: Floats,
        labels: dict[int, str],
        trailing: int,
        *,
        set_off: bool,
        after_numbers: Container[int],
    ) -> list[int]:
        """Those of the labelled rows that are summaries.

        Rows from `trailing` on end the file, and are `set_off` if a blank row comes before them.
        A label that stands `after_numbers` in its row may be a grade or a remark, so its
        place counts for less.
        """
        at_start = not self._sums[1].any()
        rows, names = list(labels), [label.casefold() for label in labels.values()]
        sums, means, beyond_chance = self._advance(values, np.array(rows, dtype=np.intp))
        agreeing = Counter(
            name
            for name, is_sum, is_mean in zip(names, sums, means, strict=True)
            if is_mean or (is_sum and not re.search(_AVERAGE, name))
        )
        seen = Counter(names)
        inside = self._kept + Counter(
            n for n, row in zip(names, rows, strict=True) if row < trailing
        )
        ending = {name for name in seen if not inside[name] and seen[name] < 3}
        in_block = set_off or len(ending) > 2
        summaries = []
        for name, row, is_telling in zip(names, rows, beyond_chance, strict=True):
            sure = bool(re.fullmatch(_SURE, name))
            by_place = sure and (row not in after_numbers or _is_total(name))
            opens = at_start and row == 0 and seen[name] == 1
            plausible = sure or opens or row >= trailing
            if not plausible and agreeing[name] and re.search("total|average|mean|^all ", name):
                # Total Bran may be a cereal, and one digit may be a sum or a mean by chance.
                plausible = is_telling or agreeing[name] > 1
                self._weakly_agreeing.add(name)
            if (
                (plausible and 2 * agreeing[name] > seen[name] + self._kept[name])
                or (name in ending and (in_block or by_place))
                or (opens and _is_total(name) and row not in after_numbers)
                or re.match("sub[- ]?total|grand total", name)
            ):
                summaries.append(row)
                in_block |= row >= trailing
        left_out = set(summaries)
        self._kept.update(n for n, row in zip(names, rows, strict=True) if row not in left_out)
        return summaries

    def is_doubtful(self, label: str) -> bool:
        """Whether the user should hear that such a row was kept. A grade would recur."""
        rare = self._kept[label.casefold()] == 1
        if not rare and re.fullmatch(_OF_ALL_UNITS, label):
            return True
        likely = bool(re.fullmatch(_SURE, label)) or label.casefold() in self._weakly_agreeing
        return _is_total(label) or (rare and likely and ":" not in label[:-1])

    @property
    def count(self) -> int:
        """How many values the emptiest column has had."""
        return int(self._sums[1].min())

    @np.errstate(all="ignore")
    def _advance(self, values: Floats, at: NDArray[np.intp]) -> tuple[Mask, Mask, Mask]:
        """Add the other rows. Is each row `at` the sum, or the mean, of its section or of all?

        And does it agree in more than one digit?
        """
        present = np.isfinite(values)
        present[at] = False
        running = self._sums + np.cumsum(np.stack([np.where(present, values, 0), present], 1), 0)
        self._sums = running[-1]
        so_far = running[at]
        section = np.diff(so_far, axis=0, prepend=[self._at_last_summary])
        self._at_last_summary = so_far[-1] if len(at) else self._at_last_summary
        sums, means, beyond_chance = np.zeros((3, len(at)), dtype=bool)
        steps = np.fmax(abs(values[at]) / (2 * rounding_slack(values[at])), 1)
        for others in (so_far, section, self._sums[None]):
            is_sum, is_mean = _matches(values[at], others)
            sums |= is_sum.any(1)
            means |= (is_mean | np.isnan(values[at])).all(1) & is_mean.any(1)
            beyond_chance |= np.where(is_sum | is_mean, steps, 1).prod(1) > 9
        return sums, means, beyond_chance

    def unlabelled(self, values: Floats, keep: Mask, nameless: Mask) -> list[int]:
        """A first row that is the sum of the rest, and nameless rows larger than all named ones."""
        found = [0] if keep[0] and self._is_sum_or_mean(values[0])[0] else []
        if 0 < 3 * (keep & nameless).sum() < keep.sum():
            largest = np.fmax.reduce(values[keep & ~nameless])
            found += np.flatnonzero(keep & nameless & (values > largest).all(1)).tolist()
        return found

    def ends_in_summary(
        self, values: Floats, last: int, gaps: Iterable[int], *, nameless: bool
    ) -> bool | None:
        """Whether the `last` row of data is one, without a known label. None if in doubt."""
        is_sum, is_mean = self._is_sum_or_mean(values[last])
        earlier = [gap for gap in gaps if gap <= last]
        set_off = len(earlier) == 1 and earlier[0] > max(last - FEW_BLANKS, 2 * FEW_BLANKS)
        beyond_chance = is_sum and self.count > FEW_ROWS + 1
        if beyond_chance or ((is_sum or is_mean) and (nameless or earlier == [last])):
            return True
        # Whole numbers often equal a rounded mean by chance.
        like_mean = is_mean and self.count > FEW_ROWS and (values[last] % 1).all()
        return None if is_sum or like_mean or set_off else False

    def _is_sum_or_mean(self, row: Floats) -> tuple[bool, bool]:
        """Whether a row that was added is the sum of the others, and whether their mean."""
        others = self._sums - [np.nan_to_num(row), np.isfinite(row)]
        if len(row) < 2 or others[1].min() < 3:
            return False, False
        is_sum, is_mean = _matches(row[None], others[None])
        return bool(is_sum.all()), bool(is_mean.all())


@np.errstate(all="ignore")
def rounding_slack(values: Floats) -> Floats:
    """Half a unit in the last place that each value shows."""
    slack = np.full(values.shape, 5e-7)
    for places in range(5, -1, -1):
        slack[np.round(values, places) == values] = 0.5001 * 10.0**-places
    slack += 1e-9 * abs(values)
    return slack


@np.errstate(all="ignore")
def _matches(values: Floats, sums: Floats) -> tuple[Mask, Mask]:
    """Whether each value is the sum, and whether the mean, to the places that it shows."""
    slack, total, count = rounding_slack(values), sums[:, 0], sums[:, 1]
    is_sum = (abs(values - total) <= slack) & (abs(values) > 4 * slack)
    return is_sum, (count > 1) & (abs(values - total / count) <= slack)
