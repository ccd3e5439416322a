import pytest

import sdline


def test_the_within_line_of_groups_on_wildly_different_scales():
    x, y = [1, 2, 3, 4], [2, 1, 4, 3]
    fits = sdline.fit_groups(
        [v * 1e140 for v in x] + [v * 1e-140 for v in x], y + y, by=list("aaaabbbb")
    )
    # Group a holds all of x's spread, and half of y's: its r of 0.6 becomes 0.6/√2.
    assert fits.within.slope == pytest.approx(0.6e-140, rel=1e-12, abs=0)
    assert fits.within.r == pytest.approx(0.6 / 2**0.5, rel=1e-12)
