"""A module per kind of result, each with `describe(result, *, steps) -> Document`."""
