"""The figures of one summary, each drawn in z-scores onto a `Frame`."""
