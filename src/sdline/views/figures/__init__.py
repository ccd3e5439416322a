"""A module per kind of result, each with `draw(result, ax, **options) -> Axes`."""
