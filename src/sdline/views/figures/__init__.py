"""A module per kind of result, each with `draw(result, ax, **options) -> Axes`.

A module with several figures takes `kind=`, and may define `gallery(result)`, the options of each
figure that a report shows; `size(result, **options)`, a new figure's size in inches; and
`caption(result, **options)`.
The pieces that they share are in `parts`, and the figures of one summary in `kinds`.
"""
