import secrets
from typing import Any

from sdline.core import validation

_FRESH_SEEDS = 1_000_000  # short enough to copy from a printed sheet


def settle_seed(seed: Any) -> int:
    """The user's seed, or a fresh one, so that every result can be made again."""
    return secrets.randbelow(_FRESH_SEEDS) if seed is None else validation.count("seed", seed, 0)
