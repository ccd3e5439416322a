"""The distribution of Σd² when two sets of n ranks, with no ties, are unrelated."""

import math
from bisect import bisect_right
from functools import cache
from itertools import accumulate

from sdline.core.distributions import normal_cdf

MOST_COUNTED = 14
_DIGIT = 40  # bits for one count; 14! needs 37


def largest_sum_d2(n: int) -> int:
    """That of ranks in opposite orders."""
    return n * (n * n - 1) // 3


def share_at_most(sum_d2: float, n: int) -> float:
    """Counted exactly for a small n, and otherwise by the series of Best and Roberts (1975).

    >>> round(share_at_most(2, 5), 4)
    0.0417
    """
    half = math.floor(sum_d2 / 2)  # the sum is always even
    if half < 0 or 2 * half >= largest_sum_d2(n):
        return float(half >= 0)
    if n <= MOST_COUNTED:
        return _orders_at_most(n)[half] / math.factorial(n)
    b = 1 / n
    x = (1 - 2 * (2 * half + 1) / largest_sum_d2(n)) * math.sqrt(n - 1)
    y = x * x
    far = 0.0072 - 0.0831 * b + y * b * (0.0131 - 4.6e-4 * y)
    middle = -0.0758 + b * (0.1033 + 0.3932 * b) - y * b * (0.0879 + 0.0151 * b - y * far)
    correction = x * b * (0.2274 + b * (0.2531 + 0.1745 * b) + y * middle) * math.exp(-y / 2)
    return min(max(float(normal_cdf(-x)) + correction, 0.0), 1.0)


def critical_sum_d2(share: float, n: int) -> int | None:
    """The largest sum whose tail holds at most `share`; None where even 0 is not so rare."""
    sums = range(0, largest_sum_d2(n) + 1, 2)
    count = bisect_right(sums, share * (1 + 1e-12), key=lambda total: share_at_most(total, n))
    return sums[count - 1] if count else None


@cache
def _orders_at_most(n: int) -> list[int]:
    """How many of the n! orders have Σd²/2 at most 0, 1, 2 and so on.

    Ranks are dealt to the places in turn. For each set of ranks dealt, one long integer holds the
    count of every sum so far, a digit each, so that adding d² to all of them is a shift.
    """
    dealt = {0: 1}
    for _ in range(n):
        following: dict[int, int] = {}
        for used, counts in dealt.items():
            # Each earlier rank above the next adds its lead to Σd²/2, and no term is negative.
            above = lead = 0
            for rank in reversed(range(n)):
                lead += above
                if (key := used | 1 << rank) == used:
                    above += 1
                else:
                    following[key] = following.get(key, 0) + (counts << _DIGIT * lead)
        dealt = following
    [counts] = dealt.values()
    halves = range(largest_sum_d2(n) // 2 + 1)
    return list(accumulate(counts >> _DIGIT * half & (1 << _DIGIT) - 1 for half in halves))
