"""A table's stars, held to its own legend and n."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from sdline.checking.table_notes import ONE_SIDED, legend
from sdline.checking.wording import span
from sdline.core import distributions, formulas
from sdline.core.findings import Finding
from sdline.core.typed import Typed
from sdline.relations import intervals

_MOST_LISTED = 5


@dataclass(frozen=True, slots=True)
class Stars:
    counts: Mapping[tuple[int, int], int]
    """By the places of a correlation's variables."""
    prose: str
    """The title and the notes."""

    @property
    def tails(self) -> int:
        return 1 if re.search(ONE_SIDED, self.prose, re.IGNORECASE) else 2

    def obstacle(self, n: int | None) -> str | None:
        """Why they cannot be checked."""
        if not set(self.counts.values()) <= {0, *legend(self.prose)}:
            return "no note such as *p < .05 explains them all"
        if re.search(r"(?i)kendall|\btau|τ", self.prose):
            return "Kendall's τ has a test of its own"
        if re.search(
            r"(?i)within[- ](?:pers|subj|partic|indiv)|multi-?level|level[- ]1", self.prose
        ):
            return "n may count people, and the correlations their repeated measures"
        return None if n and n > 2 else "n is not known"

    def findings(
        self, triangle: Mapping[tuple[int, int], Typed], names: list[str], n: int | None
    ) -> Iterator[Finding]:
        """Too few stars prove nothing: cases may be missing, or the tests corrected."""
        if not (n and any(self.counts.values())) or self.obstacle(n):
            return
        levels = legend(self.prose)
        unearned, missing = [], []
        for (a, b), r in triangle.items():
            least, most = intervals.size(intervals.of_typed(r))
            low, high = (_p(size, n) * self.tails / 2 for size in (most, least))
            count = self.counts.get((a, b), 0)
            level = float(levels.get(count, 1))
            cell = f"{r.text}{'*' * count} for {names[a]} with {names[b]}"
            if low > level:
                unearned.append(f"{cell} has p {span((low, high))}, not below {levels[count]}")
            elif any(high < float(other) < level for other in levels.values()):
                missing.append(cell)
        if unearned:
            test = f"With n = {n:,} and a {('one', 'two')[self.tails - 1]}-sided test"
            yield Finding("stars_unearned", f"{test}, {_first(unearned)}.")
        if missing:
            yield Finding(
                "stars_missing",
                f"With n = {n:,}, more stars would be due to {_first(missing)}. Missing cases or "
                "corrected tests could explain that.",
            )


def _p(r: float, n: int) -> float:
    if r >= 1:
        return 0.0
    return float(distributions.two_sided_p(formulas.t(r, formulas.rms_ratio(r), n), n - 2))


def _first(texts: list[str]) -> str:
    more = len(texts) - _MOST_LISTED
    return "; ".join(texts[:_MOST_LISTED] + [f"and {more} more"] * (more > 0))
