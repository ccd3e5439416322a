"""From any givens to all that follows: quantities, relations, steps and rounding."""
