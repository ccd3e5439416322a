"""The table of relations, run on the intervals that printed digits allow."""

from sdline.solver.rounding.checking import check, check_tokens
from sdline.solver.rounding.result import Check

__all__ = ["Check", "check", "check_tokens"]
